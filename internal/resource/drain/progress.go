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

// progress is what a move stores and shows. A finished move keeps its earlier report, since the nodes go with their group.
func (d *decider) progress(next action, earlier *Report) *plan.Progress {
	left, podsByNode := d.podsOn(d.from), map[string]int{}
	for _, pod := range left {
		podsByNode[pod.Node]++
	}
	report := &Report{PodsLeft: len(left), PodsMoved: max(d.memo.Pods-len(left), 0)}
	var cordoned []string
	for _, node := range d.from {
		shown := NodeReport{Name: node.Name, State: NodeServing, PodsLeft: podsByNode[node.Name]}
		if node.Spec.Unschedulable || d.cordoning {
			cordoned = append(cordoned, node.Name)
			switch {
			case shown.PodsLeft == 0:
				shown.State = NodeDrained
			case slices.Contains(d.memo.Batch, node.Name):
				shown.State = NodeDraining
			default:
				shown.State = NodeCordoned
			}
		}
		report.Nodes = append(report.Nodes, shown)
	}
	if (d.memo.Done || d.memo.Releasing) && earlier != nil && len(earlier.Nodes) > len(report.Nodes) {
		report = earlier
	}
	if d.IsRollback {
		report.ReturnedTo = d.oldNodes()
	}
	leftovers := d.leftovers(cordoned, len(left))
	if d.isKarpenterHeld(next) {
		leftovers += " " + d.leftHeld()
	}
	progress := d.progressWith(next, report, strings.TrimSpace(leftovers))
	switch {
	case d.IsRollback && d.memo.Done && len(d.launched) > 0:
		progress.Result = "Karpenter keeps " + english.Some(d.launched.Names()) + ", for pods that did not go back."
	case len(d.memo.Abandoned) > 0:
		progress.Result = "It stopped waiting for " + english.Some(d.memo.Abandoned) + ", whose pods on the new nodes ended with those."
	}
	return progress
}

// oldNodes are those to which a rollback moves the pods.
func (d *decider) oldNodes() []NodeReport {
	podsByNode := lo.CountValuesBy(d.podsOn(d.to), func(pod *workload.Pod) string { return pod.Node })
	return lo.Map(d.to, func(node *corev1.Node, _ int) NodeReport {
		return NodeReport{Name: node.Name, State: lo.Ternary(node.Spec.Unschedulable, NodeCordoned, NodeServing), PodsLeft: podsByNode[node.Name]}
	})
}

// guardProgress is progress for a guard, whose old nodes EKS cordons and deletes.
func (d *decider) guardProgress(next action, roll eks.RollStage, group workload.NodeSet) *plan.Progress {
	report, podsByNode := &Report{}, map[string]int{}
	old := group.Named(d.memo.Old)
	for _, pod := range d.podsOn(old) {
		podsByNode[pod.Node]++
		report.PodsLeft++
	}
	d.memo.Pods = max(d.memo.Pods, report.PodsLeft)
	report.PodsMoved = d.memo.Pods - report.PodsLeft
	for _, name := range d.memo.Old {
		shown := NodeReport{Name: name, State: NodeDrained, PodsLeft: podsByNode[name]}
		if node := old.Named([]string{name}); len(node) > 0 && !node[0].Spec.Unschedulable && !isDisrupted(node[0]) {
			shown.State = NodeServing
		} else if shown.PodsLeft > 0 {
			shown.State = NodeCordoned
		}
		report.Nodes = append(report.Nodes, shown)
	}
	leftovers := d.leftovers(nil, 0)
	// What this action is about to write counts too.
	if len(d.guardBudgets) > 0 || len(next.ops) > 0 && roll <= eks.RollUnderway {
		leftovers += fmt.Sprintf(" The disruption budgets with the label %s=%s are left, and may hold up other drains.", workload.GuardLabel, GuardName(d.Pool))
	}
	if bare := workload.NodeSet(lo.Filter(old, func(node *corev1.Node, _ int) bool { return HasLabelsAside(node) })); len(bare) > 0 {
		leftovers += fmt.Sprintf(" Left without the labels that the annotation %s has: %s.", labelsSetAside, english.Some(bare.Names()))
	}
	return d.progressWith(next, report, strings.TrimSpace(leftovers))
}

func (d *decider) progressWith(next action, report *Report, leftovers string) *plan.Progress {
	progress := plan.Progress{Stage: string(d.stage), Uninterruptible: next.uninterruptible, Disruptive: true, Report: report.encode(), Leftovers: leftovers}
	return progress.WithMemo(d.memo)
}

// leftovers says what stays changed if the run stops now.
func (d *decider) leftovers(cordoned []string, pods int) string {
	var sentences []string
	if len(cordoned) > 0 {
		sentences = append(sentences, fmt.Sprintf("Left cordoned, with %s yet to move: %s.", english.Count(pods, "pod"), english.Some(cordoned)))
	}
	for _, w := range d.Workloads {
		if d.hasSurged(w) && w.Surged {
			sentences = append(sentences, w.String()+" is left with a second replica.")
		}
	}
	return strings.Join(sentences, " ")
}
