package state

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/notify"
	"github.com/fitout-eks/fitout/internal/store"
)

// Audience is what a webhook's filters are held against. An empty one reaches only the webhooks that have no filter.
type Audience struct{ Teams, ClusterIDs []string }

// Publish queues an event for each webhook that wants it. It calls describe only if there is one.
func (tx *Tx) Publish(ctx context.Context, eventType api.EventType, audience Audience, describe func() (api.EventData, error)) error {
	subscribers, err := tx.ListSubscribers(ctx, string(eventType), audience.Teams, audience.ClusterIDs)
	if err != nil {
		return fmt.Errorf("listing the webhooks for %s: %w", eventType, err)
	} else if len(subscribers) == 0 {
		return nil
	}
	data, err := describe()
	if err != nil {
		return err
	}
	event := tx.NewEvent(eventType, data)
	for _, webhook := range subscribers {
		if notify.Accepts(webhook.Format, event) {
			if _, err := tx.QueueDelivery(ctx, webhook.ID, event); err != nil {
				return err
			}
		}
	}
	return nil
}

// NewEvent adds an id, the time and the transaction's actor.
func (tx *Tx) NewEvent(eventType api.EventType, data api.EventData) api.Event {
	data.Actor = api.Principal{ID: tx.Actor.ID, Name: tx.Actor.Name}
	return api.Event{ID: NewID("evt"), Type: eventType, Timestamp: time.Now().UTC(), Data: data}
}

// QueueDelivery stores an event for one webhook, and has a worker send it.
func (tx *Tx) QueueDelivery(ctx context.Context, webhookID string, event api.Event) (store.Delivery, error) {
	delivery, err := tx.CreateDelivery(ctx, store.CreateDeliveryParams{
		ID: NewID("dlv"), WebhookID: webhookID, RequestID: lo.FromPtr(event.Data.Request).ID, Event: event,
	})
	if err != nil {
		return delivery, fmt.Errorf("storing the delivery of %s: %w", event.Type, err)
	}
	return delivery, tx.WakeWebhook(ctx, webhookID)
}

// DeliveryJob asks a worker to send what is due to a webhook. The deliveries' rows say what that is,
// so a job that is repeated or lost does no harm.
type DeliveryJob struct {
	WebhookID string `json:"webhook_id"`
}

// Kind implements river.JobArgs.
func (DeliveryJob) Kind() string { return "deliver_events" }

// WakeWebhook queues a DeliveryJob.
func (tx *Tx) WakeWebhook(ctx context.Context, id string) error {
	return tx.InsertJob(ctx, DeliveryJob{WebhookID: id}, river.InsertOpts{Queue: store.DeliveryQueue, MaxAttempts: 1})
}
