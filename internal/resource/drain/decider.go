package drain

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// look makes one decision, from the facts and the memo. It changes its memo, which is stored before the writes that it leads to.
// It also uses up its snapshot, in which a pod that it has decided to end counts as ending.
type look struct {
	Settings
	facts
	memo     memo
	stage    stage
	from, to workload.NodeSet
	// guardBudgets are those that a Guard of the pool has made.
	guardBudgets []*workload.Budget
	// guards is set in a Guard's look.
	guards bool
	// cordoning is set where the look leads to cordons.
	cordoning bool
	// placed is made on first use.
	placed *placement.Cluster
}

func newLook(s Settings, found facts, before plan.Progress) *look {
	l := &look{Settings: s, facts: found, stage: stage(before.Stage), memo: memoIn(before)}
	l.memo.NextPoll = nil
	if l.stage == stageNone {
		l.endWatch()
	}
	l.from, l.to, l.guardBudgets = l.NodesOf(s.From...), l.NodesOf(s.To...), l.TakeGuardBudgets(GuardName(s.Pool))
	return l
}

// placement has the old nodes closed, and the room of pending pods taken.
func (l *look) placement() *placement.Cluster {
	if l.placed == nil {
		l.placed = placement.New(l.Snapshot, l.from, nil)
		l.placed.PlacePending()
	}
	return l.placed
}

// movingOn lists the workloads that have yet to leave some nodes.
func (l *look) movingOn(nodes workload.NodeSet) []*workload.Workload {
	return lo.Filter(l.Workloads, func(w *workload.Workload, _ int) bool {
		return w.Moves() && slices.ContainsFunc(w.Pods, nodes.Runs) && !slices.Contains(l.memo.Abandoned, w.String())
	})
}

// podsOn lists their pods there.
func (l *look) podsOn(nodes workload.NodeSet) (pods []*workload.Pod) {
	for _, w := range l.movingOn(nodes) {
		pods = append(pods, w.Where(nodes.Runs)...)
	}
	return pods
}

// enter sets the stage, and returns how long the move has been at it.
func (l *look) enter(next stage) time.Duration {
	if l.stage != next {
		l.stage, l.memo.Since = next, l.now
	}
	return l.now.Sub(l.memo.Since)
}
