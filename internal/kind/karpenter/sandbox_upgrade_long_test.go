//go:build long

package karpenter_test

import (
	"slices"
	"testing"

	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/karpenternodes"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestLongAnUpgradeRaisesTheController(t *testing.T) {
	_, env := newKarpenter(t)
	env.Account.StartKubernetes(t, env.Cluster)
	hop, cluster := plan.Hop{From: "1.34", To: "1.35"}, kindtest.NewCluster(t, env, karpenter.Kind{}, karpenternodes.Kind{})
	e := cluster.Enablement("karpenter", "default")
	e.Apply(`{karpenter_version: "1.6", install: {}, probe: false}`)

	upgrade := cluster.Upgrade(hop, plan.StageHold)
	bt.Equal(t, "the first requests", []string{upgrade.Requests[0].Name, upgrade.Requests[1].Name}, []string{"hold", "default"})
	bt.WantFindings(t, kindtest.FindingsOf(upgrade.Findings), "warning nodes_replaced", "1.6.3 to 1.12.1")
	kt.WantText(t, env.Kubectl(t, "", "get deployment karpenter --namespace kube-system --output wide"), "1.12.1")
	kindtest.WantChanges(t, e.Plan(string(e.LastSpec)))
	left := cluster.Preflight(hop)
	if slices.ContainsFunc(left.Requests, func(request plan.StagedRequest) bool { return request.Kind == "karpenter" }) || len(left.Holds) == 0 {
		t.Errorf("it has left %q, and the holds %q", kindtest.Outline(left.Requests, left.Waits), left.Holds)
	}
}
