package podcheck

import (
	"testing"

	"github.com/samber/lo"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

func TestGapsAndLostWork(t *testing.T) {
	single, pair := wt.App{Name: "web", On: on("old-1")}, wt.App{Name: "web", On: on("old-1 old-2")}
	once := wt.App{Kind: workload.Job, Name: "once", On: on("old-1"), Spec: "backoffLimit: 0"}
	const gapInWeb, web = "warning moves_with_gap web", "Deployment/shop/web"
	runDrainCases(t, map[string]drainCase{
		"a single Deployment surges":       {objects: []any{single}},
		"a guard surges it too":            {objects: []any{single}, edit: by(GuardedRoll)},
		"a guard gives a pair a budget":    {objects: []any{pair}, edit: by(GuardedRoll)},
		"nothing is evicted, nothing lost": {objects: []any{once, wt.App{Kind: workload.BarePod, Name: "bare", On: on("old-1")}}, edit: by(NoEviction)},
		"a single StatefulSet": {
			objects: []any{wt.App{Kind: workload.StatefulSet, Name: "db", On: on("old-1")}},
			want:    "warning moves_with_gap db", says: []string{"it has one pod", "Give it a second replica"}, disrupted: "StatefulSet/shop/db",
		},
		"the strategy Recreate": {
			objects: []any{wt.App{Name: "web", On: on("old-1"), Spec: "strategy: {type: Recreate}"}},
			want:    gapInWeb, says: []string{"Recreate"}, disrupted: web,
		},
		"a bare pod": {
			objects: []any{wt.App{Kind: workload.BarePod, Name: "bare", On: on("old-1")}},
			want:    "warning moves_with_gap bare", says: []string{"Pod/shop/bare", "ends for good"}, disrupted: "Pod/shop/bare",
		},
		"anti-affinity leaves no node for a second pod": {
			objects: []any{wt.App{Name: "web", On: on("old-1"), Pod: "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
				"[{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}}]}}"}},
			want: gapInWeb, says: []string{"no node would take a second beside it"}, disrupted: web,
		},
		"EKS alone evicts a single pod": {
			objects: []any{single}, edit: by(UnguardedRoll), want: gapInWeb, says: []string{"before there is another. Give it a second replica."}, disrupted: web,
		},
		"EKS alone evicts a pair with no budget": {
			objects: []any{pair}, edit: func(d *Drain) { d.Method, d.Hints.GuardedRoll = UnguardedRoll, "ask for a guard" },
			want: gapInWeb, says: []string{"no disruption budget", "Ask for a guard, or give it a budget."}, disrupted: web,
		},
		"a guard cannot help a budget that keeps no pod": {
			objects: []any{wt.App{Name: "web", On: on("old-1 old-2"), Budget: "maxUnavailable: 2"}}, edit: by(GuardedRoll),
			want: gapInWeb, says: []string{"Give it a budget that keeps a pod."}, disrupted: web,
		},
		"a Job with a retry starts again, and is judged again in the run": {
			objects: []any{wt.App{Kind: workload.Job, Name: "again", On: on("old-1"), Spec: "backoffLimit: 6"}},
			want:    "warning moves_with_gap again", says: []string{"Job/shop/again", "starts again"},
		},
		"a Job with none is waited for": {
			objects: []any{once}, want: "warning unfinished_work once", says: []string{"Job/shop/once is not evicted", "pauses after 15m", "add to waivers"},
		},
		"a waiver accepts its loss": {
			objects: []any{once}, edit: waiving("unfinished_work", "Job/shop/once"),
			want: "warning unfinished_work once", says: []string{"ended for good", "It is known"}, disrupted: "Job/shop/once",
		},
		"EKS alone does not wait for it": {
			objects: []any{once}, edit: by(UnguardedRoll), want: "warning unfinished_work once", says: []string{"ended for good"}, disrupted: "Job/shop/once",
		},
		"Jobs may not be read": {
			objects: []any{once}, edit: func(d *Drain) { d.Cluster.JobsDenied = true }, want: "warning unfinished_work once", says: []string{"may not read Jobs"},
		},
	})
}

func TestEvictions(t *testing.T) {
	const doNotEvict = `annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}`
	pair := func(pod string) []any { return []any{wt.App{Name: "web", On: on("old-1 old-2"), Pod: pod}} }
	single, protected := []any{wt.App{Name: "web", On: on("old-1")}}, []any{wt.App{Name: "web", On: on("old-1 old-2"), Meta: doNotEvict}}
	runDrainCases(t, map[string]drainCase{
		"a pod asks to stay":     {objects: protected, want: "warning do_not_evict web", says: []string{"safe-to-evict=false", "after all others"}},
		"EKS does not order it":  {objects: protected, edit: by(GuardedRoll), want: "warning do_not_evict web", says: []string{"in no particular order"}},
		"data on the host":       {objects: pair(hostPath), want: "warning local_data_lost web", says: []string{"in data"}},
		"an emptyDir":            {objects: pair("volumes: [{name: scratch, emptyDir: {}}]"), want: "warning local_data_lost web"},
		"an emptyDir in memory":  {objects: pair("volumes: [{name: scratch, emptyDir: {medium: Memory}}]")},
		"it tolerates a cordon":  {objects: pair("tolerations: [{operator: Exists}]"), want: "blocker ignores_cordon web"},
		"one pod of two is left": {objects: []any{wt.App{Name: "web", On: on("old-1 old-2!")}}, want: "warning short_of_pods web"},
		"a Job that asks to stay is restarted": {
			objects: []any{wt.App{Kind: workload.Job, Name: "again", On: on("old-1"), Spec: "backoffLimit: 6", Meta: doNotEvict}},
			want:    "warning do_not_evict again, warning moves_with_gap again", says: []string{"after all others"},
		},
		"a Job that is waited for loses nothing": {
			objects: []any{wt.App{Kind: workload.Job, Name: "once", On: on("old-1"), Spec: "backoffLimit: 0", Meta: doNotEvict, Pod: hostPath}},
			want:    "warning unfinished_work once",
		},
		"an autoscaler may undo a surge": {
			objects: single, edit: func(d *Drain) { d.Cluster.Workloads[0].Autoscaler = "by-load" },
			want: "warning surge_may_be_undone web", says: []string{"the HorizontalPodAutoscaler by-load undoes that, the run pauses"},
		},
		"GitOps may undo a guard's": {
			objects: single, edit: func(d *Drain) { d.Method, d.Cluster.Workloads[0].GitOps = GuardedRoll, "Flux" },
			want: "warning surge_may_be_undone web", says: []string{"If Flux undoes that, the update is held up"},
		},
	})
}

func TestBudgets(t *testing.T) {
	web := func(nodes, budget string) []any { return []any{wt.App{Name: "web", On: on(nodes), Budget: budget}} }
	twice := func(nodes string) []any {
		app := wt.App{Name: "web", On: on(nodes), Budget: "minAvailable: 1"}
		again := lo.LastOrEmpty(app.Objects()).(*policyv1.PodDisruptionBudget)
		again.Name = "again"
		return []any{app, again}
	}
	const blocks, warns = "blocker budget_allows_no_eviction web", "warning budget_allows_no_eviction web"
	strict, degraded := web("old-1 old-2", "minAvailable: 2"), web("old-1 old-2 old-2!", "minAvailable: 2")
	runDrainCases(t, map[string]drainCase{
		"it spares a pod":                 {objects: web("old-1 old-2", "minAvailable: 1")},
		"it spares none":                  {objects: strict, want: blocks, says: []string{"web-0, web-1", "it demands 2 healthy pods, and has 2"}},
		"it is waived":                    {objects: strict, edit: waiving("budget_allows_no_eviction", "PodDisruptionBudget/shop/web"), want: warns},
		"it is forced":                    {objects: strict, edit: func(d *Drain) { d.ForcedBy = "force" }, want: warns, says: []string{"With force they are"}},
		"a guard is never forced":         {objects: strict, edit: func(d *Drain) { d.Method, d.ForcedBy = GuardedRoll, "force" }, want: blocks},
		"a surge satisfies it":            {objects: web("old-1", "minAvailable: 1")},
		"a surge does not":                {objects: web("old-1", "maxUnavailable: 0"), want: blocks},
		"a broken pod uses it up":         {objects: degraded, want: blocks},
		"a run waits for that pod":        {objects: degraded, edit: func(d *Drain) { d.InRun = true }},
		"two budgets":                     {objects: twice("old-1 old-2"), want: blocks, says: []string{"PodDisruptionBudget/shop/again covers them too"}},
		"two budgets, and a surge":        {objects: twice("old-1")},
		"two budgets, and EKS's evicting": {objects: twice("old-1"), edit: by(GuardedRoll), want: blocks},
	})
}
