// Package events holds the EventBridge resource type.
package events

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/smithy-go"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// RuleType is the type in a Rule's key.
const RuleType = "events.rule"

const maxTargets = 5

// Rule is a rule on the default bus that sends one type of event, unchanged, to one target.
type Rule struct {
	AWS         cloud.Target
	Name        string
	Description string
	Source      string
	DetailType  string
	TargetID    string
	TargetARN   string
	Tags        tagset.Tags
}

// Key implements plan.Resource.
func (r Rule) Key() plan.Key { return plan.NewKey(RuleType, r.Name) }

// ARN is known before the rule exists.
func (r Rule) ARN() string { return r.AWS.ARN("events", "rule/"+r.Name) }

// Pattern is the rule's event pattern, as canonical JSON.
func (r Rule) Pattern() string {
	pattern, _ := json.Marshal(map[string][]string{"source": {r.Source}, "detail-type": {r.DetailType}}) // Strings always encode.
	return string(pattern)
}

// Effects implements plan.EffectDeclarer.
func (Rule) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (r Rule) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	client := r.AWS.Events
	live, err := r.read(ctx)
	if err != nil && !cloud.IsAbsent(err) {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: err == nil, Want: plan.Fields{"event_pattern": r.Pattern(), "state": string(types.RuleStateEnabled)}}
	seen.Want.SetIfAny("description", r.Description)
	if !seen.Exists {
		live = liveRule{fields: plan.Fields{}}
	}
	seen.Have = live.fields

	// PutRule overwrites any rule of the name, so the executor's read just before it is all that protects someone else's.
	if len(plan.Diff(seen.Have, seen.Want)) > 0 {
		input := &sdk.PutRuleInput{Name: &r.Name, Description: lo.EmptyableToPtr(r.Description), EventPattern: new(r.Pattern()), State: types.RuleStateEnabled}
		if !seen.Exists {
			input.Tags = tagList(tagset.ForCreate(&seen, r.Tags, claim))
		}
		seen.Writes = append(seen.Writes, cloud.Write("events:PutRule", "", client.PutRule, input))
	}
	otherTargets := live.showTargets(seen.Have)
	otherTargets = slices.DeleteFunc(otherTargets, func(id string) bool { return id == r.TargetID })
	var targeting []plan.Write
	seen.Want[targetField+r.TargetID] = r.TargetARN
	if seen.Have[targetField+r.TargetID] != r.TargetARN {
		targeting = append(targeting, r.putTarget())
	}
	if len(otherTargets) > 0 {
		targeting = append(targeting, r.removeTargets(otherTargets))
	}
	// The new target comes before the old ones go, so that no event is missed, unless there is no room for it.
	if len(otherTargets) >= maxTargets {
		slices.Reverse(targeting)
	}
	seen.Writes = append(seen.Writes, targeting...)
	if seen.Exists && claim.Adopts(plan.OwnerOf(live.tags)) {
		seen.Findings = r.checkAdoption(live)
	}
	if seen.Exists {
		tagset.Compare(&seen, live.tags, r.Tags, claim, r.untag,
			func(tags tagset.Tags) plan.Write {
				return cloud.Write("events:TagResource", "", client.TagResource, &sdk.TagResourceInput{ResourceARN: new(r.ARN()), Tags: tagList(tags)})
			})
	}
	return seen, nil
}

func (r Rule) untag(keys []string) plan.Write {
	return cloud.Write("events:UntagResource", "", r.AWS.Events.UntagResource, &sdk.UntagResourceInput{ResourceARN: new(r.ARN()), TagKeys: keys})
}

// checkAdoption finds the events and the targets that the rule would no longer serve, and the settings of delivery that it would lose.
func (r Rule) checkAdoption(live liveRule) []plan.Finding {
	if pattern := cmp.Or(live.fields["schedule"], live.fields["event_pattern"]); pattern != r.Pattern() {
		return plan.WouldLose(r.Key(), []string{"its events, " + pattern}, "It is not the rule for "+r.DetailType+". Correct rule_names.")
	}
	var others, settings []string
	if role := live.fields["role"]; role != "" {
		settings = append(settings, "its role "+role)
	}
	for _, target := range live.targets {
		if arn := aws.ToString(target.Arn); arn != r.TargetARN {
			others = append(others, "its target "+arn)
		} else {
			settings = append(settings, deliverySettings(target)...)
		}
	}
	return slices.Concat(
		plan.WouldLose(r.Key(), others,
			"If that is Karpenter's queue, give it in queue_name. Otherwise leave the rule out of rule_names, and Fitout makes one of its own."),
		plan.WouldLose(r.Key(), settings, "A spec has no field for that. Take it off the rule or its target first."))
}

// ObserveOwnerTags implements plan.Tagged.
func (r Rule) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	live, err := r.read(ctx)
	if err != nil {
		return plan.OwnerTags{}, cloud.UnlessAbsent(err)
	}
	return tagset.OwnerTags(live.tags, r.untag, "aws_cloudwatch_event_rule", "default/"+r.Name), nil
}

// ObserveRemoval implements plan.Removable.
func (r Rule) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := r.read(ctx)
	if cloud.IsAbsent(err) {
		return plan.Observation{}, nil
	} else if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: true, Owner: plan.OwnerOf(live.tags), Have: live.fields}
	if ids := live.showTargets(seen.Have); len(ids) > 0 {
		seen.Writes = append(seen.Writes, r.removeTargets(ids))
	}
	seen.Writes = append(seen.Writes, cloud.Write("events:DeleteRule", "", r.AWS.Events.DeleteRule, &sdk.DeleteRuleInput{Name: &r.Name}))
	return seen, nil
}

func (r Rule) putTarget() plan.Write {
	put := func(ctx context.Context, input *sdk.PutTargetsInput, options ...func(*sdk.Options)) (*sdk.PutTargetsOutput, error) {
		answer, err := r.AWS.Events.PutTargets(ctx, input, options...)
		if err == nil && len(answer.FailedEntries) > 0 {
			err = failedEntry("PutTargets", answer.FailedEntries[0].ErrorCode, answer.FailedEntries[0].ErrorMessage)
		}
		return answer, err
	}
	return cloud.Write("events:PutTargets", "", put, &sdk.PutTargetsInput{Rule: &r.Name, Targets: []types.Target{{Id: &r.TargetID, Arn: &r.TargetARN}}})
}

func (r Rule) removeTargets(ids []string) plan.Write {
	remove := func(ctx context.Context, input *sdk.RemoveTargetsInput, options ...func(*sdk.Options)) (*sdk.RemoveTargetsOutput, error) {
		answer, err := r.AWS.Events.RemoveTargets(ctx, input, options...)
		if err == nil && len(answer.FailedEntries) > 0 {
			err = failedEntry("RemoveTargets", answer.FailedEntries[0].ErrorCode, answer.FailedEntries[0].ErrorMessage)
		}
		return answer, err
	}
	return cloud.Write("events:RemoveTargets", "", remove, &sdk.RemoveTargetsInput{Rule: &r.Name, Ids: ids})
}

// failedEntry makes an ordinary error of a failure that EventBridge reports inside a 200.
func failedEntry(operation string, code, message *string) error {
	return &smithy.OperationError{
		ServiceID: sdk.ServiceID, OperationName: operation,
		Err: &smithy.GenericAPIError{Code: aws.ToString(code), Message: aws.ToString(message)},
	}
}

func tagList(tags tagset.Tags) []types.Tag {
	return tagset.List(tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
}
