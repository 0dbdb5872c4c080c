package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fitout-eks/fitout/api"
)

func (b browser) fillAll(values map[string]string) {
	b.t.Helper()
	for name, value := range values {
		b.fill(control(name), value)
	}
}

// holds wants each of some controls to have a value.
func (b browser) holds(when string, values map[string]string) {
	b.t.Helper()
	for name, value := range values {
		equal(b.t, name+" "+when, evaluate[string](b, `document.querySelector(%s)?.value ?? "no such control"`, control(name)), value)
	}
}

// back also waits for a page that the browser has kept whole, which does not load.
func (b browser) back() {
	b.t.Helper()
	evaluate[chromedp.Void](b, `window.left = true; addEventListener("pageshow", () => delete window.left)`)
	_, _ = tryIn(b, chromedp.Evaluate[chromedp.Void](`history.back()`)) // The page may be gone before it answers.
	eventually(b.t, "the earlier page is shown", func() bool {
		shown, _ := tryIn(b, chromedp.Evaluate[bool](`!window.left && document.readyState === "complete"`))
		return shown
	})
}

const endSessions = "UPDATE tokens SET expires_at = now() WHERE kind = 'session'"

func TestPagesKeepWhatWasTypedThroughASignInAndBack(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	b := w.requester.browser()
	signInAs := func(u user) {
		t.Helper()
		b.fill(control("token"), u.token)
		b.press("Sign in")
	}
	const address = "/requests/new?cluster=orders&kind=workload-identity"
	b.open(address)
	for _, row := range []string{"0", "1", "2", "3", "4"} { // The server writes only four.
		b.tick(control("spec.statements." + row))
		b.fillAll(map[string]string{"spec.statements." + row + ".actions": "sqs:SendMessage", "spec.statements." + row + ".resources": "*"})
	}
	typed := map[string]string{
		"spec.namespace": "shop", "spec.service_account": "app", "spec.preset": "s3", "spec.s3.buckets": "shop-uploads", "spec.tags": "Tier=gold",
		"spec.statements.4.sid": "Fifth", "reason": "For the\nspring sale",
	}
	b.fillAll(typed)
	b.press("Fleet")
	b.back()
	b.holds("after a visit elsewhere", typed)

	// The page that a refusal shows has another address than the form.
	b.fill(control("spec.role_name"), "not a name")
	equal(t, "the status of a bad name", b.tryPress("Submit request"), http.StatusUnprocessableEntity)
	b.fill(control("spec.role_name"), "")
	w.server.sql(t, endSessions)
	b.press("Submit request")
	contains(t, b.text("[role=alert]"), "nothing was saved or sent")
	b.inspect("sign-in-again")
	signInAs(w.requester)
	equal(t, "the page after signing in", b.path(), address)
	b.holds("after signing in", typed)
	contains(t, b.text("#restored"), "What you had typed is back")
	b.awaitText("#request-yaml", "sid: Fifth")
	b.inspect("form-restored")
	equal(t, "the requests so far", len(w.admin.audit("type=request.created")), 0)

	request := w.submitRequest(b, "Submit request")
	contains(t, asJSON(request.Spec), "Fifth", "shop-uploads", "gold")
	b.back()
	b.holds("after a submit and Back", typed)
	equal(t, "the request from the same form", w.submitRequest(b, "Submit request").ID, request.ID)
	w.act(request, "cancel")
	b.back()
	equal(t, "whether it makes another once that is cancelled", w.submitRequest(b, "Submit request").ID != request.ID, true)
	b.back()
	b.fill(control("spec.tags"), "Tier=silver")
	contains(t, asJSON(w.submitRequest(b, "Submit request").Spec), "silver")

	b.fill("#comment", "Please look today")
	w.server.sql(t, endSessions)
	b.press("Comment")
	signInAs(w.requester)
	b.holds("after signing in", map[string]string{"comment": "Please look today"})
	b.press("Comment")
	b.holds("once it is sent", map[string]string{"comment": ""})
	equal(t, "the comments", len(w.admin.audit("type=request.commented")), 1)

	b.fill("#comment", "Between us")
	w.server.sql(t, endSessions)
	b.press("Comment")
	signInAs(w.approver)
	b.holds("for someone else", map[string]string{"comment": ""})
	b.back()
	b.back()
	b.holds("for someone else who goes back", map[string]string{"comment": ""})
	lacks(t, evaluate[string](b, `JSON.stringify(sessionStorage)`), "Between us", "spring sale", w.requester.token, w.approver.token)
	b.open(address)
	b.holds("in a form that is opened anew", map[string]string{"spec.namespace": ""})
	b.fill(control("spec.namespace"), "shop")
	b.navigate(chromedp.Reload())
	b.holds("in a form that is reloaded", map[string]string{"spec.namespace": ""})
}

func TestPagesKeepWhatWasTypedButNoSecretThroughAProvider(t *testing.T) {
	t.Parallel()
	provider := startIdentityProvider(t)
	server := startServer(t, provider.settings(t))
	b := provider.browser(t, server, "admin@example.com", "platform-admin")
	interrupt := func(button string) {
		t.Helper()
		server.sql(t, "UPDATE tokens SET revoked_at = now() WHERE kind = 'session'")
		b.press(button)
		provider.expect("admin@example.com", "platform-admin")
		b.press(singleSignOn)
	}
	stored := func() string { return evaluate[string](b, `JSON.stringify(sessionStorage)`) }

	b.open("/admin/clusters/new")
	typed := map[string]string{"name": "orders", "region": "us-west-2", "labels": "tier=1"}
	b.fillAll(typed)
	b.fillAll(map[string]string{"external_id": "kept-secret", "proxy_url": "http://user:kept-secret@127.0.0.1"})
	interrupt("Register")
	b.holds("after signing in", typed)
	b.holds("which is secret", map[string]string{"external_id": "", "proxy_url": ""})
	contains(t, b.text("#restored"), "apart from secrets")

	b.open("/admin/discovery")
	b.tick(control("accounts.0"))
	b.fillAll(map[string]string{"accounts.0.external_id": "kept-secret", "accounts": "- external_id: kept-secret", "team": "billing"})
	b.inspect("discovery-rows")
	contains(t, stored(), "billing")
	lacks(t, stored(), "kept-secret")

	b.open("/rollouts/new")
	typed = map[string]string{"kind": "karpenter", "patch.karpenter.tags": "Tier=gold", "selector.names": "shop-*"}
	b.fillAll(typed)
	interrupt("Plan the rollout")
	b.holds("after signing in", typed)

	// A form from before a sign-in in another tab is out of date.
	b.fill("main "+control("csrf"), "earlier")
	equal(t, "the status of an old form", b.tryPress("Plan the rollout"), http.StatusForbidden)
	b.inspect("form-out-of-date")
	b.press("Go back to the form")
	b.holds("after a refusal", typed)

	b.press("Sign out")
	lacks(t, stored(), "gold", "billing")
	equal(t, "the clusters", decode[api.ClusterPage](server.newUser(t, "auditor", "auditor", "security").get("/v1/clusters")).Items, nil)
}
