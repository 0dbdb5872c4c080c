package workflow

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// EnablementView is an enablement with what it holds.
type EnablementView struct {
	store.Enablement
	Resources []store.Resource
	// Withheld has the pointers of what is left out of its spec and outputs, for this caller.
	Withheld []string
}

// GetEnablement reads an enablement by its id.
func (s *Service) GetEnablement(ctx context.Context, caller auth.Caller, id string) (EnablementView, error) {
	return s.openEnablement(ctx, caller, id, "read", auth.Viewer)
}

func (s *Service) openEnablement(ctx context.Context, caller auth.Caller, id, verb string, needs auth.Role) (EnablementView, error) {
	object := "enablement " + id
	enablement, err := s.queries.GetEnablement(ctx, id)
	if err != nil {
		return EnablementView{}, lookupError(object, err)
	}
	if err := s.authorize(ctx, caller, verb, guardedEnablement(enablement), needs); err != nil {
		return EnablementView{}, err
	}
	resources, err := s.queries.ListResources(ctx, id)
	if err != nil {
		return EnablementView{}, fmt.Errorf("reading the enablement's resources: %w", err)
	}
	return EnablementView{Enablement: enablement, Resources: resources}.shownTo(caller), nil
}

// MayChange tells whether a caller could ask for a change to an enablement, or check it for drift.
func MayChange(caller auth.Caller, enablement store.Enablement) bool {
	return guardedEnablement(enablement).allows(caller, auth.Requester)
}

// EnablementFilter narrows ListEnablements. An empty State passes those that hold something, and another empty field passes everything.
type EnablementFilter struct{ Cluster, Kind, State, Drift, Team string }

// ListEnablements gives the newest first, without their resources.
func (s *Service) ListEnablements(ctx context.Context, caller auth.Caller, filter EnablementFilter, paging Paging) (Page[EnablementView], error) {
	clusterID, err := s.clusterFilter(ctx, caller, filter.Cluster)
	if err != nil {
		return Page[EnablementView]{}, err
	}
	page, err := listPage(paging, filter, func(e store.Enablement) int64 { return e.Seq }, func(after int64, limit int32) ([]store.Enablement, error) {
		return s.lists.ListEnablements(ctx, store.ListEnablementsParams{
			After: after, RowLimit: limit, Teams: visibleTeams(caller), Team: filter.Team, ClusterID: clusterID, Kind: filter.Kind, State: filter.State, Drift: filter.Drift,
		})
	})
	return mapPage(page, func(e store.Enablement) EnablementView { return EnablementView{Enablement: e}.shownTo(caller) }), err
}

// EnablementStanding is an enablement with its newest unfinished request. RequestID is empty if it has none.
type EnablementStanding struct {
	store.Enablement
	RequestID, RequestAction string
	RequestState             store.State
}

// ListEnablementStandings gives what some clusters hold or are asked to hold, by kind and name.
func (s *Service) ListEnablementStandings(ctx context.Context, caller auth.Caller, clusterIDs ...string) ([]EnablementStanding, error) {
	rows, err := s.queries.ListEnablementStandings(ctx, visibleTeams(caller), clusterIDs)
	if err != nil {
		return nil, fmt.Errorf("listing the clusters' enablements: %w", err)
	}
	standings := make([]EnablementStanding, len(rows))
	for i, row := range rows {
		shown := EnablementView{Enablement: row.Enablement}.shownTo(caller)
		standings[i] = EnablementStanding{Enablement: shown.Enablement, RequestID: row.RequestID, RequestAction: row.RequestAction, RequestState: store.State(row.RequestState)}
	}
	return standings, nil
}
