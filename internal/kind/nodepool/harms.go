package nodepool

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

const chooseATime = "Approve this at a time when that does no harm."

// harm is a warning of a workload's gap, or of work that its eviction would lose.
type harm struct {
	plan.Finding
	// isAccepted says that an approval of the plan lets the run do it. Otherwise the run waits.
	isAccepted bool
}

func (d *design) harms() (harms []harm) {
	if d.survey == nil {
		return nil
	}
	for _, w := range d.survey.moving() {
		if found, harmed := d.harmTo(w); harmed {
			found.Transient = !w.Serves()
			harms = append(harms, found)
		}
	}
	return harms
}

func (d *design) harmTo(w *workload.Workload) (_ harm, harmed bool) {
	gap := func(why, remedy string) (harm, bool) {
		return harm{plan.Warning("moves_with_gap", w.String(), "%s cannot move without a gap: %s.", w, why).WithRemedy("%s", remedy), true}, true
	}
	s := d.survey
	switch {
	case w.Retries:
		restart, _ := gap("its pods are ended, and their work starts again", "Approve this once it has finished.")
		restart.isAccepted = false // It may have used its last retry by then.
		return restart, true
	case w.Finishes():
		return d.unfinishedWork(w), true
	case w.Kind == workload.BarePod:
		return gap("no controller will make it again, so it ends for good", "Put it into a Deployment, or make it again afterwards.")
	case !d.protects() && w.Size() == 1:
		return gap("it has one pod, which EKS evicts before there is another", "Leave strategy out, or give it a second replica.")
	case !d.protects() && !slices.ContainsFunc(w.Active(), func(p *workload.Pod) bool { return len(p.Budgets) > 0 || !s.leaving.Runs(p) }):
		return gap("it has no disruption budget, so EKS may evict its pods before any successor is ready", "Leave strategy out, or give it a budget.")
	case drain.WhyGap(w) != "" && w.Kind != workload.Deployment:
		return gap(drain.WhyGap(w), "Give it a second replica. Or: "+chooseATime)
	case drain.WhyGap(w) != "":
		return gap(drain.WhyGap(w), chooseATime)
	case s.placed != nil && drain.ForbidsSecondPod(s.placed, w):
		return gap(drain.WhyNoSecondPod(s.placed, w), chooseATime)
	case d.change == rolling:
		if why := drain.WhyUnguarded(s.Snapshot, w, s.leaving); why != "" {
			return gap(why, "Give it a budget that keeps a pod, or set strategy to replace.")
		}
	}
	return harm{}, false
}

// unfinishedWork is for a job whose evicted pod nothing would run again.
func (d *design) unfinishedWork(w *workload.Workload) harm {
	why := drain.WhyLost(w)
	if w.Kind == workload.Job && d.survey.JobsDenied {
		why = "Fitout may not read Jobs, and so cannot tell whether it has a retry left"
	}
	if !d.protects() {
		return harm{plan.Warning("unfinished_work", w.String(), "%s is ended for good unless it finishes first: %s.", w, why).WithRemedy("Approve this once it has finished."), true}
	}
	if d.Waives("unfinished_work", w.String()) {
		return harm{d.Waivable(plan.Warning("unfinished_work", w.String(), "%s is ended for good unless it finishes first: %s.", w, why)), true}
	}
	waits := plan.Warning("unfinished_work", w.String(), "%s is not evicted, since %s. The run waits for it to finish, and pauses after %s.", w, why, d.spec.DrainTimeout)
	return harm{d.Waivable(waits.WithRemedy("Approve this once it has finished, or raise drain_timeout. A waiver accepts its loss.")), false}
}
