package podcheck

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// disruption is a warning of a gap in a workload's service, or of work that its eviction would lose.
type disruption struct {
	plan.Finding
	// acceptedByApproval says that an approval of the plan lets the run do it. Otherwise the run waits.
	acceptedByApproval bool
}

// disruptionOf is nil for a workload that moves unnoticed. The simulated cluster is nil where the new nodes are unknown.
func (d Drain) disruptionOf(w *workload.Workload, simulated *placement.Cluster) *disruption {
	gap := func(why, remedy string) *disruption {
		finding := plan.Warning("moves_with_gap", w.String(), "%s cannot move without a gap: %s.", w, why).WithRemedy("%s", remedy)
		return &disruption{Finding: finding, acceptedByApproval: true}
	}
	isSafeFromEKS := func(p *workload.Pod) bool { return len(p.Budgets) > 0 || !d.Leaving.Runs(p) }
	switch {
	case w.Retries:
		restart := gap("its pods are ended, and their work starts again", "Approve this once it has finished.")
		restart.acceptedByApproval = false // It may have used its last retry by then.
		return restart
	case w.Finishes():
		return d.unfinishedWork(w)
	case w.Kind == workload.BarePod:
		return gap("no controller will make it again, so it ends for good", "Put it into a Deployment, or make it again afterwards.")
	case d.Method == UnguardedRoll && w.Size() == 1:
		return gap("it has one pod, which EKS evicts before there is another", anyOf(d.Hints.GuardedRoll, "give it a second replica"))
	case d.Method == UnguardedRoll && !slices.ContainsFunc(w.Active(), isSafeFromEKS):
		return gap("it has no disruption budget, so EKS may evict its pods before any successor is ready", anyOf(d.Hints.GuardedRoll, "give it a budget"))
	case drain.WhyGap(w) != "" && w.Kind != workload.Deployment:
		return gap(drain.WhyGap(w), "Give it a second replica. Or: "+chooseATime)
	case drain.WhyGap(w) != "":
		return gap(drain.WhyGap(w), chooseATime)
	case simulated != nil && drain.ForbidsSecondPod(simulated, w):
		return gap(drain.WhyNoSecondPod(simulated, w), chooseATime)
	case d.Method.isRoll():
		if why := drain.WhyUnguarded(d.Cluster, w, d.Leaving); why != "" {
			return gap(why, anyOf("give it a budget that keeps a pod", d.Hints.Move))
		}
	}
	return nil
}

// unfinishedWork is the disruption of a job whose evicted pod nothing would run again.
func (d Drain) unfinishedWork(w *workload.Workload) *disruption {
	why := drain.WhyLost(w)
	if w.Kind == workload.Job && d.Cluster.JobsDenied {
		why = "Fitout may not read Jobs, and so cannot tell whether it has a retry left"
	}
	lost := plan.Warning("unfinished_work", w.String(), "%s is ended for good unless it finishes first: %s.", w, why)
	switch {
	case !d.Method.protects():
		return &disruption{Finding: lost.WithRemedy("Approve this once it has finished."), acceptedByApproval: true}
	case !d.waitsFor(w):
		return &disruption{Finding: d.Waivers.Waivable(lost), acceptedByApproval: true}
	}
	waits := plan.Warning("unfinished_work", w.String(),
		"%s is not evicted, since %s. The run waits for it to finish, and pauses after %s.", w, why, d.Timeout).
		WithRemedy("%s A waiver accepts its loss.", anyOf("approve this once it has finished", d.Hints.LongerTimeout))
	return &disruption{Finding: d.Waivers.Waivable(waits)}
}

// waitsFor tells whether the run lets a workload's pods finish, and never evicts them.
func (d Drain) waitsFor(w *workload.Workload) bool {
	return isLostIfEvicted(w) && d.Method.protects() && !d.Waivers.Waives("unfinished_work", w.String())
}

// isLostIfEvicted is true for a job that nothing would run again.
func isLostIfEvicted(w *workload.Workload) bool { return w.Finishes() && !w.HasSuccessors() }
