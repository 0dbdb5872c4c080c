package launch

import (
	"maps"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// ChooseSubnets takes the spec's, else those of the kept ones that still work, else those that others have tagged,
// else the working nodes', else the cluster's own.
func (f *Facts) ChooseSubnets(s Settings, given []string, kept Choice) Choice {
	usable := func(ids []string) []string {
		return lo.Filter(sets.List(sets.New(ids...)), func(id string, _ int) bool { return !blocks(f.checkSubnet(s, id)...) })
	}
	if f.knows(PartNodes) { // Without them, what they would excuse cannot be told from what is broken.
		kept.IDs = usable(kept.IDs)
	}
	for _, choice := range []Choice{
		{FromSpec, sets.List(sets.New(given...))},
		f.sourced(Subnets, kept),
		{FromTags, f.TaggedByOthers(Subnets)},
		{FromNodes, f.best(s, usable(f.workingSubnets()))},
		{FromIdle, f.best(s, usable(f.IdleSubnets))},
		{FromCluster, f.best(s, usable(f.Cluster.Subnets))},
	} {
		if len(choice.IDs) > 0 {
			return choice
		}
	}
	return Choice{FromCluster, lo.Filter(f.Cluster.Subnets, func(id string, _ int) bool { return f.hasSubnet(id) })} // Check says why they will not do.
}

// sourced has a choice that is just what others have tagged follow their tags from now on.
func (f *Facts) sourced(what Resource, kept Choice) Choice {
	if slices.Equal(kept.IDs, f.TaggedByOthers(what)) {
		kept.Source = FromTags
	}
	return kept
}

// best narrows subnets to those with room, then to those with a likely way out, then to private ones, as far as any are left.
func (f *Facts) best(s Settings, ids []string) []string {
	for _, isBetter := range []func(id string, subnet Subnet) bool{
		func(_ string, subnet Subnet) bool { return subnet.Free > 0 },
		func(id string, subnet Subnet) bool {
			outcome, _ := f.wayOut(s, subnet)
			return outcome == works || outcome == undecided && subnet.Default != "" || f.isProven(id)
		},
		func(_ string, subnet Subnet) bool { return !subnet.isPublic() },
	} {
		if better := lo.Filter(ids, func(id string, _ int) bool { return isBetter(id, f.Subnets[id]) }); len(better) > 0 {
			ids = better
		}
	}
	return ids
}

// ChooseGroups takes the spec's, else the kept ones while they work, else those that others have tagged, else the working nodes',
// else the cluster security group. The settings have the subnets.
func (f *Facts) ChooseGroups(s Settings, given []string, kept Choice) Choice {
	passes := func(ids []string) bool {
		s.Groups = ids
		return len(ids) > 0 && !blocks(f.checkGroups(s)...)
	}
	nodeSets, tagged := f.nodeSets(), f.TaggedByOthers(SecurityGroups)
	switch {
	case len(given) > 0:
		return Choice{FromSpec, sets.List(sets.New(given...))}
	case passes(kept.IDs), len(kept.IDs) > 0 && !f.knows(PartNodes):
		return f.sourced(SecurityGroups, kept)
	case len(tagged) > 0:
		return Choice{FromTags, tagged}
	case len(nodeSets) == 0:
		return Choice{FromCluster, []string{f.Cluster.Group}}
	}

	// Where nodes disagree, a group that only some have may open a database to them. So the union is never taken.
	common := nodeSets[0].groups
	for _, set := range nodeSets {
		common = lo.Filter(common, func(id string, _ int) bool { return slices.Contains(set.groups, id) })
	}
	if passes(common) {
		return Choice{FromNodes, common}
	}
	return Choice{FromSomeNodes, nodeSets[0].groups}
}

// tagsOf gives the tags of each subnet, or of each security group.
func (f *Facts) tagsOf(what Resource) map[string]tagset.Tags {
	tags := map[string]tagset.Tags{}
	if what == Subnets {
		for id, subnet := range f.Subnets {
			tags[id] = subnet.Tags
		}
		return tags
	}
	for id, group := range f.Groups {
		tags[id] = group.Tags
	}
	return tags
}

// DiscoveryValue gives the discovery tag of a subnet or a security group, and tells whether it has one.
func (f *Facts) DiscoveryValue(id string) (string, bool) {
	value, tagged := tagset.Merge(f.Subnets[id].Tags, f.Groups[id].Tags)[DiscoveryTag]
	return value, tagged
}

// TaggedByOthers lists what has the cluster's discovery tag, where no Fitout wrote it.
func (f *Facts) TaggedByOthers(what Resource) []string {
	tags := f.tagsOf(what)
	return lo.Filter(slices.Sorted(maps.Keys(tags)), func(id string, _ int) bool {
		return tags[id][DiscoveryTag] == f.Cluster.Name && !ec2.IsMarked(tags[id], DiscoveryTag)
	})
}
