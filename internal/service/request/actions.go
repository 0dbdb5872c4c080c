package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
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

func commentable(request store.Request) state.Object {
	object := state.RequestObject(request)
	object.Requesters = append(object.Requesters, object.Approvers...)
	return object
}

// AppliesIn tells whether it can be done to a request in a state.
func (a Action) AppliesIn(current store.State) bool { return slices.Contains(a.from, current) }

// Comment adds a remark to the request's history.
func (s *Service) Comment(ctx context.Context, caller auth.Caller, id, comment string) (View, error) {
	request, err := s.open(ctx, caller, id, "comment on", auth.Viewer)
	if err == nil {
		err = s.db.RequireRole(ctx, caller, "comment on", commentable(request), auth.Requester)
	}
	if err != nil {
		return View{}, err
	}
	return s.editAndView(ctx, caller, id, func(tx *Tx, request *store.Request) error {
		return tx.Audit(ctx, "request.commented", state.RequestSubject(*request), audit.Details{"comment": comment})
	})
}

// Act does an action to a request.
func (s *Service) Act(ctx context.Context, caller auth.Caller, id string, action Action, comment string) (View, error) {
	if _, err := s.open(ctx, caller, id, action.verb, action.needs); err != nil {
		return View{}, err
	}
	return s.editAndView(ctx, caller, id, func(tx *Tx, request *store.Request) error {
		return tx.Act(ctx, request, action, DoneBy(action.done, caller, comment), comment)
	})
}

// Act is Service.Act for a parent, which has authorised its caller. The detail is that of the request's next state.
func (tx *Tx) Act(ctx context.Context, request *store.Request, action Action, detail, comment string) error {
	if !action.AppliesIn(request.State) {
		return wrongState(*request, action.done)
	}
	if action.to == store.Planning {
		if err := tx.makeCurrent(ctx, *request); err != nil {
			return err
		}
	}
	if action.to == store.Aborting {
		if err := tx.prepareAbort(ctx, request); err != nil {
			return err
		}
	}
	switch mayStop, err := tx.mayStop(ctx, *request, action.to); {
	case err != nil:
		return err
	case request.State.IsRunning() && (request.Held || !mayStop):
		return tx.askToStop(ctx, request, action, detail, comment)
	case action.to == store.Aborting:
		return tx.abort(ctx, request, detail, audit.Details{"comment": comment})
	}
	return tx.Move(ctx, request, action.to, detail, audit.Details{"comment": comment})
}

// makeCurrent makes a request the one that its enablement follows, unless there is a newer.
func (tx *Tx) makeCurrent(ctx context.Context, request store.Request) error {
	if _, err := tx.LockRegisteredCluster(ctx, request.ClusterID); err != nil {
		return err
	}
	if newer, err := tx.successor(ctx, request); err != nil {
		return err
	} else if newer != "" {
		return problem.New(problem.Conflict, "A newer request, %s, is for the same enablement. Go on with that one.", newer)
	}
	// An earlier one may have been replanned while this one had expired.
	return tx.supersedeEarlier(ctx, request)
}

// prepareAbort returns a request that was replanned part way to the plan that ran, whose approval covers the rollback.
func (tx *Tx) prepareAbort(ctx context.Context, request *store.Request) error {
	stored, err := readSnapshot(ctx, tx.Queries, *request)
	if err != nil {
		return err
	}
	if refusal := stored.whyNotAbort(); refusal != nil {
		return refusal
	}
	if hasApprovedPlan(*request) {
		return nil
	}
	request.PlanID = stored.Unfinished.PlanID
	return tx.makeCurrent(ctx, *request)
}

// DoneBy is the detail of a state that a person has brought about, such as "It was paused by NAME."
func DoneBy(done string, caller auth.Caller, comment string) string {
	if comment == "" {
		return fmt.Sprintf("It was %s by %s.", done, caller.Name)
	}
	return fmt.Sprintf("It was %s by %s: %s", done, caller.Name, comment)
}

func wrongState(request store.Request, done string) *problem.Error {
	return problem.New(problem.Conflict, "The request is in the state %s, so it cannot be %s.", request.State, done)
}
