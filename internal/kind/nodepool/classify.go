package nodepool

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
)

// classify starts a change, with the gravest class that any difference between the old and the wanted shape calls for.
func classify(r *request, p *pool, want *wantedShape, f *facts) *change {
	c := &change{request: r, pool: p, want: want, move: pinnedMove(r.Input), rollsAgain: needsSecondRoll(r, p, f)}
	if p.base == nil || p.firstGroupFailed {
		c.class = firstGroup
	} else {
		reasons := reasonsByClass(c)
		c.class = lo.Max(lo.Keys(reasons))
		c.reasons = reasons[c.class]
	}
	if (c.class == inPlace || c.class == rolling) && r.spec.Strategy == strategyReplace {
		c.class, c.reasons = replacement, append(c.reasons, "the spec asks for a new group")
	}
	if c.move != nil && p.base != nil && p.base.name != c.move.to { // The approved plan replaces the base.
		c.class = replacement
	}
	return c
}

func reasonsByClass(c *change) map[changeClass][]string {
	p, old, want, reasons := c.pool, c.pool.old, c.want, map[changeClass][]string{}
	because := func(class changeClass, holds bool, format string, args ...any) {
		if holds {
			reasons[class] = append(reasons[class], fmt.Sprintf(format, args...))
		}
	}
	for _, differing := range plan.Diff(old.ImmutableFields(), want.ImmutableFields()) {
		because(replacement, true, "EKS cannot change a group's %s", differing.Field)
	}
	switch {
	case p.saved != nil:
		because(replacement, true, "its launch template has been deleted, and it cannot gain another")
	case p.base.template == nil:
		because(replacement, c.changesTemplate(), "the group has no launch template, and cannot gain one")
	case !p.hasOwnTemplate:
		because(replacement, c.changesTemplate(), "its launch template has to change, and is not Fitout's")
	default:
		because(rolling, c.changesTemplate(), "the launch template changes")
	}
	because(replacement, p.base.Status == ekstypes.NodegroupStatusCreateFailed, "the group failed to start")
	isSameAMI := old.AMIType == want.AMIType && old.Version == want.Version
	because(replacement, isSameAMI && isOlder(want.AMIRelease, old.AMIRelease), "EKS cannot go back to an older release")
	for _, name := range slices.Sorted(maps.Keys(want.Taints.Set)) {
		value, had := old.Taints.Set[name]
		isNew := !had || value != want.Taints.Set[name]
		because(replacement, isNew && strings.HasSuffix(name, ":NoExecute"), "the taint %s would throw pods off running nodes all at once", name)
	}

	because(rolling, old.Version != want.Version, "Kubernetes goes from %s to %s", old.Version, want.Version)
	because(rolling, old.AMIRelease != want.AMIRelease, "the image goes from %s to %s", old.AMIRelease, want.AMIRelease)
	because(rolling, c.rollsAgain, "an update has left nodes of another version")

	because(inPlace, old.Min != want.Min || old.Max != want.Max, "the sizes change")
	because(inPlace, !maps.Equal(old.Labels.Set, want.Labels.Set), "the labels change")
	because(inPlace, !maps.Equal(old.Taints.Set, want.Taints.Set), "the taints change")
	because(inPlace, !maps.Equal(old.Tags.Set, want.Tags.Set), "the tags change")
	return reasons
}
