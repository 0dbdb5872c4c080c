package kind

import (
	"strconv"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func manyTags(count int) tagset.Tags {
	tags := tagset.Tags{}
	for i := range count {
		tags[strconv.Itoa(i)] = ""
	}
	return tags
}

func TestValidateTags(t *testing.T) {
	for name, c := range map[string]struct {
		tags tagset.Tags
		want string
	}{
		"plain ones":                        {tagset.Tags{"Cost centre": "é 12/b"}, ""},
		"too many":                          {manyTags(MaxTags), "47 tags"},
		"an empty key":                      {tagset.Tags{"": "a"}, "1 to 128 characters"},
		"a long value":                      {tagset.Tags{"a": strings.Repeat("b", 257)}, "256 characters"},
		"a comma":                           {tagset.Tags{"a": "b,c"}, "no comma"},
		"AWS's prefix":                      {tagset.Tags{"a": "AWS:b"}, "start with aws:"},
		"Fitout's prefix":                   {tagset.Tags{"fitout:cluster": "a"}, "start with fitout:"},
		"an inherited key, in another case": {tagset.Tags{"team": "a"}, `"Team"`},
	} {
		t.Run(name, func(t *testing.T) {
			errs := ValidateTags("tags", c.tags, tagset.Tags{"Team": "shop"})
			if (len(errs) > 0) != (c.want != "") || !strings.Contains(errs.Error(), c.want) {
				t.Errorf("got %q, want %q", errs, c.want)
			}
		})
	}
}
