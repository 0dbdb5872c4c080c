package workflow

import (
	"context"
	"fmt"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
)

// visibleClusters are those that are there, and that the caller sees.
func (s *Service) visibleClusters(ctx context.Context, caller auth.Caller) ([]store.Cluster, error) {
	clusters, err := s.queries.ListLiveClusters(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the clusters: %w", err)
	}
	return lo.Filter(clusters, func(cluster store.Cluster, _ int) bool {
		return guardedCluster(cluster, cluster.ID).isVisibleTo(caller)
	}), nil
}

// selectClusters gives those that match. There is at least one.
func selectClusters(visible []store.Cluster, selector waves.Selector) ([]store.Cluster, error) {
	clusters := lo.Filter(visible, func(cluster store.Cluster, _ int) bool { return selector.Matches(selectable(cluster)) })
	if len(clusters) == 0 {
		return nil, input.Errors{{Pointer: "/selector", Detail: "matches no cluster that you can see"}}
	}
	return clusters, nil
}

func selectables(clusters []store.Cluster) (all []waves.Cluster) {
	for _, cluster := range clusters {
		all = append(all, selectable(cluster))
	}
	return all
}

func selectable(c store.Cluster) waves.Cluster {
	return waves.Cluster{ID: c.ID, Name: c.Name, Environment: c.Environment, Team: c.Team, Region: c.Region, Account: c.AccountID, Labels: c.Labels}
}

func clusterIDs(clusters []store.Cluster) []string {
	ids := make([]string, len(clusters))
	for i, cluster := range clusters {
		ids[i] = cluster.ID
	}
	return ids
}
