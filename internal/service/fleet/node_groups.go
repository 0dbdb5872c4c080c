package fleet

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
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/targets"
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
	cluster, target, err := s.connect(ctx, caller, reference, "list the node groups of")
	if err != nil {
		return nil, err
	}
	names, err := eks.NodeGroupNames(ctx, target)
	if err != nil {
		return nil, unreachable(err)
	}
	slices.Sort(names)
	groups := make([]NodeGroup, len(names))
	if err := cloud.Each(names, func(i int, name string) (err error) {
		if groups[i].Nodegroup, err = eks.ReadNodeGroup(ctx, target, name); groups[i].Nodegroup == nil {
			return err
		}
		if owner := plan.OwnerOf(groups[i].Tags); owner.Installation == s.db.Installation && owner.Cluster == cluster.ID {
			_, groups[i].Pool, _ = strings.Cut(owner.Enablement, "/")
		}
		return nil
	}); err != nil {
		return nil, unreachable(err)
	}
	groups = lo.Filter(groups, func(group NodeGroup, _ int) bool { return group.Nodegroup != nil })
	if targets.View(cluster).ShowsAllTo(caller) {
		return groups, nil
	}
	pools, err := s.ListEnablementStatuses(ctx, caller, cluster.ID)
	isOwn := func(group NodeGroup) bool {
		return slices.ContainsFunc(pools, func(pool EnablementStatus) bool {
			return plan.OwnerOf(group.Tags) == plan.Owner{Installation: s.db.Installation, Cluster: cluster.ID, Enablement: pool.Kind + "/" + pool.Name}
		})
	}
	return lo.Filter(groups, func(group NodeGroup, _ int) bool { return isOwn(group) }), err
}

// ListAddonVersions asks EKS for those that run on the cluster's Kubernetes.
func (s *Service) ListAddonVersions(ctx context.Context, caller auth.Caller, reference, addon string) (eks.Offer, error) {
	cluster, target, err := s.connect(ctx, caller, reference, "list the add-on versions of")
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

func (s *Service) connect(ctx context.Context, caller auth.Caller, reference, verb string) (store.Cluster, cloud.Target, error) {
	cluster, err := s.targets.Resolve(ctx, caller, reference, verb, auth.Viewer)
	if err != nil {
		return cluster, cloud.Target{}, err
	}
	in, err := s.targets.Connect(cluster, targets.Session{Name: cluster.ID})
	return cluster, in.AWS, err
}

func unreachable(err error) *problem.Error {
	return problem.New(problem.ClusterUnreachable, "Fitout could not look at the cluster: %s", resource.Explain(err).Describe())
}
