package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/fleet"
)

func (s *server) GetEnablement(ctx context.Context, call GetEnablementRequestObject) (GetEnablementResponseObject, error) {
	view, err := s.services.Fleet.GetEnablement(ctx, callerOf(ctx), call.ID)
	return GetEnablement200JSONResponse{enablementAnswer(view)}, err
}

func (s *server) CheckEnablement(ctx context.Context, call CheckEnablementRequestObject) (CheckEnablementResponseObject, error) {
	view, err := s.services.Fleet.CheckDrift(ctx, callerOf(ctx), call.ID)
	return CheckEnablement200JSONResponse{enablementAnswer(view)}, err
}

func (s *server) ListEnablements(ctx context.Context, call ListEnablementsRequestObject) (ListEnablementsResponseObject, error) {
	query := call.Params
	page, err := s.services.Fleet.ListEnablements(ctx, callerOf(ctx), fleet.EnablementFilter{
		Cluster: lo.FromPtr(query.Cluster), Kind: string(lo.FromPtr(query.Kind)), State: string(lo.FromPtr(query.State)), Drift: string(lo.FromPtr(query.Drift)),
		Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListEnablements200JSONResponse{Items: apiview.Each(page.Items, apiview.Enablement), NextPageToken: page.NextToken}, err
}

func enablementAnswer(view fleet.Enablement) EnablementAnswerJSONResponse {
	return EnablementAnswerJSONResponse{Body: apiview.Enablement(view), Headers: EnablementAnswerResponseHeaders{ETag: etag(view.Version)}}
}
