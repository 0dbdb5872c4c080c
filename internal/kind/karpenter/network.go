package karpenter

import (
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
)

// selection is the choice of the nodes' subnets, or of their security groups.
type selection struct {
	what launch.Resource
	// given and lastGiven are from the spec, and from that of the last request.
	given, lastGiven []string
	// current is what Karpenter's selectors match now. It is empty for a first request.
	current launch.Choice
	chosen  launch.Choice
}

func (s selection) changes() bool {
	return len(s.current.IDs) > 0 && !slices.Equal(s.current.IDs, s.chosen.IDs)
}

// byIDPin names a pin that is set where the selectors have no tag, so that Karpenter does not follow what others tag.
func (s selection) byIDPin() string { return string(s.what) + " by id" }

// kept is the choice that stays while it works. One that the last spec gave is not kept once the spec leaves it out.
func (s selection) kept() launch.Choice {
	if len(s.lastGiven) > 0 {
		return launch.Choice{}
	}
	return s.current
}

// addNetwork chooses and checks where nodes launch, and gives Karpenter selectors that find just that.
func (b *builder) addNetwork() {
	facts := b.facts.network
	b.subnets = selection{what: launch.Subnets, given: b.spec.SubnetIDs, lastGiven: b.last.SubnetIDs}
	b.groups = selection{what: launch.SecurityGroups, given: b.spec.SecurityGroupIDs, lastGiven: b.last.SecurityGroupIDs}
	b.subnets.current, b.groups.current = b.currentChoice(b.subnets), b.currentChoice(b.groups)

	var settings launch.Settings
	b.subnets.chosen = launch.PinChoice(&b.Builder, launch.Subnets, facts.ChooseSubnets(settings, b.subnets.given, b.subnets.kept()))
	settings.Subnets = b.subnets.chosen.IDs
	b.groups.chosen = launch.PinChoice(&b.Builder, launch.SecurityGroups, facts.ChooseGroups(settings, b.groups.given, b.groups.kept()))
	settings.Groups = b.groups.chosen.IDs

	b.outputs.SubnetSelectorTerms, b.outputs.SecurityGroupSelectorTerms = b.addDiscoveryTags(b.subnets), b.addDiscoveryTags(b.groups)
	if b.Run.AfterWait() {
		return // The run has checked it, and its own nodes and tags are now half way.
	}
	b.Report(facts.Check(settings)...)
	b.Report(facts.CheckDefaults(b.subnets.chosen, b.groups.chosen)...)
	b.reportNetworkChange(settings)
}

// currentChoice is what Karpenter's selectors match now. That is the last request's choice, with what others have
// tagged or untagged since, where Karpenter selects by the tag.
func (b *builder) currentChoice(s selection) launch.Choice {
	if b.LastSpec == nil || !b.last.Create {
		return launch.Choice{}
	}
	facts, last := b.facts.network, launch.ChoiceIn(b.LastPins, s.what)
	if len(last.IDs) == 0 {
		last = b.unpinnedChoice(s)
	}
	others := facts.TaggedByOthers(s.what)
	switch {
	case !b.last.CreateDiscoveryTags || len(s.lastGiven) > 0 || len(others) == 0 || b.LastPins[s.byIDPin()] != "":
	case last.Source == launch.FromTags:
		last.IDs = others
	case slices.ContainsFunc(last.IDs, func(id string) bool { return b.Recorded(b.tagOn(id).Key()) }):
		last.IDs = sets.List(sets.New(slices.Concat(last.IDs, others)...))
	}
	return last
}

// unpinnedChoice is the choice of an enablement whose last plan pinned none: that spec's, or else the cluster's own.
func (b *builder) unpinnedChoice(s selection) launch.Choice {
	facts := b.facts.network
	switch {
	case len(s.lastGiven) > 0:
		return launch.Choice{Source: launch.FromSpec, IDs: sets.List(sets.New(s.lastGiven...))}
	case s.what == launch.SecurityGroups:
		return launch.Choice{Source: launch.FromCluster, IDs: []string{facts.Cluster.Group}}
	}
	ids := facts.Cluster.Subnets
	if private := lo.Filter(ids, func(id string, _ int) bool { return !facts.Subnets[id].AssignsPublic }); len(private) > 0 {
		ids = private
	}
	return launch.Choice{Source: launch.FromCluster, IDs: ids}
}

// reportNetworkChange says why the current choice is dropped, and whether Karpenter will replace nodes for it.
func (b *builder) reportNetworkChange(now launch.Settings) {
	if !b.subnets.changes() && !b.groups.changes() {
		return
	}
	facts := b.facts.network
	if b.subnets.changes() && len(b.subnets.given)+len(b.subnets.lastGiven) == 0 {
		b.Report(launch.ChoiceChanged(launch.Subnets, facts.Check(launch.Settings{Subnets: b.subnets.current.IDs, Groups: now.Groups})))
	}
	if b.groups.changes() && len(b.groups.given)+len(b.groups.lastGiven) == 0 {
		b.Report(launch.ChoiceChanged(launch.SecurityGroups, facts.Check(launch.Settings{Subnets: now.Subnets, Groups: b.groups.current.IDs})))
	}
	var drifting []string
	for _, node := range facts.Karpenter {
		leavesSubnet := slices.Contains(b.subnets.current.IDs, node.Subnet) && !slices.Contains(now.Subnets, node.Subnet)
		if leavesSubnet || b.groups.changes() && slices.Equal(node.Groups, b.groups.current.IDs) {
			drifting = append(drifting, node.ID)
		}
	}
	switch {
	case len(drifting) > 0:
		b.Report(plan.Warning("nodes_replaced", b.AWS.Cluster,
			"Karpenter will replace the nodes that have the old subnets or security groups, %d in all: %s.",
			len(drifting), english.AtMost(sets.List(sets.New(drifting...)), maxNodesNamed)).
			WithEffects(plan.RestartsNodes).WithRemedy(nodesReplacedRemedy))
	case !slices.Contains(facts.Unread, launch.PartNodes):
		b.Report(plan.Info("no_nodes_replaced", b.AWS.Cluster,
			"Karpenter will replace no node for this, since none runs with the subnets or security groups that go."))
	}
}
