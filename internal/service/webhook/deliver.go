package webhook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/notify"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

const (
	// A lease outlasts an attempt and its record, so it needs no heartbeat.
	recordTimeout = 5 * time.Second
	deliveryLease = notify.Timeout + recordTimeout
	attemptsKept  = 50
)

// Deliver sends a webhook's deliveries until none is due. It leaves them to a worker that is at it already, so that
// they arrive in order, and a dead receiver ties up one worker and no more. notify.Send signs each.
func (s *Service) Deliver(ctx context.Context, job state.DeliveryJob) error {
	for {
		webhook, delivery, err := s.leaseDelivery(ctx, job.WebhookID)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return fmt.Errorf("taking a delivery's lease: %w", err)
		}
		if err := s.attempt(ctx, webhook, delivery); err != nil {
			return fmt.Errorf("recording an attempt at %s: %w", delivery.ID, err)
		}
	}
}

// leaseDelivery returns pgx.ErrNoRows if there is nothing to send just now.
func (s *Service) leaseDelivery(ctx context.Context, webhookID string) (webhook store.Webhook, delivery store.Delivery, err error) {
	err = s.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		if webhook, err = tx.LockWebhook(ctx, webhookID); err != nil {
			return err
		} else if webhook.DisabledReason != "" {
			return pgx.ErrNoRows
		}
		delivery, err = tx.LeaseDelivery(ctx, deliveryLease, webhookID)
		return err
	})
	return webhook, delivery, err
}

func (s *Service) attempt(ctx context.Context, webhook store.Webhook, delivery store.Delivery) error {
	to, err := s.destinationOf(webhook)
	if err != nil {
		return err
	}
	result := notify.Send(ctx, s.db.Config.Notifications.AllowedHosts, to, delivery.Event)

	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if result.Status == nil && ctx.Err() != nil { // A shutdown is not the receiver's failure.
		return s.db.Update(recording, auth.System, func(tx *state.Tx) error { return tx.ReturnDelivery(recording, delivery.ID, delivery.Fence) })
	}
	s.db.Observer.Delivered(result.Error != nil)
	if result.Error != nil {
		s.db.Log.WarnContext(ctx, "an event was not delivered", "webhook", webhook.ID, "delivery", delivery.ID, "error", *result.Error)
	}
	return s.db.Update(recording, auth.System, func(tx *state.Tx) error { return recordAttempt(recording, tx, webhook.URL, delivery, result) })
}

func (s *Service) destinationOf(webhook store.Webhook) (to notify.Destination, _ error) {
	sealed := []secret.Sealed{webhook.URL, webhook.Secret}
	if until := webhook.OldSecretExpiresAt; webhook.OldSecret != "" && until != nil && time.Now().Before(*until) {
		sealed = append(sealed, webhook.OldSecret)
	}
	values := make([]string, len(sealed))
	for i := range sealed {
		var err error
		if values[i], err = s.db.Config.Keys.Open(sealed[i]); err != nil {
			return to, fmt.Errorf("decrypting the webhook's URL and secret: %w", err)
		}
	}
	return notify.Destination{Format: webhook.Format, URL: values[0], Secrets: values[1:]}, nil
}

func recordAttempt(ctx context.Context, tx *state.Tx, sentTo secret.Sealed, delivery store.Delivery, result notify.Result) error {
	webhook, err := tx.LockWebhook(ctx, delivery.WebhookID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil // It was removed meanwhile.
	} else if err != nil {
		return err
	}
	outcome := outcomeOf(delivery, result, webhook.URL != sentTo)
	switch rows, err := tx.SaveAttempt(ctx, outcome.SaveAttemptParams); {
	case err != nil || rows == 0: // With no row, the lease has passed to another worker.
		return err
	case outcome.disable:
		webhook.DisabledReason = *result.Error
		return saveWebhook(ctx, tx, webhook, "webhook.disabled", webhookDetails(webhook))
	case outcome.pause > 0:
		return tx.PostponeDeliveries(ctx, outcome.pause, webhook.ID)
	}
	return nil
}

// attemptOutcome is what an attempt makes of its delivery, and of its webhook.
type attemptOutcome struct {
	store.SaveAttemptParams
	disable bool
	pause   time.Duration
}

func outcomeOf(delivery store.Delivery, result notify.Result, urlChanged bool) attemptOutcome {
	delivery.Attempts = append(delivery.Attempts, result.DeliveryAttempt)
	kept := delivery.Attempts[max(0, len(delivery.Attempts)-attemptsKept):]
	o := attemptOutcome{SaveAttemptParams: store.SaveAttemptParams{ID: delivery.ID, Fence: delivery.Fence, Failures: delivery.Failures, Attempts: kept}}
	switch {
	case result.Error == nil:
		o.State = store.DeliverySucceeded
	case urlChanged: // What the old address did says nothing of the new one.
		o.State = store.DeliveryPending
	default:
		o.State, o.Failures, o.disable, o.pause = store.DeliveryFailed, o.Failures+1, result.IsGone(), result.Pause
		if delay, again := notify.RetryDelay(int(o.Failures)); again && !o.disable && delivery.Event.Type != api.EventTypeWebhookTest {
			o.State, o.Delay = store.DeliveryPending, delay
		}
	}
	return o
}

// Sweep queues retries that have fallen due, and what a dead worker held, whose job River rescues only after its timeout.
func (s *Service) Sweep(ctx context.Context) error {
	overdue, err := s.db.Queries.ListOverdueWebhooks(ctx)
	if err != nil {
		return fmt.Errorf("listing the webhooks with deliveries due: %w", err)
	}
	for _, id := range overdue {
		if err := s.db.Update(ctx, auth.System, func(tx *state.Tx) error { return tx.WakeWebhook(ctx, id) }); err != nil {
			return err
		}
	}
	return nil
}
