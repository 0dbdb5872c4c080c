package eks

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const (
	clusterTagPrefix = "kubernetes.io/cluster/"
	nodeClassTag     = "karpenter.k8s.aws/ec2nodeclass"
)

// NodeProfile is an instance profile with which nodes outside any managed group can be launched into the cluster.
type NodeProfile struct {
	Name  string
	Owner plan.Owner
	// NodeClass names the EC2NodeClass for which Karpenter made it, if it did.
	NodeClass string
}

// groupProfile matches the profiles that EKS makes for managed groups, in whichever cluster.
var groupProfile = regexp.MustCompile(`^eks-(.+-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// NodeProfiles lists a role's instance profiles, without those of managed groups and those that are tagged for another cluster.
func NodeProfiles(ctx context.Context, target cloud.Target, role string) ([]NodeProfile, error) {
	listed, err := profilesOf(ctx, target, role)
	listed = slices.DeleteFunc(listed, func(profile iamtypes.InstanceProfile) bool {
		return groupProfile.MatchString(aws.ToString(profile.InstanceProfileName))
	})
	return findUsers(listed, err, func(profile iamtypes.InstanceProfile) (NodeProfile, error) {
		live, err := target.IAM.GetInstanceProfile(ctx,
			&iamsdk.GetInstanceProfileInput{InstanceProfileName: profile.InstanceProfileName}) // The list has no tags.
		if err != nil {
			return NodeProfile{}, err
		}
		tags := tagset.Of(live.InstanceProfile.Tags, func(tag iamtypes.Tag) (key, value *string) { return tag.Key, tag.Value })
		if isForAnotherCluster(target, tags) {
			return NodeProfile{}, nil
		}
		return NodeProfile{Name: aws.ToString(profile.InstanceProfileName), Owner: plan.OwnerOf(tags), NodeClass: tags[nodeClassTag]}, nil
	})
}

func profilesOf(ctx context.Context, target cloud.Target, role string) ([]iamtypes.InstanceProfile, error) {
	profiles, err := iam.ProfilesOf(ctx, target, iam.NameInARN(role))
	return profiles, cloud.UnlessAbsent(err)
}

func isForAnotherCluster(target cloud.Target, tags tagset.Tags) bool {
	if _, isForThis := tags[clusterTagPrefix+target.Cluster]; isForThis {
		return cmp.Or(tags["topology.kubernetes.io/region"], target.Region) != target.Region
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(tags)), func(key string) bool { return strings.HasPrefix(key, clusterTagPrefix) })
}

// UnmanagedNodes lists the cluster's instances that have a role and are in no managed group.
func UnmanagedNodes(ctx context.Context, target cloud.Target, role string) ([]string, error) {
	profiles, err := profilesOf(ctx, target, role)
	if len(profiles) == 0 {
		return nil, err
	}
	// A role can have more profiles than the 200 values that EC2 takes in a call's filters.
	instances, err := ec2.ReadInstances(ctx, target,
		ec2.Filter("tag-key", clusterTagPrefix+target.Cluster), ec2.Filter("instance-state-name", "pending", "running", "stopping", "stopped"))
	var ids []string
	for _, instance := range instances {
		hasRole := instance.IamInstanceProfile != nil && slices.ContainsFunc(profiles, func(profile iamtypes.InstanceProfile) bool {
			return aws.ToString(profile.Arn) == aws.ToString(instance.IamInstanceProfile.Arn)
		})
		if hasRole && ec2.TagsOf(instance.Tags)["eks:nodegroup-name"] == "" {
			ids = append(ids, aws.ToString(instance.InstanceId))
		}
	}
	return ids, err
}

// WhatRunsAs says which of the cluster's nodes have a role, if any do, in words that complete "it stays, since".
func WhatRunsAs(ctx context.Context, target cloud.Target, role string) (string, error) {
	if why, err := groupJoiningAs(ctx, target, role); why != "" || err != nil {
		return why, err
	}
	nodes, err := UnmanagedNodes(ctx, target, role)
	if len(nodes) == 0 {
		return "", err
	}
	return "the instance " + nodes[0] + " joins through it", nil
}

// WhatJoinsAs is WhatRunsAs for nodes that are yet to be launched, too. It leaves out the profiles that Fitout or Karpenter made
// for this cluster, which may be going in the same run: the records and the kind's own guard stand for those.
func WhatJoinsAs(ctx context.Context, target cloud.Target, role string) (string, error) {
	if why, err := groupJoiningAs(ctx, target, role); why != "" || err != nil {
		return why, err
	}
	profiles, err := NodeProfiles(ctx, target, role)
	profiles = lo.Filter(profiles, func(profile NodeProfile, _ int) bool { return profile.Owner == plan.Owner{} && profile.NodeClass == "" })
	if len(profiles) == 0 {
		return "", err
	}
	return "nodes with the instance profile " + profiles[0].Name + " join through it", nil
}

func groupJoiningAs(ctx context.Context, target cloud.Target, role string) (string, error) {
	groups, err := NodeGroupsWith(ctx, target, role)
	if len(groups) == 0 {
		return "", err
	}
	return "the node group " + aws.ToString(groups[0].NodegroupName) + " joins through it", nil
}

// NodeClassesWith names the EC2NodeClasses for which Karpenter has put a role into an instance profile. It does not dial the cluster.
func NodeClassesWith(ctx context.Context, target cloud.Target, role string) ([]string, error) {
	profiles, err := NodeProfiles(ctx, target, role)
	var classes []string
	for _, profile := range profiles {
		if profile.NodeClass != "" {
			classes = append(classes, profile.NodeClass)
		}
	}
	return sets.List(sets.New(classes...)), err
}
