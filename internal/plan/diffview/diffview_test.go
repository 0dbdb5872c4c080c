package diffview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/plan/diffview"
)

func TestLines(t *testing.T) {
	long, middle := strings.Repeat("x", 80), "\n1\n2\n3\n4\n5\n6\n7\n"
	for name, c := range map[string]struct {
		before, after *string
		want          string
	}{
		"a new field":      {nil, new("a\nb"), "[{added a} {added b}]"},
		"an empty value":   {new(""), nil, `[{removed ""}]`},
		"a changed line":   {new("a\nb"), new("a\nc"), "[{kept a} {removed b} {added c}]"},
		"only white space": {new("a"), new("a\n"), "[{removed a} {added a} {added }]"},
		"long JSON":        {nil, new(`["` + long + `"]`), `[{added [} {added   "` + long + `"} {added ]}]`},
		"changes far apart": {
			new("a" + middle + "y"), new("b" + middle + "z"),
			"[{removed a} {added b} {kept 1} {kept 2} {kept 3} {skipped ⋯} {kept 5} {kept 6} {kept 7} {removed y} {added z}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := fmt.Sprint(diffview.Lines(plan.Change{Before: c.before, After: c.after})); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestGroups(t *testing.T) {
	var got []string
	for _, group := range diffview.Groups(plan.Diff(
		plan.Fields{"chart": "1", "Secret/old: metadata.name": "old", "Service/web: spec.port": "80"},
		plan.Fields{"chart": "2", "Secret/new: metadata.name": "new", "Service/web: spec.port": "443"},
	)) {
		got = append(got, fmt.Sprintf("%s %s[%s]", group.Action(), group.Object, group.Changes[0].Field))
	}
	const want = "update [chart], create Secret/new[metadata.name], delete Secret/old[metadata.name], update Service/web[spec.port]"
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}
