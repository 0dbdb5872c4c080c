package drain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// A lack of room may pass within this time, as a pod ends or an agent offers a node's devices. Only then is a node added.
const usualStart = 30 * time.Second

// awaitNodes keeps anything from being cordoned until the pods have somewhere to go.
func (l *look) awaitNodes() action {
	if l.memo.Joined {
		return action{}
	}
	lack, workloads := l.whyNotJoined(), []string(nil)
	var wantsRoom bool
	if lack == "" && l.Back {
		misfits := l.placement().Fit().Misfits
		wantsRoom = slices.ContainsFunc(misfits, func(m placement.Misfit) bool { return m.Cause == placement.Crowded })
		lack, workloads = whyNoWayBack(misfits)
	} else if lack == "" {
		lack = cmp.Or(l.ailingDaemon(), l.whyUnsuited())
	}
	if lack == "" {
		l.memo.Joined = true
		return action{}
	}
	waited := l.enter(joinStage(l.wantedNodes()))
	if l.canGrow() && (wantsRoom || (l.Back || waited >= min(usualStart, l.ReadyTimeout/3)) && l.lacksZone()) {
		if growing := l.grow(); growing.isAny() {
			return growing
		}
	}
	switch {
	case waited <= l.ReadyTimeout:
		return action{waiting: lack}
	case !l.Back:
		return action{waiting: overdue(waited, lack) + " The old nodes go on serving. Fix that.", halt: plan.Fail}
	}
	l.memo.Joined = true
	if len(workloads) > 0 {
		return l.giveUp(overdue(waited, lack), workloads...)
	}
	return l.windDown(overdue(waited, lack))
}

func whyNoWayBack(misfits []placement.Misfit) (why string, workloads []string) {
	for _, misfit := range misfits {
		why = cmp.Or(why, fmt.Sprintf("the old nodes cannot take back %s of %s, since %s", english.Count(misfit.Pods, "pod"), misfit.Workload, misfit.Why))
		workloads = append(workloads, misfit.Workload.String())
	}
	return why, workloads
}

// whyNotJoined tells of a group that lacks some of its nodes.
func (l *look) whyNotJoined() string {
	for _, g := range l.groups {
		nodes := l.NodesOf(g.name)
		if !g.exists {
			return "the node group " + g.name + " does not exist"
		}
		if ready := len(lo.Filter(nodes, func(node *corev1.Node, _ int) bool { return kube.HasStarted(node) })); ready < g.size {
			return fmt.Sprintf("%d of the %d nodes of %s are ready%s", ready, g.size, g.name, whyNotStarted(nodes))
		}
	}
	return ""
}

func whyNotStarted(nodes workload.NodeSet) string {
	for _, node := range nodes {
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
				return fmt.Sprintf(": %s says %s", node.Name, condition.Message)
			}
		}
		if taint := kube.StartupTaintOf(node); taint != "" {
			return fmt.Sprintf(": %s still has the startup taint %s", node.Name, taint)
		}
	}
	return ""
}

// whyUnsuited waits for what agents do to a new node: lift a taint, offer its GPUs, or label it for volumes.
func (l *look) whyUnsuited() string {
	for _, w := range l.movingOn(l.from) {
		if obstacle := l.placement().CheckNodes(w); obstacle.Cause == placement.Unsuited && l.needsNode(w) {
			return holdFor(obstacle, w.String()).why
		}
	}
	return ""
}

// lacksZone tells that a pod which no node suits is in a zone where a small group has none yet, as may matter for its volume.
func (l *look) lacksZone() bool {
	if !slices.ContainsFunc(l.groups, func(g group) bool { return g.size < g.subnets }) {
		return false
	}
	inOtherZones := workload.NodeSet(lo.Filter(l.from, func(node *corev1.Node, _ int) bool {
		zone := Reopened(node).Labels[corev1.LabelTopologyZone]
		return !slices.ContainsFunc(l.to, func(other *corev1.Node) bool { return other.Labels[corev1.LabelTopologyZone] == zone })
	}))
	return slices.ContainsFunc(l.movingOn(inOtherZones), func(w *workload.Workload) bool {
		return l.needsNode(w) && l.placement().CheckNodes(w).Cause == placement.Unsuited
	})
}

func (l *look) wantedNodes() (count int) {
	for _, g := range l.groups {
		count += g.size
	}
	return count
}

// canGrow is also true while nodes that have been asked for are on their way.
func (l *look) canGrow() bool {
	return (l.Grows || l.Back) && (l.whyNotJoined() != "" || slices.ContainsFunc(l.groups, func(g group) bool { return g.size < g.maxSize }))
}

// grow adds a tenth to a group, once its last nodes have joined. No autoscaler would, since no pod is made to wait for a node.
func (l *look) grow() action {
	i := slices.IndexFunc(l.groups, func(g group) bool { return g.active && g.size < g.maxSize })
	if i < 0 || l.stopping || l.whyNotJoined() != "" {
		return action{}
	}
	g := l.groups[i]
	return action{ops: []op{resize{g.name, min(g.size+max(1, g.size/10), g.maxSize)}}, midWay: len(l.memo.Batch) > 0}
}
