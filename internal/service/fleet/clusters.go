package fleet

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// GetCluster reads a cluster by its id, its ARN or its name.
func (s *Service) GetCluster(ctx context.Context, caller auth.Caller, reference string) (targets.Cluster, error) {
	cluster, err := s.targets.Resolve(ctx, caller, reference, "read", auth.Viewer)
	return targets.View(cluster).ShownTo(caller), err
}

// ClusterFilter narrows ListClusters. An empty field passes everything.
type ClusterFilter struct{ Name, Region, Environment, Team string }

// ListClusters gives the newest first.
func (s *Service) ListClusters(ctx context.Context, caller auth.Caller, filter ClusterFilter, paging state.Paging) (state.Page[targets.Cluster], error) {
	page, err := state.ListPage(paging, filter, func(cluster store.Cluster) int64 { return cluster.Seq }, func(after int64, limit int32) ([]store.Cluster, error) {
		return s.db.Queries.ListClusters(ctx, store.ListClustersParams{
			After: after, RowLimit: limit, Teams: state.VisibleTeams(caller),
			Team: filter.Team, Name: filter.Name, Region: filter.Region, Environment: filter.Environment,
		})
	})
	return state.MapPage(page, func(cluster store.Cluster) targets.Cluster { return targets.View(cluster).ShownTo(caller) }), err
}

// ClusterForRequest finds a cluster as Submit does, for someone who has yet to write the request.
func (s *Service) ClusterForRequest(ctx context.Context, caller auth.Caller, reference string) (targets.Cluster, error) {
	cluster, err := s.targets.Resolve(ctx, caller, reference, "make a request for", auth.Requester)
	return targets.View(cluster).ShownTo(caller), err
}

// ClusterWarnings say what looks like a mistake in a cluster's settings, to an admin.
func (s *Service) ClusterWarnings(ctx context.Context, cluster targets.Cluster) ([]string, error) {
	if slices.Contains(s.db.Config.Names().Environments, cluster.Environment) {
		return nil, nil
	}
	if known, err := s.db.Queries.HasOtherClusterIn(ctx, cluster.Environment, cluster.ID); err != nil {
		return nil, fmt.Errorf("looking for the environment's other clusters: %w", err)
	} else if known {
		return nil, nil
	}
	return []string{fmt.Sprintf("No rule, window or other cluster knows the environment %s. Check its spelling.", cluster.Environment)}, nil
}
