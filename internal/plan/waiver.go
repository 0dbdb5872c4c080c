package plan

// Waiver accepts one blocker. See Waiver in api/openapi.yaml.
type Waiver struct {
	Code   string `json:"code"`
	Object string `json:"object"`
	Reason string `json:"reason"`
}

// Matches tells whether it is for a finding.
func (w Waiver) Matches(finding Finding) bool {
	return w.Code == finding.Code && w.Object == finding.Object
}

// Waivable makes a warning of a blocker that is waived, and otherwise says how it could be.
func (f Finding) Waivable(waivers []Waiver) Finding {
	for _, given := range waivers {
		if given.Matches(f) {
			f.Severity, f.Message = SeverityWarning, f.Message+" The requester has waived this: "+given.Reason
			return f
		}
	}
	return f.WithRemedy("%s\nTo accept it, add to waivers: {code: %s, object: %q, reason: WHY}", f.Remedy, f.Code, f.Object)
}
