package addon

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// findCopies goes by images, whatever the workloads are called.
func findCopies(addons []string, workloads []object) (copies []installed) {
	for _, name := range addons {
		for _, workload := range workloads {
			if image, tag := wellKnown[name].imageIn(workload.template().Spec); image != "" {
				copies = append(copies, installed{name: name, workload: workload, tag: tag})
			}
		}
	}
	return copies
}

func assess(a *kind.Assessment, f assessmentFacts) {
	a.CheckRan("add-ons", "the add-ons", f.listErr)
	a.CheckRan("add-ons", "for self-managed copies of the CNI, DNS and kube-proxy", f.copiesErr)
	for _, found := range f.installed {
		switch {
		case found.workload.Unstructured != nil:
			assessCopy(a, found)
		case found.live != nil && kit.IsAssessedAsAddon(found.name, plan.OwnerOf(found.live.Tags)):
			assessAddon(a, found)
		case kit.IsAssessedAsAddon(found.name, plan.Owner{}):
			a.CheckRan(found.name, "the add-on "+found.name, found.liveErr)
		}
	}
}

func assessAddon(a *kind.Assessment, found installed) {
	version, offered := aws.ToString(found.live.AddonVersion), found.offer
	var findings []plan.Finding
	target, isCurrent := version, false
	switch {
	case !a.CheckRan(found.name, "whether there is a newer "+found.name, found.offerErr):
	case len(offered.Versions) == 0:
		a.Advise(kind.Offer{}, notListed(a.Input, found.name, version).WithRemedy("EKS lists no version of it for this cluster. Ask its publisher."))
	case !slices.Contains(offered.Versions, version):
		findings, target = append(findings, notListed(a.Input, found.name, version).WithRemedy("Update it.")), nearest(offered, version)
		if kit.Version(target).Before(kit.Version(offered.DefaultOrLatest())) {
			target = offered.DefaultOrLatest()
		}
	case semver.Compare(version, offered.DefaultOrLatest()) < 0:
		findings, target = append(findings, behindDefault(found.name, "The add-on "+found.name, version, offered)), offered.DefaultOrLatest()
	case version != offered.Latest():
		target, isCurrent = offered.Latest(), true
		findings = append(findings,
			plan.Info("addon_outdated", found.name, "The add-on %s is at %s, and the newest for this cluster is %s.", found.name, version, target).WithRemedy("Update it."))
	}
	offer := offerFor(a, found.name, plan.OwnerOf(found.live.Tags))
	if problem, failed := eks.AddonProblem(found.live); problem != "" {
		remedy := "Fix what keeps its pods from running."
		if failed {
			remedy = "Fix the cause that EKS gives, and send it again."
		} else if len(findings) == 0 {
			offer = kind.Offer{} // It would have nothing to write.
		}
		findings = append(findings, plan.Warning("addon_unhealthy", found.name, "The add-on %s.", problem).WithRemedy("%s", remedy))
	}
	offer.Set("version", target)
	if isCurrent && len(findings) == 1 { // EKS would install nothing newer by default.
		a.Suggest(offer, findings[0])
	} else {
		a.Advise(offer, findings...)
	}
}

func behindDefault(addon, subject, version string, offered eks.Offer) plan.Finding {
	return plan.Warning("addon_outdated", addon, "%s is at %s, behind the %s that EKS would install.", subject, version, offered.DefaultOrLatest()).
		WithRemedy("Update it.")
}

func assessCopy(a *kind.Assessment, found installed) {
	k, subject := wellKnown[found.name], "The self-managed "+found.workload.String()
	if !a.CheckRan(found.name, "whether there is a newer "+found.name, found.offerErr) {
		found.offer = eks.Offer{}
	}
	finding := plan.Info("addon_self_managed", found.name, "%s is no EKS add-on, so nothing updates it.", subject).WithRemedy("Take it over.")
	target, maxSkew := nearest(found.offer, found.tag), kit.MaxSkew(a.KubernetesVersion())
	switch behind := minorOf(a.KubernetesVersion()) - minorOf(found.tag); {
	case !semver.IsValid(found.tag):
		a.Skip(found.name, "the version of "+found.workload.String(), "its image has no version for a tag", "Compare its image with the releases of "+found.name+".")
	case k.FollowsKubernetes && (behind < 0 || behind > maxSkew):
		target = found.offer.DefaultOrLatest()
		finding = plan.Blocker("addon_version_skew", found.name,
			"%s is at %s on Kubernetes %s. It may be up to %d minors older and never newer, or Services can break.", subject, found.tag, a.KubernetesVersion(), maxSkew).
			WithRemedy("Take it over, in the version that goes with the cluster.")
	case kit.Version(found.tag).Before(kit.Version(found.offer.DefaultOrLatest())):
		target = found.offer.DefaultOrLatest()
		finding = behindDefault(found.name, subject, found.tag, found.offer).WithRemedy("Take it over, which updates it.")
	}
	a.Advise(offerTakeover(a, found.name, found.workload, target), finding)
}

// offerTakeover is the request that makes an add-on of a copy.
func offerTakeover(a *kind.Assessment, addon string, workload object, version string) kind.Offer {
	switch {
	case !hasUsualName(addon, workload):
		return kind.NoOffer("No request is offered, since the add-on has another name, and would run beside it.")
	case version == "":
		return kind.NoOffer("No request is offered, since Fitout knows of no version of the add-on for this cluster.")
	}
	offer := offerFor(a, addon, plan.Owner{})
	offer.Set("version", version)
	return offer
}

func hasUsualName(addon string, workload object) bool {
	_, isUsual := wellKnown[addon].object(workload.GetKind(), workload.GetName())
	return isUsual
}

// offerFor needs no values or role in a request that adopts, since an adoption keeps them.
func offerFor(a *kind.Assessment, addon string, owner plan.Owner) kind.Offer {
	if owner != (plan.Owner{}) && owner != a.Owner.Shared() {
		return a.OfferFor(owner)
	}
	// An enablement whose add-on has lost its tags, or was deleted from under it, takes it back.
	for _, name := range slices.Sorted(maps.Keys(a.Specs)) {
		offer := kind.Offer{Name: name, Adopt: true}
		if json.Unmarshal(a.Specs[name], &offer.Spec) == nil && offer.Spec["addon"] == addon {
			return offer
		}
	}
	offer := a.OfferFor(plan.Owner{}, kind.NameAfter(addon))
	offer.Set("addon", addon)
	return offer
}
