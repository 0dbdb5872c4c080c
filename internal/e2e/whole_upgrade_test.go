package e2e

import (
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestABusyClusterIsUpgradedOnOneApprovalThroughAKillInEachStage(t *testing.T) {
	t.Parallel()
	c := newBusyCluster(t, scene.Terraform)

	held := c.holdWrites()
	upgrade := c.start(`"to": "1.34", "soak": "3s"`)
	killedIn := c.killInEachStage(&upgrade, held)

	stages := []api.StageName{"adopt", "prepare", "hold", "control_plane", "soak", "addons", "node_groups", "karpenter_nodes", "fargate"}
	equal(t, "the stages", lo.Map(upgrade.Stages, func(stage api.UpgradeStage, _ int) api.StageName { return stage.Name }), stages)
	equal(t, "the stages in which the server was killed", killedIn, stages)
	equal(t, "the holds", upgrade.Clusters[0].Holds, nil)
	c.wantWhollyOn("1.34")
}
