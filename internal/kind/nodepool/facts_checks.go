package nodepool

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/nodecreds"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// checkFacts are those that only a check needs.
type checkFacts struct {
	// offeredZones are those that offer any of the wanted instance types.
	offeredZones []string
	// wayBack is that of the cluster's last upgrade, for a group that is to go back.
	wayBack *eks.WayBack
	// diskKey is nil for a key that AWS manages.
	diskKey *kmsKey
	// newRole is the wanted node role, where that is not Fitout's. newRolePermissions are read only if EKS would accept it.
	newRole            *iam.LiveRole
	newRolePermissions *launch.RoleFacts
	// accessEntryType is that of the wanted role's access entry, and is empty where it has none.
	accessEntryType string
	oldRole         podcheck.NodeRole
	// roleUsers are by the role's ARN.
	roleUsers map[string]roleUsers
	// groupCount counts all the cluster's node groups.
	groupCount int
	// originalGroup is the group that the pool is named after, for a removal.
	originalGroup *nodeGroup
	alarms        []cloudwatch.Alarm
	alarmsDenied  *cloud.Failure
}

// readForChecks reads for one check at a time, since they share facts.
func (g *gatherer) readForChecks(ctx context.Context, c *change) error {
	for _, check := range dueChecks(c) {
		if err := g.skipIfDenied(check.name, g.readForCheck(ctx, c, check.name)); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) readForCheck(ctx context.Context, c *change, name checkName) (err error) {
	f := g.facts
	switch name {
	case amiCheck:
		if rollsBack(c) {
			way, err := eks.ReadWayBack(ctx, g.AWS, plan.Hop{From: c.want.Version, To: g.KubernetesVersion()})
			if err != nil {
				return err
			}
			f.wayBack = &way
			return g.readAMIRelease(ctx, c.want.shape)
		}
		if comparesWithNewestAMIRelease(c) {
			return g.readAMIRelease(ctx, c.want.shape)
		}
		return g.readCustomAMI(ctx, c.want.shape)
	case instanceTypesCheck:
		if err := g.readInstanceTypes(ctx, c.want.InstanceTypes); err != nil {
			return err
		}
		return g.readCustomAMI(ctx, c.want.shape)
	case diskCheck: // The AMI was read to choose the disk.
		if diskProblem(c.want, f) == "" {
			f.diskKey, err = readDiskKey(ctx, g.Input, aws.ToString(c.want.disk.KmsKeyId))
		}
	case networkCheck:
		return g.readNetwork(ctx, c.pool, c.want)
	case offeringsCheck:
		f.offeredZones, err = readOfferedZones(ctx, g.AWS, c.want.InstanceTypes)
	case newRoleCheck:
		return g.readNewRole(ctx, c)
	case accessEntryCheck:
		f.accessEntryType, err = readAccessEntryType(ctx, g.AWS, c.want.RoleARN)
	case quotaCheck:
		names, err := eks.NodeGroupNames(ctx, g.AWS)
		f.groupCount = len(names)
		return err
	case oldRoleCheck:
		f.oldRole, err = nodecreds.ReadRole(ctx, g.AWS, c.pool.base.roleARN())
	case oldRoleUsersCheck:
		for _, group := range groupsThatTakeTheirRole(c) {
			if err := g.readRoleUsers(ctx, group.roleARN()); err != nil {
				return err
			}
		}
	case newRoleUsersCheck:
		return g.readRoleUsers(ctx, c.want.RoleARN)
	case scalingRulesCheck:
		if err := g.readScalingRules(ctx, c.pool.base); len(f.scalingRules) == 0 {
			return err
		}
	case originalGroupCheck:
		original, err := readGroup(ctx, g.AWS, cmp.Or(g.spec.NodeGroup, g.Name))
		if err != nil {
			return err
		}
		f.originalGroup = original
	case alarmsCheck:
		f.alarms, err = cloudwatch.ReadAlarms(ctx, g.AWS, g.spec.Alarms)
		if failure, _ := cloud.Classify(err); failure.Denied { // This is not skipped, since the run could not do without them.
			f.alarmsDenied = &failure
			return nil
		}
	}
	return err
}

func readOfferedZones(ctx context.Context, target cloud.Target, instanceTypes []string) ([]string, error) {
	input := &ec2sdk.DescribeInstanceTypeOfferingsInput{
		LocationType: ec2types.LocationTypeAvailabilityZone, Filters: []ec2types.Filter{ec2.Filter("instance-type", instanceTypes...)},
	}
	return cloud.All(ctx, ec2sdk.NewDescribeInstanceTypeOfferingsPaginator(target.EC2, input), func(page *ec2sdk.DescribeInstanceTypeOfferingsOutput) []string {
		return lo.Map(page.InstanceTypeOfferings, func(offering ec2types.InstanceTypeOffering, _ int) string { return aws.ToString(offering.Location) })
	})
}

// readDiskKey reads a KMS key or, with no id, the account's default key for EBS. It returns nil for one that AWS manages.
func readDiskKey(ctx context.Context, in kind.Input, id string) (*kmsKey, error) {
	if id == "" {
		setting, err := in.AWS.EC2.GetEbsDefaultKmsKeyId(ctx, &ec2sdk.GetEbsDefaultKmsKeyIdInput{})
		if err != nil {
			return nil, err
		}
		id = aws.ToString(setting.KmsKeyId)
	}
	if strings.Contains(id, "alias/aws/") {
		return nil, nil
	}
	metadata, problem, err := kit.DescribeKey(ctx, in, id)
	switch {
	case cloud.IsDenied(err) && isInAnotherAccount(in.AWS.Place, id):
		return &kmsKey{id: id}, nil
	case err != nil || metadata != nil && metadata.KeyManager == kmstypes.KeyManagerTypeAws:
		return nil, err
	case problem != "":
		return &kmsKey{id: id, problem: problem}, nil
	}
	key := &kmsKey{id: id, arn: aws.ToString(metadata.Arn)}
	key.policy, _, err = kit.KeyPolicy(ctx, in, key.arn)
	if err != nil {
		return nil, err
	}
	return key, nil
}
