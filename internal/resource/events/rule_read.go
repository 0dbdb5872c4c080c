package events

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/samber/lo"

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
		id := aws.ToString(target.Id)
		ids, fields[targetField+id] = append(ids, id), describeTarget(target)
	}
	return ids
}

// How long and how often EventBridge retries, unless a target says otherwise.
const (
	defaultEventAgeSeconds = 24 * 60 * 60
	defaultRetries         = 185
)

// describeTarget gives the ARN, and what a plain target has not.
func describeTarget(target types.Target) string {
	arn := aws.ToString(target.Arn)
	if target.Input != nil || target.InputPath != nil || target.InputTransformer != nil {
		arn += ", with the event rewritten"
	}
	return strings.Join(append([]string{arn}, deliverySettings(target)...), ", with ")
}

// deliverySettings are those that a target has beyond EventBridge's defaults. The parameters for other services do nothing for a queue.
func deliverySettings(target types.Target) (settings []string) {
	if role := aws.ToString(target.RoleArn); role != "" {
		settings = append(settings, "the role "+role)
	}
	retry := lo.FromPtr(target.RetryPolicy)
	if retries := lo.FromPtrOr(retry.MaximumRetryAttempts, defaultRetries); retries != defaultRetries {
		settings = append(settings, fmt.Sprintf("a limit of %d retries", retries))
	}
	if age := lo.FromPtrOr(retry.MaximumEventAgeInSeconds, defaultEventAgeSeconds); age != defaultEventAgeSeconds {
		settings = append(settings, fmt.Sprintf("a maximum event age of %d seconds", age))
	}
	if queue := aws.ToString(lo.FromPtr(target.DeadLetterConfig).Arn); queue != "" {
		settings = append(settings, "the dead-letter queue "+queue)
	}
	if group := aws.ToString(lo.FromPtr(target.SqsParameters).MessageGroupId); group != "" {
		settings = append(settings, "the message group "+group)
	}
	return settings
}

func (r Rule) read(ctx context.Context) (liveRule, error) {
	client := r.AWS.Events
	rule, err := client.DescribeRule(ctx, &sdk.DescribeRuleInput{Name: &r.Name})
	if err != nil {
		return liveRule{}, err
	}
	live := liveRule{fields: plan.Fields{"state": string(rule.State)}}
	live.fields.SetIfAny("description", aws.ToString(rule.Description))
	live.fields.SetIfAny("role", aws.ToString(rule.RoleArn))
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
