package httpapi

import (
	"context"
	"encoding/json"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/apiview"
)

func (s *server) CommentOnRequest(ctx context.Context, call CommentOnRequestRequestObject) (CommentOnRequestResponseObject, error) {
	view, err := s.services.Requests.Comment(ctx, callerOf(ctx), call.ID, call.Body.Comment)
	return CommentOnRequest200JSONResponse{RequestAnswerJSONResponse(apiview.Request(view))}, err
}

func (s *server) OverrideWindow(ctx context.Context, call OverrideWindowRequestObject) (OverrideWindowResponseObject, error) {
	view, err := s.services.Requests.OverrideWindow(ctx, callerOf(ctx), call.ID, "", call.Body.Reason)
	return OverrideWindow200JSONResponse{RequestAnswerJSONResponse(apiview.Request(view))}, err
}

func (s *server) GetRequestFacts(ctx context.Context, call GetRequestFactsRequestObject) (GetRequestFactsResponseObject, error) {
	facts, err := s.services.Requests.GetFacts(ctx, callerOf(ctx), call.ID)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(facts)
	return jsonResponse(text), err
}

func (s *server) GetRuns(ctx context.Context, _ GetRunsRequestObject) (GetRunsResponseObject, error) {
	pause, err := s.services.Requests.GetPause(ctx)
	return GetRuns200JSONResponse{RunsAnswerJSONResponse(apiview.Runs(pause))}, err
}

func (s *server) PauseRuns(ctx context.Context, call PauseRunsRequestObject) (PauseRunsResponseObject, error) {
	pause, err := s.services.Requests.SetPause(ctx, callerOf(ctx), true, call.Body.Reason)
	return PauseRuns200JSONResponse{RunsAnswerJSONResponse(apiview.Runs(pause))}, err
}

func (s *server) ResumeRuns(ctx context.Context, call ResumeRunsRequestObject) (ResumeRunsResponseObject, error) {
	pause, err := s.services.Requests.SetPause(ctx, callerOf(ctx), false, lo.FromPtr(lo.FromPtr(call.Body).Comment))
	return ResumeRuns200JSONResponse{RunsAnswerJSONResponse(apiview.Runs(pause))}, err
}
