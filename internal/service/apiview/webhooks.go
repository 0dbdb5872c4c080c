package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/store"
)

// Webhook has neither its URL nor its secret.
func Webhook(webhook store.Webhook) api.Webhook {
	return api.Webhook{
		ID: webhook.ID, Name: webhook.Name, Format: webhook.Format, Host: webhook.Host, Version: new(webhook.Changes.Version()),
		Events: Each(webhook.Events, func(name string) api.EventType { return api.EventType(name) }), Teams: webhook.Teams, Environments: webhook.Environments,
		Enabled: webhook.DisabledReason == "", DisabledReason: lo.EmptyableToPtr(webhook.DisabledReason), OldSecretExpiresAt: webhook.OldSecretExpiresAt, CreatedAt: webhook.CreatedAt,
	}
}

// Delivery has its event, and its latest attempts.
func Delivery(delivery store.Delivery) api.Delivery {
	view := api.Delivery{
		ID: delivery.ID, WebhookID: delivery.WebhookID, Event: delivery.Event, State: api.DeliveryState(delivery.State), Attempts: delivery.Attempts, CreatedAt: delivery.CreatedAt,
	}
	if delivery.State == store.DeliveryPending {
		view.NextAttemptAt = &delivery.NextAttemptAt
	}
	return view
}
