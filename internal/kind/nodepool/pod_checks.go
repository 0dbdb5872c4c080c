package nodepool

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

func (d *design) checkPods(ctx context.Context) error {
	d.summarise()
	s := d.survey
	if s == nil {
		d.checkUnseenPods()
		return nil
	}
	if d.checkPlacement(s); !d.restartsNodes() {
		return nil
	}
	for _, harm := range d.harms() {
		d.Report(harm.Finding)
	}
	for _, w := range s.moving() {
		d.checkSurge(w)
		d.checkEviction(s, w)
	}
	d.checkBudgets(s)
	if d.Spec == nil || d.change < rolling || d.base == nil {
		return nil
	}
	if err := d.checkPodIdentityUsers(ctx, s); err != nil {
		return err
	}
	return d.checkMetadataUsers(ctx, s)
}

// checkUnseenPods is for a spec that keeps Fitout out of the cluster.
func (d *design) checkUnseenPods() {
	if d.change == rolling && d.spec.Strategy != byBareRoll && d.base.size() > 0 {
		d.Report(plan.Blocker("needs_kubernetes", "manage_kubernetes", "This restarts the group's nodes, and keeping their pods serving takes the cluster's Kubernetes API.").
			WithRemedy("Set manage_kubernetes to true. Or set strategy to rolling, which leaves the pods to EKS and their disruption budgets."))
	}
	if d.restartsNodes() || d.narrowsScheduling() {
		d.Report(plan.Skipped("manage_kubernetes", "the pods' credentials, budgets and placement", kit.NotLookingInside).
			WithRemedy("Check them yourself, or set manage_kubernetes to true."))
	}
}

// protects tells whether Fitout has a say in when each pod goes.
func (d *design) protects() bool { return d.change != rolling || d.guarded }

func (d *design) checkSurge(w *workload.Workload) {
	outcome := "the run pauses"
	if d.guarded {
		outcome = "the update is held up, and EKS may give it up"
	}
	switch {
	case !d.protects() || !w.CanSurge():
	case w.Autoscaler != "":
		d.Report(plan.Warning("surge_may_be_undone", w.String(), "%s gets a second replica while it moves. If the HorizontalPodAutoscaler %s undoes that, %s.", w, w.Autoscaler, outcome).
			WithRemedy("Set its minReplicas to 2."))
	case w.GitOps != "":
		d.Report(plan.Warning("surge_may_be_undone", w.String(), "%s gets a second replica while it moves. If %s undoes that, %s.", w, w.GitOps, outcome).
			WithRemedy("Give it two replicas in Git, or suspend its sync during the run."))
	}
}

// checkEviction finds what is awkward about evicting a workload's pods, short of a gap.
func (d *design) checkEviction(s *survey, w *workload.Workload) {
	pods := w.ActiveOn(s.leaving)
	if i := slices.IndexFunc(pods, func(p *workload.Pod) bool { return p.Protection != "" }); i >= 0 && (w.HasSuccessors() || !w.Finishes()) {
		when := "Its pods are evicted all the same, after all others."
		if d.change == rolling {
			when = "EKS evicts its pods all the same, in no particular order."
		}
		d.Report(plan.Warning("do_not_evict", w.String(), "%s asks not to be evicted, with %s. %s", w, pods[i].Protection, when).WithRemedy(chooseATime).TransientIf(!w.Serves()))
	}
	if d.protects() && w.Serves() && w.Size() > 1 && w.Ready() == 1 && slices.ContainsFunc(pods, func(p *workload.Pod) bool { return p.Ready }) {
		d.Report(plan.Warning("short_of_pods", w.String(), "%s has one of its %d pods ready. The run never takes the last, and stops unless another becomes ready.", w, w.Size()).
			WithRemedy("Fix the others, or scale it to one.").TransientIf(true))
	}
	var local []string
	for _, volume := range w.Sample.Spec.Volumes {
		if volume.HostPath != nil || volume.EmptyDir != nil && volume.EmptyDir.Medium != corev1.StorageMediumMemory {
			local = append(local, volume.Name)
		}
	}
	if len(local) > 0 && (w.HasSuccessors() || !w.Finishes()) {
		d.Report(plan.Warning("local_data_lost", w.String(), "%s loses what it keeps on the node, in %s.", w, english.Some(local)).
			WithRemedy("Make sure that this is only a cache.").TransientIf(!w.Serves()))
	}
	if w.Serves() && w.IgnoresCordon() {
		d.reportWaivable(plan.Blocker("ignores_cordon", w.String(), "%s tolerates the taint %s, so its pods could be put back on the old nodes.", w, corev1.TaintNodeUnschedulable).
			WithRemedy("Give it tolerations only for the taints that it needs."))
	}
}

func (d *design) checkBudgets(s *survey) {
	kept, overlapping := map[*workload.Budget][]string{}, map[*workload.Budget]*workload.Budget{}
	for _, w := range s.moving() {
		if !w.HasSuccessors() && w.Finishes() && d.protects() && !d.Waives("unfinished_work", w.String()) {
			continue // It is waited for.
		}
		surges := d.protects() && w.CanSurge()
		for _, pod := range w.ActiveOn(s.leaving) {
			// A move ends a surge by scaling down, which two budgets do not forbid.
			if len(pod.Budgets) > 1 && (!surges || d.change == rolling) {
				overlapping[pod.Budgets[0]] = pod.Budgets[1]
			}
			for _, budget := range pod.Budgets {
				sparesOne := surges && budget.Healthy+1 > budget.DesiredWith(1)
				// A budget that waits for a pod to recover is the run's to wait for.
				passing := d.Run.InProgress() && budget.Desired < budget.Expected
				if budget.Counted && !budget.Admits(pod) && !sparesOne && !passing || overlapping[budget] != nil {
					kept[budget] = append(kept[budget], pod.Name)
				}
			}
		}
	}
	for budget, pods := range kept {
		why := fmt.Sprintf("it demands %d healthy pods, and has %d", budget.Desired, budget.Healthy)
		if other := overlapping[budget]; other != nil {
			why = fmt.Sprintf("%s covers them too, and Kubernetes evicts no pod that has two budgets", other)
		}
		finding := plan.Blocker("budget_allows_no_eviction", budget.String(), "%s allows no eviction of %s: %s.", budget, english.Some(pods), why).
			WithRemedy("Add a replica, fix the pods that are not ready, or change the budget.")
		if d.spec.Force && !d.guarded {
			finding.Severity, finding.Message = plan.SeverityWarning, finding.Message+" With force_evictions they are deleted all the same."
			d.Report(finding)
		} else {
			d.reportWaivable(finding)
		}
	}
}
