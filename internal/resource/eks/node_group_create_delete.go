package eks

import (
	"context"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func (g NodeGroup) observeCreation(ctx context.Context, seen *plan.Observation, claim plan.Claim) error {
	deleting, err := g.deleteStaleEntry(ctx, seen)
	if err != nil {
		return err
	}
	template, err := g.wantedTemplate(ctx, seen)
	if template == nil {
		return err
	}
	input := &sdk.CreateNodegroupInput{
		ClusterName: &g.AWS.Cluster, NodegroupName: &g.Name, NodeRole: &g.RoleARN, Subnets: g.Subnets, InstanceTypes: g.InstanceTypes,
		CapacityType: g.CapacityType, LaunchTemplate: template, Version: lo.EmptyableToPtr(g.Version), ReleaseVersion: lo.EmptyableToPtr(g.AMIRelease),
		ScalingConfig: &types.NodegroupScalingConfig{MinSize: &g.Min, MaxSize: &g.Max, DesiredSize: new(min(max(g.StartSize, g.Min), g.Max))},
		Labels:        g.Labels.Set, Taints: taintList(g.Taints.Set), Tags: tagset.Merge(g.Tags.Set, claim.Owner.Tags()),
		UpdateConfig: g.UpdateConfig, NodeRepairConfig: g.RepairConfig, WarmPoolConfig: g.WarmPool,
	}
	if g.AMIType != types.AMITypesCustom {
		input.AmiType = g.AMIType
	}
	seen.Writes = slices.Concat(deleting, []plan.Write{cloud.Write("eks:CreateNodegroup", "", g.AWS.EKS.CreateNodegroup, input)})
	return nil
}

// deleteStaleEntry deals with the access entry that EKS made for an earlier role of the same name, and left behind with its group.
// EKS makes no other while that is there, and no node joins through it.
func (g NodeGroup) deleteStaleEntry(ctx context.Context, seen *plan.Observation) ([]plan.Write, error) {
	entry := AccessEntry{AWS: g.AWS, RoleARN: g.RoleARN}
	live, err := entry.Read(ctx)
	if live == nil {
		return nil, err
	}
	if stale, err := entry.predatesRole(ctx, live); err != nil || !stale {
		return nil, err
	}
	if !g.OwnsRole {
		seen.Findings = append(seen.Findings,
			plan.Blocker("prerequisite_unfit", string(entry.Key()),
				"The access entry of %s was made for an earlier role of that name, and lets no node join.", g.RoleARN).
				WithRemedy("Run `aws eks delete-access-entry --region %s --cluster-name %s --principal-arn %s`. EKS makes another with the group.",
					g.AWS.Region, g.AWS.Cluster, g.RoleARN))
		return nil, nil
	}
	seen.Want[entryField] = "made again, since it is of an earlier role of that name"
	return []plan.Write{entry.deletion()}, nil
}

// wantedTemplate has the observation wait, and returns nil, until an earlier step has made the version.
func (g NodeGroup) wantedTemplate(ctx context.Context, seen *plan.Observation) (*types.LaunchTemplateSpecification, error) {
	version, err := g.Template.WantedVersion(ctx)
	if version == nil {
		seen.Wait.Reason, seen.Wait.Foreseen, seen.Wait.Timeout = "its launch template has yet to show", true, 0
		return nil, err
	}
	return &types.LaunchTemplateSpecification{Id: &version.TemplateID, Version: new(strconv.FormatInt(version.Number, 10))}, nil
}

// observeFailedCreate fails the run for a group whose nodes did not join. A retry deletes the group and makes it again.
func (g NodeGroup) observeFailedCreate(ctx context.Context, seen *plan.Observation, live *types.Nodegroup) error {
	seen.Replace, seen.Note = plan.ReplaceBroken, "it is "+string(live.Status)+": "+DescribeHealth(live)
	memo, arn := plan.ReadMemo[groupMemo](g.Run, g.Key()), aws.ToString(live.NodegroupArn)
	switch {
	case live.Status == types.NodegroupStatusDeleting:
		seen.Wait.Reason = "EKS is deleting the group that failed"
		return nil
	case g.Run.Begun(g.Key()) && memo.FailedGroup != arn+string(live.Status):
		seen.Wait.Reason, seen.Wait.Halt = seen.Note+". The old nodes, if any, go on serving. A retry deletes the group and makes it again.", plan.Fail
	default:
		if paused, err := g.pausesFor(ctx, seen, g.BeforeDeletion); paused || err != nil {
			return err
		}
		seen.Writes = []plan.Write{g.deletion(arn)}
	}
	seen.Progress = plan.Progress{Stage: arn}.WithMemo(groupMemo{FailedGroup: arn + string(live.Status)})
	return nil
}

func (g NodeGroup) deletion(arn string) plan.Write {
	return cloud.Write("eks:DeleteNodegroup", arn, g.AWS.EKS.DeleteNodegroup, &sdk.DeleteNodegroupInput{ClusterName: &g.AWS.Cluster, NodegroupName: &g.Name})
}

func (g NodeGroup) pausesFor(ctx context.Context, seen *plan.Observation, precondition Gate) (bool, error) {
	if precondition == nil || !g.Run.InProgress() {
		return false, nil
	}
	why, err := precondition(ctx)
	if why != "" {
		seen.Wait.Reason = "it has left the node group " + g.Name + " as it is, since " + why + " Resume the request once that no longer holds."
		seen.Wait.Halt = plan.Pause
	}
	return why != "", err
}

// ObserveRemoval implements plan.Removable. EKS ignores disruption budgets in a deletion, so a kind sets BeforeDeletion.
func (g NodeGroup) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := ReadNodeGroup(ctx, g.AWS, g.Name)
	if live == nil {
		return plan.Observation{}, err
	}
	arn := aws.ToString(live.NodegroupArn)
	seen := plan.Observation{Exists: true, Owner: plan.OwnerOf(live.Tags), Have: SettingsOf(live).ImmutableFields(), Wait: plan.Wait{Timeout: groupTimeout}}
	seen.Have[ARN] = arn
	switch live.Status {
	case types.NodegroupStatusDeleting:
		seen.Wait.Reason = "EKS is deleting it"
		return seen, nil
	case types.NodegroupStatusUpdating:
		seen.Wait.Reason = "EKS is updating it"
		return seen, nil
	case types.NodegroupStatusDeleteFailed:
		seen.Failure.Reason = "EKS could not delete it: " + DescribeHealth(live)
	default:
		if paused, err := g.pausesFor(ctx, &seen, g.BeforeDeletion); paused || err != nil {
			return seen, err
		}
	}
	seen.Writes = []plan.Write{g.deletion(arn)}
	return seen, nil
}
