package nodepool

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// shape is all that a group is, beside its name and its size.
type shape struct {
	eks.GroupSettings
	template ec2.Content
}

// oldShape is the base's, in the form that a group of Fitout's would have it, or else EKS's defaults.
func (d *design) oldShape() shape {
	if d.base == nil && d.memory != nil {
		return shape{d.memory.Settings, d.memory.Template.Clone()}
	} else if d.base == nil {
		s := d.spec
		size := max(aws.ToInt32(s.DesiredSize), aws.ToInt32(s.MinSize))
		return shape{GroupSettings: eks.GroupSettings{
			InstanceTypes: []string{"t3.medium"}, CapacityType: ekstypes.CapacityTypesOnDemand,
			Min: min(1, *cmp.Or(s.DesiredSize, aws.Int32(1))), Max: max(2, size),
		}}
	}
	old := shape{GroupSettings: eks.SettingsOf(d.base.Nodegroup)}
	if d.base.template != nil {
		old.template = d.base.template.Content.Clone()
	} else if d.memory != nil {
		old.template = d.memory.Template.Clone()
	}
	if len(old.InstanceTypes) == 0 {
		old.InstanceTypes = []string{cmp.Or(string(old.template.InstanceType), "t3.medium")}
	}
	return old
}

// chooseShape lays the spec over the old shape.
func (d *design) chooseShape(ctx context.Context) error {
	s, old := d.spec, d.oldShape()
	d.want = d.oldShape()
	want := &d.want
	if len(s.InstanceTypes) > 0 {
		want.InstanceTypes = s.InstanceTypes
	}
	if len(s.Subnets) > 0 {
		want.Subnets = sets.List(sets.New(s.Subnets...))
	}
	want.CapacityType, want.Min, want.Max = cmp.Or(s.CapacityType, old.CapacityType), *cmp.Or(s.MinSize, &old.Min), *cmp.Or(s.MaxSize, &old.Max)
	if want.Min > want.Max {
		d.Report(plan.Blocker("sizes_conflict", "min_size", "The group would have a min_size of %d and a max_size of %d.", want.Min, want.Max).WithRemedy("Give both."))
	}
	want.Labels = layOver(old.Labels.Set, d.last.Labels, s.Labels, func(key string) bool { return slices.Contains(s.RemoveLabels, key) })
	want.Tags = layOver(old.Tags.Set, d.last.Tags, s.Tags, func(string) bool { return false })
	want.Taints = layOver(old.Taints.Set, d.last.taints(), s.taints(), func(name string) bool {
		key, _, _ := strings.Cut(name, ":")
		return slices.Contains(s.RemoveTaints, key)
	})
	d.chooseRole()
	if err := d.chooseImage(ctx, old); err != nil || d.Blocked() {
		return err
	}
	if err := d.chooseTemplate(ctx, old); err != nil {
		return err
	}
	return d.chooseNetwork(ctx, old)
}

// layOver drops an old entry that the last spec had and this one has not, or that this one removes.
func layOver(old, last, given map[string]string, removes func(key string) bool) eks.Entries {
	entries := eks.Entries{Set: tagset.Merge(old, given)}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		_, had := last[key]
		if _, has := given[key]; !has && (had || removes(key)) {
			delete(entries.Set, key)
			entries.Drop = append(entries.Drop, key)
		}
	}
	return entries
}

func (d *design) chooseImage(ctx context.Context, old shape) (err error) {
	s, want := d.spec, &d.want
	if s.ImageID != nil {
		want.template.ImageId = lo.EmptyableToPtr(*s.ImageID)
	}
	if want.template.ImageId != nil || s.ImageID == nil && old.AMIType == ekstypes.AMITypesCustom {
		want.AMIType, want.Version, want.Release = ekstypes.AMITypesCustom, "", ""
		if s.namesStockImage() || want.template.ImageId == nil {
			d.Report(plan.Blocker("custom_image", "image_id", "The group has a custom image, for which EKS takes no family, release or version.").
				WithRemedy(`Name a newer image in image_id. To go to one of EKS's, set image_id to "" and give user_data that suits it.`))
		}
		return nil
	}
	if want.AMIType, err = d.chooseAMIType(ctx, old.AMIType); err != nil {
		return err
	}
	want.Version = cmp.Or(s.Version, old.Version, d.KubernetesVersion())
	return nil
}
