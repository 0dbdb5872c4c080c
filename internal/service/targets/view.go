package targets

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Cluster is a registered cluster as callers see it, without its secrets.
type Cluster struct {
	ID, Name, ARN, AccountID, Region string
	Environment, Team                string
	RoleARN, ReadRoleARN, ProxyURL   string
	HasExternalID                    bool
	Labels                           map[string]string
	Grants                           []store.Grant
	// KubernetesVersion is as of Fitout's last look.
	KubernetesVersion string
	// Support is as of now. It is nil where that is not known.
	Support *support.Standing
	// Version is raised by each edit.
	Version   int64
	CreatedAt time.Time
	// GoneAt is when Fitout found that EKS no longer has it.
	GoneAt *time.Time
	// Unregistered is set only where a request or an enablement leads to it.
	Unregistered bool
}

// View has every team's grants. See ShownTo.
func View(row store.Cluster) Cluster {
	return Cluster{
		ID: row.ID, Name: row.Name, ARN: row.ARN, AccountID: row.AccountID, Region: row.Region, Environment: row.Environment, Team: row.Team,
		RoleARN: row.RoleARN, ReadRoleARN: row.ReadRoleARN, ProxyURL: row.ProxyURL, HasExternalID: row.ExternalID != "",
		Labels: row.Labels, Grants: row.Grants, Version: row.Changes.Version(), CreatedAt: row.CreatedAt, GoneAt: row.GoneAt,
		KubernetesVersion: row.KubernetesVersion, Support: row.SupportAt(time.Now()), Unregistered: row.UnregisteredAt != nil,
	}
}

// ShownTo gives a team with a grant no other team's.
func (c Cluster) ShownTo(caller auth.Caller) Cluster {
	if !c.ShowsAllTo(caller) {
		c.Grants = lo.Filter(c.Grants, func(grant store.Grant, _ int) bool { return slices.Contains(caller.Teams(), grant.Team) })
	}
	return c
}

// IsVisibleTo tells whether a caller could read the cluster. They may see a request or an enablement on it and not the cluster itself.
func (c Cluster) IsVisibleTo(caller auth.Caller) bool {
	return !c.Unregistered && state.ClusterObject(store.Cluster{Team: c.Team, Grants: c.Grants}, c.Name).IsVisibleTo(caller)
}

// ShowsAllTo is false for a team that has only a grant on the cluster. That sees neither its assessment nor what others have on it.
func (c Cluster) ShowsAllTo(caller auth.Caller) bool {
	return state.TeamObject(c.Team).IsVisibleTo(caller)
}

// MayAssess tells whether a caller could have the cluster assessed.
func (c Cluster) MayAssess(caller auth.Caller) bool {
	return state.TeamObject(c.Team).Allows(caller, auth.Requester)
}

// MayRequest tells whether a caller could ask for a kind on the cluster, with some spec.
func (c Cluster) MayRequest(caller auth.Caller, kindName string) bool {
	return !c.Unregistered && GrantedTeam(caller, store.Cluster{Team: c.Team, Grants: c.Grants}, kindName, nil) != ""
}
