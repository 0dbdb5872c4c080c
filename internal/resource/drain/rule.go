package drain

import (
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// hold is why a pod may not be ended just now. The zero hold lets it go.
type hold struct {
	reason holdReason
	why    string
}

type holdReason int

const (
	noHold holdReason = iota
	// forWork is for a pod that nothing would make again.
	forWork
	// forRoom needs more nodes, and forNode needs different ones.
	forRoom
	forNode
	// forPods is for a workload that cannot spare a ready pod.
	forPods
	forBudget
)

// endMethod is how a pod is ended.
type endMethod int

const (
	byEviction endMethod = iota
	// byDeletion goes past budgets.
	byDeletion
	// byScaleDown ends a surge, so the pod's successor is already there.
	byScaleDown
)

// tryEnd decides whether a pod may be evicted, and is the one place that ends one. It goes by the pods as they are now:
//
//   - work that would be lost is waited for, unless the plan names its loss;
//   - a node can take the pod's successor;
//   - a workload that serves keeps a ready pod, unless the plan names its gap;
//   - the pod's budgets allow it.
func (d *decider) tryEnd(w *workload.Workload, pod *workload.Pod, by endMethod) ([]op, hold) {
	if d.mustFinish(w) {
		return nil, hold{forWork, whyMustFinish(w, pod)}
	}
	if held := d.holdForNode(w, pod); held.reason != noHold && by != byScaleDown {
		return nil, held
	}
	d.recordBaseline(w)
	if pod.Ready && w.Ready() <= d.minReady(w) {
		return nil, hold{forPods, fmt.Sprintf("%s cannot spare a pod, with %d of %d ready%s", w, w.Ready(), w.Size(), unreadyDetail(w))}
	}
	if why := whyBudgetsRefuse(w, pod, by); why != "" {
		return nil, hold{forBudget, why}
	}

	ending := endPod{pod: *pod, deletes: by == byDeletion}
	if pod.Ready && d.minReady(w) > 0 {
		ending.survivor = d.survivor(w, pod)
	}
	if by != byScaleDown && w.HasSuccessors() {
		d.placement().Move(pod)
	}
	if pod.Ready {
		for _, budget := range pod.Budgets {
			budget.Allowed, budget.Healthy, budget.Ready = budget.Allowed-1, budget.Healthy-1, budget.Ready-1
		}
	}
	pod.Ready, pod.Terminating = false, true
	if by == byScaleDown {
		return scaleDown(w, pod), hold{}
	}
	return []op{ending}, hold{}
}

// minReady is how many ready pods a workload has to be left with. It spares a quarter of those that it had, or one, and never its last.
func (d *decider) minReady(w *workload.Workload) int {
	if !w.Serves() || d.mayHaveGap(w) {
		return 0
	}
	wantedReady := d.wantedReady(w)
	if d.isGuard && w.Replicas == nil { // Its controller may have scaled it down, and EKS cannot be paused to ask.
		wantedReady = min(wantedReady, len(w.Pods))
	}
	return max(1, wantedReady-max(1, wantedReady/4))
}

// survivor is a ready pod that stays. One that has already moved is the likeliest to.
func (d *decider) survivor(w *workload.Workload, going *workload.Pod) *workload.Pod {
	ready := w.Where(func(p *workload.Pod) bool { return p.Ready && p != going })
	return ready[max(0, slices.IndexFunc(ready, func(p *workload.Pod) bool { return !d.from.Runs(p) }))]
}

func whyBudgetsRefuse(w *workload.Workload, pod *workload.Pod, by endMethod) string {
	if by == byDeletion {
		return ""
	}
	if by == byEviction && len(pod.Budgets) > 1 && pod.Running {
		return fmt.Sprintf("the pod %s cannot be evicted, since both %s and %s cover it", pod, pod.Budgets[0], pod.Budgets[1])
	}
	for _, budget := range pod.Budgets {
		// The API server checks an eviction against the budget's status, and nothing checks a scale-down.
		if by == byEviction && !budget.Admits(pod) || pod.Ready && budget.Ready <= budget.Desired {
			return fmt.Sprintf("%s allows no eviction of the pod %s, with %d healthy and %d demanded%s", budget, pod, budget.Ready, budget.Desired,
				unreadyDetail(w))
		}
	}
	return ""
}

func (d *decider) needsNode(w *workload.Workload) bool {
	return d.Version == "" && w.HasSuccessors() && !slices.Contains(d.Unplaced, w.String())
}

func (d *decider) holdForNode(w *workload.Workload, pod *workload.Pod) hold {
	if !d.needsNode(w) {
		return hold{}
	}
	obstacle := d.placement().CheckMove(pod)
	if i := slices.IndexFunc(d.misfits, func(misfit placement.Misfit) bool { return misfit.Workload == w }); i >= 0 {
		obstacle.Why = d.misfits[i].Why
	}
	return holdFor(obstacle, "the successor of the pod "+pod.String())
}

func holdFor(obstacle placement.Obstacle, whom string) hold {
	if obstacle.Cause == placement.None {
		return hold{}
	}
	held := hold{forNode, "no node would take " + whom + ", since " + obstacle.Why}
	if obstacle.Cause == placement.Crowded {
		held.reason = forRoom
	}
	return held
}

func (d *decider) isDisruptionApproved(w *workload.Workload) bool {
	return slices.Contains(d.Disrupts, w.String())
}

func (d *decider) mustFinish(w *workload.Workload) bool {
	return !w.HasSuccessors() && !d.isDisruptionApproved(w)
}

func whyMustFinish(w *workload.Workload, pod *workload.Pod) string {
	return fmt.Sprintf("the pod %s has yet to end, and is not evicted since %s", pod, WhyLost(w))
}

// WhyLost says why nothing would take up the work of an evicted pod. It is for a workload with no successors.
func WhyLost(w *workload.Workload) string {
	switch w.Kind {
	case workload.BarePod:
		return "no controller will make it again"
	case workload.Job:
		return "an eviction counts as a failure of the Job, which is not known to have a retry left"
	default:
		return "Fitout cannot tell whether its controller would run it again"
	}
}

// WhyGap says why a workload's only pod has to go before there is another. It is empty for one that can move without a gap.
func WhyGap(w *workload.Workload) string {
	switch {
	case !w.Serves() || w.Size() != 1 || w.CanSurge():
		return ""
	case w.Recreates:
		return "it has one pod, and the strategy Recreate says that two must not run at once"
	case w.Kind == workload.Deployment:
		return "it has one pod, with a volume that one node alone can mount"
	default:
		return "it has one pod"
	}
}

// ForbidsSecondPod tells a Deployment whose pod has somewhere to go only once it has left, as by anti-affinity within its one zone.
func ForbidsSecondPod(placed *placement.Cluster, w *workload.Workload) bool {
	active := w.Active()
	return w.CanSurge() && !w.Surged && len(active) == 1 && placed.CheckAdd(w).Cause != placement.None && placed.CheckMove(active[0]).Cause == placement.None
}

// WhyNoSecondPod is for a Deployment that ForbidsSecondPod.
func WhyNoSecondPod(placed *placement.Cluster, w *workload.Workload) string {
	return "it has one pod, and no node would take a second beside it, since " + placed.CheckAdd(w).Why
}

// whyGap allows for another controller's workload, which seems smaller while a pod is being made again.
func (d *decider) whyGap(w *workload.Workload) string {
	if w.Replicas == nil && d.memo.Baselines[w.String()].Size > 1 {
		return ""
	}
	return WhyGap(w)
}

// whyGapInMove can also tell, once the new nodes are there, whether they would take a second pod.
func (d *decider) whyGapInMove(w *workload.Workload) string {
	if d.memo.Joined && d.needsNode(w) && ForbidsSecondPod(d.placement(), w) {
		return WhyNoSecondPod(d.placement(), w)
	}
	return d.whyGap(w)
}

// mayHaveGap is true in an abort for any workload that cannot go back without one.
func (d *decider) mayHaveGap(w *workload.Workload) bool {
	return (d.IsRollback || d.isDisruptionApproved(w)) && (d.whyGap(w) != "" || ForbidsSecondPod(d.placement(), w))
}

// refuseNewGap makes the plan stale for a workload that would have a gap of which the approver was not told.
func (d *decider) refuseNewGap(whyGap func(*workload.Workload) string) action {
	for _, w := range d.movingOn(d.from) {
		why, serves := whyGap(w), slices.ContainsFunc(w.ActiveOn(d.from), func(p *workload.Pod) bool { return p.Ready })
		if why == "" || !serves || d.IsRollback || d.isDisruptionApproved(w) {
			continue
		}
		if undoing := d.undoChanges(); undoing.isPending() {
			return undoing
		}
		finding := plan.Blocker("moves_with_gap", w.String(), "%s cannot move without a gap, which the plan does not name: %s.", w, why)
		return action{waiting: finding.Message, stale: &finding}
	}
	return action{}
}
