package request

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/executor"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/store"
)

// Worker plans and runs requests, one pass at a time, each under a lease.
type Worker struct {
	service *Service
	// passes lets one request run alone on the replica.
	passes *semaphore.Weighted
}

// NewWorker is for one replica.
func NewWorker(service *Service) *Worker {
	return &Worker{service: service, passes: semaphore.NewWeighted(allPasses)}
}

// Job asks a worker to take a request one pass further. The request's row says what that means,
// so a job that is repeated, late or out of date does no harm.
type Job struct {
	RequestID string `json:"request_id"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "advance_request" }

// enqueue inserts a job for the request, which the caller then saves. If no worker takes its lease in time, Sweep inserts another.
func (tx *Tx) enqueue(ctx context.Context, request *store.Request) error {
	options, backlog := queueFor(*request)
	request.LeaseExpiresAt = new(tx.Now.Add(backlog))
	return tx.InsertJob(ctx, Job{RequestID: request.ID}, options)
}

// Wake has a worker look at a request again, and saves it.
func (tx *Tx) Wake(ctx context.Context, request *store.Request) error {
	if err := tx.enqueue(ctx, request); err != nil {
		return err
	}
	return tx.Save(ctx, request)
}

// Advance makes one pass over a request: it plans it, or runs it as far as it goes without waiting.
// It returns how long to snooze before the next pass, or 0 if this job is done. Cancelling ctx ends the pass
// after the writes under way, and leaves the request for the next worker.
func (w *Worker) Advance(ctx context.Context, job Job) (snooze time.Duration, err error) {
	held, leave, err := w.beginPass(ctx, job.RequestID, 1)
	defer leave()
	if err != nil || held == nil {
		return 0, err
	}
	defer held.stopRenewing()
	defer func() { held.endPass(err) }()
	// Reads end with the lease or at a shutdown, whichever comes first.
	reading, stopReading := context.WithCancel(held.ctx)
	defer stopReading()
	defer context.AfterFunc(ctx, stopReading)()

	snooze, err = panics.Try(func() (time.Duration, error) {
		if held.request.State == store.Planning {
			return planPass(reading, held)
		}
		return runPass(reading, held)
	})
	if bug, panicked := errors.AsType[*panics.Error](err); panicked {
		snooze, err = 0, held.commit(func(tx *Tx, request *store.Request) error { return tx.giveUp(held.ctx, request, resource.Explain(bug)) })
	}
	switch {
	case errors.Is(err, errLeaseLost), err != nil && held.ctx.Err() != nil:
		return 0, nil // The request is another worker's now, or has been cancelled.
	case err != nil && ctx.Err() != nil:
		return executor.MinDelay, held.snooze(executor.MinDelay, func(request *store.Request) { request.Verified = false })
	case err != nil && store.IsUnavailable(err):
		return 0, errors.Join(err, held.expire(reading))
	}
	return snooze, err
}

// giveUp ends the planning or the run of a request that another try would not get any further with.
func (tx *Tx) giveUp(ctx context.Context, request *store.Request, failure cloud.Failure) error {
	if request.State == store.Planning {
		return tx.block(ctx, request, planner.ReadFailed(failure))
	}
	return tx.fail(ctx, request, failure.Describe())
}

// Sweep expires the plans that nobody has approved in time, and takes over from dead workers. Every replica may call it at once.
func (w *Worker) Sweep(ctx context.Context) error {
	overdue, err := w.service.db.Queries.ListOverdueRequests(ctx)
	if err != nil {
		return fmt.Errorf("listing overdue requests: %w", err)
	}
	var errs []error
	for _, id := range overdue {
		errs = append(errs, w.service.edit(ctx, auth.System, id, func(tx *Tx, request *store.Request) error {
			switch {
			case request.ExpiresAt != nil && !request.ExpiresAt.After(tx.Now):
				return tx.Move(ctx, request, store.Expired, "Nobody approved the plan in time. Replan to get a new one.", nil)
			case request.LeaseExpiresAt != nil && request.LeaseExpiresAt.Before(tx.Now):
				return tx.takeOver(ctx, request)
			}
			return nil
		}))
	}
	return errors.Join(errs...)
}
