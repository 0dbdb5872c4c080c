package ec2

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// SecurityGroupsFor reads those of some groups that a VPC can use: its own, and another VPC's that are associated with it.
func SecurityGroupsFor(ctx context.Context, target cloud.Target, vpc string, ids []string) ([]types.SecurityGroup, error) {
	// A filter, unlike a list of ids, does not fail the whole call for one that is missing.
	byID := []types.Filter{Filter("group-id", ids...)}
	groups, err := cloud.All(ctx, sdk.NewDescribeSecurityGroupsPaginator(target.EC2, &sdk.DescribeSecurityGroupsInput{Filters: byID}),
		func(page *sdk.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	if !slices.ContainsFunc(groups, func(group types.SecurityGroup) bool { return aws.ToString(group.VpcId) != vpc }) {
		return groups, err
	}
	usable, err := cloud.All(ctx, sdk.NewGetSecurityGroupsForVpcPaginator(target.EC2, &sdk.GetSecurityGroupsForVpcInput{VpcId: &vpc, Filters: byID}),
		func(page *sdk.GetSecurityGroupsForVpcOutput) (found []string) {
			for _, group := range page.SecurityGroupForVpcs {
				found = append(found, aws.ToString(group.GroupId))
			}
			return found
		})
	return lo.Filter(groups, func(group types.SecurityGroup, _ int) bool {
		return slices.Contains(usable, aws.ToString(group.GroupId))
	}), err
}
