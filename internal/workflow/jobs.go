package workflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/store"
)

// The queues are apart so that long runs never keep a request from being planned, and no rollout, sweep or receiver holds up either.
const (
	PlanQueue     = "plan"
	RunQueue      = "run"
	RolloutQueue  = "rollout"
	CheckQueue    = "check"
	DeliveryQueue = "delivery"
)

// A rollout's plans may rightly wait this long for a worker.
const rolloutBacklog = time.Minute

// Job asks a worker to take a request one pass further. The request's row says what that means,
// so a job that is repeated, late or out of date does no harm.
type Job struct {
	RequestID string `json:"request_id"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "advance_request" }

// enqueue inserts a job for the request. If no worker takes its lease in time, Sweep inserts another.
func (t *txn) enqueue(ctx context.Context, request *store.Request) error {
	options, timeout := river.InsertOpts{Queue: RunQueue, MaxAttempts: 1}, leaseTime
	switch {
	case request.RolloutID != "" && request.Turn == store.TurnAwaited:
		// Behind the runs of every rollout.
		options.Queue, options.Priority, timeout = RolloutQueue, 2, rolloutBacklog
	case request.RolloutID != "":
		options.Queue = RolloutQueue
	case request.State == store.Planning:
		options.Queue = PlanQueue
	}
	request.LeaseExpiresAt = new(t.now.Add(timeout))
	if _, err := t.service.jobs.InsertTx(ctx, t.tx, Job{RequestID: request.ID}, &options); err != nil {
		return fmt.Errorf("queueing the request's job: %w", err)
	}
	return nil
}

// Advance makes one pass over a request: it plans it, or runs it as far as it goes without waiting.
// It returns how long to snooze before the next pass, or 0 if this job is done. Cancelling ctx ends the pass
// after the writes under way, and leaves the request for the next worker.
func (s *Service) Advance(ctx context.Context, job Job) (snooze time.Duration, err error) {
	held, leave, err := s.admitPass(ctx, job.RequestID, 1)
	defer leave()
	if err != nil || held == nil {
		return 0, err
	}
	defer held.stopRenewing()
	defer func() { held.endPass(err) }()
	looking, stopLooking := context.WithCancel(held.ctx)
	defer stopLooking()
	defer context.AfterFunc(ctx, stopLooking)()

	pass := s.runRequest
	if held.request.State == store.Planning {
		pass = s.planRequest
	}
	snooze, err = panics.Try(func() (time.Duration, error) { return pass(looking, held) })
	if bug, panicked := errors.AsType[*panics.Error](err); panicked {
		snooze, err = 0, held.giveUp(explain(bug))
	}
	switch {
	case errors.Is(err, errLeaseLost), err != nil && held.ctx.Err() != nil:
		return 0, nil // The request is another worker's now, or has been cancelled.
	case err != nil && ctx.Err() != nil:
		return shortestSnooze, held.snooze(shortestSnooze, func(request *store.Request) { request.Checked = false })
	case err != nil && store.IsUnavailable(err):
		return 0, errors.Join(err, held.forfeit(looking))
	}
	return snooze, err
}

// giveUp ends a pass that another try would not get any further with.
func (l *lease) giveUp(failure cloud.Failure) error {
	return l.commit(func(t *txn, request *store.Request) error {
		if request.State == store.Planning {
			return t.block(l.ctx, request, checkFailed(failure))
		}
		return t.fail(l.ctx, request, describeFailure(failure))
	})
}
