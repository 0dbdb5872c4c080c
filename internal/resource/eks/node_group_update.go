package eks

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// observeExisting leads to one update at a time, which is all that EKS takes.
func (g NodeGroup) observeExisting(ctx context.Context, seen *plan.Observation, live *types.Nodegroup, claim plan.Claim) error {
	have := SettingsOf(live)
	seen.Have, seen.Values = have.fields(), plan.Fields{ARN: aws.ToString(live.NodegroupArn), AutoScalingGroup: AutoScalingGroupOf(live)}
	if err := g.showTemplate(ctx, seen, live); err != nil {
		return err
	}
	if err := g.observeRepairs(ctx, seen, live, claim); err != nil {
		return err
	}
	g.observeTags(seen, live, claim)
	config, err := g.configUpdate(ctx, seen, live, have)
	if err != nil {
		return err
	}
	rolls := have.Version != g.Version || have.AMIRelease != g.AMIRelease || seen.Have["launch_template"] != seen.Want["launch_template"]
	r := roll{stage: RollDone, memo: plan.ReadMemo[groupMemo](g.Run, g.Key())}
	if g.RollsAgain {
		isDue, err := g.observeSecondRoll(ctx, seen, r.memo)
		if err != nil {
			return err
		}
		rolls = rolls || isDue
	}

	switch {
	case live.Status == types.NodegroupStatusCreating:
		seen.Wait.Reason, r.stage = "EKS is launching its nodes", RollStopped
	case live.Status == types.NodegroupStatusUpdating:
		seen.Wait.Reason, r.stage = "EKS is updating it", RollUnderway
		seen.Wait.Timeout += timeoutPerNode * time.Duration(aws.ToInt32(live.ScalingConfig.MaxSize))
	case config != nil:
		seen.Writes = append(seen.Writes, cloud.Write("eks:UpdateNodegroupConfig", "", g.AWS.EKS.UpdateNodegroupConfig, config))
		r.stage = RollStopped
	case rolls && len(seen.Writes) > 0:
		r.stage = RollStopped
	case rolls:
		if err := g.observeRoll(ctx, seen, live, &r); err != nil {
			return err
		}
	case live.Status == types.NodegroupStatusDegraded:
		seen.Findings = append(seen.Findings, plan.Warning("node_group_degraded", g.Name, "The node group is DEGRADED: %s.", DescribeHealth(live)).
			WithRemedy("EKS may refuse to update the group until that issue is gone. If it cannot be undone, request a change with strategy set to replace."))
	}
	return g.observeGuard(ctx, seen, r)
}

func (g NodeGroup) showTemplate(ctx context.Context, seen *plan.Observation, live *types.Nodegroup) error {
	used := live.LaunchTemplate
	if used == nil {
		return nil
	}
	seen.Values[TemplateID], seen.Values[TemplateVersion] = aws.ToString(used.Id), aws.ToString(used.Version)
	if g.Template == nil {
		return nil
	}
	version, err := ec2.ReadTemplateVersion(ctx, g.AWS, aws.ToString(used.Id), aws.ToString(used.Version))
	if version != nil {
		seen.Have["launch_template"] = aws.ToString(used.Name) + ", content " + version.Content.Digest()
	}
	return err
}

func (g NodeGroup) observeTags(seen *plan.Observation, live *types.Nodegroup, claim plan.Claim) {
	tags := g.Tags.Compare(seen, "tags.", live.Tags)
	if len(tags.Drop) > 0 {
		seen.Writes = append(seen.Writes, untagging(g.AWS.EKS, live.NodegroupArn)(tags.Drop))
	}
	if tag := tagging(g.AWS.EKS, live.NodegroupArn); claim.Adopts(seen.Owner) {
		tagset.Adopt(seen, live.Tags, tags.Set, claim, tag)
	} else if len(tags.Set) > 0 {
		seen.Writes = append(seen.Writes, tag(tags.Set))
	}
}

// configUpdate is nil where sizes, labels and taints are as wanted.
func (g NodeGroup) configUpdate(
	ctx context.Context, seen *plan.Observation, live *types.Nodegroup, have GroupSettings,
) (*sdk.UpdateNodegroupConfigInput, error) {
	input := &sdk.UpdateNodegroupConfigInput{ClusterName: &g.AWS.Cluster, NodegroupName: &g.Name}
	if labels := g.Labels.Compare(seen, "labels.", have.Labels.Set); labels.isNonEmpty() {
		input.Labels = &types.UpdateLabelsPayload{AddOrUpdateLabels: labels.Set, RemoveLabels: labels.Drop}
	}
	if taints := g.Taints.Compare(seen, "taints.", have.Taints.Set); taints.isNonEmpty() {
		dropped := maps.Clone(have.Taints.Set)
		maps.DeleteFunc(dropped, func(key, _ string) bool { return !slices.Contains(taints.Drop, key) })
		input.Taints = &types.UpdateTaintsPayload{AddOrUpdateTaints: taintList(taints.Set), RemoveTaints: taintList(dropped)}
	}
	if have.Min != g.Min || have.Max != g.Max {
		input.ScalingConfig = &types.NodegroupScalingConfig{MinSize: &g.Min, MaxSize: &g.Max}
		size, err := DesiredSize(ctx, g.AWS, live)
		if err != nil {
			return nil, err
		}
		// EKS would hold the new limits against the size that it last saw, and might go back to it.
		if wanted := max(size, g.Min); wanted != aws.ToInt32(live.ScalingConfig.DesiredSize) {
			input.ScalingConfig.DesiredSize = &wanted
		}
		if size > g.Max && live.Status != types.NodegroupStatusUpdating {
			seen.Findings = append(seen.Findings,
				plan.Blocker("would_terminate_nodes", g.Name,
					"The group has %d nodes, and with a max_size of %d EKS would terminate some, whatever the disruption budgets say.", size, g.Max).
					WithRemedy("Wait until it has shrunk, or set strategy to replace, which drains the nodes first."))
		}
	}
	if input.Labels == nil && input.Taints == nil && input.ScalingConfig == nil {
		return nil, nil
	}
	return input, nil
}

var effects = map[string]types.TaintEffect{
	"NoSchedule": types.TaintEffectNoSchedule, "PreferNoSchedule": types.TaintEffectPreferNoSchedule, "NoExecute": types.TaintEffectNoExecute,
}

func taintsOf(list []types.Taint) map[string]string {
	taints := map[string]string{}
	for _, taint := range list {
		for spelling, effect := range effects {
			if effect == taint.Effect {
				taints[aws.ToString(taint.Key)+":"+spelling] = aws.ToString(taint.Value)
			}
		}
	}
	return taints
}

func taintList(taints map[string]string) []types.Taint {
	return tagset.List(taints, func(name, value *string) types.Taint {
		key, effect, _ := strings.Cut(*name, ":")
		return types.Taint{Key: &key, Value: lo.EmptyableToPtr(*value), Effect: effects[effect]}
	})
}
