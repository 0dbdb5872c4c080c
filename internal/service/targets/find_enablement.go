package targets

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// enablementName matches CLUSTER/KIND and CLUSTER/KIND/NAME. A cluster's ARN has a slash of its own.
var enablementName = regexp.MustCompile(`^((?:arn:[^/]+/)?[^/]+)/([^/]+)(?:/([^/]+))?$`)

// ResolveEnablement finds an enablement by its id or its name, for a caller who has a role for it.
func (s *Service) ResolveEnablement(ctx context.Context, caller auth.Caller, reference, verb string, needs auth.Role) (store.Enablement, error) {
	name := "enablement " + reference
	matches, err := s.findEnablements(ctx, reference)
	if err != nil {
		return store.Enablement{}, state.LookupError(name, err)
	} else if len(matches) == 0 {
		return store.Enablement{}, problem.NoSuch(name)
	}
	switch visible := lo.Filter(matches, func(e store.Enablement, _ int) bool { return state.EnablementObject(e).IsVisibleTo(caller) }); len(visible) {
	case 0: // The refusal repeats the caller's own word, and so tells nothing.
		hidden := state.EnablementObject(matches[0])
		hidden.Name = name
		return store.Enablement{}, s.db.Authorize(ctx, caller, verb, hidden, needs)
	case 1:
		return visible[0], s.db.Authorize(ctx, caller, verb, state.EnablementObject(visible[0]), needs)
	}
	return store.Enablement{}, problem.New(problem.Invalid, "Several clusters of that name have the %s. Give the cluster's ARN in place of its name.", name)
}

func (s *Service) findEnablements(ctx context.Context, reference string) ([]store.Enablement, error) {
	if !strings.Contains(reference, "/") {
		row, err := s.db.Queries.GetEnablement(ctx, reference)
		return []store.Enablement{row}, err
	}
	parts := enablementName.FindStringSubmatch(reference)
	if parts == nil {
		return nil, nil
	}
	return s.db.Queries.FindEnablements(ctx, parts[2], cmp.Or(parts[3], "default"), parts[1])
}

// EnablementFilterID is FilterID for an enablement.
func (s *Service) EnablementFilterID(ctx context.Context, caller auth.Caller, reference string) (string, error) {
	if !strings.Contains(reference, "/") {
		return reference, nil
	}
	enablement, err := s.ResolveEnablement(ctx, caller, reference, "list the requests of", auth.Viewer)
	if problem.Is(err, problem.NotFound) {
		return reference, nil
	}
	return enablement.ID, err
}
