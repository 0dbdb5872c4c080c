package podcheck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// simulation checks where the scheduler could put the pods of a drain.
type simulation struct {
	drain Drain
	// added are the drain's new nodes, or those that Karpenter is to launch.
	added NewNodes
	// launches is nil where the pods have no pool of Karpenter's to count on.
	launches *placement.Launches
	// cluster has the initial new nodes, and the pending pods placed. It is nil where the new nodes are unknown.
	cluster *placement.Cluster
}

func simulate(d Drain) simulation {
	s := simulation{drain: d, added: lo.FromPtr(d.NewNodes)}
	switch {
	case d.NewNodes != nil || d.Method != Move || lo.EveryBy(d.Pools, (*placement.Pool).IsAutoMode):
	case !runsKarpenter(d.Cluster) && s.fitsWithoutLaunches(): // A controller that is down must not hold up what can do without it.
		s.drain.Pools = lo.Map(d.Pools, func(pool *placement.Pool, _ int) *placement.Pool {
			return &placement.Pool{NodePool: pool.NodePool, Class: pool.Class, WhyNone: cmp.Or(pool.WhyNone, "no pod of Karpenter's controller is ready")}
		})
	default:
		s.launches = new(placement.PlanLaunches(d.Cluster, d.Leaving, d.Pools))
		s.added.All = lo.Map(s.launches.Nodes, func(launch placement.Launch, _ int) *corev1.Node { return launch.Node })
		s.added.Initial = len(s.added.All)
	}
	if !s.added.Unknown {
		s.cluster = s.with(s.added.All[:s.added.Initial])
		s.cluster.PlacePending()
	}
	return s
}

// with is the cluster with the leaving nodes closed, and some others added.
func (s simulation) with(nodes []*corev1.Node) *placement.Cluster {
	return placement.New(s.drain.Cluster, s.drain.Leaving, nodes)
}

func (s simulation) check() []plan.Finding {
	if s.cluster == nil {
		return nil
	}
	return slices.Concat(s.checkDaemonSets(), s.checkIdleWorkloads(), s.checkFit(), s.checkRoomDuringRoll(), s.checkLaunches(), s.checkController())
}

// checkDaemonSets finds those that run on the leaving nodes, and would not on the new ones.
func (s simulation) checkDaemonSets() (findings []plan.Finding) {
	for _, w := range s.drain.running() {
		if w.Kind == workload.DaemonSet && len(s.added.All) > 0 && !slices.ContainsFunc(s.added.All, w.MayRunOn) {
			why := placement.New(&workload.Snapshot{Workloads: []*workload.Workload{w}}, nil, s.added.All[:1]).CheckNodes(w).Why
			findings = append(findings, plan.Warning("daemon_left_behind", w.String(), "%s will not run on the pool's new nodes: %s.", w, why).
				WithRemedy("If the pods there need it, change its node selector or tolerations first."))
		}
	}
	return findings
}

// checkIdleWorkloads finds what could start on an old node, and on none that there will be. Room is judged when it starts.
func (s simulation) checkIdleWorkloads() (findings []plan.Finding) {
	idle := thoseThatMove(s.drain.idle())
	if len(idle) == 0 {
		return nil
	}
	before := placement.New(&workload.Snapshot{Workloads: idle}, nil, s.drain.oldNodes())
	after := placement.New(&workload.Snapshot{Workloads: idle, Nodes: s.drain.Cluster.Nodes}, s.drain.Leaving, s.added.All)
	for _, w := range idle {
		if obstacle := after.CheckNodesAndPools(w, s.drain.Pools); obstacle.Cause != placement.None && before.CheckNodes(w).Cause == placement.None {
			finding := plan.Blocker("cannot_schedule", w.String(), "No node would take %s when it next starts a pod: %s.", w, obstacle.Why)
			findings = append(findings, s.drain.Waivers.Waivable(finding.WithRemedy("%s", s.schedulingRemedy(w))))
		}
	}
	return findings
}

// checkFit finds the running pods that no node would take.
func (s simulation) checkFit() []plan.Finding {
	d, fit := s.drain, lo.FromPtr(s.launches).Fit
	if d.Method != Move { // The nodes keep their number and their size, so there is as much room as before.
		return s.misfitFindings(lo.Filter(s.cluster.Misfits(), func(misfit placement.Misfit, _ int) bool { return misfit.Cause == placement.Unsuited }))
	}
	if s.launches == nil {
		fit = s.cluster.Fit()
	}
	switch {
	case len(fit.Tight) > 0:
		remedy := d.Hints.TightFit
		if s.launches != nil {
			remedy = "The run then pauses. To be sure, raise the NodePools' limits, or add nodes elsewhere first."
		} else if d.NewNodes == nil {
			remedy = "The run then pauses. To be sure, add nodes elsewhere first."
		}
		names := lo.Map(fit.Tight, func(misfit placement.Misfit, _ int) string { return misfit.Workload.String() })
		return []plan.Finding{
			plan.Warning("no_room", d.Name, "The pods fit only if the scheduler places them well. It could leave no node for %s.", english.Some(names)).
				WithRemedy("%s", remedy).TransientIf(true),
		}
	case len(fit.Misfits) > 0 && d.NewNodes != nil && runsClusterAutoscaler(d.Cluster) && len(s.with(s.added.All).Misfits()) == 0:
		return []plan.Finding{
			plan.Warning("no_room", d.Name, "The pods fit only once the run has added to the group's %d nodes.", s.added.Size).
				WithRemedy("%s", anyOf(d.Hints.MoreInitialNodes)).TransientIf(true),
		}
	}
	return s.misfitFindings(fit.Misfits)
}

func (s simulation) misfitFindings(misfits []placement.Misfit) (findings []plan.Finding) {
	for _, misfit := range misfits {
		w, pods := misfit.Workload, english.Count(misfit.Pods, "pod")
		var finding plan.Finding
		switch {
		case w.IsKarpenter() && s.drain.NewNodes == nil:
			finding = strandsController(misfit)
		case misfit.Cause == placement.Unsuited:
			finding = plan.Blocker("cannot_schedule", w.String(), "No node would take %s: %s.", w, misfit.Why).WithRemedy("%s", s.schedulingRemedy(w))
		case s.launches != nil:
			finding = plan.Blocker("no_room", w.String(), "Neither the cluster's other nodes nor Karpenter has room for %s of %s: %s.", pods, w, misfit.Why).
				WithRemedy("Give a NodePool higher limits or larger instance types, or get it ready. Or add nodes elsewhere first.")
		case s.drain.NewNodes == nil:
			finding = plan.Blocker("no_room", w.String(), "The cluster's other nodes have no room for %s of %s: %s.", pods, w, misfit.Why).
				WithRemedy("Add nodes elsewhere first, or a karpenter-pool that can launch them.")
		default:
			nodes := english.Count(s.added.Size, "new node")
			finding = plan.Blocker("no_room", w.String(), "With %s, there is no room for %s of %s: %s.", nodes, pods, w, misfit.Why).
				WithRemedy("%s", s.drain.Hints.NoRoom)
		}
		findings = append(findings, s.drain.Waivers.Waivable(finding))
	}
	return findings
}

func (s simulation) schedulingRemedy(w *workload.Workload) string {
	switch hint := s.drain.Hints.Unschedulable; {
	case s.launches != nil && w.SelectsBy(workload.GroupLabel):
		return "Karpenter's nodes are in no node group. Have it select a label that a NodePool has too."
	case s.launches != nil:
		return "Change its scheduling rules, or give a NodePool the labels, taints, zones and instance types that suit it."
	case hint != nil && len(s.added.All) > 0:
		return hint(w)
	}
	return "Change its scheduling rules, or add nodes that suit it first."
}

// checkRoomDuringRoll finds the pods that would stall a guarded rolling update. A guard lets no pod go before a node can take it,
// and runs the second replicas of all single Deployments at once.
func (s simulation) checkRoomDuringRoll() (findings []plan.Finding) {
	d := s.drain
	if d.Method != GuardedRoll {
		return nil
	}
	if s.added.TerminatesFirst {
		for _, misfit := range s.with(nil).Misfits() {
			findings = append(findings, d.Waivers.Waivable(plan.Blocker("no_room", misfit.Workload.String(),
				"No node would take the pods of %s, since with the update strategy MINIMAL EKS launches a node only once it has ended one.", misfit.Workload).
				WithRemedy("%s", anyOf("give the group the update strategy DEFAULT", d.Hints.Move))))
		}
		return findings
	}
	singles := lo.Filter(d.moving(), func(w *workload.Workload, _ int) bool { return w.CanSurge() && !drain.ForbidsSecondPod(s.cluster, w) })
	if len(singles) == 0 || len(s.added.All) == 0 {
		return nil
	}
	for _, misfit := range s.with(s.added.duringRoll()).Misfits(singles...) {
		if misfit.Cause == placement.Crowded {
			findings = append(findings, d.Waivers.Waivable(plan.Blocker("no_room", misfit.Workload.String(),
				"With a second replica of each single Deployment, there is no room for %s: %s.", misfit.Workload, misfit.Why).
				WithRemedy("%s", anyOf(d.Hints.MoreNodesDuringRoll, d.Hints.Move))))
		}
	}
	return findings
}

// duringRoll are the initial nodes and all but one of EKS's extra ones. That one takes the pods of the node that is being drained.
func (n NewNodes) duringRoll() []*corev1.Node {
	nodes := slices.Clone(n.All[:n.Initial])
	for i := range n.Surge - 1 {
		extra := n.All[i%len(n.All)].DeepCopy()
		extra.Name = fmt.Sprint("extra-", i)
		extra.Labels[corev1.LabelHostname] = extra.Name
		nodes = append(nodes, extra)
	}
	return nodes
}

func runsClusterAutoscaler(cluster *workload.Snapshot) bool {
	return slices.ContainsFunc(cluster.Workloads, func(w *workload.Workload) bool { return w.Ready() > 0 && hasImage(w.Sample, "cluster-autoscaler") })
}
