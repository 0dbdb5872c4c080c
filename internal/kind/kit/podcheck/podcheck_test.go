package podcheck

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	hostPath = "volumes: [{name: data, hostPath: {path: /data}}]"
	onGroup  = "nodeSelector: {" + workload.GroupLabel + ": old}"
)

func on(nodes string) []string { return strings.Fields(nodes) }

func cpu(amount string) string { return "resources: {requests: {cpu: " + amount + "}}" }

// newDrain moves the pods of old-1 and old-2 to two new nodes like them, each with 4 CPUs in the zone a.
func newDrain(objects ...any) Drain {
	cluster := wt.Snapshot(append(objects, wt.Node("old-1", "a", ""), wt.Node("old-2", "a", ""))...)
	return Drain{
		Name: "pool", Cluster: cluster, Leaving: cluster.NodesOf("old"), NewNodes: newNodes(2, 2, ""), Method: Move, Timeout: "15m", Waivers: &kit.Builder{},
	}
}

func newNodes(initial, all int, fields string) *NewNodes {
	nodes := lo.Times(all, func(i int) *corev1.Node { return wt.Node(fmt.Sprint("new-", i), "a", fields) })
	return &NewNodes{All: nodes, Initial: initial, Size: initial, Surge: 1}
}

func by(method Method) func(*Drain) { return func(d *Drain) { d.Method = method } }

func waiving(code, object string) func(*Drain) {
	return func(d *Drain) {
		d.Waivers = &kit.Builder{Waivers: []plan.Waiver{{Code: code, Object: object, Reason: "It is known"}}}
	}
}

// wantFindings demands exactly some blockers and warnings, each as "severity code name", and some fragments in what all findings say.
func wantFindings(t *testing.T, findings []plan.Finding, want string, fragments ...string) (said string) {
	t.Helper()
	var got []string
	for _, finding := range (plan.Plan{}).With(findings...).Findings {
		said += finding.Message + " " + finding.Remedy + "\n"
		if finding.Severity != plan.SeverityInfo {
			got = append(got, fmt.Sprint(finding.Severity, " ", finding.Code, " ", path.Base(finding.Object)))
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q:\n%s", strings.Join(got, ", "), want, said)
	}
	for _, fragment := range fragments {
		if !strings.Contains(said, fragment) {
			t.Errorf("nothing says %q:\n%s", fragment, said)
		}
	}
	return said
}

type drainCase struct {
	objects []any
	edit    func(*Drain)
	want    string
	says    []string
	// disrupted are the workloads that an approval lets the run disrupt.
	disrupted string
}

func runDrainCases(t *testing.T, cases map[string]drainCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			d := newDrain(c.objects...)
			if c.edit != nil {
				c.edit(&d)
			}
			result := d.Check()
			wantFindings(t, result.Findings, c.want, c.says...)
			if got := strings.Join(result.Disrupted, " "); got != c.disrupted {
				t.Errorf("it disrupts %q, want %q", got, c.disrupted)
			}
		})
	}
}

func TestADrainListsWhatMoves(t *testing.T) {
	result := newDrain(
		wt.Node("other-1", "a", ""),
		wt.App{Name: "web", On: on("old-1 old-2 other-1")},
		wt.App{Name: "elsewhere", On: on("other-1")},
		wt.App{Kind: workload.DaemonSet, Name: "agent", On: on("old-1 old-2")},
	).Check()
	wantFindings(t, result.Findings, "", "The nodes that go: old-1, old-2.", "The pods that move: Deployment/shop/web (2).")
	if result.Pods != 2 {
		t.Errorf("%d pods move", result.Pods)
	}
}

func TestAnyOf(t *testing.T) {
	for want, clauses := range map[string][]string{
		"":                     {""},
		"Wait.":                {"", "wait"},
		"Wait, or stop.":       {"wait", "", "stop"},
		"Wait, stop, or exit.": {"wait", "stop", "exit"},
	} {
		if got := anyOf(clauses...); got != want {
			t.Errorf("%q gives %q, want %q", clauses, got, want)
		}
	}
}
