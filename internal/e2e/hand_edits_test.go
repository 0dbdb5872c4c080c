package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

func TestAnEditedQueueHasDrifted(t *testing.T) {
	t.Parallel()
	c := newConfined(t, setting{})
	done := c.run(c.plan(`{}`))
	c.checkFor(done, "in_sync")
	queue := must(done.Outputs.AsKarpenterOutputs())(t).QueueURL
	must(c.aws.SQS.SetQueueAttributes(t.Context(), &sqs.SetQueueAttributesInput{
		QueueUrl: queue, Attributes: map[string]string{"VisibilityTimeout": "900", "MaximumMessageSize": "1024"},
	}))(t)

	contains(t, asJSON(c.checkFor(done, "drifted").Steps), "visibility_timeout_seconds", "max_message_bytes")
	equal(t, "the repair", c.writesOf(c.repairDrift(done)), []string{"sqs:SetQueueAttributes"})
	live := must(c.aws.SQS.GetQueueAttributes(t.Context(), &sqs.GetQueueAttributesInput{
		QueueUrl: queue, AttributeNames: []sqstypes.QueueAttributeName{"VisibilityTimeout", "MaximumMessageSize"},
	}))(t)
	equal(t, "the queue", live.Attributes, map[string]string{"VisibilityTimeout": "30", "MaximumMessageSize": "1048576"})
	c.nothingWasDenied()
}

func TestAGroupThatCanGetNoNodesHasDrifted(t *testing.T) {
	t.Parallel()
	c := newConfined(t, setting{noNodes: true, edit: func(in *eks.CreateClusterInput) {
		in.AccessConfig.AuthenticationMode = ekstypes.AuthenticationModeApi
	}})
	p := c.pool("stuck", noNodes)
	done := p.run(p.plan(p.spec(`"manage_kubernetes": false, "keep_launch_template": true`)))
	p.checkFor(done, "in_sync")
	group := p.group("stuck")
	must(autoscaling.NewFromConfig(p.aws.Config).SuspendProcesses(t.Context(), &autoscaling.SuspendProcessesInput{
		AutoScalingGroupName: group.Resources.AutoScalingGroups[0].Name, ScalingProcesses: []string{"Launch"},
	}))(t)
	must(p.aws.EKS.DeleteAccessEntry(t.Context(), &eks.DeleteAccessEntryInput{ClusterName: p.eks.Name, PrincipalArn: group.NodeRole}))(t)

	equal(t, "the repair", p.writesOf(p.repairDrift(done)), []string{"eks:CreateAccessEntry", "autoscaling:ResumeProcesses"})
	c.nothingWasDenied()
}
