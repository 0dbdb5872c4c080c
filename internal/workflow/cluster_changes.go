package workflow

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
)

// mostGrants is the limit of the schema ClusterGrants.
const mostGrants = 200

// ClusterUpdate has passed the schema of that name. A nil field stays as it is.
type ClusterUpdate struct {
	Environment, Team, RoleARN, ReadRoleARN, ExternalID, ProxyURL *string
	Labels                                                        map[string]string
	Grants                                                        []store.Grant
	// Version is the one that the caller read, or 0.
	Version int64
}

// UpdateCluster stores a new way into a cluster only once it leads to the same cluster.
func (s *Service) UpdateCluster(ctx context.Context, caller auth.Caller, id string, update ClusterUpdate) (store.Cluster, error) {
	cluster, err := s.openCluster(ctx, caller, id, "change", auth.Admin)
	if err != nil {
		return store.Cluster{}, err
	}
	if err := checkGrants(update.Grants); err != nil {
		return store.Cluster{}, err
	}
	if update.RoleARN != nil || update.ReadRoleARN != nil || update.ExternalID != nil || update.ProxyURL != nil {
		if err := s.applyUpdate(&cluster, update); err != nil {
			return store.Cluster{}, err
		}
		live, err := s.proveReach(ctx, cluster)
		if err != nil {
			return store.Cluster{}, err
		} else if !isSameCluster(cluster, live) {
			return store.Cluster{}, Refuse(ClusterUnreachable, "That role leads to another cluster, %s.", aws.ToString(live.Arn))
		}
	}
	return s.editCluster(ctx, caller, id, func(cluster *store.Cluster) error { return s.applyUpdate(cluster, update) })
}

func (s *Service) applyUpdate(cluster *store.Cluster, u ClusterUpdate) error {
	if err := checkVersion("cluster", u.Version, cluster.Changes); err != nil {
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
func (s *Service) AddGrant(ctx context.Context, caller auth.Caller, id string, grant store.Grant) error {
	if _, err := s.openCluster(ctx, caller, id, "change", auth.Admin); err != nil {
		return err
	} else if err := checkGrants([]store.Grant{grant}); err != nil {
		return err
	}
	_, err := s.editCluster(ctx, caller, id, func(cluster *store.Cluster) error {
		if cluster.Grants = append(grantsWithout(cluster.Grants, grant), grant); len(cluster.Grants) > mostGrants {
			return Refuse(Conflict, "A cluster can have %d grants.", mostGrants)
		}
		return nil
	})
	return err
}

// RemoveGrant leaves the others as they are then.
func (s *Service) RemoveGrant(ctx context.Context, caller auth.Caller, id string, grant store.Grant) error {
	if _, err := s.openCluster(ctx, caller, id, "change", auth.Admin); err != nil {
		return err
	}
	_, err := s.editCluster(ctx, caller, id, func(cluster *store.Cluster) error {
		cluster.Grants = grantsWithout(cluster.Grants, grant)
		return nil
	})
	return err
}

func grantsWithout(grants []store.Grant, unwanted store.Grant) []store.Grant {
	return slices.DeleteFunc(append([]store.Grant{}, grants...), func(grant store.Grant) bool { return reflect.DeepEqual(grant, unwanted) })
}

// editCluster gives edit the cluster once it is locked, and holds its open requests to the result.
func (s *Service) editCluster(ctx context.Context, caller auth.Caller, id string, edit func(*store.Cluster) error) (cluster store.Cluster, err error) {
	err = s.inTxn(ctx, caller, func(t *txn) error {
		spelling, err := t.spelling(ctx)
		if err != nil {
			return err
		}
		before, err := t.lockCluster(ctx, id)
		if err != nil {
			return err
		}
		cluster = before
		if err := edit(&cluster); err != nil {
			return err
		} else if err := spelling.cluster(before, cluster); err != nil {
			return err
		}
		details := clusterDetails(cluster)
		if cluster.Team != before.Team {
			details["from_team"] = before.Team
			if err := t.moveObjects(ctx, cluster); err != nil {
				return err
			}
		}
		cluster.Changes = before.Changes.With(clusterChanges(before, cluster)...)
		if err := t.UpdateCluster(ctx, store.UpdateClusterParams{
			ID: id, Environment: cluster.Environment, Team: cluster.Team, RoleARN: cluster.RoleARN, ReadRoleARN: cluster.ReadRoleARN, ExternalID: cluster.ExternalID,
			ProxyURL: cluster.ProxyURL, ProxyCredentials: cluster.ProxyCredentials, Labels: cluster.Labels, Grants: cluster.Grants, Changes: cluster.Changes,
		}); err != nil {
			return fmt.Errorf("storing the cluster: %w", err)
		}
		if err := t.audit(ctx, "cluster.updated", clusterSubject(cluster), details); err != nil {
			return err
		}
		return t.judgeWaitingOn(ctx, id)
	})
	return cluster, err
}

func clusterChanges(a, b store.Cluster) []string {
	return changedFields(map[string][2]any{
		"environment": {a.Environment, b.Environment}, "team": {a.Team, b.Team}, "labels": {a.Labels, b.Labels}, "grants": {a.Grants, b.Grants},
		"role_arn": {a.RoleARN, b.RoleARN}, "read_role_arn": {a.ReadRoleARN, b.ReadRoleARN}, "external_id": {a.ExternalID, b.ExternalID},
		"proxy_url": {a.ProxyURL + string(a.ProxyCredentials), b.ProxyURL + string(b.ProxyCredentials)},
	})
}

// moveObjects gives a cluster's enablements and requests to its new team. A run that the old team has approved must end first.
func (t *txn) moveObjects(ctx context.Context, cluster store.Cluster) error {
	unfinished, err := t.unfinishedOn(ctx, cluster.ID)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(unfinished, func(request store.Request) bool { return isApproved(request.State) }); i >= 0 {
		return Refuse(Conflict, "The request %s is %s. Let it finish, or cancel it, before the cluster moves to another team.", unfinished[i].ID, unfinished[i].State)
	}
	if err := t.MoveClusterObjects(ctx, cluster.Team, cluster.ID); err != nil {
		return fmt.Errorf("moving the cluster's enablements and requests: %w", err)
	}
	return nil
}

// UnregisterCluster forgets a cluster that holds nothing. Its requests and its history stay.
func (s *Service) UnregisterCluster(ctx context.Context, caller auth.Caller, id string) (store.Cluster, error) {
	cluster, err := s.openCluster(ctx, caller, id, "unregister", auth.Admin)
	if err != nil {
		return cluster, err
	}
	return cluster, s.inTxn(ctx, caller, func(t *txn) error {
		if _, err := t.lockCluster(ctx, id); err != nil {
			return err
		}
		held, err := t.ListEnablementsOn(ctx, []string{id})
		if err != nil {
			return fmt.Errorf("listing the cluster's enablements: %w", err)
		} else if len(held) > 0 {
			return Refuse(Conflict, "The cluster still has the %s enablement %s. Remove or release each first.", held[0].Kind, held[0].Name)
		}
		unfinished, err := t.unfinishedOn(ctx, id)
		if err != nil {
			return err
		} else if len(unfinished) > 0 {
			return Refuse(Conflict, "The cluster still has the unfinished request %s. Cancel each first.", unfinished[0].ID)
		}
		if err := t.UnregisterCluster(ctx, id); err != nil {
			return fmt.Errorf("unregistering the cluster: %w", err)
		}
		return t.audit(ctx, "cluster.unregistered", clusterSubject(cluster), clusterDetails(cluster))
	})
}

// lockCluster refuses one that has been unregistered.
func (t *txn) lockCluster(ctx context.Context, id string) (store.Cluster, error) {
	cluster, err := t.LockCluster(ctx, id)
	if err != nil {
		return cluster, fmt.Errorf("locking the cluster: %w", err)
	} else if cluster.UnregisteredAt != nil {
		return cluster, Refuse(Conflict, "The cluster %s has been unregistered.", cluster.Name)
	}
	return cluster, nil
}
