package nodepool

import (
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

func (d *design) checkPlacement(s *survey) {
	if s.placed == nil {
		return
	}
	d.checkDaemons(s)
	d.checkDormant(s)
	fit := s.placed.Fit()
	if d.move == nil { // The nodes keep their number and their size.
		d.reportMisfits(s, lo.Filter(fit.Misfits, func(misfit placement.Misfit, _ int) bool { return misfit.Cause == placement.Unsuited }))
		d.checkRoomDuringRoll(s)
		return
	}
	switch {
	case len(fit.Tight) > 0:
		remedy := "The run then pauses. To be sure, raise desired_size and max_size."
		if d.Spec == nil {
			remedy = "The run then pauses. To be sure, add nodes elsewhere first."
		} else if d.grows() {
			remedy = "The run then adds nodes, up to max_size. To have them from the start, raise desired_size."
		}
		d.Report(plan.Warning("no_room", d.Name, "The pods fit only if the scheduler places them well. It could leave no node for %s.", english.Some(namesOfMisfits(fit.Tight))).WithRemedy("%s", remedy).TransientIf(true))
	case len(fit.Misfits) > 0 && runsAutoscaler(s) && len(placement.New(s.Snapshot, s.leaving, s.future).Fit().Misfits) == 0:
		d.Report(plan.Warning("no_room", d.Name, "The pods fit only once the run has added to the group's %d nodes.", d.sizeAfterwards()).WithRemedy("Raise desired_size.").TransientIf(true))
	default:
		d.reportMisfits(s, fit.Misfits)
	}
}

func namesOfMisfits(misfits []placement.Misfit) (names []string) {
	for _, misfit := range misfits {
		names = append(names, misfit.Workload.String())
	}
	return names
}

func (d *design) checkDaemons(s *survey) {
	for _, w := range s.affected() {
		if w.Kind == workload.DaemonSet && len(s.future) > 0 && !slices.ContainsFunc(s.future, w.MayRunOn) {
			why := placement.New(&workload.Snapshot{Workloads: []*workload.Workload{w}}, nil, s.future[:1]).CheckNodes(w).Why
			d.Report(plan.Warning("daemon_left_behind", w.String(), "%s will not run on the pool's new nodes: %s.", w, why).
				WithRemedy("If the pods there need it, change its node selector or tolerations first."))
		}
	}
}

// checkDormant finds what could start on an old node, and on none that there will be. Room is judged when it starts.
func (d *design) checkDormant(s *survey) {
	dormant := lo.Filter(s.dormant(), func(item *workload.Workload, _ int) bool { return item.Moves() })
	if len(dormant) == 0 {
		return
	}
	before := placement.New(&workload.Snapshot{Workloads: dormant}, nil, s.old)
	after := placement.New(&workload.Snapshot{Workloads: dormant, Nodes: s.Nodes}, s.leaving, s.future)
	for _, w := range dormant {
		if obstacle := after.CheckNodes(w); obstacle.Cause != placement.None && before.CheckNodes(w).Cause == placement.None {
			d.reportWaivable(plan.Blocker("cannot_schedule", w.String(), "No node would take %s when it next starts a pod: %s.", w, obstacle.Why).WithRemedy("%s", d.schedulingRemedy(s, w)))
		}
	}
}

// checkRoomDuringRoll minds that a guard lets no pod go before a node can take it, and has the second replicas of all single Deployments at once.
func (d *design) checkRoomDuringRoll(s *survey) {
	if !d.guarded || d.change != rolling {
		return
	}
	if d.rollsMinimally() {
		for _, misfit := range placement.New(s.Snapshot, s.leaving, nil).Fit().Misfits {
			d.reportWaivable(plan.Blocker("no_room", misfit.Workload.String(), "No node would take the pods of %s, since with the update strategy MINIMAL EKS launches a node only once it has ended one.", misfit.Workload).
				WithRemedy("Give the group the update strategy DEFAULT, or set strategy to replace."))
		}
		return
	}
	singles := lo.Filter(s.moving(), func(w *workload.Workload, _ int) bool { return w.CanSurge() && !drain.ForbidsSecondPod(s.placed, w) })
	if len(singles) == 0 || len(s.future) == 0 {
		return
	}
	// All but one of EKS's extra nodes, since that takes the pods of the node that is being drained.
	nodes := slices.Clone(s.future[:s.coming])
	for i := range int(d.extraNodes()) - 1 {
		extra := s.future[i%len(s.future)].DeepCopy()
		extra.Name = fmt.Sprint("extra-", i)
		extra.Labels[corev1.LabelHostname] = extra.Name
		nodes = append(nodes, extra)
	}
	for _, misfit := range placement.New(s.Snapshot, s.leaving, nodes).Fit(singles...).Misfits {
		if misfit.Cause == placement.Crowded {
			d.reportWaivable(plan.Blocker("no_room", misfit.Workload.String(), "With a second replica of each single Deployment, there is no room for %s: %s.", misfit.Workload, misfit.Why).
				WithRemedy("Raise min_size for the time of the update, or set strategy to replace."))
		}
	}
}

func (d *design) reportMisfits(s *survey, misfits []placement.Misfit) {
	for _, misfit := range misfits {
		w, pods := misfit.Workload, english.Count(misfit.Pods, "pod")
		switch {
		case misfit.Cause == placement.Unsuited:
			d.reportWaivable(plan.Blocker("cannot_schedule", w.String(), "No node would take %s: %s.", w, misfit.Why).WithRemedy("%s", d.schedulingRemedy(s, w)))
		case d.Spec == nil:
			d.reportWaivable(plan.Blocker("no_room", w.String(), "The cluster's other nodes have no room for %s of %s: %s.", pods, w, misfit.Why).WithRemedy("Add nodes elsewhere first."))
		default:
			d.reportWaivable(plan.Blocker("no_room", w.String(), "With %s, there is no room for %s of %s: %s.", english.Count(int(d.sizeAfterwards()), "new node"), pods, w, misfit.Why).
				WithRemedy("Raise desired_size and max_size, or choose larger instance_types."))
		}
	}
}

func (d *design) schedulingRemedy(s *survey, w *workload.Workload) string {
	if len(s.future) == 0 || d.base == nil {
		return "Change its scheduling rules, or add nodes that suit it first."
	}
	if w.SelectsBy(workload.GroupLabel) && d.change == replacement {
		return "A replacement has another name. Add a label of your own to the pool, and have the workload select that."
	}
	for _, node := range s.leaving {
		for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
			_, isGroups := d.base.Labels[key]
			if _, returns := s.future[0].Labels[key]; w.SelectsBy(key) && !returns && !isGroups {
				return fmt.Sprintf("Someone put the label %s on the old nodes, and new ones will not have it. Have the workload select one of the pool's labels.", key)
			}
		}
	}
	if int(d.sizeAfterwards()) < s.zones && slices.ContainsFunc(w.Pods, (*workload.Pod).HoldsVolume) {
		return fmt.Sprintf("With fewer nodes than zones, its volume's zone may get none. Set min_size to %d, or keep subnet_ids to fewer zones.", s.zones)
	}
	return "Change its scheduling rules, or the pool's instance types, labels, taints or subnets."
}

func runsAutoscaler(s *survey) bool {
	return slices.ContainsFunc(s.Workloads, func(w *workload.Workload) bool { return w.Ready() > 0 && hasImage(w.Sample, "cluster-autoscaler") })
}
