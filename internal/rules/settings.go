package rules

import (
	"strconv"

	"github.com/fitout-eks/fitout/internal/input"
)

// Settings are the part of the config file that holds rules. See docs/reference/rules.md.
type Settings struct {
	Approvals    []ApprovalRule         `json:"approvals"`
	Guardrails   []Guardrail            `json:"guardrails"`
	Exceptions   []Exception            `json:"admin_access_exceptions"`
	Environments map[string]Environment `json:"environments"`
}

// Rule is what every sort of rule has.
type Rule struct {
	Name string `json:"name"`
	// When is an expression in CEL.
	When string `json:"when"`
}

// ApprovalRule says whom the requests that it matches need.
type ApprovalRule struct {
	Rule
	Automatic bool `json:"automatic"`
	Approvals int  `json:"approvals"`
	// Teams are empty for the cluster's own.
	Teams []string `json:"teams"`
}

// Guardrail denies the requests that it matches.
type Guardrail struct {
	Rule
	Message string `json:"message"`
}

// Exception lets the roles that it matches have administrator-equivalent access.
type Exception struct {
	Rule
	Reason string `json:"reason"`
}

// Rules are settings that have been validated and compiled. They are safe for concurrent use.
type Rules struct {
	approvals  []compiled[ApprovalRule]
	guardrails []compiled[Guardrail]
	exceptions []compiled[Exception]
	calendars  map[string]calendar
}

// Default has the default guardrail, and no other rule.
func Default() *Rules { return &Rules{} }

// New adds what is wrong with the settings to errs. Its result is for use only if there are none.
func New(settings Settings, errs *input.Errors) *Rules {
	rules := &Rules{
		approvals:  compileAll(errs, "approvals", settings.Approvals, ruleEnv),
		guardrails: compileAll(errs, "guardrails", settings.Guardrails, ruleEnv),
		exceptions: compileAll(errs, "admin_access_exceptions", settings.Exceptions, exceptionEnv),
		calendars:  map[string]calendar{},
	}
	for i, rule := range settings.Approvals {
		at := input.Pointer("approvals", strconv.Itoa(i))
		switch {
		case rule.Automatic && (rule.Approvals != 0 || rule.Teams != nil):
			errs.Add(at+"/automatic", "needs no person, so it goes with neither approvals nor teams")
		case !rule.Automatic && rule.Approvals < 1:
			errs.Add(at+"/approvals", "is required, unless automatic is true")
		}
	}
	for name, environment := range settings.Environments {
		at := input.Pointer("environments", name)
		errs.Merge(at, input.Schema("Slug").Validate(name))
		rules.calendars[name] = environment.read(errs, at)
	}
	return rules
}
