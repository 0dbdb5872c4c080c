// Package iam holds the IAM resource types.
package iam

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// UniqueID is the value under which roles and instance profiles report the id that IAM gave them.
const UniqueID = "unique_id"

// NameInARN is the name of a role or policy, without its path.
func NameInARN(arn string) string { return arn[strings.LastIndex(arn, "/")+1:] }

func tagList(tags tagset.Tags) []types.Tag {
	return tagset.List(tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
}

func tagsOf(list []types.Tag) tagset.Tags {
	return tagset.Of(list, func(tag types.Tag) (key, value *string) { return tag.Key, tag.Value })
}

// immutableNameBlockers reports an entity that IAM found by its name, under another path or letter case.
func immutableNameBlockers(key plan.Key, have, want string) []plan.Finding {
	if have == want {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("immutable_field", string(key), "IAM cannot move or respell %s as %s, and the two cannot both exist.", have, want).
			WithRemedy("Give the spec the path and name of %s, or else a new name as well.", have),
	}
}
