package httpapi

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

const maxIdempotencyKey = 255

func (s *server) CreateRequest(ctx context.Context, call CreateRequestRequestObject) (CreateRequestResponseObject, error) {
	// The header's definition has the key in quotes, and most clients send it bare.
	key := strings.Trim(lo.FromPtr(call.Params.IdempotencyKey), `"`)
	if len(key) > maxIdempotencyKey || !input.IsText(key) {
		return nil, workflow.Refuse(workflow.Malformed, "Idempotency-Key must be text of up to %d characters.", maxIdempotencyKey)
	}
	version, err := versionRead(ctx)
	if err != nil {
		return nil, err
	}
	wish := wishOf(*call.Body)
	wish.Version = version
	view, err := s.service.Submit(ctx, callerOf(ctx), wish, key)
	return CreateRequest202JSONResponse{Body: s.requestView(view), Headers: CreateRequest202ResponseHeaders{Location: "/v1/requests/" + view.ID}}, err
}

func wishOf(body api.NewRequest) workflow.NewRequest {
	spec, _ := json.Marshal(body.Spec) // It holds the JSON that was sent.
	return workflow.NewRequest{
		Cluster: body.Cluster, Kind: string(body.Kind), Name: lo.FromPtr(body.Name), Action: string(lo.FromPtr(body.Action)), Reason: lo.FromPtr(body.Reason), Spec: spec,
		Adopt: lo.FromPtr(body.Adopt),
	}
}

func (s *server) GetRequest(ctx context.Context, call GetRequestRequestObject) (GetRequestResponseObject, error) {
	view, err := s.service.GetRequest(ctx, callerOf(ctx), call.ID)
	return GetRequest200JSONResponse{RequestAnswerJSONResponse(s.requestView(view))}, err
}

func (s *server) ListRequests(ctx context.Context, call ListRequestsRequestObject) (ListRequestsResponseObject, error) {
	query := call.Params
	page, err := s.service.ListRequests(ctx, callerOf(ctx), workflow.RequestFilter{
		Cluster: lo.FromPtr(query.Cluster), Enablement: lo.FromPtr(query.Enablement), Kind: string(lo.FromPtr(query.Kind)),
		State: string(lo.FromPtr(query.State)), Requester: lo.FromPtr(query.Requester), Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListRequests200JSONResponse{Items: each(page.Items, s.requestSummary), NextPageToken: page.NextToken}, err
}

func (s *server) ApproveRequest(ctx context.Context, call ApproveRequestRequestObject) (ApproveRequestResponseObject, error) {
	view, err := s.service.Approve(ctx, callerOf(ctx), call.ID, call.Body.PlanDigest, lo.FromPtr(call.Body.Comment))
	return ApproveRequest200JSONResponse{RequestAnswerJSONResponse(s.requestView(view))}, err
}

func (s *server) RejectRequest(ctx context.Context, call RejectRequestRequestObject) (RejectRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Reject, call.Body)
	return RejectRequest200JSONResponse{answer}, err
}

func (s *server) CancelRequest(ctx context.Context, call CancelRequestRequestObject) (CancelRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Cancel, call.Body)
	return CancelRequest200JSONResponse{answer}, err
}

func (s *server) RetryRequest(ctx context.Context, call RetryRequestRequestObject) (RetryRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Retry, call.Body)
	return RetryRequest200JSONResponse{answer}, err
}

func (s *server) ReplanRequest(ctx context.Context, call ReplanRequestRequestObject) (ReplanRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Replan, call.Body)
	return ReplanRequest200JSONResponse{answer}, err
}

func (s *server) PauseRequest(ctx context.Context, call PauseRequestRequestObject) (PauseRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Pause, call.Body)
	return PauseRequest200JSONResponse{answer}, err
}

func (s *server) ResumeRequest(ctx context.Context, call ResumeRequestRequestObject) (ResumeRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Resume, call.Body)
	return ResumeRequest200JSONResponse{answer}, err
}

func (s *server) AbortRequest(ctx context.Context, call AbortRequestRequestObject) (AbortRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, workflow.Abort, call.Body)
	return AbortRequest200JSONResponse{answer}, err
}

func (s *server) act(ctx context.Context, id string, action workflow.Action, body *api.Comment) (RequestAnswerJSONResponse, error) {
	view, err := s.service.Act(ctx, callerOf(ctx), id, action, lo.FromPtr(lo.FromPtr(body).Comment))
	return RequestAnswerJSONResponse(s.requestView(view)), err
}

func (s *server) requestSummary(request workflow.RequestView) api.Request {
	var person *api.Principal
	if request.PersonID != "" {
		person = &api.Principal{ID: request.PersonID, Name: request.PersonName}
	}
	return api.Request{
		OnBehalfOf: person, Source: workflow.SourceView(request.Source), URL: s.service.RequestURL(request.ID), Preview: &request.Preview,
		ID: request.ID, ClusterID: request.ClusterID, ClusterName: request.ClusterName, EnablementID: request.EnablementID, Team: request.Team,
		Kind: api.Kind(request.Kind), Name: request.Name, Action: api.RequestAction(request.Action), Spec: lo.FromPtr(union[api.Spec](request.Spec)),
		Reason: lo.EmptyableToPtr(request.Reason), State: api.RequestState(request.State), StateDetail: lo.EmptyableToPtr(request.StateDetail),
		Requester: api.Principal{ID: request.RequesterID, Name: request.RequesterName}, Outputs: union[api.Outputs](request.Outputs),
		RequesterTeam: &request.RequesterTeam, WindowOverridden: &request.WindowOverridden, Adopt: &request.Adopt, RolloutID: lo.EmptyableToPtr(request.RolloutID),
		ExpiresAt: request.ExpiresAt, CreatedAt: request.CreatedAt, UpdatedAt: request.UpdatedAt, Withheld: request.Withheld,
	}
}

func (s *server) requestView(view workflow.RequestView) api.Request {
	request := s.requestSummary(view)
	if view.Plan == nil {
		return request
	}
	request.Plan = planView(view)
	request.Requirements = each(view.Standings(), func(standing workflow.Standing) api.Requirement {
		return api.Requirement{
			Rule: lo.EmptyableToPtr(standing.Rule), Approvals: standing.Approvals, Teams: standing.Teams,
			ApprovedBy: texts(standing.Given), Met: standing.IsMet(), Candidates: standing.Candidates,
		}
	})
	if len(request.Requirements) == 0 {
		request.ApprovedByRules = view.Plan.Verdict.Automatic
	}
	request.Approvals = each(view.Approvals, func(approval store.Approval) api.Approval {
		return api.Approval{
			Approver:   api.Principal{ID: approval.ApproverID, Name: approval.ApproverName},
			PlanDigest: view.Plan.Digest, Comment: lo.EmptyableToPtr(approval.Comment), CreatedAt: approval.CreatedAt,
		}
	})
	return request
}
