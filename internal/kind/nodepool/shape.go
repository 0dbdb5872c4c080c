package nodepool

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const defaultInstanceType = "t3.medium"

// shape is all the settings of a group and of its launch template, beside its name and its present size.
type shape struct {
	eks.GroupSettings
	template ec2.Content
}

func (s shape) family() family     { return traitsOf(s.AMIType).family }
func (s shape) isWindows() bool    { return s.family() == windows }
func (s shape) hasCustomAMI() bool { return s.AMIType == ekstypes.AMITypesCustom }

// wantedShape is the shape that the pool should have, with what was chosen on the way.
type wantedShape struct {
	shape
	// disk is the main one in the template. It is nil where the template is kept.
	disk *ec2types.LaunchTemplateEbsBlockDeviceRequest
	// subnets and securityGroups are empty where the pool keeps what its group has.
	subnets, securityGroups launch.Choice
}

// oldShape is the base's in the form that a group of Fitout's would have it, or else the saved one, or else EKS's defaults.
func oldShape(s spec, base *nodeGroup, saved *savedShape) shape {
	if base == nil && saved != nil {
		return shape{saved.Settings, saved.Template}
	}
	if base == nil {
		return shape{GroupSettings: eks.GroupSettings{
			InstanceTypes: []string{defaultInstanceType}, CapacityType: ekstypes.CapacityTypesOnDemand,
			Min: min(1, lo.FromPtrOr(s.DesiredSize, 1)), Max: max(2, aws.ToInt32(s.DesiredSize), aws.ToInt32(s.MinSize)),
		}}
	}
	old := shape{GroupSettings: eks.SettingsOf(base.Nodegroup)}
	if base.template != nil {
		old.template = base.template.Content
	} else if saved != nil {
		old.template = saved.Template
	}
	if len(old.InstanceTypes) == 0 {
		old.InstanceTypes = []string{cmp.Or(string(old.template.InstanceType), defaultInstanceType)}
	}
	return old
}

// chooseSettings lays the spec over the old shape, as far as the group's own settings, its role and its AMI go.
func chooseSettings(r *request, p *pool, f *facts) *wantedShape {
	s, old := r.spec, p.old
	want := &wantedShape{shape: shape{old.GroupSettings, old.template.Clone()}}
	want.InstanceTypes = wantedInstanceTypes(s, old)
	if len(s.Subnets) > 0 {
		want.Subnets = sortedSet(s.Subnets)
	}
	want.CapacityType = cmp.Or(s.CapacityType, old.CapacityType)
	want.Min, want.Max = lo.FromPtrOr(s.MinSize, old.Min), lo.FromPtrOr(s.MaxSize, old.Max)
	if want.Min > want.Max {
		r.Report(plan.Blocker("sizes_conflict", "min_size", "The group would have a min_size of %d and a max_size of %d.", want.Min, want.Max).
			WithRemedy("Give both."))
	}
	want.Labels = mergeEntries(old.Labels.Set, r.last.Labels, s.Labels, func(key string) bool { return slices.Contains(s.RemoveLabels, key) })
	want.Tags = mergeEntries(old.Tags.Set, r.last.Tags, s.Tags, removesNone)
	want.Taints = mergeEntries(old.Taints.Set, r.last.taints(), s.taints(), func(name string) bool {
		key, _, _ := strings.Cut(name, ":")
		return slices.Contains(s.RemoveTaints, key)
	})
	want.RoleARN = chooseRole(r, old.RoleARN)
	chooseAMI(r, old, &want.shape, f.instanceTypes)
	return want
}

func chooseTemplateAndNetwork(r *request, p *pool, want *wantedShape, f *facts) {
	if !r.spec.KeepTemplate {
		chooseTemplate(r, p.old, &want.shape)
		chooseDisks(r.spec.Disk, p, want, f)
	}
	networkChooser{request: r, pool: p, want: want, network: f.network}.choose()
}

func wantedInstanceTypes(s spec, old shape) []string {
	return lo.CoalesceSliceOrEmpty(s.InstanceTypes, old.InstanceTypes)
}

// mergeEntries lays a spec's labels, taints or tags over the old ones. It drops an old entry that the last spec had and this one
// has not, or that this one removes.
func mergeEntries(old, last, given map[string]string, removes func(key string) bool) eks.Entries {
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

func removesNone(string) bool { return false }

func sortedSet(lists ...[]string) []string { return sets.List(sets.New(slices.Concat(lists...)...)) }
