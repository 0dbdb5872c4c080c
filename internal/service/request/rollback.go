package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// runningPlan is the id of the plan whose steps a request's run takes.
func runningPlan(request store.Request) int64 {
	if request.RollbackPlanID != 0 {
		return request.RollbackPlanID
	}
	return request.PlanID
}

// whyNotAbort refuses an abort that no approved plan covers.
func (s snapshot) whyNotAbort() *problem.Error {
	if !s.State.IsApproved() || s.Plan == nil {
		if left := s.Unfinished; left == nil || left.RequestID != s.ID || left.PlanID == 0 {
			return wrongState(s.Request, "aborted")
		}
		return nil
	}
	back := s.Plan.Body.Rollback
	if back == nil {
		return problem.New(problem.Conflict, "The approved plan has no rollback. Cancel the request, and ask for what you want instead.")
	}
	if i := slices.IndexFunc(back.Until, func(key plan.Key) bool { return s.Steps[key].Begun }); i >= 0 {
		return problem.New(problem.Conflict, "It cannot be rolled back now, since the deletion of %s has begun.", back.Until[i].Name())
	}
	return nil
}

// replanOrAbort ends the detail of a request that has been paused for its rollback.
const replanOrAbort = "Replan to go on under a new approval, or abort to go back."

// needsRollbackChoice tells that its run has left things changed which an abort would put back. A person then chooses between that and a new plan.
func (s snapshot) needsRollbackChoice() bool {
	return s.whyNotAbort() == nil && anyStep(s.Steps, func(step plan.StepState) bool { return step.Begun && step.Progress.Leftovers != "" })
}

// abort starts the rollback of a request that is not running, which waits like any other while its cluster has a run.
func (tx *Tx) abort(ctx context.Context, request *store.Request, detail string, extra audit.Details) error {
	unfinished, err := tx.UnfinishedRequests(ctx, request.ClusterID)
	if err != nil {
		return err
	}
	if request.State != store.Queued && !slices.ContainsFunc(unfinished, func(other store.Request) bool { return other.ID != request.ID && other.State.IsRunning() }) {
		return tx.Move(ctx, request, store.Aborting, detail, extra)
	}
	if err := tx.storeRollback(ctx, request); err != nil {
		return err
	}
	return tx.Move(ctx, request, store.Queued, detail, extra)
}

// storeRollback stores the rollback as a plan of its own, so that its steps have their own progress.
func (tx *Tx) storeRollback(ctx context.Context, request *store.Request) error {
	if request.RollbackPlanID != 0 {
		return nil
	}
	approved, err := tx.GetPlan(ctx, request.PlanID)
	if err != nil {
		return fmt.Errorf("reading the plan: %w", err)
	}
	if request.RollbackPlanID, err = tx.CreatePlan(ctx, request.ID, approved.Digest, approved.Body.RollbackPlan()); err != nil {
		return fmt.Errorf("storing the rollback: %w", err)
	}
	return nil
}

// finishAbort ends a rollback whose last observation found nothing left to do.
func (tx *Tx) finishAbort(ctx context.Context, request *store.Request, results string) error {
	if err := tx.RestoreEnablement(ctx, request.EnablementID); err != nil {
		return fmt.Errorf("saving the enablement: %w", err)
	}
	return tx.Move(ctx, request, store.Aborted, withSentences("It is rolled back.", results), nil)
}
