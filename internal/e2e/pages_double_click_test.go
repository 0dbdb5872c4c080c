package e2e

import (
	"context"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// pressTwice sends a button's form twice, as a double click does where no script stops it, and shows the second answer.
func (b browser) pressTwice(words string) {
	b.t.Helper()
	eventually(b.t, "the page offers "+words, func() bool { return b.offers(words) })
	status := b.navigate(chromedp.Func(func(context.Context, *chromedp.Target) error {
		evaluate[chromedp.Void](b, `(button => {
			const address = button.getAttribute("formaction") ?? button.form.getAttribute("action");
			const body = new URLSearchParams(new FormData(button.form, button));
			// A live update would change the page's form between the two.
			const again = Object.assign(document.createElement("form"), {method: "post", action: address, hidden: true});
			for (const [name, value] of body) again.append(Object.assign(document.createElement("textarea"), {name, value}));
			document.body.append(again);
			fetch(address, {method: "POST", body, redirect: "manual", keepalive: true});
			HTMLFormElement.prototype.submit.call(again);
		})(`+findControl+`)`, words)
		return nil
	}))
	equal(b.t, "the status after pressing "+words+" twice", status, http.StatusOK)
	equal(b.t, "the errors after pressing "+words+" twice", b.text("[role=alert], .problem"), "")
}

// countSubmits has the page count the forms that it would send, and send none.
func (b browser) countSubmits() (submits func() int) {
	b.t.Helper()
	evaluate[chromedp.Void](b, `window.submits = 0; addEventListener("submit", event => { submits += !event.defaultPrevented; event.preventDefault() })`)
	return func() int { return evaluate[int](b, `submits`) }
}

// mouseClick is the nth click of a quick series.
func (b browser) mouseClick(words string, nth int) {
	b.t.Helper()
	at := evaluate[[]float64](b, `(e => (e.scrollIntoView({block: "center"}), (box => [box.x + 5, box.y + 5])(e.getBoundingClientRect())))(`+findControl+`)`, words)
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(nth)))
}

// once presses a button twice, and wants one more event of a type in the audit.
func (w *world) once(b browser, words, eventType string) {
	w.t.Helper()
	events := func() int { return len(w.admin.audit("type=" + eventType)) }
	before := events()
	b.pressTwice(words)
	equal(w.t, "the events "+eventType+" from pressing "+words+" twice", events()-before, 1)
}

func TestAdminPagesDoAThingOnceForADoubleClick(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	b := newBrowser(t, w.server)
	b.open("/sign-in?next=/admin")
	b.fill(control("token"), w.admin.token)
	w.once(b, "Sign in", "session.started")

	b.fill(control("reason"), "An incident")
	w.once(b, "Pause every run", "runs.paused")
	submits := b.countSubmits()
	b.mouseClick("Resume every run", 2)
	equal(t, "the forms sent by a second click that lands on the next page", submits(), 0)
	b.mouseClick("Resume every run", 1)
	b.mouseClick("Resume every run", 1)
	equal(t, "the forms sent while one is under way", submits(), 1)
	b.open("/admin")
	w.once(b, "Resume every run", "runs.resumed")

	b.open("/admin/tokens")
	b.fillAll(map[string]string{"name": "deploy-bot", "role": "viewer", "team": "orders"})
	w.once(b, "Make token", "token.created")
	decode[api.TokenPage](user{t: t, server: w.server, token: b.text("#secret")}.get("/v1/tokens"))
	b.open("/admin/tokens?holder=deploy-bot")
	b.mouseClick("Rotate", 1)
	b.mouseClick("Rotate", 2)
	equal(t, "the questions that are open after a double click", b.count(":popover-open"), 1)
	evaluate[chromedp.Void](b, `document.querySelector("td > [popovertarget]").remove()`) // It has the same words as the answer.
	w.once(b, "Rotate", "token.rotated")
	decode[api.TokenPage](user{t: t, server: w.server, token: b.text("#secret")}.get("/v1/tokens"))
	b.open("/admin/tokens?holder=deploy-bot")
	b.press("Revoke")
	w.once(b, "Revoke 1 token", "token.revoked")

	w.aws.Cluster(t, "billing")
	b.open("/admin/clusters/new")
	b.fillAll(map[string]string{"name": "billing", "region": w.aws.Region, "environment": "dev", "team": "billing", "role_arn": w.aws.RoleARN})
	w.once(b, "Register", "cluster.registered")
	b.press("Settings")
	b.fill("#grants "+control("team"), "payments")
	b.tick(`[value="karpenter"]`)
	w.once(b, "Add grant", "cluster.updated")
	w.once(b, "Sign out", "session.ended")
}

func TestRequestPagesDoAThingOnceForADoubleClick(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	requester, approver := w.requester.browser(), w.approver.browser()
	requester.open("/requests/new?cluster=orders&kind=workload-identity")
	requester.fillAll(map[string]string{"spec.namespace": "shop", "spec.service_account": "app", "spec.mode": "pod_identity"})
	w.once(requester, "Preview", "request.created")
	requester.back()
	w.once(requester, "Submit request", "request.created")
	request := w.await(decode[api.Request](w.requester.get("/v1"+requester.path())), "awaiting_approval")
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreatePodIdentityAssociation"})
	approver.openRequest(request)
	approver.fill("#comment", "Why now?")
	w.once(approver, "Comment", "request.commented")
	requester.openRequest(request)
	requester.click("Replan…")
	w.once(requester, "Plan it again", "request.planning")
	approver.openRequest(w.await(request, "awaiting_approval"))
	w.once(approver, "Approve", "request.approved")
	w.await(request, "failed")
	requester.openRequest(request)
	w.once(requester, "Retry", "request.queued")
	w.await(request, "failed")
	requester.openRequest(request)
	requester.click("Cancel…")
	w.once(requester, "Cancel the request", "request.cancelled")

	requester.open("/enablements/" + request.EnablementID)
	requester.press("Finish it")
	w.once(requester, "Submit request", "request.created")
	approver.openRequest(w.await(decode[api.Request](w.requester.get("/v1"+requester.path())), "awaiting_approval"))
	approver.click("Reject…")
	w.once(approver, "Reject the request", "request.rejected")
	requester.open("/")
	requester.pressTwice("Dismiss")
	equal(t, "the notices that are left", requester.count("#ended"), 0)
	requester.open("/enablements/" + request.EnablementID)
	requester.press("Undo it")
	w.once(requester, "Request removal", "request.created")

	requester.open("/rollouts/new")
	requester.fillAll(map[string]string{
		"kind": "workload-identity", "selector.names": "orders", "create": "true", "patch": "{namespace: shop, service_account: other, mode: pod_identity}",
	})
	w.once(requester, "Plan the rollout", "rollout.created")
	rollout := w.requester.awaitRollout(decode[api.Rollout](w.requester.get("/v1"+requester.path())), "awaiting_approval")
	approver.open("/rollouts/" + rollout.ID)
	w.once(approver, "Approve 1 plan", "request.approved")
	w.requester.awaitRollout(rollout, "halted")
	requester.open("/rollouts/" + rollout.ID)
	requester.click("Cancel…")
	w.once(requester, "Cancel the rollout", "rollout.cancelled")
}
