package validate

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

// UpgradeSchema is the schema of an upgrade's body.
const UpgradeSchema input.Schema = "NewUpgrade"

// Upgrade validates one as Request does a request. Only a cluster can tell whether its version will do.
func Upgrade(body any) input.Errors {
	errs := forMany(UpgradeSchema, body)
	fields, isObject := body.(map[string]any)
	switch hasCluster, hasSelector := fields["cluster"] != nil, fields["selector"] != nil; {
	case !isObject:
	case hasCluster && hasSelector:
		errs.Add("/selector", "cannot go with cluster; give one of the two")
	case !hasCluster && !hasSelector:
		errs.Add("/cluster", "is required, unless there is a selector")
	case hasCluster:
		for _, name := range []string{"waves", "concurrency"} {
			if fields[name] != nil {
				errs.Add("/"+name, "goes only with a selector")
			}
		}
	}
	return errs
}

// Kind refuses one that the schemas have, and that only an upgrade asks for. It leaves an unknown one to them.
func Kind(pointer string, name any) (errs input.Errors) {
	if text, _ := name.(string); all.Describe(text).UpgradeOnly {
		errs.Add(pointer, "is a kind that only an upgrade asks for; see `fitout upgrade`")
	}
	return errs
}

const oneOf = "must be one of "

// withoutUpgradeOnly takes those kinds out of the errors that list what a caller could have written.
func withoutUpgradeOnly(errs input.Errors) input.Errors {
	for i, invalid := range errs {
		if names, isChoice := strings.CutPrefix(invalid.Detail, oneOf); isChoice && slices.ContainsFunc(input.PointerKeys(invalid.Pointer), isKindField) {
			errs[i].Detail = oneOf + strings.Join(slices.DeleteFunc(strings.Split(names, ", "), func(name string) bool { return all.Describe(name).UpgradeOnly }), ", ")
		}
	}
	return errs
}

func isKindField(name string) bool { return name == "kind" || name == "kinds" }
