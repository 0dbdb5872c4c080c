package karpenternodes

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// catchUp names a replacement that brings nodes to the version which the control plane has had before them. Other requests are named after their step.
const catchUp = "catch-up"

func offerOf(name, version string, options kind.UpgradeOptions, back bool) kind.Offer {
	if name == stepHold || name == stepLift {
		return kind.Offer{Name: name, Spec: map[string]any{"step": name, "version": version}}
	}
	offer := kit.UpgradeDrainOffer(name, version, options, back)
	offer.Set("step", stepReplace)
	return offer
}

// planUpgrade says what is left to do for a hop.
func planUpgrade(u *kind.Upgrade, f facts) {
	u.Holds = f.Holds(f.nodes)
	// Pools that nothing runs, and that have no node, need nothing.
	if len(u.Holds) == 0 && (len(f.SelfRun()) == 0 || !f.runs() && len(karpenter.NodesIn(f.nodes, f.SelfRun()...)) == 0) {
		return
	}
	if u.Rollback {
		planWayBack(u, f)
	} else {
		planWayUp(u, f)
	}
	if !u.Underway {
		waivers := &kit.Builder{Waivers: u.Options.Waivers}
		_, old := drain.Outdated(f.State, f.nodes, u.To, false)
		if !u.Rollback || slices.ContainsFunc(old, func(node *corev1.Node) bool { return kube.KubeletLead(node, u.To) > 0 }) {
			u.Advise(kind.Offer{}, checkReplacement(waivers, f, u.To, false, false).Findings...)
		}
	}
}

func planWayUp(u *kind.Upgrade, f facts) {
	request := func(stage plan.Stage, name, version string) {
		u.Request(stage, offerOf(name, version, u.Options, false))
	}
	_, old := drain.Outdated(f.State, f.nodes, u.To, false)
	switch isPinned := slices.ContainsFunc(f.Classes, func(class *karpenter.NodeClass) bool { return !slices.Contains([]string{"", u.To}, f.PinnedTo(class)) }); {
	case u.KubernetesVersion() != u.To:
		catchesUp := planCatchUp(u, f)
		if catchesUp {
			request(plan.StageCatchUp, catchUp, u.From)
		}
		if catchesUp || !u.Underway || !f.isHeldAt(u.From) {
			request(plan.StageHold, stepHold, u.From)
		}
		request(plan.StageKarpenterNodes, stepReplace, u.To)
	case len(old) > 0 || isPinned || f.isGuarded():
		request(plan.StageKarpenterNodes, stepReplace, u.To)
	case len(u.Holds) > 0:
		request(plan.StageKarpenterNodes, stepLift, u.To)
	}
	if u.From == u.To {
		return
	}
	for _, name := range []string{stepHold, stepReplace, catchUp, stepLift} {
		u.OnAbort(offerOf(name, u.From, u.Options, true))
	}
	for _, pool := range f.SelfRun() {
		if why := f.whyNotHeld(pool); why != "" {
			need := fmt.Sprintf("The NodePool %s cannot be held wholly on Kubernetes %s, since %s, so a rollback may need force.", pool.Name, u.From, why)
			u.RollbackNeeds = append(u.RollbackNeeds, need)
			u.Advise(kind.Offer{}, plan.Warning("rollback_may_need_force", pool.Name, "%s", need).WithRemedy("To be sure of a way back, have its class select "+
				"its present images by id until the soak is over. Or keep accelerators to a pool and a class of their own, and limit the instance categories of the others."))
		}
	}
}

// planCatchUp tells whether nodes lag behind the control plane, and Karpenter has an image for each. Otherwise they go straight to the target, if the skew allows.
func planCatchUp(u *kind.Upgrade, f facts) bool {
	_, lagging := drain.Outdated(f.State, f.nodes, u.From, false)
	var stuck []*karpenter.NodePool
	for _, pool := range f.SelfRun() {
		class := f.ClassOf(pool)
		if len(karpenter.NodesIn(lagging, pool)) > 0 && (class == nil || !class.FollowsCluster() && f.LacksImageFor(class, u.From, f.nodes)) {
			stuck = append(stuck, pool)
		}
	}
	if len(stuck) == 0 {
		return len(lagging) > 0
	}
	for _, pool := range f.SelfRun() {
		tooOld := workload.NodeSet(lo.Filter(karpenter.NodesIn(lagging, pool), func(node *corev1.Node, _ int) bool {
			return -kube.KubeletLead(node, u.To) > kit.MaxSkew(u.To)
		}))
		if len(tooOld) > 0 {
			u.Advise(kind.Offer{}, plan.Blocker("version_skew", pool.Name, "The NodePool %s has nodes on Kubernetes %s, which is too far behind %s: %s.",
				pool.Name, kube.KubeletMinor(tooOld[0]), u.To, english.Some(tooOld.Names())).
				WithRemedy("Give the class of the NodePool %s an image of Kubernetes %s first.", stuck[0].Name, u.From))
		}
	}
	return false
}

// planWayBack lifts the hold only after the control plane has gone back. The nodes that cannot go first are replaced then.
func planWayBack(u *kind.Upgrade, f facts) {
	request := func(stage plan.Stage, name string) { u.Request(stage, offerOf(name, u.To, u.Options, true)) }
	hasNewer := func(pools ...*karpenter.NodePool) bool {
		return slices.ContainsFunc(karpenter.NodesIn(f.nodes, pools...), func(node *corev1.Node) bool { return kube.KubeletLead(node, u.To) > 0 })
	}
	if u.KubernetesVersion() == u.To {
		if hasNewer(f.SelfRun()...) || f.isGuarded() {
			request(plan.StageLiftHold, catchUp)
		} else if len(u.Holds) > 0 {
			request(plan.StageLiftHold, stepLift)
		}
		return
	}
	first, later := f.GoFirst()
	if !f.isHeldAt(u.To) {
		request(plan.StageHold, stepHold)
	}
	if !f.isHeldAt(u.To) || hasNewer(first...) || f.isGuarded() {
		request(plan.StageKarpenterNodes, stepReplace)
	}
	request(plan.StageLiftHold, lo.Ternary(len(later) > 0, catchUp, stepLift))
	if stuck := f.CannotGoFirst(f.nodes, u.To); len(stuck) > 0 {
		u.RollbackNeeds = append(u.RollbackNeeds, fmt.Sprintf("Karpenter's nodes %s can go back only after the control plane.", english.Some(stuck)))
	}
}

// isHeldAt tells whether a hold for a version is on. The nodes that a pool has launched since then do not undo it.
func (f facts) isHeldAt(version string) bool {
	isPinned := func(class *karpenter.NodeClass) bool {
		return !class.FollowsCluster() || f.WhyUnpinnable(class) != "" || f.PinnedTo(class) == version
	}
	isStopped := func(pool *karpenter.NodePool) bool {
		if karpenter.WhyUneditable(pool) == "" {
			return f.IsStopped(pool)
		}
		return len(f.StopDrift(pool, f.nodes, false)) == 0 || len(karpenter.HeldNodes(karpenter.NodesIn(f.nodes, pool))) > 0
	}
	return lo.EveryBy(f.UsedClasses(), isPinned) && lo.EveryBy(f.SelfRun(), isStopped)
}

func (f facts) isGuarded() bool {
	return slices.ContainsFunc(f.Pools, func(pool *karpenter.NodePool) bool {
		hold, _ := karpenter.HoldOn(pool)
		return hold.Guarded
	})
}
