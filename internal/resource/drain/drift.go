package drain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// DriftType is the type in a Drift's key.
const DriftType = "kube.karpenter-drift"

// DriftName is the Pool of a Drift's settings. A later run finds the guard by it, so it cannot change.
const DriftName = "Karpenter"

// Karpenter may act on budgets that it has read just before they were closed.
const settlingTime = 3 * time.Second

// Drift lets Karpenter replace the nodes that lack the Version, at the pace of their pools' budgets, and guards their workloads as a Guard does.
// It stops Karpenter again before it takes the guard down, whether it is done or stops. It is plan.OneShot.
type Drift struct {
	Kube *kube.Cluster
	Run  plan.Run
	Settings
	// GoesFirst says that the control plane still has a newer version. Only newer nodes are replaced then, in the pools that allow it.
	GoesFirst bool
}

// Key implements plan.Resource.
func (r Drift) Key() plan.Key { return plan.NewKey(DriftType, "nodes") }

// Effects implements plan.EffectDeclarer.
func (Drift) Effects(plan.Step) plan.Effects { return plan.Effects{plan.RestartsNodes} }

// Outdated lists the pools that a Drift opens, and those of their nodes that have to go.
func Outdated(state karpenter.State, nodes []*corev1.Node, version string, goesFirst bool) (pools []*karpenter.NodePool, old workload.NodeSet) {
	pools = state.SelfRun()
	if goesFirst {
		pools, _ = state.GoFirst()
	}
	return pools, lo.Filter(karpenter.NodesIn(nodes, pools...), func(node *corev1.Node, _ int) bool {
		lead := kube.KubeletLead(node, version)
		return lead > 0 || lead < 0 && !goesFirst
	})
}

// holdEdit changes the hold on Karpenter.
type holdEdit struct{ karpenter.Edit }

// drift is a decider for a Drift. Its from has every node that Karpenter may take, also for another reason than its version.
type drift struct {
	*decider
	pools []*karpenter.NodePool
	old   workload.NodeSet
}

// nextDrift is to a Drift what nextMove is to a Move.
func nextDrift(s Settings, goesFirst bool, found facts, before plan.Progress) (action, *plan.Progress) {
	d := drift{decider: newDecider(s, found, before)}
	d.pools, d.old = Outdated(d.karpenter, d.Nodes, s.Version, goesFirst)
	drifted := lo.FilterMap(d.karpenter.Claims, func(claim *karpenter.NodeClaim, _ int) (string, bool) {
		return claim.Status.NodeName, claim.Is(karpenter.Drifted)
	})
	d.isGuard, d.to = true, karpenter.NodesIn(d.Nodes, d.pools...)
	d.from, d.memo.Old = d.old.With(d.to.Named(drifted)), lo.Union(d.memo.Old, d.old.Names())
	d.isDrifting = d.memo.Opened

	var next action
	switch coming := d.whyOldNodesCome(); {
	case d.stopping || d.alarm != "" || d.memo.Pausing != "":
		next = d.stop(cmp.Or(d.memo.Pausing, d.alarm, "it stops between nodes."))
	case len(d.old) > 0:
		next = firstOf(d.prepare, d.replace)
	case coming != "" && d.enterStage(driftStage(0)) > d.DrainTimeout:
		next = d.stop(overdue(d.DrainTimeout, coming))
	case coming != "":
		next = firstOf(d.keepGuard, func() action { return action{waiting: coming, uninterruptible: d.memo.Opened} })
	default:
		next = firstOf(d.windDown, d.awaitPods)
	}
	return next, d.guardProgress(next, lo.Ternary(d.memo.Opened, eks.RollUnderway, eks.RollStopped), d.to)
}

// whyOldNodesCome tells of a node of another version that is on its way, or that the next pod would get.
func (d drift) whyOldNodesCome() string {
	for _, pool := range d.pools {
		class := d.karpenter.ClassOf(pool)
		if class == nil {
			continue
		}
		if class.FollowsCluster() && d.karpenter.LacksImageFor(class, d.Version, d.Nodes) {
			return fmt.Sprintf("Karpenter has yet to find images of Kubernetes %s for the EC2NodeClass %s", d.Version, class.Name)
		}
		for _, claim := range d.karpenter.ClaimsOf(pool.Name) {
			if image := claim.Status.ImageID; image != "" && !class.HasImage(image) && !d.Nodes.Has(claim.Status.NodeName) {
				return "the NodeClaim " + claim.Name + " has an earlier image, and has yet to join"
			}
		}
	}
	return ""
}

// edit applies to each pool.
func (d drift) edit(edits func(*karpenter.NodePool) []karpenter.Edit) action {
	var ops []op
	for _, pool := range d.pools {
		for _, edit := range edits(pool) {
			ops = append(ops, holdEdit{edit})
		}
	}
	return action{ops: ops, uninterruptible: true}
}

func (d drift) stopDrift(guarded bool) action {
	return d.edit(func(pool *karpenter.NodePool) []karpenter.Edit { return d.karpenter.StopDrift(pool, d.Nodes, guarded) })
}

// prepare has nothing to do once Karpenter could evict any pod at any time. The guard does not go up for nodes that could not go.
func (d drift) prepare() action {
	if d.memo.Opened {
		return action{}
	}
	if why, isCertain := d.whyStalled(); isCertain {
		return d.stop(why + ".")
	}
	return firstOf(func() action { return d.refuseNewGap(d.whyExposed) }, func() action { return d.stopDrift(true) }, d.setUpGuard)
}

// replace opens the pools, and waits for their old nodes to go.
func (d drift) replace() action {
	d.memo.Opened, d.isDrifting = true, true
	waited := d.enterStage(driftStage(len(d.old)))
	open := func() action {
		return d.edit(func(pool *karpenter.NodePool) []karpenter.Edit { return d.karpenter.AllowDrift(pool, d.Nodes) })
	}
	if next := firstOf(d.keepGuard, open); next.isPending() {
		return next
	}
	why, isCertain := d.whyStalled()
	if isCertain || waited > d.DrainTimeout {
		return d.stop(overdue(waited, why))
	}
	return action{waiting: why, uninterruptible: true}
}

// keepGuard also covers the workloads that have come since it went up, and those whose evicted pods have no node yet.
func (d drift) keepGuard() action {
	if !d.memo.Opened {
		return action{}
	}
	ops, _ := d.guardOps(lo.Filter(d.Workloads, func(w *workload.Workload, _ int) bool {
		return w.Moves() && len(w.Active()) > 0 && (lo.HasKey(d.memo.Baselines, w.String()) || len(w.ActiveOn(d.from)) > 0)
	}))
	return action{ops: ops, uninterruptible: true}
}

// stop winds down, and then pauses.
func (d drift) stop(why string) action {
	d.memo.Pausing = why
	if next := d.windDown(); next.isPending() {
		return next
	}
	return d.undoAndPause(why)
}

// windDown stops Karpenter, waits for the nodes that it has begun with, and takes the guard down. The guard stays for a node that does not go.
func (d drift) windDown() action {
	if d.memo.Opened || len(d.guardBudgets) > 0 {
		if next := firstOf(func() action { return d.stopDrift(true) }, d.keepGuard, d.settle); next.isPending() {
			return next
		}
		d.memo.Opened = false
	}
	return firstOf(d.undoChanges, func() action {
		return d.edit(func(pool *karpenter.NodePool) []karpenter.Edit {
			if hold, _ := karpenter.HoldOn(pool); !hold.Guarded {
				return nil
			}
			return d.karpenter.StopDrift(pool, d.Nodes, false)
		})
	})
}

func (d drift) settle() action {
	waited := d.enterStage(stageSettle)
	node, isGoing := lo.Find(d.from, isDisrupted)
	switch {
	case !isGoing && waited >= settlingTime:
		return action{}
	case !isGoing:
		return action{waiting: "Karpenter is being stopped", uninterruptible: true}
	}
	why := cmp.Or(d.whyPodsStay(node), "Karpenter has yet to end the node "+node.Name)
	if waited <= d.ReadyTimeout {
		return action{waiting: why, uninterruptible: true}
	}
	d.memo.Pausing = ""
	if d.stopping {
		return action{waiting: why}
	}
	return action{waiting: overdue(waited, why) + " The guard stays, since Karpenter goes on with that node. Once the cause is gone, resume.", halt: plan.Pause}
}

// isDisrupted tells a node that Karpenter has begun to replace or end.
func isDisrupted(node *corev1.Node) bool {
	return node.DeletionTimestamp != nil || slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return strings.HasPrefix(taint.Key, "karpenter.sh/disrupt")
	})
}

// whyStalled gives the likeliest cause. It is certain where no old node can go unless someone changes a setting.
func (d drift) whyStalled() (why string, isCertain bool) {
	var passing, lasting string
	isCertain = true
	for _, node := range d.old {
		cause, lasts := d.whyNodeStays(node)
		if lasts && !isDisrupted(node) {
			lasting = cmp.Or(lasting, cause)
		} else {
			passing, isCertain = cmp.Or(passing, cause), false
		}
	}
	return cmp.Or(passing, lasting, "Karpenter has yet to replace the node "+d.old[0].Name), isCertain
}

func (d drift) whyNodeStays(node *corev1.Node) (why string, lasts bool) {
	pool := d.karpenter.Pool(node.Labels[karpenter.PoolLabel])
	class, notReady := d.karpenter.ClassOf(pool), d.karpenter.WhyNotReady(pool)
	switch opening, opens := pool.Budgets().NextOpening(d.now, karpenter.Drifted); {
	case karpenter.IsProtected(node):
		return "the node " + node.Name + " has the annotation " + karpenter.DoNotDisrupt, true
	case !opens:
		return "the budgets of the NodePool " + pool.Name + " let no drifted node go", true
	case opening.After(d.now):
		return fmt.Sprintf("the budgets of the NodePool %s let no drifted node go until %s", pool.Name, opening.UTC().Format(time.DateTime+" MST")), false
	case notReady != "":
		return "the NodePool " + pool.Name + " launches no node, since " + notReady, false
	case d.karpenter.LacksImageFor(class, d.Version, d.Nodes):
		return fmt.Sprintf("the EC2NodeClass %s has no image of Kubernetes %s", class.Name, d.Version), false
	case !slices.ContainsFunc(d.Workloads, func(w *workload.Workload) bool { return w.IsKarpenter() && w.Ready() > 0 }):
		return "no pod of Karpenter's controller is ready", false
	case d.whyPodsStay(node) != "":
		return d.whyPodsStay(node), false
	case !isDisrupted(node) && !pool.Allows(d.karpenter.Usage(pool), node.Status.Capacity):
		return "the limits of the NodePool " + pool.Name + " leave no room for the successor of the node " + node.Name, false
	}
	return "", false
}

// whyPodsStay describes the first pod of a node that Karpenter may not evict.
func (d drift) whyPodsStay(node *corev1.Node) string {
	one := workload.NodeSet{node}
	for _, w := range d.movingOn(one) {
		for _, pod := range w.ActiveOn(one) {
			_, isGuarded := d.memo.Baselines[w.String()]
			switch refusal := whyBudgetsRefuse(w, pod, byEviction); {
			case strings.HasPrefix(pod.Protection, karpenter.DoNotDisrupt):
				return fmt.Sprintf("the pod %s has the annotation %s", pod, pod.Protection)
			case d.mustFinish(w):
				return whyMustFinish(w, pod)
			case refusal != "":
				return refusal
			case isGuarded && pod.Ready && w.Ready() <= d.minReady(w):
				return fmt.Sprintf("%s cannot spare a pod, with %d ready%s", w, w.Ready(), unreadyDetail(w))
			}
		}
	}
	return ""
}
