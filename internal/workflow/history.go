package workflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// History gives the latest of what has happened to a request itself, the newest first. The audit has its writes too.
func (s *Service) History(ctx context.Context, caller auth.Caller, id string, most int32) ([]store.AuditEvent, error) {
	if _, err := s.openRequest(ctx, caller, id, "read", auth.Viewer); err != nil {
		return nil, err
	}
	events, err := s.queries.ListRequestHistory(ctx, id, most)
	if err != nil {
		return nil, fmt.Errorf("reading the request's history: %w", err)
	}
	return events, nil
}

// Revision changes whenever a request, its history or its progress does. It is cheap to ask for, as a large plan is not.
func (s *Service) Revision(ctx context.Context, caller auth.Caller, id string) (string, error) {
	if _, err := s.openRequest(ctx, caller, id, "read", auth.Viewer); err != nil {
		return "", err
	}
	revision, err := s.queries.GetRequestRevision(ctx, id)
	if err != nil {
		return "", fmt.Errorf("reading the request's revision: %w", err)
	}
	return revision, nil
}

// AuditFilter narrows ListAuditEvents. An empty field passes everything.
type AuditFilter struct {
	Request, Cluster, Type, Actor string
	Since, Until                  *time.Time
}

// ListAuditEvents gives the oldest first.
func (s *Service) ListAuditEvents(ctx context.Context, caller auth.Caller, filter AuditFilter, paging Paging) (Page[store.AuditEvent], error) {
	clusterID, err := s.clusterFilter(ctx, caller, filter.Cluster)
	if err != nil {
		return Page[store.AuditEvent]{}, err
	}
	teams, err := s.auditTeams(ctx, caller, clusterID)
	if err != nil {
		return Page[store.AuditEvent]{}, err
	}
	// A team with a part in another's request reads that request's history.
	if filter.Request != "" && teams != nil {
		if request, err := s.queries.GetRequest(ctx, filter.Request); err == nil && guardedRequest(request).isVisibleTo(caller) {
			teams = nil
		} else if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return Page[store.AuditEvent]{}, fmt.Errorf("reading the request: %w", err)
		}
	}
	return listPage(paging, filter, func(event store.AuditEvent) int64 { return event.ID }, func(after int64, limit int32) ([]store.AuditEvent, error) {
		return s.lists.ListAuditEvents(ctx, store.ListAuditEventsParams{
			After: after, RowLimit: limit, Teams: teams,
			RequestID: filter.Request, ClusterID: clusterID, Type: filter.Type, Actor: filter.Actor, Since: filter.Since, Until: filter.Until,
		})
	})
}

// BrowseAuditEvents gives the newest first, except for one request's history, which reads best from its start.
func (s *Service) BrowseAuditEvents(ctx context.Context, caller auth.Caller, filter AuditFilter, paging Paging) (Page[store.AuditEvent], error) {
	if filter.Request != "" {
		return s.ListAuditEvents(ctx, caller, filter, paging)
	}
	clusterID, err := s.clusterFilter(ctx, caller, filter.Cluster)
	if err != nil {
		return Page[store.AuditEvent]{}, err
	}
	teams, err := s.auditTeams(ctx, caller, clusterID)
	if err != nil {
		return Page[store.AuditEvent]{}, err
	}
	return listPage(paging, filter, func(event store.AuditEvent) int64 { return event.ID }, func(after int64, limit int32) ([]store.AuditEvent, error) {
		return s.lists.ListRecentAuditEvents(ctx, store.ListRecentAuditEventsParams{
			After: after, RowLimit: limit, Teams: teams,
			ClusterID: clusterID, Type: filter.Type, Actor: filter.Actor, Since: filter.Since, Until: filter.Until,
		})
	})
}

// auditTeams lets a cluster's team read its history from before it was theirs.
func (s *Service) auditTeams(ctx context.Context, caller auth.Caller, clusterID string) ([]string, error) {
	if clusterID == "" {
		return visibleTeams(caller), nil
	}
	cluster, err := s.queries.GetCluster(ctx, clusterID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("reading the cluster: %w", err)
	} else if err == nil && seesWhole(caller, cluster) {
		return nil, nil
	}
	return visibleTeams(caller), nil
}
