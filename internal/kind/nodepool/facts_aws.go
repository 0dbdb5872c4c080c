package nodepool

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingsdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// readGroups reads those of some node groups that exist.
func readGroups(ctx context.Context, target cloud.Target, names []string) ([]*nodeGroup, error) {
	groups := make([]*nodeGroup, len(names))
	err := cloud.Each(names, func(i int, name string) (err error) {
		groups[i], err = readGroup(ctx, target, name)
		return err
	})
	return lo.Compact(groups), err
}

// readGroup returns nil for a group that does not exist.
func readGroup(ctx context.Context, target cloud.Target, name string) (*nodeGroup, error) {
	live, err := eks.ReadNodeGroup(ctx, target, name)
	if live == nil {
		return nil, err
	}
	group := &nodeGroup{Nodegroup: live, name: name}
	return group, cloud.Together(
		func() (err error) {
			group.template, err = readTemplateOf(ctx, target, live)
			return err
		},
		func() (err error) {
			group.asg, err = eks.ReadAutoScalingGroup(ctx, target, eks.AutoScalingGroupOf(live))
			return err
		})
}

func readTemplateOf(ctx context.Context, target cloud.Target, group *ekstypes.Nodegroup) (*ec2.TemplateVersion, error) {
	used := group.LaunchTemplate
	if used == nil {
		return nil, nil
	}
	return ec2.ReadTemplateVersion(ctx, target, aws.ToString(used.Id), aws.ToString(used.Version))
}

func readClusterASGs(ctx context.Context, target cloud.Target) ([]scalingtypes.AutoScalingGroup, error) {
	return autoscaling.ReadGroups(ctx, target, &scalingsdk.DescribeAutoScalingGroupsInput{
		Filters: []scalingtypes.Filter{{Name: new("tag-key"), Values: []string{"kubernetes.io/cluster/" + target.Cluster}}},
	})
}

// readInstances reads those of the cluster's pending and running instances that pass a filter.
func readInstances(ctx context.Context, target cloud.Target, filter ec2types.Filter) ([]ec2types.Instance, error) {
	return ec2.ReadInstances(ctx, target, ec2.Filter("tag:eks:cluster-name", target.Cluster), filter, ec2.Filter("instance-state-name", "pending", "running"))
}

func (g *gatherer) readOldInstances(ctx context.Context, base *nodeGroup) (err error) {
	if !g.hasOldInstances {
		g.facts.oldInstances, err = readInstances(ctx, g.AWS, ec2.Filter("tag:"+groupTag, base.name))
		g.hasOldInstances = err == nil
	}
	return err
}

func (g *gatherer) readScalingRules(ctx context.Context, base *nodeGroup) (err error) {
	if !g.hasScalingRules && base.asg != nil {
		g.facts.scalingRules, err = autoscaling.ReadRules(ctx, g.AWS, base.asg)
		g.hasScalingRules = err == nil
	}
	return err
}

func (g *gatherer) readInstanceTypes(ctx context.Context, names []string) error {
	if g.facts.instanceTypes != nil {
		return nil
	}
	input := &ec2sdk.DescribeInstanceTypesInput{Filters: []ec2types.Filter{ec2.Filter("instance-type", names...)}}
	found, err := cloud.All(ctx, ec2sdk.NewDescribeInstanceTypesPaginator(g.AWS.EC2, input),
		func(page *ec2sdk.DescribeInstanceTypesOutput) []ec2types.InstanceTypeInfo { return page.InstanceTypes })
	if err != nil {
		return err
	}
	g.facts.instanceTypes = lo.KeyBy(found, func(info ec2types.InstanceTypeInfo) string { return string(info.InstanceType) })
	return nil
}

// readCustomAMI reads the AMI that a shape's template names, if it names one.
func (g *gatherer) readCustomAMI(ctx context.Context, s shape) error {
	id := aws.ToString(s.template.ImageId)
	if _, isRead := g.facts.customAMIs[id]; isRead || s.template.ImageId == nil {
		return nil
	}
	image, err := readImage(ctx, g.AWS, id)
	if err == nil {
		g.facts.customAMIs[id] = image
	}
	return err
}

// readImage returns nil for an AMI that the account cannot see.
func readImage(ctx context.Context, target cloud.Target, id string) (*ec2types.Image, error) {
	answer, err := target.EC2.DescribeImages(ctx, &ec2sdk.DescribeImagesInput{ImageIds: []string{id}})
	if err != nil || len(answer.Images) == 0 {
		return nil, cloud.UnlessAbsent(err)
	}
	return &answer.Images[0], nil
}

func (g *gatherer) readNetwork(ctx context.Context, p *pool, want *wantedShape) error {
	if g.facts.network != nil {
		return nil
	}
	query := launch.Query{Groups: slices.Concat(g.spec.SecurityGroups, securityGroupsOf(want.template))}
	if p.isNetworkUnproven {
		query.LeaveOut = []string{p.base.name}
	}
	network, err := launch.Read(ctx, &g.Builder, query)
	if err != nil {
		return err
	}
	g.facts.network = network
	return nil
}

// readAMIRelease reads the newest release of a shape's AMI type and Kubernetes version.
func (g *gatherer) readAMIRelease(ctx context.Context, s shape) error {
	parameter := amiReleaseParameter(s.AMIType, s.Version)
	if _, isRead := g.facts.amiReleases[parameter]; isRead || s.isPastAL2() {
		return nil
	}
	release, err := readPublishedAMIRelease(ctx, g.AWS, s, g.spec.AMIRelease != latest)
	if err != nil {
		return err
	}
	g.facts.amiReleases[parameter] = release
	return nil
}

// readPublishedAMIRelease reads from SSM. If the newest release has just been published, it can also read the one before.
func readPublishedAMIRelease(ctx context.Context, target cloud.Target, s shape, withPrevious bool) (release amiRelease, _ error) {
	name := amiReleaseParameter(s.AMIType, s.Version)
	answer, err := target.SSM.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
	if err != nil {
		return release, cloud.UnlessAbsent(err)
	}
	newest := answer.Parameter
	release.justPublished = time.Since(aws.ToTime(newest.LastModifiedDate)) <= releaseLag
	release.newest, err = amiReleaseInParameter(s.AMIType, name, aws.ToString(newest.Value))
	if err != nil || !release.justPublished || !withPrevious || newest.Version <= 1 {
		return release, err
	}
	answer, err = target.SSM.GetParameter(ctx, &ssm.GetParameterInput{Name: new(fmt.Sprintf("%s:%d", aws.ToString(newest.Name), newest.Version-1))})
	if failure, _ := cloud.Classify(err); failure.Class == cloud.Final && failure.Refused {
		return release, nil
	} else if err != nil {
		return release, err
	}
	release.previous, err = amiReleaseInParameter(s.AMIType, name, aws.ToString(answer.Parameter.Value))
	return release, err
}
