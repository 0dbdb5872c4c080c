package history

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	retentionInterval = time.Hour
	// endedLifetime is that of previews, of deliveries, and of sessions and personal tokens that have ended.
	endedLifetime          = 30 * input.Day
	idempotencyKeyLifetime = input.Day
)

// finishedStates are those of requests, and have those of their parents among them.
var finishedStates = []string{
	string(store.Succeeded), string(store.Rejected), string(store.Superseded), string(store.Cancelled), string(store.Expired), string(store.Aborted),
	string(store.Previewed),
}

// DeleteOldIfDue deletes what has outlived its time, in transactions short enough to hold nothing up.
func (s *Service) DeleteOldIfDue(ctx context.Context) error {
	var due bool
	if err := s.db.Update(ctx, auth.System, func(tx *state.Tx) (err error) {
		due, err = tx.IsDue(ctx, "retention", retentionInterval)
		return err
	}); err != nil || !due {
		return err
	}
	update := func(work func(*state.Tx) error) error { return s.db.Update(ctx, auth.System, work) }
	previewed := []string{string(store.Previewed)}
	errs := []error{s.deleteParents(ctx, previewed, endedLifetime), s.deleteRequests(ctx, previewed, endedLifetime)}
	if age := s.db.Config.Retention.Requests; age > 0 {
		errs = append(errs, s.deleteParents(ctx, finishedStates, age), s.deleteRequests(ctx, finishedStates, age))
	}
	if age := s.db.Config.Retention.Audit; age > 0 {
		errs = append(errs, s.pruneAudit(ctx, time.Now().Add(-age)))
	}
	errs = append(errs,
		update(func(tx *state.Tx) error { return tx.DeleteOldSessions(ctx, endedLifetime) }),
		update(func(tx *state.Tx) error { return tx.DeleteOldDeliveries(ctx, endedLifetime) }),
		update(func(tx *state.Tx) error { return tx.DeleteOldSecrets(ctx) }),
		update(func(tx *state.Tx) error { return tx.DeleteOldIdempotencyKeys(ctx, idempotencyKeyLifetime) }))
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("deleting what has outlived its time: %w", err)
	}
	return nil
}

func (s *Service) deleteParents(ctx context.Context, states []string, age time.Duration) error {
	return s.db.Update(ctx, auth.System, func(tx *state.Tx) error { return tx.DeleteOldRollouts(ctx, states, age) })
}

func (s *Service) deleteRequests(ctx context.Context, states []string, age time.Duration) error {
	return s.inBatches(ctx, func(tx *state.Tx) (more bool, err error) {
		deleted, err := tx.DeleteOldRequests(ctx, states, age)
		return deleted > 0, err
	})
}

func (s *Service) pruneAudit(ctx context.Context, before time.Time) error {
	heads, err := s.db.Queries.ListChainHeads(ctx)
	errs := []error{err}
	for _, head := range heads {
		errs = append(errs, s.inBatches(ctx, func(tx *state.Tx) (bool, error) { return audit.Prune(ctx, tx.Queries, head.Chain, before) }))
	}
	return errors.Join(errs...)
}

// inBatches gives each batch a transaction of its own, until one says that there is no more.
func (s *Service) inBatches(ctx context.Context, batch func(*state.Tx) (more bool, err error)) (err error) {
	for more := true; more && err == nil; {
		err = s.db.Update(ctx, auth.System, func(tx *state.Tx) (err error) {
			more, err = batch(tx)
			return err
		})
	}
	return err
}
