package podcheck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkBudgets finds the PodDisruptionBudgets that would refuse an eviction.
func (d Drain) checkBudgets() (findings []plan.Finding) {
	stuckPods, overlapping := map[*workload.Budget][]string{}, map[*workload.Budget]*workload.Budget{}
	for _, w := range d.moving() {
		if d.waitsFor(w) {
			continue
		}
		// A move ends a surge by scaling down, which two budgets do not forbid.
		isEvicted := !d.surges(w) || d.Method.isRoll()
		for _, pod := range w.ActiveOn(d.Leaving) {
			if len(pod.Budgets) > 1 && isEvicted {
				overlapping[pod.Budgets[0]] = pod.Budgets[1]
			}
			for _, budget := range pod.Budgets {
				if overlapping[budget] != nil || d.refuses(budget, w, pod) {
					stuckPods[budget] = append(stuckPods[budget], pod.Name)
				}
			}
		}
	}
	for budget, pods := range stuckPods {
		findings = append(findings, d.budgetFinding(budget, overlapping[budget], pods))
	}
	slices.SortFunc(findings, func(a, b plan.Finding) int { return cmp.Compare(a.Object, b.Object) })
	return findings
}

// refuses tells whether a budget would still refuse a pod's eviction when its turn comes.
func (d Drain) refuses(budget *workload.Budget, w *workload.Workload, pod *workload.Pod) bool {
	allowsAfterSurge := d.surges(w) && budget.Healthy+1 > budget.DesiredWith(1)
	// A budget that only waits for a pod to recover is no reason to plan again, since the run waits for it too.
	mayRecover := d.InRun && budget.Desired < budget.Expected
	return budget.Counted && !budget.Admits(pod) && !allowsAfterSurge && !mayRecover
}

// budgetFinding reports a budget that holds some pods. The other budget, if any, covers them too.
func (d Drain) budgetFinding(budget, other *workload.Budget, pods []string) plan.Finding {
	why := fmt.Sprintf("it demands %d healthy pods, and has %d", budget.Desired, budget.Healthy)
	if other != nil {
		why = fmt.Sprintf("%s covers them too, and Kubernetes evicts no pod that has two budgets", other)
	}
	finding := plan.Blocker("budget_allows_no_eviction", budget.String(), "%s allows no eviction of %s: %s.", budget, english.Some(pods), why).
		WithRemedy("Add a replica, fix the pods that are not ready, or change the budget.")
	if d.ForcedBy == "" || d.Method == GuardedRoll { // EKS would force its way past the guard too, so it is never asked to.
		return d.Waivers.Waivable(finding)
	}
	finding.Severity = plan.SeverityWarning
	finding.Message += " With " + d.ForcedBy + " they are deleted all the same."
	return finding
}
