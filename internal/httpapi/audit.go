package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/history"
)

func (s *server) ListAuditEvents(ctx context.Context, call ListAuditEventsRequestObject) (ListAuditEventsResponseObject, error) {
	query := call.Params
	page, err := s.services.History.List(ctx, callerOf(ctx), history.Filter{
		Request: lo.FromPtr(query.Request), Cluster: lo.FromPtr(query.Cluster), Type: lo.FromPtr(query.Type), Actor: lo.FromPtr(query.Actor),
		Since: query.Since, Until: query.Until,
	}, paging(query.PageSize, query.PageToken))
	return ListAuditEvents200JSONResponse{Items: apiview.Each(page.Items, apiview.AuditEvent), NextPageToken: page.NextToken}, err
}

func (s *server) GetAuditHeads(ctx context.Context, _ GetAuditHeadsRequestObject) (GetAuditHeadsResponseObject, error) {
	heads, err := s.services.History.Heads(ctx, callerOf(ctx))
	return GetAuditHeads200JSONResponse(apiview.AuditHeads(heads)), err
}

func (s *server) ListChainEvents(ctx context.Context, call ListChainEventsRequestObject) (ListChainEventsResponseObject, error) {
	page, err := s.services.History.ListChainEvents(ctx, callerOf(ctx), call.ID, paging(call.Params.PageSize, call.Params.PageToken))
	return ListChainEvents200JSONResponse{Items: apiview.Each(page.Items, apiview.AuditEvent), NextPageToken: page.NextToken}, err
}

func (s *server) GetEvidence(ctx context.Context, call GetEvidenceRequestObject) (GetEvidenceResponseObject, error) {
	evidence, err := s.services.Requests.GetEvidence(ctx, callerOf(ctx), call.ID)
	return GetEvidence200JSONResponse(apiview.Evidence(evidence)), err
}
