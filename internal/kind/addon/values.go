package addon

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// keptValues are those that were taken over, by this request or an earlier one. Once a spec names one, it is the spec's.
func keptValues(r *request) map[string]any {
	kept := lo.FromPtr(r.last).Kept
	if r.adopts() {
		kept = r.facts.have.Values
	}
	// A run that failed or was aborted may have carried more.
	record, _ := addonRecord(r.in)
	for _, pointer := range eks.KeptValues(record) {
		_, isKnown := chartvalues.Get(kept, pointer)
		if value, isSet := chartvalues.Get(r.facts.have.Values, pointer); isSet && !isKnown {
			kept = chartvalues.With(kept, pointer, value)
		}
	}
	for _, pointer := range chartvalues.Pointers(r.spec.Values) {
		given, _ := chartvalues.Get(r.spec.Values, pointer)
		_, isTable := given.(map[string]any)
		// A null that the add-on has is a value of its own.
		if value, isSet := chartvalues.Get(kept, pointer); isSet && !isTable && (given != nil || value != nil) {
			kept = chartvalues.Without(kept, pointer)
		}
	}
	return kept
}

func keptPointers(s settings) []string { return chartvalues.Pointers(s.Kept) }

// effectiveValues are what EKS is sent.
func effectiveValues(kept, given map[string]any) map[string]any {
	for _, pointer := range chartvalues.Pointers(given) {
		if value, _ := chartvalues.Get(given, pointer); value == nil {
			given = chartvalues.Without(given, pointer)
		}
	}
	return merge(kept, given)
}

// merge lets the top values win, and changes neither.
func merge(base, top map[string]any) map[string]any {
	merged := lo.Assign(base, top)
	for key, value := range top {
		baseTable, baseIsTable := base[key].(map[string]any)
		if table, isTable := value.(map[string]any); isTable && baseIsTable {
			merged[key] = merge(baseTable, table)
		}
	}
	return merged
}

// checkValues leaves the version's schema to the add-on's own step.
func checkValues(r *request, want settings) (findings []plan.Finding) {
	// What the add-on has already brings no new code or role.
	added := want.Values
	for _, pointer := range chartvalues.Pointers(want.Values) {
		value, _ := chartvalues.Get(want.Values, pointer)
		if had, isSet := chartvalues.Get(r.facts.have.Values, pointer); isSet && isSame(had, value) {
			added = chartvalues.Without(added, pointer)
		}
	}
	findings = append(kit.CheckAddonValues(added), checkNeededLine(r.spec.Addon, want.Version, want.Values)...)

	// Someone has set these through EKS since the last request.
	unknown := lo.Intersect(chartvalues.Dropped(r.facts.have.Values, want.Values), chartvalues.Dropped(r.facts.have.Values, lo.FromPtr(r.last).Values))
	if r.last != nil && len(unknown) > 0 {
		findings = append(findings,
			plan.Warning("values_dropped", eks.ValuesField, "The add-on loses what no request that succeeded has given it: %s.", english.Some(unknown)).
				WithRemedy("To keep any of that, put it into configuration_values."))
	}
	return findings
}

// checkNeededLine finds a value, such as a Corefile, with which a version's pods would not become ready.
func checkNeededLine(addon, version string, values map[string]any) []plan.Finding {
	needs := wellKnown[addon].NeedsLine
	value, _ := chartvalues.Get(values, needs.Value)
	if text, _ := value.(string); text == "" || semver.Compare(version, needs.Since) < 0 || hasLine(text, needs.Line) {
		return nil
	}
	return []plan.Finding{
		plan.Blocker("values_lack_line", needs.Value,
			"The value %s lacks the line `%s`, without which the pods of %s %s never become ready.", needs.Value, needs.Line, addon, version).
			WithRemedy("Give it in configuration_values with a line `%s` in its main block.", needs.Line),
	}
}

// hasLine looks for a directive, which may have arguments or follow a brace. A comment is none.
func hasLine(text, directive string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		line, _, _ = strings.Cut(line, "#")
		return slices.Contains(strings.Fields(line), directive)
	})
}
