package drain

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

func on(nodes string) []string { return strings.Fields(nodes) }

const (
	cordoned = `metadata: {annotations: {fitout/cordoned: "true", fitout/kept: "true", cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}}, spec: {unschedulable: true}`
	kept     = `metadata: {annotations: {fitout/kept: "true", cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}}`
	byHost   = "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]"
	stayPut  = `annotations: {karpenter.sh/do-not-disrupt: "true"}`
)

// edited lays fields over a Deployment's metadata.
func edited(app wt.App, metadata string) (items []any) {
	for _, object := range app.Objects() {
		if deployment, is := object.(*appsv1.Deployment); is {
			deployment.ObjectMeta = *wt.Parse(deployment.ObjectMeta, metadata)
		}
		items = append(items, object)
	}
	return items
}

// surged gives a Deployment of two pods the mark of a surge.
func surged(app wt.App) []any {
	return edited(app, "managedFields: [{manager: "+workload.SurgeManager+"}]")
}

func secondBudget(app string) *policyv1.PodDisruptionBudget {
	return wt.Parse(policyv1.PodDisruptionBudget{}, fmt.Sprintf(`metadata: {namespace: shop, name: second}, spec: {minAvailable: 1, selector: {matchLabels: {app: %s}}},
		status: {expectedPods: 1, currentHealthy: 1, desiredHealthy: 1}`, app))
}

// describe gives an action's ops, or else its halt and what it waits for.
func describe(next action) string {
	var parts []string
	for _, op := range next.ops {
		switch op := op.(type) {
		case endPod:
			parts = append(parts, map[bool]string{false: "evict ", true: "delete "}[op.deletes]+op.pod.Name)
		case scale:
			parts = append(parts, fmt.Sprintf("scale %s to %d", op.w.Name, op.replicas))
		case dropFieldManager:
			parts = append(parts, "let go of "+op.w.Name)
		case lowerDeletionCost:
			parts = append(parts, "mark "+op.pod.Name)
		case *nodeEdit:
			parts = append(parts, op.node.Name+" "+strings.Join(op.done, " and "))
		case resize:
			parts = append(parts, fmt.Sprintf("resize %s to %d", op.group, op.size))
		case putBudget:
			parts = append(parts, fmt.Sprintf("budget of %s for %s", op.budget.Spec.MinAvailable, metav1.FormatLabelSelector(op.budget.Spec.Selector)))
		case dropBudget:
			parts = append(parts, "drop a budget")
		case holdEdit:
			parts = append(parts, op.Object.Name+" "+strings.Split(op.Does, ",")[0])
		case createClaim:
			parts = append(parts, fmt.Sprintf("launch %s of %s in %s", numberOf(op.name), op.Pool.Name, op.Node.Labels[corev1.LabelTopologyZone]))
		case releaseClaim:
			parts = append(parts, "release "+numberOf(op.claim.Name))
		case deleteClaim:
			parts = append(parts, "end "+numberOf(op.claim.Name))
		}
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, ", ")
	case next.stale != nil:
		return "stale: " + next.waiting
	case next.halt != "":
		return string(next.halt) + ": " + next.waiting
	case next.waiting != "":
		return "wait: " + next.waiting
	}
	return "done"
}

func numberOf(claim string) string { return claim[strings.LastIndex(claim, "-")+1:] }

func matches(got, want string) bool {
	start, part, _ := strings.Cut(want, " ... ")
	return got == want || part != "" && strings.HasPrefix(got, start) && strings.Contains(got, part)
}

// The pods leave old-1 and old-2, which are cordoned, for new-1. Each case has a first observation, and a second when it has waited.
func TestNextMove(t *testing.T) {
	const large = "resources: {requests: {cpu: 3}}"
	for name, c := range map[string]struct {
		items  []any
		node   string
		edit   func(*Settings)
		memo   memo
		waited time.Duration
		want   string
	}{
		"three quarters stay": {items: []any{wt.App{Name: "web", On: on(strings.Repeat("old-1 ", 8))}}, want: "evict web-0, evict web-1"},
		"a budget takes fewer": {
			items: []any{wt.App{Name: "web", On: on(strings.Repeat("old-1 ", 8)), Budget: "maxUnavailable: 1"}}, want: "evict web-0",
		},
		"the last ready pod stays": {
			items: []any{wt.App{Name: "web", On: on("old-1 new-1!")}}, want: "wait: Deployment/shop/web cannot spare a pod, with 1 of 2 ready",
		},
		"also of a single replica that has since been scaled up": {
			items: []any{wt.App{Name: "web", On: on("old-1 new-1! new-1!")}},
			memo:  memo{Baselines: map[string]baseline{"Deployment/shop/web": {Ready: 1, Size: 1}}},
			want:  "wait: Deployment/shop/web cannot spare a pod, with 1 of 3 ready",
		},
		"also where the plan named the gap of a single replica": {
			items: []any{wt.App{Kind: workload.StatefulSet, Name: "db", On: on("old-1 new-1!")}}, edit: func(s *Settings) {
				s.Disrupts = []string{"StatefulSet/shop/db"}
			},
			want: "wait: ... cannot spare a pod",
		},
		"a broken pod goes before its turn": {items: []any{wt.App{Name: "web", On: on("old-1 old-2!")}}, want: "evict web-1"},
		"a single replica surges":           {items: []any{wt.App{Name: "web", On: on("old-1")}}, want: "scale web to 2"},
		"and waits for the second":          {items: surged(wt.App{Name: "web", On: on("old-1 new-1!")}), want: "wait: ... has yet to get a second pod ready"},
		"and then scales back":              {items: surged(wt.App{Name: "web", On: on("old-1 new-1")}), want: "mark web-0, scale web to 1"},
		"under two budgets too": {
			items: append(surged(wt.App{Name: "web", On: on("old-1 new-1"), Budget: "minAvailable: 1"}), secondBudget("web")),
			want:  "mark web-0, scale web to 1",
		},
		"but not past a budget": {
			items: surged(wt.App{Name: "web", On: on("old-1 new-1"), Budget: "minAvailable: 2"}), want: "wait: ... allows no eviction",
		},
		"a second pod on an old node is taken back": {items: surged(wt.App{Name: "web", On: on("old-1 old-2")}), want: "scale web to 1"},
		"a gap that the plan names": {
			items: []any{wt.App{Kind: workload.StatefulSet, Name: "db", On: on("old-1")}}, edit: func(s *Settings) {
				s.Disrupts = []string{"StatefulSet/shop/db"}
			}, want: "evict db-0",
		},
		"a gap that it does not": {
			items: []any{wt.App{Name: "db", On: on("old-2"), Spec: "strategy: {type: Recreate}"}}, want: "stale: Deployment/shop/db ... Recreate",
		},
		"nor that of a pod which repels its own successor": {
			items: []any{
				wt.App{
					Name: "db", On: on("old-1"),
					Pod: "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + corev1.LabelTopologyZone + ", labelSelector: {matchLabels: {app: db}}}]}}",
				},
			},
			want: "stale: Deployment/shop/db ... no node would take a second beside it",
		},
		"a bare pod is waited for": {
			items: []any{wt.App{Kind: workload.BarePod, Name: "debug", On: on("old-1")}}, want: "wait: the pod shop/debug ... no controller",
		},
		"until the run pauses": {
			items: []any{wt.App{Kind: workload.BarePod, Name: "debug", On: on("old-1")}}, waited: time.Hour,
			want: "pause: after 1h0m0s, the pod shop/debug ... abort",
		},
		"whatever force_evictions says": {
			items: []any{wt.App{Kind: workload.BarePod, Name: "debug", On: on("old-1")}}, edit: func(s *Settings) {
				s.Force = true
			}, waited: 16 * time.Minute, want: "pause: ... shop/debug",
		},
		"unless the plan names its loss": {
			items: []any{wt.App{Kind: workload.BarePod, Name: "debug", On: on("old-1")}}, edit: func(s *Settings) {
				s.Disrupts = []string{"Pod/shop/debug"}
			}, want: "evict debug",
		},
		"a Job with a retry is evicted": {
			items: []any{wt.App{Kind: workload.Job, Name: "report", On: on("old-1"), Spec: "backoffLimit: 6"}}, want: "evict report-0",
		},
		"one without holds up nothing else": {
			items: []any{
				wt.App{Kind: workload.Job, Name: "migrate", On: on("old-1"), Spec: "backoffLimit: 0"}, wt.App{Name: "web", On: on("old-2 new-1")},
			}, want: "evict web-0",
		},
		"a protected pod goes after the others": {
			items: []any{wt.App{Name: "game", On: on("old-1 new-1"), Meta: stayPut}, wt.App{Name: "web", On: on("old-2 new-1")}}, want: "evict web-0",
		},
		"and then goes": {items: []any{wt.App{Name: "game", On: on("old-1 new-1"), Meta: stayPut}}, want: "evict game-0"},
		"no pod goes to a tainted node": {
			items: []any{wt.App{Name: "web", On: on("old-1 old-2")}}, node: "spec: {taints: [{key: mesh, effect: NoExecute}]}",
			want: "wait: ... does not tolerate the taint mesh",
		},
		"nor to one that has a startup taint which it tolerates": {
			items: []any{wt.App{Name: "web", On: on("old-1 old-2"), Pod: "tolerations: [{key: node.cilium.io/agent-not-ready, operator: Exists}]"}},
			node:  "spec: {taints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]}", want: "wait: ... no other node is ready",
		},
		"unless the requester has waived that": {
			items: []any{wt.App{Name: "web", On: on("old-1 old-2")}}, node: "spec: {taints: [{key: mesh, effect: NoExecute}]}",
			edit: func(s *Settings) { s.Unplaced = []string{"Deployment/shop/web"} }, want: "evict web-0",
		},
		"two pods do not count on the same room": {
			items: []any{
				wt.App{Name: "api", On: on("old-1 old-2"), Container: large}, wt.App{Name: "web", On: on("old-1 old-2"), Container: large},
			}, want: "evict api-0",
		},
		"nor on that of a pending one": {
			items: []any{
				wt.App{Name: "api", On: []string{""}, Container: large}, wt.App{Name: "web", On: on("old-1 old-2"), Container: large},
			}, want: "wait: ... no node has room",
		},
		"a lack of room adds a node": {
			items: []any{wt.App{Name: "web", On: on("old-1 new-1"), Container: large}}, edit: func(s *Settings) {
				s.Grows = true
			}, waited: time.Minute, want: "resize new to 2",
		},
		"only if the plan says so": {
			items: []any{wt.App{Name: "web", On: on("old-1 new-1"), Container: large}}, waited: time.Hour, want: "pause: ... no node has room",
		},
		"force passes a budget": {
			items: []any{wt.App{Name: "web", On: on("old-1 old-1"), Budget: "minAvailable: 2"}}, edit: func(s *Settings) {
				s.Force = true
			}, waited: 15*time.Minute + time.Second, want: "delete web-0",
		},
		"an abort warns of what it will give up": {
			items: []any{wt.App{Name: "web", On: on("old-1 old-1"), Budget: "minAvailable: 2"}}, edit: func(s *Settings) { s.IsRollback = true }, waited: time.Hour,
			want: "pause: ... any pods of Deployment/shop/web end with the new nodes",
		},
		"and gives it up the second time": {
			items: []any{wt.App{Name: "web", On: on("old-1 old-1"), Budget: "minAvailable: 2"}}, edit: func(s *Settings) { s.IsRollback = true }, waited: time.Hour,
			memo: memo{Warned: []string{"Deployment/shop/web"}}, want: "wait: it no longer waits for Deployment/shop/web",
		},
	} {
		t.Run(name, func(t *testing.T) {
			settings := Settings{Pool: "pool", From: []string{"old"}, To: []string{"new"}, ReadyTimeout: 5 * time.Minute, DrainTimeout: 15 * time.Minute}
			if c.edit != nil {
				c.edit(&settings)
			}
			decider := func(after time.Duration, before plan.Progress) (action, *plan.Progress) {
				target := wt.Parse(*wt.Node("new-1", "a", kept), c.node)
				s := wt.Snapshot(append(c.items, wt.Node("old-1", "a", cordoned), wt.Node("old-2", "a", cordoned), target)...)
				return nextMove(settings, facts{Snapshot: s, groups: []group{{"new", true, true, 1, 3, 1}}, now: wt.Now.Add(after)}, before)
			}
			c.memo.Joined, c.memo.Watched = true, true
			next, progress := decider(0, *plan.Progress{}.WithMemo(c.memo))
			if c.waited > 0 {
				next, _ = decider(c.waited, *progress)
			}
			if got := describe(next); !matches(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestNothingIsCordonedUntilTheNewNodesAreOfUse(t *testing.T) {
	const gpu = "resources: {requests: {nvidia.com/gpu: 1}}"
	for _, c := range []struct {
		app        wt.App
		node, want string
	}{
		{wt.App{}, "spec: {taints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoExecute}]}", "wait: 0 of the 1 nodes of new are ready ... startup taint"},
		{wt.App{}, "spec: {taints: [{key: example.com/scanning, effect: NoSchedule}]}", "wait: ... does not tolerate the taint example.com/scanning"},
		{wt.App{Container: gpu}, "", "wait: ... nvidia.com/gpu, which no node offers"},
		{wt.App{Container: gpu}, "status: {allocatable: {nvidia.com/gpu: 1}}", "old-1 cordoned and kept from the autoscaler"},
		{wt.App{Pod: byHost}, "", "old-1 cordoned and kept from the autoscaler and without the label " + corev1.LabelHostname},
	} {
		c.app.Name, c.app.On = "web", on("old-1 old-1")
		s := wt.Snapshot(c.app, wt.Node("old-1", "a", ""), wt.Parse(*wt.Node("new-1", "a", kept), c.node))
		settings := Settings{From: []string{"old"}, To: []string{"new"}, ReadyTimeout: time.Minute}
		if next, _ := nextMove(settings, facts{Snapshot: s, groups: []group{{"new", true, true, 1, 1, 1}}, now: wt.Now},
			plan.Progress{}); !matches(describe(next), c.want) {
			t.Errorf("got  %s\nwant %s", describe(next), c.want)
		}
	}
}

func TestASmallGroupGrowsIntoAPodsZone(t *testing.T) {
	const gpu, inZone = "resources: {requests: {nvidia.com/gpu: 1}}", "nodeSelector: {topology.kubernetes.io/zone: b}"
	for name, c := range map[string]struct {
		app     wt.App
		zone    string
		subnets int
		want    string
	}{
		"that it lacks":              {wt.App{Pod: inZone}, "a", 2, "resize new to 2"},
		"not past its subnets":       {wt.App{Pod: inZone}, "a", 1, "wait: ... no node would take"},
		"and not for another reason": {wt.App{Container: gpu}, "b", 2, "wait: ... no node would take"},
	} {
		c.app.Name, c.app.On = "web", on("old-1 old-1")
		settings, progress := Settings{From: []string{"old"}, To: []string{"new"}, Grows: true, ReadyTimeout: 5 * time.Minute}, &plan.Progress{}
		var next action
		for _, after := range []time.Duration{0, time.Minute} {
			s := wt.Snapshot(c.app, wt.Node("old-1", "b", ""), wt.Node("new-1", c.zone, kept))
			next, progress = nextMove(settings, facts{Snapshot: s, groups: []group{{"new", true, true, 1, 3, c.subnets}}, now: wt.Now.Add(after)}, *progress)
		}
		if got := describe(next); !matches(got, c.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}
