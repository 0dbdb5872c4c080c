package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// Sweep does what falls due with time: it takes over from dead workers, expires plans, moves rollouts on, and retries deliveries.
// Every replica may call it at once.
func (s *Service) Sweep(ctx context.Context) error {
	overdue, err := s.queries.ListOverdueRequests(ctx)
	if err != nil {
		return fmt.Errorf("listing overdue requests: %w", err)
	}
	var failures []error
	for _, id := range overdue {
		failures = append(failures, s.editRequest(ctx, auth.System, id, func(t *txn, request *store.Request) error {
			switch {
			case request.ExpiresAt != nil && !request.ExpiresAt.After(t.now):
				return t.move(ctx, request, store.Expired, "Nobody approved the plan in time. Replan to get a new one.", nil)
			case request.LeaseExpiresAt != nil && request.LeaseExpiresAt.Before(t.now):
				return t.reap(ctx, request)
			}
			return nil
		}))
	}
	return errors.Join(append(failures, s.advanceRollouts(ctx), s.sweepDeliveries(ctx))...)
}

// reap fences off a worker that has gone quiet, and queues another. River rescues a job only after its timeout.
func (t *txn) reap(ctx context.Context, request *store.Request) error {
	if request.Held {
		request.Deaths++
		t.service.observer.TookOver(ctx, *request)
	}
	if request.Held && isRunning(request.State) {
		if err := t.audit(ctx, "request.interrupted", requestSubject(*request), nil); err != nil {
			return err
		}
		if err := t.abandonOpenWrites(ctx, *request); err != nil {
			return err
		}
	}
	if stopped, err := t.stopIfAsked(ctx, request); err != nil || stopped {
		return err
	}
	if request.Deaths >= deathsToSetAside {
		return t.setAside(ctx, request)
	}
	dropLease(request)
	request.Checked = false
	if err := t.enqueue(ctx, request); err != nil {
		return err
	}
	return t.save(ctx, request)
}
