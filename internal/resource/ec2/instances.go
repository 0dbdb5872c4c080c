package ec2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// ReadInstances lists the instances that pass all the filters.
func ReadInstances(ctx context.Context, target cloud.Target, filters ...types.Filter) ([]types.Instance, error) {
	pages := sdk.NewDescribeInstancesPaginator(target.EC2, &sdk.DescribeInstancesInput{Filters: filters, MaxResults: new(int32(1000))})
	return cloud.All(ctx, pages, func(page *sdk.DescribeInstancesOutput) (instances []types.Instance) {
		for _, reservation := range page.Reservations {
			instances = append(instances, reservation.Instances...)
		}
		return instances
	})
}

// IsAutoMode tells an instance that EKS Auto Mode has launched. It has Karpenter's tags, and is not the cluster's own Karpenter's.
func IsAutoMode(instance types.Instance) bool {
	return instance.Operator != nil && aws.ToBool(instance.Operator.Managed)
}
