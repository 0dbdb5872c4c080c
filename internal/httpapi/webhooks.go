package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/webhook/notify"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) CreateWebhook(ctx context.Context, call CreateWebhookRequestObject) (CreateWebhookResponseObject, error) {
	body := call.Body
	webhook, secret, err := s.service.CreateWebhook(ctx, callerOf(ctx), workflow.NewWebhook{
		Name: body.Name, URL: body.URL, Format: notify.Format(lo.FromPtr(body.Format)), WebhookFilters: webhookFilters(body.Events, body.Teams, body.Environments),
	})
	return CreateWebhook201JSONResponse{issuedWebhookView(webhook, secret)}, err
}

func (s *server) UpdateWebhook(ctx context.Context, call UpdateWebhookRequestObject) (UpdateWebhookResponseObject, error) {
	body := call.Body
	version, err := versionRead(ctx)
	if err != nil {
		return nil, err
	}
	webhook, err := s.service.UpdateWebhook(ctx, callerOf(ctx), call.ID, workflow.WebhookUpdate{
		Version: version, URL: body.URL, Enabled: body.Enabled, WebhookFilters: webhookFilters(body.Events, body.Teams, body.Environments),
	})
	return UpdateWebhook200JSONResponse{webhookAnswer(webhook)}, err
}

func (s *server) RotateWebhookSecret(ctx context.Context, call RotateWebhookSecretRequestObject) (RotateWebhookSecretResponseObject, error) {
	webhook, secret, err := s.service.RotateWebhookSecret(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).Overlap))
	return RotateWebhookSecret200JSONResponse{issuedWebhookView(webhook, secret)}, err
}

func (s *server) RemoveWebhook(ctx context.Context, call RemoveWebhookRequestObject) (RemoveWebhookResponseObject, error) {
	webhook, err := s.service.RemoveWebhook(ctx, callerOf(ctx), call.ID)
	return RemoveWebhook200JSONResponse{webhookAnswer(webhook)}, err
}

func (s *server) GetWebhook(ctx context.Context, call GetWebhookRequestObject) (GetWebhookResponseObject, error) {
	webhook, err := s.service.GetWebhook(ctx, callerOf(ctx), call.ID)
	return GetWebhook200JSONResponse{webhookAnswer(webhook)}, err
}

func (s *server) ListWebhooks(ctx context.Context, call ListWebhooksRequestObject) (ListWebhooksResponseObject, error) {
	page, err := s.service.ListWebhooks(ctx, callerOf(ctx), paging(call.Params.PageSize, call.Params.PageToken))
	return ListWebhooks200JSONResponse{Items: each(page.Items, webhookView), NextPageToken: page.NextToken}, err
}

func (s *server) TestWebhook(ctx context.Context, call TestWebhookRequestObject) (TestWebhookResponseObject, error) {
	delivery, err := s.service.TestWebhook(ctx, callerOf(ctx), call.ID)
	return TestWebhook202JSONResponse{DeliveryAnswerJSONResponse(deliveryView(delivery))}, err
}

func (s *server) Redeliver(ctx context.Context, call RedeliverRequestObject) (RedeliverResponseObject, error) {
	delivery, err := s.service.Redeliver(ctx, callerOf(ctx), call.ID)
	return Redeliver202JSONResponse{DeliveryAnswerJSONResponse(deliveryView(delivery))}, err
}

func (s *server) GetDelivery(ctx context.Context, call GetDeliveryRequestObject) (GetDeliveryResponseObject, error) {
	delivery, err := s.service.GetDelivery(ctx, callerOf(ctx), call.ID)
	return GetDelivery200JSONResponse{DeliveryAnswerJSONResponse(deliveryView(delivery))}, err
}

func (s *server) ListDeliveries(ctx context.Context, call ListDeliveriesRequestObject) (ListDeliveriesResponseObject, error) {
	query := call.Params
	page, err := s.service.ListDeliveries(ctx, callerOf(ctx), workflow.DeliveryFilter{
		Webhook: lo.FromPtr(query.Webhook), Request: lo.FromPtr(query.Request), State: string(lo.FromPtr(query.State)),
	}, paging(query.PageSize, query.PageToken))
	return ListDeliveries200JSONResponse{Items: each(page.Items, deliveryView), NextPageToken: page.NextToken}, err
}

func webhookFilters(events *api.EventTypes, teams *api.WebhookTeams, environments *api.WebhookEnvironments) workflow.WebhookFilters {
	filters := workflow.WebhookFilters{Teams: lo.FromPtr(teams), Environments: lo.FromPtr(environments)}
	if events != nil {
		filters.Events = texts(*events)
	}
	return filters
}

func webhookAnswer(webhook store.Webhook) WebhookAnswerJSONResponse {
	return WebhookAnswerJSONResponse{Body: webhookView(webhook), Headers: WebhookAnswerResponseHeaders{ETag: etag(webhook.Changes.Version())}}
}

func webhookView(webhook store.Webhook) api.Webhook {
	return api.Webhook{
		ID: webhook.ID, Name: webhook.Name, Format: api.WebhookFormat(webhook.Format), Host: webhook.Host, Version: new(webhook.Changes.Version()),
		Events: each(webhook.Events, func(name string) api.EventType { return api.EventType(name) }), Teams: webhook.Teams, Environments: webhook.Environments,
		Enabled: webhook.DisabledReason == "", DisabledReason: lo.EmptyableToPtr(webhook.DisabledReason), OldSecretExpiresAt: webhook.OldSecretExpiresAt, CreatedAt: webhook.CreatedAt,
	}
}

func issuedWebhookView(webhook store.Webhook, secret string) IssuedWebhookAnswerJSONResponse {
	return IssuedWebhookAnswerJSONResponse{Webhook: webhookView(webhook), Secret: lo.EmptyableToPtr(secret)}
}

func deliveryView(delivery store.Delivery) api.Delivery {
	view := api.Delivery{
		ID: delivery.ID, WebhookID: delivery.WebhookID, Event: delivery.Event, State: api.DeliveryState(delivery.State), Attempts: delivery.Attempts, CreatedAt: delivery.CreatedAt,
	}
	if delivery.State == store.DeliveryPending {
		view.NextAttemptAt = &delivery.NextAttemptAt
	}
	return view
}
