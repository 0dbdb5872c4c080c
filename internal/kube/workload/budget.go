package workload

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// GuardLabel marks a budget that Fitout has made for the time of a rolling update. Its value stands for the pool.
const GuardLabel = "fitout/guard"

// Budget is a PodDisruptionBudget.
type Budget struct {
	Namespace, Name                     string
	UID                                 types.UID
	Generation                          int64
	Allowed, Healthy, Desired, Expected int
	// Ready counts its ready pods in the snapshot. Healthy can stay behind that for good where another budget covers the same pods.
	Ready int
	// Counted is false until its status is that of its present spec.
	Counted bool
	// Guard is the value of its GuardLabel.
	Guard string
	Spec  policyv1.PodDisruptionBudgetSpec
}

func budgetOf(live *policyv1.PodDisruptionBudget) *Budget {
	status := live.Status
	return &Budget{
		Namespace: live.Namespace, Name: live.Name, UID: live.UID, Generation: live.Generation,
		Counted: status.ObservedGeneration >= live.Generation, Guard: live.Labels[GuardLabel], Spec: live.Spec,
		Allowed: int(status.DisruptionsAllowed), Healthy: int(status.CurrentHealthy), Desired: int(status.DesiredHealthy), Expected: int(status.ExpectedPods),
	}
}

func (b *Budget) String() string { return "PodDisruptionBudget/" + b.Namespace + "/" + b.Name }

// Admits tells whether the API server would now evict a pod under the budget.
func (b *Budget) Admits(pod *Pod) bool {
	policy := b.Spec.UnhealthyPodEvictionPolicy
	alwaysAllows := policy != nil && *policy == policyv1.AlwaysAllow
	return b.Counted && b.Allowed > 0 || !pod.Running || !pod.Ready && (alwaysAllows || b.Healthy >= b.Desired && b.Desired > 0)
}

// DesiredWith is how many healthy pods it would demand if it covered some more.
func (b *Budget) DesiredWith(more int) int {
	expected := b.Expected + more
	if b.Spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MaxUnavailable, expected, true) // The API server has checked it.
		return max(expected-unavailable, 0)
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MinAvailable, expected, true) // It fails only for none, which demands none.
	return available
}

// TakeGuardBudgets returns the budgets of one guard. The snapshot's pods are left with the others.
func (s *Snapshot) TakeGuardBudgets(guard string) []*Budget {
	isGuards := func(budget *Budget) bool { return budget.Guard == guard }
	for _, w := range s.Workloads {
		for _, pod := range w.Pods {
			pod.Budgets = slices.DeleteFunc(pod.Budgets, isGuards)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.guardBudgets), func(budget *Budget) bool { return !isGuards(budget) })
}
