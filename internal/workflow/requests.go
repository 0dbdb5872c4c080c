package workflow

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// RequestView is a request with its current plan, if it has one, and how far that has come.
type RequestView struct {
	store.Request
	Cluster   store.Cluster
	Plan      *store.Plan
	Approvals []store.Approval
	// Steps and StepsBack have the progress of the plan, and of its rollback.
	Steps, StepsBack map[plan.Key]store.Step
	// Unfinished is its enablement's. It is read only for a request that is not approved, and has not succeeded.
	Unfinished *store.Unfinished
	// Withheld has the pointers of what is left out of its spec and outputs, for this caller.
	Withheld []string
	// people are known only to GetRequest, and only while approvals are wanted.
	people []auth.Caller
}

// GetRequest reads a request by its id.
func (s *Service) GetRequest(ctx context.Context, caller auth.Caller, id string) (RequestView, error) {
	request, err := s.openRequest(ctx, caller, id, "read", auth.Viewer)
	if err != nil {
		return RequestView{}, err
	}
	view, err := viewRequest(ctx, s.queries, request)
	if err == nil && request.State == store.AwaitingApproval {
		view.people, err = s.possibleApprovers(ctx)
	}
	return view.shownTo(caller), err
}

func (s *Service) openRequest(ctx context.Context, caller auth.Caller, id, verb string, needs auth.Role) (store.Request, error) {
	object := "request " + id
	request, err := s.queries.GetRequest(ctx, id)
	if err != nil {
		return store.Request{}, lookupError(object, err)
	}
	if err := s.authorize(ctx, caller, verb, guardedRequest(request), needs); err != nil {
		return store.Request{}, err
	}
	return request, nil
}

func viewRequest(ctx context.Context, q *store.Queries, request store.Request) (RequestView, error) {
	cluster, err := q.GetCluster(ctx, request.ClusterID)
	view := RequestView{Request: request, Cluster: cluster}
	if err != nil {
		return view, fmt.Errorf("reading the cluster: %w", err)
	}
	if !isApproved(request.State) && request.State != store.Succeeded && !request.Preview {
		enablement, err := q.GetEnablement(ctx, request.EnablementID)
		if err != nil {
			return view, fmt.Errorf("reading the enablement: %w", err)
		}
		view.Unfinished = enablement.Unfinished
	}
	if request.PlanID == 0 {
		return view, nil
	}
	current, err := q.GetPlan(ctx, request.PlanID)
	if err != nil {
		return view, fmt.Errorf("reading the plan: %w", err)
	}
	view.Plan = &current
	if view.Approvals, err = q.ListApprovals(ctx, request.PlanID); err != nil {
		return view, fmt.Errorf("reading the approvals: %w", err)
	}
	if view.Steps, err = stepsByKey(ctx, q, request.PlanID); err != nil || request.WayBackID == 0 {
		return view, err
	}
	view.StepsBack, err = stepsByKey(ctx, q, request.WayBackID)
	return view, err
}

func stepsByKey(ctx context.Context, q *store.Queries, planID int64) (map[plan.Key]store.Step, error) {
	steps, err := q.ListSteps(ctx, planID)
	if err != nil {
		return nil, fmt.Errorf("reading the steps: %w", err)
	}
	byKey := map[plan.Key]store.Step{}
	for _, step := range steps {
		byKey[step.Key] = step
	}
	return byKey, nil
}

// RequestFilter narrows ListRequests. An empty field passes everything.
type RequestFilter struct{ Cluster, Enablement, Kind, State, Requester, Team string }

// ListRequests gives the newest first, without their plans.
func (s *Service) ListRequests(ctx context.Context, caller auth.Caller, filter RequestFilter, paging Paging) (Page[RequestView], error) {
	clusterID, err := s.clusterFilter(ctx, caller, filter.Cluster)
	if err != nil {
		return Page[RequestView]{}, err
	}
	page, err := listPage(paging, filter, func(request store.Request) int64 { return request.Seq }, func(after int64, limit int32) ([]store.Request, error) {
		return s.lists.ListRequests(ctx, store.ListRequestsParams{
			After: after, RowLimit: limit, Teams: visibleTeams(caller),
			Team: filter.Team, ClusterID: clusterID, EnablementID: filter.Enablement, Kind: filter.Kind, State: filter.State, Requester: filter.Requester,
		})
	})
	return mapPage(page, func(request store.Request) RequestView { return RequestView{Request: request}.shownTo(caller) }), err
}
