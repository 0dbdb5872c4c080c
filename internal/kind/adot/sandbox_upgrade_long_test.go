//go:build long

package adot_test

import (
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/kind/addon"
	"github.com/fitout-eks/fitout/internal/kind/adot"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestLongAnUpgradeAndItsRollback(t *testing.T) {
	hop := plan.Hop{From: "1.33", To: "1.34"}
	for name, c := range map[string]struct {
		spec     string
		adopts   bool
		requests int
	}{
		"the add-on": {spec: `{addon_config: {addon_version: v0.131.0-eksbuild.1}, cert_manager: {version: v1.18.6}, collectors: {traces: {}}}`, requests: 1},
		"the chart":  {spec: `{enable_opentelemetry_operator: true, helm_config: {version: 0.93.0}, cert_manager: {version: v1.18.6}}`, requests: 1},
		"adopted":    {spec: `{addon_config: {addon_version: v0.131.0-eksbuild.1}}`, adopts: true, requests: 2},
	} {
		t.Run(name, func(t *testing.T) {
			env := kt.NewEnvLike(t, scene.Console, sandboxtest.OnVersion(hop.From))
			env.Account.StartKubernetes(t, env.Cluster)
			cluster := kindtest.NewCluster(t, env, addon.Kind{}, adot.Kind{})
			cluster.Options.Adopt = true
			e := cluster.Enablement("adot", "default")
			if c.adopts {
				theirs := kindtest.NewKind(t, env, adot.Kind{})
				theirs.Owner.Installation = "ins_2"
				theirs.Apply(c.spec)
				live := kt.Must(env.Account.EKS.DescribeAddon(t.Context(), &sdk.DescribeAddonInput{ClusterName: env.Cluster.Name, AddonName: new("adot")}))(t)
				kt.Must(env.Account.EKS.UntagResource(t.Context(), &sdk.UntagResourceInput{
					ResourceArn: live.Addon.AddonArn, TagKeys: []string{"fitout:installation", "fitout:cluster", "fitout:enablement"},
				}))(t)
			} else {
				e.Apply(c.spec)
			}

			upgrade, requests := cluster.Upgrade(hop), 0
			for _, request := range upgrade.Requests {
				if request.Kind == "adot" {
					requests++
				}
			}
			bt.Equal(t, "its requests", requests, c.requests)
			kindtest.WantChanges(t, e.Plan(string(e.LastSpec)))
			kindtest.WantApproved(t, upgrade, cluster.Upgrade(hop.Back()))
			kindtest.WantChanges(t, e.Plan(string(e.LastSpec)))
		})
	}
}
