//go:build long

package karpenternodes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// This is what the hold and the guard are for, so the sandbox has to show it.
func TestLongWithoutAHoldNodesDriftAndASingleReplicaGoesDown(t *testing.T) {
	c := newCluster(t)
	c.deploy("single", "default", 1)
	gaps := c.watchGaps()
	c.Account.UpgradeCluster(t, c.Env.Cluster, up.To)
	c.wantKubelets(up.To)
	if !slices.Contains(gaps(), "single") {
		t.Errorf("the gaps are %v", gaps())
	}
}

// handMade makes a pool and a class as their owner would, with the default class's role and network.
func (c cluster) handMade(name, labels, images string) {
	of := func(field string) string {
		return c.Kubectl(c.t, "", "get ec2nodeclass/default --output jsonpath={.spec."+field+"}")
	}
	c.Kubectl(c.t, fmt.Sprintf(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: %s, labels: {%s}},
		spec: {role: %s, subnetSelectorTerms: %s, securityGroupSelectorTerms: %s, %s}}`,
		name, labels, of("role"), of("subnetSelectorTerms"), of("securityGroupSelectorTerms"), images), "apply --server-side --filename -")
	c.Kubectl(c.t, fmt.Sprintf(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %[1]s, labels: {%s}}, spec: {template: {spec: {
		nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: %[1]s},
		requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [m5]}]}}}}`, name, labels), "apply --server-side --filename -")
	c.deploy(name, name, 1)
}

func (c cluster) image(version string) string {
	name := "/aws/service/eks/optimized-ami/" + version + "/amazon-linux-2023/x86_64/standard/recommended/image_id"
	return *kt.Must(c.Target("test").SSM.GetParameter(c.t.Context(), &ssm.GetParameterInput{Name: &name}))(c.t).Parameter.Value
}

func TestLongAPoolWithItsOwnImageIsAdoptedAndGoesBack(t *testing.T) {
	c := newCluster(t)
	c.handMade("custom", "", "amiFamily: AL2023, amiSelectorTerms: [{id: "+c.image(up.From)+"}]")
	gaps := c.watchGaps()
	kt.WantText(t, asJSON(c.Preflight(up).Waits), "node_groups", "EC2NodeClass custom has to select an image of Kubernetes 1.34")

	c.Options.Adopt, c.Options.Images = true, map[string]string{"custom": c.image(up.To)}
	kt.WantText(t, requestsOf(c.Upgrade(up)), "adopt: karpenter-pool/custom", "karpenter_nodes: karpenter-pool/custom, karpenter_nodes: karpenter-nodes/replace")
	c.wantKubelets(up.To)
	kindtest.WantChanges(t, c.Enablement("karpenter-pool", "custom").Drift())
	c.Upgrade(up.Back())
	c.wantKubelets(up.From)
	if len(gaps()) > 0 {
		t.Errorf("%v had no ready pod", gaps())
	}
}

func TestLongAPoolInGitAndFargateGoBackAfterAForcedRollback(t *testing.T) {
	c := newCluster(t)
	c.handMade("git", "argocd.argoproj.io/instance: pools", "amiSelectorTerms: [{alias: al2023@latest}]")
	c.Account.FargateProfile(t, c.Env.Cluster, "serverless", "serverless")
	c.Kubectl(t, "", "create namespace serverless")
	c.deploy("function", "", 2)
	gaps, before := c.watchGaps(), c.settings()

	kt.WantText(t, asJSON(c.Upgrade(up, plan.StageSoak).RollbackNeeds), "Argo CD (application pools) manages the EC2NodeClass git")
	c.Kubectl(t, "", "wait --timeout 1m --for condition=Drifted nodeclaims --selector karpenter.sh/nodepool=git")
	c.wantKubelets(up.From)
	c.Upgrade(plan.Hop{From: up.To, To: up.To})
	c.wantKubelets(up.To)

	kt.WantText(t, asJSON(c.Upgrade(up.Back(), plan.StageAddons).RollbackNeeds), "Karpenter's nodes", "Fargate runs 2 pods")
	c.Account.ForceRollback(t, c.Env.Cluster, up.From)
	kt.WantText(t, requestsOf(c.Upgrade(up.Back())), "fargate: fargate-pods/default, lift_hold: karpenter-nodes/catch-up")
	c.wantKubelets(up.From)
	if after := c.settings(); after != before || len(gaps()) > 0 {
		t.Errorf("%v had no ready pod, and the settings went from\n%s\nto\n%s", gaps(), before, after)
	}
}
