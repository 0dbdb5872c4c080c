package workflow

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
)

// spelling holds new teams and environments against those that are known. Rules go by the exact name, so Prod would escape those for prod.
type spelling struct {
	configured, stored rules.Names
	faults             input.Errors
}

// spelling keeps others from bringing in a name until the transaction ends. It comes before a cluster's lock.
func (t *txn) spelling(ctx context.Context) (*spelling, error) {
	if err := t.LockName(ctx, "teams and environments"); err != nil {
		return nil, fmt.Errorf("locking the names: %w", err)
	}
	stored, err := t.KnownNames(ctx)
	return &spelling{configured: t.service.config.Names(), stored: stored}, err
}

func (s *spelling) team(pointer, name string) {
	s.check(pointer, "team", name, s.configured.Teams, s.stored.Teams)
}

func (s *spelling) environment(pointer, name string) {
	s.check(pointer, "environment", name, s.configured.Environments, s.stored.Environments)
}

// check asks the config first, so that one misspelt cluster does not excuse the next.
func (s *spelling) check(pointer, noun, name string, sources ...[]string) {
	for _, known := range sources {
		if slices.Contains(known, name) {
			return
		}
		if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
			s.faults.Add(pointer, "differs only in case from the %s %s", noun, known[i])
			return
		}
	}
}

// cluster checks the names that a cluster did not have before.
func (s *spelling) cluster(before, after store.Cluster) error {
	if after.Team != before.Team {
		s.team("/team", after.Team)
	}
	if after.Environment != before.Environment {
		s.environment("/environment", after.Environment)
	}
	s.stored.Teams = append(s.stored.Teams, after.Team)
	for i, grant := range after.Grants {
		if !slices.ContainsFunc(before.Grants, func(old store.Grant) bool { return old.Team == grant.Team }) {
			s.team(input.Pointer("grants", strconv.Itoa(i), "team"), grant.Team)
			s.stored.Teams = append(s.stored.Teams, grant.Team)
		}
	}
	return s.faults.OrNil()
}

func (t *txn) checkFilters(ctx context.Context, filters WebhookFilters) error {
	s, err := t.spelling(ctx)
	if err != nil {
		return err
	}
	for i, team := range filters.Teams {
		s.team(input.Pointer("teams", strconv.Itoa(i)), team)
	}
	for i, environment := range filters.Environments {
		s.environment(input.Pointer("environments", strconv.Itoa(i)), environment)
	}
	return s.faults.OrNil()
}

// checkSpelling is for a cluster that is not being stored just now.
func (s *Service) checkSpelling(ctx context.Context, cluster store.Cluster) error {
	stored, err := s.queries.KnownNames(ctx)
	if err != nil {
		return err
	}
	return (&spelling{configured: s.config.Names(), stored: stored}).cluster(store.Cluster{}, cluster)
}

// ClusterWarnings say what looks like a mistake in a cluster's settings, to an admin.
func (s *Service) ClusterWarnings(ctx context.Context, cluster store.Cluster) ([]string, error) {
	if slices.Contains(s.config.Names().Environments, cluster.Environment) {
		return nil, nil
	}
	if known, err := s.queries.HasOtherClusterIn(ctx, cluster.Environment, cluster.ID); err != nil {
		return nil, fmt.Errorf("looking for the environment's other clusters: %w", err)
	} else if known {
		return nil, nil
	}
	return []string{fmt.Sprintf("No rule, window or other cluster knows the environment %s. Check its spelling.", cluster.Environment)}, nil
}
