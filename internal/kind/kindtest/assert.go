package kindtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Describe gives a line for each step, and one for each change: "field: before -> after", with "-" for nothing.
func Describe(steps ...plan.Step) string {
	var lines []string
	show := func(value *string) string {
		if value == nil {
			return "-"
		}
		return *value
	}
	for _, step := range steps {
		lines = append(lines, fmt.Sprintf("%s %s", step.Action, step.ID))
		for _, change := range step.Changes {
			lines = append(lines, fmt.Sprintf("%s: %s -> %s", change.Field, show(change.Before), show(change.After)))
		}
	}
	return strings.Join(lines, "\n")
}

// WantChanges fails unless the plan's changes are exactly these lines of Describe.
func WantChanges(t testing.TB, result plan.Plan, lines ...string) {
	t.Helper()
	if got, want := Describe(result.Changes()...), strings.Join(lines, "\n"); got != want {
		t.Errorf("the plan is\n%s\nwant\n%s", got, want)
	}
}

// WantFinding fails unless the plan has a finding of that code whose message, detail and remedy hold all the fragments.
func WantFinding(t testing.TB, result plan.Plan, code string, fragments ...string) {
	t.Helper()
	if !slices.ContainsFunc(result.Findings, func(finding plan.Finding) bool {
		return finding.Code == code && !slices.ContainsFunc(fragments, func(part string) bool {
			return !strings.Contains(finding.Message+" "+finding.Detail+" "+finding.Remedy, part)
		})
	}) {
		t.Errorf("no finding %s with %q among %+v", code, fragments, result.Findings)
	}
}

// WantCodes fails unless the plan's findings of one severity have exactly these codes, in order.
func WantCodes(t testing.TB, result plan.Plan, severity plan.Severity, codes ...string) {
	t.Helper()
	var got []string
	for _, finding := range result.Findings {
		if finding.Severity == severity {
			got = append(got, finding.Code)
		}
	}
	if !slices.Equal(got, codes) {
		t.Errorf("the %ss are %v, want %v: %+v", severity, got, codes, result.Findings)
	}
}
