package workflow

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// isGranted tells whether a cluster lets a team ask for a spec. A removal that has none is covered by its kind alone,
// since a team can remove only what it holds.
func isGranted(cluster store.Cluster, team, kindName string, spec json.RawMessage) bool {
	var namespace string
	if namespaced, has := all.Named(kindName).(kind.Namespaced); has {
		namespace = namespaced.Namespace(spec)
	}
	return team == cluster.Team || slices.ContainsFunc(cluster.Grants, func(grant store.Grant) bool {
		return grant.Team == team && slices.Contains(grant.Kinds, kindName) && (namespace == "" || slices.Contains(grant.Namespaces, namespace) || slices.Contains(grant.Namespaces, "*"))
	})
}

// grantedTeam is the team for which a caller could make a request: the cluster's own if they may, or else one with a grant, or none.
func grantedTeam(caller auth.Caller, cluster store.Cluster, kindName string, spec json.RawMessage) string {
	for _, team := range append([]string{cluster.Team}, caller.Teams()...) {
		if caller.IsAdmin() || caller.Within([]string{team}, auth.Requester) && isGranted(cluster, team, kindName, spec) {
			return team
		}
	}
	return ""
}

func (s *Service) teamFor(ctx context.Context, caller auth.Caller, cluster store.Cluster, wish NewRequest) (string, error) {
	team := grantedTeam(caller, cluster, wish.Kind, wish.Spec)
	if team != "" && team != cluster.Team && wish.Adopt {
		// An adoption can name any role of the account, and even its blocked plan shows what that may do.
		return "", s.deny(ctx, caller, "adopt on", guardedCluster(cluster, cluster.ID), "no grant covers an adoption",
			Refuse(Forbidden, "Only the team %s, to which the cluster %s belongs, can make a request with `adopt`. Leave that out, or ask them to make it.", cluster.Team, cluster.Name))
	} else if team != "" {
		return team, nil
	}
	return "", s.deny(ctx, caller, "ask for "+wish.Kind+" on", guardedCluster(cluster, cluster.ID), "no grant covers it",
		Refuse(Forbidden, "The cluster %s belongs to the team %s, and grants your team neither %s nor, for a kind that has one, its namespace.", cluster.Name, cluster.Team, wish.Kind))
}

// refuseAnothersName keeps a team with a grant from an enablement that another team holds, or is asking for.
func (t *txn) refuseAnothersName(ctx context.Context, enablement store.Enablement, team string) error {
	if team == enablement.Team {
		return nil
	}
	unfinished, err := t.unfinishedOn(ctx, enablement.ClusterID)
	if err != nil {
		return err
	}
	// A blocked request never expires, so it must not keep a team from what it holds.
	isRival := func(other store.Request) bool {
		return other.EnablementID == enablement.ID && other.RequesterTeam != team && (other.State != store.Blocked || isEmpty(enablement))
	}
	if team != enablement.Holder && !isEmpty(enablement) || slices.ContainsFunc(unfinished, isRival) {
		return Refuse(Conflict, "Another team has a %s named %s on this cluster, or an unfinished request for it. Give the request another name.", enablement.Kind, enablement.Name)
	}
	return nil
}

// refuseNamesake keeps a request from taking the place of one for another namespace, whose service account only has the same name.
func (t *txn) refuseNamesake(ctx context.Context, enablement store.Enablement, wish admitted) error {
	namespaced, has := all.Named(wish.Kind).(kind.Namespaced)
	if !has || namespaced.Namespace(wish.Spec) == "" {
		return nil
	}
	isElsewhere := func(spec json.RawMessage) bool {
		return !slices.Contains([]string{"", namespaced.Namespace(wish.Spec)}, namespaced.Namespace(spec))
	}
	unfinished, err := t.unfinishedOn(ctx, enablement.ClusterID)
	if err != nil {
		return err
	}
	for _, other := range unfinished {
		isOwn := other.RequesterID == t.actor.ID && other.PersonID == t.actor.PersonID
		correctsOwn := isOwn && (wish.named || other.State == store.Blocked)
		isIntruder := other.State == store.Blocked && enablement.Spec != nil && !isElsewhere(enablement.Spec)
		if other.EnablementID == enablement.ID && isElsewhere(other.Spec) && !correctsOwn && !isIntruder {
			return Refuse(Conflict, "The open request %s has the name %s, for the namespace %s. Give this request another `name`.", other.ID, wish.Name, namespaced.Namespace(other.Spec))
		}
	}
	return nil
}

func isEmpty(enablement store.Enablement) bool {
	return enablement.State == store.EnablementPending || enablement.State == store.EnablementRemoved || enablement.State == store.EnablementReleased
}

// grantDenials say why a team may no longer have what it asked for on another's cluster.
func (t *txn) grantDenials(ctx context.Context, cluster store.Cluster, request store.Request) ([]plan.Finding, error) {
	team := request.RequesterTeam
	if team == cluster.Team {
		return nil, nil
	}
	enablement, err := t.GetEnablement(ctx, request.EnablementID)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the enablement: %w", err)
	case !isGranted(cluster, team, request.Kind, request.Spec):
		return []plan.Finding{
			plan.Blocker("grant_withdrawn", cluster.Name, "The cluster no longer grants this to the team %s.", team).WithRemedy("Ask the team %s, or an admin.", cluster.Team),
		}, nil
	case !isEmpty(enablement) && enablement.Holder != team:
		return []plan.Finding{
			plan.Blocker("name_in_use", request.Name, "The enablement %s is now another team's.", request.Name).WithRemedy("Make a request with another name."),
		}, nil
	}
	return nil, nil
}

// MayRequest tells whether a caller could ask for a kind on a cluster, with some spec.
func MayRequest(caller auth.Caller, cluster store.Cluster, kindName string) bool {
	return grantedTeam(caller, cluster, kindName, nil) != ""
}

func checkGrants(grants []store.Grant) error {
	var faults input.Errors
	for i, grant := range grants {
		namespaced := slices.ContainsFunc(grant.Kinds, func(name string) bool {
			_, has := all.Named(name).(kind.Namespaced)
			return has
		})
		if at := input.Pointer("grants", strconv.Itoa(i), "namespaces"); namespaced && len(grant.Namespaces) == 0 {
			faults.Add(at, `must name the namespaces for workload-identity, or "*" for all`)
		} else if !namespaced && len(grant.Namespaces) > 0 {
			faults.Add(at, "would limit nothing, since these kinds act on the whole cluster")
		}
	}
	return faults.OrNil()
}
