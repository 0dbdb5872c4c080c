package drain

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// heldFor says that Fitout gave a node do-not-disrupt. Its value stands for the move.
const heldFor = karpenter.HeldFor

// holdKarpenter keeps it from consolidating: the new nodes away while they are empty, and its other nodes onto the old ones or into
// the room that was launched. It marks the nodes, and not their pools, which Git or another enablement may own.
func (d *decider) holdKarpenter() action {
	if len(d.NodePools) == 0 && d.FromPool == "" || len(d.podsOn(d.from)) == 0 {
		return action{}
	}
	var ops []op
	for _, node := range d.Nodes {
		if placement.PoolOf(node) != "" && node.DeletionTimestamp == nil && !lo.HasKey(node.Annotations, karpenter.DoNotDisrupt) {
			edit := editOf(node)
			edit.set("kept from Karpenter", new("true"), karpenter.DoNotDisrupt)
			edit.Metadata.Annotations[heldFor] = new(GuardName(d.Pool))
			ops = edit.appendTo(ops)
		}
	}
	return action{ops: ops, uninterruptible: len(d.memo.Batch) > 0}
}

func (s Settings) holds(node *corev1.Node) bool {
	return node.Annotations[heldFor] == GuardName(s.Pool)
}

// leftHeld is for a run that stops while it holds Karpenter's nodes.
func (s Settings) leftHeld() string {
	return fmt.Sprintf("Until a run for the pool ends, Karpenter consolidates and replaces none of its nodes with the annotation %s=%s, not even empty ones.",
		heldFor, GuardName(s.Pool))
}

// HasMarked tells one of Karpenter's nodes that a move for the pool has held or launched, and not yet let go of.
func (s Settings) HasMarked(node *corev1.Node) bool {
	return s.holds(node) || node.Labels[LaunchLabel] == LaunchMark(s.Pool, placement.PoolOf(node))
}

// releaseKarpenter ends the launched nodes that have no pod, and lifts every hold. It is every move's last phase, since an earlier
// run for the pool may have been given up.
func (d *decider) releaseKarpenter() action {
	occupied := map[string]bool{}
	for _, w := range lo.Filter(d.Workloads, func(w *workload.Workload, _ int) bool { return w.Moves() }) {
		for _, pod := range w.Active() {
			occupied[pod.Node] = true
		}
	}
	var ops []op
	for _, claim := range d.claims {
		switch node := d.launched.Named([]string{claim.Status.NodeName}); {
		case len(node) == 0 || !occupied[node[0].Name] && node[0].Spec.Unschedulable:
			ops = append(ops, deleteClaim{claim})
		case occupied[node[0].Name] && len(releaseClaim{claim}.marks()) > 0:
			ops = append(ops, releaseClaim{claim})
		}
	}
	for _, node := range d.Nodes {
		edit := editOf(node)
		switch isLaunched := d.launched.Has(node.Name); {
		case isLaunched && !occupied[node.Name]:
			edit.cordon() // It ends once another look has shown that no pod came first.
		case isLaunched:
			edit.uncordon()
			edit.restoreLabels()
			fallthrough
		case !d.isEnding(node):
			d.liftHold(edit)
		}
		ops = edit.appendTo(ops)
	}
	d.memo.Releasing = d.memo.Releasing || len(ops) > 0
	return action{ops: ops}
}

func (d *decider) isEnding(node *corev1.Node) bool {
	return node.DeletionTimestamp != nil || slices.ContainsFunc(d.karpenter.Claims, func(claim *karpenter.NodeClaim) bool {
		return claim.DeletionTimestamp != nil && claim.Status.NodeName == node.Name
	})
}

func (d *decider) liftHold(edit *nodeEdit) {
	if !d.HasMarked(edit.node) {
		return
	}
	edit.set("left to Karpenter", nil)
	if d.holds(edit.node) {
		edit.Metadata.Annotations[karpenter.DoNotDisrupt], edit.Metadata.Annotations[heldFor] = nil, nil
	}
	if edit.node.Labels[LaunchLabel] == LaunchMark(d.Pool, placement.PoolOf(edit.node)) {
		edit.Metadata.Labels[LaunchLabel] = nil
	}
}

// withdrawLaunches deletes the claims that have no node, which would hold Karpenter up, or cost money, for as long as a pause lasts.
func (d *decider) withdrawLaunches() (ops []op) {
	for _, claim := range d.claims {
		if claim.Status.NodeName == "" {
			ops = append(ops, deleteClaim{claim})
		}
	}
	return ops
}

// staysOnKarpenter tells a workload that an abort leaves on the launched nodes: one that never was on the old ones, as far as
// that can be told, and that would lose by going there. Its node stays with it.
func (d *decider) staysOnKarpenter(w *workload.Workload) bool {
	suits := len(d.to) == 0 || slices.ContainsFunc(d.to, func(node *corev1.Node) bool { return w.MayRunOn(Uncordoned(node)) })
	return !suits || !w.Serves() || d.whyGap(w) != "" && !d.isDisruptionApproved(w)
}

// isKarpenterHeld counts what an action is about to write too.
func (d *decider) isKarpenterHeld(next action) bool {
	return len(d.NodePools) > 0 && len(next.ops) > 0 || slices.ContainsFunc(d.Nodes, func(node *corev1.Node) bool { return d.holds(node) && !d.isEnding(node) })
}
