//go:build long

package addon_test

import (
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/kind/addon"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestLongAnAliasOutlastsAnUpgradeAndItsRollback(t *testing.T) {
	t.Parallel()
	env := newEnv(t, sandboxtest.OnVersion(hop.From))
	env.Account.StartKubernetes(t, env.Cluster)
	cluster := kindtest.NewCluster(t, env, addon.Kind{})
	proxy := cluster.Enablement("addon", "kube-proxy")
	proxy.Apply("{addon: kube-proxy, version: default}")
	spec := string(proxy.LastSpec)

	t.Log("A value that the next version refuses blocks the preflight, whose request drops it.")
	env.Account.Addon(t, env.Cluster, "vpc-cni", func(in *sdk.CreateAddonInput) {
		in.AddonVersion, in.ConfigurationValues = new("v1.17.0-eksbuild.1"), new(`env: {AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER: "true"}`)
	})
	bt.WantFindings(t, kindtest.FindingsOf(cluster.Preflight(hop).Findings), "blocker values_invalid, warning addon_unsupported", "RPFILTER")
	cni := cluster.Enablement("addon", "vpc-cni")
	cni.Adopt = true
	cni.Apply("{addon: vpc-cni}")
	cni.Adopt = false
	refused := cluster.Preflight(hop).Findings
	bt.WantFindings(t, kindtest.FindingsOf(refused), "blocker values_invalid", "RPFILTER")
	cni.Apply(string(refused[0].Request.Spec))

	upgrade := cluster.Upgrade(hop)
	wantAt(t, env, cluster, map[string]string{"kube-proxy": "v1.34.0-eksbuild.2", "vpc-cni": "v1.20.4-eksbuild.1"})
	bt.Equal(t, "the spec", string(proxy.LastSpec), spec)

	kindtest.WantApproved(t, upgrade, cluster.Upgrade(hop.Back()))
	wantAt(t, env, cluster, map[string]string{"kube-proxy": "v1.33.0-eksbuild.2"})
	bt.Equal(t, "the spec", string(proxy.LastSpec), spec)
}
