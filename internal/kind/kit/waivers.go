package kit

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Waiver accepts one blocker. See Waiver in api/openapi.yaml.
type Waiver struct {
	Code   string `json:"code"`
	Object string `json:"object"`
	Reason string `json:"reason"`
}

func (w Waiver) matches(finding plan.Finding) bool {
	return w.Code == finding.Code && w.Object == finding.Object
}

// Waives tells whether the spec has a waiver of a finding about an object.
func (b *Builder) Waives(code, object string) bool {
	return slices.ContainsFunc(b.Waivers, func(given Waiver) bool { return given.matches(plan.Finding{Code: code, Object: object}) })
}

// Waivable makes a warning of a blocker that the spec waives, and otherwise says how it could be.
func (b *Builder) Waivable(finding plan.Finding) plan.Finding {
	for _, given := range b.Waivers {
		if given.matches(finding) {
			finding.Severity, finding.Message = plan.SeverityWarning, finding.Message+" The requester has waived this: "+given.Reason
			return finding
		}
	}
	return finding.WithRemedy("%s\nTo accept it, add to waivers: {code: %s, object: %q, reason: WHY}", finding.Remedy, finding.Code, finding.Object)
}

// ReportUnusedWaivers reports the waivers that match no finding. Call it after every check.
func (b *Builder) ReportUnusedWaivers() {
	for _, given := range b.Waivers {
		if !slices.ContainsFunc(b.findings, given.matches) {
			b.Report(plan.Info("waiver_unused", given.Object, "No finding matches the waiver of %s for %s.", given.Code, given.Object))
		}
	}
}
