package addon

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// planUpgrade says what a hop needs of each add-on, and of each self-managed copy.
func planUpgrade(u *kind.Upgrade, f upgradeFacts) {
	compat.WasRead(u, "add-ons", "the add-ons", f.listErr)
	u.CheckRan("add-ons", "for self-managed copies of kube-proxy and other add-ons", f.copiesErr)
	for _, m := range f.addons {
		if compat.WasRead(u, m.Name, "the add-on "+m.Name, m.err) && m.live != nil {
			planManaged(u, m)
		}
	}
	for _, c := range f.copies {
		if compat.WasRead(u, c.Name, "what the self-managed "+c.Name+" needs", c.err) {
			planCopy(u, c)
		}
	}
}

// offer needs no adoption for the agent that Fitout has installed for an identity.
func (m managedAddon) offer(u *kind.Upgrade) kind.Offer {
	owner := plan.OwnerOf(m.live.Tags)
	offer := offerFor(u.Assessment, m.Name, owner)
	offer.Adopt = offer.Adopt && owner != u.Owner.Shared()
	return offer
}

// withSpec adds what the enablement's spec, and those of its abort, say of the version.
func withSpec(u *kind.Upgrade, a compat.Addon, offer kind.Offer) compat.Addon {
	a.FollowsKubernetes = wellKnown[a.Name].FollowsKubernetes
	a.Asked, _ = offer.Spec["version"].(string)
	a.Approved = lo.Map(compat.Approved(u, offer.Name), func(spec json.RawMessage, _ int) string { return parseSpec(spec).Version })
	return a
}

func askFor(offer kind.Offer, version string) { offer.Set("version", version) }

// planMoves takes an add-on along its route, from the request that would leave it as it is.
func planMoves(u *kind.Upgrade, a compat.Addon, offer kind.Offer, isCopy bool) compat.Route {
	compat.PassWaivers(u, offer, func(waiver plan.Waiver) bool { return concerns(waiver, a.Name) })
	a = withSpec(u, a, offer)
	route := a.Route(u.Hop, u.Underway)
	from := a.Version
	for i, move := range route.Moves {
		pins := plan.Pins{versionPin: move.Version}
		if wellKnown[a.Name].OneMinorAtATime {
			pins[viaPin] = strings.Join(between(offeredAt(u, a, move.Stage), from, move.Version), " ")
		}
		if isCopy || i > 0 {
			pins[overwritePin] = "true"
		}
		route.Moves[i].Pins, from = pins, move.Version
	}
	compat.Plan(u, a.Changes(u, route, offer, askFor)...)
	return route
}

// offeredAt lists the versions that EKS takes during a stage.
func offeredAt(u *kind.Upgrade, a compat.Addon, stage plan.Stage) []string {
	return lo.Ternary(u.VersionAt(stage) == u.From, a.From, a.To).Versions
}

func planManaged(u *kind.Upgrade, m managedAddon) {
	route := planMoves(u, m.Addon, m.offer(u), false)
	if u.Underway {
		return
	}
	if problem, _ := eks.AddonProblem(m.live); problem != "" {
		u.Advise(kind.Offer{}, plan.Warning("addon_unhealthy", m.Name, "The add-on %s.", problem).WithRemedy("Fix that before the control plane moves."))
	}
	if u.CheckRan(m.Name, "the values of "+m.Name+" against its next version", m.valuesErr) {
		u.Advise(offerWithout(m.offer(u), m.values.Refused), m.values.Findings...)
	}
	if m.trial != nil && u.CheckRan(m.Name, "for hand edits of "+m.Name, m.trialErr) {
		u.Advise(kind.Offer{}, lostEdits(m.trial, u.Options.Waivers)...)
	}
	from := m.Version
	for _, move := range route.Moves {
		u.Advise(kind.Offer{}, checkNeededLine(m.Name, move.Version, m.values.Live)...)
		blocker, skips := skipsMinor(m.Name, offeredAt(u, m.Addon, move.Stage), from, move.Version, u.VersionAt(move.Stage))
		if skips && wellKnown[m.Name].OneMinorAtATime {
			u.Advise(kind.Offer{}, blocker.Waivable(slices.Concat(u.Options.Waivers, parseSpec(u.Specs[m.offer(u).Name]).Waivers)))
		}
		from = move.Version
	}
}

// newTrial is a request of the add-on's enablement, or else one that adopts it, whoever has it.
func (m managedAddon) newTrial(u *kind.Upgrade) *request {
	in, live, offer := u.Input, *m.live, m.offer(u)
	in.Owner.Enablement = kindName + "/" + offer.Name
	if in.Owner == plan.OwnerOf(live.Tags) {
		in.Spec, in.LastSpec, in.LastPins = u.Specs[offer.Name], u.Specs[offer.Name], u.LastPinsOf[offer.Name]
	} else {
		in.Spec, in.Adopt, live.Tags = []byte(asJSON(map[string]string{"addon": m.Name})), true, nil
	}
	r := newRequest(in)
	r.facts = facts{live: &live, offer: m.From, have: eks.AddonSettings{Version: m.Version, Values: m.values.Live}}
	return r
}

// lostEdits finds the hand edits that an update may overwrite, since no value keeps them.
func lostEdits(r *request, waivers []plan.Waiver) []plan.Finding {
	b := &kit.Builder{Input: r.in, Waivers: slices.Concat(r.spec.Waivers, waivers)}
	carryEdits(b, r, findEdits(r, effectiveValues(keptValues(r), r.spec.Values)))
	found, _ := b.Incomplete()
	return lo.Filter(found.Findings, func(finding plan.Finding, _ int) bool { return finding.Code == "hand_edit_lost" })
}

// offerWithout drops some values, whether they are the spec's or were taken over. An adoption may drop none.
func offerWithout(offer kind.Offer, pointers []string) kind.Offer {
	if len(pointers) == 0 || offer.Adopt {
		return kind.Offer{}
	}
	for _, pointer := range pointers {
		offer.Set(eks.ValuesField, chartvalues.With(offer.Section(eks.ValuesField), pointer, nil))
	}
	return offer
}

// waivable are the codes of this kind's blockers that a spec can waive.
var waivable = []string{
	"hand_edit_lost", "gitops_managed", "helm_managed", "object_not_adoptable", "pods_refused", "addon_skips_minor", "addon_architecture", "addon_needs_values",
}

// concerns tells whether a waiver may be for an add-on: it is unless it names another, or one of another's objects.
func concerns(waiver plan.Waiver, addon string) bool {
	names := func(addon string) bool {
		object, _, _ := strings.Cut(waiver.Object, ": ")
		return object == addon || slices.ContainsFunc(wellKnown[addon].Objects, func(o knownObject) bool {
			return strings.HasPrefix(object, o.Kind+" ") && (strings.HasSuffix(object, "/"+o.Name) || object == o.Kind+" "+o.Name)
		})
	}
	return slices.Contains(waivable, waiver.Code) && (names(addon) || !slices.ContainsFunc(lo.Keys(wellKnown), names))
}
