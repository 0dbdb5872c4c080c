package fleet

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
)

// Access is the way into an account. With no role it is Fitout's own credentials.
type Access struct{ RoleARN, ReadRoleARN, ExternalID string }

func (a Access) validate() (errs input.Errors) {
	if a.ExternalID != "" && a.RoleARN == "" {
		errs.Add("/external_id", "is of use only with role_arn")
	}
	// An ARN that has passed the schema can be read.
	writer, _ := cloud.PlaceOf(a.RoleARN)
	if reader, _ := cloud.PlaceOf(a.ReadRoleARN); a.ReadRoleARN != "" && reader != writer {
		errs.Add("/read_role_arn", "needs a role_arn in the same account; to try Fitout without any right to write, give the read role as role_arn")
	}
	return errs
}

// roles ends with the one that reads.
func (a Access) roles() []string {
	if a.ReadRoleARN == "" {
		return []string{a.RoleARN}
	}
	return []string{a.RoleARN, a.ReadRoleARN}
}

// sealAccess stores the secrets of the way into a cluster. A nil one stays as it is.
func (s *Service) sealAccess(cluster *store.Cluster, externalID, proxyURL *string) (err error) {
	if externalID != nil {
		if cluster.ExternalID, err = s.db.Seal(*externalID); err != nil {
			return err
		}
	}
	if proxyURL == nil {
		return nil
	} else if *proxyURL == "" {
		cluster.ProxyURL, cluster.ProxyCredentials = "", ""
		return nil
	}
	proxy, err := kube.ParseProxyURL(*proxyURL)
	if err != nil {
		return input.Errors{{Pointer: "/proxy_url", Detail: "must be an http, https or socks5 URL"}}
	}
	cluster.ProxyURL = proxy.Scheme + "://" + proxy.Host
	cluster.ProxyCredentials, err = s.db.Seal(proxy.User.String())
	return err
}

// verifyAccess describes the cluster by each of its roles.
func (s *Service) verifyAccess(ctx context.Context, cluster store.Cluster) (live *ekstypes.Cluster, err error) {
	access := Access{RoleARN: cluster.RoleARN, ReadRoleARN: cluster.ReadRoleARN}
	if access.ExternalID, _, err = cluster.OpenAccess(s.db.Config.Keys); err != nil {
		return nil, err
	} else if err := access.validate().OrNil(); err != nil {
		return nil, err
	}
	for _, role := range access.roles() {
		clients := s.targets.Clients(cloud.Route{Region: cluster.Region, RoleARN: role, ExternalID: access.ExternalID}, cluster.ID)
		answer, err := clients.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &cluster.Name})
		if cloud.IsAbsent(err) {
			return nil, problem.New(problem.ClusterUnreachable, "The account has no cluster %s in %s. Check the name, the region and role_arn.", cluster.Name, cluster.Region)
		} else if err != nil {
			return nil, problem.New(problem.ClusterUnreachable, "Fitout cannot reach the cluster: %s", resource.Explain(err).Describe())
		}
		live = answer.Cluster
	}
	if live.ResourcesVpcConfig == nil || live.ConnectorConfig != nil {
		return nil, problem.New(problem.ClusterUnreachable, "%s is only connected to EKS, which does not run it.", cluster.Name)
	}
	return live, nil
}
