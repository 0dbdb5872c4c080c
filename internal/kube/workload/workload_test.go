package workload_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

func on(nodes string) []string { return strings.Fields(nodes) }

func TestHowAWorkloadCanBeMoved(t *testing.T) {
	const claim = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	shared := wt.Parse(corev1.PersistentVolumeClaim{}, "metadata: {namespace: shop, name: data}, spec: {accessModes: [ReadWriteMany]}")
	for name, c := range map[string]struct {
		app  wt.App
		more []any
		want string
	}{
		"a pair":              {app: wt.App{On: on("a b")}, want: "moves serves successors"},
		"a single Deployment": {app: wt.App{On: on("a")}, want: "moves serves successors surges"},
		"with Recreate":       {app: wt.App{On: on("a"), Spec: "strategy: {type: Recreate}"}, want: "moves serves successors"},
		"with a volume":       {app: wt.App{On: on("a"), Pod: claim}, want: "moves serves successors"},
		"with a shared one":   {app: wt.App{On: on("a"), Pod: claim}, more: []any{shared}, want: "moves serves successors surges"},
		"a StatefulSet":       {app: wt.App{Kind: workload.StatefulSet, On: on("a")}, want: "moves serves successors"},
		"a bare pod":          {app: wt.App{Kind: workload.BarePod, On: on("a")}, want: "moves"},
		"a Job with a retry":  {app: wt.App{Kind: workload.Job, On: on("a"), Spec: "backoffLimit: 6"}, want: "moves successors"},
		"a CronJob":           {app: wt.App{Kind: workload.CronJob}, want: "moves"},
		"a DaemonSet":         {app: wt.App{Kind: workload.DaemonSet, Pod: "tolerations: [{operator: Exists}]"}, want: "ignores-cordon serves successors"},
	} {
		t.Run(name, func(t *testing.T) {
			c.app.Name = "web"
			w := wt.Snapshot(append(c.more, c.app)...).Workloads[0]
			traits := lo.PickByValues(map[string]bool{
				"moves": w.Moves(), "serves": w.Serves(), "successors": w.HasSuccessors(), "surges": w.CanSurge(), "ignores-cordon": w.IgnoresCordon(),
			}, []bool{true})
			if got := strings.Join(slices.Sorted(maps.Keys(traits)), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhichNodesAWorkloadSelects(t *testing.T) {
	const affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [%s]}]}}}"
	for name, c := range map[string]struct {
		pod             string
		selects, mayRun bool
	}{
		"any":             {mayRun: true},
		"by its selector": {"nodeSelector: {" + workload.GroupLabel + ": old}", true, true},
		"by its affinity": {fmt.Sprintf(affinity, "{key: "+workload.GroupLabel+", operator: NotIn, values: [old]}"), true, false},
		"by another key":  {fmt.Sprintf(affinity, "{key: gpu, operator: Exists}"), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := wt.Snapshot(wt.App{Name: "web", Pod: c.pod}).Workloads[0]
			if selects, mayRun := w.SelectsBy(workload.GroupLabel), w.MayRunOn(wt.Node("old-1", "a", "")); selects != c.selects || mayRun != c.mayRun {
				t.Errorf("it selects by the group: %t; it may run on the node: %t", selects, mayRun)
			}
		})
	}
}

func TestWhetherABudgetAdmitsAnEviction(t *testing.T) {
	// The first pod is the one to be evicted. One on a node that ends in "!" is not ready.
	for name, c := range map[string]struct {
		nodes, budget string
		want          bool
	}{
		"one to spare":                 {"a b", "minAvailable: 1", true},
		"none to spare":                {"a b", "minAvailable: 2", false},
		"a share to spare":             {"a b", "maxUnavailable: 50%", true},
		"a broken pod of a sound app":  {"a! b", "minAvailable: 1", true},
		"a broken pod of a broken app": {"a! b", "minAvailable: 2", false},
		"unless it always allows that": {"a! b", "minAvailable: 2, unhealthyPodEvictionPolicy: AlwaysAllow", true},
	} {
		t.Run(name, func(t *testing.T) {
			pod := wt.Snapshot(wt.App{Name: "web", On: on(c.nodes), Budget: c.budget}).Workloads[0].Pods[0]
			if got := pod.Budgets[0].Admits(pod); got != c.want {
				t.Errorf("got %t of %+v", got, pod.Budgets[0])
			}
		})
	}
}

func TestAGuardsBudgetsAreTakenFromThePods(t *testing.T) {
	app := wt.App{Name: "web", On: on("a"), Budget: "minAvailable: 1"}
	guard := lo.LastOrEmpty(app.Objects()).(*policyv1.PodDisruptionBudget)
	guard.Name, guard.Labels = "guard", map[string]string{workload.GuardLabel: "pool"}
	s := wt.Snapshot(app, guard)
	taken := s.TakeGuardBudgets("pool")
	if got := fmt.Sprint(taken, s.Workloads[0].Pods[0].Budgets); got != "[PodDisruptionBudget/shop/guard] [PodDisruptionBudget/shop/web]" {
		t.Errorf("taken, and left: %s", got)
	}
}

func TestThePodsOnAGroupsNodes(t *testing.T) {
	s := wt.Snapshot(wt.Node("old-2", "a", ""), wt.Node("new-1", "a", ""), wt.Node("old-1", "a", ""), wt.App{Name: "web", On: on("old-1 new-1 old-2!")})
	old, w := s.NodesOf("old"), s.Workloads[0]
	if got := fmt.Sprint(old.Names(), w.ActiveOn(old), w.Ready()); got != "[old-1 old-2] [shop/web-0 shop/web-2] 2" {
		t.Errorf("the nodes, their pods, and the number that are ready: %s", got)
	}
}
