package webhook

import (
	"context"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

var allDeliveries = state.Object{Name: "deliveries"}

// Test queues an event that no filter holds back.
func (s *Service) Test(ctx context.Context, caller auth.Caller, id string) (delivery store.Delivery, err error) {
	_, err = s.editWebhook(ctx, caller, "test", id, func(tx *state.Tx, webhook *store.Webhook) error {
		if err := refuseDisabled(*webhook); err != nil {
			return err
		}
		if delivery, err = tx.QueueDelivery(ctx, id, tx.NewEvent(api.EventTypeWebhookTest, api.EventData{})); err != nil {
			return err
		}
		return tx.Audit(ctx, "webhook.tested", audit.Subject{}, deliveryDetails(delivery))
	})
	return delivery, err
}

// Redeliver makes a delivery due now, whatever has come of it, with all of its retries before it.
func (s *Service) Redeliver(ctx context.Context, caller auth.Caller, id string) (store.Delivery, error) {
	delivery, err := s.openDelivery(ctx, caller, id, "repeat", auth.Admin)
	if err != nil {
		return delivery, err
	}
	_, err = s.editWebhook(ctx, caller, "send to", delivery.WebhookID, func(tx *state.Tx, webhook *store.Webhook) error {
		if err := refuseDisabled(*webhook); err != nil {
			return err
		}
		if delivery, err = tx.RestartDelivery(ctx, id); err != nil {
			return state.LookupError("delivery "+id, err)
		}
		if err := tx.WakeWebhook(ctx, webhook.ID); err != nil {
			return err
		}
		return tx.Audit(ctx, "delivery.redelivered", audit.Subject{}, deliveryDetails(delivery))
	})
	return delivery, err
}

func refuseDisabled(webhook store.Webhook) error {
	if webhook.DisabledReason != "" {
		return problem.New(problem.Conflict, "The webhook %s is disabled. %s Enable it first.", webhook.Name, webhook.DisabledReason)
	}
	return nil
}

// GetDelivery is for admins and auditors.
func (s *Service) GetDelivery(ctx context.Context, caller auth.Caller, id string) (store.Delivery, error) {
	return s.openDelivery(ctx, caller, id, "read", auth.Auditor)
}

func (s *Service) openDelivery(ctx context.Context, caller auth.Caller, id, verb string, needs auth.Role) (store.Delivery, error) {
	if err := s.db.RequireRole(ctx, caller, verb, allDeliveries, needs); err != nil {
		return store.Delivery{}, err
	}
	delivery, err := s.db.Queries.GetDelivery(ctx, id)
	if err != nil {
		return delivery, state.LookupError("delivery "+id, err)
	}
	return delivery, nil
}

// DeliveryFilter narrows ListDeliveries. An empty field passes everything.
type DeliveryFilter struct{ Webhook, Request, State string }

// ListDeliveries gives the newest first.
func (s *Service) ListDeliveries(ctx context.Context, caller auth.Caller, filter DeliveryFilter, paging state.Paging) (state.Page[store.Delivery], error) {
	if err := s.db.RequireRole(ctx, caller, "list", allDeliveries, auth.Auditor); err != nil {
		return state.Page[store.Delivery]{}, err
	}
	return state.ListPage(paging, filter, func(delivery store.Delivery) int64 { return delivery.Seq }, func(after int64, limit int32) ([]store.Delivery, error) {
		return s.db.Queries.ListDeliveries(ctx, store.ListDeliveriesParams{After: after, RowLimit: limit, WebhookID: filter.Webhook, RequestID: filter.Request, State: filter.State})
	})
}

func deliveryDetails(delivery store.Delivery) audit.Details {
	return audit.Details{"webhook": delivery.WebhookID, "delivery": delivery.ID, "event": delivery.Event.ID}
}
