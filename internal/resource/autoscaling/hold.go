package autoscaling

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// HoldType is the type in a Hold's key.
const HoldType = "autoscaling.hold"

// AutoscalerTagPrefix starts every tag that the cluster autoscaler reads.
const AutoscalerTagPrefix = "k8s.io/cluster-autoscaler/"

// Hold hides a node group from the cluster autoscaler, which would add nodes to it for the very pods that have left it.
// The tags by which it finds the group are kept under other keys meanwhile. It is plan.OneShot.
type Hold struct {
	AWS       cloud.Target
	NodeGroup string
	// Held is false to end a hold.
	Held bool
}

const (
	heldEnabled = plan.TagPrefix + "held:enabled"
	heldCluster = plan.TagPrefix + "held:cluster"
)

// IsHeld tells whether a Hold has begun on a group.
func IsHeld(group *types.AutoScalingGroup) bool {
	tags := TagsOf(group)
	_, enabled := tags[heldEnabled]
	_, cluster := tags[heldCluster]
	return enabled || cluster
}

// Key implements plan.Resource.
func (h Hold) Key() plan.Key { return plan.NewKey(HoldType, h.NodeGroup) }

// Effects implements plan.EffectDeclarer.
func (Hold) Effects(plan.Step) plan.Effects { return plan.Effects{plan.ReconfiguresController} }

// Observe implements plan.Resource.
func (h Hold) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	group, err := readGroupOf(ctx, h.AWS, h.NodeGroup)
	if err != nil {
		return plan.Observation{}, err
	}
	have, set, drop := TagsOf(group), tagset.Tags{}, tagset.Tags{}
	for from, to := range map[string]string{AutoscalerTagPrefix + "enabled": heldEnabled, AutoscalerTagPrefix + h.AWS.Cluster: heldCluster} {
		if !h.Held {
			from, to = to, from
		}
		if value, found := have[from]; found {
			drop[from] = value
			if _, copied := have[to]; !copied {
				set[to] = value
			}
		}
	}
	seen := plan.Observation{Exists: true, Progress: &plan.Progress{}}
	if len(drop) > 0 {
		const visible, hidden = "may scale it", "does not see it"
		seen.Have, seen.Want = plan.Fields{"cluster_autoscaler": visible}, plan.Fields{"cluster_autoscaler": hidden}
		if !h.Held {
			seen.Have, seen.Want = seen.Want, seen.Have
		}
		setting, dropping := retag(h.AWS, group, set, drop, func(string) bool { return !h.Held })
		seen.Writes = slices.Concat(setting, dropping)
	}
	if h.Held && (len(drop) > 0 || IsHeld(group)) {
		seen.Progress.Leftovers = "The cluster autoscaler does not see " + h.NodeGroup + "."
	}
	return seen, nil
}
