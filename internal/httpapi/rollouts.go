package httpapi

import (
	"context"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) CreateRollout(ctx context.Context, call CreateRolloutRequestObject) (CreateRolloutResponseObject, error) {
	body := call.Body
	wish := waves.Rollout{
		Kind: string(body.Kind), Name: lo.FromPtr(body.Name), Selector: selectorOf(body.Selector), Patch: body.Patch, Create: lo.FromPtr(body.Create),
		Concurrency: lo.FromPtr(body.Concurrency), Soak: lo.FromPtr(body.Soak), Reason: lo.FromPtr(body.Reason),
	}
	if body.Waves != nil {
		wish.Waves = each(body.Waves, waveOf)
	}
	view, err := s.service.CreateRollout(ctx, callerOf(ctx), wish)
	return CreateRollout202JSONResponse{s.rolloutView(view)}, err
}

func selectorOf(given api.Selector) waves.Selector {
	return waves.Selector{
		Names: lo.FromPtr(given.Names), Except: lo.FromPtr(given.Except), Environments: lo.FromPtr(given.Environments), Teams: lo.FromPtr(given.Teams),
		Regions: lo.FromPtr(given.Regions), Accounts: lo.FromPtr(given.Accounts), Labels: given.Labels,
	}
}

func waveOf(given api.Wave) waves.Wave {
	wave := waves.Wave{Size: lo.FromPtr(given.Size), Percent: lo.FromPtr(given.Percent)}
	if given.Selector != nil {
		wave.Selector = new(selectorOf(*given.Selector))
	}
	return wave
}

func (s *server) GetRollout(ctx context.Context, call GetRolloutRequestObject) (GetRolloutResponseObject, error) {
	view, err := s.service.GetRollout(ctx, callerOf(ctx), call.ID)
	return GetRollout200JSONResponse{s.rolloutView(view)}, err
}

func (s *server) ListRollouts(ctx context.Context, call ListRolloutsRequestObject) (ListRolloutsResponseObject, error) {
	query := call.Params
	page, err := s.service.ListRollouts(ctx, callerOf(ctx), workflow.RolloutFilter{State: string(lo.FromPtr(query.State)), Kind: string(lo.FromPtr(query.Kind))},
		paging(query.PageSize, query.PageToken))
	return ListRollouts200JSONResponse{Items: each(page.Items, s.rolloutSummary), NextPageToken: page.NextToken}, err
}

func (s *server) ApproveRollout(ctx context.Context, call ApproveRolloutRequestObject) (ApproveRolloutResponseObject, error) {
	result, err := s.service.ApproveRollout(ctx, callerOf(ctx), call.ID, call.Body.Plans, lo.FromPtr(call.Body.Comment))
	return ApproveRollout200JSONResponse{Approved: result.Approved, Refused: result.Refused, Rollout: api.Rollout(s.rolloutView(result.View))}, err
}

func (s *server) RejectRollout(ctx context.Context, call RejectRolloutRequestObject) (RejectRolloutResponseObject, error) {
	view, err := s.service.RejectRollout(ctx, callerOf(ctx), call.ID, lo.FromPtr(lo.FromPtr(call.Body).Comment))
	return RejectRollout200JSONResponse{s.rolloutView(view)}, err
}

func (s *server) PauseRollout(ctx context.Context, call PauseRolloutRequestObject) (PauseRolloutResponseObject, error) {
	answer, err := s.steer(ctx, call.ID, workflow.PauseRollout, call.Body)
	return PauseRollout200JSONResponse{answer}, err
}

func (s *server) ResumeRollout(ctx context.Context, call ResumeRolloutRequestObject) (ResumeRolloutResponseObject, error) {
	answer, err := s.steer(ctx, call.ID, workflow.ResumeRollout, call.Body)
	return ResumeRollout200JSONResponse{answer}, err
}

func (s *server) CancelRollout(ctx context.Context, call CancelRolloutRequestObject) (CancelRolloutResponseObject, error) {
	answer, err := s.steer(ctx, call.ID, workflow.CancelRollout, call.Body)
	return CancelRollout200JSONResponse{answer}, err
}

func (s *server) RetryRollout(ctx context.Context, call RetryRolloutRequestObject) (RetryRolloutResponseObject, error) {
	body := lo.FromPtr(call.Body)
	view, err := s.service.Steer(ctx, callerOf(ctx), call.ID, workflow.RetryRollout, lo.FromPtr(body.Comment), lo.FromPtr(body.SkipCheck))
	return RetryRollout200JSONResponse{s.rolloutView(view)}, err
}

func (s *server) steer(ctx context.Context, id string, action workflow.RolloutAction, body *api.Comment) (RolloutAnswerJSONResponse, error) {
	view, err := s.service.Steer(ctx, callerOf(ctx), id, action, lo.FromPtr(lo.FromPtr(body).Comment), false)
	return s.rolloutView(view), err
}

func (s *server) rolloutSummary(view workflow.RolloutView) api.Rollout {
	wish := view.Wish
	summary := api.Rollout{
		ID: view.ID, URL: s.service.RolloutURL(view.ID), Kind: api.Kind(wish.Kind), Name: wish.Name, Patch: wish.Patch, Withheld: view.Withheld,
		Concurrency: wish.Concurrency, Soak: wish.Soak, Reason: lo.EmptyableToPtr(wish.Reason), State: api.RolloutState(view.State), StateDetail: lo.EmptyableToPtr(view.StateDetail),
		Wave: int(view.Wave), WaveCount: view.WaveCount, SoakEndsAt: view.SoakEndsAt, Counts: map[string]int{}, Hidden: &view.Hidden,
		Requester: api.Principal{ID: view.RequesterID, Name: view.RequesterName}, CreatedAt: view.CreatedAt, UpdatedAt: view.UpdatedAt,
	}
	for _, member := range view.Members {
		summary.Counts[string(member.State)]++
	}
	if view.ShowsSelector {
		summary.Selector = selectorView(wish.Selector)
	}
	return summary
}

func selectorView(selector waves.Selector) *api.Selector {
	unlessEmpty := func(patterns []string) *api.Patterns {
		if len(patterns) == 0 {
			return nil
		}
		return &patterns
	}
	return &api.Selector{
		Names: unlessEmpty(selector.Names), Except: unlessEmpty(selector.Except), Environments: unlessEmpty(selector.Environments), Teams: unlessEmpty(selector.Teams),
		Regions: unlessEmpty(selector.Regions), Accounts: unlessEmpty(selector.Accounts), Labels: selector.Labels,
	}
}

func (s *server) rolloutView(view workflow.RolloutView) RolloutAnswerJSONResponse {
	shown := s.rolloutSummary(view)
	shown.Digest = new(view.Digest())
	shown.Requests = each(view.Members, func(member workflow.Member) api.RolloutRequest {
		return api.RolloutRequest{
			ID: member.ID, ClusterID: member.ClusterID, ClusterName: member.ClusterName, Environment: member.Environment, Name: member.Name, Wave: int(member.Wave),
			State: api.RequestState(member.State), StateDetail: lo.EmptyableToPtr(member.StateDetail), PlanDigest: lo.EmptyableToPtr(member.PlanDigest),
		}
	})
	shown.Groups = each(view.Groups(), func(group waves.Group) api.PlanGroup {
		return api.PlanGroup{RequestIDs: group.RequestIDs, Risk: api.Risk(group.Risk), Blocked: group.Blocked, Changes: texts(group.Changes), Findings: texts(group.Findings)}
	})
	shown.Skipped = each(view.Skipped, func(skipped store.Skipped) api.SkippedCluster {
		return api.SkippedCluster{ClusterID: skipped.ClusterID, ClusterName: skipped.ClusterName, Reason: skipped.Why}
	})
	return RolloutAnswerJSONResponse(shown)
}
