package rules

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
)

// MayApprove names the rules that could approve a request automatically, while it is still being written. It goes by the facts that a form
// starts with, and takes the plan and whatever is yet to be typed as unknown. There are none where another rule surely asks for a person.
func (r *Rules) MayApprove(facts Facts) (names []string) {
	unknown := []*cel.AttributePatternType{cel.AttributePattern("plan")}
	for _, field := range []string{"name", "adopt", "reason", "spec"} {
		unknown = append(unknown, cel.AttributePattern("request").QualString(field))
	}
	values, _ := cel.PartialVars(map[string]any(variablesOf(facts)), unknown...) // A map is always taken.
	for _, rule := range r.approvals {
		switch result, _, _ := rule.program.Eval(values); { // A rule that fails may yet work on the whole facts.
		case rule.settings.Automatic && result != types.False:
			names = append(names, rule.settings.Name)
		case !rule.settings.Automatic && result == types.True:
			return nil
		}
	}
	return names
}
