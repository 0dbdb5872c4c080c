package addon

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// fit is how a self-managed copy stands with the minor that a hop leads to.
type fit int

const (
	suitsTarget fit = iota
	mustChange
	cannotTell
)

// judge holds a copy against EKS's catalogue, which has only some of the project's releases.
func (c selfManaged) judge(hop plan.Hop) fit {
	k, tag := wellKnown[c.Name], kit.Version(c.Version)
	has := func(offer eks.Offer) bool {
		return slices.ContainsFunc(offer.Versions, func(listed string) bool { return baseOf(listed) == baseOf(c.Version) })
	}
	isOlder := tag.Minor().Before(kit.Version(lo.LastOrEmpty(c.To.Versions)).Minor())
	switch behind := minorOf(hop.To) - minorOf(c.Version); {
	case isSwitchedOff(c.workload):
		return suitsTarget
	case !semver.IsValid(c.Version):
		return cannotTell
	case k.FollowsKubernetes:
		return lo.Ternary(behind < 0 || behind > 0 && !hop.Rollback, mustChange, suitsTarget)
	case has(c.To), isOlder && hop.Rollback:
		return suitsTarget
	case len(c.To.Versions) == 0:
		return cannotTell
	case has(c.From), isOlder && k.Core:
		return mustChange
	case isOlder, kit.Version(c.To.Latest()).Minor().Before(tag.Minor()):
		return cannotTell
	}
	return suitsTarget
}

// isSwitchedOff finds a copy that is scaled to zero or selects no node, as where Cilium has taken the place of the CNI or of kube-proxy.
func isSwitchedOff(workload object) bool {
	if workload.GetKind() != daemonSet {
		replicas, isSet, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
		return isSet && replicas == 0
	}
	wanted, _, _ := unstructured.NestedInt64(workload.Object, "status", "desiredNumberScheduled")
	observed, _, _ := unstructured.NestedInt64(workload.Object, "status", "observedGeneration")
	selector := lo.OmitByKeys(workload.template().Spec.NodeSelector, []string{corev1.LabelOSStable})
	return observed > 0 && wanted == 0 && len(selector) > 0
}

func planCopy(u *kind.Upgrade, c selfManaged) {
	subject := "the self-managed " + c.workload.String()
	switch c.judge(u.Hop) {
	case suitsTarget:
		return
	case cannotTell:
		compat.Unknown(u, c.Name, subject, lo.Ternary(semver.IsValid(c.Version), "EKS lists no version near its "+c.Version, "its image has no version for a tag"))
		return
	}
	offer, taken := c.takeover(u), c.Addon
	if compat.MayRequest(u, offer) {
		taken.Version = closest(c.From, c.Version)
		if len(planMoves(u, taken, offer, true).Moves) == 0 { // The takeover is all the change that it needs.
			u.Request(plan.StageAdopt, offer)
		}
		return
	}

	change := compat.Change{Stage: compat.Before(u.Hop), Offer: offer}
	target := c.To.DefaultOrLatest()
	behind, maxSkew := minorOf(u.To)-minorOf(c.Version), kit.MaxSkew(u.To)
	switch moves := taken.Route(u.Hop, true).Moves; {
	case !wellKnown[c.Name].FollowsKubernetes:
		if len(moves) > 0 {
			change.Stage, target = moves[0].Stage, moves[0].Version
		}
		change.Wait = plan.Warning(compat.Unsupported, c.Name, "The self-managed %s is at %s, which EKS does not list for Kubernetes %s, so its owner has to bring it to %s %s.",
			c.workload, c.Version, u.To, target, compat.When(u, change.Stage))
	case !u.Rollback && (behind < 0 || behind > maxSkew) && !u.Underway:
		askFor(offer, c.From.DefaultOrLatest())
		u.Advise(offer, plan.Blocker("addon_version_skew", c.Name,
			"The self-managed %s is at %s. On Kubernetes %s it may be up to %d minors older and never newer, or Services can break.", c.workload, c.Version, u.To, maxSkew).
			WithRemedy("Bring it to Kubernetes %s first. A takeover does that, and so does an upgrade with adopt.", u.From))
		return
	default:
		if !u.Rollback {
			change.Stage = plan.StageAddons
		}
		change.Wait = plan.Warning("addon_outdated", c.Name, "The self-managed %s is at %s, and its owner has to bring it to Kubernetes %s %s.",
			c.workload, c.Version, u.To, compat.When(u, change.Stage))
	}
	change.Wait, change.Edit = change.Wait.WithRemedy("Apply the manifests of that version."), func(offer kind.Offer) { askFor(offer, target) }
	compat.Plan(u, change)
}

// takeover is the request that makes an add-on of the copy, with the least change.
func (c selfManaged) takeover(u *kind.Upgrade) kind.Offer {
	if c.owner != nil && !compat.IsWaived(u, *c.owner) {
		return kind.NoOffer("No request is offered: %s", c.owner.Message)
	}
	return offerTakeover(u.Assessment, c.Name, c.workload, closest(c.From, c.Version))
}

// closest is a copy's own version, or the listed one that is the least above it, or else the newest.
func closest(offer eks.Offer, running string) string {
	found, _, isFound := lo.FindLastIndexOf(offer.Versions, func(listed string) bool {
		return semver.Compare(listed, running) >= 0 || baseOf(listed) == running
	})
	return lo.Ternary(isFound, found, offer.Latest())
}

// baseOf leaves out EKS's build.
func baseOf(version string) string { return strings.TrimSuffix(version, semver.Prerelease(version)) }

// distinct keeps one of the workloads that a takeover would cover, such as a driver's two, and those of another name that differ from it.
func distinct(copies []installed) []installed {
	usual, others := lo.FilterReject(copies, func(found installed, _ int) bool { return hasUsualName(found.name, found.workload) })
	usual = lo.UniqBy(usual, func(found installed) string { return found.name })
	return lo.UniqBy(append(usual, others...), func(found installed) string { return found.name + ":" + found.tag })
}
