package e2e

import (
	"net/http"
	"path"
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/service/history"
)

func TestPagesTakeARolloutFromItsFormThroughItsWaves(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `
		approvals: [{name: prod, when: 'cluster.environment == "prod"', approvals: 1, teams: [security]}]`))
	shops := w.addClusters(15) // Enough for a wave of squares.
	odd := shops[0].run(shops[0].plan(identityIn("shop")))
	shops[13].setEnvironment("prod")
	shops[14].plan(identityIn("shop"))

	requester := w.requester.browser()
	requester.open("/rollouts/new")
	for name, value := range map[string]string{
		"kind": "workload-identity", "name": "app", "selector.names": "none", "create": "true", "waves": "- size: 1", "soak": "1h", "reason": "<i>Tag</i> them",
		"patch": "{namespace: shop, service_account: app, mode: pod_identity, tags: {Release: 1.10}}",
	} {
		requester.fill(control(name), value)
	}
	equal(t, "the answer to a selector that matches nothing", requester.tryPress("Plan the rollout"), http.StatusUnprocessableEntity)
	contains(t, requester.text(".form-problems"), "matches no cluster")
	requester.inspect("rollout-form")
	requester.fill(control("selector.names"), "shop-*")
	requester.press("Plan the rollout")
	requester.awaitText("#rollout-plans", "2 groups")
	equal(t, "the groups", requester.text(".plan-group > summary strong"), "1 plan 13 plans")
	contains(t, requester.text("main"), `Release: "1.10"`, "<i>Tag</i>", "Skipped 1 shop-15", "Nobody approves their own rollout")
	equal(t, "the cells", []int{requester.count(".members li"), requester.count(".cells a"), requester.count("#approve")}, []int{1, 13, 0})
	rollout := w.requester.awaitRollout(api.Rollout{ID: path.Base(requester.path())}, "awaiting_approval")

	approver := w.approver.browser()
	equal(t, "the rows of the inbox", approver.count("#to-approve tbody tr"), 2)
	approver.press("Roll out workload identity app")
	contains(t, approver.text("#group-1"), "shop-01", "changes 2 resources")
	contains(t, approver.text("#group-2"), "shop-14", "Access gained", "Permissions", "Steps")
	approver.inspect("rollout-plans")

	// A page approves only the plans that it has shown.
	stale := evaluate[string](approver, `new URLSearchParams(new FormData(document.getElementById("decision-form"))).toString()`)
	w.tamperWithRole(odd)
	w.await(w.act(requestOn(rollout, "shop-01"), "replan"), "awaiting_approval")
	approver.awaitText("#rollout-plans", "Some plans have changed")
	equal(t, "the buttons to approve", approver.count("#approve"), 0)
	equal(t, "the answer to the old form", evaluate[int](approver,
		`fetch(location.pathname + "/approve", {method: "POST", body: new URLSearchParams(%s)}).then(answer => answer.status)`, stale), http.StatusConflict)
	approver.press("Read the new plans")
	approver.press("Approve 13 plans")
	contains(t, approver.text("#approvals"), "Your approval counts for 13 plans.", "1 approval from security for shop-14")

	denied := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "TagRole"})
	decode[api.Request](w.server.newUser(t, "security-lead", "approver", "security").approve(w.reread(requestOn(rollout, "shop-14"))))
	requester.press("Inbox")
	equal(t, "the rows of the requester's inbox", requester.count("tbody tr"), 2)
	requester.press("Roll out workload identity app")
	requester.awaitText("#rollout-state", "Halted")
	contains(t, requester.text("#trouble"), "shop-01", "iam:TagRole")
	requester.inspect("rollout-halted")
	denied.Remove()
	requester.press("Retry")
	requester.awaitText("#wave-1", "Soaking until")
	requester.press("Pause")
	requester.press("Resume")

	w.tamperWithRole(odd)
	w.server.sql(t, "UPDATE rollouts SET soak_ends_at = now()")
	requester.awaitText("#wave-1", "The check after the soak failed")
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Throttle, Operation: "CreateRole"}) // A held answer would be given up before a slow browser is done.
	requester.click("Skip…")
	requester.press("Skip the check")
	requester.awaitText("#wave-2", "5 applying")
	requester.inspect("rollout-running")
	requester.click("Cancel…")
	requester.press("Cancel the rollout")
	contains(t, requester.text("#wave-2"), "8 cancelled")

	requester.openRequest(requestOn(rollout, "shop-01"))
	contains(t, requester.download("Download the evidence"), `"operation": "iam:TagRole"`, "orders-lead")
	requester.press("a rollout")
	requester.press("Rollouts")
	contains(t, requester.text("tbody"), "1 of 14 Cancelled")
	for _, event := range w.admin.audit("") {
		equal(t, "whether the audit's filter offers "+event.Type, slices.Contains(history.EventTypes(), event.Type), true)
	}
}
