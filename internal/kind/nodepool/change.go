package nodepool

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/prelaunch"
	"github.com/fitout-eks/fitout/internal/plan"
)

// changeClass is the least that gets a group to its wanted shape. A later one is graver.
type changeClass int

const (
	noChange changeClass = iota
	inPlace
	rolling
	replacement
	firstGroup
)

// change is how the pool gets to its wanted shape.
type change struct {
	*request
	pool *pool
	// want is empty for a removal.
	want  *wantedShape
	class changeClass
	// reasons say why the change is of its class.
	reasons []string
	// target names the group that is to stay. A removal has none.
	target string
	// move is nil unless pods have to be moved, or nodes uncordoned.
	move *move
	// guarded says that Fitout guards the group's rolling update, or takes down the guard of an earlier one.
	guarded bool
	// rollsAgain says that some nodes are not of the group's version.
	rollsAgain bool
	// whyNotReplaced says why a change that restarts nodes is not made with a new group.
	whyNotReplaced string
}

// move names the groups between which pods go. In a removal there is none to go to, and there may be pools of Karpenter's.
type move struct {
	from  []string
	to    string
	pools prelaunch.Pools
}

// The pins of a move. The groups that it leaves are gone before its run ends, so the run cannot work them out.
const (
	fromPin = "pods leave"
	toPin   = "pods go to"
)

// pinnedMove is nil outside a run, and for a plan that moves nothing.
func pinnedMove(in kind.Input) *move {
	from, isPinned := in.Pins[fromPin]
	if !isPinned || !in.Run.InProgress() {
		return nil
	}
	return &move{from: strings.Fields(from), to: in.Pins[toPin], pools: prelaunch.Pinned(in)}
}

// removal is the change that empties all the pool's groups.
func removal(r *request, p *pool, f *facts) *change {
	c := &change{request: r, pool: p, want: &wantedShape{}, move: pinnedMove(r.Input)}
	if c.move == nil && (len(p.groups) > 0 || hasHoldsLeft(r, p, f)) {
		c.move = &move{from: p.groupNames()}
	}
	return c
}

// completeChange finishes the wanted shape, and names the group that stays and those that the pods leave.
func completeChange(c *change, f *facts) {
	switch {
	case c.makesGroup():
		completeNewGroup(c, f)
	case c.changesTemplate():
		completeTemplate(c.request, &c.want.template)
	}
	switch {
	case c.move != nil:
		c.target = c.move.to
	case c.class == replacement:
		c.target = successorName(c.spec.NodeGroup, c.pool.base, c.want.shape)
	case c.pool.base != nil:
		c.target = c.pool.base.name
	default:
		c.target = c.spec.NodeGroup
	}
	// A target that is held was being left by a run that was given up, and its nodes are cordoned.
	others, target := lo.Without(c.pool.groupNames(), c.target), c.pool.group(c.target)
	if c.move == nil && (len(others) > 0 || target != nil && target.isHeld() || hasHoldsLeft(c.request, c.pool, f)) {
		c.move = &move{from: others, to: c.target}
	}
}

// completeNewGroup makes the wanted shape one that EKS would create.
func completeNewGroup(c *change, f *facts) {
	if version := c.KubernetesVersion(); c.needsClusterVersion() {
		if c.spec.Version != "" {
			c.Report(plan.Blocker("version_unsupported", "kubernetes_version", "A new group must have the cluster's Kubernetes, which is %s.", version).
				WithRemedy("Give that version, or leave the field out."))
			return
		}
		c.Report(plan.Warning("version_raised", "kubernetes_version",
			"The nodes go from Kubernetes %s to %s, since a new group must have the cluster's version.", c.want.Version, version).
			WithRemedy("Make sure that the workloads are ready for that."))
		c.want.Version = version
		chooseAMIRelease(c.request, c.pool, &c.want.shape, f)
	}
	completeTemplate(c.request, &c.want.template)
	if c.class == replacement {
		carryOverAccess(c.request, c.pool.base, f.oldInstances, &c.want.template)
	}
}

const maxGroupName = 63

// successorName follows from the old group and the new one's shape, so a later request for the same goes on with a group
// that an earlier one made. What users have depends on it: never change it.
func successorName(pool string, old *nodeGroup, want shape) string {
	sum := sha256.Sum256(fmt.Append(nil, aws.ToString(old.NodegroupArn), map[string]string(want.ImmutableFields()), want.AMIRelease, want.template.Digest()))
	return kind.WithSuffix(pool, fmt.Sprintf("-%.3x", sum), maxGroupName)
}

func (c *change) makesGroup() bool { return c.class >= replacement }

// restartsNodes is also true for a removal.
func (c *change) restartsNodes() bool { return c.class == rolling || c.move != nil }

// changesTemplate needs a base, as does changesRole.
func (c *change) changesTemplate() bool {
	current := c.pool.base.template
	return !c.spec.KeepTemplate && (current == nil || current.Content.Digest() != c.want.template.Digest())
}

func (c *change) changesRole() bool { return c.pool.base.roleARN() != c.want.RoleARN }

func (c *change) hasClusterVersion() bool {
	return c.want.hasCustomAMI() || c.want.Version == c.KubernetesVersion()
}

// needsClusterVersion tells that a new group would have another Kubernetes version than the cluster, which EKS refuses.
func (c *change) needsClusterVersion() bool { return c.makesGroup() && !c.hasClusterVersion() }

// startSize is the size that a new group starts with: that of the largest old group, so that the pods find the same room.
func (c *change) startSize() int32 {
	size := aws.ToInt32(c.spec.DesiredSize)
	if c.pool.base == nil && c.spec.DesiredSize == nil {
		size = 2
	}
	for _, group := range c.pool.groups {
		size = max(size, group.size())
	}
	return min(max(size, c.want.Min), c.want.Max)
}

// sizeAfterwards is that of the group that stays. One that exists keeps its own.
func (c *change) sizeAfterwards() int32 {
	if c.makesGroup() {
		return c.startSize()
	}
	return max(c.pool.base.size(), c.want.Min)
}

// extraNodes is how many nodes run at the peak beyond those that there are. The network may be nil.
func (c *change) extraNodes(network *launch.Facts) int32 {
	if c.class != rolling {
		return c.startSize()
	}
	atOnce := int32(1)
	switch config := lo.FromPtr(c.pool.base.UpdateConfig); {
	case c.terminatesFirst():
		return 0
	case config.MaxUnavailablePercentage != nil:
		atOnce = (c.pool.base.size()*aws.ToInt32(config.MaxUnavailablePercentage) + 99) / 100
	case config.MaxUnavailable != nil:
		atOnce = *config.MaxUnavailable
	}
	zones := len(c.want.Subnets)
	if network != nil {
		zones = len(network.Zones(c.want.Subnets))
	}
	return max(2*int32(zones), atOnce)
}

// terminatesFirst tells that EKS would end each node before it launches the next.
func (c *change) terminatesFirst() bool {
	return c.class == rolling && lo.FromPtr(c.pool.base.UpdateConfig).UpdateStrategy == ekstypes.NodegroupUpdateStrategiesMinimal
}
