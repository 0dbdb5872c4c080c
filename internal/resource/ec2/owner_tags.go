package ec2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func untagging(target cloud.Target, id string) func(keys []string) plan.Write {
	return func(keys []string) plan.Write {
		input := &sdk.DeleteTagsInput{Resources: []string{id}}
		for _, key := range keys {
			input.Tags = append(input.Tags, types.Tag{Key: &key})
		}
		return cloud.Write("ec2:DeleteTags", "", target.EC2.DeleteTags, input)
	}
}

// ObserveOwnerTags implements plan.Tagged.
func (t LaunchTemplate) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	live, err := t.read(ctx)
	if live == nil {
		return plan.OwnerTags{}, err
	}
	id := aws.ToString(live.LaunchTemplateId)
	return tagset.OwnerTags(TagsOf(live.Tags), untagging(t.AWS, id), "aws_launch_template", id), nil
}

// ObserveOwnerTags implements plan.Tagged.
func (t Tag) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	tags, err := t.readUnlessGone(ctx)
	if len(tags) == 0 {
		return plan.OwnerTags{}, err
	}
	owner, _ := parseOwnerTag(tags[t.ownerKey()])
	removal := untagging(t.AWS, t.ResourceID)([]string{t.ownerKey()})
	return plan.OwnerTags{Owner: owner, Removal: []plan.Write{removal}, ImportHint: tagset.TerraformImport("aws_ec2_tag", t.ResourceID+","+t.TagKey)}, nil
}
