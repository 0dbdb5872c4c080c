package nodepool

import (
	"context"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// survey is what runs on the nodes that are to go, and what is to take their place.
type survey struct {
	*workload.Snapshot
	leaving workload.NodeSet
	// old are the leaving nodes or, where there is none, some that their group would launch.
	old []*corev1.Node
	// future are the nodes that the pool could still gain, of which it gets the first coming at once.
	future []*corev1.Node
	coming int
	// zones counts those of the pool's subnets.
	zones int
	// placed has the coming nodes. It is nil where the new nodes could not be imagined.
	placed *placement.Cluster
}

// affected are the workloads with a pod there, DaemonSets included.
func (s *survey) affected() []*workload.Workload {
	return lo.Filter(s.Workloads, func(w *workload.Workload, _ int) bool { return len(w.ActiveOn(s.leaving)) > 0 })
}

func (s *survey) moving() []*workload.Workload {
	return lo.Filter(s.affected(), func(item *workload.Workload, _ int) bool { return item.Moves() })
}

// dormant are those with no pod on any node, whose next could be put on such a node.
func (s *survey) dormant() []*workload.Workload {
	return lo.Filter(s.Workloads, func(w *workload.Workload, _ int) bool {
		return w.Kind != workload.BarePod && !slices.ContainsFunc(w.Active(), func(p *workload.Pod) bool { return p.Node != "" }) &&
			slices.ContainsFunc(s.old, w.MayRunOn)
	})
}

func (s *survey) possible() []*workload.Workload { return append(s.affected(), s.dormant()...) }

// surveyPods comes before the steps, since what a move may disrupt is part of its step.
func (d *design) surveyPods(ctx context.Context) error {
	if !d.looksAhead() || !d.spec.Manage || !d.restartsNodes() && !d.narrowsScheduling() {
		return nil
	}
	snapshot, err := d.snapshot(ctx)
	if err != nil {
		return err
	}
	s := &survey{Snapshot: snapshot, leaving: snapshot.NodesOf(d.target)}
	size := int(d.startSize())
	if d.move != nil {
		s.leaving = snapshot.NodesOf(d.move.from...)
		if made := d.member(d.target); made != nil {
			size = int(made.size()) // The autoscaler may have changed it since.
		}
		d.reopenTarget(snapshot)
	}
	d.survey, s.old = s, s.leaving
	if d.Spec != nil {
		var there int
		if d.move != nil {
			there = len(lo.Filter(snapshot.NodesOf(d.target), func(node *corev1.Node, _ int) bool { return placement.TakesPods(node) }))
		}
		if s.future, err = d.futureNodes(ctx, s, min(int(d.want.Max), maxImagined)-there); cloud.IsDenied(err) {
			d.Report(plan.Skipped("", "that the pods fit the new nodes", "it may not describe instance types and subnets").
				WithRemedy("Allow ec2:DescribeInstanceTypes and ec2:DescribeSubnets."))
			return nil
		} else if err != nil || s.future == nil {
			return err
		}
		s.coming = min(len(s.future), max(size-there, 0))
	}
	s.placed = placement.New(snapshot, s.leaving, s.future[:s.coming])
	s.placed.PlacePending()
	return nil
}

// reopenTarget has the nodes that the pods go to as they will be by then. A new one that is still empty may yet be waiting for its
// agents, so an imagined one stands for it.
func (d *design) reopenTarget(s *workload.Snapshot) {
	occupied := map[string]bool{}
	for _, w := range lo.Filter(s.Workloads, func(item *workload.Workload, _ int) bool { return item.Moves() }) {
		for _, pod := range w.Pods {
			occupied[pod.Node] = true
		}
	}
	var nodes workload.NodeSet
	for _, node := range s.Nodes {
		switch {
		case d.target == "" || node.Labels[workload.GroupLabel] != d.target:
			nodes = append(nodes, node)
		case occupied[node.Name] || d.change < replacement:
			nodes = append(nodes, drain.Reopened(node))
		}
	}
	s.Nodes = nodes
}

// narrowsScheduling tells whether a pod that runs on the group now might not be put there again.
func (d *design) narrowsScheduling() bool {
	if d.change != inPlace {
		return false
	}
	old := d.oldShape()
	return slices.ContainsFunc(plan.Diff(old.Labels.Set, d.want.Labels.Set), func(c plan.Change) bool { return c.Before != nil }) ||
		slices.ContainsFunc(plan.Diff(old.Taints.Set, d.want.Taints.Set), func(c plan.Change) bool { return c.After != nil })
}
