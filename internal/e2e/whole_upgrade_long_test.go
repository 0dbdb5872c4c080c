//go:build long

package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestLongABusyClusterIsAbortedWithoutForce(t *testing.T) {
	t.Parallel()
	c := newBusyCluster(t, scene.Terraform)
	coreDNS := *c.named("coredns")
	coreDNS.kind = "addon"
	coreDNS.await(coreDNS.submitAs(c.requester, `"source": {"repository": "https://git.example.com/shop/platform"},`, oldCoreDNS), "succeeded")
	for _, moment := range []struct {
		name, soak string
		hasCome    func(api.UpgradeStage) bool
	}{
		{"soaks", "1h", func(stage api.UpgradeStage) bool { return stage.SoakEndsAt != nil }},
		{"has moved one group's nodes", "0s", func(api.UpgradeStage) bool { return c.kubelets("eks.amazonaws.com/nodegroup")["1.34"] > 1 }},
		{"has one of Karpenter's nodes", "0s", func(api.UpgradeStage) bool { return c.kubelets("karpenter.sh/nodepool")["1.34"] > 0 }},
	} {
		upgrade := c.start(`"to": "1.34", "soak": "` + moment.soak + `"`)
		c.follow(&upgrade, moment.name, func() bool {
			stage := currentStage(upgrade)
			return stage.Name != "" && stage.Name != api.StageNameControlPlane && moment.hasCome(stage)
		})
		if moment.soak != "0s" {
			contains(t, asJSON(upgrade.Findings), "managed_elsewhere", "In its spec there, set version to")
			contains(t, asJSON(upgrade.Clusters[0].Holds), "burst")
			equal(t, "the assessment of Karpenter", c.assess().on("Karpenter").codes(), []string{"karpenter_held"})
			c.scaleOutOnTheOldImage()
		}
		upgrade = decode[api.Upgrade](c.requester.post("/v1/upgrades/"+upgrade.ID+"/abort", nil))
		c.follow(&upgrade, "is aborted once it "+moment.name, func() bool { return upgrade.State == api.UpgradeStateAborted })
		equal(t, "whether the rollback was forced", c.forced(upgrade), []bool{false})
		c.wantWhollyOn("1.33")
	}
}

// scaleOutOnTheOldImage has Karpenter launch a node under the new control plane.
func (c busyCluster) scaleOutOnTheOldImage() {
	before := c.kubelets("karpenter.sh/nodepool")["1.33"]
	c.kubectl("scale deployment pair -n burst --replicas 3")
	c.kubectl("rollout status deployment pair -n burst --timeout 2m")
	equal(c.t, "Karpenter's nodes", c.kubelets("karpenter.sh/nodepool"), map[string]int{"1.33": before + 1})
}

// The console's cluster has self-managed add-ons, and its Fargate pods cannot go back before the control plane.
func TestLongABusyClusterIsRolledBackAfterItsUpgrade(t *testing.T) {
	t.Parallel()
	newBusyCluster(t, scene.Console).upgradeAndRollBack()
}

func TestLongAnUpgradeAndItsRollbackRunUnderTheShippedPolicies(t *testing.T) {
	t.Parallel()
	c := newConfined(t, setting{kubernetes: true, edit: func(in *eks.CreateClusterInput) {
		sandboxtest.OnVersion("1.33")(in)
		sandboxtest.SelfManagedAddons(in)
	}})
	c.kubectl("apply --validate=false -f ../../deploy/rbac")
	c.awaitOnlyDryRuns()
	c.kubectl("apply --validate=false -f ../../deploy/rbac/opt-in")
	busy := c.makeBusy()
	c.aws.ForgetCalls()
	busy.upgradeAndRollBack()
	c.nothingWasDenied()
}

func (c busyCluster) upgradeAndRollBack() {
	upgrade := c.start(`"to": "1.34", "soak": "0s"`)
	c.follow(&upgrade, "succeeds", func() bool { return upgrade.State == api.UpgradeStateSucceeded })
	c.wantWhollyOn("1.34")
	if upgrade.Clusters[0].RollbackUntil == nil {
		c.t.Error("it does not say until when it can be rolled back")
	}

	rollback := c.start(`"to": "1.33", "rollback": true`)
	c.follow(&rollback, "succeeds", func() bool { return rollback.State == api.UpgradeStateSucceeded })
	equal(c.t, "whether the rollback was forced", c.forced(rollback), []bool{true})
	c.wantWhollyOn("1.33")
}
