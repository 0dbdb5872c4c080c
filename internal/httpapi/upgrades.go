package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/rollout"
)

func (s *server) CreateUpgrade(ctx context.Context, call CreateUpgradeRequestObject) (CreateUpgradeResponseObject, error) {
	view, err := s.services.Upgrades.Create(ctx, callerOf(ctx), apiview.NewUpgrade(*call.Body))
	return CreateUpgrade202JSONResponse{upgradeAnswer(view)}, err
}

func (s *server) GetUpgrade(ctx context.Context, call GetUpgradeRequestObject) (GetUpgradeResponseObject, error) {
	view, err := s.services.Upgrades.Get(ctx, callerOf(ctx), call.ID)
	return GetUpgrade200JSONResponse{upgradeAnswer(view)}, err
}

func (s *server) ListUpgrades(ctx context.Context, call ListUpgradesRequestObject) (ListUpgradesResponseObject, error) {
	query := call.Params
	page, err := s.services.Upgrades.List(ctx, callerOf(ctx), rollout.UpgradeFilter{State: string(lo.FromPtr(query.State)), Cluster: lo.FromPtr(query.Cluster)},
		paging(query.PageSize, query.PageToken))
	return ListUpgrades200JSONResponse{Items: apiview.Each(page.Items, apiview.Upgrade), NextPageToken: page.NextToken}, err
}

func (s *server) ApproveUpgrade(ctx context.Context, call ApproveUpgradeRequestObject) (ApproveUpgradeResponseObject, error) {
	view, err := s.services.Upgrades.Approve(ctx, callerOf(ctx), call.ID, call.Body.Digest, lo.FromPtr(call.Body.Comment))
	return ApproveUpgrade200JSONResponse{upgradeAnswer(view)}, err
}

func (s *server) RejectUpgrade(ctx context.Context, call RejectUpgradeRequestObject) (RejectUpgradeResponseObject, error) {
	view, err := s.services.Upgrades.Reject(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).Comment))
	return RejectUpgrade200JSONResponse{upgradeAnswer(view)}, err
}

func (s *server) PauseUpgrade(ctx context.Context, call PauseUpgradeRequestObject) (PauseUpgradeResponseObject, error) {
	answer, err := s.actOnUpgrade(ctx, call.ID, rollout.Pause, call.Body)
	return PauseUpgrade200JSONResponse{answer}, err
}

func (s *server) ResumeUpgrade(ctx context.Context, call ResumeUpgradeRequestObject) (ResumeUpgradeResponseObject, error) {
	answer, err := s.actOnUpgrade(ctx, call.ID, rollout.Resume, call.Body)
	return ResumeUpgrade200JSONResponse{answer}, err
}

func (s *server) CancelUpgrade(ctx context.Context, call CancelUpgradeRequestObject) (CancelUpgradeResponseObject, error) {
	answer, err := s.actOnUpgrade(ctx, call.ID, rollout.Cancel, call.Body)
	return CancelUpgrade200JSONResponse{answer}, err
}

func (s *server) AbortUpgrade(ctx context.Context, call AbortUpgradeRequestObject) (AbortUpgradeResponseObject, error) {
	answer, err := s.actOnUpgrade(ctx, call.ID, rollout.Abort, call.Body)
	return AbortUpgrade200JSONResponse{answer}, err
}

func (s *server) RetryUpgrade(ctx context.Context, call RetryUpgradeRequestObject) (RetryUpgradeResponseObject, error) {
	body := lo.FromPtr(call.Body)
	view, err := s.services.Upgrades.Act(ctx, callerOf(ctx), call.ID, rollout.Retry, lo.FromPtr(body.Comment), lo.FromPtr(body.SkipCheck))
	return RetryUpgrade200JSONResponse{upgradeAnswer(view)}, err
}

func (s *server) actOnUpgrade(ctx context.Context, id string, action rollout.Action, body *api.Comment) (UpgradeAnswerJSONResponse, error) {
	view, err := s.services.Upgrades.Act(ctx, callerOf(ctx), id, action, lo.FromPtr(lo.FromPtr(body).Comment), false)
	return upgradeAnswer(view), err
}

func upgradeAnswer(view rollout.UpgradeView) UpgradeAnswerJSONResponse {
	return UpgradeAnswerJSONResponse(apiview.Upgrade(view))
}
