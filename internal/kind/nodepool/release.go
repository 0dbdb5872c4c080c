package nodepool

import (
	"cmp"
	"regexp"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// successorSuffix is what successorName adds to the name of the pool's first group.
var successorSuffix = regexp.MustCompile(`-[0-9a-f]{6}$`)

// groupsThatMayBeHeld names the groups on record and the pool's first, which is not on record if a takeover of it was cancelled.
func groupsThatMayBeHeld(in kind.Input) []string {
	names := []string{cmp.Or(parseSpec(in.LastSpec).NodeGroup, in.Name)}
	for _, recorded := range recordedGroups(in) {
		names = append(names, recorded, successorSuffix.ReplaceAllString(recorded, "")) // There is no last spec until a request has succeeded.
	}
	return sortedSet(names)
}

// checkRelease refuses to let go of a pool whose replacement or update is half done.
func checkRelease(in kind.Input, groups []*nodeGroup) (findings []plan.Finding) {
	for _, group := range groups {
		if (group.isUnowned() || plan.OwnerOf(group.Tags) == in.Owner) && group.isHeld() {
			findings = append(findings, plan.Blocker("replacement_unfinished", group.name,
				"The replacement of %s was given up, and a release would leave that group cordoned and hidden from the autoscaler.", group.name).
				WithRemedy("Apply the pool again first. Let that finish, or abort it to go back."))
		}
	}
	if len(findings) == 0 && in.Unfinished {
		return one(plan.Blocker("replacement_unfinished", in.Name, "An update of the pool was given up, and a release would leave it half done.").
			WithRemedy("Apply the pool again first."))
	}
	return findings
}
