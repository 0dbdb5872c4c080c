package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// NewCluster has passed the schema of that name.
type NewCluster struct {
	Name, Region, Environment, Team string
	Access
	ProxyURL string
	Labels   map[string]string
	Grants   []store.Grant
}

// RegisterCluster stores a cluster once Fitout has reached it.
func (s *Service) RegisterCluster(ctx context.Context, caller auth.Caller, wish NewCluster) (store.Cluster, error) {
	if err := s.requireRole(ctx, caller, "register", guarded{name: "a cluster"}, auth.Admin); err != nil {
		return store.Cluster{}, err
	}
	if err := checkGrants(wish.Grants); err != nil {
		return store.Cluster{}, err
	}
	wanted, err := s.clusterOf(wish)
	if err != nil {
		return store.Cluster{}, err
	}
	live, err := s.proveReach(ctx, wanted)
	if err != nil {
		return store.Cluster{}, err
	}
	return s.register(ctx, caller, wanted, live)
}

// clusterOf has no id yet, and nothing that only EKS knows.
func (s *Service) clusterOf(wish NewCluster) (store.Cluster, error) {
	cluster := store.Cluster{
		ID: "registration", Name: wish.Name, Region: wish.Region, Environment: wish.Environment, Team: wish.Team,
		RoleARN: wish.RoleARN, ReadRoleARN: wish.ReadRoleARN, Labels: map[string]string{}, Grants: append([]store.Grant{}, wish.Grants...),
	}
	maps.Copy(cluster.Labels, wish.Labels)
	err := s.sealAccess(&cluster, &wish.ExternalID, &wish.ProxyURL)
	return cluster, err
}

func (s *Service) register(ctx context.Context, caller auth.Caller, wish store.Cluster, live *ekstypes.Cluster) (cluster store.Cluster, err error) {
	earlier, err := s.queries.FindClusters(ctx, aws.ToString(live.Arn))
	if err != nil {
		return cluster, fmt.Errorf("looking for an earlier cluster of the name: %w", err)
	}
	if len(earlier) > 0 && !isSameCluster(earlier[0], live) {
		if err := s.noteGone(ctx, earlier[0], recreated); err != nil {
			return cluster, err
		}
	}
	place, err := cloud.PlaceOf(aws.ToString(live.Arn))
	if err != nil {
		return store.Cluster{}, err
	}
	err = s.inTxn(ctx, caller, func(t *txn) error {
		if spelling, err := t.spelling(ctx); err != nil {
			return err
		} else if err := spelling.cluster(store.Cluster{}, wish); err != nil {
			return err
		}
		cluster, err = t.CreateCluster(ctx, store.CreateClusterParams{
			ID: newID("clu"), Name: wish.Name, ARN: aws.ToString(live.Arn), EKSCreatedAt: createdAt(live), AccountID: place.Account,
			Region: wish.Region, Environment: wish.Environment, Team: wish.Team, Labels: wish.Labels, Grants: wish.Grants,
			RoleARN: wish.RoleARN, ReadRoleARN: wish.ReadRoleARN, ExternalID: wish.ExternalID, ProxyURL: wish.ProxyURL, ProxyCredentials: wish.ProxyCredentials,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return Refuse(Conflict, "The cluster %s is already registered.", aws.ToString(live.Arn))
		} else if err != nil {
			return fmt.Errorf("storing the cluster: %w", err)
		}
		return t.audit(ctx, "cluster.registered", clusterSubject(cluster), clusterDetails(cluster))
	})
	return cluster, err
}

func clusterDetails(cluster store.Cluster) audit.Details {
	labels, _ := json.Marshal(cluster.Labels) // Strings always encode.
	grants, _ := json.Marshal(cluster.Grants)
	return audit.Details{
		"arn": cluster.ARN, "environment": cluster.Environment, "role_arn": cluster.RoleARN, "read_role_arn": cluster.ReadRoleARN,
		"has_external_id": strconv.FormatBool(cluster.ExternalID != ""), "proxy_url": cluster.ProxyURL, "labels": string(labels), "grants": string(grants),
	}
}

// GetCluster reads a cluster by its id.
func (s *Service) GetCluster(ctx context.Context, caller auth.Caller, id string) (store.Cluster, error) {
	return s.openCluster(ctx, caller, id, "read", auth.Viewer)
}

func (s *Service) openCluster(ctx context.Context, caller auth.Caller, id, verb string, needs auth.Role) (store.Cluster, error) {
	object := "cluster " + id
	cluster, err := s.queries.GetCluster(ctx, id)
	if err != nil {
		return store.Cluster{}, lookupError(object, err)
	} else if cluster.UnregisteredAt != nil {
		return store.Cluster{}, notFound(object)
	}
	if err := s.authorize(ctx, caller, verb, guardedCluster(cluster, id), needs); err != nil {
		return store.Cluster{}, err
	}
	return clusterShownTo(caller, cluster), nil
}

// resolveCluster finds a cluster by its id, its ARN, or a name that only one of the caller's clusters has.
func (s *Service) resolveCluster(ctx context.Context, caller auth.Caller, reference, verb string, needs auth.Role) (store.Cluster, error) {
	object := "cluster " + reference
	matches, err := s.queries.FindClusters(ctx, reference)
	if err != nil {
		return store.Cluster{}, lookupError(object, err)
	}
	if len(matches) == 0 {
		return store.Cluster{}, notFound(object)
	}
	cluster := matches[0] // If the caller sees none, the attempt is audited against this one.
	visible := slices.DeleteFunc(matches, func(c store.Cluster) bool { return !guardedCluster(c, reference).isVisibleTo(caller) })
	if len(visible) > 1 {
		var arns []string
		for _, match := range visible {
			arns = append(arns, match.ARN)
		}
		return store.Cluster{}, input.Errors{{Pointer: "/cluster", Detail: "names several clusters; give one of " + strings.Join(arns, ", ")}}
	} else if len(visible) == 1 {
		cluster = visible[0]
	}
	if err := s.authorize(ctx, caller, verb, guardedCluster(cluster, reference), needs); err != nil {
		return store.Cluster{}, err
	}
	return clusterShownTo(caller, cluster), nil
}

// clusterFilter turns a list's cluster reference into an id. An unknown cluster matches no row.
func (s *Service) clusterFilter(ctx context.Context, caller auth.Caller, reference string) (string, error) {
	if reference == "" {
		return "", nil
	}
	cluster, err := s.resolveCluster(ctx, caller, reference, "list the objects of", auth.Viewer)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == NotFound {
		return "none", nil
	}
	return cluster.ID, err
}

// ClusterFilter narrows ListClusters. An empty field passes everything.
type ClusterFilter struct{ Name, Region, Environment, Team string }

// ListClusters gives the newest first.
func (s *Service) ListClusters(ctx context.Context, caller auth.Caller, filter ClusterFilter, paging Paging) (Page[store.Cluster], error) {
	page, err := listPage(paging, filter, func(cluster store.Cluster) int64 { return cluster.Seq }, func(after int64, limit int32) ([]store.Cluster, error) {
		return s.queries.ListClusters(ctx, store.ListClustersParams{
			After: after, RowLimit: limit, Teams: visibleTeams(caller),
			Team: filter.Team, Name: filter.Name, Region: filter.Region, Environment: filter.Environment,
		})
	})
	return mapPage(page, func(cluster store.Cluster) store.Cluster { return clusterShownTo(caller, cluster) }), err
}

// ClusterForRequest finds a cluster as Submit does, for someone who has yet to write the request.
func (s *Service) ClusterForRequest(ctx context.Context, caller auth.Caller, reference string) (store.Cluster, error) {
	return s.resolveCluster(ctx, caller, reference, "make a request for", auth.Requester)
}
