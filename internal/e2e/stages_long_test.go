//go:build long

package e2e

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestLongAFleetIsUpgradedInWavesAndOneClusterRolledBack(t *testing.T) {
	t.Parallel()
	s := bareClusterOn("1.33")
	s.kubernetes, s.name, s.server = true, "shop-1", startProgram(t, pgtest.NewDatabase(t))
	w := newWorldWith(t, s)
	s.name = "shop-2"
	second := w.withCluster(s)
	w.aws.NodeGroup(t, second.eks, "theirs")
	versions := func() []string {
		return lo.Map([]*world{w, second}, func(each *world, _ int) string {
			return *must(w.aws.EKS.DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: each.eks.Name}))(t).Cluster.Version
		})
	}

	// The server dies while it outlines them.
	refreshing := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.RefreshPending})
	upgrade := decode[api.Upgrade](w.requester.post("/v1/upgrades", `{"selector": {"names": ["shop-*"]}, "to": "1.34", "soak": "0s"}`))
	eventually(t, "a worker outlines it", func() bool {
		return lo.ContainsBy(w.aws.Calls(), func(call sandbox.Call) bool { return call.Operation == "StartInsightsRefresh" })
	})
	w.server.kill(t)
	refreshing.Remove()
	w.server.launch(t)
	first := w.stagesIn(upgrade, "awaiting_approval")

	// The second cluster's plan gets a warning that its preview had not.
	insight := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.ExtraInsight, Cluster: "shop-2", Insight: &sandbox.Insight{Name: "Something new", Status: "UNKNOWN"}})
	w.aws.RefreshInsights(t, second.eks)
	upgrade = w.stagesIn(decode[api.Upgrade](w.approver.approveStages(first)), "halted", "It has a new warning", "Something new")
	equal(t, "the versions at the halt", versions(), []string{"1.34", "1.33"})
	equal(t, "the stages at the halt", stageStates(upgrade), []string{"control_plane succeeded", "soak succeeded", "control_plane halted", "soak pending", "node_groups pending"})
	lacks(t, text(upgrade.StateDetail), "shop")
	w.approver.approveStages(first).refused(409, "plan-changed")
	w.approve(w.reread(api.Request{ID: upgrade.Stages[2].Requests[0].ID}))
	eventually(t, "it goes on by itself", func() bool { return decode[api.Upgrade](w.requester.get("/v1/upgrades/"+upgrade.ID)).State != "halted" })

	// Its node group is not Fitout's, and so is waited for.
	waiting := w.stagesIn(upgrade, "running", `"state":"waiting"`, "not Fitout's to make").Stages[4]
	contains(t, asJSON(waiting.WaitsFor), "theirs")
	must(w.aws.EKS.UpdateNodegroupVersion(t.Context(), &eks.UpdateNodegroupVersionInput{ClusterName: second.eks.Name, NodegroupName: new("theirs"), Version: new("1.34")}))(t)
	w.stagesIn(upgrade, "succeeded")
	insight.Remove()
	equal(t, "the versions", versions(), []string{"1.34", "1.34"})

	// With nothing left to do, it needs no approval.
	equal(t, "the stages of another", stageStates(w.stagesIn(w.askForStages(`"to": "1.34"`), "succeeded")), nil)

	back := w.stagesIn(w.askForStages(`"to": "1.33", "rollback": true`), "awaiting_approval")
	w.stagesIn(decode[api.Upgrade](w.approver.approveStages(back)), "succeeded")
	equal(t, "the versions after the rollback", versions(), []string{"1.33", "1.34"})
	open := lo.Map(w.stagesIn(upgrade, "succeeded").Clusters, func(c api.UpgradeCluster, _ int) string { return fmt.Sprint(c.Name, " ", c.RollbackUntil != nil) })
	equal(t, "where a rollback is still open", open, []string{"shop-1 false", "shop-2 true"})
}

func TestLongAnUpgradeIsRetriedPausedAndAbortedWhileEKSWorks(t *testing.T) {
	t.Parallel()
	s := bareClusterOn("1.33")
	s.kubernetes = true
	w := newWorldWith(t, s)
	act := func(upgrade api.Upgrade, verb string) api.Upgrade {
		return decode[api.Upgrade](w.requester.onStages(upgrade, verb, nil))
	}
	calls := func() int {
		return lo.CountBy(w.aws.Writes(), func(call sandbox.Call) bool { return call.Operation == "UpdateClusterVersion" })
	}
	failing := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdateFailure, Message: "It went wrong"})
	upgrade := w.stagesIn(w.askForStages(`"to": "1.34"`), "awaiting_approval")
	upgrade = w.stagesIn(decode[api.Upgrade](w.approver.approveStages(upgrade)), "halted", "has failed", "It went wrong")
	failing.Remove()

	pending := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending})
	act(upgrade, "retry")
	eventually(t, "EKS is asked again", func() bool { return calls() == 2 })
	upgrade = w.stagesIn(act(upgrade, "pause"), "paused")
	w.await(api.Request{ID: upgrade.Stages[0].Requests[0].ID, State: "applying"}, "paused")
	w.stagesIn(act(upgrade, "resume"), "running", `"state":"applying"`)
	w.stagesIn(act(upgrade, "pause"), "paused")
	w.await(api.Request{ID: upgrade.Stages[0].Requests[0].ID, State: "applying"}, "paused")

	// The cluster still has its old version, and yet there will be something to take back.
	w.stagesIn(act(upgrade, "abort"), "aborting", "waits for an update of the cluster")
	pending.Remove()
	upgrade = w.stagesIn(upgrade, "aborted")
	equal(t, "the stages", stageStates(upgrade), []string{"control_plane skipped", "soak skipped", "back control_plane succeeded"})
	equal(t, "the calls", calls(), 3)
}
