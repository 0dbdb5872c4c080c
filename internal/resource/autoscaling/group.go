// Package autoscaling holds the tags that Fitout writes to the Auto Scaling group of a managed node group, which is EKS's own.
package autoscaling

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// ReadGroups lists the groups that the input finds.
func ReadGroups(ctx context.Context, target cloud.Target, input *sdk.DescribeAutoScalingGroupsInput) ([]types.AutoScalingGroup, error) {
	return cloud.All(ctx, sdk.NewDescribeAutoScalingGroupsPaginator(target.AutoScaling, input),
		func(page *sdk.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
			return page.AutoScalingGroups
		})
}

// readGroupOf returns nil for a node group that has none yet, or is on its way out.
func readGroupOf(ctx context.Context, target cloud.Target, nodeGroup string) (*types.AutoScalingGroup, error) {
	live, err := eks.ReadNodeGroup(ctx, target, nodeGroup)
	if live == nil || eks.IsDeleting(live) {
		return nil, err
	}
	return eks.ReadAutoScalingGroup(ctx, target, eks.AutoScalingGroupOf(live))
}

// TagsOf takes a nil group to have none.
func TagsOf(group *types.AutoScalingGroup) tagset.Tags {
	if group == nil {
		return tagset.Tags{}
	}
	return tagset.Of(group.Tags, func(tag types.TagDescription) (key, value *string) { return tag.Key, tag.Value })
}

func tagList(group *types.AutoScalingGroup, tags tagset.Tags, propagates func(key string) bool) []types.Tag {
	return tagset.List(tags, func(key, value *string) types.Tag {
		return types.Tag{
			ResourceType: aws.String("auto-scaling-group"), ResourceId: group.AutoScalingGroupName, Key: key, Value: value,
			PropagateAtLaunch: new(propagates(*key)),
		}
	})
}

// Auto Scaling sets or deletes no more in one call.
const tagsPerCall = 25

// retag leads to no write for an empty set of tags. A write goes by its first key, which stays the same once those before it are done.
func retag(target cloud.Target, group *types.AutoScalingGroup, set, drop tagset.Tags, propagates func(key string) bool) (setting, dropping []plan.Write) {
	for tags := range slices.Chunk(tagList(group, set, propagates), tagsPerCall) {
		setting = append(setting, cloud.Write("autoscaling:CreateOrUpdateTags", *tags[0].Key, target.AutoScaling.CreateOrUpdateTags,
			&sdk.CreateOrUpdateTagsInput{Tags: tags}))
	}
	for tags := range slices.Chunk(tagList(group, drop, propagates), tagsPerCall) {
		dropping = append(dropping, cloud.Write("autoscaling:DeleteTags", *tags[0].Key, target.AutoScaling.DeleteTags, &sdk.DeleteTagsInput{Tags: tags}))
	}
	return setting, dropping
}
