package kit

import (
	"strings"
	"testing"

	"github.com/samber/lo"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
)

func TestValidateStatements(t *testing.T) {
	on := func(resource string) string { return `{actions: ["*"], resources: ["` + resource + `"]}` }
	when := func(test, value string) string {
		return `{actions: ["*"], resources: ["*"], conditions: [{test: ` + test + `, variable: a, values: ["` + value + `"]}]}`
	}
	for name, c := range map[string]struct{ statements, want string }{
		"a plain one":                {on("*"), ""},
		"no action":                  {`{resources: ["*"]}`, "/statements/0/actions"},
		"both sorts of resource":     {`{actions: ["*"], resources: ["*"], not_resources: ["*"]}`, "/statements/0/resources"},
		"a sid twice":                {strings.Repeat(`{sid: A, actions: ["*"], resources: ["*"]},`, 2), "/statements/1/sid"},
		"a role in a region":         {on("arn:aws:iam:us-west-2:123456789012:role/a"), "/statements/0/resources/0"},
		"an IAM resource of no type": {on("arn:aws:iam::123456789012:a"), "/statements/0/resources/0"},
		"a bucket in a region":       {on("arn:aws:s3:us-west-2::data"), "/statements/0/resources/0"},
		"an access point":            {on("arn:aws:s3:us-west-2:123456789012:accesspoint/a"), ""},
		"a date":                     {when("DateLessThan", "2026-03-01T09:00:00Z"), ""},
		"no date":                    {when("DateLessThan", "tomorrow"), "/statements/0/conditions/0/values"},
		"no number":                  {when("NumericEquals", "many"), "/statements/0/conditions/0/values"},
	} {
		t.Run(name, func(t *testing.T) {
			statements := *bt.Parse[[]Statement](t, "["+c.statements+"]")
			errs := append(ValidateStatements("statements", statements, map[string]bool{}), ValidateSize("statements", statements)...)
			bt.Equal(t, "the invalid field", lo.FirstOrEmpty(errs).Pointer, c.want)
		})
	}
}
