package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/validate"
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
func (s *Service) RegisterCluster(ctx context.Context, caller auth.Caller, params NewCluster) (targets.Cluster, error) {
	if err := s.db.RequireRole(ctx, caller, "register", state.Object{Name: "a cluster"}, auth.Admin); err != nil {
		return targets.Cluster{}, err
	}
	if err := validateGrants(params.Grants); err != nil {
		return targets.Cluster{}, err
	}
	wanted, err := s.clusterOf(params)
	if err != nil {
		return targets.Cluster{}, err
	}
	live, err := s.verifyAccess(ctx, wanted)
	if err != nil {
		return targets.Cluster{}, err
	}
	route := cloud.Route{Region: params.Region, RoleARN: cmp.Or(params.ReadRoleARN, params.RoleARN), ExternalID: params.ExternalID}
	cluster, err := s.register(ctx, caller, wanted, live, readVersions(ctx, s.targets.Clients(route, wanted.ID)))
	return targets.View(cluster), err
}

// clusterOf has no id yet, and nothing that only EKS knows.
func (s *Service) clusterOf(params NewCluster) (store.Cluster, error) {
	cluster := store.Cluster{
		ID: "registration", Name: params.Name, Region: params.Region, Environment: params.Environment, Team: params.Team,
		RoleARN: params.RoleARN, ReadRoleARN: params.ReadRoleARN, Labels: map[string]string{}, Grants: append([]store.Grant{}, params.Grants...),
	}
	maps.Copy(cluster.Labels, params.Labels)
	err := s.sealAccess(&cluster, &params.ExternalID, &params.ProxyURL)
	return cluster, err
}

func (s *Service) register(ctx context.Context, caller auth.Caller, wanted store.Cluster, live *ekstypes.Cluster, versions eks.KubernetesVersions) (cluster store.Cluster, err error) {
	earlier, err := s.db.Queries.FindClusters(ctx, aws.ToString(live.Arn))
	if err != nil {
		return cluster, fmt.Errorf("looking for an earlier cluster of the name: %w", err)
	}
	if len(earlier) > 0 && !targets.Registration(earlier[0]).Matches(live) {
		if err := s.recordGone(ctx, earlier[0], planner.Recreated); err != nil {
			return cluster, err
		}
	}
	place, err := cloud.PlaceOf(aws.ToString(live.Arn))
	if err != nil {
		return store.Cluster{}, err
	}
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		names, err := tx.LockNames(ctx)
		if err != nil {
			return err
		}
		names.Cluster(store.Cluster{}, wanted)
		if err := names.Err(); err != nil {
			return err
		}
		cluster, err = tx.CreateCluster(ctx, store.CreateClusterParams{
			ID: state.NewID("clu"), Name: wanted.Name, ARN: aws.ToString(live.Arn), EKSCreatedAt: planner.RegistrationOf(live).CreatedAt, AccountID: place.Account,
			Region: wanted.Region, Environment: wanted.Environment, Team: wanted.Team, Labels: wanted.Labels, Grants: wanted.Grants,
			KubernetesVersion: aws.ToString(live.Version),
			RoleARN:           wanted.RoleARN, ReadRoleARN: wanted.ReadRoleARN, ExternalID: wanted.ExternalID, ProxyURL: wanted.ProxyURL, ProxyCredentials: wanted.ProxyCredentials,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return problem.New(problem.Conflict, "The cluster %s is already registered.", aws.ToString(live.Arn))
		} else if err != nil {
			return fmt.Errorf("storing the cluster: %w", err)
		}
		cluster.Support = planner.SupportTerms(live, versions, time.Now())
		if err := saveSupport(ctx, tx, cluster.ID, cluster.Support); err != nil {
			return err
		}
		return tx.Audit(ctx, "cluster.registered", state.ClusterSubject(cluster), clusterDetails(cluster))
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

func validateGrants(grants []store.Grant) error {
	var errs input.Errors
	for i, grant := range grants {
		for j, name := range grant.Kinds {
			errs.Merge("", validate.Kind(input.Pointer("grants", strconv.Itoa(i), "kinds", strconv.Itoa(j)), name))
		}
		namespaced, isNamespaced := lo.Find(grant.Kinds, func(name string) bool {
			_, has := all.Named(name).(kind.Namespaced)
			return has
		})
		if at := input.Pointer("grants", strconv.Itoa(i), "namespaces"); isNamespaced && len(grant.Namespaces) == 0 {
			errs.Add(at, `must name the namespaces for %s, or "*" for all`, namespaced)
		} else if !isNamespaced && len(grant.Namespaces) > 0 {
			errs.Add(at, "would limit nothing, since these kinds act on the whole cluster")
		}
	}
	return errs.OrNil()
}
