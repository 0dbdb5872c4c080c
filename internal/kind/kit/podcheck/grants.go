package podcheck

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
	"s3": "s3a|bucket", "sqs": "queue", "sns": "topic", "dynamodb": "dynamo|table", "kinesis": "stream",
	"secretsmanager": "secrets?[_.-]?(manager|id|arn)", "ssm": "parameter[_.-]?store", "events": "event[_.-]?(bus|bridge)",
	"logs": "log[_.-]?group", "states": "state[_.-]?machine", "es": "opensearch",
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
			case mentions(servicePattern(service)):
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

// servicePattern matches the name of a service, or a word for its resources, within the name of a setting.
func servicePattern(service string) string {
	name := regexp.QuoteMeta(service)
	return `(` + name + `|` + cmp.Or(serviceWords[service], name) + `)s?([^a-z0-9]|$|name|url|arn)`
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

// actionsByService groups a grant's actions. Those that span services are under the empty name.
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

// uncovered is the part of some grants that none of some identities has. Their conditions are taken to suit their workloads.
// An identity that may do everything says nothing of who needs a grant, and so does not count.
func uncovered(grants []policydoc.Grant, identities []policydoc.Document) []policydoc.Grant {
	var allowed policydoc.Document
	for _, document := range identities {
		for _, statement := range document.Statement {
			if statement.Effect == policydoc.Allow && len(statement.Action) > 0 && !slices.Contains(statement.Action, "*") {
				statement.Condition = nil
				allowed.Statement = append(allowed.Statement, statement)
			}
		}
	}
	covering := policydoc.NewIndex(allowed)
	var gaps []policydoc.Statement
	for _, statement := range policydoc.DocumentOf(grants).Statement {
		gaps = slices.AppendSeq(gaps, covering.Gaps(statement))
	}
	return policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.New(gaps...)}, nil)
}
