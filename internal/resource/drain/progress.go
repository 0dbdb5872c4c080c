package drain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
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
	progress := l.progressWith(next, report, l.leaves(cordoned, len(left)))
	if len(l.memo.Abandoned) > 0 {
		progress.Result = "It stopped waiting for " + english.Some(l.memo.Abandoned) + ", whose pods on the new nodes ended with those."
	}
	return progress
}

// guardProgress is progress for a guard, whose old nodes EKS cordons and deletes.
func (l *look) guardProgress(next action, roll eks.RollStage, group workload.NodeSet) *plan.Progress {
	report, podsByNode := &Report{}, map[string]int{}
	old := group.Named(l.memo.Old)
	for _, pod := range l.podsOn(old) {
		podsByNode[pod.Node]++
		report.PodsLeft++
	}
	l.memo.Pods = max(l.memo.Pods, report.PodsLeft)
	report.PodsMoved = l.memo.Pods - report.PodsLeft
	for _, name := range l.memo.Old {
		shown := NodeReport{Name: name, State: NodeDrained, PodsLeft: podsByNode[name]}
		if node := old.Named([]string{name}); len(node) > 0 && !node[0].Spec.Unschedulable {
			shown.State = NodeServing
		} else if shown.PodsLeft > 0 {
			shown.State = NodeCordoned
		}
		report.Nodes = append(report.Nodes, shown)
	}
	leaves := l.leaves(nil, 0)
	// What this look is about to write counts too.
	if len(l.guardBudgets) > 0 || len(next.ops) > 0 && roll <= eks.RollUnderway {
		leaves += fmt.Sprintf(" The disruption budgets with the label %s=%s are left, and may hold up other drains.", workload.GuardLabel, GuardName(l.Pool))
	}
	if bare := workload.NodeSet(lo.Filter(old, func(node *corev1.Node, _ int) bool { return HasLabelsAside(node) })); len(bare) > 0 {
		leaves += fmt.Sprintf(" Left without the labels that the annotation %s has: %s.", labelsSetAside, english.Some(bare.Names()))
	}
	return l.progressWith(next, report, strings.TrimSpace(leaves))
}

func (l *look) progressWith(next action, report *Report, leftovers string) *plan.Progress {
	progress := plan.Progress{Stage: string(l.stage), Uninterruptible: next.midWay, Disruptive: true, Report: report.encode(), Leftovers: leftovers}
	return progress.WithMemo(l.memo)
}

// leaves says what stays changed if the run stops now.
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
