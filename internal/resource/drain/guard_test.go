package drain

import (
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The group has pool-1 and pool-2. During the update it also has pool-3. The cases may give fields of the first and the last.
func TestNextGuard(t *testing.T) {
	const web = "app=web,pod-template-hash=1"
	leftOver := wt.Parse(policyv1.PodDisruptionBudget{},
		"metadata: {namespace: shop, name: fitout-guard-1, labels: {fitout/guard: '"+GuardName("pool")+"'}}, spec: {selector: {matchLabels: {app: web}}}")
	for name, c := range map[string]struct {
		roll        eks.RollStage
		items       []any
		first, node string
		disrupts    []string
		stopping    bool
		want        string
	}{
		"no pod may go before there are new nodes": {items: []any{wt.App{Name: "web", On: on("pool-1 pool-2")}}, want: "budget of 3 for " + web},
		"a single replica surges": {
			items: []any{wt.App{Name: "web", On: on("pool-1")}}, want: "budget of 1 for " + web + ", scale web to 2",
		},
		"no pod gets a second budget": {
			items: []any{wt.App{Name: "web", On: on("pool-1 pool-2"), Budget: "maxUnavailable: 1"}}, want: "done",
		},
		"a single replica's own budget needs the surge": {
			items: []any{wt.App{Name: "web", On: on("pool-1"), Budget: "maxUnavailable: 1"}}, want: "scale web to 2",
		},
		"and the update waits for the second pod": {
			items: surged(wt.App{Name: "web", On: on("pool-1 pool-2!"), Budget: "maxUnavailable: 1"}), want: "wait: ... has yet to get a second pod ready",
		},
		"a budget that keeps nothing is a gap": {
			items: []any{wt.App{Name: "web", On: on("pool-1 pool-2"), Budget: "maxUnavailable: 100%"}}, want: "stale: ... lets all its pods be evicted",
		},
		"and so is one that keeps nothing once the surge is undone": {
			items: edited(wt.App{Name: "web", On: on("pool-1"), Budget: "maxUnavailable: 1"}, `labels: {argocd.argoproj.io/instance: shop}`),
			want:  "stale: ... whenever Argo CD (application shop) takes",
		},
		"the update waits for a Job": {
			items: []any{wt.App{Kind: workload.Job, Name: "migrate", On: on("pool-1"), Spec: "backoffLimit: 0"}},
			want:  "wait: the pod shop/migrate-0 ... not known to have a retry",
		},
		"a stop takes the guard down": {
			items: append(surged(wt.App{Name: "web", On: on("pool-1 pool-2")}), leftOver), stopping: true, want: "scale web to 1, drop a budget",
		},

		"a new node opens the budget": {
			roll: eks.RollUnderway, items: []any{wt.App{Name: "web", On: on("pool-1 pool-1 pool-2 pool-2")}}, want: "budget of 3 for " + web,
		},
		"once it has started": {
			roll: eks.RollUnderway, items: []any{wt.App{Name: "web", On: on("pool-1 pool-1 pool-2 pool-2")}},
			node: "spec: {taints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]}", want: "budget of 5 for " + web,
		},
		"a named gap opens it wholly": {
			roll: eks.RollUnderway, items: []any{wt.App{Kind: workload.StatefulSet, Name: "db", On: on("pool-1")}}, disrupts: []string{"StatefulSet/shop/db"},
			want: "budget of 0 for app=db",
		},
		"a late pod is kept": {
			roll: eks.RollUnderway, items: []any{wt.App{Kind: workload.BarePod, Name: "debug", On: on("pool-1")}}, want: "budget of 2 for app=debug",
		},
		"a budget of the owner's takes the place of the guard's": {
			roll: eks.RollUnderway, items: []any{wt.App{Name: "web", On: on("pool-1 pool-2"), Budget: "minAvailable: 1"}, leftOver}, want: "drop a budget",
		},
		"a budget leaves out pods with the same label": {
			roll: eks.RollUnderway, disrupts: []string{"Pod/shop/debug"},
			items: []any{
				wt.App{Name: "web", On: on("pool-1 pool-2")}, wt.App{Kind: workload.BarePod, Name: "debug", On: on("pool-1"), Meta: "labels: {app: web}"},
			}, want: "budget of 1 for " + web,
		},
		"another controller's workload may shrink": {
			roll: eks.RollUnderway, items: []any{wt.App{Kind: "Rollout", Name: "shrunk", On: on("pool-1 pool-1 pool-2 pool-2")}},
			want: "budget of 3 for app=shrunk",
		},
		"a cordoned node is no domain of a spread": {
			roll: eks.RollUnderway, items: []any{wt.App{Name: "web", On: on("pool-1 pool-2"), Pod: byHost, Budget: "maxUnavailable: 1"}},
			first: "spec: {unschedulable: true}",
			want:  "pool-1 without the label kubernetes.io/hostname",
		},
		"until EKS gives up": {
			roll: eks.RollStopped, first: "metadata: {annotations: {fitout/labels-set-aside: rack=1}}", want: "pool-1 with its labels again",
		},
		"a stop leaves it up": {
			roll: eks.RollUnderway, items: surged(wt.App{Name: "web", On: on("pool-1 pool-3"), Budget: "minAvailable: 1"}), stopping: true,
			want: "wait: EKS is updating it",
		},

		"a failure takes it down": {
			roll: eks.RollStopped, items: append(surged(wt.App{Name: "web", On: on("pool-1 pool-2")}), leftOver), want: "scale web to 1, drop a budget",
		},
		"and so does the end": {roll: eks.RollDone, items: []any{wt.App{Name: "web", On: on("pool-1 pool-2")}, leftOver}, want: "drop a budget"},
	} {
		t.Run(name, func(t *testing.T) {
			items := append([]any{wt.Node("pool-1", "a", c.first), wt.Node("pool-2", "a", "")}, c.items...)
			if c.roll == eks.RollUnderway {
				items = append(items, wt.Node("pool-3", "a", c.node))
			}
			settings := Settings{Pool: "pool", From: []string{"pool"}, Disrupts: c.disrupts, ReadyTimeout: time.Minute, DrainTimeout: time.Minute}
			before := plan.Progress{}.WithMemo(memo{
				Old: []string{"pool-1", "pool-2"}, Baselines: map[string]baseline{"Rollout/shop/shrunk": {Ready: 8, Size: 8}},
			})
			next, _ := nextGuard(settings, facts{Snapshot: wt.Snapshot(items...), stopping: c.stopping, now: wt.Now}, c.roll, *before)
			if got := describe(next); !matches(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
