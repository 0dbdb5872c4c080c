package addon_test

import (
	"slices"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/addon"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

var hop = plan.Hop{From: "1.33", To: "1.34"}

// wantAt demands the add-ons' versions, and that no enablement has anything to do.
func wantAt(t *testing.T, env *kt.Env, cluster *kindtest.Cluster, versions map[string]string) {
	t.Helper()
	for name, version := range versions {
		s := scene{cluster.Enablement("addon", name), t, env, name}
		bt.Equal(t, "the version of "+name, s.settings().Version, version)
		kindtest.WantChanges(t, s.Plan(string(s.LastSpec)))
		kindtest.WantChanges(t, s.Drift())
	}
}

func TestAnUpgradeOfANeglectedCluster(t *testing.T) {
	t.Parallel()
	env := newEnv(t, sandboxtest.SelfManagedAddons, sandboxtest.OnVersion(hop.From))
	env.Account.StartKubernetes(t, env.Cluster)
	cluster := kindtest.NewCluster(t, env, addon.Kind{})
	proxy := scene{cluster.Enablement("addon", "kube-proxy"), t, env, "kube-proxy"}
	proxy.kubectl("set image daemonset/kube-proxy kube-proxy=602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/kube-proxy:v1.28.2-minimal-eksbuild.2")
	proxy.kubectl("set image daemonset/aws-node aws-node=602401143452.dkr.ecr.us-west-2.amazonaws.com/amazon-k8s-cni:v1.17.0-eksbuild.1")
	proxy.kubectl("set env daemonset/aws-node WARM_IP_TARGET=5")
	env.Account.Addon(t, env.Cluster, "coredns", func(in *sdk.CreateAddonInput) {
		in.AddonVersion, in.ConfigurationValues, in.ResolveConflicts = new("v1.11.3-eksbuild.1"), new(`{"replicaCount": 1}`), ekstypes.ResolveConflictsOverwrite
	})
	env.Account.Addon(t, env.Cluster, "eks-pod-identity-agent", func(in *sdk.CreateAddonInput) {
		in.AddonVersion, in.Tags = new("v1.3.2-eksbuild.2"), proxy.Owner.Shared().Tags()
	})
	cluster.Enablement("addon", "aws-ebs-csi-driver").Apply("{addon: aws-ebs-csi-driver, version: v1.44.0-eksbuild.1, configuration_values: {controller: {replicaCount: 1}}}")

	t.Log("A kube-proxy that is years behind blocks, with its takeover.")
	checked := cluster.Preflight(hop)
	skew, _ := lo.Find(checked.Findings, func(advice plan.Advice) bool { return advice.Severity == plan.SeverityBlocker })
	if skew.Code != "addon_version_skew" || skew.Request == nil || !skew.Request.Adopt {
		t.Fatalf("the findings are %+v", checked.Findings)
	}
	bt.Contains(t, string(skew.Request.Spec), "v1.33.0")
	bt.Equal(t, "the waits", kindtest.Outline(nil, checked.Waits), []string{"prepare waits for coredns", "prepare waits for vpc-cni"})

	t.Log("A hand edit that no value can keep blocks the preflight, whoever owns the add-on.")
	const dns, driver = "Deployment kube-system/coredns: spec.minReadySeconds", "Deployment kube-system/ebs-csi-controller: spec.minReadySeconds"
	lostEdits := func() []string {
		return lo.FilterMap(cluster.Preflight(hop).Findings, func(advice plan.Advice, _ int) (string, bool) {
			return string(advice.Severity) + " " + advice.Object, advice.Code == "hand_edit_lost"
		})
	}
	bt.Equal(t, "the lost edits", len(lostEdits()), 0)
	proxy.patch("deployment/coredns", `{"spec": {"minReadySeconds": 1}}`)
	proxy.patch("deployment/ebs-csi-controller", `{"spec": {"minReadySeconds": 1}}`)
	cluster.Options.Waivers = []plan.Waiver{{Code: "hand_edit_lost", Object: dns, Reason: "Unused"}}
	bt.Equal(t, "the lost edits", lostEdits(), []string{"blocker " + driver, "warning " + dns})
	proxy.patch("deployment/ebs-csi-controller", `{"spec": {"minReadySeconds": null}}`)

	cluster.Options.Adopt = true
	upgrade := cluster.Upgrade(hop)
	bt.Equal(t, "the way of kube-proxy", kindtest.Outline(slices.DeleteFunc(upgrade.Requests, func(r plan.StagedRequest) bool { return r.Name != proxy.addon }), nil), []string{
		`adopt kube-proxy adopt {"addon":"kube-proxy","version":"v1.30.0-eksbuild.2"}`,
		`catch_up kube-proxy {"addon":"kube-proxy","version":"v1.33.0-eksbuild.2"}`,
		`addons kube-proxy {"addon":"kube-proxy","version":"v1.34.0-eksbuild.2"}`,
	})
	versions := map[string]string{
		"kube-proxy": "v1.34.0-eksbuild.2", "vpc-cni": "v1.20.4-eksbuild.1", "coredns": "v1.12.3-eksbuild.1",
		"eks-pod-identity-agent": "v1.3.9-eksbuild.3", "aws-ebs-csi-driver": "v1.51.1-eksbuild.1",
	}
	wantAt(t, env, cluster, versions)
	bt.Contains(t, proxy.kubectl("set env daemonset/aws-node --list"), "WARM_IP_TARGET=5")

	t.Log("Only kube-proxy goes back, and EKS needs no force.")
	kindtest.WantApproved(t, upgrade, cluster.Upgrade(hop.Back()))
	versions["kube-proxy"] = "v1.33.0-eksbuild.2"
	wantAt(t, env, cluster, versions)

	t.Log("It is not sent the new version before the control plane has that.")
	proxy.blocked(proxy.spec("version: v1.34.0-eksbuild.2"), "addon_unavailable", "Kubernetes 1.33")
}
