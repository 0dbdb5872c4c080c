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

func untagging(on cloud.Target, id string) func(keys []string) plan.Write {
	return func(keys []string) plan.Write {
		input := &sdk.DeleteTagsInput{Resources: []string{id}}
		for _, key := range keys {
			input.Tags = append(input.Tags, types.Tag{Key: &key})
		}
		return cloud.Write("ec2:DeleteTags", "", on.EC2.DeleteTags, input)
	}
}

// ObserveMarks implements plan.Marked.
func (t LaunchTemplate) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	live, err := t.read(ctx)
	if live == nil {
		return plan.Marks{}, err
	}
	id := aws.ToString(live.LaunchTemplateId)
	return tagset.Marks(TagsOf(live.Tags), untagging(t.On, id), "aws_launch_template", id), nil
}

// ObserveMarks implements plan.Marked.
func (t Tag) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	tags, err := t.readUnlessGone(ctx)
	if len(tags) == 0 {
		return plan.Marks{}, err
	}
	owner, _ := readMark(tags[t.markKey()])
	removal := untagging(t.On, t.ResourceID)([]string{t.markKey()})
	return plan.Marks{Owner: owner, Removal: []plan.Write{removal}, ImportHint: tagset.TerraformImport("aws_ec2_tag", t.ResourceID+","+t.TagKey)}, nil
}
