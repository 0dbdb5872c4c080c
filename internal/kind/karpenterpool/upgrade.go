package karpenterpool

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// planUpgrade sees that each pool has images for a hop. The kind karpenter-nodes holds and replaces the nodes.
func planUpgrade(u *kind.Upgrade, f upgradeFacts) {
	for _, pool := range f.state.SelfRun() {
		p := poolUpgrade{Upgrade: u, upgradeFacts: f, pool: pool, class: f.state.ClassOf(pool)}
		switch {
		case p.class == nil:
		case p.class.FollowsCluster():
			p.checkAlias()
		default:
			p.planImage()
		}
	}
}

// poolUpgrade is one pool's part in a hop.
type poolUpgrade struct {
	*kind.Upgrade
	upgradeFacts
	pool  *karpenter.NodePool
	class *karpenter.NodeClass
}

// offer starts a request that may change the pool's image.
func (p poolUpgrade) offer() kind.Offer {
	if why := lo.CoalesceOrEmpty(karpenter.WhyUneditable(p.pool), karpenter.WhyUneditable(p.class)); why != "" {
		return kind.NoOffer("No request is offered, since %s.", why)
	}
	offer := p.OfferFor(manifest.OwnerOf(p.pool), p.pool.Name)
	offer.Set("pool", p.pool.Name)
	return offer
}

// checkAlias finds an alias with no image for the target, or none for one of the pool's nodes.
func (p poolUpgrade) checkAlias() {
	alias, name := p.class.Spec.Alias(), p.pool.Name
	found, known := p.aliases[alias]
	resolved := karpenter.NodeClass{Status: karpenter.ClassStatus{AMIs: found.Images}}
	strands := func(claim *karpenter.NodeClaim) bool {
		return claim.Status.ImageID != "" && resolved.ImageFor(claim.Labels) == ""
	}
	if !known || len(found.Images) > 0 && !slices.ContainsFunc(p.state.ClaimsOf(name), strands) {
		return
	}
	offer, instead := p.offer(), found.Instead
	switch {
	case instead == "" || instead == alias:
		offer, instead = kind.Offer{}, lo.Ternary(alias.Family() == "al2", "al2023", alias).At(karpenter.Latest)
	case offer.Adopt:
		offer = kind.NoOffer("An adoption replaces no node, so Fitout offers a request for this once the pool is adopted as a karpenter-pool.")
	}
	offer.Set("ami_family", instead.Family())
	offer.Set("release_version", instead.Release())
	setting := "the alias of its class " + p.class.Name
	if enablement := manifest.OwnerOf(p.pool).Enablement; strings.HasPrefix(enablement, "karpenter/") {
		offer, setting = kind.Offer{}, "install.ami_alias of "+enablement // That kind offers the request.
	}
	p.Advise(offer, pools.NoImage(name, p.To, setting, alias, instead))
}

// planImage is for a class that chooses its images by id, name, tag or parameter.
func (p poolUpgrade) planImage() {
	lacks, offer := p.state.LacksImageFor(p.class, p.To, p.nodes), p.offer()
	if back, approved := p.ApprovedOffer(offer.Name); approved && p.Rollback && offer.Spec != nil && !offer.Adopt {
		if id, _ := back.Spec["image_id"].(string); !p.class.HasImage(id) {
			p.Request(plan.StageKarpenterNodes, back)
		}
		return
	}
	id, usable := p.givenImage(lacks)
	// A Windows pool of Fitout's has an id only since no alias has a release. Its own spec finds the one for the cluster's version.
	renews := lacks && !p.Rollback && id == "" && !offer.Adopt && offer.Spec["image_id"] == nil && karpenter.IsWindows(p.class.Spec.Family())
	switch {
	case !usable:
	case offer.Spec != nil && (renews || id != "" && !p.class.HasImage(id)) && (!offer.Adopt || p.Options.Adopt):
		p.requestImage(offer, id)
	case lacks:
		p.awaitImage(offer, id)
	case id == "" && p.class.ImagesVersion() == "" && len(karpenter.NodesIn(p.nodes, p.pool)) == 0 && !p.Underway:
		p.Advise(kind.Offer{}, plan.Warning("image_unchecked", p.pool.Name, "The NodePool %s has no node, and an image whose Kubernetes version Fitout cannot tell.", p.pool.Name).
			WithRemedy("Give the upgrade an image of %s for it in `images`, or change its class once the control plane has that version.", p.To))
	}
}

// givenImage is the one in the upgrade's options, if any. An abort has those of the way up, which it ignores.
func (p poolUpgrade) givenImage(lacks bool) (id string, usable bool) {
	given, has := p.given[p.pool.Name]
	named := karpenter.VersionInName(aws.ToString(lo.FromPtr(given.own).Name))
	switch {
	case !has || p.Rollback && (!lacks || named == p.From):
		return "", true
	case given.own == nil:
		p.Advise(kind.Offer{}, plan.Blocker("image_not_found", p.pool.Name, "The account has no image %s that is available in %s.", given.name, p.AWS.Region).
			WithRemedy("Correct `images`, or have its owner share it."))
	case named != "" && named != p.To:
		p.Advise(kind.Offer{}, plan.Blocker("image_not_found", p.pool.Name, "By its name, the image %s is for Kubernetes %s, and not %s.", given.name, named, p.To).
			WithRemedy("Correct `images`."))
	default:
		return given.name, true
	}
	return "", false
}

func (p poolUpgrade) withImage(offer kind.Offer, id string) kind.Offer {
	offer.Spec, offer.Adopt = maps.Clone(offer.Spec), false
	if id != "" {
		offer.Set("ami_family", p.class.Spec.Family())
		offer.Set("release_version", nil)
		offer.Set("image_id", id)
	}
	return offer
}

func (p poolUpgrade) requestImage(offer kind.Offer, id string) {
	if offer.Adopt {
		p.Request(plan.StageAdopt, offer)
	}
	p.Request(plan.StageKarpenterNodes, p.withImage(offer, id))
	if images := p.class.Status.AMIs; len(images) == 1 && !p.Rollback {
		p.OnAbort(p.withImage(offer, images[0].ID))
	}
}

// awaitImage waits in the stage before that of Karpenter's nodes, whose replacement needs the image.
func (p poolUpgrade) awaitImage(offer kind.Offer, id string) {
	stages := p.Stages()
	when := lo.Ternary(p.Rollback, "Before the control plane goes back", "Once the control plane has moved")
	remedy := "Change the class then, and not before."
	if offer.Spec != nil {
		remedy += " Or give the upgrade the image in `images`" + lo.Ternary(offer.Adopt, ", and `adopt`.", ".")
	}
	if id == "" {
		offer.Spec = nil
	}
	p.Await(stages[slices.Index(stages, plan.StageKarpenterNodes)-1], offer, plan.Warning("pool_image_awaited", p.pool.Name,
		"%s, the EC2NodeClass %s has to select an image of Kubernetes %s, since the NodePool %s does not follow the cluster's version.",
		when, p.class.Name, p.To, p.pool.Name).WithRemedy("%s", remedy))
}
