package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Action is something that a person can do to a request, with no more than a comment.
type Action struct {
	verb, done string
	needs      auth.Role
	from       []store.State
	to         store.State
}

// The actions.
var (
	Reject = Action{"reject", "rejected", auth.Approver, []store.State{store.AwaitingApproval, store.Blocked, store.Expired}, store.Rejected}
	Retry  = Action{"retry", "retried", auth.Requester, []store.State{store.Failed}, store.Queued}
	Resume = Action{"resume", "resumed", auth.Requester, []store.State{store.Paused}, store.Queued}
	Pause  = Action{"pause", "paused", auth.Requester, []store.State{store.Queued, store.Applying, store.Aborting}, store.Paused}
	Abort  = Action{"abort", "aborted", auth.Requester, []store.State{
		store.Planning, store.Blocked, store.AwaitingApproval, store.Expired, store.Queued, store.Applying, store.Failed, store.Paused,
	}, store.Aborting}
	Replan = Action{"replan", "replanned", auth.Requester, []store.State{
		store.Blocked, store.AwaitingApproval, store.Expired, store.Failed, store.Paused,
	}, store.Planning}
	Cancel = Action{"cancel", "cancelled", auth.Requester, []store.State{
		store.Planning, store.Blocked, store.AwaitingApproval, store.Expired, store.Queued, store.Applying, store.Aborting, store.Failed, store.Paused,
	}, store.Cancelled}
)

// Actions are all of them.
var Actions = []Action{Reject, Retry, Resume, Pause, Abort, Replan, Cancel}

// Verb names the action, as its route does.
func (a Action) Verb() string { return a.verb }

// Allows tells whether a caller could do an action to the request as it is now.
func (v RequestView) Allows(caller auth.Caller, action Action) bool {
	return guardedRequest(v.Request).allows(caller, action.needs) && slices.Contains(action.from, v.State) && (action.to != store.Aborting || v.whyNotAbort() == nil)
}

// AllowsOverride tells the same of OverrideWindow.
func (v RequestView) AllowsOverride(caller auth.Caller) bool {
	return caller.IsAdmin() && takesOverride(v.Request) && !v.WindowOverridden
}

// AllowsComment tells the same of Comment.
func (v RequestView) AllowsComment(caller auth.Caller) bool {
	return commentable(v.Request).allows(caller, auth.Requester)
}

func commentable(request store.Request) guarded {
	object := guardedRequest(request)
	object.requesters = append(object.requesters, object.approvers...)
	return object
}

// Comment adds a remark to the request's history.
func (s *Service) Comment(ctx context.Context, caller auth.Caller, id, comment string) (RequestView, error) {
	request, err := s.openRequest(ctx, caller, id, "comment on", auth.Viewer)
	if err == nil {
		err = s.requireRole(ctx, caller, "comment on", commentable(request), auth.Requester)
	}
	if err != nil {
		return RequestView{}, err
	}
	return s.editAndView(ctx, caller, id, func(t *txn, request *store.Request) error {
		return t.audit(ctx, "request.commented", requestSubject(*request), audit.Details{"comment": comment})
	})
}

// Act does an action to a request.
func (s *Service) Act(ctx context.Context, caller auth.Caller, id string, action Action, comment string) (RequestView, error) {
	if _, err := s.openRequest(ctx, caller, id, action.verb, action.needs); err != nil {
		return RequestView{}, err
	}
	return s.editAndView(ctx, caller, id, func(t *txn, request *store.Request) error {
		if !slices.Contains(action.from, request.State) {
			return wrongState(*request, action.done)
		}
		if action.to == store.Planning {
			if err := t.takeBackEnablement(ctx, *request); err != nil {
				return err
			}
		}
		if action.to == store.Aborting {
			if err := t.prepareAbort(ctx, request); err != nil {
				return err
			}
		}
		detail := doneBy(action.done, caller, comment)
		switch mayStop, err := t.mayStop(ctx, *request, action.to); {
		case err != nil:
			return err
		case isRunning(request.State) && (request.Held || !mayStop):
			return t.askToStop(ctx, request, action, detail, comment)
		case action.to == store.Aborting:
			return t.abort(ctx, request, detail, audit.Details{"comment": comment})
		}
		return t.move(ctx, request, action.to, detail, audit.Details{"comment": comment})
	})
}

// takeBackEnablement makes a request the one that its enablement follows, unless there is a newer.
func (t *txn) takeBackEnablement(ctx context.Context, request store.Request) error {
	if _, err := t.lockCluster(ctx, request.ClusterID); err != nil {
		return err
	}
	if newer, err := t.successor(ctx, request); err != nil {
		return err
	} else if newer != "" {
		return Refuse(Conflict, "A newer request, %s, is for the same enablement. Go on with that one.", newer)
	}
	// An earlier one may have been replanned while this one had expired.
	return t.supersedeEarlier(ctx, request)
}

// prepareAbort returns a request that was replanned part way to the plan that ran, whose approval covers the rollback.
func (t *txn) prepareAbort(ctx context.Context, request *store.Request) error {
	view, err := viewRequest(ctx, t.Queries, *request)
	if err != nil {
		return err
	}
	if refusal := view.whyNotAbort(); refusal != nil {
		return refusal
	}
	if hasApprovedPlan(*request) {
		return nil
	}
	request.PlanID = view.Unfinished.PlanID
	return t.takeBackEnablement(ctx, *request)
}

func doneBy(done string, caller auth.Caller, comment string) string {
	if comment == "" {
		return fmt.Sprintf("It was %s by %s.", done, caller.Name)
	}
	return fmt.Sprintf("It was %s by %s: %s", done, caller.Name, comment)
}

func (s *Service) editAndView(ctx context.Context, caller auth.Caller, id string, work func(*txn, *store.Request) error) (view RequestView, err error) {
	err = s.editRequest(ctx, caller, id, func(t *txn, request *store.Request) error {
		if err := work(t, request); err != nil {
			return err
		}
		view, err = viewRequest(ctx, t.Queries, *request)
		return err
	})
	return view.shownTo(caller), err
}

func wrongState(request store.Request, done string) *Refusal {
	return Refuse(Conflict, "The request is in the state %s, so it cannot be %s.", request.State, done)
}
