package karpenter

import (
	"context"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
)

// side is the nodes' subnets, or their security groups.
type side struct {
	what launch.Resource
	// given and lastGiven are from the spec, and from that of the last request.
	given, lastGiven []string
	// before is what Karpenter's selectors match now. It is empty for a first request.
	before launch.Choice
	chosen launch.Choice
}

func (s side) changes() bool {
	return len(s.before.IDs) > 0 && !slices.Equal(s.before.IDs, s.chosen.IDs)
}

// byIDPin is set where the selectors have no tag, so that Karpenter does not follow what others tag.
func (s side) byIDPin() string { return string(s.what) + " by id" }

// kept is the choice that stays while it works. A spec's own does not outlast the spec.
func (s side) kept() launch.Choice {
	if len(s.lastGiven) > 0 {
		return launch.Choice{}
	}
	return s.before
}

func (d *design) readNetwork(ctx context.Context) error {
	query := launch.Query{
		Groups:    slices.Concat(d.spec.SecurityGroupIDs, launch.ChoiceIn(d.LastPins, launch.SecurityGroups).IDs, launch.Approved(d.Input, launch.SecurityGroups).IDs),
		NeedsTags: true, TagsOnly: d.Run.AfterWait() && len(launch.Approved(d.Input, launch.Subnets).IDs) > 0,
	}
	return cloud.Together(
		func() (err error) {
			d.facts.network, err = launch.Read(ctx, &d.Builder, query)
			return err
		},
		func() (err error) {
			d.facts.tagged, err = ec2.ReadTagged(ctx, d.AWS, launch.DiscoveryTag, d.AWS.Cluster)
			return err
		})
}

// addNetwork chooses and judges where nodes launch, and gives Karpenter selectors that find just that.
func (d *design) addNetwork() {
	facts := d.facts.network
	d.subnets = side{what: launch.Subnets, given: d.spec.SubnetIDs, lastGiven: d.last.SubnetIDs}
	d.groups = side{what: launch.SecurityGroups, given: d.spec.SecurityGroupIDs, lastGiven: d.last.SecurityGroupIDs}
	d.subnets.before, d.groups.before = d.matchedNow(d.subnets), d.matchedNow(d.groups)

	var settings launch.Settings
	d.subnets.chosen = launch.Settle(&d.Builder, launch.Subnets, facts.ChooseSubnets(settings, d.subnets.given, d.subnets.kept()))
	settings.Subnets = d.subnets.chosen.IDs
	d.groups.chosen = launch.Settle(&d.Builder, launch.SecurityGroups, facts.ChooseGroups(settings, d.groups.given, d.groups.kept()))
	settings.Groups = d.groups.chosen.IDs

	d.outputs.SubnetSelectorTerms, d.outputs.SecurityGroupSelectorTerms = d.discover(d.subnets), d.discover(d.groups)
	if d.Run.AfterWait() {
		return // The run has judged it, and its own nodes and tags are now half way.
	}
	d.Report(facts.Check(settings)...)
	d.Report(facts.CheckDefaults(d.subnets.chosen, d.groups.chosen)...)
	d.reportNetworkChange(settings)
}

// matchedNow is the last request's choice, with what others have tagged or untagged since, where Karpenter selects by the tag.
func (d *design) matchedNow(s side) launch.Choice {
	if d.LastSpec == nil || !d.last.Create {
		return launch.Choice{}
	}
	facts, last := d.facts.network, launch.ChoiceIn(d.LastPins, s.what)
	if len(last.IDs) == 0 {
		last = d.unpinnedChoice(s)
	}
	others := facts.TaggedByOthers(s.what)
	switch {
	case !d.last.CreateDiscoveryTags || len(s.lastGiven) > 0 || len(others) == 0 || d.LastPins[s.byIDPin()] != "":
	case last.Source == launch.FromTags:
		last.IDs = others
	case slices.ContainsFunc(last.IDs, func(id string) bool { return d.Recorded(d.tagOn(id).Key()) }):
		last.IDs = sets.List(sets.New(slices.Concat(last.IDs, others)...))
	}
	return last
}

// unpinnedChoice is what an enablement has whose last plan does not say: the spec's, or else the cluster's own.
func (d *design) unpinnedChoice(s side) launch.Choice {
	facts := d.facts.network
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

// reportNetworkChange says why a choice does not stay, and whether Karpenter will replace nodes for it.
func (d *design) reportNetworkChange(now launch.Settings) {
	if !d.subnets.changes() && !d.groups.changes() {
		return
	}
	facts := d.facts.network
	if d.subnets.changes() && len(d.subnets.given)+len(d.subnets.lastGiven) == 0 {
		d.Report(launch.Changed(launch.Subnets, facts.Check(launch.Settings{Subnets: d.subnets.before.IDs, Groups: now.Groups})))
	}
	if d.groups.changes() && len(d.groups.given)+len(d.groups.lastGiven) == 0 {
		d.Report(launch.Changed(launch.SecurityGroups, facts.Check(launch.Settings{Subnets: now.Subnets, Groups: d.groups.before.IDs})))
	}
	var drifting []string
	for _, node := range facts.Karpenter {
		leavesSubnet := slices.Contains(d.subnets.before.IDs, node.Subnet) && !slices.Contains(now.Subnets, node.Subnet)
		if leavesSubnet || d.groups.changes() && slices.Equal(node.Groups, d.groups.before.IDs) {
			drifting = append(drifting, node.ID)
		}
	}
	switch {
	case len(drifting) > 0:
		d.Report(plan.Warning("nodes_replaced", d.AWS.Cluster, "Karpenter will replace the nodes that have the old subnets or security groups, %d in all: %s.", len(drifting), english.AtMost(sets.List(sets.New(drifting...)), nodesNamed)).
			WithEffects(plan.RestartsNodes).WithRemedy(rollRemedy))
	case !slices.Contains(facts.Unread, launch.PartNodes):
		d.Report(plan.Info("no_nodes_replaced", d.AWS.Cluster, "Karpenter will replace no node for this, since none runs with the subnets or security groups that go."))
	}
}
