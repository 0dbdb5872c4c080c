package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// runningPlan is the id of the plan whose steps a request's run takes.
func runningPlan(request store.Request) int64 {
	if request.WayBackID != 0 {
		return request.WayBackID
	}
	return request.PlanID
}

func (t *txn) runningSteps(ctx context.Context, request store.Request) ([]store.Step, error) {
	steps, err := t.ListSteps(ctx, runningPlan(request))
	if err != nil {
		return nil, fmt.Errorf("reading the steps: %w", err)
	}
	return steps, nil
}

// mayStop is false while a step is at a point where it should not be left. An abort does not wait for that.
func (t *txn) mayStop(ctx context.Context, request store.Request, in store.State) (bool, error) {
	if in == store.Aborting || !isRunning(request.State) {
		return true, nil
	}
	steps, err := t.runningSteps(ctx, request)
	return !slices.ContainsFunc(steps, func(step store.Step) bool {
		return step.Progress.Uninterruptible && (step.Status == store.StepRunning || step.Status == store.StepWaiting)
	}), err
}

// stopIfAsked makes the move that a person has asked for, if the run may stop where it is.
func (t *txn) stopIfAsked(ctx context.Context, request *store.Request) (stopped bool, err error) {
	if request.StopIn == "" {
		return false, nil
	}
	if may, err := t.mayStop(ctx, *request, request.StopIn); err != nil || !may {
		return false, err
	}
	return true, t.move(ctx, request, request.StopIn, request.StateDetail, nil)
}

func outranksPause(stop store.State) bool { return stop == store.Cancelled || stop == store.Aborting }

// askToStop leaves the move to the worker, which makes it between steps.
func (t *txn) askToStop(ctx context.Context, request *store.Request, action Action, detail, comment string) error {
	if outranksPause(request.StopIn) && action.to == store.Paused {
		return Refuse(Conflict, "The request is already on its way to the state %s.", request.StopIn)
	}
	request.StopIn, request.StateDetail = action.to, detail
	if err := t.save(ctx, request); err != nil {
		return err
	}
	return t.audit(ctx, "request.stop_requested", requestSubject(*request), audit.Details{"action": action.verb, "comment": comment})
}

// whyNotAbort refuses an abort that no approved plan covers.
func (v RequestView) whyNotAbort() *Refusal {
	if !isApproved(v.State) || v.Plan == nil {
		if left := v.Unfinished; left == nil || left.RequestID != v.ID || left.PlanID == 0 {
			return wrongState(v.Request, "aborted")
		}
		return nil
	}
	back := v.Plan.Body.Rollback
	if back == nil {
		return Refuse(Conflict, "The approved plan has no rollback. Cancel the request, and ask for what you want instead.")
	}
	if i := slices.IndexFunc(back.Until, func(key plan.Key) bool { return v.Steps[key].Begun }); i >= 0 {
		return Refuse(Conflict, "It cannot be rolled back now, since the deletion of %s has begun.", back.Until[i].Name())
	}
	return nil
}

// waysOn are those of a request that has been paused for its rollback.
const waysOn = "Replan to go on under a new approval, or abort to go back."

// needsItsWayBack tells that its run has left things changed which an abort would put back. A person then chooses between that and a new plan.
func (v RequestView) needsItsWayBack() bool {
	return v.whyNotAbort() == nil && slices.ContainsFunc(slices.Collect(maps.Values(v.Steps)), func(step store.Step) bool { return step.Begun && step.Progress.Leftovers != "" })
}

// abort starts the rollback of a request that is not running, which waits like any other while its cluster has a run.
func (t *txn) abort(ctx context.Context, request *store.Request, detail string, extra audit.Details) error {
	unfinished, err := t.unfinishedOn(ctx, request.ClusterID)
	if err != nil {
		return err
	}
	if request.State != store.Queued && !slices.ContainsFunc(unfinished, func(other store.Request) bool { return other.ID != request.ID && isRunning(other.State) }) {
		return t.move(ctx, request, store.Aborting, detail, extra)
	}
	if err := t.turnBack(ctx, request); err != nil {
		return err
	}
	return t.move(ctx, request, store.Queued, detail, extra)
}

// turnBack stores the rollback as a plan of its own, so that its steps have their own progress.
func (t *txn) turnBack(ctx context.Context, request *store.Request) error {
	if request.WayBackID != 0 {
		return nil
	}
	approved, err := t.GetPlan(ctx, request.PlanID)
	if err != nil {
		return fmt.Errorf("reading the plan: %w", err)
	}
	if request.WayBackID, err = t.CreatePlan(ctx, request.ID, approved.Digest, approved.Body.RollbackPlan()); err != nil {
		return fmt.Errorf("storing the rollback: %w", err)
	}
	return nil
}

// finishAbort ends a rollback whose survey found nothing left to do.
func (t *txn) finishAbort(ctx context.Context, request *store.Request, results string) error {
	if err := t.RestoreEnablement(ctx, request.EnablementID); err != nil {
		return fmt.Errorf("saving the enablement: %w", err)
	}
	return t.move(ctx, request, store.Aborted, withSentences("It is rolled back.", results), nil)
}
