package drain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// Guard implements eks.RollGuard for the one group of From. EKS chooses which node to drain, and heeds nothing but budgets.
// So a single Deployment has two replicas throughout, and a workload with no budget gets one that says what the rule allows.
type Guard struct {
	Kube *kube.Cluster
	Run  plan.Run
	Settings
}

// Fields implements eks.RollGuard.
func (g Guard) Fields() plan.Fields {
	fields := plan.Fields{"guard": "second replicas and disruption budgets, until the update is over"}
	fields.SetIfAny("disrupts", strings.Join(g.Disrupts, ", "))
	return fields
}

// nextGuard is to a guard what nextMove is to a move.
func nextGuard(s Settings, found facts, roll eks.RollStage, before plan.Progress) (action, *plan.Progress) {
	l := newLook(s, found, before)
	l.guards = true
	group := l.from
	var next action
	switch roll {
	case eks.RollDue:
		l.memo.Old = group.Names()
		next = firstOf(l.goOnHalting, l.stopBeforeRoll, func() action { return l.refuseNewGap(l.whyExposed) }, l.awaitWork, l.raiseGuard)
		if !next.isAny() { // EKS is about to be told to begin.
			next.midWay = true
		}
	case eks.RollUnderway:
		if len(l.memo.Old) == 0 { // An earlier request began the update.
			l.memo.Old = lo.Filter(group, func(node *corev1.Node, _ int) bool { return node.Spec.Unschedulable }).Names()
		}
		l.from, l.to = group.Named(l.memo.Old), group
		next = l.keepGuard(group)
	case eks.RollStopped:
		next = l.putBack()
	case eks.RollDone:
		next = firstOf(l.putBack, l.awaitPods)
	}
	return next, l.guardProgress(next, roll, group)
}

func (l *look) stopBeforeRoll() action {
	if !l.stopping {
		return action{}
	}
	return l.windDown("it stops before the update")
}

// awaitWork waits for the work that was running when the wait began. Later work gets a budget, and the time that EKS gives a node.
func (l *look) awaitWork() action {
	if l.stage == stageGuard {
		return action{}
	}
	waited := l.enter(stageWork)
	for _, w := range l.movingOn(l.from) {
		for _, pod := range w.ActiveOn(l.from) {
			if !l.isAwaited(w) || pod.Created.After(l.memo.Since) {
				continue
			}
			if waited >= l.DrainTimeout {
				return l.giveUp(overdue(waited, whyAwaited(w, pod)))
			}
			return action{waiting: whyAwaited(w, pod)}
		}
	}
	return action{}
}

// raiseGuard has nothing to do once EKS could evict any pod at any time.
func (l *look) raiseGuard() action {
	waited := l.enter(stageGuard)
	moving := l.movingOn(l.from)
	for _, w := range moving {
		if l.wantsSurge(w) && l.wasScaledBack(w) {
			return l.giveUp(whyScaledBack(w))
		}
	}
	if ops, _ := l.guardOps(moving); len(ops) > 0 {
		return action{ops: ops, midWay: true}
	}
	for _, w := range moving {
		if why := whySurgeUnsettled(w); why != "" && waited > l.ReadyTimeout {
			return l.giveUp(overdue(waited, why))
		} else if why != "" {
			return action{waiting: why, midWay: true}
		}
	}
	return action{}
}

// whySurgeUnsettled gives whatever would undo a surge the time to show. A second pod with no room waits for EKS's new nodes.
func whySurgeUnsettled(w *workload.Workload) string {
	if !w.Surged {
		return ""
	}
	active := w.Active()
	if len(active) < 2 || slices.ContainsFunc(active, func(p *workload.Pod) bool { return !p.Ready && p.Node != "" }) {
		return w.String() + " has yet to get a second pod ready" + troubleOf(w)
	}
	for _, budget := range active[0].Budgets {
		if budget.Expected < 2 {
			return fmt.Sprintf("%s has yet to count the second pod of %s", budget, w)
		}
	}
	return ""
}

// keepGuard goes on whatever the run has been asked, since EKS cannot be stopped.
func (l *look) keepGuard(group workload.NodeSet) action {
	l.enter(stageRoll)
	// EKS also drains new nodes as it scales the group back, and an evicted pod's successor may have no node yet.
	guarded := lo.Filter(l.Workloads, func(w *workload.Workload, _ int) bool {
		_, isTouched := l.memo.Touched[w.String()]
		return w.Moves() && len(w.Active()) > 0 && (isTouched || len(w.ActiveOn(group)) > 0)
	})
	ops, held := l.guardOps(guarded)
	ops = append(ops, l.setLabelsAside()...)
	if len(ops) > 0 {
		return action{ops: ops, midWay: true}
	}
	waiting := "EKS is updating it"
	if held != "" {
		waiting += ", and " + held
	}
	return action{waiting: waiting, midWay: true}
}

func (l *look) isRolling() bool { return l.stage == stageRoll }

// During the update a surge that is undone, as by a deployment, is made again. This keeps that from becoming a tug of war.
const betweenSurges = 30 * time.Second

// guardOps also tells of the first workload whose pods may not be evicted for now.
func (l *look) guardOps(workloads []*workload.Workload) (ops []op, held string) {
	surgesAgain := l.now.Sub(l.memo.Raised) > betweenSurges
	var wanted []*policyv1.PodDisruptionBudget
	for _, w := range workloads {
		l.touch(w)
		if w.Size() != 1 {
			delete(l.memo.Surged, w.String()) // Its owner has scaled it.
		}
		switch {
		case l.wantsSurge(w) && l.wasScaledBack(w) && !surgesAgain:
			held = cmp.Or(held, w.String()+" has been scaled back to one replica")
		case l.wantsSurge(w):
			ops, l.memo.Raised = append(ops, l.raise(w)), l.now
		case l.whyGap(w) != "" && !l.isNamed(w) && len(w.ActiveOn(l.from)) > 0:
			held = cmp.Or(held, w.String()+" would have a gap that the plan does not name")
		}
		if hasBudget(w) || !w.Serves() && !l.isAwaited(w) {
			continue
		}
		minAvailable := l.keeps(w)
		// Until there are new nodes, no pod has anywhere to go. A surged one needs nowhere.
		if why := l.whyHeld(w); !w.Surged && !l.wantsSurge(w) && (why != "" || !l.isRolling()) {
			minAvailable, held = max(len(w.Active()), w.Size())+1, cmp.Or(held, why)
		}
		if selector := selectorFor(l.Snapshot, w); selector != nil {
			wanted = append(wanted, l.guardBudget(w, selector, minAvailable))
		}
	}
	return append(l.budgetOps(wanted), ops...), held
}

func (l *look) wantsSurge(w *workload.Workload) bool {
	// Only the new nodes show whether a gap that the plan names can be avoided after all.
	return w.CanSurge() && !w.Surged && w.Ready() > 0 && !l.mayHaveGap(w) && (l.isRolling() || !l.isNamed(w))
}

// whyHeld applies the parts of the rule that a budget cannot say.
func (l *look) whyHeld(w *workload.Workload) string {
	if l.isAwaited(w) {
		return whyAwaited(w, w.Active()[0])
	}
	for _, pod := range w.ActiveOn(l.from) {
		if held := l.lackOfNode(w, pod); held.reason != noHold {
			return held.why
		}
	}
	return ""
}

func (l *look) whyExposed(w *workload.Workload) string {
	return cmp.Or(l.whyGap(w), WhyUnguarded(l.Snapshot, w, l.from))
}
