package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// rights are what a role's policies say. In doubt an Allow applies and a Deny does not.
type rights struct {
	allows []policydoc.Statement
	// all is asked what is denied.
	all *policydoc.Index
	// place fills in {partition} and {account}.
	place *strings.Replacer
}

func rightsAfter(access plan.RoleAccess) rights {
	role, err := arn.Parse(access.Role)
	if err != nil {
		role = arn.ARN{Partition: "*", AccountID: "*"}
	}
	after := access.After()
	return rights{
		allows: lo.Filter(after.Statement, func(s policydoc.Statement, _ int) bool { return s.Effect != policydoc.Deny }),
		all:    policydoc.NewIndex(after),
		place:  strings.NewReplacer("{partition}", role.Partition, "{account}", role.AccountID),
	}
}

// allowing lists the statements that allow an action on something of one of some shapes, or on anything if there are none.
func (r rights) allowing(action string, shapes []string) (found []policydoc.Statement) {
	var open []string
	for _, shape := range shapes {
		if shape = r.place.Replace(shape); !r.all.Denies(action, wholeOf(shape)) && !r.all.DeniesAsNoException(action, shape) {
			open = append(open, shape)
		}
	}
	onAnything := len(shapes) == 0 && !r.all.Denies(action, "*")
	for _, allow := range r.allows {
		if allow.HasAction(action) && (onAnything || slices.ContainsFunc(open, func(shape string) bool { return r.reaches(allow, action, shape) })) {
			found = append(found, allow)
		}
	}
	return found
}

// wholeOf is what a policy has to leave out. Only leaving out every name helps, and not leaving out the one that stands for them.
func wholeOf(shape string) string { return strings.Replace(shape, policydoc.AnyName, "*", 1) }

func (r rights) reaches(allow policydoc.Statement, action, shape string) bool {
	if len(allow.NotResource) > 0 {
		return !anySurelyMatches(allow.NotResource, wholeOf(shape))
	}
	return slices.ContainsFunc(allow.Resource, func(pattern string) bool { return policydoc.MayMatch(pattern, shape) && !r.all.Denies(action, pattern) })
}

func anySurelyMatches(patterns []string, other string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return policydoc.SurelyMatches(pattern, other) })
}

// passedTo is the services to which a statement's conditions limit iam:PassRole, or nil. No other condition excuses anything.
func passedTo(allow policydoc.Statement) []string {
	isOpen := func(service string) bool { return strings.ContainsAny(service, "*?$") }
	for _, operator := range []string{"StringEquals", "StringEqualsIgnoreCase", "StringLike"} {
		for _, key := range slices.Sorted(maps.Keys(allow.Condition[operator])) {
			if services := allow.Condition[operator][key]; strings.EqualFold(key, "iam:PassedToService") && !slices.ContainsFunc(services, isOpen) {
				return services
			}
		}
	}
	return nil
}
