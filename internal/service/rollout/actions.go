package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Action is something that a person can do to a parent as a whole.
type Action struct {
	verb, done string
	from       []store.RolloutState
	to         store.RolloutState
}

// The actions.
var (
	Pause  = Action{"pause", "paused", []store.RolloutState{store.RolloutRunning, store.RolloutAborting}, store.RolloutPaused}
	Resume = Action{"resume", "resumed", []store.RolloutState{store.RolloutPaused}, store.RolloutRunning}
	Retry  = Action{"retry", "retried", []store.RolloutState{store.RolloutHalted, store.RolloutBlocked}, store.RolloutRunning}
	Abort  = Action{"abort", "aborted", []store.RolloutState{store.RolloutRunning, store.RolloutPaused, store.RolloutHalted}, store.RolloutAborting}
	Cancel = Action{"cancel", "cancelled", []store.RolloutState{
		store.RolloutPlanning, store.RolloutBlocked, store.RolloutAwaitingApproval, store.RolloutRunning, store.RolloutPaused, store.RolloutHalted, store.RolloutAborting,
	}, store.RolloutCancelled}
)

// Actions are those of a rollout, and UpgradeActions those of an upgrade.
var (
	Actions        = []Action{Pause, Resume, Retry, Cancel}
	UpgradeActions = []Action{Pause, Resume, Retry, Cancel, Abort}
)

// Verb names the action, as its route does.
func (a Action) Verb() string { return a.verb }

// Allows tells whether a caller could do an action to the rollout as it is now.
func (v View) Allows(caller auth.Caller, action Action) bool {
	return v.parts().mayAct(caller, action) && slices.Contains(action.from, v.State)
}

// parts are what access to a parent is decided on, as one caller sees them: a rollout's requests, or an upgrade's clusters.
type parts struct {
	shown  []state.Object
	hidden int
}

func (v View) parts() parts {
	return parts{shown: lo.Map(v.Members, func(member Member, _ int) state.Object { return member.object() }), hidden: v.Hidden}
}

func (p parts) anyAllows(caller auth.Caller, needs auth.Role) bool {
	return slices.ContainsFunc(p.shown, func(part state.Object) bool { return part.Allows(caller, needs) })
}

// mayAct lets any team with a part in it stop it, and only someone with a part in all of it do more.
func (p parts) mayAct(caller auth.Caller, action Action) bool {
	if action.to == store.RolloutPaused {
		return p.anyAllows(caller, auth.Requester) || p.anyAllows(caller, auth.Approver)
	}
	return p.hidden == 0 && lo.EveryBy(p.shown, func(part state.Object) bool { return part.Allows(caller, auth.Requester) })
}

func (s *Service) deny(ctx context.Context, caller auth.Caller, verb, id, needs string) error {
	noun := store.ParentNoun(id)
	return s.db.Deny(ctx, caller, verb, state.Object{Name: noun + " " + id}, "it needs "+needs, problem.New(problem.Forbidden, "You may not %s the %s; that needs %s.", verb, noun, needs))
}

// Act does an action to a rollout. skipCheck lets a retry go on past the drift check that has halted it.
func (s *Service) Act(ctx context.Context, caller auth.Caller, id string, action Action, comment string, skipCheck bool) (View, error) {
	view, err := s.open(ctx, caller, id, action.verb)
	if err != nil {
		return view, err
	}
	if !view.parts().mayAct(caller, action) {
		return view, s.deny(ctx, caller, action.verb, id, "the role requester for its requests")
	}
	return s.editAndView(ctx, caller, id, func(r *transaction) error { return r.act(ctx, action, comment, skipCheck) })
}

func (r *transaction) act(ctx context.Context, action Action, comment string, skipCheck bool) (err error) {
	to, detail, details := action.to, request.DoneBy(action.done, r.Actor, comment), audit.Details{"comment": comment}
	withParent := request.DoneBy(action.done+" with its "+r.noun(), r.Actor, comment)
	switch {
	case !slices.Contains(action.from, r.State):
		return r.wrongState(action.done)
	case to == store.RolloutCancelled:
		if r.Upgrade != nil {
			for _, t := range r.tracks { // No look follows. A later upgrade clears them.
				t.Standing.Holds = t.holds()
			}
			detail = strings.TrimSpace(english.Sentence(detail) + " " + leftBehind(r.Rollout, r.tracks))
		}
		err = r.cancel(ctx, withParent)
	case to == store.RolloutPaused:
		err = r.pauseStages(ctx, withParent)
	case to == store.RolloutAborting:
		err = r.abort(ctx, withParent)
	case r.State == store.RolloutBlocked:
		to, err = store.RolloutPlanning, r.planAgain(ctx)
	case r.State == store.RolloutHalted:
		to, err = r.movingState(), r.retry(ctx, detail, skipCheck, details)
	case len(haltedAtGates(r.tracks)) > 0 || slices.ContainsFunc(r.stuck(), func(member Member) bool { return !member.pausesWithParent() }):
		return r.halt(ctx) // That came during the pause.
	default:
		to, err = r.movingState(), r.wake(ctx, detail, false)
	}
	if err != nil {
		return err
	}
	return r.enterState(ctx, to, detail, details)
}

func (r *transaction) wrongState(done string) error {
	return problem.New(problem.Conflict, "The %s is in the state %s, so it cannot be %s.", r.noun(), r.State, done)
}

// cancel lets a rollout's runs go on to their ends. That of a stage stops too, since it is only part of a change.
func (r *transaction) cancel(ctx context.Context, detail string) error {
	return r.editMembers(ctx, r.unfinishedRequests(), func(member *store.Request) error {
		if member.Turn.IsTaken() && member.Stage == 0 || !request.Cancel.AppliesIn(member.State) {
			return nil
		}
		return r.requests.Act(ctx, member, request.Cancel, detail, "")
	})
}

func (m Member) pausesWithParent() bool { return m.Stage > 0 && m.State == store.Paused }

// pauseStages pauses the runs of stages. A request that has not started waits for its parent anyway.
func (r *transaction) pauseStages(ctx context.Context, detail string) error {
	staged := lo.Filter(r.unfinishedRequests(), func(member Member, _ int) bool { return member.Stage > 0 })
	return r.editMembers(ctx, staged, func(member *store.Request) error {
		if !member.Turn.IsTaken() || !request.Pause.AppliesIn(member.State) || member.StopIn != "" && member.StopIn != store.Queued {
			return nil
		}
		return r.requests.Act(ctx, member, request.Pause, detail, "")
	})
}

// unpause takes back a pause that a run has not come to yet.
func (r *transaction) unpause(ctx context.Context, member *store.Request) error {
	if member.StopIn != store.Paused {
		return nil
	}
	member.StopIn, member.StateDetail = "", ""
	return r.requests.Save(ctx, member)
}

// planAgain drops the outlines and the previews, and with those their approvals.
func (r *transaction) planAgain(ctx context.Context) error {
	if err := r.ExcusePreviews(ctx, r.ID); err != nil {
		return fmt.Errorf("dropping the previews: %w", err)
	}
	for _, t := range r.tracks {
		t.Wave, t.Progress, t.Standing = 0, store.Progress{}, store.Standing{Hop: t.Standing.Hop}
	}
	return nil
}

func (r *transaction) retry(ctx context.Context, detail string, skipCheck bool, details audit.Details) error {
	for _, member := range r.stuck() {
		if member.Stage > 0 && member.State == store.AwaitingApproval {
			return problem.New(problem.Conflict, "The request %s, for %s, is awaiting approval. Have that or the upgrade approved.", member.ID, member.ClusterName)
		} else if member.Stage == 0 && awaitsPerson(member.State) {
			return problem.New(problem.Conflict, "The request %s, for %s, is %s. Have it approved, or cancel it to go on without it, and then retry.", member.ID, member.ClusterName, member.State.Words())
		}
	}
	skippable := lo.Filter(r.tracks, func(t *track, _ int) bool { return t.Progress.Gate.MaySkip })
	switch wasChecking := r.ChecksAskedAt != nil; {
	case skipCheck && len(skippable) > 0:
		details["skipped_check"] = "true"
		for _, t := range skippable {
			t.Progress.SkipsGate = true
		}
	case skipCheck && !wasChecking:
		check := lo.Ternary(r.Upgrade == nil, "a drift check", "a health gate")
		return problem.New(problem.Conflict, "It was not %s that halted the %s, so there is none to skip.", check, r.noun())
	case skipCheck:
		details["skipped_check"], r.SkippedChecks = "true", append(slices.Clone(r.SkippedChecks), r.Wave)
		r.startWave(r.Wave + 1)
	case wasChecking:
		r.SoakEndsAt, r.ChecksAskedAt = new(r.Now), nil
	}
	for _, t := range r.tracks {
		t.Progress.Added = ""
	}
	return r.wake(ctx, detail, true)
}

// wake goes on with the requests that were held back while the parent stood still. A retry also takes up those that have stopped.
func (r *transaction) wake(ctx context.Context, detail string, retries bool) error {
	for _, t := range r.tracks {
		t.Progress.Gate = store.Gate{}
	}
	held := lo.Filter(r.members, func(member Member, _ int) bool {
		return member.Turn == store.TurnGiven || member.Stage > 0 && member.State.IsRunning()
	})
	held = lo.UniqBy(append(held, r.stuck()...), func(member Member) string { return member.ID })
	return r.editMembers(ctx, held, func(member *store.Request) error {
		isStaged := member.Stage > 0
		if isStaged { // Its gate may have closed meanwhile.
			awaitTurnAgain(member)
		}
		switch {
		case retries && member.State.IsHalted(), isStaged && member.State == store.Paused:
			return r.requests.Move(ctx, member, store.Queued, detail, nil)
		case retries && isStaged && (member.State == store.Blocked || member.State == store.Expired):
			return r.requests.Act(ctx, member, request.Replan, detail, "")
		case isStaged && member.StopIn == store.Paused:
			return r.unpause(ctx, member)
		case hasFailed(member.State, member.Turn, member.Stage) && !r.isRollingBack(*member):
			member.Turn = store.TurnExcused
			r.trackOn(member.ClusterID).askAgain(*member)
		case member.State == store.Queued:
			return r.requests.Wake(ctx, member)
		}
		return r.requests.Save(ctx, member)
	})
}

func (r *transaction) isRollingBack(member store.Request) bool {
	return r.Aborts && member.State == store.Aborting
}

func (s *Service) editAndView(ctx context.Context, caller auth.Caller, id string, work func(*transaction) error) (View, error) {
	if err := s.edit(ctx, caller, id, work); err != nil {
		return View{}, err
	}
	// So that the answer shows what has followed. A sweep would do it a moment later.
	if err := s.advance(ctx, id); err != nil {
		return View{}, fmt.Errorf("advancing the rollout: %w", err)
	}
	return s.Get(ctx, caller, id)
}
