package drain

import (
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// action is what a look leads to. The zero action says that nothing is left to do.
type action struct {
	ops     []op
	waiting string
	halt    plan.Halt
	// stale is a blocker, for which the request is planned and approved again.
	stale  *plan.Finding
	midWay bool
}

func (a action) isAny() bool { return len(a.ops) > 0 || a.waiting != "" }

// firstOf takes the first phase that has something to do.
func firstOf(phases ...func() action) action {
	for _, phase := range phases {
		if next := phase(); next.isAny() {
			return next
		}
	}
	return action{}
}

// op is one change that a look has decided on.
type op interface {
	write(on clients) plan.Write
}

// endPod evicts or deletes a pod. A look is a moment old by then, so the write holds only while the reason for it does.
type endPod struct {
	// pod is as it was seen.
	pod     workload.Pod
	deletes bool
	// witness, if set, is another pod of the workload that has to be ready still.
	witness *workload.Pod
}

// scale holds only for the Deployment as it was seen.
type scale struct {
	w        *workload.Workload
	replicas int
}

// letGo gives up a Deployment's replicas, which would otherwise be a conflict for whoever next applies another number.
type letGo struct{ w *workload.Workload }

// markToGo makes a pod the first that its ReplicaSet would remove, of those that are ready.
type markToGo struct{ pod *workload.Pod }

// resize gives a node group more nodes.
type resize struct {
	group string
	size  int
}

// putBudget makes a guard's budget, or changes the one that is there.
type putBudget struct {
	budget *policyv1.PodDisruptionBudget
	// over is the generation of that one, or 0.
	over int64
}

// dropBudget deletes a guard's budget.
type dropBudget struct{ budget *workload.Budget }
