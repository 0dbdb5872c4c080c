package workflow

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/store"
)

// NodeGroup is a managed group as EKS has it.
type NodeGroup struct {
	*ekstypes.Nodegroup
	// Pool is the enablement that holds it, if one does.
	Pool string
}

// ListNodeGroups asks EKS. A team with a grant gets the groups of its own pools.
func (s *Service) ListNodeGroups(ctx context.Context, caller auth.Caller, reference string) ([]NodeGroup, error) {
	cluster, target, err := s.reach(ctx, caller, reference, "list the node groups of")
	if err != nil {
		return nil, err
	}
	names, err := cloud.All(ctx, ekssdk.NewListNodegroupsPaginator(target.EKS, &ekssdk.ListNodegroupsInput{ClusterName: &cluster.Name}),
		func(page *ekssdk.ListNodegroupsOutput) []string { return page.Nodegroups })
	if err != nil {
		return nil, unreachable(err)
	}
	slices.Sort(names)
	groups := make([]NodeGroup, len(names))
	if err := cloud.Each(names, func(i int, name string) (err error) {
		if groups[i].Nodegroup, err = eks.ReadNodeGroup(ctx, target, name); groups[i].Nodegroup == nil {
			return err
		}
		if owner := plan.OwnerOf(groups[i].Tags); owner.Installation == s.installation && owner.Cluster == cluster.ID {
			_, groups[i].Pool, _ = strings.Cut(owner.Enablement, "/")
		}
		return nil
	}); err != nil {
		return nil, unreachable(err)
	}
	if groups = lo.Filter(groups, func(group NodeGroup, _ int) bool { return group.Nodegroup != nil }); seesWhole(caller, cluster) {
		return groups, nil
	}
	pools, err := s.ListEnablementStandings(ctx, caller, cluster.ID)
	isOwn := func(group NodeGroup) bool {
		return slices.ContainsFunc(pools, func(pool EnablementStanding) bool {
			return plan.OwnerOf(group.Tags) == plan.Owner{Installation: s.installation, Cluster: cluster.ID, Enablement: pool.Kind + "/" + pool.Name}
		})
	}
	return lo.Filter(groups, func(group NodeGroup, _ int) bool { return isOwn(group) }), err
}

// ListAddonVersions asks EKS for those that run on the cluster's Kubernetes.
func (s *Service) ListAddonVersions(ctx context.Context, caller auth.Caller, reference, addon string) (eks.Offer, error) {
	cluster, target, err := s.reach(ctx, caller, reference, "list the add-on versions of")
	if err != nil {
		return eks.Offer{}, err
	}
	live, err := target.EKS.DescribeCluster(ctx, &ekssdk.DescribeClusterInput{Name: &cluster.Name})
	if err != nil {
		return eks.Offer{}, unreachable(err)
	}
	offer, err := eks.OfferOf(ctx, target, addon, aws.ToString(live.Cluster.Version))
	if err != nil {
		return offer, unreachable(err)
	}
	return offer, nil
}

func (s *Service) reach(ctx context.Context, caller auth.Caller, reference, verb string) (store.Cluster, cloud.Target, error) {
	cluster, err := s.resolveCluster(ctx, caller, reference, verb, auth.Viewer)
	if err != nil {
		return cluster, cloud.Target{}, err
	}
	target, _, err := s.connect(cluster, visit{objectID: cluster.ID})
	return cluster, target, err
}

func unreachable(err error) *Refusal {
	return Refuse(ClusterUnreachable, "Fitout could not look at the cluster: %s", describeFailure(explain(err)))
}
