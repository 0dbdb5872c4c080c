package nodepool

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const nodeTemplate = autoscaling.AutoscalerTagPrefix + "node-template/"

// scalingTags describe a future node to the autoscaler, for scaling from zero, and keep what people put on the old group.
func (d *design) scalingTags() autoscaling.Tags {
	wanted := autoscaling.Tags{AWS: d.AWS, NodeGroup: d.target, ForInstances: slices.Collect(maps.Keys(d.spec.Tags))}
	old := tagset.Tags{}
	if d.base != nil && d.base.scaling != nil {
		for _, tag := range d.base.scaling.Tags {
			if key := aws.ToString(tag.Key); !d.isEKSTag(key) {
				if old[key] = aws.ToString(tag.Value); aws.ToBool(tag.PropagateAtLaunch) {
					wanted.ForInstances = append(wanted.ForInstances, key)
				}
			}
		}
	}
	given := tagset.Merge(d.spec.Tags)
	for key, value := range d.want.Labels.Set {
		given[nodeTemplate+"label/"+key] = value
	}
	for _, name := range slices.Sorted(maps.Keys(d.want.Taints.Set)) {
		key, effect, _ := strings.Cut(name, ":")
		given[nodeTemplate+"taint/"+key] = d.want.Taints.Set[name] + ":" + effect
	}
	if d.disk != nil && d.disk.VolumeSize != nil {
		given[nodeTemplate+"resources/ephemeral-storage"] = fmt.Sprintf("%dGi", *d.disk.VolumeSize)
	}
	wanted.Entries = layOver(tagset.Ordinary(old), d.last.Tags, given, func(tag string) bool {
		label, isLabel := strings.CutPrefix(tag, nodeTemplate+"label/")
		key, isTaint := strings.CutPrefix(tag, nodeTemplate+"taint/")
		_, hadLabel := d.last.Labels[label]
		return isLabel && (hadLabel || slices.Contains(d.spec.RemoveLabels, label)) ||
			isTaint && (slices.Contains(d.spec.RemoveTaints, key) || slices.ContainsFunc(d.last.Taints, func(t taint) bool { return t.Key == key }))
	})
	if len(wanted.Set) > maxScalingTags {
		d.Report(plan.Blocker("too_many_tags", "tags", "With one for each label and taint, the Auto Scaling group would have %d tags, and there is room for %d.", len(wanted.Set), maxScalingTags).
			WithRemedy("Give fewer tags, labels or taints."))
	}
	return wanted
}

// maxScalingTags is what the limit of 50 leaves beside EKS's five and the two of a hold.
const maxScalingTags = 43

func (d *design) isEKSTag(key string) bool {
	return strings.HasPrefix(key, "eks:") ||
		slices.Contains([]string{"kubernetes.io/cluster/" + d.AWS.Cluster, autoscaling.AutoscalerTagPrefix + d.AWS.Cluster, autoscaling.AutoscalerTagPrefix + "enabled"}, key)
}
