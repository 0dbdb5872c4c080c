package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/webhook"
	"github.com/fitout-eks/fitout/internal/store"
)

func (s *server) CreateWebhook(ctx context.Context, call CreateWebhookRequestObject) (CreateWebhookResponseObject, error) {
	body := call.Body
	webhook, secret, err := s.services.Webhooks.Create(ctx, callerOf(ctx), webhook.NewWebhook{
		Name: body.Name, URL: body.URL, Format: lo.FromPtr(body.Format), Filters: webhookFilters(body.Events, body.Teams, body.Environments),
	})
	return CreateWebhook201JSONResponse{issuedWebhookAnswer(webhook, secret)}, err
}

func (s *server) UpdateWebhook(ctx context.Context, call UpdateWebhookRequestObject) (UpdateWebhookResponseObject, error) {
	body := call.Body
	version, err := versionRead(ctx)
	if err != nil {
		return nil, err
	}
	webhook, err := s.services.Webhooks.Update(ctx, callerOf(ctx), call.ID, webhook.Changes{
		Version: version, URL: body.URL, Enabled: body.Enabled, Filters: webhookFilters(body.Events, body.Teams, body.Environments),
	})
	return UpdateWebhook200JSONResponse{webhookAnswer(webhook)}, err
}

func (s *server) RotateWebhookSecret(ctx context.Context, call RotateWebhookSecretRequestObject) (RotateWebhookSecretResponseObject, error) {
	webhook, secret, err := s.services.Webhooks.RotateSecret(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).Overlap))
	return RotateWebhookSecret200JSONResponse{issuedWebhookAnswer(webhook, secret)}, err
}

func (s *server) RemoveWebhook(ctx context.Context, call RemoveWebhookRequestObject) (RemoveWebhookResponseObject, error) {
	webhook, err := s.services.Webhooks.Remove(ctx, callerOf(ctx), call.ID)
	return RemoveWebhook200JSONResponse{webhookAnswer(webhook)}, err
}

func (s *server) GetWebhook(ctx context.Context, call GetWebhookRequestObject) (GetWebhookResponseObject, error) {
	webhook, err := s.services.Webhooks.Get(ctx, callerOf(ctx), call.ID)
	return GetWebhook200JSONResponse{webhookAnswer(webhook)}, err
}

func (s *server) ListWebhooks(ctx context.Context, call ListWebhooksRequestObject) (ListWebhooksResponseObject, error) {
	page, err := s.services.Webhooks.List(ctx, callerOf(ctx), paging(call.Params.PageSize, call.Params.PageToken))
	return ListWebhooks200JSONResponse{Items: apiview.Each(page.Items, apiview.Webhook), NextPageToken: page.NextToken}, err
}

func (s *server) TestWebhook(ctx context.Context, call TestWebhookRequestObject) (TestWebhookResponseObject, error) {
	delivery, err := s.services.Webhooks.Test(ctx, callerOf(ctx), call.ID)
	return TestWebhook202JSONResponse{DeliveryAnswerJSONResponse(apiview.Delivery(delivery))}, err
}

func (s *server) Redeliver(ctx context.Context, call RedeliverRequestObject) (RedeliverResponseObject, error) {
	delivery, err := s.services.Webhooks.Redeliver(ctx, callerOf(ctx), call.ID)
	return Redeliver202JSONResponse{DeliveryAnswerJSONResponse(apiview.Delivery(delivery))}, err
}

func (s *server) GetDelivery(ctx context.Context, call GetDeliveryRequestObject) (GetDeliveryResponseObject, error) {
	delivery, err := s.services.Webhooks.GetDelivery(ctx, callerOf(ctx), call.ID)
	return GetDelivery200JSONResponse{DeliveryAnswerJSONResponse(apiview.Delivery(delivery))}, err
}

func (s *server) ListDeliveries(ctx context.Context, call ListDeliveriesRequestObject) (ListDeliveriesResponseObject, error) {
	query := call.Params
	page, err := s.services.Webhooks.ListDeliveries(ctx, callerOf(ctx), webhook.DeliveryFilter{
		Webhook: lo.FromPtr(query.Webhook), Request: lo.FromPtr(query.Request), State: string(lo.FromPtr(query.State)),
	}, paging(query.PageSize, query.PageToken))
	return ListDeliveries200JSONResponse{Items: apiview.Each(page.Items, apiview.Delivery), NextPageToken: page.NextToken}, err
}

func webhookFilters(events *api.EventTypes, teams *api.WebhookTeams, environments *api.WebhookEnvironments) webhook.Filters {
	filters := webhook.Filters{Teams: lo.FromPtr(teams), Environments: lo.FromPtr(environments)}
	if events != nil {
		filters.Events = apiview.Strings(*events)
	}
	return filters
}

func webhookAnswer(webhook store.Webhook) WebhookAnswerJSONResponse {
	return WebhookAnswerJSONResponse{Body: apiview.Webhook(webhook), Headers: WebhookAnswerResponseHeaders{ETag: etag(webhook.Changes.Version())}}
}

func issuedWebhookAnswer(webhook store.Webhook, secret string) IssuedWebhookAnswerJSONResponse {
	return IssuedWebhookAnswerJSONResponse{Webhook: apiview.Webhook(webhook), Secret: lo.EmptyableToPtr(secret)}
}
