// Package ec2 holds the EC2 resource type.
package ec2

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// TagType is the type in a Tag's key.
const TagType = "ec2.tag"

// Tag is one tag on a subnet or security group that is not Fitout's. A tag has no tags, so a second tag beside it,
// the owner tag, holds its owner and the value that the owner wrote. Once the value is changed, it is someone else's.
type Tag struct {
	AWS        cloud.Target
	ResourceID string
	TagKey     string
	Value      string
	// ReadWith lists other resources that get the same tag. One call then reads the tag on all of them, which cloud.WithReadCache sends once.
	ReadWith []string
}

// Key implements plan.Resource.
func (t Tag) Key() plan.Key { return plan.NewKey(TagType, t.ResourceID+"/"+t.TagKey) }

// Effects implements plan.EffectDeclarer.
func (Tag) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (t Tag) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	tags, err := t.read(ctx)
	if err != nil {
		return plan.Observation{}, err
	}
	value, exists := tags[t.TagKey]
	seen := plan.Observation{Exists: exists, Want: plan.Fields{"value": t.Value}}
	if exists {
		seen.Have = plan.Fields{"value": value}
		if owner, written := parseOwnerTag(tags[t.ownerKey()]); written == value {
			seen.Owner = owner
		}
		if value == t.Value {
			return seen, nil
		}
		seen.Foreign.Unfit = fmt.Sprintf("its value is %q, not %q", value, t.Value)
	}
	seen.Writes = append(seen.Writes, cloud.Write("ec2:CreateTags", "", t.AWS.EC2.CreateTags, &sdk.CreateTagsInput{
		Resources: []string{t.ResourceID},
		Tags:      TagList(tagset.Tags{t.TagKey: t.Value, t.ownerKey(): formatOwnerTag(claim.Owner, t.Value)}),
	}))
	return seen, nil
}

// ObserveRemoval implements plan.Removable.
func (t Tag) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	tags, err := t.readUnlessGone(ctx)
	if err != nil || len(tags) == 0 {
		return plan.Observation{}, err
	}
	ownerTag := tags[t.ownerKey()]
	owner, written := parseOwnerTag(ownerTag)
	seen := plan.Observation{Exists: true, Owner: owner, Have: plan.Fields{"ownership_mark": ownerTag}}
	toDelete := tagset.Tags{t.ownerKey(): ownerTag}
	if tags[t.TagKey] == written {
		seen.Have, toDelete[t.TagKey] = plan.Fields{"value": written}, written
	}
	// Given a value, EC2 deletes a tag only while it has that value.
	seen.Writes = append(seen.Writes, cloud.Write("ec2:DeleteTags", "", t.AWS.EC2.DeleteTags,
		&sdk.DeleteTagsInput{Resources: []string{t.ResourceID}, Tags: TagList(toDelete)}))
	return seen, nil
}

// read gives the tag and its owner tag, where they exist.
func (t Tag) read(ctx context.Context) (tagset.Tags, error) {
	ids := sets.List(sets.New(t.ReadWith...).Insert(t.ResourceID))
	input := &sdk.DescribeTagsInput{Filters: []types.Filter{Filter("resource-id", ids...), Filter("key", t.TagKey, t.ownerKey())}}
	found, err := cloud.All(ctx, sdk.NewDescribeTagsPaginator(t.AWS.EC2, input),
		func(page *sdk.DescribeTagsOutput) []types.TagDescription { return page.Tags })
	found = slices.DeleteFunc(found, func(tag types.TagDescription) bool { return aws.ToString(tag.ResourceId) != t.ResourceID })
	return tagset.Of(found, func(tag types.TagDescription) (key, value *string) { return tag.Key, tag.Value }), err
}

// readUnlessGone is read for a removal. EC2 goes on listing the tags of a deleted subnet or group, and refuses to delete them.
func (t Tag) readUnlessGone(ctx context.Context) (tagset.Tags, error) {
	tags, err := t.read(ctx)
	if len(tags) == 0 {
		return nil, err
	}
	if exists, err := t.resourceExists(ctx); !exists {
		return nil, err
	}
	return tags, nil
}

func (t Tag) resourceExists(ctx context.Context) (bool, error) {
	if strings.HasPrefix(t.ResourceID, "subnet-") {
		answer, err := t.AWS.EC2.DescribeSubnets(ctx, &sdk.DescribeSubnetsInput{Filters: []types.Filter{Filter("subnet-id", t.ResourceID)}})
		return err == nil && len(answer.Subnets) > 0, err
	}
	answer, err := t.AWS.EC2.DescribeSecurityGroups(ctx, &sdk.DescribeSecurityGroupsInput{Filters: []types.Filter{Filter("group-id", t.ResourceID)}})
	return err == nil && len(answer.SecurityGroups) > 0, err
}

func (t Tag) ownerKey() string { return plan.TagPrefix + "owner:" + t.TagKey }

// IsMarked tells whether a Fitout wrote one of a resource's tags, and nobody has changed it since.
func IsMarked(tags tagset.Tags, key string) bool {
	owner, written := parseOwnerTag(tags[Tag{TagKey: key}.ownerKey()])
	return owner != plan.Owner{} && written == tags[key]
}

// ReadTagged lists the region's subnets and security groups that have a tag, in whatever VPC.
func ReadTagged(ctx context.Context, target cloud.Target, key, value string) ([]string, error) {
	input := &sdk.DescribeTagsInput{Filters: []types.Filter{Filter("resource-type", "subnet", "security-group"), Filter("tag:"+key, value)}}
	return cloud.All(ctx, sdk.NewDescribeTagsPaginator(target.EC2, input), func(page *sdk.DescribeTagsOutput) (ids []string) {
		for _, tag := range page.Tags {
			ids = append(ids, *tag.ResourceId)
		}
		return ids
	})
}

func formatOwnerTag(owner plan.Owner, value string) string {
	return strings.Join([]string{owner.Installation, owner.Cluster, owner.Enablement, value}, " ")
}

func parseOwnerTag(ownerTag string) (owner plan.Owner, value string) {
	parts := strings.SplitN(ownerTag, " ", 4)
	if len(parts) < 4 {
		return plan.Owner{}, ""
	}
	return plan.Owner{Installation: parts[0], Cluster: parts[1], Enablement: parts[2]}, parts[3]
}

// Filter narrows one of EC2's lists.
func Filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// TagsOf reads EC2's tags.
func TagsOf(list []types.Tag) tagset.Tags {
	return tagset.Of(list, func(tag types.Tag) (key, value *string) { return tag.Key, tag.Value })
}

// TagList puts tags into EC2's own type.
func TagList(tags tagset.Tags) []types.Tag {
	return tagset.List(tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
}
