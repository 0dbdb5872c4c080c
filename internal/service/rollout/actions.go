package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Approval is what came of one, by the ids of the requests.
type Approval struct {
	Approved []string
	Refused  map[string]string
	View     View
}

// Approve approves each plan as if it were a single request's, so every cluster's rules hold. It approves none unless all the digests are current.
func (s *Service) Approve(ctx context.Context, caller auth.Caller, id string, digests map[string]string, comment string) (Approval, error) {
	view, err := s.openForApprover(ctx, caller, id, "approve")
	if err != nil {
		return Approval{}, err
	}
	requestIDs := slices.Sorted(maps.Keys(digests))
	for _, requestID := range requestIDs {
		i := slices.IndexFunc(view.Members, func(member Member) bool { return member.ID == requestID })
		if i < 0 {
			return Approval{}, input.Errors{{Pointer: input.Pointer("plans", requestID), Detail: "is not one of the rollout's requests"}}
		} else if member := view.Members[i]; member.PlanDigest != digests[requestID] {
			return Approval{}, problem.New(problem.PlanChanged, "The plan for %s is not the one with that digest, so nothing was approved. Read the plans again.", member.ClusterName)
		}
	}
	result := Approval{Refused: map[string]string{}}
	var firstRefusal error
	for _, requestID := range requestIDs {
		_, err := s.requests.Approve(ctx, caller, requestID, digests[requestID], comment)
		switch {
		case problem.Is(err):
			result.Refused[requestID], firstRefusal = err.Error(), cmp.Or(firstRefusal, err)
		case err != nil:
			return result, err
		default:
			result.Approved = append(result.Approved, requestID)
		}
	}
	if len(result.Approved) == 0 {
		return result, firstRefusal
	}
	result.View, err = s.editAndView(ctx, caller, id, func(r *transaction) error {
		return r.Audit(ctx, "rollout.approved", audit.Subject{}, audit.Details{
			"rollout": id, "approved": strconv.Itoa(len(result.Approved)), "refused": strconv.Itoa(len(result.Refused)), "comment": comment,
		})
	})
	return result, err
}

func (s *Service) openForApprover(ctx context.Context, caller auth.Caller, id, verb string) (View, error) {
	view, err := s.open(ctx, caller, id, verb)
	if err == nil && !slices.ContainsFunc(view.Members, func(member Member) bool { return member.object().Allows(caller, auth.Approver) }) {
		return view, s.denyRollout(ctx, caller, verb, id, "the role approver for one of its requests")
	}
	return view, err
}

// Reject rejects each of its requests that the caller could reject singly. The others stay as they are.
func (s *Service) Reject(ctx context.Context, caller auth.Caller, id, comment string) (View, error) {
	view, err := s.openForApprover(ctx, caller, id, "reject")
	if err != nil {
		return view, err
	}
	members := view.Rejectable(caller)
	if len(members) == 0 {
		return view, problem.New(problem.Conflict, "None of the rollout's requests that you could reject awaits approval or is blocked.")
	}
	return s.editAndView(ctx, caller, id, func(r *transaction) error {
		return r.editMembers(ctx, members, func(member *store.Request) error {
			if !request.Reject.AppliesIn(member.State) {
				return nil
			}
			return r.requests.Move(ctx, member, store.Rejected, request.DoneBy("rejected", caller, comment), audit.Details{"comment": comment})
		})
	})
}

// Rejectable are the members that Reject would reject.
func (v View) Rejectable(caller auth.Caller) []Member {
	return lo.Filter(v.Members, func(member Member, _ int) bool {
		return request.Reject.AppliesIn(member.State) && member.object().Allows(caller, auth.Approver)
	})
}

// Action is something that a person can do to a rollout as a whole.
type Action struct {
	verb, done string
	from       []store.RolloutState
	to         store.RolloutState
}

// The actions.
var (
	Pause  = Action{"pause", "paused", []store.RolloutState{store.RolloutRunning}, store.RolloutPaused}
	Resume = Action{"resume", "resumed", []store.RolloutState{store.RolloutPaused}, store.RolloutRunning}
	Retry  = Action{"retry", "retried", []store.RolloutState{store.RolloutHalted}, store.RolloutRunning}
	Cancel = Action{"cancel", "cancelled", unfinishedRollouts, store.RolloutCancelled}
)

// Actions are all of them.
var Actions = []Action{Pause, Resume, Retry, Cancel}

// Verb names the action, as its route does.
func (a Action) Verb() string { return a.verb }

// Allows tells whether a caller could do an action to the rollout as it is now.
func (v View) Allows(caller auth.Caller, action Action) bool {
	return v.mayAct(caller, action) && slices.Contains(action.from, v.State)
}

// mayAct lets any team with a part in it stop it, and only someone with a part in all of it do more.
func (v View) mayAct(caller auth.Caller, action Action) bool {
	if action.to == store.RolloutPaused {
		return slices.ContainsFunc(v.Members, func(member Member) bool {
			return member.object().Allows(caller, auth.Requester) || member.object().Allows(caller, auth.Approver)
		})
	}
	return v.Hidden == 0 && !slices.ContainsFunc(v.Members, func(member Member) bool { return !member.object().Allows(caller, auth.Requester) })
}

func (s *Service) denyRollout(ctx context.Context, caller auth.Caller, verb, id, needs string) error {
	return s.db.Deny(ctx, caller, verb, state.Object{Name: "rollout " + id}, "it needs "+needs, problem.New(problem.Forbidden, "You may not %s the rollout; that needs %s.", verb, needs))
}

// Act does an action to a rollout. skipCheck lets a retry go on past the drift check that has halted it.
func (s *Service) Act(ctx context.Context, caller auth.Caller, id string, action Action, comment string, skipCheck bool) (View, error) {
	view, err := s.open(ctx, caller, id, action.verb)
	if err != nil {
		return view, err
	}
	if !view.mayAct(caller, action) {
		return view, s.denyRollout(ctx, caller, action.verb, id, "the role requester for its requests")
	}
	detail, details := request.DoneBy(action.done, caller, comment), audit.Details{"comment": comment}
	return s.editAndView(ctx, caller, id, func(r *transaction) (err error) {
		switch {
		case !slices.Contains(action.from, r.State):
			return problem.New(problem.Conflict, "The rollout is in the state %s, so it cannot be %s.", r.State, action.done)
		case action.to == store.RolloutCancelled:
			err = r.cancelUnstarted(ctx, request.DoneBy("cancelled with its rollout", caller, comment))
		case r.State == store.RolloutHalted:
			err = r.retry(ctx, detail, skipCheck, details)
		case action.to == store.RolloutRunning && len(r.stuck()) > 0: // One failed during the pause.
			return r.haltFor(ctx, r.stuck())
		case action.to == store.RolloutRunning:
			err = r.wake(ctx, "")
		}
		if err != nil {
			return err
		}
		return r.enterState(ctx, action.to, detail, details)
	})
}

func (r *transaction) cancelUnstarted(ctx context.Context, detail string) error {
	return r.editMembers(ctx, lo.Filter(r.members, func(member Member, _ int) bool { return member.isUnfinished() }), func(member *store.Request) error {
		if member.Turn.IsTaken() || !request.Cancel.AppliesIn(member.State) {
			return nil
		}
		return r.requests.Move(ctx, member, store.Cancelled, detail, nil)
	})
}

func (r *transaction) retry(ctx context.Context, detail string, skipCheck bool, details audit.Details) error {
	for _, member := range r.stuck() {
		if awaitsPerson(member.State) {
			return problem.New(problem.Conflict, "The request %s, for %s, is %s. Have it approved, or cancel it to go on without it, and then retry.", member.ID, member.ClusterName, member.State.Words())
		}
	}
	switch wasChecking := r.ChecksAskedAt != nil; {
	case skipCheck && !wasChecking:
		return problem.New(problem.Conflict, "It was not a drift check that halted the rollout, so there is none to skip.")
	case skipCheck:
		details["skipped_check"], r.SkippedChecks = "true", append(slices.Clone(r.SkippedChecks), r.Wave)
		r.startWave(r.Wave + 1)
	case wasChecking:
		r.SoakEndsAt, r.ChecksAskedAt = new(r.Now), nil
	}
	return r.wake(ctx, detail)
}

// wake queues the requests that were held back while the rollout stood still. With a detail, it also takes up those that have stopped.
func (r *transaction) wake(ctx context.Context, detail string) error {
	held := lo.Filter(r.members, func(member Member, _ int) bool { return member.Turn == store.TurnGiven })
	if detail != "" {
		held = append(held, r.stuck()...)
	}
	return r.editMembers(ctx, held, func(member *store.Request) error {
		switch {
		case member.State.IsHalted() && detail != "":
			return r.requests.Move(ctx, member, store.Queued, detail, nil)
		case hasFailed(member.State, member.Turn):
			member.Turn = store.TurnExcused
		case member.State == store.Queued:
			return r.requests.Wake(ctx, member)
		}
		return r.requests.Save(ctx, member)
	})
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
