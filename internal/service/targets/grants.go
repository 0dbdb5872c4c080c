package targets

import (
	"encoding/json"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/store"
)

// IsGranted tells whether a cluster lets a team ask for a spec. A removal that has none is covered by its kind alone,
// since a team can remove only what it holds.
func IsGranted(cluster store.Cluster, team, kindName string, spec json.RawMessage) bool {
	var namespace string
	if namespaced, has := all.Named(kindName).(kind.Namespaced); has {
		namespace = namespaced.Namespace(spec)
	}
	return team == cluster.Team || slices.ContainsFunc(cluster.Grants, func(grant store.Grant) bool {
		return grant.Team == team && slices.Contains(grant.Kinds, kindName) && (namespace == "" || slices.Contains(grant.Namespaces, namespace) || slices.Contains(grant.Namespaces, "*"))
	})
}

// GrantedTeam is the team for which a caller could make a request: the cluster's own if they may, or else one with a grant, or none.
func GrantedTeam(caller auth.Caller, cluster store.Cluster, kindName string, spec json.RawMessage) string {
	for _, team := range append([]string{cluster.Team}, caller.Teams()...) {
		if caller.IsAdmin() || caller.Within([]string{team}, auth.Requester) && IsGranted(cluster, team, kindName, spec) {
			return team
		}
	}
	return ""
}
