// Package sqs holds the SQS resource type.
package sqs

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// QueueType is the type in a Queue's key.
const QueueType = "sqs.queue"

// URL is the value under which a Queue reports its address.
const URL = "url"

const (
	retentionAttribute  = string(types.QueueAttributeNameMessageRetentionPeriod)
	delayAttribute      = string(types.QueueAttributeNameDelaySeconds)
	policyAttribute     = string(types.QueueAttributeNamePolicy)
	managedSSEAttribute = string(types.QueueAttributeNameSqsManagedSseEnabled)
	keyAttribute        = string(types.QueueAttributeNameKmsMasterKeyId)
	keyReuseAttribute   = string(types.QueueAttributeNameKmsDataKeyReusePeriodSeconds)
)

// Queue is a standard queue.
type Queue struct {
	AWS              cloud.Target
	Name             string
	RetentionSeconds int
	Policy           policydoc.Document
	// Usual is the part of Policy that every such queue has, and that a plan does not show as access.
	Usual policydoc.Document
	// KMSKey takes the place of ManagedSSE.
	KMSKey          string
	KeyReuseSeconds int
	ManagedSSE      bool
	Tags            tagset.Tags
}

// Key implements plan.Resource.
func (q Queue) Key() plan.Key { return plan.NewKey(QueueType, q.Name) }

// ARN is known before the queue exists.
func (q Queue) ARN() string { return q.AWS.ARN("sqs", q.Name) }

// Effects implements plan.EffectDeclarer.
func (Queue) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (q Queue) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	client, attributes := q.AWS.SQS, q.attributes()
	want, err := fieldsOf(attributes)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Want: want}
	live, err := q.read(ctx)
	seen.Access.Read = func(context.Context) ([]plan.RoleAccess, error) { return q.access(live), nil }
	if cloud.IsAbsent(err) {
		seen.Writes = append(seen.Writes, cloud.Write("sqs:CreateQueue", "", client.CreateQueue,
			&sdk.CreateQueueInput{QueueName: &q.Name, Attributes: attributes, Tags: tagset.ForCreate(&seen, q.Tags, claim)}))
		return seen, nil
	} else if err != nil {
		return plan.Observation{}, err
	}

	seen.Exists, seen.Have, seen.Values = true, live.fields, plan.Fields{URL: live.url}
	maps.Copy(attributes, compareDefaults(&seen, live.attributes))
	if len(plan.Diff(seen.Have, seen.Want)) > 0 {
		if live.fields["kms_key"] != "" && q.KMSKey == "" {
			attributes[keyAttribute] = ""
		}
		seen.Writes = append(seen.Writes, cloud.Write("sqs:SetQueueAttributes", "", client.SetQueueAttributes,
			&sdk.SetQueueAttributesInput{QueueUrl: &live.url, Attributes: attributes}))
	}
	if claim.Adopts(plan.OwnerOf(live.tags)) {
		seen.Findings = q.checkAdoption(live)
	}
	tagset.Compare(&seen, live.tags, q.Tags, claim, q.untagging(live),
		func(tags tagset.Tags) plan.Write {
			return cloud.Write("sqs:TagQueue", "", client.TagQueue, &sdk.TagQueueInput{QueueUrl: &live.url, Tags: tags})
		})
	return seen, nil
}

// access says who gains and loses the use of the queue.
func (q Queue) access(live liveQueue) []plan.RoleAccess {
	had, _ := policydoc.Parse(live.fields["policy"]) // It is canonical, or there is none.
	before, after := lo.Without(had.Trustees(), q.Usual.Trustees()...), lo.Without(q.Policy.Trustees(), q.Usual.Trustees()...)
	return []plan.RoleAccess{{Role: q.ARN(), TrustGained: lo.Without(after, before...), TrustLost: lo.Without(before, after...)}}
}

func (q Queue) untagging(live liveQueue) func(keys []string) plan.Write {
	return func(keys []string) plan.Write {
		return cloud.Write("sqs:UntagQueue", "", q.AWS.SQS.UntagQueue, &sdk.UntagQueueInput{QueueUrl: &live.url, TagKeys: keys})
	}
}

// checkAdoption finds those whom the queue's policy would no longer admit, a Deny or a key that would no longer protect it,
// settings that would go back to their defaults, and messages that would expire.
func (q Queue) checkAdoption(live liveQueue) []plan.Finding {
	policy, _ := policydoc.Parse(live.fields["policy"]) // It is canonical, or there is none.
	findings := plan.WouldLose(q.Key(), policy.TrusteesBeyond(q.Policy),
		"Give their statements in queue_policy_statements.")
	findings = append(findings, plan.WouldLose(q.Key(), policy.DenialsLostTo(q.Policy),
		"Give the Deny in queue_policy_statements.")...)
	if key := live.fields["kms_key"]; key != "" && q.KMSKey == "" {
		findings = append(findings, plan.WouldLose(q.Key(), []string{"its key " + key}, "Give it in queue_kms_master_key_id.")...)
	}
	findings = append(findings, checkDefaults(q.Key(), live.attributes)...)
	if seconds, _ := strconv.Atoi(live.fields["retention_seconds"]); seconds > q.RetentionSeconds {
		findings = append(findings, plan.WouldLose(q.Key(),
			[]string{fmt.Sprintf("its messages that are older than %d seconds, which it now keeps for %d", q.RetentionSeconds, seconds)},
			"Check that queue_name is Karpenter's queue. If it is, shorten its MessageRetentionPeriod first.")...)
	}
	return findings
}

// ObserveOwnerTags implements plan.Tagged.
func (q Queue) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	live, err := q.read(ctx)
	if err != nil {
		return plan.OwnerTags{}, cloud.UnlessAbsent(err)
	}
	return tagset.OwnerTags(live.tags, q.untagging(live), "aws_sqs_queue", live.url), nil
}

// ObserveRemoval implements plan.Removable.
func (q Queue) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := q.read(ctx)
	if cloud.IsAbsent(err) {
		return plan.Observation{}, nil
	} else if err != nil {
		return plan.Observation{}, err
	}
	deletion := cloud.Write("sqs:DeleteQueue", "", q.AWS.SQS.DeleteQueue, &sdk.DeleteQueueInput{QueueUrl: &live.url})
	return plan.Observation{Exists: true, Owner: plan.OwnerOf(live.tags), Have: live.fields, Writes: []plan.Write{deletion}}, nil
}

func (q Queue) attributes() map[string]string {
	attributes := map[string]string{
		retentionAttribute:  strconv.Itoa(q.RetentionSeconds),
		delayAttribute:      "0",
		policyAttribute:     q.Policy.JSON(),
		managedSSEAttribute: strconv.FormatBool(q.ManagedSSE && q.KMSKey == ""),
	}
	if q.KMSKey != "" {
		attributes[keyAttribute], attributes[keyReuseAttribute] = q.KMSKey, strconv.Itoa(q.KeyReuseSeconds)
	}
	return attributes
}

func fieldsOf(attributes map[string]string) (plan.Fields, error) {
	fields := plan.Fields{"retention_seconds": attributes[retentionAttribute], "delay_seconds": attributes[delayAttribute], "encryption": "none"}
	if key := attributes[keyAttribute]; key != "" {
		fields["encryption"], fields["kms_key"], fields["kms_key_reuse_seconds"] = "customer key", key, attributes[keyReuseAttribute]
	} else if attributes[managedSSEAttribute] == "true" {
		fields["encryption"] = "SQS's own key"
	}
	if text := attributes[policyAttribute]; text != "" {
		policy, err := policydoc.Parse(text)
		if err != nil {
			return nil, err
		}
		fields["policy"] = policy.Canonical()
	}
	return fields, nil
}

type liveQueue struct {
	url        string
	attributes map[string]string
	fields     plan.Fields
	tags       tagset.Tags
}

func (q Queue) read(ctx context.Context) (liveQueue, error) {
	client := q.AWS.SQS
	located, err := client.GetQueueUrl(ctx, &sdk.GetQueueUrlInput{QueueName: &q.Name})
	if err != nil {
		return liveQueue{}, err
	}
	live := liveQueue{url: aws.ToString(located.QueueUrl)}
	err = cloud.Together(
		func() error {
			answer, err := client.GetQueueAttributes(ctx,
				&sdk.GetQueueAttributesInput{QueueUrl: &live.url, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll}})
			if err == nil {
				live.attributes = answer.Attributes
				live.fields, err = fieldsOf(answer.Attributes)
			}
			return err
		},
		func() error {
			answer, err := client.ListQueueTags(ctx, &sdk.ListQueueTagsInput{QueueUrl: &live.url})
			if err == nil {
				live.tags = answer.Tags
			}
			return err
		})
	return live, err
}
