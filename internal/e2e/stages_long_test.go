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
	equal(t, "the stages at the halt", stageStates(upgrade), []string{"control_plane succeeded", "soak succeeded", "control_plane halted", "soak pending"})
	lacks(t, text(upgrade.StateDetail), "shop")
	w.approver.approveStages(first).refused(409, "plan-changed")
	w.approve(w.reread(api.Request{ID: upgrade.Stages[2].Requests[0].ID}))
	eventually(t, "it goes on by itself", func() bool { return decode[api.Upgrade](w.requester.get("/v1/upgrades/"+upgrade.ID)).State != "halted" })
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
