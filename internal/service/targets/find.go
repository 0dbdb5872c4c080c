package targets

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Resolve finds a cluster by its id, its ARN, or a name that only one of the caller's clusters has.
func (s *Service) Resolve(ctx context.Context, caller auth.Caller, reference, verb string, needs auth.Role) (store.Cluster, error) {
	object := "cluster " + reference
	matches, err := s.db.Queries.FindClusters(ctx, reference)
	if err != nil {
		return store.Cluster{}, state.LookupError(object, err)
	}
	if len(matches) == 0 {
		return store.Cluster{}, problem.NoSuch(object)
	}
	cluster := matches[0] // If the caller sees none, the attempt is audited against this one.
	visible := slices.DeleteFunc(matches, func(c store.Cluster) bool { return !state.ClusterObject(c, reference).IsVisibleTo(caller) })
	if len(visible) > 1 {
		var arns []string
		for _, match := range visible {
			arns = append(arns, match.ARN)
		}
		return store.Cluster{}, input.Errors{{Pointer: "/cluster", Detail: "names several clusters; give one of " + strings.Join(arns, ", ")}}
	} else if len(visible) == 1 {
		cluster, reference = visible[0], visible[0].Name
	}
	if err := s.db.Authorize(ctx, caller, verb, state.ClusterObject(cluster, reference), needs); err != nil {
		return store.Cluster{}, err
	}
	return cluster, nil
}

// FilterID turns a list's cluster reference into an id. What the caller cannot resolve is taken for one, since their requests and history
// outlast a grant and a registration.
func (s *Service) FilterID(ctx context.Context, caller auth.Caller, reference string) (string, error) {
	if reference == "" {
		return "", nil
	}
	cluster, err := s.Resolve(ctx, caller, reference, "list the objects of", auth.Viewer)
	if problem.Is(err, problem.NotFound) {
		return reference, nil
	}
	return cluster.ID, err
}

// Visible lists the clusters that are there, and that the caller sees.
func (s *Service) Visible(ctx context.Context, caller auth.Caller) ([]store.Cluster, error) {
	clusters, err := s.db.Queries.ListLiveClusters(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the clusters: %w", err)
	}
	return lo.Filter(clusters, func(cluster store.Cluster, _ int) bool {
		return state.ClusterObject(cluster, cluster.ID).IsVisibleTo(caller)
	}), nil
}

// Select gives the clusters that match a selector. There is at least one.
func Select(visible []store.Cluster, selector waves.Selector) ([]store.Cluster, error) {
	clusters := lo.Filter(visible, func(cluster store.Cluster, _ int) bool { return selector.Matches(Selectable(cluster)) })
	if len(clusters) == 0 {
		return nil, input.Errors{{Pointer: "/selector", Detail: "matches no cluster that you can see"}}
	}
	return clusters, nil
}

// Selectable is what a selector sees of a cluster.
func Selectable(c store.Cluster) waves.Cluster {
	return waves.Cluster{ID: c.ID, Name: c.Name, Environment: c.Environment, Team: c.Team, Region: c.Region, Account: c.AccountID, Labels: c.Labels}
}

// IDs lists those of some clusters.
func IDs(clusters []store.Cluster) []string {
	return lo.Map(clusters, func(cluster store.Cluster, _ int) string { return cluster.ID })
}
