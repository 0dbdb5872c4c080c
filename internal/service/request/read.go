package request

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Get reads a request by its id.
func (s *Service) Get(ctx context.Context, caller auth.Caller, id string) (View, error) {
	request, err := s.open(ctx, caller, id, "read", auth.Viewer)
	if err != nil {
		return View{}, err
	}
	stored, err := readSnapshot(ctx, s.db.Queries, request)
	if err == nil && request.State == store.AwaitingApproval {
		stored.approvers, err = s.identity.Approvers(ctx)
	}
	return s.view(caller, stored), err
}

// open reads a request for a caller who has a role for it.
func (s *Service) open(ctx context.Context, caller auth.Caller, id, verb string, needs auth.Role) (store.Request, error) {
	request, err := s.db.Queries.GetRequest(ctx, id)
	if err != nil {
		return store.Request{}, state.LookupError("request "+id, err)
	}
	if err := s.db.Authorize(ctx, caller, verb, state.RequestObject(request), needs); err != nil {
		return store.Request{}, err
	}
	return request, nil
}

// Filter narrows List. An empty field passes everything.
type Filter struct{ Cluster, Enablement, Kind, State, Requester, Team string }

// List gives the newest first, without their plans.
func (s *Service) List(ctx context.Context, caller auth.Caller, filter Filter, paging state.Paging) (state.Page[View], error) {
	clusterID, err := s.targets.FilterID(ctx, caller, filter.Cluster)
	if err != nil {
		return state.Page[View]{}, err
	}
	enablementID, err := s.targets.EnablementFilterID(ctx, caller, filter.Enablement)
	if err != nil {
		return state.Page[View]{}, err
	}
	page, err := state.ListPage(paging, filter, func(row store.Request) int64 { return row.Seq }, func(after int64, limit int32) ([]store.Request, error) {
		return s.db.Lists.ListRequests(ctx, store.ListRequestsParams{
			After: after, RowLimit: limit, Teams: state.VisibleTeams(caller),
			Team: filter.Team, ClusterID: clusterID, EnablementID: enablementID, Kind: filter.Kind, State: filter.State, Requester: filter.Requester,
		})
	})
	return state.MapPage(page, func(row store.Request) View { return s.view(caller, snapshot{Request: row}) }), err
}

// Revision changes whenever a request, its history or its progress does. It is cheap to ask for, as a large plan is not.
// It tells nothing else, and so takes no caller.
func (s *Service) Revision(ctx context.Context, id string) (string, error) {
	revision, err := s.db.Queries.GetRequestRevision(ctx, id)
	if err != nil {
		return "", state.LookupError("request "+id, err)
	}
	return revision, nil
}

// EnablementNow is the present state of a request's enablement.
type EnablementNow struct {
	State   store.EnablementState
	Version int64
	// Visible is false for a team that only a rule has named, and where another team has come to hold it.
	Visible bool
}

// EnablementOf is for a request that the caller has read.
func (s *Service) EnablementOf(ctx context.Context, caller auth.Caller, request View) (EnablementNow, error) {
	row, err := s.db.Queries.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return EnablementNow{}, fmt.Errorf("reading the request's enablement: %w", err)
	}
	return EnablementNow{State: row.State, Version: row.Changes.Version(), Visible: state.EnablementObject(row).IsVisibleTo(caller)}, nil
}
