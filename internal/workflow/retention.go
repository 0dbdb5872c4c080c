package workflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	retentionInterval = time.Hour
	// scrapLifetime is that of previews, and of sessions and personal tokens that have ended.
	scrapLifetime = 30 * input.Day
)

var finishedStates = []string{
	string(store.Succeeded), string(store.Rejected), string(store.Superseded), string(store.Cancelled), string(store.Expired), string(store.Aborted),
	string(store.Previewed),
}

// retainIfDue deletes what has outlived its time, in transactions short enough to hold nothing up.
func (s *Service) retainIfDue(ctx context.Context) error {
	var due bool
	if err := s.inTxn(ctx, auth.System, func(t *txn) (err error) {
		due, err = t.isDue(ctx, "retention", retentionInterval)
		return err
	}); err != nil || !due {
		return err
	}
	failures := []error{s.forgetRequests(ctx, []string{string(store.Previewed)}, scrapLifetime)}
	if age := s.config.Retention.Requests; age > 0 {
		failures = append(failures, s.queries.ForgetRollouts(ctx, age), s.forgetRequests(ctx, finishedStates, age))
	}
	if age := s.config.Retention.Audit; age > 0 {
		failures = append(failures, s.pruneAudit(ctx, time.Now().Add(-age)))
	}
	failures = append(failures,
		s.queries.ForgetSessions(ctx, scrapLifetime), s.queries.ForgetDeliveries(ctx, deliveryLifetime),
		s.queries.ForgetOldSecrets(ctx), s.queries.ForgetIdempotencyKeys(ctx, idempotencyKeyLifetime))
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("deleting what has outlived its time: %w", err)
	}
	return nil
}

func (s *Service) forgetRequests(ctx context.Context, states []string, age time.Duration) error {
	for {
		if deleted, err := s.queries.ForgetRequests(ctx, states, age); err != nil || deleted == 0 {
			return err
		}
	}
}

func (s *Service) pruneAudit(ctx context.Context, before time.Time) error {
	heads, err := s.queries.ListChainHeads(ctx)
	failures := []error{err}
	for _, head := range heads {
		var err error
		for more := true; more && err == nil; {
			err = s.inTxn(ctx, auth.System, func(t *txn) (err error) {
				more, err = audit.Prune(ctx, t.Queries, head.Chain, before)
				return err
			})
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
