package rollout

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/store"
)

// whyNotAbort refuses an abort that would leave a cluster half way. One that is done, and has no way back, stays as it is.
func whyNotAbort(parent store.Rollout, tracks []*track, now time.Time) *problem.Error {
	switch {
	case parent.Aborts:
		return problem.New(problem.Conflict, "The upgrade is already being aborted. Resume or retry it to go on with that.")
	case parent.Upgrade.Rollback:
		return problem.New(problem.Conflict, "A rollback cannot be aborted. Cancel it, and ask for an upgrade.")
	}
	for _, t := range tracksLeft(tracks) {
		if why := t.whyNoWayBack(now); why != "" {
			return problem.New(problem.Conflict, "The control plane of %s cannot go back. %s Let the upgrade finish, or cancel it.", t.ClusterName, why)
		}
	}
	return nil
}

// whyNoWayBack is empty until the control plane has moved, or has been asked to. A failed update leaves it as it was.
func (t *track) whyNoWayBack(now time.Time) string {
	next, _ := t.next()
	switch standing := t.Standing; {
	case !standing.Moved && (!t.isAtWorkOn(plan.StageControlPlane) || next.State == store.Failed):
		return ""
	case standing.RollbackUntil != nil && !now.Before(*standing.RollbackUntil):
		return "The time for a rollback ended at " + timeText(*standing.RollbackUntil) + "."
	default:
		return standing.NoRollback
	}
}

// isAtWorkOn tells that a run of a stage has begun, and that no look has seen the stage end.
func (t *track) isAtWorkOn(name plan.Stage) bool {
	stage := t.stage()
	return stage != nil && stage.Name == name && slices.ContainsFunc(t.members, func(member Member) bool {
		return member.Stage == stage.Number && !member.Preview && member.Turn.IsTaken()
	})
}

// abort turns every track round that has begun. The waves then run from the present one down.
func (r *transaction) abort(ctx context.Context, detail string) error {
	if refusal := whyNotAbort(r.Rollout, r.tracks, r.Now); refusal != nil {
		return refusal
	}
	r.Aborts = true
	for _, t := range r.tracks {
		t.turnRound(r.Now)
	}
	return r.windDown(ctx, r.unfinishedRequests(), detail)
}

func (t *track) turnRound(now time.Time) {
	if t.whyNoWayBack(now) != "" {
		return
	}
	t.Standing.Holds = t.holds()
	for i, stage := range t.Progress.Stages {
		t.Progress.Stages[i].Skipped, t.Progress.Stages[i].Unmade, t.Progress.Stages[i].Waits = !stage.Done, nil, nil
	}
	hasBegun := t.Progress.Started && len(t.Progress.Stages) > 0
	// One that was under way keeps its place in the wave.
	t.Progress = store.Progress{Stages: t.Progress.Stages, Started: hasBegun && !t.Progress.Done, Done: !hasBegun}
}

// windDown ends requests that an abort has cut short. One with a rollback takes that, and most runs with none go on to their ends.
func (r *transaction) windDown(ctx context.Context, members []Member, detail string) error {
	return r.editMembers(ctx, members, func(member *store.Request) error {
		canAbort, err := r.requests.CanAbort(ctx, *member)
		switch {
		case err != nil || member.State == store.Aborting:
			return err
		case canAbort && member.Turn.IsTaken():
			return r.requests.Act(ctx, member, request.Abort, detail, "")
		case member.State.IsRunning() && !r.onlyMovesNodes(*member):
			return r.unpause(ctx, member)
		case request.Cancel.AppliesIn(member.State):
			return r.requests.Act(ctx, member, request.Cancel, detail, "")
		}
		return nil
	})
}

// onlyMovesNodes tells a run that has no spec to leave half applied, and each further step of which an abort would have to undo.
func (r *transaction) onlyMovesNodes(member store.Request) bool {
	stage, _ := lo.Find(r.trackOn(member.ClusterID).Progress.Stages, func(stage store.Stage) bool { return stage.Number == member.Stage })
	return all.Describe(member.Kind).UpgradeOnly && stage.Name != plan.StageHold && stage.Name != plan.StageControlPlane
}

// stalledBehindAbort lists the requests that were left to end, and have stopped short of that.
func (r *transaction) stalledBehindAbort() []Member {
	return lo.FlatMap(r.tracks, func(t *track, _ int) []Member {
		return lo.Filter(t.members, func(member Member, _ int) bool {
			return t.isAbandoned(member) && member.isUnfinished() && !member.RollsBack && !member.State.IsRunning()
		})
	})
}
