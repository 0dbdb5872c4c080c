package karpenterpool

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kind/kit/prelaunch"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// The purposes and the names of pins are stored.
const (
	purposeHold     = "hold on the pool"
	purposeUnhold   = "end of the hold on the pool"
	purposeMove     = "move of the pods"
	purposeMoveBack = "move of the pods back"

	drainedPin  = "drains the pool"
	batchPin    = "batch size"
	staticPin   = "static pool"
	disruptsPin = "disrupts"
	reopensPin  = "reopens the pool"
)

// buildRemoval keeps the pool from launching, moves its pods, and deletes it. The class goes after that, with the rest that is on record.
func buildRemoval(p params, f removalFacts) (plan.DesiredState, error) {
	b := p.newBuilder()
	switch {
	case p.Cluster == nil:
		return plan.DesiredState{}, nil
	case p.Run.Aborting():
		return rollback(b, p, p.Pins, prelaunch.Pinned(p.Input)), nil
	case !p.spec.Manage && p.recorded(karpenter.PoolKind) != "":
		b.Report(plan.Blocker("needs_kubernetes", "manage_kubernetes", "Pods have to be moved off the pool's nodes, which takes the cluster's Kubernetes API.").
			WithRemedy("Set manage_kubernetes to true. To leave the pool running, release it instead."))
		return b.Incomplete()
	case !p.spec.Manage:
		b.Report(plan.Info("not_deleted", p.spec.Pool, "Fitout has only handed over the pool's manifests, and neither drains nor deletes it.").
			WithRemedy("Move its pods first. Karpenter ends all of a pool's nodes at once when the pool is deleted."))
	}

	var checked podcheck.Result
	if f.pods != nil {
		checked = drainOf(b, p, f).Check()
		b.Report(slices.Concat(checked.Findings, f.pods.checkCredentials(b), checkRemoval(p, f, checked))...)
	}
	pins := lo.Ternary(p.Run.InProgress(), p.Pins, removalPins(p, f, checked))
	var deletions []plan.Deletion
	var back *plan.Rollback
	if name := pins[drainedPin]; name != "" {
		for _, pin := range []string{drainedPin, batchPin, staticPin, disruptsPin} {
			if pins[pin] != "" {
				b.SetPin(pin, pins[pin])
			}
		}
		var hold plan.Key
		if pins[staticPin] == "" {
			hold = b.Want(purposeHold, plan.OneShot, kuberesource.PoolHold{Kube: p.Kube, Pool: name, Held: true})
		}
		others, move := prelaunch.Choose(b, checked.Destinations, p.spec.Probe), newMove(p, pins, name)
		move.FromPool, move.NodePools = name, others.All
		moved := b.Want(purposeMove, plan.OneShot, move, others.Want(b, move, hold)...)
		pool := drainedPool{kuberesource.ObjectNamed(p.Kube, keyOf(karpenter.PoolKind, name).Name()), move}
		deletions = []plan.Deletion{{Key: pool.Key(), Resource: pool, Purpose: pools.PurposePool, After: []plan.Key{moved}}}
		back = plan.NewRollback(rollback(b, p, pins, others), []plan.Key{pool.Key()})
	}
	desired, err := b.DesiredState()
	desired.Deletions, desired.Rollback, desired.KeepRule = deletions, back, keepRule(b, p)
	return desired, err
}

// removalPins has what a run could no longer tell once the pool is going. It drains as many nodes at once as the pool's budgets allow.
func removalPins(p params, f removalFacts, checked podcheck.Result) plan.Pins {
	if f.pool == nil {
		return nil
	}
	batch := pools.UsualBudget(f.pool.Budgets(), karpenter.Drifted, len(f.pods.cluster.NodesOfPool(f.pool.Name)), p.now)
	return plan.Pins{
		drainedPin: f.pool.Name, batchPin: strconv.Itoa(max(batch, 1)), disruptsPin: strings.Join(checked.Disrupted, " "),
		staticPin: lo.Ternary(f.pool.Spec.Replicas != nil, "true", ""),
	}
}

func hasBegunDrain(p params) bool {
	move := newMove(p, p.Pins, p.Pins[drainedPin])
	return p.Run.Begun(move.Key()) || p.Run.Begun(drain.Launch(move).Key())
}

func newMove(p params, pins plan.Pins, pool string) drain.Move {
	s := p.spec
	settings := drain.Settings{
		Pool: "karpenter-pool-" + pool, Soak: duration(s.Soak), ReadyTimeout: s.Timeout(), DrainTimeout: duration(s.DrainTimeout),
		Force: s.ForceEvictions, Disrupts: strings.Fields(pins[disruptsPin]),
	}
	settings.BatchSize, _ = strconv.Atoi(pins[batchPin]) // Without one it is a tenth.
	for _, waiver := range s.Waivers {
		if waiver.Code == "cannot_schedule" || waiver.Code == "no_room" {
			settings.Unplaced = append(settings.Unplaced, waiver.Object)
		}
	}
	return drain.Move{Kube: p.Kube, Run: p.Run, Settings: settings}
}

// moveBack opens a pool's nodes again, and takes the pods off those that other pools have launched for its removal.
func moveBack(p params, pins plan.Pins, pool string, others prelaunch.Pools) drain.Move {
	move := newMove(p, pins, pool)
	move.IsRollback, move.ToPool, move.NodePools, move.Soak, move.Unplaced = true, pool, others.All, 0, nil
	return move
}

// rollback is the desired state of an abort. It needs no facts, so that whatever made the run go wrong cannot block it.
func rollback(b *kit.Builder, p params, pins plan.Pins, others prelaunch.Pools) plan.DesiredState {
	unhold, move := kuberesource.PoolHold{Kube: p.Kube, Pool: pins[drainedPin]}, moveBack(p, pins, pins[drainedPin], others)
	state := plan.DesiredState{Partial: true, Deletions: others.Deletions(b, move)}
	needs := append(lo.Map(state.Deletions, func(deletion plan.Deletion, _ int) plan.Key { return deletion.Key }), unhold.Key())
	state.Resources = []plan.DesiredResource{
		{Resource: unhold, Purpose: purposeUnhold, Sharing: plan.OneShot},
		{Resource: move, Purpose: purposeMoveBack, Sharing: plan.OneShot, Needs: needs},
	}
	return state
}

// addReopening undoes what a removal has left that was given up. The hold ends last, since that is how a later plan can tell.
func addReopening(b *kit.Builder, p params, f facts, pool plan.Key) {
	if lo.Ternary(p.Run.InProgress(), p.Pins[reopensPin] != "", f.isHeld()) {
		b.SetPin(reopensPin, "true")
		opened := b.Want(purposeMoveBack, plan.OneShot, moveBack(p, nil, p.spec.Pool, prelaunch.Pools{}), pool)
		b.Want(purposeUnhold, plan.OneShot, kuberesource.PoolHold{Kube: p.Kube, Pool: p.spec.Pool}, opened)
	}
}

func drainOf(b *kit.Builder, p params, f removalFacts) podcheck.Drain {
	return podcheck.Drain{
		Name: f.pool.Name, Cluster: f.pods.cluster, Leaving: f.pods.cluster.NodesOfPool(f.pool.Name), Pools: f.pods.pools, Method: podcheck.Move,
		Timeout: p.spec.DrainTimeout, InRun: p.Run.InProgress(), Waivers: b, ForcedBy: lo.Ternary(p.spec.ForceEvictions, "force_evictions", ""),
		Hints: podcheck.Hints{LongerTimeout: "raise drain_timeout", OpenMetadata: "give the other pools an imds_hop_limit of 2"},
	}
}

// checkRemoval finds what the checks of pods do not.
func checkRemoval(p params, f removalFacts, checked podcheck.Result) (findings []plan.Finding) {
	name, nodes := f.pool.Name, f.pods.cluster.NodesOfPool(f.pool.Name)
	controllers := lo.Filter(f.pods.cluster.Workloads, func(w *workload.Workload, _ int) bool { return w.IsKarpenter() })
	if len(controllers) > 0 && lo.EveryBy(controllers, func(w *workload.Workload) bool { return w.Ready() == 0 }) {
		findings = append(findings, plan.Blocker("controller_stopped", controllers[0].String(),
			"No pod of Karpenter's controller is ready, so nothing would end the pool's nodes or let go of its class.").WithRemedy("Get it running first."))
	}
	if checked.Pods > 0 && f.pool.Budgets().Allowed(p.now, karpenter.Drifted, len(nodes)) == 0 {
		findings = append(findings, plan.Warning("pool_budget_closed", name,
			"The pool's disruption budgets let Karpenter replace no node just now. A removal drains its %s all the same.", english.Count(len(nodes), "node")).
			WithRemedy("Approve this when that suits. The pods' own budgets are kept."))
	}
	for _, to := range checked.Destinations {
		own, theirs := cmp.Or(f.class, &karpenter.NodeClass{}), cmp.Or(to.Class, f.class, &karpenter.NodeClass{})
		if lost := lo.Without(own.SecurityGroupIDs(), theirs.SecurityGroupIDs()...); len(lost) > 0 {
			findings = append(findings, plan.Warning("security_groups_lost", to.Name,
				"On the nodes of the NodePool %s, the pods lose the security groups %s.", to.Name, strings.Join(lost, ", ")).
				WithRemedy("Add them to that pool, or make sure that no connection depends on them."))
		}
	}
	return findings
}

// checkRelease refuses to let go of a pool whose removal is half done.
func checkRelease(pool *karpenter.NodePool) []plan.Finding {
	if pool == nil || !kuberesource.IsPoolHeld(pool.Annotations) {
		return nil
	}
	return one(plan.Blocker("replacement_unfinished", pool.Name,
		"The removal of %s was given up, and a release would leave its nodes cordoned, and the pool unable to launch.", pool.Name).
		WithRemedy("Apply the pool again first, or let its removal finish."))
}
