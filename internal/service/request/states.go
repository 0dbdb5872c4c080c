package request

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// transitions lists where a request may go from each state. One that was replanned part way can still be aborted, by way of the queue if need be.
var transitions = map[store.State][]store.State{
	store.Planning:         {store.Blocked, store.AwaitingApproval, store.Previewed, store.Succeeded, store.Failed, store.Queued, store.Aborting, store.Superseded, store.Cancelled},
	store.Blocked:          {store.Planning, store.Queued, store.Aborting, store.Rejected, store.Superseded, store.Cancelled},
	store.AwaitingApproval: {store.Queued, store.Aborting, store.Planning, store.Expired, store.Rejected, store.Superseded, store.Cancelled},
	store.Expired:          {store.Planning, store.Queued, store.Aborting, store.Rejected, store.Cancelled},
	store.Queued:           {store.Applying, store.Aborting, store.Queued, store.AwaitingApproval, store.Planning, store.Paused, store.Superseded, store.Cancelled},
	store.Applying:         {store.Succeeded, store.Failed, store.Paused, store.Queued, store.Planning, store.Aborting, store.Superseded, store.Cancelled},
	store.Aborting:         {store.Aborted, store.Failed, store.Paused, store.Queued, store.Cancelled},
	store.Failed:           {store.Queued, store.Planning, store.Aborting, store.Superseded, store.Cancelled},
	store.Paused:           {store.Queued, store.Planning, store.Aborting, store.Cancelled},
}

// stopsPartWay tells whether a move may leave a run's work half done.
func stopsPartWay(from, to store.State) bool {
	isHeldBack := from.IsRunning() && to == store.Queued
	isAbandoned := !to.IsApproved() && to != store.Succeeded && to != store.Aborted
	return from.IsApproved() && (to.IsHalted() || isHeldBack || isAbandoned)
}

// Move is the only way that a request changes state. It audits and announces the move, takes the lease from any worker,
// and queues whatever can now go on.
func (tx *Tx) Move(ctx context.Context, request *store.Request, to store.State, detail string, extra audit.Details) error {
	from := request.State
	if to == store.Queued && failedUnplanned(*request) {
		to = store.Planning
	}
	if !slices.Contains(transitions[from], to) {
		return fmt.Errorf("request %s cannot move from %s to %s", request.ID, from, to)
	}
	if !request.Preview {
		left, err := tx.trackUnfinished(ctx, *request, to)
		if err != nil {
			return err
		}
		detail = withSentences(detail, left)
	}
	request.State, request.StateDetail, request.StopIn, request.Verified = to, audit.Storable(detail), "", false
	request.ExpiresAt, request.FailingSince, request.Crashes, request.StaleNotice = nil, nil, 0, ""
	dropLease(request)
	if err := tx.enter(ctx, request, from); err != nil {
		return err
	}
	if err := tx.Save(ctx, request); err != nil {
		return err
	}
	details := audit.Details{"from": string(from), "to": string(to), "detail": detail}
	maps.Copy(details, extra)
	if err := tx.Audit(ctx, "request."+string(to), state.RequestSubject(*request), details); err != nil {
		return err
	}
	if err := tx.publish(ctx, "request."+string(to), *request, from); err != nil {
		return err
	}
	moved, db := *request, tx.service.db
	tx.AfterCommit(func() {
		db.Log.InfoContext(ctx, "request moved", "request", moved.ID, "cluster", moved.ClusterName, "state", moved.State, "detail", moved.StateDetail)
		db.Observer.Moved(ctx, moved)
	})
	if from.IsHalted() || from.IsApproved() && !to.IsRunning() {
		return tx.wakeOthers(ctx, *request, from)
	}
	return nil
}

// enter does what a request's new state calls for.
func (tx *Tx) enter(ctx context.Context, request *store.Request, from store.State) error {
	goingOn := request.State == store.Queued || request.State == store.Aborting && request.RollbackPlanID != 0
	if from.IsRunning() || goingOn {
		if err := tx.ResetUnfinishedSteps(ctx, runningPlan(*request), goingOn); err != nil {
			return fmt.Errorf("resetting the steps: %w", err)
		}
	}
	if from.IsRunning() && !request.State.IsRunning() && request.State != store.Queued {
		if err := targets.Reassess(ctx, tx.Tx, request.ClusterID); err != nil {
			return err
		}
	}
	if err := tx.updateNotices(ctx, *request, from); err != nil {
		return err
	}
	switch request.State {
	case store.Planning:
		request.PlanID, request.RollbackPlanID, request.WindowOverridden = 0, 0, false // Its approval goes with it.
		request.Differences = []string{}
		return tx.enqueue(ctx, request)
	case store.Aborting:
		if err := tx.storeRollback(ctx, request); err != nil || from == store.Queued {
			return err
		}
		return tx.enqueue(ctx, request)
	case store.Applying:
		takeTurn(request)
	case store.Queued:
		return tx.enqueue(ctx, request)
	case store.AwaitingApproval:
		request.ExpiresAt = new(tx.Now.Add(tx.Config.PlanLifetime))
	}
	return nil
}

// wakeOthers queues the requests that waited for one that has just moved: the next run on its cluster,
// and a newer request for its enablement.
func (tx *Tx) wakeOthers(ctx context.Context, moved store.Request, from store.State) error {
	unfinished, err := tx.UnfinishedRequests(ctx, moved.ClusterID)
	if err != nil {
		return err
	}
	// One that is held back has a time of its own to look again.
	next := slices.IndexFunc(unfinished, func(r store.Request) bool { return r.State == store.Queued && r.LeaseExpiresAt == nil })
	for i, other := range unfinished {
		behind := other.EnablementID == moved.EnablementID && other.Seq > moved.Seq
		switch {
		case behind && other.State == store.Blocked && from.IsHalted():
			err = tx.Move(ctx, &other, store.Planning, "The earlier request "+moved.ID+" no longer blocks it.", nil)
		case other.LeaseExpiresAt == nil && (i == next || behind && other.State == store.Planning):
			err = tx.Wake(ctx, &other)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Save stores what has changed in a request other than its state.
func (tx *Tx) Save(ctx context.Context, r *store.Request) error {
	r.UpdatedAt = tx.Now
	if err := tx.SaveRequest(ctx, store.SaveRequestParams{
		ID: r.ID, State: r.State, StateDetail: r.StateDetail, PlanID: r.PlanID, RollbackPlanID: r.RollbackPlanID, ApproverTeams: r.ApproverTeams, WindowOverridden: r.WindowOverridden,
		ExpiresAt: r.ExpiresAt, Outputs: r.Outputs, StopIn: r.StopIn, Turn: r.Turn, Joiners: r.Joiners, Makers: r.Makers, Crashes: r.Crashes, StaleNotice: r.StaleNotice,
		Verified: r.Verified, FailingSince: r.FailingSince, Held: r.Held, Fence: r.Fence, LeaseExpiresAt: r.LeaseExpiresAt, UpdatedAt: r.UpdatedAt,
		SuccessorID: r.SuccessorID, Differences: r.Differences, Preapproved: r.Preapproved,
	}); err != nil {
		return fmt.Errorf("saving the request: %w", err)
	}
	return nil
}

// failedUnplanned is a request that was set aside before it had a plan. It has written nothing, and a retry plans it.
func failedUnplanned(request store.Request) bool {
	return request.State == store.Failed && request.PlanID == 0
}

// hasApprovedPlan leaves out a request that has failed before it had any.
func hasApprovedPlan(request store.Request) bool {
	return request.State.IsApproved() && !failedUnplanned(request)
}
