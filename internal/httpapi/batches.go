package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/request"
)

func (s *server) CreateBatch(ctx context.Context, call CreateBatchRequestObject) (CreateBatchResponseObject, error) {
	batch := request.NewBatch{Requests: apiview.Each(call.Body.Requests, newRequestOf), Preview: lo.FromPtr(call.Body.Preview)}
	if claimed := call.Body.Source; claimed != nil {
		batch.Claimed = &auth.Source{
			Repository: claimed.Repository, Commit: lo.FromPtr(claimed.Commit), Ref: lo.FromPtr(claimed.Ref), RunURL: lo.FromPtr(claimed.RunURL), TriggeredBy: lo.FromPtr(claimed.TriggeredBy),
		}
	}
	results, err := s.services.Requests.SubmitBatch(ctx, callerOf(ctx), batch)
	return CreateBatch202JSONResponse(apiview.Batch(results)), err
}
