package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

type (
	versionInput = eks.UpdateNodegroupVersionInput
	configInput  = eks.UpdateNodegroupConfigInput
)

func (c testCluster) updateVersion(t *testing.T, name string, in versionInput) (*eks.UpdateNodegroupVersionOutput, error) {
	in.ClusterName, in.NodegroupName = c.cluster.Name, &name
	return c.EKS.UpdateNodegroupVersion(t.Context(), &in)
}

func (c testCluster) updateConfig(t *testing.T, name string, in configInput) error {
	in.ClusterName, in.NodegroupName = c.cluster.Name, &name
	return errOf(c.EKS.UpdateNodegroupConfig(t.Context(), &in))
}

// roll waits for a version update, and returns its status and error codes.
func (c testCluster) roll(t *testing.T, name string, in versionInput) string {
	t.Helper()
	update := must(c.updateVersion(t, name, in)).Update
	eventually(t, "the update to end", func() bool {
		update = must(c.EKS.DescribeUpdate(t.Context(), &eks.DescribeUpdateInput{Name: c.cluster.Name, NodegroupName: &name, UpdateId: update.Id})).Update
		return update.Status != types.UpdateStatusInProgress
	})
	outcome := string(update.Status)
	for _, failure := range update.Errors {
		outcome += " " + string(failure.ErrorCode)
	}
	return outcome
}

func TestNodeGroupVersions(t *testing.T) {
	c, ctx := newQuietCluster(t, "1.32"), t.Context()
	c.NodeGroup(t, c.cluster, "al2", func(in *groupInput) { in.AmiType = types.AMITypesAl2X8664 })
	c.NodeGroup(t, c.cluster, "n", c.fromTemplate(t, templateData{UserData: mimeScript("one")}))
	wantRefusal(t, errOf(c.EKS.UpdateClusterVersion(ctx, &eks.UpdateClusterVersionInput{Name: c.cluster.Name, Version: new("1.34")})), badParameter, "minor version")
	c.UpgradeCluster(t, c.cluster, "1.33")

	nextVersion := func(data templateData) *types.LaunchTemplateSpecification {
		id := c.group(t, "n").LaunchTemplate.Id
		made := must(c.EC2.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{LaunchTemplateId: id, LaunchTemplateData: &data}))
		return &types.LaunchTemplateSpecification{Id: id, Version: new(fmt.Sprint(*made.LaunchTemplateVersion.VersionNumber))}
	}
	second, other := nextVersion(templateData{UserData: mimeScript("two")}), &types.LaunchTemplateSpecification{Name: new("other")}
	for fragment, in := range map[string]versionInput{
		"version 1.31":      {Version: new("1.31")},
		"version 1.34":      {Version: new("1.34")},
		"older":             {Version: new("1.32"), ReleaseVersion: new("1.32.0-20250915")},
		"cannot be changed": {LaunchTemplate: other},
		"other than CUSTOM": {LaunchTemplate: nextVersion(templateData{ImageId: c.customImage(t)})},
	} {
		wantRefusal(t, errOf(c.updateVersion(t, "n", in)), badParameter, fragment)
	}
	wantRefusal(t, errOf(c.updateVersion(t, "al2", versionInput{LaunchTemplate: second})), badParameter, "without one")
	wantRefusal(t, errOf(c.updateVersion(t, "al2", versionInput{})), badParameter, "not supported")

	state := func() string {
		g := c.group(t, "n")
		return fmt.Sprintf("%s %s %s %s", g.Status, *g.Version, *g.ReleaseVersion, *g.LaunchTemplate.Version)
	}
	fault := c.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupFailure})
	wantEqual(t, "with a fault", c.roll(t, "n", versionInput{LaunchTemplate: second}), "Failed NodeCreationFailure")
	wantEqual(t, "after the failure", state(), "ACTIVE 1.32 1.32.0-20251120 1")
	fault.Remove()
	wantEqual(t, "without it", c.roll(t, "n", versionInput{LaunchTemplate: second}), "Successful")
	wantEqual(t, "after the update", state(), "ACTIVE 1.33 1.33.0-20251120 2")
	wantEqual(t, "updates", len(must(c.EKS.ListUpdates(ctx, &eks.ListUpdatesInput{Name: c.cluster.Name, NodegroupName: new("n")})).UpdateIds), 2)
	wantEqual(t, "the cluster's own", len(must(c.EKS.ListUpdates(ctx, &eks.ListUpdatesInput{Name: c.cluster.Name})).UpdateIds), 1)

	arn := c.group(t, "n").NodegroupArn
	must(c.EKS.TagResource(ctx, &eks.TagResourceInput{ResourceArn: arn, Tags: values{"a": "1", "b": "2"}}))
	must(c.EKS.UntagResource(ctx, &eks.UntagResourceInput{ResourceArn: arn, TagKeys: []string{"a"}}))
	wantEqual(t, "tags", c.group(t, "n").Tags, values{"b": "2"})
}

func TestHeldNodeGroup(t *testing.T) {
	c := newQuietCluster(t, "1.33")
	grow := configInput{ScalingConfig: &types.NodegroupScalingConfig{DesiredSize: new(int32(3))}}
	hold := func(status string, start func()) {
		fault := c.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupPending, Status: status})
		start()
		waitFor(t, "a second look at the fault", func() bool { return fault.Hits() > 1 })
		wantEqual(t, "status", string(c.group(t, "n").Status), status)
		wantType[*types.ResourceInUseException](t, c.updateConfig(t, "n", grow))
		wantType[*types.ResourceInUseException](t, errOf(c.updateVersion(t, "n", versionInput{})))
		fault.Remove()
	}
	awaitSize := func(size int) {
		eventually(t, fmt.Sprint(size, " instances"), func() bool { return len(c.instances(t, "n")) == size })
	}
	hold("CREATING", func() { c.NodeGroup(t, c.cluster, "n") })
	awaitSize(2)
	hold("UPDATING", func() { wantEqual(t, "the update's error", c.updateConfig(t, "n", grow), nil) })
	awaitSize(3)
	hold("DELETING", func() { c.deleteGroup(t, "n") })
	awaitSize(0)
}

func TestAutoScalingGroups(t *testing.T) {
	c, ctx := newQuietCluster(t, "1.33"), t.Context()
	client := autoscaling.NewFromConfig(c.Config)
	c.NodeGroup(t, c.cluster, "n")
	name := c.group(t, "n").Resources.AutoScalingGroups[0].Name
	describe := func() astypes.AutoScalingGroup {
		return c.scalingGroups(t, autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{*name}})[0]
	}
	tagsFor := func(count int) (tags []astypes.Tag) {
		for i := range count {
			tags = append(tags, astypes.Tag{ResourceId: name, ResourceType: new("auto-scaling-group"), Key: new(fmt.Sprint(i)), Value: new("v"), PropagateAtLaunch: new(false)})
		}
		return tags
	}
	many := tagsFor(46)
	wantRefusal(t, errOf(client.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: many[:26]})), "ValidationError", "single call")
	must(client.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: many[:25]}))
	wantType[*astypes.LimitExceededFault](t, errOf(client.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: many[25:]})))
	must(client.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: many[25:45]}))
	wantRefusal(t, errOf(client.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: many[:26]})), "ValidationError", "single call")
	must(client.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: many[:25]}))
	must(client.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: many[25:44]}))
	misspelt := &autoscaling.SuspendProcessesInput{AutoScalingGroupName: name, ScalingProcesses: []string{"launch"}}
	wantRefusal(t, errOf(client.SuspendProcesses(ctx, misspelt)), "ValidationError", "launch")
	wantRefusal(t, errOf(client.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: new("none")})), "ValidationError", "not found")
	must(client.AttachLoadBalancerTargetGroups(ctx, &autoscaling.AttachLoadBalancerTargetGroupsInput{AutoScalingGroupName: name, TargetGroupARNs: []string{"web"}}))
	must(client.AttachLoadBalancers(ctx, &autoscaling.AttachLoadBalancersInput{AutoScalingGroupName: name, LoadBalancerNames: []string{"classic"}}))

	wantRefusal(t, errOf(client.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: name, DesiredCapacity: new(int32(4))})), "ValidationError", "above max")
	must(client.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: name, DesiredCapacity: new(int32(3))}))
	group, tags := describe(), values{}
	for _, tag := range group.Tags {
		tags[*tag.Key] = *tag.Value
	}
	wantEqual(t, "tags", tags, values{
		"44": "v", "eks:cluster-name": "c", "eks:nodegroup-name": "n", "kubernetes.io/cluster/c": "owned",
		"k8s.io/cluster-autoscaler/c": "owned", "k8s.io/cluster-autoscaler/enabled": "true",
	})
	wantEqual(t, "group", fmt.Sprint(*group.MinSize, *group.DesiredCapacity, *group.MaxSize, len(group.Instances), group.TargetGroupARNs, group.LoadBalancerNames), "2 3 3 3 [web] [classic]")
	must(client.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{InstanceId: group.Instances[0].InstanceId, ShouldDecrementDesiredCapacity: new(true)}))
	wantEqual(t, "the first instance", describe().Instances[0].InstanceId, group.Instances[1].InstanceId)
	wantEqual(t, "desired size", *c.group(t, "n").ScalingConfig.DesiredSize, 2)
	wantRefusal(t, c.updateConfig(t, "n", configInput{ScalingConfig: &types.NodegroupScalingConfig{MinSize: new(int32(3))}}), badParameter, "can't be greater than desired size")

	var own groupInput
	profile := must(c.IAM.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: new("own")})).InstanceProfile.Arn
	c.fromTemplate(t, templateData{
		ImageId: c.customImage(t), InstanceType: "m5.large", IamInstanceProfile: &ec2types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: profile},
	})(&own)
	must(client.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new("own"), MinSize: new(int32(1)), MaxSize: new(int32(1)), VPCZoneIdentifier: &c.cluster.ResourcesVpcConfig.SubnetIds[0],
		LaunchTemplate: &astypes.LaunchTemplateSpecification{LaunchTemplateName: own.LaunchTemplate.Name}, TargetGroupARNs: []string{"web"},
		Tags: []astypes.Tag{{Key: new("kubernetes.io/cluster/c"), Value: new("owned"), PropagateAtLaunch: new(true)}},
	}))
	var names []string
	for _, found := range c.scalingGroups(t, autoscaling.DescribeAutoScalingGroupsInput{Filters: []astypes.Filter{{Name: new("tag-key"), Values: []string{"kubernetes.io/cluster/c"}}}}) {
		names = append(names, *found.AutoScalingGroupName)
	}
	wantEqual(t, "managed and self-managed", names, []string{*name, "own"})
	wantEqual(t, "their instances", len(findInstances(t, c.Account, filter("tag:kubernetes.io/cluster/c", "owned"))), 3)
	wantEqual(t, "by profile", len(findInstances(t, c.Account, filter("iam-instance-profile.arn", *profile))), 1)
}
