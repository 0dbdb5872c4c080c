package nodepool

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/english"
)

// serviceWords are what people call a service's resources in their settings, beside the service's own name.
var serviceWords = map[string]string{
	"s3": "s3a|bucket", "sqs": "queue", "sns": "topic", "dynamodb": "dynamo|table", "kinesis": "stream", "secretsmanager": "secrets?[_.-]?(manager|id|arn)",
	"ssm": "parameter[_.-]?store", "events": "event[_.-]?(bus|bridge)", "logs": "log[_.-]?group", "states": "state[_.-]?machine", "es": "opensearch",
}

// grantsShownBy picks the grants that a workload's settings show a sign of: those whose resource they name and, of a service that
// they name, those on any resource. If they name none of its resources, that is all of the service's.
func grantsShownBy(settings string, grants []policydoc.Grant) (shown, rest []policydoc.Grant) {
	found := map[string]bool{}
	mentions := func(pattern string) bool {
		if _, tried := found[pattern]; !tried {
			found[pattern] = regexp.MustCompile(`(?i)(^|[^a-z0-9])(` + pattern + `)`).MatchString(settings)
		}
		return found[pattern]
	}
	isNamed := func(g policydoc.Grant, resource string) bool {
		name := resourceNameOf(g, resource)
		return name != "" && mentions(name)
	}
	hasNamed := map[string]bool{}
	for _, g := range grants {
		if slices.ContainsFunc(g.Resources, func(resource string) bool { return isNamed(g, resource) }) {
			for service := range actionsByService(g) {
				hasNamed[service] = true
			}
		}
	}
	for _, g := range grants {
		var onNamed, onAll, onNone []string
		for service, actions := range actionsByService(g) {
			switch {
			case service == "":
				onNone = append(onNone, actions...)
			case hasNamed[service]:
				onNamed = append(onNamed, actions...)
			case mentions(`(` + regexp.QuoteMeta(service) + `|` + cmp.Or(serviceWords[service], regexp.QuoteMeta(service)) + `)s?([^a-z0-9]|$|name|url|arn)`):
				onAll = append(onAll, actions...)
			default:
				onNone = append(onNone, actions...)
			}
		}
		named := lo.Filter(g.Resources, func(resource string, _ int) bool { return resourceNameOf(g, resource) == "" || isNamed(g, resource) })
		shown = appendPart(appendPart(shown, g, onAll, g.Resources), g, onNamed, named)
		rest = appendPart(appendPart(rest, g, onNone, g.Resources), g, onNamed, lo.Without(g.Resources, named...))
	}
	return regroup(shown), regroup(rest)
}

// appendPart adds a grant cut down to some of its actions and resources, unless that leaves nothing.
func appendPart(grants []policydoc.Grant, g policydoc.Grant, actions, resources []string) []policydoc.Grant {
	if len(actions) == 0 || len(resources) == 0 {
		return grants
	}
	g.Actions, g.Resources = actions, resources
	return append(grants, g)
}

func regroup(parts []policydoc.Grant) []policydoc.Grant {
	return policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.DocumentOf(parts)}, nil)
}

// actionsByService has those that span services under the empty name.
func actionsByService(g policydoc.Grant) map[string][]string {
	byService := map[string][]string{}
	for _, action := range g.Actions {
		service, _, named := strings.Cut(strings.ToLower(action), ":")
		if !named || len(g.NotActions) > 0 {
			service = ""
		}
		byService[service] = append(byService[service], action)
	}
	return byService
}

// resourceNameOf is a pattern for the name in one of a grant's ARNs, such as a bucket's or a table's. It is empty for any resource.
func resourceNameOf(g policydoc.Grant, resource string) string {
	parts := strings.SplitN(resource, ":", 6)
	if len(parts) < 6 || len(g.NotResources) > 0 {
		return ""
	}
	words := strings.FieldsFunc(parts[5], func(r rune) bool { return r == '/' || r == ':' })
	if parts[2] != "s3" && len(words) > 1 { // The first is the resource's type.
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	name := words[0]
	if i := strings.IndexAny(name, "*?$"); i >= 0 {
		return regexp.QuoteMeta(name[:i])
	}
	return regexp.QuoteMeta(name) + `([^a-z0-9-]|$)`
}

func describeGrants(grants []policydoc.Grant) (described []string) {
	for _, grant := range grants {
		described = append(described, english.AtMost(grant.Actions, 5)+" on "+english.AtMost(grant.Resources, 5))
	}
	return described
}
