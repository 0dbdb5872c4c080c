package kind

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// MaxTags is what AWS's limit of 50 leaves beside the ownership tags and one of a kind's own.
const MaxTags = 46

const (
	maxTagKey   = 128
	maxTagValue = 256
)

// tagText is IAM's rule, with the plain space alone: SQS may refuse other spaces, which come in by pasting.
var tagText = regexp.MustCompile(`^[\p{L} \p{N}_.:/=+\-@]*$`)

// ValidateTags finds what AWS would refuse in the tags of a field. Inherited tags go on the same resource.
func ValidateTags(field string, tags, inherited tagset.Tags) input.Errors {
	var errs input.Errors
	all := tagset.Merge(inherited, tags)
	if len(tags) > 0 && len(all) > MaxTags {
		errs.Add(input.Pointer(field), "would put %d tags on one resource, and there is room for %d", len(all), MaxTags)
		return errs
	}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		pointer, value, lower := input.Pointer(field, key), tags[key], strings.ToLower(key)
		switch {
		case key == "" || utf8.RuneCountInString(key) > maxTagKey:
			errs.Add(pointer, "a tag's key must have 1 to %d characters", maxTagKey)
		case utf8.RuneCountInString(value) > maxTagValue:
			errs.Add(pointer, "a tag's value may have %d characters", maxTagValue)
		case !tagText.MatchString(key + value):
			errs.Add(pointer, "a tag may hold letters, digits, plain spaces and _ . : / = + - @, so no comma or *")
		case strings.HasPrefix(lower, "aws:") || strings.HasPrefix(strings.ToLower(value), "aws:"):
			errs.Add(pointer, "AWS keeps keys and values that start with aws: for itself")
		case strings.HasPrefix(lower, plan.TagPrefix):
			errs.Add(pointer, "Fitout keeps keys that start with %s to mark what it owns", plan.TagPrefix)
		}
		if other, found := otherSpelling(key, all); found {
			errs.Add(pointer, "IAM takes this key and %q for the same", other)
		}
	}
	return errs
}

// otherSpelling finds a key that differs only in case.
func otherSpelling(key string, tags tagset.Tags) (string, bool) {
	for other := range tags {
		if other != key && strings.EqualFold(other, key) {
			return other, true
		}
	}
	return "", false
}
