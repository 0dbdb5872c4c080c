// Package tagset compares a resource's tags with the wanted ones, the same way for every service.
package tagset

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Tags maps keys to values.
type Tags = map[string]string

// Merge lets later tags win.
func Merge(layers ...Tags) Tags {
	merged := Tags{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// ForCreate shows the wanted tags in the observation, and returns them with the ownership tags.
func ForCreate(seen *plan.Observation, want Tags, claim plan.Claim) Tags {
	for key, value := range want {
		seen.Want[field(key)] = value
	}
	return Merge(want, claim.Owner.Tags())
}

// Compare puts the owner, the tags and the writes that fix them into the observation.
// A tag that the enablement never set is someone else's, such as a cost tool's, and is left alone.
func Compare(seen *plan.Observation, have, want Tags, claim plan.Claim, untag func(keys []string) plan.Write, tag func(Tags) plan.Write) {
	seen.Owner = plan.OwnerOf(have)
	var surplus []string
	for key, value := range have {
		_, wanted := want[key]
		if wanted || claim.Wrote(field(key)) {
			seen.Have[field(key)] = value
			if !wanted {
				surplus = append(surplus, key)
			}
		}
	}
	differing := Tags{}
	for key, value := range want {
		seen.Want[field(key)] = value
		if old, ok := have[key]; !ok || old != value {
			differing[key] = value
		}
	}
	// Untagging goes first, to stay within the limit on their number.
	if len(surplus) > 0 {
		slices.Sort(surplus)
		seen.Writes = append(seen.Writes, untag(surplus))
	}
	if claim.Adopts(seen.Owner) {
		Adopt(seen, have, differing, claim, tag)
	} else if len(differing) > 0 {
		seen.Writes = append(seen.Writes, tag(differing))
	}
}

// maxTags is the limit of every service whose resources Fitout tags.
const maxTags = 50

// Adopt puts the ownership tags, with some others, before all other writes: nothing is changed until it is the enablement's.
func Adopt(seen *plan.Observation, have, others Tags, claim plan.Claim, tag func(Tags) plan.Write) {
	added := Merge(others, claim.Owner.Tags())
	seen.Writes = slices.Insert(seen.Writes, 0, tag(added))
	if count := len(Merge(Ordinary(have), added)); count > maxTags {
		seen.Findings = append(seen.Findings,
			plan.Blocker("too_many_tags", "tags",
				"With Fitout's own, a resource that is to be adopted would have %d tags, and there is room for %d.", count, maxTags).
				WithRemedy("Take some of its tags off, or give fewer in the spec."))
	}
}

// OwnerTags are Fitout's tags among a resource's. Terraform knows the resource by a type and an id.
func OwnerTags(have Tags, untag func(keys []string) plan.Write, terraformType, terraformID string) plan.OwnerTags {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(have)), func(key string) bool { return !strings.HasPrefix(key, plan.TagPrefix) })
	return plan.OwnerTags{Owner: plan.OwnerOf(have), Removal: []plan.Write{untag(keys)}, ImportHint: TerraformImport(terraformType, terraformID)}
}

func field(key string) string { return plan.TagField + key }

// WrittenKeys lists the tags that an enablement has set.
func WrittenKeys(claim plan.Claim) []string {
	var keys []string
	for _, written := range claim.Written {
		if key, isTag := strings.CutPrefix(written, plan.TagField); isTag {
			keys = append(keys, key)
		}
	}
	return keys
}

// List puts tags, in order, into a service's own type.
func List[Tag any](tags Tags, build func(key, value *string) Tag) []Tag {
	var list []Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, build(&key, new(tags[key])))
	}
	return list
}

// Of reads tags from a service's own type.
func Of[Tag any](list []Tag, read func(Tag) (key, value *string)) Tags {
	tags := Tags{}
	for _, tag := range list {
		key, value := read(tag)
		tags[aws.ToString(key)] = aws.ToString(value)
	}
	return tags
}

// Ordinary leaves out the tags of AWS and of Fitout, which say what a resource is and cannot be carried to another.
func Ordinary(tags Tags) Tags {
	ordinary := Merge(tags)
	maps.DeleteFunc(ordinary, func(key, _ string) bool {
		return strings.HasPrefix(key, "aws:") || strings.HasPrefix(key, plan.TagPrefix)
	})
	return ordinary
}

// TerraformImport gives what an import block needs, for a resource that is being released.
func TerraformImport(resourceType, id string) string {
	return "in Terraform, import it as " + resourceType + " with the id " + id
}
