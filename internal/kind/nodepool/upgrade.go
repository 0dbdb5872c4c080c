package nodepool

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/compat"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// upgradeOutline is what a hop leaves to do to a cluster's node groups.
type upgradeOutline struct {
	*kind.Upgrade
	facts upgradeFacts
	pools []*poolUpgrade
	// waivers are those of the upgrade's that a refresh needs. Every request gets them all, since pods go from group to group.
	waivers []plan.Waiver
}

// poolUpgrade is the part of one enablement, or of one group that is in none.
type poolUpgrade struct {
	// groups are oldest first, and base is the first. There are several during a replacement.
	groups []*nodeGroup
	base   *nodeGroup
	// offer asks for the pool as it is. It has no spec where the pool is not Fitout's to change. spec is its spec, parsed.
	offer kind.Offer
	spec  spec
	// approved is the spec that the upgrade listed for this pool's way back, if it did.
	approved *spec
	// strays are those of its nodes that have to go.
	nodes, strays workload.NodeSet

	// steps are in the order in which they run. back has what an abort may ask for, and the first of those undoes the last step.
	steps, back []imageStep
}

// imageStep is what one request gives a pool: a version and a release of EKS's image, or else a custom image.
type imageStep struct {
	stage                   plan.Stage
	version, release, image string
	// again says that the group has those already, and some of its nodes have not.
	again bool
}

func outline(u *kind.Upgrade, f upgradeFacts) *upgradeOutline {
	o := &upgradeOutline{Upgrade: u, facts: f}
	if !compat.WasRead(u, "", "the node groups", f.groups.err) || len(f.groups.value) == 0 {
		return o
	}
	if !u.CheckRan("", "the kubelets and pods of the node groups", f.cluster.err) {
		o.facts.cluster.value = nil
	}
	for _, groups := range lo.PartitionBy(f.groups.value, o.poolKey) {
		p := o.newPool(groups)
		switch {
		case !u.Rollback && !u.Underway && p.isHalfReplaced():
			u.Advise(p.offer, plan.Blocker("replacement_unfinished", p.base.name, "The replacement of the node group %s has not ended.", p.base.name).
				WithRemedy("Let its request finish, or abort it. If it was given up, apply the pool again."))
		case p.base.hasCustomAMI():
			o.outlineCustomAMI(p)
		default:
			o.outlineEKSAMI(p)
		}
		o.pools = append(o.pools, p)
	}
	return o
}

// poolKey is the same for the groups of one enablement, and for the group that its takeover was leaving.
func (o *upgradeOutline) poolKey(g *nodeGroup) plan.Owner {
	if !g.isUnowned() {
		return plan.OwnerOf(g.Tags)
	}
	for _, other := range o.facts.groups.value {
		if g.isHeld() && !other.isUnowned() && other.name != g.name && successorSuffix.ReplaceAllString(other.name, "") == g.name {
			return plan.OwnerOf(other.Tags)
		}
	}
	return plan.Owner{Enablement: g.name}
}

func (o *upgradeOutline) newPool(groups []*nodeGroup) *poolUpgrade {
	base := groups[0]
	p := &poolUpgrade{groups: groups, base: base, offer: o.OfferFor(plan.OwnerOf(base.Tags), base.name)}
	if controller := controllerOf(base); p.offer.Adopt && controller != "" {
		p.offer = kind.NoOffer("No request is offered, since %s manages it, and would undo the change.", controller)
	} else if p.offer.Adopt {
		p.offer.Spec = unchangedSpec(base)
	}
	p.spec = parseSpec(encode(p.specFields()))
	if approved, found := o.ApprovedOffer(p.offer.Name); found && o.Rollback {
		p.approved = new(parseSpec(encode(approved.Spec)))
	}
	if cluster := o.facts.cluster.value; cluster != nil {
		p.nodes = cluster.NodesOf(lo.Map(groups, func(g *nodeGroup, _ int) string { return g.name })...)
		p.strays = lo.Filter(p.nodes, func(node *corev1.Node, _ int) bool { return o.leaves(kubeletOf(node)) })
	}
	return p
}

func (p *poolUpgrade) isHalfReplaced() bool { return len(p.groups) > 1 || p.base.isHeld() }

func (p *poolUpgrade) isOwn() bool { return p.offer.Spec != nil && !p.offer.Adopt }

// mayChange tells whether the upgrade makes the pool's requests, or else waits for its owner.
func (o *upgradeOutline) mayChange(p *poolUpgrade) bool {
	return p.isOwn() || p.offer.Adopt && o.Options.Adopt
}

// controllerTags start the keys of the tags that a controller puts on the groups which it keeps as declared.
var controllerTags = map[string]string{
	"services.k8s.aws/": "AWS Controllers for Kubernetes", "crossplane-": "Crossplane", "sigs.k8s.io/cluster-api-provider-aws/": "Cluster API",
}

func controllerOf(g *nodeGroup) string {
	for _, key := range slices.Sorted(maps.Keys(g.Tags)) {
		for prefix, controller := range controllerTags {
			if strings.HasPrefix(key, prefix) {
				return controller
			}
		}
	}
	return ""
}

// leaves tells whether a minor has to be left. A rollback lets be what lags.
func (o *upgradeOutline) leaves(version string) bool {
	if o.Rollback {
		return kit.Version(o.To).Before(kit.Version(version))
	}
	return version != "" && version != o.To
}

func (o *upgradeOutline) outlineEKSAMI(p *poolUpgrade) {
	now := imageStep{stage: plan.StageNodeGroups, version: aws.ToString(p.base.Version), release: aws.ToString(p.base.ReleaseVersion)}
	if given := o.givenImage(p); given != "" && !o.Rollback {
		o.Advise(kind.Offer{}, plan.Warning("field_ignored", p.base.name, "%s is not used for the node group %s, which has EKS's image.", given, p.base.name).
			WithRemedy("Leave it out of images, or give the pool that image_id by a request of your own."))
	}
	if !o.leaves(now.version) {
		releaseIsFor := string(kit.Version(p.spec.AMIRelease).Minor())
		isSpecBehind := o.leaves(p.spec.Version) || traitsOf(p.base.AmiType).family != bottlerocket && o.leaves(releaseIsFor)
		o.outlineRest(p, now, isSpecBehind)
		return
	}
	last, exists := o.stepTo(p, plan.StageNodeGroups, o.To)
	if !exists {
		return
	}
	found := now
	// EKS takes a group to the cluster's version alone, so once that has moved there is no catching up.
	if !o.Rollback && o.From != o.To && now.version != o.From && o.KubernetesVersion() == o.From {
		if now, exists = o.stepTo(p, plan.StageCatchUp, o.From); !exists {
			return
		}
		p.steps = append(p.steps, now)
	}
	p.steps = append(p.steps, last)
	if o.Rollback {
		return
	}
	if now.stage = plan.StageNodeGroups; now.version == o.From {
		p.back = append(p.back, now)
	}
	// A group that lags stays as it is if its update fails, and an abort then takes its guard down.
	if found.version != o.From {
		p.back = append(p.back, found)
	}
}

// outlineRest is for a pool whose base has the image that it should, as in the given step. Its spec or its nodes may not have.
func (o *upgradeOutline) outlineRest(p *poolUpgrade, now imageStep, isSpecBehind bool) {
	// A node that is cordoned or down may be on its way out, as it is just after an update.
	isSettled := p.base.Status != ekstypes.NodegroupStatusUpdating && slices.ContainsFunc(p.strays, placement.TakesPods)
	now.again = isSettled && !p.isHalfReplaced() && p.spec.Manage
	// Any request takes down what an update that was cut short has left.
	isGuardLeft := o.Rollback && p.spec.Manage && p.isOwn() && hasGuard(o.facts.cluster.value, drain.GuardName(p.offer.Name))
	if isSpecBehind || now.again || p.isHalfReplaced() || isGuardLeft {
		p.steps = append(p.steps, now)
	} else if len(p.strays) > 0 {
		o.Await(plan.StageNodeGroups, kind.Offer{}, plan.Warning("kubelets_differ", p.base.name,
			"These nodes of the group %s have yet to be replaced by ones with Kubernetes %s: %s.", p.base.name, o.To, english.Some(p.strays.Names())).
			WithRemedy("Unless an update is ending them, drain and terminate them."))
	}
}

// stepTo chooses the release for a version, or else reports why there is none.
func (o *upgradeOutline) stepTo(p *poolUpgrade, stage plan.Stage, version string) (step imageStep, exists bool) {
	step = imageStep{stage: stage, version: version}
	if p.approved != nil && p.approved.Version == version {
		approved, _ := o.ApprovedOffer(p.offer.Name)
		if step.release = cmp.Or(approved.Pins[amiReleasePin], p.approved.AMIRelease); step.release != latest {
			return step, true
		}
	}
	name, amiType := p.base.name, p.base.AmiType
	if traitsOf(amiType).family == al2 && lastForAL2.Before(kit.Version(version)) {
		blocker := amazonLinux2(p.base)
		blocker.Severity = plan.SeverityBlocker
		o.block(o.offerOfAL2023(p), blocker)
		return step, false
	}
	published := o.facts.amiReleases[amiReleaseParameter(amiType, version)]
	if !compat.WasRead(o.Upgrade, name, "which release of "+string(amiType)+" there is for Kubernetes "+version, published.err) {
		return step, false
	}
	if step.release = published.value.newest; p.spec.AMIRelease != latest {
		step.release = cmp.Or(published.value.previous, step.release)
	}
	if step.release == "" {
		o.block(kind.Offer{}, plan.Blocker("image_unavailable", name,
			"The node group %s has the image type %s, of which EKS publishes none for Kubernetes %s here.", name, amiType, version).
			WithRemedy("Give the pool another ami_family or ami_type first."))
	}
	return step, step.release != ""
}

// offerOfAL2023 is the request that replaces the pool's group at the cluster's present version. It takes an unowned one over by naming it.
func (o *upgradeOutline) offerOfAL2023(p *poolUpgrade) kind.Offer {
	offer := p.offer
	offer.Adopt, offer.Spec = false, maps.Clone(offer.Spec)
	for _, field := range []string{"keep_launch_template", "ami_type", "kubernetes_version"} {
		offer.Set(field, nil)
	}
	if p.spec.AMIRelease != latest {
		offer.Set("release_version", nil)
	}
	offer.Set("ami_family", al2023)
	return offer
}

// block reports a blocker. Once the upgrade is under way it is a wait, so that the pool is never taken for done.
func (o *upgradeOutline) block(offer kind.Offer, blocker plan.Finding) {
	if !o.Underway {
		o.Advise(offer, blocker)
		return
	}
	blocker.Severity = plan.SeverityWarning
	o.Await(plan.StageNodeGroups, offer, blocker)
}
