package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store"
)

// Enablement is one as a caller sees it.
type Enablement struct {
	ID, URL                      string
	ClusterID, ClusterName, Team string
	Kind, Name                   string
	// Holder is the team that has asked for it. That is another than Team on a shared cluster.
	Holder string
	State  store.EnablementState
	// Spec and Outputs are those of the last request that succeeded. Withheld has the pointers of what is left out of them.
	Spec, Outputs json.RawMessage
	Withheld      []string
	// Drift is nil before the first check, and Unfinished unless a run has left something half done.
	Drift                *store.Drift
	Unfinished           *store.Unfinished
	ManagedFrom          *auth.Source
	Version              int64
	CreatedAt, UpdatedAt time.Time
	// Cluster and Resources are left out of lists.
	Cluster   targets.Cluster
	Resources []plan.Record
}

// MayChange tells whether the enablement is a caller's to change and to check for drift. See also MayRequest.
func (e Enablement) MayChange(caller auth.Caller) bool {
	return state.EnablementObject(store.Enablement{Team: e.Team, Holder: e.Holder}).Allows(caller, auth.Requester)
}

// MayRequest is MayChange that also needs the cluster's grant, which a team may have lost since it made the enablement.
func (e Enablement) MayRequest(caller auth.Caller) bool {
	return e.MayChange(caller) && e.Cluster.MayRequest(caller, e.Kind)
}

// view withholds free-form text from a caller who may neither request nor approve. Every enablement passes through here on its way to one.
func (s *Service) view(caller auth.Caller, row store.Enablement) Enablement {
	e := Enablement{
		ID: row.ID, URL: s.db.Config.BaseURL + "/enablements/" + row.ID, ClusterID: row.ClusterID, ClusterName: row.ClusterName, Team: row.Team,
		Kind: row.Kind, Name: row.Name, Holder: row.Holder, State: row.State, Spec: row.Spec, Outputs: row.Outputs, Drift: row.Drift,
		Unfinished: row.Unfinished, ManagedFrom: row.ManagedFrom, Version: row.Changes.Version(), CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt,
	}
	if state.EnablementObject(row).ShowsTextTo(caller) {
		return e
	}
	e.Spec, e.Outputs, e.Withheld = withhold.SpecAndOutputs(e.Kind, e.Spec, e.Outputs)
	if e.Drift != nil {
		drift := *e.Drift
		drift.Steps, drift.Findings = withhold.Steps(drift.Steps), withhold.Findings(drift.Findings)
		e.Drift = &drift
	}
	return e
}

// GetEnablement reads an enablement by its id or its name.
func (s *Service) GetEnablement(ctx context.Context, caller auth.Caller, reference string) (Enablement, error) {
	row, err := s.targets.ResolveEnablement(ctx, caller, reference, "read", auth.Viewer)
	if err != nil {
		return Enablement{}, err
	}
	return s.viewWithResources(ctx, caller, row)
}

func (s *Service) viewWithResources(ctx context.Context, caller auth.Caller, row store.Enablement) (e Enablement, err error) {
	cluster, err := s.db.Queries.GetCluster(ctx, row.ClusterID)
	if err != nil {
		return e, fmt.Errorf("reading the enablement's cluster: %w", err)
	}
	e = s.view(caller, row)
	e.Cluster = targets.View(cluster).ShownTo(caller)
	e.Resources, err = s.targets.Records(ctx, row.ID)
	return e, err
}

// EnablementFilter narrows ListEnablements. An empty State passes those that hold something, and another empty field passes everything.
type EnablementFilter struct{ Cluster, Kind, State, Drift, Team string }

// ListEnablements gives the newest first.
func (s *Service) ListEnablements(ctx context.Context, caller auth.Caller, filter EnablementFilter, paging state.Paging) (state.Page[Enablement], error) {
	clusterID, err := s.targets.FilterID(ctx, caller, filter.Cluster)
	if err != nil {
		return state.Page[Enablement]{}, err
	}
	page, err := state.ListPage(paging, filter, func(row store.Enablement) int64 { return row.Seq }, func(after int64, limit int32) ([]store.Enablement, error) {
		return s.db.Lists.ListEnablements(ctx, store.ListEnablementsParams{
			After: after, RowLimit: limit, Teams: state.VisibleTeams(caller),
			Team: filter.Team, ClusterID: clusterID, Kind: filter.Kind, State: filter.State, Drift: filter.Drift,
		})
	})
	return state.MapPage(page, func(row store.Enablement) Enablement { return s.view(caller, row) }), err
}

// EnablementStatus is an enablement with its newest unfinished request. RequestID is empty if it has none.
type EnablementStatus struct {
	Enablement
	RequestID, RequestAction string
	RequestState             store.State
}

// ListEnablementStatuses gives what some clusters hold or are asked to hold, by kind and name.
func (s *Service) ListEnablementStatuses(ctx context.Context, caller auth.Caller, clusterIDs ...string) ([]EnablementStatus, error) {
	rows, err := s.db.Queries.ListEnablementStatuses(ctx, state.VisibleTeams(caller), clusterIDs)
	if err != nil {
		return nil, fmt.Errorf("listing the clusters' enablements: %w", err)
	}
	return lo.Map(rows, func(row store.ListEnablementStatusesRow, _ int) EnablementStatus {
		return EnablementStatus{s.view(caller, row.Enablement), row.RequestID, row.RequestAction, store.State(row.RequestState)}
	}), nil
}

// ListUnfinished gives the enablements that a run has left half done and that the caller could change, the oldest first.
func (s *Service) ListUnfinished(ctx context.Context, caller auth.Caller) ([]Enablement, error) {
	rows, err := s.db.Queries.ListUnfinishedEnablements(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing what is left unfinished: %w", err)
	}
	return lo.FilterMap(rows, func(row store.Enablement, _ int) (Enablement, bool) {
		e := s.view(caller, row)
		return e, e.MayChange(caller) && !e.Unfinished.State.IsRunning()
	}), nil
}
