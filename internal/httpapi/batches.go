package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) CreateBatch(ctx context.Context, call CreateBatchRequestObject) (CreateBatchResponseObject, error) {
	batch := workflow.NewBatch{Requests: each(call.Body.Requests, wishOf), Preview: lo.FromPtr(call.Body.Preview)}
	if claimed := call.Body.Source; claimed != nil {
		batch.Claimed = &auth.Source{
			Repository: claimed.Repository, Commit: lo.FromPtr(claimed.Commit), Ref: lo.FromPtr(claimed.Ref), RunURL: lo.FromPtr(claimed.RunURL), TriggeredBy: lo.FromPtr(claimed.TriggeredBy),
		}
	}
	results, err := s.service.SubmitBatch(ctx, callerOf(ctx), batch)
	if err != nil {
		return nil, err
	}
	answer := CreateBatch202JSONResponse{Items: []api.Request{}, Joined: []string{}}
	for _, result := range results {
		if answer.Items = append(answer.Items, s.requestView(result.RequestView)); result.Joined {
			answer.Joined = append(answer.Joined, result.ID)
		}
	}
	return answer, nil
}
