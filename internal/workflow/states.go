package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// moves lists where a request may go from each state. One that was replanned part way can still be aborted, by way of the queue if need be.
var moves = map[store.State][]store.State{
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

// isApproved tells whether an unfinished request has been approved, and so may have written.
func isApproved(state store.State) bool {
	return state == store.Queued || isRunning(state) || isHalted(state)
}

// isRunning tells whether a request holds its cluster.
func isRunning(state store.State) bool { return state == store.Applying || state == store.Aborting }

func isHalted(state store.State) bool { return state == store.Failed || state == store.Paused }

// stopsPartWay tells whether a move may leave a run's work half done.
func stopsPartWay(from, to store.State) bool {
	isHeldBack := isRunning(from) && to == store.Queued
	isGivenUp := !isApproved(to) && to != store.Succeeded && to != store.Aborted
	return isApproved(from) && (isHalted(to) || isHeldBack || isGivenUp)
}

// move is the only way that a request changes state. It audits and announces the move, takes the lease from any worker,
// and queues whatever can now go on.
func (t *txn) move(ctx context.Context, request *store.Request, to store.State, detail string, extra audit.Details) error {
	from := request.State
	if to == store.Queued && failedUnplanned(*request) {
		to = store.Planning
	}
	if !slices.Contains(moves[from], to) {
		return fmt.Errorf("request %s cannot move from %s to %s", request.ID, from, to)
	}
	if !request.Preview {
		left, err := t.trackUnfinished(ctx, *request, to)
		if err != nil {
			return err
		}
		detail = withSentences(detail, left)
	}
	request.State, request.StateDetail, request.StopIn, request.Checked = to, audit.Storable(detail), "", false
	request.ExpiresAt, request.FailingSince, request.Deaths = nil, nil, 0
	dropLease(request)
	if err := t.enter(ctx, request, from); err != nil {
		return err
	}
	if err := t.save(ctx, request); err != nil {
		return err
	}
	details := audit.Details{"from": string(from), "to": string(to), "detail": detail}
	maps.Copy(details, extra)
	if err := t.audit(ctx, "request."+string(to), requestSubject(*request), details); err != nil {
		return err
	}
	if err := t.announce(ctx, "request."+string(to), *request, from); err != nil {
		return err
	}
	t.moves = append(t.moves, *request)
	if isHalted(from) || isApproved(from) && !isRunning(to) {
		return t.wakeOthers(ctx, *request, from)
	}
	return nil
}

// enter does what a request's new state calls for.
func (t *txn) enter(ctx context.Context, request *store.Request, from store.State) error {
	goingOn := request.State == store.Queued || request.State == store.Aborting && request.WayBackID != 0
	if isRunning(from) || goingOn {
		if err := t.ResetUnfinishedSteps(ctx, runningPlan(*request), goingOn); err != nil {
			return fmt.Errorf("resetting the steps: %w", err)
		}
	}
	switch request.State {
	case store.Planning:
		request.PlanID, request.WayBackID, request.WindowOverridden = 0, 0, false // Its approval goes with it.
		return t.enqueue(ctx, request)
	case store.Aborting:
		if err := t.turnBack(ctx, request); err != nil || from == store.Queued {
			return err
		}
		return t.enqueue(ctx, request)
	case store.Applying:
		if request.RolloutID != "" {
			request.Turn = store.TurnTaken
		}
	case store.Queued:
		return t.enqueue(ctx, request)
	case store.AwaitingApproval:
		request.ExpiresAt = new(t.now.Add(t.service.config.PlanLifetime))
	}
	return nil
}

// wakeOthers queues the requests that waited for one that has just moved: the next run on its cluster,
// and a newer request for its enablement.
func (t *txn) wakeOthers(ctx context.Context, moved store.Request, from store.State) error {
	unfinished, err := t.unfinishedOn(ctx, moved.ClusterID)
	if err != nil {
		return err
	}
	// One that is held back has a time of its own to look again.
	next := slices.IndexFunc(unfinished, func(r store.Request) bool { return r.State == store.Queued && r.LeaseExpiresAt == nil })
	for i, other := range unfinished {
		behind := other.EnablementID == moved.EnablementID && other.Seq > moved.Seq
		switch {
		case behind && other.State == store.Blocked && isHalted(from):
			err = t.move(ctx, &other, store.Planning, "The earlier request "+moved.ID+" no longer blocks it.", nil)
		case other.LeaseExpiresAt == nil && (i == next || behind && other.State == store.Planning):
			if err = t.enqueue(ctx, &other); err == nil {
				err = t.save(ctx, &other)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) unfinishedOn(ctx context.Context, clusterID string) ([]store.Request, error) {
	unfinished, err := t.ListUnfinishedRequests(ctx, clusterID)
	if err != nil {
		return nil, fmt.Errorf("listing the cluster's unfinished requests: %w", err)
	}
	return unfinished, nil
}

// successor is the id of a newer request that the enablement now follows, if there is one.
func (t *txn) successor(ctx context.Context, request store.Request) (string, error) {
	id, err := t.FindSuccessor(ctx, request.EnablementID, request.Seq)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return "", fmt.Errorf("looking for a newer request: %w", err)
	}
	return id, nil
}

func (t *txn) save(ctx context.Context, r *store.Request) error {
	r.UpdatedAt = t.now
	if err := t.SaveRequest(ctx, store.SaveRequestParams{
		ID: r.ID, State: r.State, StateDetail: r.StateDetail, PlanID: r.PlanID, WayBackID: r.WayBackID, ApproverTeams: r.ApproverTeams, WindowOverridden: r.WindowOverridden,
		ExpiresAt: r.ExpiresAt, Outputs: r.Outputs, StopIn: r.StopIn, Turn: r.Turn, Joiners: r.Joiners, Makers: r.Makers, Deaths: r.Deaths,
		Checked: r.Checked, FailingSince: r.FailingSince, Held: r.Held, Fence: r.Fence, LeaseExpiresAt: r.LeaseExpiresAt, UpdatedAt: r.UpdatedAt,
	}); err != nil {
		return fmt.Errorf("saving the request: %w", err)
	}
	return nil
}
