package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// RolloutApproval is what came of one, by the ids of the requests.
type RolloutApproval struct {
	Approved []string
	Refused  map[string]string
	View     RolloutView
}

// ApproveRollout approves each plan as Approve does, so every cluster's rules hold. It approves none unless all the digests are current.
func (s *Service) ApproveRollout(ctx context.Context, caller auth.Caller, id string, digests map[string]string, comment string) (RolloutApproval, error) {
	view, err := s.openForApprover(ctx, caller, id, "approve")
	if err != nil {
		return RolloutApproval{}, err
	}
	requestIDs := slices.Sorted(maps.Keys(digests))
	for _, requestID := range requestIDs {
		i := slices.IndexFunc(view.Members, func(member Member) bool { return member.ID == requestID })
		if i < 0 {
			return RolloutApproval{}, input.Errors{{Pointer: input.Pointer("plans", requestID), Detail: "is not one of the rollout's requests"}}
		} else if member := view.Members[i]; member.PlanDigest != digests[requestID] {
			return RolloutApproval{}, Refuse(PlanChanged, "The plan for %s is not the one with that digest, so nothing was approved. Read the plans again.", member.ClusterName)
		}
	}
	result := RolloutApproval{Refused: map[string]string{}}
	var firstRefusal error
	for _, requestID := range requestIDs {
		_, err := s.Approve(ctx, caller, requestID, digests[requestID], comment)
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			if result.Refused[requestID] = refusal.Message; firstRefusal == nil {
				firstRefusal = refusal
			}
		} else if err != nil {
			return result, err
		} else {
			result.Approved = append(result.Approved, requestID)
		}
	}
	if len(result.Approved) == 0 {
		return result, firstRefusal
	}
	result.View, err = s.editRolloutAndView(ctx, caller, id, func(r *steering) error {
		return r.audit(ctx, "rollout.approved", audit.Subject{}, audit.Details{
			"rollout": id, "approved": strconv.Itoa(len(result.Approved)), "refused": strconv.Itoa(len(result.Refused)), "comment": comment,
		})
	})
	return result, err
}

func (s *Service) openForApprover(ctx context.Context, caller auth.Caller, id, verb string) (RolloutView, error) {
	view, err := s.openRollout(ctx, caller, id, verb)
	if err == nil && !slices.ContainsFunc(view.Members, func(member Member) bool { return guardedMember(member).allows(caller, auth.Approver) }) {
		return view, s.denyRollout(ctx, caller, verb, id, "the role approver for one of its requests")
	}
	return view, err
}

// RejectRollout rejects each of its requests that the caller could reject singly. The others stay as they are.
func (s *Service) RejectRollout(ctx context.Context, caller auth.Caller, id, comment string) (RolloutView, error) {
	view, err := s.openForApprover(ctx, caller, id, "reject")
	if err != nil {
		return view, err
	}
	members := view.Rejectable(caller)
	if len(members) == 0 {
		return view, Refuse(Conflict, "None of the rollout's requests that you could reject awaits approval or is blocked.")
	}
	return s.editRolloutAndView(ctx, caller, id, func(r *steering) error {
		return r.editMembers(ctx, members, func(request *store.Request) error {
			if !slices.Contains(Reject.from, request.State) {
				return nil
			}
			return r.move(ctx, request, store.Rejected, doneBy(Reject.done, caller, comment), audit.Details{"comment": comment})
		})
	})
}

// Rejectable are the members that RejectRollout would reject.
func (v RolloutView) Rejectable(caller auth.Caller) []Member {
	return lo.Filter(v.Members, func(member Member, _ int) bool {
		return slices.Contains(Reject.from, member.State) && guardedMember(member).allows(caller, auth.Approver)
	})
}

// RolloutAction is something that a person can do to a rollout as a whole.
type RolloutAction struct {
	verb, done string
	from       []store.RolloutState
	to         store.RolloutState
}

// The actions.
var (
	PauseRollout  = RolloutAction{"pause", "paused", []store.RolloutState{store.RolloutRunning}, store.RolloutPaused}
	ResumeRollout = RolloutAction{"resume", "resumed", []store.RolloutState{store.RolloutPaused}, store.RolloutRunning}
	RetryRollout  = RolloutAction{"retry", "retried", []store.RolloutState{store.RolloutHalted}, store.RolloutRunning}
	CancelRollout = RolloutAction{"cancel", "cancelled", unfinishedRollouts, store.RolloutCancelled}
)

// RolloutActions are all of them.
var RolloutActions = []RolloutAction{PauseRollout, ResumeRollout, RetryRollout, CancelRollout}

// Verb names the action, as its route does.
func (a RolloutAction) Verb() string { return a.verb }

// Allows tells whether a caller could do an action to the rollout as it is now.
func (v RolloutView) Allows(caller auth.Caller, action RolloutAction) bool {
	return v.maySteer(caller, action) && slices.Contains(action.from, v.State)
}

// maySteer lets any team with a part in it stop it, and only someone with a part in all of it do more.
func (v RolloutView) maySteer(caller auth.Caller, action RolloutAction) bool {
	if action.to == store.RolloutPaused {
		return slices.ContainsFunc(v.Members, func(member Member) bool {
			return guardedMember(member).allows(caller, auth.Requester) || guardedMember(member).allows(caller, auth.Approver)
		})
	}
	return v.Hidden == 0 && !slices.ContainsFunc(v.Members, func(member Member) bool { return !guardedMember(member).allows(caller, auth.Requester) })
}

func (s *Service) denyRollout(ctx context.Context, caller auth.Caller, verb, id, needs string) error {
	return s.deny(ctx, caller, verb, guarded{name: "rollout " + id}, "it needs "+needs, Refuse(Forbidden, "You may not %s the rollout; that needs %s.", verb, needs))
}

// Steer does an action to a rollout. skipCheck lets a retry go on past the drift check that has halted it.
func (s *Service) Steer(ctx context.Context, caller auth.Caller, id string, action RolloutAction, comment string, skipCheck bool) (RolloutView, error) {
	view, err := s.openRollout(ctx, caller, id, action.verb)
	if err != nil {
		return view, err
	}
	if !view.maySteer(caller, action) {
		return view, s.denyRollout(ctx, caller, action.verb, id, "the role requester for its requests")
	}
	detail, details := doneBy(action.done, caller, comment), audit.Details{"comment": comment}
	return s.editRolloutAndView(ctx, caller, id, func(r *steering) (err error) {
		switch {
		case !slices.Contains(action.from, r.State):
			return Refuse(Conflict, "The rollout is in the state %s, so it cannot be %s.", r.State, action.done)
		case action.to == store.RolloutCancelled:
			err = r.cancelUnstarted(ctx, doneBy("cancelled with its rollout", caller, comment))
		case r.State == store.RolloutHalted:
			err = r.retry(ctx, detail, skipCheck, details)
		case action.to == store.RolloutRunning && len(r.troubled()) > 0: // One failed during the pause.
			return r.haltFor(ctx, r.troubled())
		case action.to == store.RolloutRunning:
			err = r.wake(ctx, "")
		}
		if err != nil {
			return err
		}
		return r.enterState(ctx, action.to, detail, details)
	})
}

func (r *steering) cancelUnstarted(ctx context.Context, detail string) error {
	return r.editMembers(ctx, lo.Filter(r.members, func(member Member, _ int) bool { return isUnfinished(member) }), func(request *store.Request) error {
		if hasTakenTurn(request.Turn) || !slices.Contains(Cancel.from, request.State) {
			return nil
		}
		return r.move(ctx, request, store.Cancelled, detail, nil)
	})
}

func (r *steering) retry(ctx context.Context, detail string, skipCheck bool, details audit.Details) error {
	for _, member := range r.troubled() {
		if needsAPlan(member.State) {
			return Refuse(Conflict, "The request %s, for %s, is %s. Have it approved, or cancel it to go on without it, and then retry.", member.ID, member.ClusterName, member.State)
		}
	}
	switch wasChecking := r.ChecksAskedAt != nil; {
	case skipCheck && !wasChecking:
		return Refuse(Conflict, "It was not a drift check that halted the rollout, so there is none to skip.")
	case skipCheck:
		details["skipped_check"] = "true"
		r.startWave(r.Wave + 1)
	case wasChecking:
		r.SoakEndsAt, r.ChecksAskedAt = new(r.now), nil
	}
	return r.wake(ctx, detail)
}

// wake queues the requests that were held back while the rollout stood still. With a detail, it also takes up those that have stopped.
func (r *steering) wake(ctx context.Context, detail string) error {
	held := lo.Filter(r.members, func(member Member, _ int) bool { return member.Turn == store.TurnGiven })
	if detail != "" {
		held = append(held, r.troubled()...)
	}
	return r.editMembers(ctx, held, func(request *store.Request) error {
		switch {
		case isHalted(request.State) && detail != "":
			return r.move(ctx, request, store.Queued, detail, nil)
		case endedBadly(request.State, request.Turn):
			request.Turn = store.TurnExcused
		case request.State == store.Queued:
			if err := r.enqueue(ctx, request); err != nil {
				return err
			}
		}
		return r.save(ctx, request)
	})
}

func (s *Service) editRolloutAndView(ctx context.Context, caller auth.Caller, id string, work func(*steering) error) (RolloutView, error) {
	if err := s.editRollout(ctx, caller, id, work); err != nil {
		return RolloutView{}, err
	}
	// So that the answer shows what has followed. A sweep would do it a moment later.
	if err := s.advanceRollout(ctx, id); err != nil {
		return RolloutView{}, fmt.Errorf("advancing the rollout: %w", err)
	}
	return s.GetRollout(ctx, caller, id)
}
