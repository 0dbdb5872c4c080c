package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) ListAuditEvents(ctx context.Context, call ListAuditEventsRequestObject) (ListAuditEventsResponseObject, error) {
	query := call.Params
	page, err := s.service.ListAuditEvents(ctx, callerOf(ctx), workflow.AuditFilter{
		Request: lo.FromPtr(query.Request), Cluster: lo.FromPtr(query.Cluster), Type: lo.FromPtr(query.Type), Actor: lo.FromPtr(query.Actor),
		Since: query.Since, Until: query.Until,
	}, paging(query.PageSize, query.PageToken))
	return ListAuditEvents200JSONResponse{Items: each(page.Items, audit.Published), NextPageToken: page.NextToken}, err
}

func (s *server) GetAuditHeads(ctx context.Context, _ GetAuditHeadsRequestObject) (GetAuditHeadsResponseObject, error) {
	heads, err := s.service.AuditHeads(ctx, callerOf(ctx))
	return GetAuditHeads200JSONResponse(heads), err
}

func (s *server) ListChainEvents(ctx context.Context, call ListChainEventsRequestObject) (ListChainEventsResponseObject, error) {
	page, err := s.service.ListChainEvents(ctx, callerOf(ctx), call.ID, paging(call.Params.PageSize, call.Params.PageToken))
	return ListChainEvents200JSONResponse{Items: each(page.Items, audit.Published), NextPageToken: page.NextToken}, err
}
