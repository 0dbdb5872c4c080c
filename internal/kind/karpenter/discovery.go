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

func (d *design) tagOn(id string) ec2.Tag {
	return ec2.Tag{AWS: d.AWS, ResourceID: id, TagKey: launch.DiscoveryTag, Value: d.AWS.Cluster}
}

// discover tags what was chosen, and returns selector terms for it. It selects by the tag only where that matches nothing else.
func (d *design) discover(s side) (terms []api.SelectorTerm) {
	others := d.facts.network.TaggedByOthers(s.what)
	// A tag of this enablement's that is no longer wanted is about to go.
	staying := lo.Filter(d.facts.tagged, func(id string, _ int) bool {
		key := d.tagOn(id).Key()
		isOwn := d.Recorded(key) && !slices.Contains(others, id) && !slices.Contains(d.UsedByOthers, key)
		return strings.HasPrefix(id, "subnet-") == (s.what == launch.Subnets) && (!isOwn || slices.Contains(s.chosen.IDs, id))
	})
	strays := lo.Without(staying, s.chosen.IDs...)
	// Another tag would change what others' node classes match.
	mayTag := len(others) == 0 && !slices.ContainsFunc(strays, d.isInVPC)
	byTag := d.spec.CreateDiscoveryTags && len(s.given) == 0 && len(strays) == 0

	var untagged []api.SelectorTerm
	for _, id := range s.chosen.IDs {
		tag := d.tagOn(id)
		value, tagged := d.facts.network.DiscoveryValue(id)
		switch {
		case !d.spec.CreateDiscoveryTags || !d.isInVPC(id):
			tagged = false
		case tagged && value != d.AWS.Cluster:
			tagged = false
			d.Report(plan.Warning("discovery_tag_taken", id, "%s already has %s=%s, which Fitout leaves as it is.", id, launch.DiscoveryTag, value).
				WithRemedy("Use the selector terms of the outputs in your EC2NodeClass: they select it by id."))
		case mayTag, d.Recorded(tag.Key()), tagged && !slices.Contains(others, id):
			tagged = true
			d.WantResource(plan.DesiredResource{Resource: tag, Purpose: purposeDiscoveryTag, Sharing: plan.Shared, Lock: d.AWS.ARN("ec2", id)})
		}
		if tagged && byTag {
			terms = []api.SelectorTerm{{Tags: tagset.Tags{launch.DiscoveryTag: d.AWS.Cluster}}}
		} else {
			untagged = append(untagged, api.SelectorTerm{ID: &id})
		}
	}
	if len(terms) == 0 {
		d.SetPin(s.byIDPin(), "true")
	}
	return append(terms, untagged...)
}

func (d *design) isInVPC(id string) bool {
	_, isSubnet := d.facts.network.Subnets[id]
	_, isGroup := d.facts.network.Groups[id]
	return isSubnet || isGroup
}

// unwantedTags are the enablement's discovery tags that this request deletes.
func (d *design) unwantedTags() (keys []plan.Key) {
	for _, record := range d.Records {
		if record.Purpose == purposeDiscoveryTag && !d.Wants(record.Key) {
			keys = append(keys, record.Key)
		}
	}
	return keys
}

// selectsByTag tells whether Karpenter follows a change of one discovery tag by itself.
func (d *design) selectsByTag(tag plan.Key) bool {
	terms := d.outputs.SecurityGroupSelectorTerms
	if strings.HasPrefix(tag.Name(), "subnet-") {
		terms = d.outputs.SubnetSelectorTerms
	}
	return len(terms) == 1 && terms[0].ID == nil
}
