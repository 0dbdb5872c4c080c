package karpenternodes

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// scenery is one pool with one node. Its fields are YAML.
type scenery struct {
	kubelet, node, poolMeta, poolSpec, classMeta, terms, image, group string
	items                                                             []any
}

func (s scenery) facts() facts {
	const ready = `conditions: [{type: Ready, status: "True"}]`
	node := wt.Node("batch-1", "a", s.node)
	node.Labels[karpenter.PoolLabel], node.Status.NodeInfo.KubeletVersion = "batch", "v"+cmp.Or(s.kubelet, "1.33")+".1"
	state := lo.Must(karpenter.StateOf(
		wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: batch, uid: p, `+s.poolMeta+`}, status: {`+ready+`},
			spec: {template: {spec: {nodeClassRef: {name: c, group: "`+s.group+`"},
			requirements: [{key: karpenter.k8s.aws/instance-category, operator: In, values: [m]}]}}, `+s.poolSpec+`}`),
		wt.Parse(unstructured.Unstructured{}, `apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c, uid: c, `+s.classMeta+`},
			spec: {amiSelectorTerms: [`+cmp.Or(s.terms, "{alias: al2023@latest}")+`]}, status: {amis: [{id: a, name: eks-`+cmp.Or(s.image, "1.33")+`}], `+ready+`}`)))
	return facts{State: state, nodes: []*corev1.Node{node}, cluster: wt.Snapshot(append([]any{node, wt.Node("group-1", "a", "")}, s.items...)...), now: wt.Now}
}

func TestWhatAHopLeavesToDo(t *testing.T) {
	const (
		inGit   = "labels: {argocd.argoproj.io/instance: pools}"
		held    = "annotations: {fitout/upgrade-hold: '{}'}"
		guarded = `annotations: {fitout/upgrade-hold: '{"guarded": true}'}`
		usual   = "hold:hold karpenter_nodes:replace"
	)
	up, stay, here := plan.Hop{From: "1.33", To: "1.34"}, plan.Hop{From: "1.33", To: "1.33"}, []string{"batch-1"}
	for name, c := range map[string]struct {
		hop  plan.Hop
		live string
		scenery
		want string
	}{
		"before":                    {up, "1.33", scenery{}, usual},
		"in the soak":               {up, "1.34", scenery{poolMeta: held}, "karpenter_nodes:replace held"},
		"done":                      {up, "1.34", scenery{kubelet: "1.34"}, ""},
		"Auto Mode's":               {up, "1.33", scenery{group: "eks.amazonaws.com"}, ""},
		"nodes that lag":            {up, "1.33", scenery{kubelet: "1.32"}, "catch_up:catch-up " + usual},
		"on an image of their own":  {up, "1.33", scenery{kubelet: "1.32", terms: "{id: a}", image: "1.32"}, usual},
		"past the skew":             {up, "1.33", scenery{kubelet: "1.30", terms: "{id: a}", image: "1.30"}, usual + " blocker:version_skew"},
		"a class in Git":            {up, "1.33", scenery{classMeta: inGit}, usual + " warning:rollback_may_need_force force"},
		"a budget of nothing":       {up, "1.33", scenery{poolSpec: `disruption: {budgets: [{nodes: "0"}]}`}, usual + " warning:drift_held"},
		"no room within its limits": {up, "1.33", scenery{poolSpec: `limits: {cpu: 2}`, node: "status: {capacity: {cpu: 4}}"}, usual + " warning:drift_held"},
		"do-not-disrupt":            {up, "1.33", scenery{node: `metadata: {annotations: {karpenter.sh/do-not-disrupt: "true"}}`}, usual + " warning:drift_blocked"},
		"a strict budget of a pod's": {
			up, "1.33", scenery{items: []any{wt.App{Name: "web", On: here, Budget: "maxUnavailable: 0"}}}, usual + " blocker:budget_allows_no_eviction",
		},
		"a pod that names its node": {
			up, "1.33", scenery{items: []any{wt.App{Name: "web", On: here, Pod: "nodeSelector: {kubernetes.io/hostname: batch-1}"}}}, usual + " blocker:cannot_schedule",
		},
		"a hold that was left":           {stay, "1.33", scenery{poolMeta: held}, "karpenter_nodes:lift held"},
		"a guard that was left":          {stay, "1.33", scenery{poolMeta: guarded}, "karpenter_nodes:replace held"},
		"an abort before the move":       {up.Back(), "1.33", scenery{poolMeta: held}, "lift_hold:lift held"},
		"newer nodes go back first":      {up.Back(), "1.34", scenery{kubelet: "1.34"}, usual + " lift_hold:lift"},
		"unless their class is in Git":   {up.Back(), "1.34", scenery{kubelet: "1.34", classMeta: inGit}, usual + " lift_hold:catch-up force"},
		"a rollback leaves what lags be": {up.Back(), "1.33", scenery{kubelet: "1.32"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := &kind.Upgrade{Assessment: &kind.Assessment{Input: buildtest.Input(t), Kind: Kind{}}, Hop: c.hop}
			u.Cluster.Version = &c.live
			planUpgrade(u, c.facts())
			got := lo.Map(u.Requests, func(r plan.StagedRequest, _ int) string { return fmt.Sprint(r.Stage, ":", r.Name) })
			for _, advice := range u.Advice {
				if advice.Severity != plan.SeverityInfo {
					got = append(got, fmt.Sprint(advice.Severity, ":", advice.Code))
				}
			}
			got = lo.Compact(append(got, lo.Ternary(len(u.Holds) > 0, "held", ""), lo.Ternary(len(u.RollbackNeeds) > 0, "force", "")))
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAPreviewCoversThePodsThatEarlierStagesBring(t *testing.T) {
	findings := func(node string, ahead *kind.Ahead) []plan.Finding {
		b := &kit.Builder{Input: buildtest.Input(t)}
		b.Cluster.Version, b.Ahead = new("1.34"), ahead
		f := scenery{items: []any{wt.App{Kind: workload.StatefulSet, Name: "db", On: []string{node}}}}.facts()
		return lo.Must(build(b, spec{Step: stepReplace, Version: "1.34"}, f)).Findings
	}
	later := findings("batch-1", nil)
	if (plan.Plan{}).CoversWarnings(later) == nil {
		t.Fatal("the gap is no warning")
	}
	if err := (plan.Plan{Findings: findings("group-1", &kind.Ahead{})}).CoversWarnings(later); err != nil {
		t.Error(err)
	}
}
