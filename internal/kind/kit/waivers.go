package kit

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Waives tells whether the spec has a waiver of a finding about an object.
func (b *Builder) Waives(code, object string) bool {
	return slices.ContainsFunc(b.Waivers, func(given plan.Waiver) bool { return given.Matches(plan.Finding{Code: code, Object: object}) })
}

// Waivable makes a warning of a blocker that the spec waives, and otherwise says how it could be.
func (b *Builder) Waivable(finding plan.Finding) plan.Finding { return finding.Waivable(b.Waivers) }

// ReportUnusedWaivers reports the waivers that match no finding. Call it after every check.
func (b *Builder) ReportUnusedWaivers() {
	for _, given := range b.Waivers {
		if !slices.ContainsFunc(b.findings, given.Matches) {
			b.Report(plan.Info("waiver_unused", given.Object, "No finding matches the waiver of %s for %s.", given.Code, given.Object))
		}
	}
}
