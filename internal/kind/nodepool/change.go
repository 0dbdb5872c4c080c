package nodepool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// change is the least that gets a group to its wanted shape.
type change int

const (
	noChange change = iota
	inPlace
	rolling
	replacement
	firstGroup
)

const maxGroupName = 63

// The pins of a move. The groups that it leaves are gone before its run ends, so the run cannot work them out.
const (
	fromPin = "pods leave"
	toPin   = "pods go to"
)

// These pin what a move may do beyond the ordinary.
const (
	disruptsPin = "disrupts"
	growsPin    = "adds nodes"
)

// move names the groups between which pods go. In a removal there is none to go to.
type move struct {
	from []string
	to   string
}

// pinnedMove is nil outside a run, and for a plan that moves nothing.
func (d *design) pinnedMove() *move {
	from, pinned := d.Pins[fromPin]
	if !pinned || !d.Run.InProgress() {
		return nil
	}
	return &move{from: strings.Fields(from), to: d.Pins[toPin]}
}

func (d *design) chooseChange(ctx context.Context) error {
	if d.want.AMIType != ekstypes.AMITypesCustom {
		if err := d.chooseRelease(ctx, &d.want); err != nil || d.Blocked() {
			return err
		}
	}
	d.change, d.reasons = d.classify()
	if d.move = d.pinnedMove(); d.move != nil && d.base != nil && d.base.name != d.move.to {
		d.change = replacement
	}
	if err := d.chooseStrategy(ctx); err != nil {
		return err
	}
	if d.checkKeepsGroup(); d.Blocked() {
		return nil
	}
	switch {
	case d.change >= replacement:
		if err := d.shapeNewGroup(ctx); err != nil || d.Blocked() {
			return err
		}
	case d.templateChanges():
		d.completeTemplate()
	}

	switch {
	case d.move != nil:
		d.target = d.move.to
	case d.change == replacement:
		d.target = d.successorName()
	case d.base != nil:
		d.target = d.base.name
	default:
		d.target = d.spec.NodeGroup
	}
	others := slices.DeleteFunc(namesOf(d.members), func(name string) bool { return name == d.target })
	// A group that is held was being left by a run that was given up, and its nodes are cordoned.
	if target := d.member(d.target); d.move == nil && (len(others) > 0 || target != nil && autoscaling.IsHeld(target.scaling)) {
		d.move = &move{from: others, to: d.target}
	}
	return nil
}

// checkKeepsGroup refuses a new group to a request that wants the present one.
func (d *design) checkKeepsGroup() {
	why := cmp.Or(strings.Join(d.reasons, ", and "), "the cluster has no working group of that name")
	switch key := (eks.NodeGroup{Name: d.spec.NodeGroup}).Key(); {
	case d.spec.KeepTemplate && d.change >= replacement:
		d.Report(plan.Blocker("template_kept", d.spec.NodeGroup, "This takes a new group, with a launch template of Fitout's, since %s.", why).
			WithRemedy("Give the spec what the group has now, or leave keep_launch_template out."))
	case d.Adopt && d.change == replacement && plan.OwnerOf(d.base.Tags) != d.Owner:
		d.Report(plan.WouldReplace(key, why, "Set keep_launch_template to true, and give the spec only what the group has now. To refresh it at once, leave `adopt` out."))
	}
}

func (d *design) templateChanges() bool {
	return !d.spec.KeepTemplate && (d.base.template == nil || d.base.template.Content.Digest() != d.want.template.Digest())
}

func (d *design) firstGroupFailed() bool {
	return d.base != nil && d.base.Status == ekstypes.NodegroupStatusCreateFailed && d.hasOwnTemplate(d.base) && len(d.members) == 1
}

// startsAfresh tells whether the pool has never had a group that worked.
func (d *design) startsAfresh() bool {
	return d.base == nil && d.memory == nil || d.firstGroupFailed() && d.LastSpec == nil
}

// classify gives the reasons for the gravest class that applies.
func (d *design) classify() (change, []string) {
	if d.base == nil || d.firstGroupFailed() {
		return firstGroup, nil
	}
	old, want, reasons := d.oldShape(), d.want, map[change][]string{}
	because := func(class change, holds bool, format string, args ...any) {
		if holds {
			reasons[class] = append(reasons[class], fmt.Sprintf(format, args...))
		}
	}
	for _, differing := range plan.Diff(old.Fixed(), want.Fixed()) {
		because(replacement, true, "EKS cannot change a group's %s", differing.Field)
	}
	switch {
	case d.memory != nil:
		because(replacement, true, "its launch template has been deleted, and it cannot gain another")
	case d.base.template == nil:
		because(replacement, d.templateChanges(), "the group has no launch template, and cannot gain one")
	case !d.hasOwnTemplate(d.base):
		because(replacement, d.templateChanges(), "its launch template has to change, and is not Fitout's")
	default:
		because(rolling, d.templateChanges(), "the launch template changes")
	}
	because(replacement, d.base.Status == ekstypes.NodegroupStatusCreateFailed, "the group failed to start")
	because(replacement, old.AMIType == want.AMIType && old.Version == want.Version && isOlder(want.Release, old.Release), "EKS cannot go back to an older release")
	for _, name := range slices.Sorted(maps.Keys(want.Taints.Set)) {
		value, had := old.Taints.Set[name]
		because(replacement, strings.HasSuffix(name, ":NoExecute") && (!had || value != want.Taints.Set[name]), "the taint %s would throw pods off running nodes all at once", name)
	}
	because(rolling, old.Version != want.Version, "Kubernetes goes from %s to %s", old.Version, want.Version)
	because(rolling, old.Release != want.Release, "the image goes from %s to %s", old.Release, want.Release)
	because(inPlace, old.Min != want.Min || old.Max != want.Max, "the sizes change")
	because(inPlace, !maps.Equal(old.Labels.Set, want.Labels.Set), "the labels change")
	because(inPlace, !maps.Equal(old.Taints.Set, want.Taints.Set), "the taints change")
	because(inPlace, !maps.Equal(old.Tags.Set, want.Tags.Set), "the tags change")

	for class := replacement; class > noChange; class-- {
		if class < replacement && len(reasons[class]) > 0 && d.spec.Strategy == byReplacement {
			return replacement, append(reasons[class], "the spec asks for a new group")
		} else if len(reasons[class]) > 0 {
			return class, reasons[class]
		}
	}
	return noChange, nil
}

// shapeNewGroup makes the wanted shape one that EKS would create.
func (d *design) shapeNewGroup(ctx context.Context) error {
	if want := &d.want; want.AMIType != ekstypes.AMITypesCustom && want.Version != d.KubernetesVersion() {
		if d.spec.Version != "" {
			d.Report(plan.Blocker("version_unsupported", "kubernetes_version", "A new group must have the cluster's Kubernetes, which is %s.", d.KubernetesVersion()).
				WithRemedy("Give that version, or leave the field out."))
			return nil
		}
		d.Report(plan.Warning("version_raised", "kubernetes_version", "The nodes go from Kubernetes %s to %s, since a new group must have the cluster's version.", want.Version, d.KubernetesVersion()).
			WithRemedy("Make sure that the workloads are ready for that."))
		want.Version = d.KubernetesVersion()
		if err := d.chooseRelease(ctx, want); err != nil {
			return err
		}
	}
	d.completeTemplate()
	if d.change == replacement {
		return d.keepAccess(ctx)
	}
	return nil
}

// successorName follows from the old group and the new one's shape, so a later request for the same goes on with a group
// that an earlier one made. What users have depends on it: never change it.
func (d *design) successorName() string {
	sum := sha256.Sum256(fmt.Append(nil, aws.ToString(d.base.NodegroupArn), map[string]string(d.want.Fixed()), d.want.Release, d.want.template.Digest()))
	return kind.WithSuffix(d.spec.NodeGroup, fmt.Sprintf("-%.3x", sum), maxGroupName)
}

func (d *design) chooseRemoval(context.Context) error {
	if d.move = d.pinnedMove(); d.move == nil && len(d.members) > 0 {
		d.move = &move{from: namesOf(d.members)}
	}
	return nil
}

// startSize is that of the largest old group as it is now, so that the pods find the same room.
func (d *design) startSize() int32 {
	size := aws.ToInt32(d.spec.DesiredSize)
	if d.base == nil && d.spec.DesiredSize == nil {
		size = 2
	}
	for _, m := range d.members {
		size = max(size, m.size())
	}
	return min(max(size, d.want.Min), d.want.Max)
}

// sizeAfterwards is that of the group that stays. One that exists keeps its own.
func (d *design) sizeAfterwards() int32 {
	if d.change >= replacement {
		return d.startSize()
	}
	return max(d.base.size(), d.want.Min)
}
