package karpenter

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func (b *builder) tagOn(id string) ec2.Tag {
	return ec2.Tag{AWS: b.AWS, ResourceID: id, TagKey: launch.DiscoveryTag, Value: b.AWS.Cluster}
}

// addDiscoveryTags tags what was chosen, and returns selector terms for it.
// It selects by the tag only where that matches nothing else.
func (b *builder) addDiscoveryTags(s selection) (terms []api.SelectorTerm) {
	others := b.facts.network.TaggedByOthers(s.what)
	// A tag of this enablement's that is no longer wanted is about to be deleted.
	stillTagged := lo.Filter(b.facts.tagged, func(id string, _ int) bool {
		key := b.tagOn(id).Key()
		isOwn := b.Recorded(key) && !slices.Contains(others, id) && !slices.Contains(b.UsedByOthers, key)
		return strings.HasPrefix(id, "subnet-") == (s.what == launch.Subnets) && (!isOwn || slices.Contains(s.chosen.IDs, id))
	})
	notChosen := lo.Without(stillTagged, s.chosen.IDs...)
	// Another tag would change what other teams' node classes match.
	mayTag := len(others) == 0 && !slices.ContainsFunc(notChosen, b.isInVPC)
	byTag := b.spec.CreateDiscoveryTags && len(s.given) == 0 && len(notChosen) == 0

	var byID []api.SelectorTerm
	for _, id := range s.chosen.IDs {
		tag := b.tagOn(id)
		tag.ReadWith = slices.Concat(b.subnets.chosen.IDs, b.groups.chosen.IDs)
		value, tagged := b.facts.network.DiscoveryValue(id)
		switch {
		case !b.spec.CreateDiscoveryTags || !b.isInVPC(id):
			tagged = false
		case tagged && value != b.AWS.Cluster:
			tagged = false
			b.Report(plan.Warning("discovery_tag_taken", id, "%s already has %s=%s, which Fitout leaves as it is.", id, launch.DiscoveryTag, value).
				WithRemedy("Use the selector terms of the outputs in your EC2NodeClass: they select it by id."))
		case mayTag, b.Recorded(tag.Key()), tagged && !slices.Contains(others, id):
			tagged = true
			b.WantResource(plan.DesiredResource{Resource: tag, Purpose: purposeDiscoveryTag, Sharing: plan.Shared, Lock: b.AWS.ARN("ec2", id)})
		}
		if tagged && byTag {
			terms = []api.SelectorTerm{{Tags: tagset.Tags{launch.DiscoveryTag: b.AWS.Cluster}}}
		} else {
			byID = append(byID, api.SelectorTerm{ID: &id})
		}
	}
	if len(terms) == 0 {
		b.SetPin(s.byIDPin(), "true")
	}
	return append(terms, byID...)
}

func (b *builder) isInVPC(id string) bool {
	_, isSubnet := b.facts.network.Subnets[id]
	_, isGroup := b.facts.network.Groups[id]
	return isSubnet || isGroup
}

// unwantedTags are the enablement's discovery tags that this request deletes.
func (b *builder) unwantedTags() (keys []plan.Key) {
	for _, record := range b.Records {
		if record.Key.Type() == ec2.TagType && !b.Wants(record.Key) {
			keys = append(keys, record.Key)
		}
	}
	return keys
}
