package karpenterpool

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// defaultCPULimit is the schema's.
const defaultCPULimit = 100

// assess advises on each pool that is not Auto Mode's, and offers a pool for each managed group.
func assess(a *kind.Assessment, f assessmentFacts) {
	if !a.CheckRan("", "Karpenter's pools and nodes", f.err) {
		return
	}
	a.CheckRan("", "the versions of Karpenter's nodes", f.nodesErr)
	if holds := f.state.Holds(f.nodes); len(holds) > 0 {
		a.Advise(kind.Offer{}, plan.Warning("karpenter_held", "Karpenter", "An upgrade holds Karpenter back. %s", strings.Join(holds, " ")).
			WithRemedy("If no upgrade of the cluster is under way, start one to its own version, %s. That finishes or lifts what is left.", a.KubernetesVersion()))
	}
	for _, pool := range f.state.Pools {
		if !pool.IsAutoMode() && pool.DeletionTimestamp == nil {
			newPoolAssessor(a, f, pool).assess(time.Now())
		}
	}
	if a.CheckRan("", "which Karpenter pools would match the node groups", f.groupsErr) {
		for _, group := range f.groups {
			offerPool(a, f, group)
		}
	}
}

func isPinned(alias karpenter.Alias) bool { return alias != "" && alias.Release() != karpenter.Latest }

// poolAssessor turns the facts about one pool into advice.
type poolAssessor struct {
	*kind.Assessment
	facts assessmentFacts
	pool  *karpenter.NodePool
	// class is nil where it is missing.
	class *karpenter.NodeClass
	// inPlace is the request for what replaces no node, and replacing that for what does. For an enablement's pool they are the same.
	inPlace, replacing kind.Offer
}

func newPoolAssessor(a *kind.Assessment, f assessmentFacts, pool *karpenter.NodePool) poolAssessor {
	offer := a.OfferFor(manifest.OwnerOf(pool), pool.Name)
	switch manager := manifest.GitOpsManager(pool); {
	case manager != "":
		offer = kind.NoOffer("No request is offered, since %s manages the pool.", manager)
	case f.apiVersion != "v1":
		offer = kind.NoOffer("No request is offered, since Karpenter is older than 1.0.")
	}
	p := poolAssessor{Assessment: a, facts: f, pool: pool, class: f.state.ClassOf(pool), inPlace: offer, replacing: offer}
	if offer.Adopt {
		p.inPlace.Spec = specOfPool(pool, nil)
		p.replacing = kind.NoOffer("An adoption replaces no node, so Fitout offers a request for this once the pool is adopted as a karpenter-pool.")
	}
	return p
}

func (a poolAssessor) assess(now time.Time) {
	name := a.pool.Name
	if why := a.facts.state.WhyNotReady(a.pool); why != "" {
		a.Advise(kind.Offer{}, plan.Warning("pool_not_ready", name, "The NodePool %s launches no node, since %s.", name, why).
			WithRemedy("`kubectl describe` shows more of the pool and its class. If Fitout made them, a drift check offers the repair."))
	}
	var inPlace, replacing []plan.Finding
	if len(a.pool.Spec.Limits) == 0 && a.pool.Spec.Replicas == nil {
		usage := a.facts.state.Usage(a.pool)
		a.inPlace.Set("cpu_limit", max(defaultCPULimit, 2*usage.Cpu().Value()))
		inPlace = one(plan.Warning("pool_unlimited", name, "The NodePool %s has no limits, so one runaway workload can launch nodes without end.", name).
			WithRemedy("Give it a limit on CPUs."))
	}
	if a.class != nil {
		inPlace = append(inPlace, a.assessPinning()...)
		replacing = slices.Concat(a.assessMetadata(), a.assessRelease())
	}
	a.Advise(a.inPlace, inPlace...)
	a.Advise(a.replacing, replacing...)
	a.Advise(kind.Offer{}, slices.Concat(a.assessDrift(now), a.assessKubelets())...)
}

func (a poolAssessor) assessMetadata() []plan.Finding {
	if !a.class.Spec.MetadataOptions.IsOpen() {
		return nil
	}
	options := a.class.Spec.MetadataOptions.WithDefaults()
	why := lo.Ternary(options.HTTPTokens == "required", "lets answers make "+english.Count(int(options.HTTPPutResponseHopLimit), "hop"), "allows IMDSv1")
	a.replacing.Set("imds_hop_limit", 1)
	return one(plan.Warning("imds_open", a.pool.Name,
		"Pods on the nodes of the NodePool %s can take the node's credentials: its class %s %s.", a.pool.Name, a.class.Name, why).
		WithRemedy("Require IMDSv2 with a hop limit of 1. The plan names the workloads that need a role of their own first."))
}

// assessPinning offers the release that the class has now, which replaces no node.
func (a poolAssessor) assessPinning() []plan.Finding {
	alias, name := a.class.Spec.Alias(), a.pool.Name
	follows := slices.ContainsFunc(a.class.Spec.AMISelectorTerms, func(term karpenter.Term) bool { return term.Alias == "" && term.ID == "" })
	if alias.Release() != karpenter.Latest && !follows {
		return nil
	}
	finding := plan.Info("image_not_pinned", name, "Karpenter replaces every node of the NodePool %s whenever a newer image matches its class %s.", name, a.class.Name).
		WithRemedy("In production, name an AMI release that you have tested.")
	running := karpenter.ReleaseInName(lo.FirstOrEmpty(a.class.Status.AMIs).Name)
	if running == "" || follows || a.class.Spec.Family() == customFamily || len(a.facts.state.PoolsOf(a.class.Name)) > 1 {
		a.Advise(kind.Offer{}, finding)
		return nil
	}
	a.inPlace.Set("release_version", running)
	return one(finding)
}

func (a poolAssessor) assessRelease() []plan.Finding {
	alias, name := a.class.Spec.Alias(), a.pool.Name
	switch found := a.facts.releases[alias.Family()]; {
	case a.class.Spec.Family() == "al2":
		a.replacing.Set("ami_family", "al2023")
		a.replacing.Set("image_id", nil)
		a.replacing.Set("release_version", karpenter.Latest)
		return one(plan.Warning("amazon_linux_2", name, "The NodePool %s runs Amazon Linux 2, of which EKS has no image past Kubernetes 1.32.", name).
			WithRemedy("Move it to AL2023. Any user data has to suit the new image."))
	case alias == "":
		a.Advise(kind.Offer{}, plan.Info("image_unchecked", name, "The NodePool %s has an image of its own choosing, so Fitout cannot tell its age.", name))
	case !isPinned(alias) || !a.CheckRan(name, "whether there is a newer release", found.err):
	case found.newest == "":
		a.Skip(name, "whether there is a newer release", "AWS publishes no image of "+alias.Family()+" for the cluster's version", "Choose another ami_family.")
	case kit.Version(alias.Release()).Before(kit.Version(found.newest.Release())):
		a.replacing.Set("release_version", found.newest.Release())
		return one(plan.Warning("release_outdated", name, "The NodePool %s runs the release %s, and the newest is %s.", name, alias.Release(), found.newest.Release()).
			WithRemedy("Update it to the newest."))
	}
	return nil
}

// assessDrift finds the nodes that Karpenter would replace, and never may.
func (a poolAssessor) assessDrift(now time.Time) []plan.Finding {
	drifted := lo.CountBy(a.facts.state.ClaimsOf(a.pool.Name), func(claim *karpenter.NodeClaim) bool { return claim.Is(karpenter.Drifted) })
	if drifted == 0 {
		return nil
	} else if _, opens := a.pool.Budgets().NextOpening(now, karpenter.Drifted); opens {
		return nil
	}
	return one(plan.Warning("drift_held", a.pool.Name,
		"The NodePool %s has %s that it no longer matches, and its budgets never let Karpenter replace one.", a.pool.Name, english.Count(drifted, "node")).
		WithRemedy("Give it disruption budgets that allow a node for the reason Drifted, at least at some hours."))
}

func (a poolAssessor) assessKubelets() []plan.Finding {
	behind := lo.FilterMap(a.facts.nodes, func(node *corev1.Node, _ int) (string, bool) {
		version := kit.Version(node.Status.NodeInfo.KubeletVersion).Minor()
		return node.Name + " (" + string(version) + ")",
			node.Labels[karpenter.PoolLabel] == a.pool.Name && version != "" && version.Before(kit.Version(a.KubernetesVersion()))
	})
	if len(behind) == 0 {
		return nil
	}
	return one(plan.Warning("nodes_behind_cluster", a.pool.Name, "The cluster runs Kubernetes %s, and the NodePool %s has older nodes: %s.",
		a.KubernetesVersion(), a.pool.Name, english.Some(behind)).
		WithRemedy("Give the pool an image for the cluster's version, and see that no budget or do-not-disrupt holds its nodes."))
}
