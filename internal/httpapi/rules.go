package httpapi

import (
	"context"
	"encoding/json"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) CommentOnRequest(ctx context.Context, call CommentOnRequestRequestObject) (CommentOnRequestResponseObject, error) {
	view, err := s.service.Comment(ctx, callerOf(ctx), call.ID, call.Body.Comment)
	return CommentOnRequest200JSONResponse{RequestAnswerJSONResponse(s.requestView(view))}, err
}

func (s *server) OverrideWindow(ctx context.Context, call OverrideWindowRequestObject) (OverrideWindowResponseObject, error) {
	view, err := s.service.OverrideWindow(ctx, callerOf(ctx), call.ID, "", call.Body.Reason)
	return OverrideWindow200JSONResponse{RequestAnswerJSONResponse(s.requestView(view))}, err
}

func (s *server) GetRequestFacts(ctx context.Context, call GetRequestFactsRequestObject) (GetRequestFactsResponseObject, error) {
	facts, err := s.service.GetFacts(ctx, callerOf(ctx), call.ID)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(facts)
	return jsonResponse(text), err
}

func (s *server) GetRuns(ctx context.Context, _ GetRunsRequestObject) (GetRunsResponseObject, error) {
	pause, err := s.service.GetPause(ctx)
	return GetRuns200JSONResponse{runsView(pause)}, err
}

func (s *server) PauseRuns(ctx context.Context, call PauseRunsRequestObject) (PauseRunsResponseObject, error) {
	pause, err := s.service.SetPause(ctx, callerOf(ctx), true, call.Body.Reason)
	return PauseRuns200JSONResponse{runsView(pause)}, err
}

func (s *server) ResumeRuns(ctx context.Context, call ResumeRunsRequestObject) (ResumeRunsResponseObject, error) {
	pause, err := s.service.SetPause(ctx, callerOf(ctx), false, lo.FromPtr(lo.FromPtr(call.Body).Comment))
	return ResumeRuns200JSONResponse{runsView(pause)}, err
}

func runsView(pause workflow.RunsPause) RunsAnswerJSONResponse {
	if pause.PausedAt == nil {
		return RunsAnswerJSONResponse{}
	}
	return RunsAnswerJSONResponse{Paused: true, PausedAt: pause.PausedAt, PausedBy: &pause.PausedBy, Reason: &pause.PauseReason}
}
