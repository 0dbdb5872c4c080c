package nodepool_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

var hop = plan.Hop{From: "1.33", To: "1.34"}

// deploy runs a workload in the default namespace, and waits for it.
func deploy(t *testing.T, env *kt.Env, controller, name string, replicas int, podFields string) {
	t.Helper()
	env.Kubectl(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[2]s}},
		template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: app}], %[4]s}}}}`, controller, name, replicas, podFields), "apply -f -")
	kt.Eventually(t, func() string {
		pods := kt.Must(env.Admin.CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{LabelSelector: "app=" + name}))(t)
		return lo.Ternary(lo.CountBy(pods.Items, func(pod corev1.Pod) bool { return workload.IsServing(&pod) }) == replicas, "", name+" is not ready")
	})
}

// demandServing fails the test if an app that is ready now is ever without a ready pod.
func demandServing(t *testing.T, env *kt.Env, apps ...string) {
	var mu sync.Mutex
	serving := map[string]string{}
	see := func(object any, exists bool) {
		pod, isPod := object.(*corev1.Pod)
		if !isPod {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		app, served := serving[pod.Name]
		delete(serving, pod.Name)
		if exists && workload.IsServing(pod) {
			serving[pod.Name] = pod.Labels["app"]
		} else if served && slices.Contains(apps, app) && !slices.Contains(lo.Values(serving), app) {
			t.Errorf("%s has lost its last ready pod, %s", app, pod.Name)
		}
	}
	factory := informers.NewSharedInformerFactoryWithOptions(env.Admin, 0, informers.WithNamespace("default"))
	kt.Must(factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(pod any) { see(pod, true) }, UpdateFunc: func(_, pod any) { see(pod, true) }, DeleteFunc: func(pod any) { see(pod, false) },
	}))(t)
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(func() { stop(); factory.Shutdown() })
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
}

func wantKubelets(t *testing.T, env *kt.Env, version string) {
	t.Helper()
	for _, node := range kt.Must(env.Admin.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{}))(t).Items {
		if got := node.Status.NodeInfo.KubeletVersion; !strings.HasPrefix(got, "v"+version+".") {
			t.Errorf("%s runs %s, want %s", node.Name, got, version)
		}
	}
}

func releaseOf(t *testing.T, env *kt.Env, group string) string {
	t.Helper()
	input := &ekssdk.DescribeNodegroupInput{ClusterName: env.Cluster.Name, NodegroupName: &group}
	return *kt.Must(env.Account.EKS.DescribeNodegroup(t.Context(), input))(t).Nodegroup.ReleaseVersion
}

// wantAbortApproved requires that each request of the way back is one that the upgrade has listed.
func wantAbortApproved(t *testing.T, upgrade, back plan.Upgrade) {
	t.Helper()
	for _, request := range back.Requests {
		if !slices.ContainsFunc(upgrade.Abort, func(listed plan.Proposal) bool { return string(listed.Spec) == string(request.Spec) }) {
			t.Errorf("%s is not among the approved", request.Spec)
		}
	}
}

func wantNoDrift(t *testing.T, cluster *kindtest.Cluster, pools ...string) {
	t.Helper()
	for _, name := range pools {
		kindtest.WantChanges(t, cluster.Enablement("node-pool", name).Drift())
	}
}

// The group system is the console's, and the last upgrade has left it behind. Its pods come to the pool workers before that moves.
func TestGroupsGoUpOnOneApprovalAndBack(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console, sandboxtest.OnVersion("1.32"))
	env.Account.UpgradeCluster(t, env.Cluster, "1.33")
	startWithDNS(t, env)
	env.Account.Fault(t, sandbox.Fault{Effect: sandbox.StrictSkew})
	env.Account.Fault(t, sandbox.Fault{Effect: sandbox.StrictGroupRollback})
	deploy(t, env, "Deployment", "single", 1, "")
	deploy(t, env, "Deployment", "web", 2, "volumes: [{name: cache, emptyDir: {}}]")
	deploy(t, env, "StatefulSet", "db", 1, "")
	demandServing(t, env, "single", "web")
	cluster := kindtest.NewCluster(t, env, nodepool.Kind{})
	workers := cluster.Enablement("node-pool", "workers")
	workers.Apply(`{node_group: workers, release_version: latest, instance_types: [m5.large], probe: false}`)
	before := releaseOf(t, env, "workers")

	if waits := cluster.Preflight(hop).Waits; len(waits) != 2 || waits[0].Stage != plan.StageCatchUp || waits[0].Object != scene.SystemGroup {
		t.Errorf("without adopt it waits for %v", waits)
	}
	early := workers.Plan(`{node_group: workers, kubernetes_version: "1.34", strategy: guarded}`)
	kindtest.WantCodes(t, early, plan.SeverityBlocker, "version_unsupported")

	cluster.Options.Adopt = true
	outline := cluster.Preflight(hop)
	for i, preview := range cluster.Previews(outline) {
		adopts := slices.ContainsFunc(preview.Steps, func(step plan.Step) bool { return step.Action == plan.ActionAdopt })
		if request := outline.Requests[i]; adopts != request.Adopt || preview.Effects().Has(plan.WidensAccess) != request.Adopt {
			t.Errorf("the preview of %s in %s has the effects %v, and whether it adopts is %t", request.Name, request.Stage, preview.Effects(), adopts)
		}
	}
	workers.Fault(sandbox.Fault{Service: "eks", Operation: "UpdateNodegroupVersion", Effect: sandbox.LoseResponse, Times: 1})
	upgrade := cluster.Upgrade(hop)
	wantKubelets(t, env, "1.34")
	wantNoDrift(t, cluster, "workers", scene.SystemGroup)
	kindtest.WantChanges(t, workers.Plan(string(workers.LastSpec)))
	kt.WantText(t, string(workers.LastSpec), `"1.34"`, `"latest"`)

	wantAbortApproved(t, upgrade, cluster.Upgrade(hop.Back()))
	wantKubelets(t, env, "1.33")
	wantNoDrift(t, cluster, "workers", scene.SystemGroup)
	kt.WantText(t, string(workers.LastSpec), `"1.33"`, `"latest"`)
	if after := releaseOf(t, env, "workers"); after != before {
		t.Errorf("it is back on %s, and had %s", after, before)
	}
	if updates := lo.CountBy(workers.Writes(), func(call sandbox.Call) bool { return call.Operation == "UpdateNodegroupVersion" }); updates != 2 {
		t.Errorf("the pool was updated %d times", updates)
	}
}

func TestAGroupGoesBackOnlyWithinTheWindow(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console, sandboxtest.OnVersion("1.33"))
	env.Account.UpgradeCluster(t, env.Cluster, "1.34")
	pool := kindtest.NewKind(t, env, nodepool.Kind{})
	spec := func(version string) string {
		return `{node_group: system, keep_launch_template: true, manage_kubernetes: false, strategy: rolling, kubernetes_version: "` + version + `"}`
	}
	pool.Apply(spec("1.34"))
	kindtest.WantFinding(t, pool.Plan(spec("1.33")), "version_lowered")
	env.Account.Age(t, env.Cluster, 8*24*time.Hour)
	kindtest.WantFinding(t, pool.Plan(spec("1.33")), "version_unsupported", "7 days")
}

func TestAGroupWaitsForTheControlPlanesUpdate(t *testing.T) {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Console, sandboxtest.OnVersion("1.32"))
	env.Account.UpgradeCluster(t, env.Cluster, "1.33")
	pool := kindtest.NewKind(t, env, nodepool.Kind{})
	const adopted = `node_group: system, keep_launch_template: true, manage_kubernetes: false, strategy: rolling`
	pool.Apply("{" + adopted + "}")
	pending := env.Account.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending})
	spec := "{" + adopted + `, kubernetes_version: "1.33"}`
	approved := pool.Plan(spec)
	env.Account.StartClusterUpdate(t, env.Cluster, "1.34")
	defer pending.Remove()

	pool.Edit = func(in *kind.Input) { in.Run = pool.Run }
	desired := kt.Must(pool.Build(spec))(t)
	seen := kt.Must(desired.Resources[0].Resource.Observe(t.Context(), plan.Claim{Owner: pool.Owner}))(t)
	if len(approved.Changes()) == 0 || len(seen.Writes) > 0 || !strings.Contains(seen.Wait.Reason, "control plane") {
		t.Errorf("it has %d writes, and waits since %q", len(seen.Writes), seen.Wait.Reason)
	}
}

// startWithDNS waits for both of CoreDNS's pods, without which its budget rightly blocks an upgrade.
func startWithDNS(t *testing.T, env *kt.Env) {
	t.Helper()
	env.Account.StartKubernetes(t, env.Cluster)
	env.Kubectl(t, "", "wait pdb/coredns -n kube-system --for=jsonpath={.status.disruptionsAllowed}=1 --timeout 2m")
}
