package httpapi

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/request"
)

const maxIdempotencyKey = 255

func (s *server) CreateRequest(ctx context.Context, call CreateRequestRequestObject) (CreateRequestResponseObject, error) {
	// The header's definition has the key in quotes, and most clients send it bare.
	key := strings.Trim(lo.FromPtr(call.Params.IdempotencyKey), `"`)
	if len(key) > maxIdempotencyKey || !input.IsText(key) {
		return nil, problem.New(problem.Malformed, "Idempotency-Key must be text of up to %d characters.", maxIdempotencyKey)
	}
	version, err := versionRead(ctx)
	if err != nil {
		return nil, err
	}
	params := newRequestOf(*call.Body)
	params.Version = version
	view, err := s.services.Requests.Submit(ctx, callerOf(ctx), params, key)
	return CreateRequest202JSONResponse{Body: apiview.Request(view), Headers: CreateRequest202ResponseHeaders{Location: "/v1/requests/" + view.ID}}, err
}

func newRequestOf(body api.NewRequest) request.NewRequest {
	spec, _ := json.Marshal(body.Spec) // It holds the JSON that was sent.
	return request.NewRequest{
		Cluster: body.Cluster, Kind: string(body.Kind), Name: lo.FromPtr(body.Name), Action: string(lo.FromPtr(body.Action)), Reason: lo.FromPtr(body.Reason), Spec: spec,
		Adopt: lo.FromPtr(body.Adopt),
	}
}

func (s *server) GetRequest(ctx context.Context, call GetRequestRequestObject) (GetRequestResponseObject, error) {
	view, err := s.services.Requests.Get(ctx, callerOf(ctx), call.ID)
	return GetRequest200JSONResponse{RequestAnswerJSONResponse(apiview.Request(view))}, err
}

func (s *server) ListRequests(ctx context.Context, call ListRequestsRequestObject) (ListRequestsResponseObject, error) {
	query := call.Params
	page, err := s.services.Requests.List(ctx, callerOf(ctx), request.Filter{
		Cluster: lo.FromPtr(query.Cluster), Enablement: lo.FromPtr(query.Enablement), Kind: string(lo.FromPtr(query.Kind)),
		State: string(lo.FromPtr(query.State)), Requester: lo.FromPtr(query.Requester), Team: lo.FromPtr(query.Team),
	}, paging(query.PageSize, query.PageToken))
	return ListRequests200JSONResponse{Items: apiview.Each(page.Items, apiview.Request), NextPageToken: page.NextToken}, err
}

func (s *server) ApproveRequest(ctx context.Context, call ApproveRequestRequestObject) (ApproveRequestResponseObject, error) {
	view, err := s.services.Requests.Approve(ctx, callerOf(ctx), call.ID, call.Body.PlanDigest, lo.FromPtr(call.Body.Comment))
	return ApproveRequest200JSONResponse{RequestAnswerJSONResponse(apiview.Request(view))}, err
}

func (s *server) RejectRequest(ctx context.Context, call RejectRequestRequestObject) (RejectRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Reject, call.Body)
	return RejectRequest200JSONResponse{answer}, err
}

func (s *server) CancelRequest(ctx context.Context, call CancelRequestRequestObject) (CancelRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Cancel, call.Body)
	return CancelRequest200JSONResponse{answer}, err
}

func (s *server) RetryRequest(ctx context.Context, call RetryRequestRequestObject) (RetryRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Retry, call.Body)
	return RetryRequest200JSONResponse{answer}, err
}

func (s *server) ReplanRequest(ctx context.Context, call ReplanRequestRequestObject) (ReplanRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Replan, call.Body)
	return ReplanRequest200JSONResponse{answer}, err
}

func (s *server) PauseRequest(ctx context.Context, call PauseRequestRequestObject) (PauseRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Pause, call.Body)
	return PauseRequest200JSONResponse{answer}, err
}

func (s *server) ResumeRequest(ctx context.Context, call ResumeRequestRequestObject) (ResumeRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Resume, call.Body)
	return ResumeRequest200JSONResponse{answer}, err
}

func (s *server) AbortRequest(ctx context.Context, call AbortRequestRequestObject) (AbortRequestResponseObject, error) {
	answer, err := s.act(ctx, call.ID, request.Abort, call.Body)
	return AbortRequest200JSONResponse{answer}, err
}

func (s *server) act(ctx context.Context, id string, action request.Action, body *api.Comment) (RequestAnswerJSONResponse, error) {
	view, err := s.services.Requests.Act(ctx, callerOf(ctx), id, action, lo.FromPtr(lo.FromPtr(body).Comment))
	return RequestAnswerJSONResponse(apiview.Request(view)), err
}
