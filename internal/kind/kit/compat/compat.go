// Package compat takes add-ons and controllers through a cluster's upgrade, and back: to which version, in which stage, and by whom.
package compat

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// Unsupported is the code for a version that does not run on a minor. A waiver lifts its blocker, and its wait.
const Unsupported = "controller_unsupported"

// Change is one that a hop needs of an add-on or a controller.
type Change struct {
	Stage plan.Stage
	// OnAbort lists it for an abort, in place of a stage.
	OnAbort bool
	// Offer is the request that would leave things as they are, and Edit makes the change to it.
	Offer kind.Offer
	Edit  func(kind.Offer)
	// Pins bind its request to choices that the spec leaves open.
	Pins plan.Pins
	// Wait tells the owner what to do, where Fitout may not.
	Wait plan.Finding
}

// MayRequest tells whether a request is the upgrade's to make.
func MayRequest(u *kind.Upgrade, offer kind.Offer) bool {
	return offer.Spec != nil && (!offer.Adopt || u.Options.Adopt)
}

// Plan gives an enablement one request in each stage that changes it, after an adoption if it takes one. The rest is waited for.
func Plan(u *kind.Upgrade, changes ...Change) {
	ours, theirs := lo.FilterReject(changes, func(change Change, _ int) bool { return MayRequest(u, change.Offer) })
	for _, own := range lo.PartitionBy(ours, func(change Change) string { return change.Offer.Name }) {
		request(u, own)
	}
	for _, change := range theirs {
		if change.OnAbort {
			continue
		}
		ready := clone(change.Offer)
		if ready.Spec != nil && u.VersionAt(change.Stage) == u.KubernetesVersion() { // EKS would refuse a later stage's version now.
			change.Edit(ready)
		}
		Await(u, change.Stage, ready, change.Wait)
	}
}

func request(u *kind.Upgrade, changes []Change) {
	offer := clone(changes[0].Offer)
	if offer.Adopt {
		u.Request(plan.StageAdopt, offer)
		offer.Adopt = false
	}
	for _, stage := range u.Stages() {
		due := lo.Filter(changes, func(change Change, _ int) bool { return change.Stage == stage })
		staged := offer
		for _, change := range due {
			change.Edit(staged)
			staged.Pins = lo.Assign(staged.Pins, change.Pins)
		}
		if len(due) > 0 {
			u.Request(stage, staged)
		}
	}
	for _, change := range changes {
		if change.OnAbort {
			back := clone(offer)
			change.Edit(back)
			u.OnAbort(back)
		}
	}
}

func clone(offer kind.Offer) kind.Offer {
	text, _ := json.Marshal(offer.Spec) // Plain data always encodes, and decodes again.
	offer.Spec = nil
	_ = json.Unmarshal(text, &offer.Spec)
	return offer
}

// Await has a stage wait for an owner, unless that is waived.
func Await(u *kind.Upgrade, stage plan.Stage, offer kind.Offer, warning plan.Finding) {
	if offer.Adopt {
		warning.Remedy += " Or give the upgrade adopt, to have Fitout take it over."
	}
	switch {
	case warning.Code != Unsupported:
		u.Await(stage, offer, warning)
	case IsWaived(u, warning):
		u.Advise(offer, warning.Waivable(u.Options.Waivers))
	default:
		u.Await(stage, offer, warning.Waivable(nil))
	}
}

// IsWaived tells whether the upgrade has a waiver of a finding.
func IsWaived(u *kind.Upgrade, finding plan.Finding) bool {
	return slices.ContainsFunc(u.Options.Waivers, func(waiver plan.Waiver) bool { return waiver.Matches(finding) })
}

// Block reports a blocker that can be waived.
func Block(u *kind.Upgrade, blocker plan.Finding) {
	u.Advise(kind.Offer{}, blocker.Waivable(u.Options.Waivers))
}

// WasRead is CheckRan for a read that says what the upgrade has to change. Without it there is no plan.
func WasRead(u *kind.Upgrade, object, about string, err error) bool {
	if err == nil || u.Underway {
		return u.CheckRan(object, about, err)
	}
	failure := resource.Explain(err)
	u.Advise(kind.Offer{},
		plan.Blocker(lo.Ternary(failure.Denied, "access_denied", "check_failed"), object, "Fitout could not read %s: %s", about, english.Sentence(failure.Message)).
			WithRemedy("%s", cmp.Or(failure.Remedy, "Try again.")))
	return false
}

// PassWaivers puts those of the upgrade's waivers that a request needs into its spec.
func PassWaivers(u *kind.Upgrade, offer kind.Offer, needs func(plan.Waiver) bool) {
	for _, waiver := range u.Options.Waivers {
		given, _ := offer.Spec["waivers"].([]any)
		isGiven := slices.ContainsFunc(given, func(item any) bool {
			fields, _ := item.(map[string]any)
			return fields["code"] == waiver.Code && fields["object"] == waiver.Object
		})
		if needs(waiver) && !isGiven {
			offer.Set("waivers", append(given, map[string]any{"code": waiver.Code, "object": waiver.Object, "reason": waiver.Reason}))
		}
	}
}

// Approved lists the specs that the upgrade has given an enablement's abort.
func Approved(u *kind.Upgrade, name string) []json.RawMessage {
	return lo.FilterMap(u.Approved, func(request plan.Proposal, _ int) (json.RawMessage, bool) {
		return request.Spec, request.Kind == u.KindName && request.Name == name
	})
}

// Before is the stage in which a controller gets a version that suits both minors.
func Before(hop plan.Hop) plan.Stage {
	return lo.Ternary(hop.Rollback, plan.StageAddons, plan.StagePrepare)
}

// When completes a sentence on what an owner has to do in a stage.
func When(u *kind.Upgrade, stage plan.Stage) string {
	if u.Compare(stage, plan.StageControlPlane) < 0 {
		return "before the control plane moves"
	}
	return "once the control plane has moved"
}

// Nearest is the newest patch of the suitable minor that is nearest to a running version. It goes down only where it cannot go up.
func Nearest(newestFirst []string, running kit.Version, suits func(kit.Version) bool) (nearest string) {
	for _, text := range newestFirst {
		version := kit.Version(text)
		if suits(version) && (nearest == "" || !version.Minor().Before(running.Minor()) && version.Minor() != kit.Version(nearest).Minor()) {
			nearest = text
		}
	}
	return nearest
}

// Unknown is the warning for a version of which nobody says whether it runs on the hop's target.
func Unknown(u *kind.Upgrade, object, subject, why string) {
	u.Advise(kind.Offer{}, plan.Warning("controller_support_unknown", object, "Whether %s runs on Kubernetes %s is unknown: %s.", subject, u.To, why).
		WithRemedy("Read its release notes, and try it on a cluster that matters less first."))
}
