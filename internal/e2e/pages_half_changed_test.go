package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func tagRollout(value string) string {
	return `{"kind": "karpenter", "selector": {"names": ["shop-*"]}, "soak": "0s", "waves": [{"size": 2}], "patch": {"tags": {"Tier": ` + value + `}}}`
}

// roleTag is the tag Tier of a Karpenter enablement's node role.
func (w *world) roleTag(made api.Request) string {
	w.t.Helper()
	return iamTags(must(w.aws.IAM.GetRole(w.t.Context(), &iam.GetRoleInput{RoleName: w.karpenter(made).NodeIAMRoleName}))(w.t).Role.Tags)["Tier"]
}

func TestARolloutSaysWhatItHasHalfChangedAndThatCanBeUndone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var made []api.Request
	for _, shop := range w.addClusters(3) {
		made = append(made, shop.run(shop.plan(`{"manage_kubernetes": false}`)))
	}
	// Steps run side by side, so the queue's is kept from failing until the roles have their tags.
	throttled := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Throttle, Operation: "TagQueue"})
	rollout := w.requester.rollOut(tagRollout(`"gold"`))
	w.approver.approveRollout(rollout)
	eventually(t, "the roles have the tag", func() bool { return w.roleTag(made[0]) == "gold" && w.roleTag(made[1]) == "gold" })
	denied := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "TagQueue"})
	throttled.Remove()
	w.requester.untilRollout(&rollout, "has two failures", func() bool { return rollout.State == "halted" && rollout.Counts["failed"] == 2 })

	b := w.requester.browser()
	b.open("/rollouts/" + rollout.ID)
	contains(t, b.text("#state-detail"), "2 have failed", "It has left 2 enablements half changed.")
	for _, cluster := range []string{"shop-01", "shop-02", "shop-03"} {
		w.act(requestOn(rollout, cluster), "cancel")
	}
	b.awaitText("#state-detail", "where 2 are cancelled. Retry it to go on without those requests.")
	b.press("Retry")
	b.awaitText("#rollout-state", "Cancelled 2 half changed")
	lacks(t, b.text("main"), "It changed nothing")
	contains(t, b.text("#half-changed"), "shop-01", "shop-02", "Already changed:", *w.karpenter(made[0]).NodeIAMRoleName)
	lacks(t, b.text("#half-changed"), "shop-03", "interruption queue")
	contains(t, b.text(".members"), "shop-02 Cancelled, half changed", "shop-03 Cancelled · dev")
	b.inspect("rollout-half-changed")
	b.press("Rollouts")
	contains(t, b.text("tbody"), "Cancelled 2 half changed")
	rollout = w.requester.awaitRollout(rollout, "cancelled")
	contains(t, rollout.Requests[0].Unfinished.Left, "Already changed:")
	equal(t, "what is left on the cluster that it did not reach", rollout.Requests[2].Unfinished, nil)
	denied.Remove()

	// One is finished from its page.
	b.openRequest(requestOn(rollout, "shop-01"))
	contains(t, b.text("#state-detail"), "Already changed:")
	b.press("Finish or undo that")
	b.inspect("enablement-half-changed")
	b.press("Undo it")
	lacks(t, b.text("#request-yaml"), "gold")
	b.open("/enablements/" + made[0].EnablementID)
	b.press("Finish it")
	contains(t, b.text("#request-yaml"), "Tier: gold")
	w.run(w.await(w.submitRequest(b, "Submit request"), "awaiting_approval"))
	b.open("/rollouts/" + rollout.ID)
	equal(t, "what is still half changed", b.text("#half-changed li a"), "shop-02")

	// A rollout of the old value undoes both.
	undo := w.requester.rollOut(tagRollout("null"))
	equal(t, "the clusters that it skips", undo.Skipped, nil)
	w.approver.approveRollout(undo)
	w.requester.awaitRollout(undo, "succeeded")
	for _, each := range made {
		equal(t, "what is left on "+each.ClusterName, []any{w.roleTag(each), w.enablement(each).Unfinished == nil}, []any{"", true})
	}
}

func TestAFirstRunThatStopsIsUndoneByARemoval(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.named("other").run(w.named("other").plan(identityIn("reports"))) // It installs the agent, which would stay.
	before := w.inventory()
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreateRole", Times: 1})
	untouched := w.act(w.await(w.approve(w.plan(identityIn("shop"))), "failed"), "cancel")
	equal(t, "what a run has left whose only write was refused", w.enablement(untouched).Unfinished, nil)

	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreatePodIdentityAssociation"})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Service: "kubernetes"}) // No control plane is started.
	stopped := w.act(w.await(w.approve(w.plan(identityIn("shop"))), "failed"), "cancel")
	contains(t, asJSON(w.enablement(stopped).Unfinished), "Already changed: role of shop/app", "To go back, remove the enablement.")
	others := w.requester.post("/v1/rollouts", `{"kind": "workload-identity", "name": "app", "create": true, "selector": {"names": ["orders"]}, "patch": `+identityIn("shop")+`}`)
	contains(t, others.refused(422, "invalid").Detail, "was left half changed by the request "+stopped.ID)
	b := w.requester.browser()
	contains(t, b.text("#unfinished"), "Already changed: role of shop/app")
	b.open("/enablements/" + stopped.EnablementID)
	b.press("Undo it")
	w.run(w.await(w.submitRequest(b, "Request removal"), "awaiting_approval"))
	equal(t, "what is left in the account", w.leftBehind(before), nil)
}

func TestHalfAnAdoptionIsNotUndoneByARemoval(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.run(w.plan(identityIn("shop")))
	w.run(w.planRelease())
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "TagResource"})
	stopped := w.act(w.await(w.approve(w.await(w.adopting(identityIn("shop")), "awaiting_approval")), "failed"), "cancel")
	equal(t, "the remedy", w.enablement(stopped).Unfinished.Remedy, "To finish, make a new request like "+stopped.ID+".")
}
