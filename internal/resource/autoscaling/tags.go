package autoscaling

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// TagsType is the type in the key of Tags.
const TagsType = "autoscaling.tags"

// Tags is plan.OneShot, since they go with their node group. Whether a tag that has its value propagates is not compared:
// eksctl sets them without, and no node depends on it.
type Tags struct {
	AWS       cloud.Target
	NodeGroup string
	eks.Entries
	// ForInstances are the keys of those that new instances get too.
	ForInstances []string
}

// Key implements plan.Resource.
func (t Tags) Key() plan.Key { return plan.NewKey(TagsType, t.NodeGroup) }

// Observe implements plan.Resource.
func (t Tags) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{Exists: true, Have: plan.Fields{}, Want: plan.Fields{}}
	group, err := readGroupOf(ctx, t.AWS, t.NodeGroup)
	if err != nil {
		return seen, err
	}
	have := TagsOf(group)
	differing, dropped := t.Compare(&seen, "tags.", have), tagset.Tags{}
	for _, key := range differing.Drop {
		dropped[key] = have[key]
	}
	if group == nil && len(t.Set) > 0 {
		seen.Wait.Reason = "the node group has no Auto Scaling group yet"
	} else if group != nil {
		// Dropping goes first, to stay within the limit on their number.
		setting, dropping := retag(t.AWS, group, differing.Set, dropped, func(key string) bool { return slices.Contains(t.ForInstances, key) })
		seen.Writes = slices.Concat(dropping, setting)
	}
	return seen, nil
}
