package compat

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Changes gives the changes of a route, and reports what stands in its way. Ask sets the version in a spec.
func (a Addon) Changes(u *kind.Upgrade, route Route, offer kind.Offer, ask func(offer kind.Offer, version string)) (changes []Change) {
	a.report(u, route)
	asking := func(version string) func(kind.Offer) { return func(offer kind.Offer) { ask(offer, version) } }
	for _, move := range route.Moves {
		// Its owner is asked for no more than the control plane needs.
		if move.Stage != plan.StageCatchUp || MayRequest(u, offer) || !lists(a.To, a.Version) || len(route.Moves) == 1 {
			changes = append(changes, Change{Stage: move.Stage, Offer: offer, Edit: asking(move.Asked), Pins: move.Pins, Wait: a.wait(u, move)})
		}
	}
	for _, version := range route.Abort {
		changes = append(changes, Change{OnAbort: true, Offer: offer, Edit: asking(version)})
	}
	return changes
}

func (a Addon) wait(u *kind.Upgrade, move Move) plan.Finding {
	finding := plan.Warning("addon_unsupported", a.Name,
		"The add-on %s is at %s, which EKS does not list for Kubernetes %s, so its owner has to bring it to %s %s.", a.Name, a.Version, u.To, move.Version, When(u, move.Stage))
	if a.FollowsKubernetes {
		finding = plan.Warning("addon_outdated", a.Name,
			"The add-on %s is at %s, and its owner has to bring it to %s %s.", a.Name, a.Version, move.Version, When(u, move.Stage))
	}
	return finding.WithRemedy("Change its version where it is managed. In Terraform that is addon_version.")
}

func (a Addon) report(u *kind.Upgrade, route Route) {
	older := lo.Ternary(u.Rollback, u.To, u.From)
	switch {
	case route.NoVersion:
		whom := lo.Ternary(a.From.Marketplace == nil, "AWS", "its seller in AWS Marketplace")
		Block(u, plan.Blocker(Unsupported, a.Name, "EKS lists no version of the add-on %s for Kubernetes %s.", a.Name, u.To).
			WithRemedy("Wait until %s publishes one, or remove the add-on.", whom))
	case !route.NeedsForce:
	case u.Rollback || len(route.Moves) == 0:
		u.RollbackNeeds = append(u.RollbackNeeds,
			fmt.Sprintf("The add-on %s is at %s, and cannot go back to a version for Kubernetes %s before the control plane has.", a.Name, a.Version, older))
	default:
		u.Advise(kind.Offer{}, plan.Warning("addon_no_rollback", a.Name,
			"No version of the add-on %s that it can move to suits both Kubernetes %s and %s. Once it has moved, a rollback may need force.", a.Name, u.From, u.To).
			WithRemedy("Use the soak to decide: it moves only after that."))
	}
}
