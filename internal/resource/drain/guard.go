package drain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// Guard implements eks.RollGuard for the one group of From. EKS chooses which node to drain, and respects nothing but budgets.
// So a single Deployment has two replicas throughout, and a workload with no budget gets one that says what the rule allows.
type Guard struct {
	Kube *kube.Cluster
	Run  plan.Run
	Settings
}

// Fields implements eks.RollGuard.
func (g Guard) Fields() plan.Fields {
	fields := plan.Fields{"guard": "second replicas and disruption budgets, until the update is over"}
	g.showDisrupts(fields)
	return fields
}

// nextGuard is to a guard what nextMove is to a move.
func nextGuard(s Settings, found facts, roll eks.RollStage, before plan.Progress) (action, *plan.Progress) {
	d := newDecider(s, found, before)
	d.isGuard = true
	group := d.from
	var next action
	switch roll {
	case eks.RollDue:
		d.memo.Old = group.Names()
		next = firstOf(d.finishPausing, d.stopBeforeRoll, func() action { return d.refuseNewGap(d.whyExposed) }, d.awaitWork, d.setUpGuard)
		if !next.isPending() { // EKS is about to be told to begin.
			next.uninterruptible = true
		}
	case eks.RollUnderway:
		if len(d.memo.Old) == 0 { // An earlier request began the update.
			d.memo.Old = lo.Filter(group, func(node *corev1.Node, _ int) bool { return node.Spec.Unschedulable }).Names()
		}
		d.from, d.to = group.Named(d.memo.Old), group
		next = d.maintainGuard(group)
	case eks.RollStopped:
		next = d.undoChanges()
	case eks.RollDone:
		next = firstOf(d.undoChanges, d.awaitPods)
	}
	return next, d.guardProgress(next, roll, group)
}

func (d *decider) stopBeforeRoll() action {
	if !d.stopping {
		return action{}
	}
	return d.undoAndPause("it stops before the update")
}

// awaitWork waits for the work that was running when the wait began. Later work gets a budget, and the time that EKS gives a node.
func (d *decider) awaitWork() action {
	if d.stage == stageGuard {
		return action{}
	}
	waited := d.enterStage(stageWork)
	for _, w := range d.movingOn(d.from) {
		for _, pod := range w.ActiveOn(d.from) {
			if !d.mustFinish(w) || pod.Created.After(d.memo.Since) {
				continue
			}
			if waited >= d.DrainTimeout {
				return d.giveUp(overdue(waited, whyMustFinish(w, pod)))
			}
			return action{waiting: whyMustFinish(w, pod)}
		}
	}
	return action{}
}

// setUpGuard has nothing to do once EKS could evict any pod at any time.
func (d *decider) setUpGuard() action {
	waited := d.enterStage(stageGuard)
	moving := d.movingOn(d.from)
	for _, w := range moving {
		if d.wantsSurge(w) && d.wasScaledBack(w) {
			return d.giveUp(whyScaledBack(w))
		}
	}
	if ops, _ := d.guardOps(moving); len(ops) > 0 {
		return action{ops: ops, uninterruptible: true}
	}
	for _, w := range moving {
		if why := whySurgeUnsettled(w); why != "" && waited > d.ReadyTimeout {
			return d.giveUp(overdue(waited, why))
		} else if why != "" {
			return action{waiting: why, uninterruptible: true}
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
		return w.String() + " has yet to get a second pod ready" + unreadyDetail(w)
	}
	for _, budget := range active[0].Budgets {
		if budget.Expected < 2 {
			return fmt.Sprintf("%s has yet to count the second pod of %s", budget, w)
		}
	}
	return ""
}

// maintainGuard goes on whatever the run has been asked, since EKS cannot be stopped.
func (d *decider) maintainGuard(group workload.NodeSet) action {
	d.enterStage(stageRoll)
	// EKS also drains new nodes as it scales the group back, and an evicted pod's successor may have no node yet.
	guarded := lo.Filter(d.Workloads, func(w *workload.Workload, _ int) bool {
		_, hasBaseline := d.memo.Baselines[w.String()]
		return w.Moves() && len(w.Active()) > 0 && (hasBaseline || len(w.ActiveOn(group)) > 0)
	})
	ops, held := d.guardOps(guarded)
	ops = append(ops, d.setLabelsAside()...)
	if len(ops) > 0 {
		return action{ops: ops, uninterruptible: true}
	}
	waiting := "EKS is updating it"
	if held != "" {
		waiting += ", and " + held
	}
	return action{waiting: waiting, uninterruptible: true}
}

func (d *decider) isRolling() bool { return d.stage == stageRoll || d.isDrifting }

// During the update a surge that is undone, as by a deployment, is made again. This keeps that from becoming a tug of war.
const minSurgeInterval = 30 * time.Second

// guardOps lists the surges and budgets that are missing. It also describes the first workload whose pods may not be evicted for now.
func (d *decider) guardOps(workloads []*workload.Workload) (ops []op, held string) {
	surgesAgain := d.now.Sub(d.memo.LastSurge) > minSurgeInterval
	var wanted []*policyv1.PodDisruptionBudget
	for _, w := range workloads {
		d.recordBaseline(w)
		if w.Size() != 1 {
			delete(d.memo.Surged, w.String()) // Its owner has scaled it.
		}
		switch {
		case d.wantsSurge(w) && d.wasScaledBack(w) && !surgesAgain:
			held = cmp.Or(held, w.String()+" has been scaled back to one replica")
		case d.wantsSurge(w):
			ops, d.memo.LastSurge = append(ops, d.scaleUp(w)), d.now
		case d.whyGap(w) != "" && !d.isDisruptionApproved(w) && len(w.ActiveOn(d.from)) > 0:
			held = cmp.Or(held, w.String()+" would have a gap that the plan does not name")
		}
		if hasBudget(w) || !w.Serves() && !d.mustFinish(w) {
			continue
		}
		minAvailable := d.minReady(w)
		// Until there are new nodes, no pod has anywhere to go. A surged one needs nowhere.
		if why := d.whyHeld(w); !w.Surged && !d.wantsSurge(w) && (why != "" || !d.isRolling()) {
			minAvailable, held = max(len(w.Active()), w.Size())+1, cmp.Or(held, why)
		}
		if selector := selectorFor(d.Snapshot, w); selector != nil {
			wanted = append(wanted, d.guardBudget(w, selector, minAvailable))
		}
	}
	return append(d.budgetOps(wanted), ops...), held
}

func (d *decider) wantsSurge(w *workload.Workload) bool {
	// Only the new nodes show whether a gap that the plan names can be avoided after all.
	return w.CanSurge() && !w.Surged && w.Ready() > 0 && !d.mayHaveGap(w) && (d.isRolling() || !d.isDisruptionApproved(w))
}

// whyHeld applies the parts of the rule that a budget cannot say.
func (d *decider) whyHeld(w *workload.Workload) string {
	if d.mustFinish(w) {
		return whyMustFinish(w, w.Active()[0])
	}
	for _, pod := range w.ActiveOn(d.from) {
		if held := d.holdForNode(w, pod); held.reason != noHold {
			return held.why
		}
	}
	return ""
}

func (d *decider) whyExposed(w *workload.Workload) string {
	return cmp.Or(d.whyGap(w), WhyUnguarded(d.Snapshot, w, d.from))
}
