package karpenterpool

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// replacement is the nodes that a request makes Karpenter replace.
type replacement struct {
	claims []*karpenter.NodeClaim
	// causes name the settings that change, in order. nodes counts all that the pool has.
	causes []string
	nodes  int
}

func replacementOf(p params, f facts, d design) replacement {
	all, before := f.state.ClaimsOf(p.spec.Pool), f.live
	if before.Pool == nil {
		return replacement{}
	}
	causes, r := sets.New[string](), replacement{nodes: len(all)}
	_, wasOpen := before.Pool.Budgets().NextOpening(p.now, karpenter.Drifted)
	_, isOpen := d.Pool.Budgets().NextOpening(p.now, karpenter.Drifted)
	for _, claim := range all {
		own := []string{"class"} // Without the old one, there is no telling what its nodes were launched with.
		if before.Class != nil {
			own = karpenter.Drifts(before, d.Pair, claim, networkOf(f.network, claim))
		}
		if claim.Is(karpenter.Drifted) && !wasOpen && isOpen {
			own = append(own, "budgets")
		}
		if len(own) > 0 {
			r.claims = append(r.claims, claim)
			causes.Insert(own...)
		}
	}
	r.causes = sets.List(causes)
	return r
}

// networkOf is nil where EC2 has not shown the claim's instance.
func networkOf(facts *launch.Facts, claim *karpenter.NodeClaim) *karpenter.Network {
	for _, node := range facts.Karpenter {
		if strings.HasSuffix(claim.Status.ProviderID, "/"+node.ID) {
			return &karpenter.Network{Subnet: node.Subnet, SecurityGroups: node.Groups}
		}
	}
	return nil
}

func (r replacement) nodeNames() []string {
	return lo.Map(r.claims, func(claim *karpenter.NodeClaim, _ int) string {
		return lo.CoalesceOrEmpty(claim.Status.NodeName, claim.Name)
	})
}

// checkReplacement says how many nodes Karpenter will replace, how fast, and what that does to their pods.
func checkReplacement(b *kit.Builder, p params, f facts, d design) []plan.Finding {
	r, name := replacementOf(p, f, d), p.spec.Pool
	consolidated := checkConsolidation(p, f, d, r)
	switch {
	case !p.spec.Manage:
		return checkUnseenReplacement(b, p, f)
	case slices.Equal(r.causes, []string{"image"}) && (p.Ahead != nil || f.state.IsStopped(f.live.Pool)):
		return append(consolidated, plan.Info("change_held", name, "An upgrade holds the pool, and replaces its nodes for the new image in a later step."))
	case len(r.claims) > 0 && f.adopts:
		return one(plan.Blocker("adoption_would_replace", string(keyOf(karpenter.PoolKind, name)),
			"Adopting %s as the spec has it would replace %s, for a change of its %s.", name, english.Count(len(r.claims), "node"), strings.Join(r.causes, ", ")).
			WithRemedy("Leave those fields out, so that they stay as they are. A later request can change them."))
	case len(r.claims) == 0 && r.nodes > 0 && consolidated == nil && (f.adopts || p.changesSpec()):
		return one(plan.Info("no_nodes_replaced", name, "Karpenter will replace none of the pool's %s for this.", english.Count(r.nodes, "node")))
	case len(r.claims) == 0:
		return consolidated
	}
	findings := one(plan.Warning("nodes_replaced", name, "Karpenter will replace %d of the pool's %s, for a change of its %s: %s. %s",
		len(r.claims), english.Count(r.nodes, "node"), strings.Join(r.causes, ", "), english.Some(r.nodeNames()), pools.Pace(d.Pool.Budgets(), r.nodes, p.now)).
		WithEffects(plan.RestartsNodes).
		WithRemedy("It starts each new node first, and keeps to the pods' disruption budgets. The run does not wait for that. Approve this when it suits."))
	return slices.Concat(findings, consolidated, checkRoomToReplace(p, f, d), checkReplacedPods(b, p, f, d, r))
}

// checkConsolidation finds a change that drifts no node, and yet has Karpenter replace some to save money, as when it may buy spot.
func checkConsolidation(p params, f facts, d design, r replacement) []plan.Finding {
	before, rest := f.live.Pool, r.nodes-len(r.claims)
	if rest == 0 || !d.Pool.Consolidates(p.now) {
		return nil
	}
	why := "now consolidates nodes that have pods"
	if before.Consolidates(p.now) {
		isNew := func(o karpenter.Offering) bool {
			return !before.Spec.Template.Spec.Requirements.Matches(o.Labels) && d.Pool.Spec.Template.Spec.Requirements.Matches(o.Labels)
		}
		if f.catalog == nil || !slices.ContainsFunc(d.Pool.Offerings(d.Class, *f.catalog), isNew) {
			return nil
		}
		why = "now allows other kinds of node, which may be cheaper"
	}
	return one(plan.Warning("nodes_consolidated", p.spec.Pool, "The pool %s. To save money, Karpenter may replace up to %d of its %s, %d at a time.",
		why, rest, english.Count(r.nodes, "node"), pools.UsualBudget(d.Pool.Budgets(), karpenter.Underutilized, r.nodes, p.now)).
		WithEffects(plan.RestartsNodes).WithRemedy("Approve this when it suits, or set consolidation_policy to WhenEmpty."))
}

// checkUnseenReplacement is for manifests that someone else applies. EC2 still shows how many nodes are at stake.
func checkUnseenReplacement(b *kit.Builder, p params, f facts) []plan.Finding {
	nodes := lo.CountBy(f.network.Karpenter, func(node launch.Node) bool { return node.Pool == p.spec.Pool })
	soFar, _ := b.DesiredState() // Its error comes again at the end of the build.
	if nodes == 0 || !p.changesSpec() && maps.Equal(soFar.Pins, p.LastPins) {
		return nil
	}
	skipped := plan.Skipped(p.spec.Pool, "how many nodes the manifests make Karpenter replace", kit.KubernetesNotManaged)
	return one(skipped.WithRemedy("The pool has %s. Any change but to its limits and weight may replace them all.",
		english.Count(nodes, "node")))
}

func checkRoomToReplace(p params, f facts, d design) []plan.Finding {
	usage := f.state.Usage(d.Pool)
	if f.catalog == nil ||
		slices.ContainsFunc(d.Pool.Offerings(d.Class, *f.catalog), func(o karpenter.Offering) bool { return d.Pool.Allows(usage, o.Capacity) }) {
		return nil
	}
	return one(plan.Warning("drift_held", p.spec.Pool,
		"The pool is at its limits, so Karpenter can replace only a node whose pods fit elsewhere.").WithRemedy("Raise cpu_limit by a node or more."))
}

// checkReplacedPods finds what would lose by the replacement, or hold it up.
func checkReplacedPods(b *kit.Builder, p params, f facts, d design, r replacement) []plan.Finding {
	if f.pods == nil {
		return nil
	}
	leaving := f.pods.cluster.Nodes.Named(r.nodeNames())
	findings, cluster := f.pods.checkCredentials(b), placement.New(f.pods.cluster, leaving, nil)
	var holders, singles []string
	for _, node := range leaving {
		if node.Annotations[karpenter.DoNotDisrupt] == "true" {
			holders = append(holders, "Node/"+node.Name)
		}
	}
	for _, w := range f.pods.cluster.Workloads {
		pods := w.ActiveOn(leaving)
		if len(pods) == 0 || !w.Moves() {
			continue
		}
		if obstacle := cluster.CheckNodesAndPools(w, f.pods.pools); w.Serves() && f.catalog != nil && obstacle.Cause > placement.Crowded {
			findings = append(findings, b.Waivable(plan.Blocker("cannot_schedule", w.String(), "No node would take the next pod of %s: %s.", w, obstacle.Why).
				WithRemedy("Change its scheduling rules first, or keep what it needs in the spec.")))
		}
		if slices.ContainsFunc(pods, holdsNode) {
			holders = append(holders, w.String())
		} else if w.Size() == 1 || !w.Serves() {
			singles = append(singles, w.String())
		}
	}
	if len(holders) > 0 {
		outcome := "Those nodes stay as they are until that changes."
		if grace := d.Pool.Spec.Template.Spec.TerminationGracePeriod; grace != "" {
			outcome = "On a node that was launched with the termination grace period, pods are deleted all the same after " + grace + "."
		}
		findings = append(findings, plan.Warning("drift_blocked", p.spec.Pool,
			"These keep Karpenter from draining a node, by do-not-disrupt or a disruption budget that allows nothing: %s. %s", english.Some(holders), outcome).
			WithRemedy("Let them finish, add a replica, or change the budget.").TransientIf(true))
	}
	if len(singles) > 0 {
		findings = append(findings, plan.Warning("moves_with_gap", p.spec.Pool,
			"Karpenter evicts these with no other pod to stand in: %s.", english.Some(singles)).
			WithRemedy("Give them a second replica and a disruption budget, or approve this when a gap does no harm.").TransientIf(true))
	}
	return findings
}

func holdsNode(pod *workload.Pod) bool {
	return strings.HasPrefix(pod.Protection, karpenter.DoNotDisrupt) || len(pod.Budgets) > 1 ||
		slices.ContainsFunc(pod.Budgets, func(budget *workload.Budget) bool { return budget.Counted && !budget.Admits(pod) })
}
