package nodepool

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/policydoc"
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
	isNamed := func(g policydoc.Grant) bool {
		name := resourceNameOf(g)
		return name != "" && mentions(name)
	}
	permissions, hasNamed := permissionsIn(grants), map[string]bool{}
	for _, g := range permissions {
		hasNamed[serviceOf(g)] = hasNamed[serviceOf(g)] || isNamed(g)
	}
	for _, g := range permissions {
		service := serviceOf(g)
		usesService := service != "" && (hasNamed[service] || mentions(`(`+regexp.QuoteMeta(service)+`|`+cmp.Or(serviceWords[service], regexp.QuoteMeta(service))+`)s?([^a-z0-9]|$|name|url|arn)`))
		if usesService && (isNamed(g) || !hasNamed[service] || resourceNameOf(g) == "") {
			shown = append(shown, g)
		} else {
			rest = append(rest, g)
		}
	}
	return regroup(shown), regroup(rest)
}

// permissionsIn splits grants into one for each action on each resource.
func permissionsIn(grants []policydoc.Grant) (singles []policydoc.Grant) {
	for _, grant := range grants {
		for _, action := range grant.Actions {
			for _, resource := range grant.Resources {
				single := grant
				single.Actions, single.Resources = []string{action}, []string{resource}
				singles = append(singles, single)
			}
		}
	}
	return singles
}

func regroup(singles []policydoc.Grant) []policydoc.Grant {
	return policydoc.GrantsOnlyIn([]policydoc.Document{policydoc.DocumentOf(singles)}, nil)
}

// serviceOf is that of a single permission. It is empty for one that spans services.
func serviceOf(single policydoc.Grant) string {
	service, _, named := strings.Cut(strings.ToLower(single.Actions[0]), ":")
	if !named || len(single.NotActions) > 0 {
		return ""
	}
	return service
}

// resourceNameOf is a pattern for the name in a single permission's ARN, such as a bucket's or a table's. It is empty for any resource.
func resourceNameOf(single policydoc.Grant) string {
	parts := strings.SplitN(single.Resources[0], ":", 6)
	if len(parts) < 6 || len(single.NotResources) > 0 {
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
