package karpenter

import (
	"cmp"
	"slices"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/events"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/sqs"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const (
	eventBridge = "events.amazonaws.com"
	// A notice that is older than this is of no use.
	retentionSeconds = 300
)

// addInterruptions adds what spot instances need: their service-linked role, and a queue for EC2's notices.
func (b *builder) addInterruptions() {
	s := b.spec
	if s.CreateSpotRole {
		b.Want(purposeSpotRole, plan.Permanent, iam.ServiceLinkedRole{AWS: b.AWS, Service: "spot.amazonaws.com", Name: "AWSServiceRoleForEC2Spot"})
	}
	if !s.EnableSpotTermination {
		return
	}
	queue := sqs.Queue{
		AWS: b.AWS, Name: b.queueName(),
		RetentionSeconds: retentionSeconds, ManagedSSE: s.QueueManagedSSE, KMSKey: s.QueueKey, KeyReuseSeconds: s.QueueKeyReuseSeconds, Tags: s.Tags,
	}
	queue.Usual = defaultQueuePolicy(queue.ARN())
	extra := s.queueStatements(queue.ARN())
	b.Report(checkPrincipals(b.AWS.Account, "queue_policy_statements", "use the queue, whose messages make Karpenter terminate nodes", extra)...)
	queue.Policy = policydoc.New(slices.Concat(queue.Usual.Statement, extra)...)
	b.Want(purposeQueue, plan.Exclusive, queue)
	b.outputs.QueueName, b.outputs.QueueARN = &queue.Name, new(queue.ARN())
	b.assignOutput(&b.outputs.QueueURL, queue, sqs.URL)
	if !s.QueueManagedSSE && s.QueueKey == "" {
		b.Report(plan.Info("queue_unencrypted", "queue_managed_sse_enabled", "The queue's messages are not encrypted at rest."))
	}
	b.addEventRules(queue)
}

// addEventRules sends the events that the version handles to the queue, and any other whose rule the spec names.
func (b *builder) addEventRules(queue sqs.Queue) {
	s := b.spec
	b.outputs.EventRules = map[string]api.EventRule{}
	for _, event := range table().Events {
		name := s.RuleNames[event.Key]
		if !event.includes(b.version) && name == "" {
			continue
		}
		rule := events.Rule{
			AWS: b.AWS, Name: cmp.Or(name, b.DerivedName(s.RuleNamePrefix+event.Name+"-"+b.AWS.Cluster, maxRuleName, "karpenter rule "+event.Key)),
			Description: "Tells Karpenter of: " + event.DetailType, Source: event.Source, DetailType: event.DetailType,
			TargetID: "KarpenterInterruptionQueueTarget", TargetARN: queue.ARN(),
			Tags: tagset.Merge(tagset.Tags{"ClusterName": b.AWS.Cluster}, s.Tags),
		}
		b.Want(purposeRule, plan.Exclusive, rule, queue.Key())
		b.outputs.EventRules[event.Key] = api.EventRule{Name: rule.Name, ARN: rule.ARN(), EventPattern: rule.Pattern()}
	}
}
