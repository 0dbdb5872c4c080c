package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/rollout"
)

func (s *server) CreateRollout(ctx context.Context, call CreateRolloutRequestObject) (CreateRolloutResponseObject, error) {
	body := call.Body
	params := waves.Rollout{
		Kind: string(body.Kind), Name: lo.FromPtr(body.Name), Selector: apiview.SelectorOf(body.Selector), Patch: body.Patch, Create: lo.FromPtr(body.Create),
		Waves: apiview.WavesOf(body.Waves), Concurrency: lo.FromPtr(body.Concurrency), Soak: lo.FromPtr(body.Soak), Reason: lo.FromPtr(body.Reason),
	}
	view, err := s.services.Rollouts.Create(ctx, callerOf(ctx), params)
	return CreateRollout202JSONResponse{rolloutAnswer(view)}, err
}

func (s *server) GetRollout(ctx context.Context, call GetRolloutRequestObject) (GetRolloutResponseObject, error) {
	view, err := s.services.Rollouts.Get(ctx, callerOf(ctx), call.ID)
	return GetRollout200JSONResponse{rolloutAnswer(view)}, err
}

func (s *server) ListRollouts(ctx context.Context, call ListRolloutsRequestObject) (ListRolloutsResponseObject, error) {
	query := call.Params
	page, err := s.services.Rollouts.List(ctx, callerOf(ctx), rollout.Filter{State: string(lo.FromPtr(query.State)), Kind: string(lo.FromPtr(query.Kind))},
		paging(query.PageSize, query.PageToken))
	return ListRollouts200JSONResponse{Items: apiview.Each(page.Items, apiview.RolloutSummary), NextPageToken: page.NextToken}, err
}

func (s *server) ApproveRollout(ctx context.Context, call ApproveRolloutRequestObject) (ApproveRolloutResponseObject, error) {
	result, err := s.services.Rollouts.Approve(ctx, callerOf(ctx), call.ID, call.Body.Plans, lo.FromPtr(call.Body.Comment))
	return ApproveRollout200JSONResponse{Approved: result.Approved, Refused: result.Refused, Rollout: apiview.Rollout(result.View)}, err
}

func (s *server) RejectRollout(ctx context.Context, call RejectRolloutRequestObject) (RejectRolloutResponseObject, error) {
	view, err := s.services.Rollouts.Reject(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).Comment))
	return RejectRollout200JSONResponse{rolloutAnswer(view)}, err
}

func (s *server) PauseRollout(ctx context.Context, call PauseRolloutRequestObject) (PauseRolloutResponseObject, error) {
	answer, err := s.actOnRollout(ctx, call.ID, rollout.Pause, call.Body)
	return PauseRollout200JSONResponse{answer}, err
}

func (s *server) ResumeRollout(ctx context.Context, call ResumeRolloutRequestObject) (ResumeRolloutResponseObject, error) {
	answer, err := s.actOnRollout(ctx, call.ID, rollout.Resume, call.Body)
	return ResumeRollout200JSONResponse{answer}, err
}

func (s *server) CancelRollout(ctx context.Context, call CancelRolloutRequestObject) (CancelRolloutResponseObject, error) {
	answer, err := s.actOnRollout(ctx, call.ID, rollout.Cancel, call.Body)
	return CancelRollout200JSONResponse{answer}, err
}

func (s *server) RetryRollout(ctx context.Context, call RetryRolloutRequestObject) (RetryRolloutResponseObject, error) {
	body := lo.FromPtr(call.Body)
	view, err := s.services.Rollouts.Act(ctx, callerOf(ctx), call.ID, rollout.Retry, lo.FromPtr(body.Comment), lo.FromPtr(body.SkipCheck))
	return RetryRollout200JSONResponse{rolloutAnswer(view)}, err
}

func (s *server) actOnRollout(ctx context.Context, id string, action rollout.Action, body *api.Comment) (RolloutAnswerJSONResponse, error) {
	view, err := s.services.Rollouts.Act(ctx, callerOf(ctx), id, action, lo.FromPtr(lo.FromPtr(body).Comment), false)
	return rolloutAnswer(view), err
}

func rolloutAnswer(view rollout.View) RolloutAnswerJSONResponse {
	return RolloutAnswerJSONResponse(apiview.Rollout(view))
}
