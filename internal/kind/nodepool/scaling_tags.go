package nodepool

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const (
	nodeTemplateTag = autoscaling.AutoscalerTagPrefix + "node-template/"
	labelTag        = nodeTemplateTag + "label/"
	taintTag        = nodeTemplateTag + "taint/"
	// maxScalingTags is what the limit of 50 leaves beside EKS's five and the two of a hold.
	maxScalingTags = 43
)

// scalingTags are the tags of the Auto Scaling group: the spec's, those that describe a node to the cluster autoscaler,
// and what people have put on the old group.
func scalingTags(c *change) autoscaling.Tags {
	wanted := autoscaling.Tags{AWS: c.AWS, NodeGroup: c.target, ForInstances: slices.Collect(maps.Keys(c.spec.Tags))}
	old := tagset.Tags{}
	if base := c.pool.base; base != nil && base.asg != nil {
		for _, tag := range base.asg.Tags {
			key := aws.ToString(tag.Key)
			if isEKSTag(c.AWS.Cluster, key) {
				continue
			}
			old[key] = aws.ToString(tag.Value)
			if aws.ToBool(tag.PropagateAtLaunch) {
				wanted.ForInstances = append(wanted.ForInstances, key)
			}
		}
	}
	given := tagset.Merge(c.spec.Tags, nodeTemplateTags(c.want))
	wanted.Entries = mergeEntries(tagset.Ordinary(old), c.last.Tags, given, func(tag string) bool { return describesRemoved(c.request, tag) })
	if len(wanted.Set) > maxScalingTags {
		c.Report(plan.Blocker("too_many_tags", "tags",
			"With one for each label and taint, the Auto Scaling group would have %d tags, and there is room for %d.", len(wanted.Set), maxScalingTags).
			WithRemedy("Give fewer tags, labels or taints."))
	}
	return wanted
}

// nodeTemplateTags describe a node to the cluster autoscaler, which needs them to scale a group up from zero.
func nodeTemplateTags(want *wantedShape) tagset.Tags {
	tags := tagset.Tags{}
	for key, value := range want.Labels.Set {
		tags[labelTag+key] = value
	}
	for _, name := range slices.Sorted(maps.Keys(want.Taints.Set)) {
		key, effect, _ := strings.Cut(name, ":")
		tags[taintTag+key] = want.Taints.Set[name] + ":" + effect
	}
	if want.disk != nil && want.disk.VolumeSize != nil {
		tags[nodeTemplateTag+"resources/ephemeral-storage"] = fmt.Sprintf("%dGi", *want.disk.VolumeSize)
	}
	return tags
}

// describesRemoved tells whether a tag is that of a label or a taint which the last spec had, or which this one removes.
func describesRemoved(r *request, tag string) bool {
	if key, isLabel := strings.CutPrefix(tag, labelTag); isLabel {
		return lo.HasKey(r.last.Labels, key) || slices.Contains(r.spec.RemoveLabels, key)
	}
	key, isTaint := strings.CutPrefix(tag, taintTag)
	return isTaint && (slices.Contains(r.spec.RemoveTaints, key) || slices.ContainsFunc(r.last.Taints, func(t taint) bool { return t.Key == key }))
}

func isEKSTag(cluster, key string) bool {
	const autoscaler = autoscaling.AutoscalerTagPrefix
	return strings.HasPrefix(key, "eks:") || slices.Contains([]string{"kubernetes.io/cluster/" + cluster, autoscaler + cluster, autoscaler + "enabled"}, key)
}
