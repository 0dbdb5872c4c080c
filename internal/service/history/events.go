package history

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Filter narrows List. An empty field passes everything.
type Filter struct {
	Request, Cluster, Type, Actor string
	Since, Until                  *time.Time
}

// List gives the oldest first.
func (s *Service) List(ctx context.Context, caller auth.Caller, filter Filter, paging state.Paging) (state.Page[audit.Event], error) {
	clusterID, err := s.targets.FilterID(ctx, caller, filter.Cluster)
	if err != nil {
		return state.Page[audit.Event]{}, err
	}
	teams, err := s.auditTeams(ctx, caller, clusterID)
	if err != nil {
		return state.Page[audit.Event]{}, err
	}
	// A team with a part in another's request reads that request's history.
	if filter.Request != "" && teams != nil {
		if request, err := s.db.Queries.GetRequest(ctx, filter.Request); err == nil && state.RequestObject(request).IsVisibleTo(caller) {
			teams = nil
		} else if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return state.Page[audit.Event]{}, fmt.Errorf("reading the request: %w", err)
		}
	}
	return state.ListPage(paging, filter, func(event audit.Event) int64 { return event.ID }, func(after int64, limit int32) ([]audit.Event, error) {
		events, err := audit.Events(s.db.Lists.ListAuditEvents(ctx, store.ListAuditEventsParams{
			After: after, RowLimit: limit, Teams: teams,
			RequestID: filter.Request, ClusterID: clusterID, Type: filter.Type, Actor: filter.Actor, Since: filter.Since, Until: filter.Until,
		}))
		if err != nil {
			return nil, err
		}
		return s.withClusterNames(ctx, events)
	})
}

// Browse gives the newest first, except for one request's history, which reads best from its start.
func (s *Service) Browse(ctx context.Context, caller auth.Caller, filter Filter, paging state.Paging) (state.Page[audit.Event], error) {
	if filter.Request != "" {
		return s.List(ctx, caller, filter, paging)
	}
	clusterID, err := s.targets.FilterID(ctx, caller, filter.Cluster)
	if err != nil {
		return state.Page[audit.Event]{}, err
	}
	teams, err := s.auditTeams(ctx, caller, clusterID)
	if err != nil {
		return state.Page[audit.Event]{}, err
	}
	return state.ListPage(paging, filter, func(event audit.Event) int64 { return event.ID }, func(after int64, limit int32) ([]audit.Event, error) {
		events, err := audit.Events(s.db.Lists.ListRecentAuditEvents(ctx, store.ListRecentAuditEventsParams{
			After: after, RowLimit: limit, Teams: teams,
			ClusterID: clusterID, Type: filter.Type, Actor: filter.Actor, Since: filter.Since, Until: filter.Until,
		}))
		if err != nil {
			return nil, err
		}
		return s.withClusterNames(ctx, events)
	})
}

// auditTeams lets a cluster's team read its history from before it was theirs.
func (s *Service) auditTeams(ctx context.Context, caller auth.Caller, clusterID string) ([]string, error) {
	if clusterID == "" {
		return state.VisibleTeams(caller), nil
	}
	cluster, err := s.db.Queries.GetCluster(ctx, clusterID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("reading the cluster: %w", err)
	} else if err == nil && targets.View(cluster).ShowsAllTo(caller) {
		return nil, nil
	}
	return state.VisibleTeams(caller), nil
}

// ListChainEvents misses none while others are being added, as a list by id can: ids are given out before their events commit.
func (s *Service) ListChainEvents(ctx context.Context, caller auth.Caller, reference string, paging state.Paging) (state.Page[audit.Event], error) {
	chain := reference
	if reference != audit.GlobalChain {
		var err error
		if chain, err = s.targets.FilterID(ctx, caller, reference); err != nil {
			return state.Page[audit.Event]{}, err
		}
	}
	return state.ListPage(paging, chain, func(event audit.Event) int64 { return event.Sequence }, func(after int64, limit int32) ([]audit.Event, error) {
		events, err := audit.Events(s.db.Queries.ListChainEvents(ctx, store.ListChainEventsParams{Chain: chain, After: after, Teams: state.VisibleTeams(caller), RowLimit: limit}))
		if err != nil {
			return nil, err
		}
		return s.withClusterNames(ctx, events)
	})
}

// withClusterNames also names the clusters that have since been unregistered.
func (s *Service) withClusterNames(ctx context.Context, events []audit.Event) ([]audit.Event, error) {
	clusters, err := s.db.Queries.ListClustersByID(ctx, lo.UniqMap(events, func(event audit.Event, _ int) string { return event.ClusterID }))
	if err != nil {
		return nil, fmt.Errorf("reading the events' clusters: %w", err)
	}
	byID := lo.KeyBy(clusters, func(cluster store.Cluster) string { return cluster.ID })
	for i, event := range events {
		events[i].ClusterName = byID[event.ClusterID].Name
	}
	return events, nil
}
