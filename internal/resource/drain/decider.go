package drain

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// decider makes one decision, from the facts and the memo. It changes its memo, which is stored before the writes that it leads to.
// It also uses up its snapshot, in which a pod that it has decided to end counts as ending.
type decider struct {
	Settings
	facts
	memo     memo
	stage    stage
	from, to workload.NodeSet
	// claims are those that were made for the move, and launched are their nodes.
	claims   []*karpenter.NodeClaim
	launched workload.NodeSet
	// misfits are the workloads that no pool would launch a node for. They are known only where that was tried.
	misfits []placement.Misfit
	// staying are those that an abort leaves on Karpenter's nodes.
	staying map[*workload.Workload]bool
	// guardBudgets are those that a Guard of the pool has made.
	guardBudgets []*workload.Budget
	// isGuard is set when it decides for a Guard.
	isGuard bool
	// isDrifting is set once Karpenter may replace nodes under the guard of a Drift.
	isDrifting bool
	// cordoning is set where it has decided to cordon nodes.
	cordoning bool
	// placed is made on first use.
	placed *placement.Cluster
}

func newDecider(s Settings, found facts, before plan.Progress) *decider {
	d := &decider{Settings: s, facts: found, stage: stage(before.Stage), memo: memoIn(before)}
	d.memo.NextPoll = nil
	if d.stage == stageNone { // A resumed run starts its watch or soak again.
		d.endWatch()
		d.memo.Launches = launches{}
	}
	d.from, d.to = d.NodesOf(s.From...).With(d.NodesOfPool(s.FromPool)), d.NodesOf(s.To...).With(d.NodesOfPool(s.ToPool))
	d.guardBudgets, d.claims = d.TakeGuardBudgets(GuardName(s.Pool)), claimsOf(s.Pool, d.karpenter)
	d.launched = nodesOfClaims(d.Snapshot, d.claims)
	switch {
	case len(s.NodePools) == 0:
	case !s.IsRollback:
		d.to = d.to.With(d.launched)
	case !d.memo.Releasing: // From then on, any pod may come to a node that stays.
		d.from = d.from.With(d.launched)
		d.staying = lo.SliceToMap(d.movingOn(d.from), func(w *workload.Workload) (*workload.Workload, bool) { return w, d.staysOnKarpenter(w) })
	}
	return d
}

// placement has the old nodes closed, and the room of pending pods taken.
func (d *decider) placement() *placement.Cluster {
	if d.placed == nil {
		d.placed = placement.New(d.Snapshot, d.from, nil)
		d.placed.PlacePending()
	}
	return d.placed
}

// movingOn lists the workloads that have yet to leave some nodes.
func (d *decider) movingOn(nodes workload.NodeSet) []*workload.Workload {
	return lo.Filter(d.Workloads, func(w *workload.Workload, _ int) bool {
		return w.Moves() && slices.ContainsFunc(w.Pods, nodes.Runs) && !slices.Contains(d.memo.Abandoned, w.String()) && !d.staying[w]
	})
}

// podsOn lists their pods there.
func (d *decider) podsOn(nodes workload.NodeSet) (pods []*workload.Pod) {
	for _, w := range d.movingOn(nodes) {
		pods = append(pods, w.Where(nodes.Runs)...)
	}
	return pods
}

// enterStage sets the stage, and returns how long the move has been at it.
func (d *decider) enterStage(next stage) time.Duration {
	if d.stage != next {
		d.stage, d.memo.Since = next, d.now
	}
	return d.now.Sub(d.memo.Since)
}
