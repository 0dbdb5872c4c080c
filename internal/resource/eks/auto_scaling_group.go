package eks

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingsdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// AutoScalingGroupOf names a node group's Auto Scaling group. It is empty until EKS has made one.
func AutoScalingGroupOf(live *types.Nodegroup) string {
	if live == nil || live.Resources == nil || len(live.Resources.AutoScalingGroups) == 0 {
		return ""
	}
	return aws.ToString(live.Resources.AutoScalingGroups[0].Name)
}

// ReadAutoScalingGroup returns nil for an empty name, and for a group that does not exist.
func ReadAutoScalingGroup(ctx context.Context, target cloud.Target, name string) (*scalingtypes.AutoScalingGroup, error) {
	if name == "" {
		return nil, nil
	}
	answer, err := target.AutoScaling.DescribeAutoScalingGroups(ctx, &scalingsdk.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})
	if err != nil || len(answer.AutoScalingGroups) == 0 {
		return nil, err
	}
	return &answer.AutoScalingGroups[0], nil
}

// DesiredSize is that of the node group's Auto Scaling group, which is what an autoscaler changes. EKS's desiredSize follows only later.
func DesiredSize(ctx context.Context, target cloud.Target, live *types.Nodegroup) (int32, error) {
	group, err := ReadAutoScalingGroup(ctx, target, AutoScalingGroupOf(live))
	if group == nil {
		return aws.ToInt32(live.ScalingConfig.DesiredSize), err
	}
	return aws.ToInt32(group.DesiredCapacity), nil
}
