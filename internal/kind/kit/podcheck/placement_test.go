package podcheck

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

func TestPlacement(t *testing.T) {
	large := wt.App{Name: "large", On: on("old-1 old-2"), Container: cpu("3")}
	autoscaler := wt.App{Name: "autoscaler", On: on("old-1 old-2"), Container: "image: cluster-autoscaler"}
	tight := []any{wt.App{Name: "small", On: on("old-1 old-1"), Container: cpu("2")}, wt.App{Name: "large", On: on("old-2"), Container: cpu("3")}}
	with := func(method Method, nodes *NewNodes) func(*Drain) {
		return func(d *Drain) { d.Method, d.NewNodes = method, nodes }
	}
	runDrainCases(t, map[string]drainCase{
		"the pods fit": {objects: []any{large}},
		"too few nodes": {
			objects: []any{large}, edit: with(Move, newNodes(1, 2, "")), want: "blocker no_room large", says: []string{"With 1 new node, there is no room for 1 pod"},
		},
		"too small nodes": {
			objects: []any{large}, edit: with(Move, newNodes(2, 2, "status: {allocatable: {cpu: 2}}")),
			want: "blocker no_room large", says: []string{"more than a node has"},
		},
		"a pending pod is the first to take a new node's room": {
			objects: []any{wt.App{Name: "large", On: []string{"old-1", "old-2", ""}, Container: cpu("3")}}, want: "blocker no_room large",
		},
		"the autoscaler will add nodes": {
			objects: []any{large, autoscaler}, edit: with(Move, newNodes(1, 2, "")), want: "warning no_room pool", says: []string{"added to the group's 1 nodes"},
		},
		"the scheduler could place them badly": {
			objects: tight, edit: func(d *Drain) { d.Hints.TightFit = "Add a node." },
			want: "warning no_room pool", says: []string{"no node for Deployment/shop/large. Add a node."},
		},
		"no new nodes, and room elsewhere": {objects: []any{large, wt.Node("other-1", "a", ""), wt.Node("other-2", "a", "")}, edit: with(Move, nil)},
		"no new nodes, and none elsewhere": {
			objects: []any{large}, edit: with(Move, nil), want: "blocker no_room large", says: []string{"The cluster's other nodes have no room for 2 pods"},
		},
		"the new nodes are unknown": {objects: []any{large}, edit: with(Move, &NewNodes{Unknown: true})},
		"it selects the old group": {
			objects: []any{wt.App{Name: "web", On: on("old-1 old-2"), Pod: onGroup}},
			want:    "blocker cannot_schedule web", says: []string{"nodegroup=old", "Change its scheduling rules"},
		},
		"a new taint, with no eviction": {
			objects: []any{large}, edit: with(NoEviction, newNodes(2, 2, "spec: {taints: [{key: only, effect: NoSchedule}]}")),
			want: "blocker cannot_schedule large", says: []string{"taint only:NoSchedule"},
		},
		"idle workloads select the old group": {
			objects: []any{wt.App{Name: "asleep", Pod: onGroup}, wt.App{Kind: workload.CronJob, Name: "nightly", Pod: onGroup}},
			want:    "blocker cannot_schedule nightly, blocker cannot_schedule asleep", says: []string{"when it next starts a pod"},
		},
		"one selects a group that is scaled to zero": {
			objects: []any{wt.App{Name: "asleep", Pod: "nodeSelector: {" + workload.GroupLabel + ": zero}"}},
			edit:    func(d *Drain) { d.Leaving, d.StandIns = nil, []*corev1.Node{wt.Node("zero-1", "a", "")} }, want: "blocker cannot_schedule asleep",
		},
		"one could never start": {objects: []any{wt.App{Name: "asleep", Pod: "nodeSelector: {no: such}"}}},
		"a DaemonSet selects the old group": {
			objects: []any{wt.App{Kind: workload.DaemonSet, Name: "agent", On: on("old-1"), Pod: onGroup}}, want: "warning daemon_left_behind agent",
		},
		"a roll keeps the room that there is": {objects: []any{large}, edit: with(GuardedRoll, newNodes(1, 1, ""))},
		"a roll that terminates first": {
			objects: []any{large}, edit: func(d *Drain) { d.Method, d.NewNodes.TerminatesFirst = GuardedRoll, true },
			want: "blocker no_room large", says: []string{"update strategy MINIMAL"},
		},
		"a guard's second replicas find no room": {
			objects: []any{wt.App{Name: "a", On: on("old-1"), Container: cpu("3")}, wt.App{Name: "b", On: on("old-2"), Container: cpu("3")}},
			edit:    func(d *Drain) { d.Method, d.NewNodes.Surge = GuardedRoll, 2 }, want: "blocker no_room b", says: []string{"With a second replica"},
		},
		"they fit on EKS's extra nodes": {
			objects: []any{wt.App{Name: "a", On: on("old-1"), Container: cpu("3")}, wt.App{Name: "b", On: on("old-2"), Container: cpu("3")}},
			edit:    func(d *Drain) { d.Method, d.NewNodes.Surge = GuardedRoll, 3 },
		},
	})
}
