package autoscaling

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// EKS puts these on each of its groups.
var eksHooks = []string{"Launch-LC-Hook", "Terminate-LC-Hook"}

// ReadRules names the scaling policies, schedules and life cycle hooks that people have added to a group.
func ReadRules(ctx context.Context, target cloud.Target, group *types.AutoScalingGroup) ([]string, error) {
	name := group.AutoScalingGroupName
	var policies, schedules, hooks []string
	err := cloud.Together(
		func() (err error) {
			policies, err = cloud.All(ctx, sdk.NewDescribePoliciesPaginator(target.AutoScaling, &sdk.DescribePoliciesInput{AutoScalingGroupName: name}),
				func(page *sdk.DescribePoliciesOutput) (names []string) {
					for _, policy := range page.ScalingPolicies {
						names = append(names, "the scaling policy "+aws.ToString(policy.PolicyName))
					}
					return names
				})
			return err
		},
		func() (err error) {
			schedules, err = cloud.All(ctx,
				sdk.NewDescribeScheduledActionsPaginator(target.AutoScaling, &sdk.DescribeScheduledActionsInput{AutoScalingGroupName: name}),
				func(page *sdk.DescribeScheduledActionsOutput) (names []string) {
					for _, schedule := range page.ScheduledUpdateGroupActions {
						names = append(names, "the schedule "+aws.ToString(schedule.ScheduledActionName))
					}
					return names
				})
			return err
		},
		func() error {
			answer, err := target.AutoScaling.DescribeLifecycleHooks(ctx, &sdk.DescribeLifecycleHooksInput{AutoScalingGroupName: name})
			if err != nil {
				return err
			}
			for _, hook := range answer.LifecycleHooks {
				if !slices.Contains(eksHooks, aws.ToString(hook.LifecycleHookName)) {
					hooks = append(hooks, "the life cycle hook "+aws.ToString(hook.LifecycleHookName))
				}
			}
			return nil
		})
	return slices.Concat(policies, schedules, hooks), err
}
