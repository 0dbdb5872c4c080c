package drain

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

func nodeOn(name, version, label, fields string) *corev1.Node {
	node := wt.Node(name, "a", fields)
	key, value, _ := strings.Cut(label, "=")
	node.Labels[key], node.Status.NodeInfo.KubeletVersion = value, "v"+version+".2-eks-1"
	return node
}

// The pool has the node old-1, unless the case says that it is done, and new-1. Its hold is open where the memo says so, unless it is closed.
func TestNextDrift(t *testing.T) {
	const (
		web     = "app=web,pod-template-hash=1"
		ready   = `conditions: [{type: Ready, status: "True"}]`
		going   = "spec: {taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]}"
		noDrift = `{"nodes": "0", "reasons": ["Drifted"]}`
	)
	guard := wt.Parse(policyv1.PodDisruptionBudget{},
		"metadata: {namespace: shop, name: fitout-guard-1, labels: {fitout/guard: '"+GuardName(DriftName)+"'}}, spec: {selector: {matchLabels: {app: web}}}")
	budgeted := func(rule string) []any { return []any{wt.App{Name: "web", On: on("old-1 old-1"), Budget: rule}} }
	for name, c := range map[string]struct {
		items                          []any
		node, budget, image, alarm     string
		opened, closed, done, stopping bool
		stage                          stage
		waited                         time.Duration
		want                           string
	}{
		"a single replica is guarded first": {items: []any{wt.App{Name: "web", On: on("old-1")}}, want: "budget of 1 for " + web + ", scale web to 2"},
		"then the pool opens":               {items: budgeted("maxUnavailable: 1"), want: "batch with its own settings"},
		"a gap that the plan does not name": {items: []any{wt.App{Kind: workload.StatefulSet, Name: "db", On: on("old-1")}}, want: "stale: ... it has one pod"},
		"budgets that allow nothing":        {budget: `{"nodes": "0"}`, want: "batch held"},
		"are a pause":                       {budget: `{"nodes": "0"}`, closed: true, want: "pause: ... let no drifted node go."},
		"a workload that comes is guarded":  {opened: true, items: []any{wt.App{Name: "web", On: on("old-1 new-1")}}, want: "budget of 1 for " + web},
		"a Job is kept": {
			opened: true, items: []any{wt.App{Kind: workload.Job, Name: "migrate", On: on("old-1"), Spec: "backoffLimit: 0"}}, want: "budget of 2 for app=migrate",
		},
		"a strict budget is the cause": {opened: true, items: budgeted("minAvailable: 2"), want: "wait: PodDisruptionBudget/shop/web ... allows no eviction"},
		"and so is an old image":       {opened: true, image: "1.33", want: "wait: ... has no image of Kubernetes 1.34"},
		"a stall stops Karpenter":      {opened: true, items: budgeted("minAvailable: 2"), stage: driftStage(1), waited: time.Hour, want: "batch held and guarded"},
		"so does an alarm":             {opened: true, alarm: "the alarm fires.", want: "batch held and guarded"},
		"and a stop":                   {opened: true, stopping: true, want: "batch held and guarded"},
		"which waits for a node that is going": {
			opened: true, closed: true, stopping: true, node: going, stage: stageSettle, waited: 30 * time.Second, want: "wait: Karpenter has yet to end the node old-1",
		},
		"and leaves the guard if that stays": {
			opened: true, closed: true, alarm: "the alarm fires.", node: going, stage: stageSettle, waited: time.Hour, want: "pause: ... The guard stays",
		},
		"a guard that another run left waits for Karpenter too": {done: true, items: []any{guard}, want: "wait: Karpenter is being stopped"},
		"and then goes": {done: true, items: []any{guard}, stage: stageSettle, waited: time.Minute, want: "drop a budget"},
		"it is not done while the next node would be old": {done: true, image: "1.33", want: "wait: ... yet to find images of Kubernetes 1.34"},
		"it is done": {done: true, closed: true, want: "done"},
	} {
		t.Run(name, func(t *testing.T) {
			own := "[" + cmp.Or(c.budget, `{"nodes": "1"}`) + "]"
			budgets, hold := own, `{"guarded": true}`
			if !c.opened || c.closed {
				budgets = strings.TrimSuffix(own, "]") + ", " + noDrift + "]"
				hold = `{"guarded": ` + lo.Ternary(c.closed && !c.opened, "false", "true") + `, "put": {"budgets": ` + budgets + `}, "saved": {"budgets": ` + own + `}}`
			}
			state := lo.Must(karpenter.StateOf(
				wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: batch, uid: p, annotations: {fitout/upgrade-hold: '`+hold+`'}},
					spec: {template: {spec: {nodeClassRef: {name: c}}}, disruption: {budgets: `+budgets+`}}, status: {`+ready+`}`),
				wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c, uid: c},
					spec: {amiSelectorTerms: [{alias: al2023@latest}]}, status: {amis: [{id: a, name: eks-`+cmp.Or(c.image, "1.34")+`}], `+ready+`}`)))
			items := append([]any{
				nodeOn("old-1", lo.Ternary(c.done, "1.34", "1.33"), karpenter.PoolLabel+"=batch", c.node), nodeOn("new-1", "1.34", karpenter.PoolLabel+"=batch", ""),
				wt.Node("system-1", "a", ""), wt.App{Name: "karpenter", On: on("system-1"), Container: "image: karpenter/controller"},
			}, c.items...)
			before := plan.Progress{Stage: string(c.stage)}.WithMemo(memo{Opened: c.opened, Since: wt.Now.Add(-c.waited)})
			found := facts{Snapshot: wt.Snapshot(items...), karpenter: state, stopping: c.stopping, alarm: c.alarm, now: wt.Now}
			next, _ := nextDrift(Settings{Pool: DriftName, Version: "1.34", ReadyTimeout: time.Minute, DrainTimeout: time.Minute}, false, found, *before)
			if got := describe(next); !matches(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestNextRestart(t *testing.T) {
	for name, c := range map[string]struct {
		items []any
		want  string
	}{
		"one of two is evicted":       {[]any{wt.App{Name: "web", On: on("old-1 new-1")}}, "evict web-0"},
		"not the last ready one":      {[]any{wt.App{Name: "web", On: on("old-1 new-1!")}}, "wait: ... cannot spare a pod"},
		"a single replica surges":     {[]any{wt.App{Name: "web", On: on("old-1")}}, "scale web to 2"},
		"a gap needs the plan's word": {[]any{wt.App{Kind: workload.StatefulSet, Name: "db", On: on("old-1")}}, "stale: ... it has one pod"},
		"a bare pod stays":            {[]any{wt.App{Kind: workload.BarePod, Name: "debug", On: on("old-1")}}, "done"},
		"and so does any Job":         {[]any{wt.App{Kind: workload.Job, Name: "report", On: on("old-1")}}, "done"},
	} {
		t.Run(name, func(t *testing.T) {
			const fargate = "eks.amazonaws.com/compute-type=fargate"
			snapshot := wt.Snapshot(append([]any{nodeOn("old-1", "1.33", fargate, ""), nodeOn("new-1", "1.34", fargate, "")}, c.items...)...)
			next, _ := nextRestart(Settings{Version: "1.34", ReadyTimeout: time.Minute, DrainTimeout: time.Minute}, facts{Snapshot: snapshot, now: wt.Now}, plan.Progress{})
			if got := describe(next); !matches(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
