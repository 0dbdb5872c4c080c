package request

import (
	"context"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// mayStop is false while a step is at a point where it should not be left. An abort does not wait for that.
func (tx *Tx) mayStop(ctx context.Context, request store.Request, in store.State) (bool, error) {
	if in == store.Aborting || !request.State.IsRunning() {
		return true, nil
	}
	steps, err := readSteps(ctx, tx.Queries, runningPlan(request))
	return !anyStep(steps, func(step plan.StepState) bool {
		return step.Progress.Uninterruptible && (step.Status == plan.StepRunning || step.Status == plan.StepWaiting)
	}), err
}

// stopIfAsked makes the move that a person has asked for, if the run may stop where it is.
func (tx *Tx) stopIfAsked(ctx context.Context, request *store.Request) (stopped bool, err error) {
	if request.StopIn == "" {
		return false, nil
	}
	if may, err := tx.mayStop(ctx, *request, request.StopIn); err != nil || !may {
		return false, err
	}
	return true, tx.Move(ctx, request, request.StopIn, request.StateDetail, nil)
}

func outranksPause(stop store.State) bool { return stop == store.Cancelled || stop == store.Aborting }

// askToStop leaves the move to the worker, which makes it between steps.
func (tx *Tx) askToStop(ctx context.Context, request *store.Request, action Action, detail, comment string) error {
	if outranksPause(request.StopIn) && action.to == store.Paused {
		return problem.New(problem.Conflict, "The request is already on its way to the state %s.", request.StopIn)
	}
	request.StopIn, request.StateDetail = action.to, detail
	if err := tx.Save(ctx, request); err != nil {
		return err
	}
	return tx.Audit(ctx, "request.stop_requested", state.RequestSubject(*request), audit.Details{"action": action.verb, "comment": comment})
}

func (tx *Tx) fail(ctx context.Context, request *store.Request, detail string) error {
	return tx.halt(ctx, request, store.Failed, detail+" Once the cause is gone, retry the request. If its spec must change, cancel it and make another.")
}

// halt stops a run by itself, unless a person has asked for more than a pause.
func (tx *Tx) halt(ctx context.Context, request *store.Request, in store.State, detail string) error {
	if outranksPause(request.StopIn) {
		in, detail = request.StopIn, request.StateDetail
	}
	return tx.Move(ctx, request, in, detail, nil)
}
