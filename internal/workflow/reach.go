package workflow

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/store"
)

// Access is the way into an account. With no role it is Fitout's own credentials.
type Access struct{ RoleARN, ReadRoleARN, ExternalID string }

func (a Access) check() (faults input.Errors) {
	if a.ExternalID != "" && a.RoleARN == "" {
		faults.Add("/external_id", "is of use only with role_arn")
	}
	// An ARN that has passed the schema can be read.
	writer, _ := cloud.PlaceOf(a.RoleARN)
	if reader, _ := cloud.PlaceOf(a.ReadRoleARN); a.ReadRoleARN != "" && reader != writer {
		faults.Add("/read_role_arn", "needs a role_arn in the same account; to try Fitout without any right to write, give the read role as role_arn")
	}
	return faults
}

// roles ends with the one that reads.
func (a Access) roles() []string {
	if a.ReadRoleARN == "" {
		return []string{a.RoleARN}
	}
	return []string{a.RoleARN, a.ReadRoleARN}
}

// visit is what calls to an account are for.
type visit struct {
	// objectID names the role session, so that CloudTrail leads back to it.
	objectID string
	// writes is set for a run. Everything else takes the read role, if there is one.
	writes bool
	// background calls give way to those that a person waits for.
	background bool
}

// connect dials neither AWS nor Kubernetes before their first use.
func (s *Service) connect(cluster store.Cluster, as visit) (cloud.Target, *kube.Cluster, error) {
	externalID, proxyURL, err := cluster.OpenAccess(s.config.Keys)
	if err != nil {
		return cloud.Target{}, nil, err
	}
	route := cloud.Route{Region: cluster.Region, RoleARN: cluster.RoleARN, ExternalID: externalID, Background: as.background}
	if !as.writes {
		route.RoleARN = cmp.Or(cluster.ReadRoleARN, cluster.RoleARN)
	}
	place, err := cloud.PlaceOf(cluster.ARN)
	target := cloud.Target{Clients: s.aws.Connect(route, "fitout-"+as.objectID), Place: place, Cluster: cluster.Name}
	return target, kube.Connect(target, proxyURL), err
}

// sealAccess stores the secrets of the way into a cluster. A nil one stays as it is.
func (s *Service) sealAccess(cluster *store.Cluster, externalID, proxyURL *string) (err error) {
	if externalID != nil {
		if cluster.ExternalID, err = s.seal(*externalID); err != nil {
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
	cluster.ProxyCredentials, err = s.seal(proxy.User.String())
	return err
}

// proveReach describes the cluster by each of its roles.
func (s *Service) proveReach(ctx context.Context, cluster store.Cluster) (live *ekstypes.Cluster, err error) {
	access := Access{RoleARN: cluster.RoleARN, ReadRoleARN: cluster.ReadRoleARN}
	if access.ExternalID, _, err = cluster.OpenAccess(s.config.Keys); err != nil {
		return nil, err
	} else if err := access.check().OrNil(); err != nil {
		return nil, err
	}
	for _, role := range access.roles() {
		clients := s.aws.Connect(cloud.Route{Region: cluster.Region, RoleARN: role, ExternalID: access.ExternalID}, "fitout-"+cluster.ID)
		answer, err := clients.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &cluster.Name})
		if cloud.IsAbsent(err) {
			return nil, Refuse(ClusterUnreachable, "The account has no cluster %s in %s. Check the name, the region and role_arn.", cluster.Name, cluster.Region)
		} else if err != nil {
			return nil, Refuse(ClusterUnreachable, "Fitout cannot reach the cluster: %s", describeFailure(explain(err)))
		}
		live = answer.Cluster
	}
	if live.ResourcesVpcConfig == nil || live.ConnectorConfig != nil {
		return nil, Refuse(ClusterUnreachable, "%s is only connected to EKS, which does not run it.", cluster.Name)
	}
	return live, nil
}
