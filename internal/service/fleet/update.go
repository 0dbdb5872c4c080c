package fleet

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// maxGrants is the limit of the schema ClusterGrants.
const maxGrants = 200

// ClusterUpdate has passed the schema of that name. A nil field stays as it is.
type ClusterUpdate struct {
	Environment, Team, RoleARN, ReadRoleARN, ExternalID, ProxyURL *string
	Labels                                                        map[string]string
	Grants                                                        []store.Grant
	// Version is the one that the caller read, or 0.
	Version int64
}

// UpdateCluster stores a new way into a cluster only once it leads to the same cluster.
func (s *Service) UpdateCluster(ctx context.Context, caller auth.Caller, reference string, update ClusterUpdate) (targets.Cluster, error) {
	cluster, err := s.targets.Resolve(ctx, caller, reference, "change", auth.Admin)
	if err != nil {
		return targets.Cluster{}, err
	}
	if err := validateGrants(update.Grants); err != nil {
		return targets.Cluster{}, err
	}
	if update.RoleARN != nil || update.ReadRoleARN != nil || update.ExternalID != nil || update.ProxyURL != nil {
		if err := s.applyUpdate(&cluster, update); err != nil {
			return targets.Cluster{}, err
		}
		live, err := s.verifyAccess(ctx, cluster)
		if err != nil {
			return targets.Cluster{}, err
		} else if !targets.Registration(cluster).Matches(live) {
			return targets.Cluster{}, problem.New(problem.ClusterUnreachable, "That role leads to another cluster, %s.", aws.ToString(live.Arn))
		}
	}
	return s.editCluster(ctx, caller, cluster.ID, func(cluster *store.Cluster) error { return s.applyUpdate(cluster, update) })
}

func (s *Service) applyUpdate(cluster *store.Cluster, u ClusterUpdate) error {
	if err := state.RequireVersion("cluster", u.Version, cluster.Changes); err != nil {
		return err
	}
	for field, value := range map[*string]*string{&cluster.Environment: u.Environment, &cluster.Team: u.Team, &cluster.RoleARN: u.RoleARN, &cluster.ReadRoleARN: u.ReadRoleARN} {
		if value != nil {
			*field = *value
		}
	}
	if u.Labels != nil {
		cluster.Labels = u.Labels
	}
	if u.Grants != nil {
		cluster.Grants = u.Grants
	}
	return s.sealAccess(cluster, u.ExternalID, u.ProxyURL)
}

// AddGrant adds to the grants as they are then, so several admins can at once.
func (s *Service) AddGrant(ctx context.Context, caller auth.Caller, reference string, grant store.Grant) error {
	found, err := s.targets.Resolve(ctx, caller, reference, "change", auth.Admin)
	if err != nil {
		return err
	} else if err := validateGrants([]store.Grant{grant}); err != nil {
		return err
	}
	_, err = s.editCluster(ctx, caller, found.ID, func(cluster *store.Cluster) error {
		cluster.Grants = append(grantsWithout(cluster.Grants, grant), grant)
		if len(cluster.Grants) > maxGrants {
			return problem.New(problem.Conflict, "A cluster can have %d grants.", maxGrants)
		}
		return nil
	})
	return err
}

// RemoveGrant leaves the others as they are then.
func (s *Service) RemoveGrant(ctx context.Context, caller auth.Caller, reference string, grant store.Grant) error {
	found, err := s.targets.Resolve(ctx, caller, reference, "change", auth.Admin)
	if err != nil {
		return err
	}
	_, err = s.editCluster(ctx, caller, found.ID, func(cluster *store.Cluster) error {
		cluster.Grants = grantsWithout(cluster.Grants, grant)
		return nil
	})
	return err
}

func grantsWithout(grants []store.Grant, unwanted store.Grant) []store.Grant {
	return slices.DeleteFunc(append([]store.Grant{}, grants...), func(grant store.Grant) bool { return reflect.DeepEqual(grant, unwanted) })
}

// editCluster gives edit the cluster once it is locked, and holds its open requests to the result.
func (s *Service) editCluster(ctx context.Context, caller auth.Caller, id string, edit func(*store.Cluster) error) (targets.Cluster, error) {
	var cluster store.Cluster
	err := s.db.Update(ctx, caller, func(tx *state.Tx) error {
		names, err := tx.LockNames(ctx)
		if err != nil {
			return err
		}
		before, err := tx.LockRegisteredCluster(ctx, id)
		if err != nil {
			return err
		}
		cluster = before
		if err := edit(&cluster); err != nil {
			return err
		}
		names.Cluster(before, cluster)
		if err := names.Err(); err != nil {
			return err
		}
		details := clusterDetails(cluster)
		if cluster.Team != before.Team {
			details["from_team"] = before.Team
			if err := moveObjects(ctx, tx, cluster); err != nil {
				return err
			}
		}
		cluster.Changes = before.Changes.With(clusterChanges(before, cluster)...)
		if err := tx.UpdateCluster(ctx, store.UpdateClusterParams{
			ID: id, Environment: cluster.Environment, Team: cluster.Team, RoleARN: cluster.RoleARN, ReadRoleARN: cluster.ReadRoleARN, ExternalID: cluster.ExternalID,
			ProxyURL: cluster.ProxyURL, ProxyCredentials: cluster.ProxyCredentials, Labels: cluster.Labels, Grants: cluster.Grants, Changes: cluster.Changes,
		}); err != nil {
			return fmt.Errorf("storing the cluster: %w", err)
		}
		if err := tx.Audit(ctx, "cluster.updated", state.ClusterSubject(cluster), details); err != nil {
			return err
		}
		return s.requests.In(tx).ApplyRulesOn(ctx, id)
	})
	return targets.View(cluster), err
}

func clusterChanges(a, b store.Cluster) []string {
	return state.ChangedFields(map[string][2]any{
		"environment": {a.Environment, b.Environment}, "team": {a.Team, b.Team}, "labels": {a.Labels, b.Labels}, "grants": {a.Grants, b.Grants},
		"role_arn": {a.RoleARN, b.RoleARN}, "read_role_arn": {a.ReadRoleARN, b.ReadRoleARN}, "external_id": {a.ExternalID, b.ExternalID},
		"proxy_url": {a.ProxyURL + string(a.ProxyCredentials), b.ProxyURL + string(b.ProxyCredentials)},
	})
}

// moveObjects gives a cluster's enablements and requests to its new team. A run that the old team has approved must end first.
func moveObjects(ctx context.Context, tx *state.Tx, cluster store.Cluster) error {
	if err := tx.RequireNoUpgrade(ctx, cluster.ID, "Let it finish, or cancel it, before the cluster moves to another team."); err != nil {
		return err
	}
	unfinished, err := tx.UnfinishedRequests(ctx, cluster.ID)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(unfinished, func(request store.Request) bool { return request.State.IsApproved() }); i >= 0 {
		return problem.New(problem.Conflict, "The request %s is %s. Let it finish, or cancel it, before the cluster moves to another team.", unfinished[i].ID, unfinished[i].State)
	}
	if err := tx.MoveClusterObjects(ctx, cluster.Team, cluster.ID); err != nil {
		return fmt.Errorf("moving the cluster's enablements and requests: %w", err)
	}
	return nil
}

// UnregisterCluster forgets a cluster that holds nothing. Its requests and its history stay.
func (s *Service) UnregisterCluster(ctx context.Context, caller auth.Caller, reference string) (targets.Cluster, error) {
	cluster, err := s.targets.Resolve(ctx, caller, reference, "unregister", auth.Admin)
	if err != nil {
		return targets.Cluster{}, err
	}
	return targets.View(cluster), s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if _, err := tx.LockRegisteredCluster(ctx, cluster.ID); err != nil {
			return err
		}
		if err := tx.RequireNoUpgrade(ctx, cluster.ID, "Cancel it first."); err != nil {
			return err
		}
		held, err := tx.ListEnablementsOn(ctx, []string{cluster.ID})
		if err != nil {
			return fmt.Errorf("listing the cluster's enablements: %w", err)
		} else if len(held) > 0 {
			return problem.New(problem.Conflict, "The cluster still has the %s enablement %s. Remove or release each first.", held[0].Kind, held[0].Name)
		}
		unfinished, err := tx.UnfinishedRequests(ctx, cluster.ID)
		if err != nil {
			return err
		} else if len(unfinished) > 0 {
			return problem.New(problem.Conflict, "The cluster still has the unfinished request %s. Cancel each first.", unfinished[0].ID)
		}
		if err := tx.UnregisterCluster(ctx, cluster.ID); err != nil {
			return fmt.Errorf("unregistering the cluster: %w", err)
		}
		return tx.Audit(ctx, "cluster.unregistered", state.ClusterSubject(cluster), clusterDetails(cluster))
	})
}
