package compat

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The aliases that a spec may give for an add-on's version.
const (
	Default = "default"
	Latest  = "latest"
)

// IsAlias tells an alias from an exact version, and from none.
func IsAlias(version string) bool { return version == Default || version == Latest }

// Resolve gives the version that an alias stands for. A pinned one stays, while EKS lists it.
func Resolve(alias string, offer eks.Offer, pinned string) string {
	if lists(offer, pinned) {
		return pinned
	}
	return lo.Ternary(alias == Latest, offer.Latest(), offer.DefaultOrLatest())
}

func lists(offer eks.Offer, version string) bool { return slices.Contains(offer.Versions, version) }

// Addon is an EKS add-on before a hop, or on its way.
type Addon struct {
	Name, Version string
	// From and To are EKS's offers for the hop's two minors.
	From, To eks.Offer
	// FollowsKubernetes is for kube-proxy, whose minor is the control plane's.
	FollowsKubernetes bool
	// Asked is its spec's version: an exact one, an alias, or none.
	Asked string
	// Approved has, in a rollback, the Abort of the upgrade's route.
	Approved []string
}

// Move is a change of an add-on's version.
type Move struct {
	Stage   plan.Stage
	Version string
	// Asked is what its spec says: the version, or an alias of it.
	Asked string
	// Pins are the kind's to set, for the request that makes it.
	Pins plan.Pins
}

// Route is an add-on's way through a hop.
type Route struct {
	Moves []Move
	// Abort has what the specs of an abort may ask for, the likeliest first.
	Abort []string
	// NoVersion says that EKS lists none for the minor that the hop leads to.
	NoVersion bool
	// NeedsForce says that it cannot go back ahead of the control plane, since no version suits both minors.
	NeedsForce bool
}

// Route makes the least change. Once the hop is underway, a newer release behind an alias is nothing left to do.
func (a Addon) Route(hop plan.Hop, underway bool) Route {
	switch {
	case len(a.To.Versions) == 0:
		return Route{NoVersion: !hop.Rollback || lists(a.From, a.Version)}
	case hop.Rollback:
		return a.back(underway)
	}
	route := Route{Moves: a.forward(underway)}
	visited := []string{a.Version} // The last comes first.
	for _, move := range route.Moves {
		visited = slices.Insert(visited, 0, move.Version)
	}
	undo := Addon{Version: visited[0], From: a.To, To: a.From, FollowsKubernetes: a.FollowsKubernetes, Approved: slices.Compact(visited)[1:]}
	if len(a.From.Versions) == 0 {
		return route
	}
	back := undo.back(true)
	if route.NeedsForce = back.NeedsForce; len(route.Moves) > 0 {
		route.Abort = lo.Uniq(slices.Concat(
			lo.Map(back.Moves, func(move Move, _ int) string { return move.Asked }),
			lo.Filter(undo.Approved, func(version string, _ int) bool { return lists(a.From, version) }),
			lo.Ternary(IsAlias(a.Asked), []string{a.Asked}, nil)))
	}
	return route
}

func (a Addon) forward(underway bool) (moves []Move) {
	at := a.Version
	lags := a.FollowsKubernetes && isMinorBefore(at, a.From.DefaultOrLatest())
	shared := a.shared(func(version string) bool { return semver.Compare(version, at) > 0 })
	switch {
	case lags:
		at = cmp.Or(shared, a.From.DefaultOrLatest())
		moves = append(moves, Move{Stage: plan.StageCatchUp, Version: at, Asked: at})
	case !lists(a.To, at) && shared != "":
		at = shared
		moves = append(moves, Move{Stage: plan.StagePrepare, Version: at, Asked: at})
	}

	target := Resolve(a.Asked, a.To, "")
	mustMove := !lists(a.To, at) || a.FollowsKubernetes && isMinorBefore(at, target)
	switch {
	case IsAlias(a.Asked) && (mustMove || len(moves) > 0 || !underway && at != target):
		return append(moves, Move{Stage: plan.StageAddons, Version: target, Asked: a.Asked})
	case !mustMove:
		return moves
	case semver.Compare(target, at) < 0:
		target = a.To.Latest()
	}
	return append(moves, Move{Stage: plan.StageAddons, Version: target, Asked: target})
}

// back asks for exact versions until the control plane has moved, since an alias stands for one of the minor that the cluster has.
func (a Addon) back(underway bool) (route Route) {
	aliases, before := lo.FilterReject(a.Approved, func(version string, _ int) bool { return IsAlias(version) })
	before = lo.Filter(before, func(version string, _ int) bool { return lists(a.To, version) })
	alias := lo.Ternary(IsAlias(a.Asked), a.Asked, lo.FirstOrEmpty(aliases))
	resolved := Resolve(alias, a.To, "")

	isAhead := a.FollowsKubernetes && isMinorBefore(a.To.Latest(), a.Version)
	mustMove := isAhead || !lists(a.To, a.Version) && (lists(a.From, a.Version) || semver.Compare(a.Version, a.To.Latest()) > 0)
	known, _ := lo.Find(before, func(version string) bool { return lists(a.From, version) })
	target := cmp.Or(known, a.shared(func(string) bool { return true }))
	switch asked := cmp.Or(a.Asked, lo.LastOrEmpty(before)); {
	case mustMove && target == "":
		target = lo.Ternary(alias == "", cmp.Or(lo.FirstOrEmpty(before), resolved), resolved)
		return Route{Moves: []Move{{Stage: plan.StageLiftHold, Version: target, Asked: cmp.Or(alias, target)}}, NeedsForce: true}
	case mustMove:
		route.Moves = []Move{{Stage: plan.StageAddons, Version: target, Asked: target}}
	case underway && slices.Contains(before, asked) && !slices.Contains(before, a.Version) && semver.Compare(a.Version, asked) > 0:
		// A request of the upgrade has failed, and left the add-on at a version that its spec does not have.
		route.Moves = []Move{{Stage: plan.StageAddons, Version: asked, Asked: asked}}
	}

	isOff := a.Version != resolved
	if underway {
		isOff = len(aliases) > 0 && semver.Compare(a.Version, resolved) > 0
	}
	if alias != "" && (isOff || alias != a.Asked || len(route.Moves) > 0) {
		route.Moves = append(route.Moves, Move{Stage: plan.StageLiftHold, Version: resolved, Asked: alias})
	}
	return route
}

// shared picks a version that EKS lists for both minors: a default if one will do, and else the newest.
func (a Addon) shared(willDo func(version string) bool) string {
	found, _ := lo.Find(append([]string{a.To.Default, a.From.Default}, a.To.Versions...), func(version string) bool {
		return lists(a.From, version) && lists(a.To, version) && willDo(version)
	})
	return found
}

func isMinorBefore(version, other string) bool {
	return kit.Version(version).Minor().Before(kit.Version(other).Minor())
}
