package drain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// progress takes the last picture, since the nodes go with their group, and that of a finished move stays.
func (l *look) progress(next action, earlier *Report) *plan.Progress {
	left, podsByNode := l.podsOn(l.from), map[string]int{}
	for _, pod := range left {
		podsByNode[pod.Node]++
	}
	report := &Report{PodsLeft: len(left), PodsMoved: max(l.memo.Pods-len(left), 0)}
	var cordoned []string
	for _, node := range l.from {
		shown := NodeReport{Name: node.Name, State: NodeServing, PodsLeft: podsByNode[node.Name]}
		if node.Spec.Unschedulable || l.cordoning {
			cordoned = append(cordoned, node.Name)
			switch {
			case shown.PodsLeft == 0:
				shown.State = NodeDrained
			case slices.Contains(l.memo.Batch, node.Name):
				shown.State = NodeDraining
			default:
				shown.State = NodeCordoned
			}
		}
		report.Nodes = append(report.Nodes, shown)
	}
	if l.memo.Done && earlier != nil && len(earlier.Nodes) > len(report.Nodes) {
		report = earlier
	}
	progress := plan.Progress{Stage: l.stage, Uninterruptible: next.midWay, Disruptive: true, Report: report.encode(), Leftovers: l.leaves(cordoned, len(left))}
	if len(l.memo.Abandoned) > 0 {
		progress.Result = "It stopped waiting for " + english.Some(l.memo.Abandoned) + ", whose pods on the new nodes ended with those."
	}
	return progress.WithMemo(l.memo)
}

func (l *look) leaves(cordoned []string, pods int) string {
	var sentences []string
	if len(cordoned) > 0 {
		sentences = append(sentences, fmt.Sprintf("Left cordoned, with %s yet to move: %s.", english.Count(pods, "pod"), english.Some(cordoned)))
	}
	for _, w := range l.Workloads {
		if l.hasSurged(w) && w.Surged {
			sentences = append(sentences, w.String()+" is left with a second replica.")
		}
	}
	return strings.Join(sentences, " ")
}
