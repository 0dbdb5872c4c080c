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

// addInterruptions wants what spot instances need: their service-linked role, and a queue for EC2's notices.
func (d *design) addInterruptions() {
	s := d.spec
	if s.CreateSpotRole {
		d.Want(purposeSpotRole, plan.Permanent, iam.ServiceLinkedRole{AWS: d.AWS, Service: "spot.amazonaws.com", Name: "AWSServiceRoleForEC2Spot"})
	}
	if !s.EnableSpotTermination {
		return
	}
	queue := sqs.Queue{
		AWS: d.AWS, Name: d.queueName(),
		RetentionSeconds: retentionSeconds, ManagedSSE: s.QueueManagedSSE, KMSKey: s.QueueKey, KeyReuseSeconds: s.QueueKeyReuseSeconds, Tags: s.Tags,
	}
	queue.Usual = usualQueuePolicy(queue.ARN())
	further := s.queueStatements(queue.ARN())
	d.checkPrincipals("queue_policy_statements", "use the queue, whose messages have Karpenter terminate nodes", further)
	queue.Policy = policydoc.New(slices.Concat(queue.Usual.Statement, further)...)
	d.Want(purposeQueue, plan.Exclusive, queue)
	d.outputs.QueueName, d.outputs.QueueARN = &queue.Name, new(queue.ARN())
	d.output(&d.outputs.QueueURL, queue, sqs.URL)
	if !s.QueueManagedSSE && s.QueueKey == "" {
		d.Report(plan.Info("queue_unencrypted", "queue_managed_sse_enabled", "The queue's messages are not encrypted at rest."))
	}

	d.outputs.EventRules = map[string]api.EventRule{}
	for _, event := range table().Events {
		name := s.RuleNames[event.Key]
		if !event.holds(d.version) && name == "" {
			continue
		}
		rule := events.Rule{
			AWS: d.AWS, Name: cmp.Or(name, d.DerivedName(s.RuleNamePrefix+event.Name+"-"+d.AWS.Cluster, maxRuleName, "karpenter rule "+event.Key)),
			Description: "Tells Karpenter of: " + event.DetailType, Source: event.Source, DetailType: event.DetailType,
			TargetID: "KarpenterInterruptionQueueTarget", TargetARN: queue.ARN(),
			Tags: tagset.Merge(tagset.Tags{"ClusterName": d.AWS.Cluster}, s.Tags),
		}
		d.Want(purposeRule, plan.Exclusive, rule, queue.Key())
		d.outputs.EventRules[event.Key] = api.EventRule{Name: rule.Name, ARN: rule.ARN(), EventPattern: rule.Pattern()}
	}
}

func (d *design) queueName() string {
	return cmp.Or(d.spec.QueueName, d.DerivedName("Karpenter-"+d.AWS.Cluster, maxQueueName, "karpenter "+purposeQueue))
}
