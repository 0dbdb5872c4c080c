package drain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// GuardPrefix starts the name of a guard's budget.
const GuardPrefix = "fitout-guard-"

// GuardName is the value of workload.GuardLabel for a pool, whose own name may be no value of a label.
func GuardName(pool string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(pool))) }

func hasBudget(w *workload.Workload) bool {
	return slices.ContainsFunc(w.Active(), func(pod *workload.Pod) bool { return len(pod.Budgets) > 0 })
}

// WhyUnguarded says why EKS could evict all the ready pods of a workload at once, whatever a Guard does. It is empty if it could not.
func WhyUnguarded(s *workload.Snapshot, w *workload.Workload, nodes workload.NodeSet) string {
	if !w.Serves() || w.Surged || slices.ContainsFunc(w.Pods, func(p *workload.Pod) bool { return p.Ready && !nodes.Runs(p) }) {
		return ""
	}
	if !hasBudget(w) {
		if selectorFor(s, w) == nil {
			return "no label tells its pods from others, so it cannot be given a disruption budget"
		}
		return ""
	}
	covered, second := map[*workload.Budget]int{}, 0
	for _, pod := range w.Active() {
		for _, budget := range pod.Budgets {
			covered[budget]++
		}
	}
	reverter := cmp.Or(w.Autoscaler, w.GitOps)
	if w.CanSurge() && reverter == "" {
		second = 1
	}
	var names []string
	for budget, pods := range covered {
		if mayGo := budget.Expected + second - budget.DesiredWith(second); mayGo < max(pods, min(w.Size(), budget.Expected))+second {
			return ""
		}
		names = append(names, budget.String())
	}
	if w.CanSurge() && reverter != "" {
		return fmt.Sprintf("%s lets its only pod be evicted whenever %s takes the second replica away", slices.Min(names), reverter)
	}
	return slices.Min(names) + " lets all its pods be evicted at once, and a pod cannot have a second budget"
}

// selectorFor picks a workload's pods and no others. It is nil where their labels do not allow that.
func selectorFor(s *workload.Snapshot, w *workload.Workload) *metav1.LabelSelector {
	pods := w.Active()
	isolates := func(selector *metav1.LabelSelector) bool {
		others := lo.Filter(s.Select(workload.Selector(selector)), func(p *workload.Pod, _ int) bool { return p.Namespace == w.Namespace && !p.Terminating })
		return len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 && len(others) == len(pods)
	}
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	var differing []metav1.LabelSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(pods[0].Labels)) {
		var values []string
		for _, pod := range pods {
			if value, has := pod.Labels[key]; has {
				values = append(values, value)
			}
		}
		switch distinct := sets.List(sets.New(values...)); {
		case len(values) < len(pods):
		case len(distinct) == 1:
			selector.MatchLabels[key] = distinct[0]
		default:
			differing = append(differing, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: distinct})
		}
	}
	if isolates(selector) {
		return selector
	}
	// As in a rollout, whose pods have one of two hashes.
	selector.MatchExpressions = differing
	if isolates(selector) {
		return selector
	}
	return nil
}

func (d *decider) guardBudget(w *workload.Workload, selector *metav1.LabelSelector, minAvailable int) *policyv1.PodDisruptionBudget {
	budget := &policyv1.PodDisruptionBudget{
		TypeMeta: metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.Namespace, Name: fmt.Sprintf("%s%.6x", GuardPrefix, sha256.Sum256([]byte(d.Pool+" "+w.String()))),
			Labels:      map[string]string{workload.GuardLabel: GuardName(d.Pool), "app.kubernetes.io/managed-by": "fitout"},
			Annotations: map[string]string{"kubernetes.io/description": fmt.Sprintf("Guards %s while the nodes of %s are replaced.", w, d.Pool)},
		},
		Spec: policyv1.PodDisruptionBudgetSpec{Selector: selector, MinAvailable: new(intstr.FromInt(minAvailable))},
	}
	if w.Serves() { // A broken pod would hold up its node, and serves nothing.
		budget.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	}
	return budget
}

// budgetOps deletes before it writes, so that no pod has two budgets in between.
func (d *decider) budgetOps(wanted []*policyv1.PodDisruptionBudget) []op {
	unwanted := map[string]*workload.Budget{}
	for _, budget := range d.guardBudgets {
		unwanted[budget.Namespace+"/"+budget.Name] = budget
	}
	var drops, puts []op
	for _, budget := range wanted {
		name := budget.Namespace + "/" + budget.Name
		if live := unwanted[name]; live == nil {
			puts = append(puts, putBudget{budget, 0})
		} else if !equality.Semantic.DeepEqual(live.Spec, budget.Spec) {
			puts = append(puts, putBudget{budget, live.Generation})
		}
		delete(unwanted, name)
	}
	for _, name := range slices.Sorted(maps.Keys(unwanted)) {
		drops = append(drops, dropBudget{unwanted[name]})
	}
	return append(drops, puts...)
}

// dropGuardBudgets is also a move's first phase, since a guard that was cut short would hold it up.
func (d *decider) dropGuardBudgets() action { return action{ops: d.budgetOps(nil)} }
