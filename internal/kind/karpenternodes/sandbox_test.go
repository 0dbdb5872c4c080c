package karpenternodes_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/fitout-eks/fitout/internal/kind/fargatepods"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/karpenternodes"
	"github.com/fitout-eks/fitout/internal/kind/karpenterpool"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

var up = plan.Hop{From: "1.33", To: "1.34"}

// cluster has Karpenter with its default pool, on 1.33.
type cluster struct {
	*kt.Env
	*kindtest.Cluster
	t         *testing.T
	karpenter *kindtest.Kind
}

func newCluster(t *testing.T) cluster {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Terraform, sandboxtest.OnVersion(up.From))
	env.Account.StartKubernetes(t, env.Cluster)
	c := cluster{env, kindtest.NewCluster(t, env, karpenterpool.Kind{}, karpenternodes.Kind{}, fargatepods.Kind{}), t, kindtest.NewKind(t, env, karpenter.Kind{})}
	c.karpenter.Owner.Enablement = "karpenter/default"
	c.karpenter.Apply(`{karpenter_version: "1.14", probe: false, install: {scheduling: {tolerations: [{operator: Exists}]}}}`)
	return c
}

// deploy runs an app in a pool, or with none on Fargate, and waits for it.
func (c cluster) deploy(name, pool string, replicas int) {
	namespace, selector := "default", "karpenter.sh/nodepool: "+pool
	if pool == "" {
		namespace, selector = "serverless", ""
	}
	c.Kubectl(c.t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {nodeSelector: {%[4]s}, containers: [{name: app, image: app, resources: {requests: {cpu: 700m}}}]}}}}`,
		name, namespace, replicas, selector), "create --filename -")
	c.Kubectl(c.t, "", "rollout status --timeout 2m --namespace "+namespace+" deployment/"+name)
}

// kubelets lists the versions of the nodes outside the managed groups.
func (c cluster) kubelets() string {
	nodes := kt.Must(c.Admin.CoreV1().Nodes().List(c.t.Context(), metav1.ListOptions{LabelSelector: "!" + workload.GroupLabel}))(c.t)
	return strings.Join(lo.Uniq(slices.Sorted(slices.Values(lo.Map(nodes.Items, func(node corev1.Node, _ int) string { return kube.KubeletMinor(&node) })))), " ")
}

func (c cluster) wantKubelets(want string) {
	c.t.Helper()
	kt.Eventually(c.t, func() string { return lo.Ternary(c.kubelets() == want, "", "the kubelets are "+c.kubelets()) })
}

// settings has all that a hold has to restore.
func (c cluster) settings() (text string) {
	var objects unstructured.UnstructuredList
	kt.Check(c.t, objects.UnmarshalJSON([]byte(c.Kubectl(c.t, "", "get nodepools,ec2nodeclasses --show-managed-fields --output json"))))
	for _, object := range objects.Items {
		managers := lo.FilterMap(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry, _ int) (string, bool) {
			return entry.Manager + asJSON(entry.FieldsV1), entry.Subresource == ""
		})
		if object.GetDeletionTimestamp() == nil {
			text += fmt.Sprintln(asJSON(object.Object["spec"]), object.GetAnnotations(), slices.Sorted(slices.Values(managers)))
		}
	}
	return text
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

func requestsOf(upgrade plan.Upgrade) string {
	return strings.Join(lo.Map(upgrade.Requests, func(r plan.StagedRequest, _ int) string { return fmt.Sprintf("%s: %s/%s", r.Stage, r.Kind, r.Name) }), ", ")
}

func asJSON(value any) string { return string(lo.Must(json.Marshal(value))) }

func TestUpAndBack(t *testing.T) {
	c := newCluster(t)
	const spec = `{pool: batch, instance_types: [m5.large], probe: false, release_version: v20250915`
	pool := c.Enablement("karpenter-pool", "batch")
	pool.Apply(spec + `}`)
	c.Account.FargateProfile(t, c.Env.Cluster, "serverless", "serverless")
	c.Kubectl(t, "", "create namespace serverless")
	c.deploy("single", "batch", 1)
	c.deploy("pair", "default", 2)
	c.deploy("function", "", 1)
	gaps, before := c.watchGaps(), c.settings()

	// An abort before the control plane has moved.
	c.Upgrade(up, plan.StageHold)
	if back := c.Upgrade(up.Back()); requestsOf(back) != "lift_hold: karpenter-nodes/lift" || len(back.Holds) != 4 || c.settings() != before {
		t.Fatalf("after %s, the settings went from\n%s\nto\n%s", asJSON(back), before, c.settings())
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
	c.deploy("after", "default", 3)
	c.wantKubelets(up.From)
	kindtest.WantChanges(t, pool.Drift())
	kt.WantText(t, c.settings(), "al2023@v20251120", `"budgets":[{"nodes":"2"}]`)

	before = c.settings()
	c.Upgrade(up)
	c.wantKubelets(up.To)
	if after := c.settings(); after != before || len(gaps()) > 0 {
		t.Errorf("%v had no ready pod, and the settings went from\n%s\nto\n%s", gaps(), before, after)
	}
	kt.WantText(t, c.Kubectl(t, "", "get deployment/single --output jsonpath={.spec.replicas}"), "1")
	kt.WantText(t, asJSON(c.Preflight(up.Back()).RollbackNeeds), "Fargate runs 1 pod on Kubernetes 1.34")
}
