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

// permissions are what a role's policies allow and deny. In doubt an Allow applies and a Deny does not.
type permissions struct {
	allows []policydoc.Statement
	// all is asked what is denied.
	all *policydoc.Index
	// place fills in {partition} and {account}.
	place *strings.Replacer
}

func permissionsAfter(access plan.RoleAccess) permissions {
	role, err := arn.Parse(access.Role)
	if err != nil {
		role = arn.ARN{Partition: "*", AccountID: "*"}
	}
	after := access.After()
	return permissions{
		allows: lo.Filter(after.Statement, func(s policydoc.Statement, _ int) bool { return s.Effect != policydoc.Deny }),
		all:    policydoc.NewIndex(after),
		place:  strings.NewReplacer("{partition}", role.Partition, "{account}", role.AccountID),
	}
}

// allowing lists the statements that allow an action on a resource that matches one of the patterns, or on anything if there are none.
func (p permissions) allowing(action string, arnPatterns []string) (found []policydoc.Statement) {
	allows := lo.Filter(p.allows, func(allow policydoc.Statement, _ int) bool { return allow.HasAction(action) })
	if len(allows) == 0 {
		return nil
	}
	var open []string
	for _, arnPattern := range arnPatterns {
		arnPattern = p.place.Replace(arnPattern)
		if !p.all.Denies(action, withWildcard(arnPattern)) && !p.all.DeniesAsNoException(action, arnPattern) {
			open = append(open, arnPattern)
		}
	}
	onAnything := len(arnPatterns) == 0 && !p.all.Denies(action, "*")
	for _, allow := range allows {
		if onAnything || slices.ContainsFunc(open, func(arnPattern string) bool { return p.reaches(allow, action, arnPattern) }) {
			found = append(found, allow)
		}
	}
	return found
}

// withWildcard is the pattern that a policy has to leave out. Only leaving out every name helps, and not leaving out the one that stands for them.
func withWildcard(arnPattern string) string {
	return strings.Replace(arnPattern, policydoc.AnyName, "*", 1)
}

func (p permissions) reaches(allow policydoc.Statement, action, arnPattern string) bool {
	if len(allow.NotResource) > 0 {
		return !anySurelyMatches(allow.NotResource, withWildcard(arnPattern))
	}
	return slices.ContainsFunc(allow.Resource, func(pattern string) bool {
		return policydoc.MayMatch(pattern, arnPattern) && !p.all.Denies(action, pattern)
	})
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
