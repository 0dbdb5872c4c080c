package events

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const targetField = "targets."

type liveRule struct {
	// fields are those that PutRule sets.
	fields  plan.Fields
	targets []types.Target
	tags    tagset.Tags
}

// showTargets adds the targets to fields, and returns their ids.
func (l liveRule) showTargets(fields plan.Fields) []string {
	var ids []string
	for _, target := range l.targets {
		id, description := aws.ToString(target.Id), aws.ToString(target.Arn)
		if target.Input != nil || target.InputPath != nil || target.InputTransformer != nil {
			description += ", with the event rewritten"
		}
		ids, fields[targetField+id] = append(ids, id), description
	}
	return ids
}

func (r Rule) read(ctx context.Context) (liveRule, error) {
	client := r.AWS.Events
	rule, err := client.DescribeRule(ctx, &sdk.DescribeRuleInput{Name: &r.Name})
	if err != nil {
		return liveRule{}, err
	}
	live := liveRule{fields: plan.Fields{"state": string(rule.State)}}
	live.fields.SetIfAny("description", aws.ToString(rule.Description))
	live.fields.SetIfAny("schedule", aws.ToString(rule.ScheduleExpression))
	if text := aws.ToString(rule.EventPattern); text != "" {
		if live.fields["event_pattern"], err = canonicalJSON(text); err != nil {
			return liveRule{}, fmt.Errorf("reading the event pattern: %w", err)
		}
	}
	err = cloud.Together(
		func() error {
			answer, err := client.ListTagsForResource(ctx, &sdk.ListTagsForResourceInput{ResourceARN: rule.Arn})
			if err == nil {
				live.tags = tagset.Of(answer.Tags, func(tag types.Tag) (key, value *string) { return tag.Key, tag.Value })
			}
			return err
		},
		func() error {
			// The SDK has no paginator for this list.
			input := &sdk.ListTargetsByRuleInput{Rule: &r.Name}
			for {
				page, err := client.ListTargetsByRule(ctx, input)
				if err != nil {
					return err
				}
				live.targets = append(live.targets, page.Targets...)
				input.NextToken = page.NextToken
				if aws.ToString(page.NextToken) == "" {
					return nil
				}
			}
		})
	return live, err
}

func canonicalJSON(text string) (string, error) {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return "", err
	}
	sorted, err := json.Marshal(value)
	return string(sorted), err
}
