package request

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/executor"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/store"
)

// runPass has the executor take an approved request as far as it goes without waiting, and moves the request as that has ended.
func runPass(ctx context.Context, held *lease) (snooze time.Duration, err error) {
	run, err := loadRun(ctx, held)
	if err != nil {
		return 0, err
	}
	result, runErr := run.Pass(ctx)
	if runErr != nil && ctx.Err() != nil {
		return 0, ctx.Err()
	}
	stale, isStale := errors.AsType[*plan.StaleError](runErr)
	halted, isHalted := errors.AsType[*executor.HaltError](runErr)
	unread, isUnread := errors.AsType[*executor.ReadError](runErr)
	isStopping := errors.Is(runErr, executor.ErrStopRequested)
	if runErr != nil && !isStale && !isHalted && !isUnread && !isStopping {
		return 0, runErr
	}
	ctx = held.ctx
	err = held.commit(func(tx *Tx, request *store.Request) (err error) {
		request.Verified = result.Verified
		switch {
		case isStopping:
			// The transaction in which a step found the run held back has been undone.
			if err := tx.askToQueue(ctx, request, result.Disruptive); err != nil {
				return err
			}
			snooze = result.Delay
			return tx.requeue(ctx, request, snooze)
		case isStale:
			return tx.returnToPlanning(ctx, request, stale.Reason)
		case isHalted && halted.Halt == plan.Pause:
			return tx.halt(ctx, request, store.Paused, halted.Message)
		case isHalted:
			return tx.fail(ctx, request, halted.Message)
		case isUnread:
			snooze, err = tx.retryOrGiveUp(ctx, request, resource.Explain(unread), executor.DefaultTimeout)
			return err
		case result.Delay > 0:
			snooze, request.FailingSince = result.Delay, nil
			setDetail(request, "")
			return tx.requeue(ctx, request, snooze)
		case request.State == store.Aborting:
			return tx.finishAbort(ctx, request, result.Summary)
		}
		return tx.succeed(ctx, request, result.Live, result.Summary)
	})
	return snooze, err
}

func loadRun(ctx context.Context, held *lease) (executor.Run, error) {
	s := held.service
	stored, err := readSnapshot(ctx, s.db.Queries, held.request)
	if err != nil {
		return executor.Run{}, err
	}
	run := executor.Run{Plan: stored.Plan.Body, Steps: stored.Steps, Verified: stored.Verified, Journal: journal{held}}
	if stored.State == store.Aborting {
		run.Plan, run.Steps = run.Plan.RollbackPlan(), stored.RollbackSteps
	}
	writes, err := s.db.Queries.ListUnsettledWrites(ctx, runningPlan(stored.Request), executor.SettlingTime)
	if err != nil {
		return run, fmt.Errorf("reading the run's writes: %w", err)
	}
	run.Writes = lo.Map(writes, func(row store.Write, _ int) executor.Write { return writeOf(row) })
	enablement, err := s.targets.LoadFor(ctx, stored.Request, sessionOf(stored.Request))
	run.World = world{service: s, request: stored.Request, approved: run.Plan, enablement: enablement}
	return run, err
}

const stalePrefix = "The approved plan went stale: "

// returnToPlanning has a request whose plan has gone stale planned and approved again, unless it is no longer wanted.
func (tx *Tx) returnToPlanning(ctx context.Context, request *store.Request, reason string) error {
	newer, err := tx.successor(ctx, *request)
	if err != nil {
		return err
	}
	stored, err := readSnapshot(ctx, tx.Queries, *request)
	if err != nil {
		return err
	}
	switch detail := stalePrefix + english.Sentence(reason); {
	case outranksPause(request.StopIn):
		return tx.Move(ctx, request, request.StopIn, request.StateDetail, nil)
	case request.State == store.Aborting:
		return tx.fail(ctx, request, "The rollback cannot go on: "+english.Sentence(reason)+" Undo that change.")
	case stored.needsRollbackChoice():
		return tx.Move(ctx, request, store.Paused, detail+" Undo that, and it can be resumed. "+replanOrAbort, nil)
	case newer != "":
		return tx.supersede(ctx, request, newer, detail)
	default:
		return tx.replanStale(ctx, request, detail)
	}
}

// replanStale moves a request to planning, and keeps the reason for its next approver.
func (tx *Tx) replanStale(ctx context.Context, request *store.Request, detail string) error {
	if err := tx.Move(ctx, request, store.Planning, detail, nil); err != nil {
		return err
	}
	request.StaleNotice = request.StateDetail
	return tx.Save(ctx, request)
}
