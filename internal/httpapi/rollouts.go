package httpapi

import (
	"context"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/optional"
	"github.com/fitout-eks/fitout/internal/rollout"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

func (s *server) CreateRollout(ctx context.Context, call CreateRolloutRequestObject) (CreateRolloutResponseObject, error) {
	body := call.Body
	wish := rollout.Wish{
		Kind: string(body.Kind), Name: optional.Value(body.Name), Selector: selectorOf(body.Selector), Patch: body.Patch, Create: optional.Value(body.Create),
		Concurrency: optional.Value(body.Concurrency), Soak: optional.Value(body.Soak), Reason: optional.Value(body.Reason),
	}
	if body.Waves != nil {
		wish.Waves = each(body.Waves, waveOf)
	}
	view, err := s.service.CreateRollout(ctx, callerOf(ctx), wish)
	return CreateRollout202JSONResponse{s.rolloutView(view)}, err
}

func selectorOf(given api.Selector) rollout.Selector {
	return rollout.Selector{
		Names: optional.Value(given.Names), Except: optional.Value(given.Except), Environments: optional.Value(given.Environments), Teams: optional.Value(given.Teams),
		Regions: optional.Value(given.Regions), Accounts: optional.Value(given.Accounts), Labels: given.Labels,
	}
}

func waveOf(given api.Wave) rollout.Wave {
	wave := rollout.Wave{Size: optional.Value(given.Size), Percent: optional.Value(given.Percent)}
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
	page, err := s.service.ListRollouts(ctx, callerOf(ctx), workflow.RolloutFilter{State: string(optional.Value(query.State)), Kind: string(optional.Value(query.Kind))},
		paging(query.PageSize, query.PageToken))
	return ListRollouts200JSONResponse{Items: each(page.Items, s.rolloutSummary), NextPageToken: page.NextToken}, err
}

func (s *server) ApproveRollout(ctx context.Context, call ApproveRolloutRequestObject) (ApproveRolloutResponseObject, error) {
	result, err := s.service.ApproveRollout(ctx, callerOf(ctx), call.ID, call.Body.Plans, optional.Value(call.Body.Comment))
	return ApproveRollout200JSONResponse{Approved: result.Approved, Refused: result.Refused, Rollout: api.Rollout(s.rolloutView(result.View))}, err
}

func (s *server) RejectRollout(ctx context.Context, call RejectRolloutRequestObject) (RejectRolloutResponseObject, error) {
	view, err := s.service.RejectRollout(ctx, callerOf(ctx), call.ID, optional.Value(optional.Value(call.Body).Comment))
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
	body := optional.Value(call.Body)
	view, err := s.service.Steer(ctx, callerOf(ctx), call.ID, workflow.RetryRollout, optional.Value(body.Comment), optional.Value(body.SkipCheck))
	return RetryRollout200JSONResponse{s.rolloutView(view)}, err
}

func (s *server) steer(ctx context.Context, id string, action workflow.RolloutAction, body *api.Comment) (RolloutAnswerJSONResponse, error) {
	view, err := s.service.Steer(ctx, callerOf(ctx), id, action, optional.Value(optional.Value(body).Comment), false)
	return s.rolloutView(view), err
}

func (s *server) rolloutSummary(view workflow.RolloutView) api.Rollout {
	wish := view.Wish
	summary := api.Rollout{
		ID: view.ID, URL: s.service.RolloutURL(view.ID), Kind: api.Kind(wish.Kind), Name: wish.Name, Patch: wish.Patch, Withheld: view.Withheld,
		Concurrency: wish.Concurrency, Soak: wish.Soak, Reason: optional.Of(wish.Reason), State: api.RolloutState(view.State), StateDetail: optional.Of(view.StateDetail),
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

func selectorView(selector rollout.Selector) *api.Selector {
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
			State: api.RequestState(member.State), StateDetail: optional.Of(member.StateDetail), PlanDigest: optional.Of(member.PlanDigest),
		}
	})
	shown.Groups = each(view.Groups(), func(group rollout.Group) api.PlanGroup {
		return api.PlanGroup{RequestIDs: group.RequestIDs, Risk: api.Risk(group.Risk), Blocked: group.Blocked, Changes: texts(group.Changes), Findings: texts(group.Findings)}
	})
	shown.Skipped = each(view.Skipped, func(skipped store.Skipped) api.SkippedCluster {
		return api.SkippedCluster{ClusterID: skipped.ClusterID, ClusterName: skipped.ClusterName, Reason: skipped.Why}
	})
	return RolloutAnswerJSONResponse(shown)
}
