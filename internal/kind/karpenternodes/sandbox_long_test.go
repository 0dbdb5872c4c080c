//go:build long

package karpenternodes_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// kubelets lists the versions of the nodes outside the managed groups.
func (c cluster) kubelets() string {
	nodes := kt.Must(c.Admin.CoreV1().Nodes().List(c.t.Context(), metav1.ListOptions{LabelSelector: "!" + workload.GroupLabel}))(c.t)
	return strings.Join(lo.Uniq(slices.Sorted(slices.Values(lo.Map(nodes.Items, func(node corev1.Node, _ int) string { return kube.KubeletMinor(&node) })))), " ")
}

func (c cluster) wantKubelets(want string) {
	c.t.Helper()
	kt.Eventually(c.t, func() string { return lo.Ternary(c.kubelets() == want, "", "the kubelets are "+c.kubelets()) })
}

// watchGaps follows every change of the apps' pods. Its result lists the apps that have lost their last ready one.
func (c cluster) watchGaps() func() []string {
	ctx, cancel := context.WithCancel(c.t.Context())
	c.t.Cleanup(cancel)
	var (
		mu   sync.Mutex
		gaps []string
	)
	go func() {
		for ctx.Err() == nil { // An update of the control plane ends a watch.
			pods, err := c.Admin.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{LabelSelector: "app"})
			if err != nil {
				continue
			}
			ready := map[string]string{}
			for event := range pods.ResultChan() {
				pod, isPod := event.Object.(*corev1.Pod)
				if isPod && event.Type != watch.Deleted && workload.IsServing(pod) {
					ready[pod.Name] = pod.Labels["app"]
				} else if isPod && ready[pod.Name] != "" {
					delete(ready, pod.Name)
					mu.Lock()
					gaps = append(gaps, lo.Without([]string{pod.Labels["app"]}, lo.Values(ready)...)...)
					mu.Unlock()
				}
			}
		}
	}()
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(gaps)
	}
}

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

func TestLongUpAndBack(t *testing.T) {
	c := newCluster(t)
	const spec = `{pool: batch, instance_types: [m5.large], probe: false, release_version: v20250915`
	pool := c.Enablement("karpenter-pool", "batch")
	pool.Apply(spec + `}`)
	c.Account.FargateProfile(t, c.Env.Cluster, "serverless", "serverless")
	c.Kubectl(t, "", "create namespace serverless")
	c.deploy("single", "batch", 1)
	c.deploy("pair", "default", 2)
	c.deploy("function", "", 1)
	gaps := c.watchGaps()

	if findings := c.Preflight(up).Findings; lo.CountBy(findings, func(a plan.Advice) bool { return a.Severity != plan.SeverityInfo }) != 1 {
		t.Errorf("more than Fargate needs attention: %s", asJSON(findings))
	}

	// In the soak, scale-out stays on the old version, and the hold is nobody's drift.
	c.Upgrade(up, plan.StageSoak)
	c.Kubectl(t, "", "scale deployment/pair --replicas 3")
	c.deploy("late", "batch", 2)
	c.wantKubelets(up.From)
	kindtest.WantChanges(t, pool.Drift())
	kindtest.WantChanges(t, c.karpenter.Drift())
	changed := pool.Apply(strings.Replace(spec, "v20250915", "v20251120", 1) + `, disruption_budgets: [{nodes: "2"}]}`)
	kt.WantText(t, kindtest.Describe(changed.Changes()...), "al2023@v20250915 -> al2023@v20251120", "10% -> 2")
	kindtest.WantCodes(t, pool.Plan(`{pool: batch, ami_family: bottlerocket, probe: false}`), plan.SeverityBlocker, "karpenter_held")
	kt.WantText(t, c.Kubectl(t, "", "get nodepool/batch ec2nodeclass/batch --output jsonpath={..spec}"), `{"nodes":"0","reasons":["Drifted"]}`, `"id":"ami-`)

	// A node that may not go pauses the run, and the next goes on.
	node := c.Kubectl(t, "", "get nodes --selector karpenter.sh/nodepool=batch --output jsonpath={.items[0].metadata.name}")
	c.Kubectl(t, "", "annotate node "+node+" karpenter.sh/do-not-disrupt=true")
	const replace = `{step: replace, version: "1.34"}`
	nodes := c.Enablement("karpenter-nodes", "replace")
	planned := nodes.Plan(replace)
	kindtest.WantFinding(t, planned, "drift_blocked", node)
	kt.WantText(t, fmt.Sprint(nodes.Execute(planned, replace)), "the node "+node+" has the annotation karpenter.sh/do-not-disrupt")
	if left := c.Kubectl(t, "", "get poddisruptionbudgets --namespace default --output name"); left != "" || c.kubelets() != "1.33 1.34" {
		t.Errorf("the pause has left %q, and kubelets of %s", left, c.kubelets())
	}
	c.Kubectl(t, "", "annotate node "+node+" karpenter.sh/do-not-disrupt-")

	// From halfway it goes back, and the sandbox refuses that while one kubelet is newer.
	c.Upgrade(up.Back())
	if images := c.Kubectl(t, "", "get ec2nodeclass/default --output jsonpath={.status.amis[*].name}"); strings.Contains(images, up.To) {
		t.Errorf("the hold was lifted before Karpenter knew of the rollback: %s", images)
	}
	c.deploy("after", "default", 3)
	c.wantKubelets(up.From)
	kindtest.WantChanges(t, pool.Drift())
	kt.WantText(t, c.settings(), "al2023@v20251120", `"budgets":[{"nodes":"2"}]`)

	before := c.settings()
	c.Upgrade(up)
	c.wantKubelets(up.To)
	if after := c.settings(); after != before || len(gaps()) > 0 {
		t.Errorf("%v had no ready pod, and the settings went from\n%s\nto\n%s", gaps(), before, after)
	}
	kt.WantText(t, c.Kubectl(t, "", "get deployment/single --output jsonpath={.spec.replicas}"), "1")
	kt.WantText(t, asJSON(c.Preflight(up.Back()).RollbackNeeds), "Fargate runs 1 pod on Kubernetes 1.34")
}
