package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// markup would break the page, or its stream of events, if it were not kept as text.
const markup = "</textarea><img src=x onerror=alert(1)>\r\revent: end\rdata: 1"

func (b browser) awaitState(state string) {
	b.t.Helper()
	b.awaitText("#request-state", state)
}

func (b browser) openRequest(request api.Request) {
	b.t.Helper()
	b.open("/requests/" + request.ID)
}

func TestARequestGoesFromTheFormToTheAuditInBrowsers(t *testing.T) {
	t.Parallel()
	provider := startIdentityProvider(t)
	w := newWorldWith(t, setting{server: startServer(t, provider.settings(t))})
	requester := provider.browser(t, w.server, "requester@example.com", "orders-approver")
	approver := provider.browser(t, w.server, "approver@example.com", "orders-approver")

	planning := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "GetRole"})
	requester.press("New request")
	requester.press("Continue")
	requester.fill("[name=reason]", "<i>Scale</i> for the spring sale")
	request := w.submitRequest(requester, "Submit request")
	contains(t, requester.text("main"), "Planning…")
	planning.Remove()
	requester.awaitText("#decision", "Nobody approves their own request")
	contains(t, requester.text("#summary"), "This plan creates")
	equal(t, "whether the requester may approve", requester.offers("Approve"), false)

	approver.press("Inbox")
	contains(t, approver.text("#to-approve"), "Karpenter", "<i>Scale</i>", "orders dev Medium risk", "requester@example.com")
	approver.inspect("inbox")
	approver.press("Karpenter")
	contains(t, approver.text("#summary"), "Access gained", "iam:PassRole", "kube-system/karpenter on orders.", "Nodes restarted None", "Deletions None", "Irreversible None")
	contains(t, approver.text("#decision"), "0 of 1", "1 approval from orders", "Can still approve: approver@example.com, orders-lead, platform-admin")
	approver.click(approver.text(`#summary a[href^="#role-KarpenterController"]`))
	contains(t, approver.text("#permissions mark"), "iam:PassRole")
	approver.inspect("request")
	approver.click("Open all")
	contains(t, approver.text("#steps ins"), "ec2.amazonaws.com")

	// An update leaves alone what someone is typing, and what they have opened.
	approver.fill("#comment", "Fine by me")
	decode[api.Request](w.approver.post("/v1/requests/"+request.ID+"/comment", api.Remark{Comment: markup}))
	approver.awaitText("#history", "</textarea><img src=x onerror=alert(1)>")
	equal(t, "the images", approver.count("main img"), 0)
	equal(t, "what has the focus", evaluate[string](approver, `document.activeElement.value`), "Fine by me")
	equal(t, "the steps that are closed", approver.count("#changing-steps details.step:not([open])"), 0)

	denied := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreateQueue"})
	approver.press("Approve")
	requester.awaitState("Failed")
	contains(t, requester.text(`#run [data-status="failed"]`), "Interruption queue", "CreateQueue")
	requester.inspect("request-failed")
	denied.Remove()
	requester.press("Inbox")
	contains(t, requester.text("main"), "Yours, stopped 1")
	requester.press("Karpenter")

	held := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateQueue"})
	requester.press("Retry")
	approver.awaitText(`#run [data-status="running"]`, "Interruption queue")
	held.Remove()
	approver.awaitState("Succeeded")
	equal(t, "the steps that are not done", approver.count(`#run li:not([data-status="done"])`), 0)
	contains(t, approver.text("#history"), "Approved · approver@example.com", "Fine by me", "Retried · requester@example.com")

	approver.press("Full audit")
	contains(t, approver.text("main"), "request.created", "request.approved", "approver@example.com", "CreateQueue")

	approver.openRequest(w.await(w.submit(`{}`), "succeeded"))
	contains(t, approver.text("#summary"), "Nothing needs to change.")
	approver.inspect("request-empty")
	approver.press("Requests")
	equal(t, "the requests that have succeeded", approver.count(`[data-state="succeeded"]`), 2)
	approver.inspect("requests")
}

const twoRulesAndAFreeze = `
	approvals:
	  - {name: prod-owner, when: 'cluster.environment == "prod"', approvals: 1}
	  - {name: prod-security, when: 'cluster.environment == "prod"', approvals: 1, teams: [security]}` + aFreeze

func TestAPlanThatChangesIsReadAgainBeforeItIsApproved(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, twoRulesAndAFreeze))
	w.setEnvironment("prod")
	security := w.server.newUser(t, "security-lead", "approver", "security")
	policy := w.aws.Policy(t, "reports", "s3:GetObject")
	request := w.plan(identityIn("shop", `"policies": [$1]`), policy)
	b := security.browser()
	b.press("Workload identity app")
	contains(t, b.text("#summary"), "reports: s3:GetObject, on every resource.")
	equal(t, "the links to a cluster that the team cannot see", b.count(`main a[href^="/clusters/"]`), 0)
	b.press("Approve")
	contains(t, b.text("#decision"), "Rule prod-owner 0 of 1", "Can still approve: orders-lead", "Rule prod-security 1 of 1", "You have approved this plan.")

	replanWith := func(action string) {
		must(w.aws.IAM.CreatePolicyVersion(t.Context(), &iam.CreatePolicyVersionInput{PolicyArn: &policy, SetAsDefault: true,
			PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:GetObject","` + action + `"],"Resource":"*"}]}`)}))(t)
		request = w.await(w.act(request, "replan"), "awaiting_approval")
	}
	replanWith("s3:Delete*")
	b.awaitText("#request-plan", "The plan has changed")
	b.awaitState("Awaiting approval")
	equal(t, "whether the old page may approve", b.offers("Approve"), false)
	b.press("Read the new plan")
	contains(t, b.text("#since"), "+ Allow s3:Delete* on every resource")
	lacks(t, b.text("#since"), "s3:GetObject")
	b.inspect("request-since")

	// A page that has not heard of a new plan is refused.
	b.fill("#comment", markup)
	b.stopStream()
	replanWith("s3:Put*")
	equal(t, "the status of a late approval", b.tryPress("Approve"), http.StatusConflict)
	contains(t, b.text("main"), "nothing was done")
	contains(t, evaluate[string](b, `document.getElementById("comment").value`), "</textarea><img")
	equal(t, "whether the refusal's page may approve", b.offers("Approve"), false)
	equal(t, "the approvals", len(w.reread(request).Approvals), 0)
	b.inspect("request-outdated")
	b.press("Read the new plan")
	b.press("Approve")

	admin := w.admin.browser()
	admin.openRequest(w.approve(request))
	admin.awaitText("#state-detail", "The long sale")
	admin.click("Override window…")
	admin.fill("[name=reason]", "A security fix")
	admin.inspect("request-override")
	admin.press("Override the window")
	b.awaitState("Succeeded")
	contains(t, b.text("#history"), "Let past the change window · platform-admin", "A security fix")

	b.openRequest(w.plan(removal))
	contains(t, b.text("main"), "High risk", "Deletions Pod Identity association shop/app Role of shop/app")
	equal(t, "the status of an empty comment", b.tryPress("Comment"), http.StatusUnprocessableEntity)
	b.fill("#comment", "It is still in use")
	b.click("Reject…")
	b.press("Reject the request")
	contains(t, b.text("#state-detail"), "rejected by security-lead: It is still in use")

	// A stream that breaks off comes back by itself. One whose session is revoked does not.
	w.server.sql(t, "ALTER TABLE steps RENAME TO away")
	b.awaitText("#connection:not([hidden])", "lost its connection")
	w.server.sql(t, "ALTER TABLE away RENAME TO steps")
	eventually(t, "the page is live again", func() bool { return b.count("#connection[hidden]") == 1 })
	w.server.sql(t, "UPDATE tokens SET revoked_at = now() WHERE kind = 'session' AND principal_name = 'security-lead'")
	b.awaitText("#connection:not([hidden])", "You are not signed in. This page is no longer live.")

	admin.openRequest(w.await(w.submit(identityIn("shop", `"policies": ["arn:aws:iam::aws:policy/AdministratorAccess"]`)), "blocked"))
	contains(t, admin.text("#findings"), "Blocker", "What to do:", "admin_access")
	admin.inspect("request-blocked")
	admin.click("Replan…")
	admin.press("Plan it again")
	admin.awaitState("Blocked")
	admin.click("Cancel…")
	admin.press("Cancel the request")
	admin.awaitState("Cancelled")
}

// stopStream has the page give up its stream, as a tab does that goes out of sight.
func (b browser) stopStream() {
	b.t.Helper()
	evaluate[bool](b, `Object.defineProperty(document, "hidden", {value: true}), document.dispatchEvent(new Event("visibilitychange"))`)
}

func TestADrainIsWatchedPausedAndAborted(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{noNodes: true}).pool("legacy")
	p.deploy(app{name: "web", replicas: 3, pod: onePerNode("web")}, app{name: "api", replicas: 3, pod: onePerNode("api")})
	p.setEnvironment("prod")
	request := p.await(decode[api.Request](p.requester.post("/v1/requests", fmt.Sprintf(
		`{"cluster": %q, "kind": "node-pool", "spec": %s, "reason": "Require IMDSv2 on the shop's nodes"}`, p.cluster.ID, p.spec(`"create_node_role": true`)))), "awaiting_approval")
	b := p.approver.browser()
	b.openRequest(request)
	contains(t, b.text("main"), "High risk", "Nodes restarted This is a replacement", "moves 6 pods off 3 nodes", "The rollback")
	b.inspect("request-refresh")

	held := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "create pods/eviction", Object: "legacy/", Skip: 2})
	b.press("Approve")
	b.awaitText(".drain", "1 of 3 nodes drained")
	b.awaitText(`[data-node="draining"]`, "Draining")
	b.press("Pause")
	contains(t, b.text("#state-detail"), "The run stops at the next point")
	held.Remove()
	b.awaitState("Paused")
	contains(t, b.text(".drain"), "When the run stopped: 2 of 3 nodes drained · 4 of 6 pods moved", "Cordoned · 2 pods")
	contains(t, b.text("#run .timeline"), "Stopped part way")
	b.inspect("request-drain")

	held = p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodDelay, NodeGroup: "legacy-", Delay: time.Hour})
	b.press("Resume")
	b.awaitState("Applying")
	b.awaitText(`#run [data-status="waiting"]`, "Move of the pods")
	b.click("Abort…")
	b.press("Abort the run")
	held.Remove()
	b.awaitState("Aborted")
	equal(t, "the steps back that are not done", b.count(`#rollback .timeline li:not([data-status="done"])`), 0)
	equal(t, "the nodes", p.nodes(), map[string]int{"legacy": 3})
	contains(t, b.text(".drain"), "6 pods on the old nodes · 0 left on the new ones")
	equal(t, "the nodes that are shown, and those that serve", []int{b.count("[data-node]"), b.count(`[data-node="serving"]`)}, []int{3, 3})
	b.inspect("request-aborted")

	// The same run, as if it had far more steps and nodes.
	p.server.sql(t, strings.ReplaceAll(enlarge, "$request", request.ID))
	b.openRequest(request)
	contains(t, b.text("#run .drain"), "100 of 300 nodes drained", "3 draining")
	contains(t, b.text("#summary"), "and 2 more")
	b.inspect("request-large")
}

const enlarge = `
	UPDATE plans SET body = body || jsonb_build_object(
	    'steps', (SELECT jsonb_agg(step || jsonb_build_object('id', step->>'id' || repeat('-copy', n))) FROM jsonb_array_elements(body->'steps') step, generate_series(0, 7) n))
	  WHERE id = (SELECT plan_id FROM requests WHERE id = '$request');
	UPDATE steps SET progress = jsonb_build_object('report', jsonb_build_object('pods_moved', 4000, 'pods_left', 8000, 'nodes', (
	    SELECT jsonb_agg(jsonb_build_object('name', 'ip-10-0-0-' || n, 'pods_left', CASE WHEN n > 100 THEN 40 ELSE 0 END,
	      'state', CASE WHEN n <= 100 THEN 'drained' WHEN n <= 103 THEN 'draining' ELSE 'cordoned' END)) FROM generate_series(1, 300) n)))
	  WHERE progress ? 'report';
	UPDATE requests SET state = 'paused', state_detail = '', rollback_plan_id = 0 WHERE id = '$request'`
