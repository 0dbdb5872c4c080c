package rules

import (
	"strings"
	"testing"
)

func TestWhichRulesMayApproveWhatIsStillBeingWritten(t *testing.T) {
	automatic := func(when string) ApprovalRule {
		return ApprovalRule{Rule: Rule{Name: "auto", When: when}, Automatic: true}
	}
	person := func(when string) ApprovalRule {
		return ApprovalRule{Rule: Rule{Name: "person", When: when}, Approvals: 1}
	}
	for name, c := range map[string]struct {
		rules []ApprovalRule
		want  string
	}{
		"no rule":                       {},
		"one for this kind":             {[]ApprovalRule{automatic(`request.kind == "node-pool"`)}, "auto"},
		"one for another cluster":       {[]ApprovalRule{automatic(`cluster.environment == "dev" && plan.risk == "low"`)}, ""},
		"one that goes by the plan":     {[]ApprovalRule{automatic(`plan.risk == "low"`)}, "auto"},
		"one that goes by the spec":     {[]ApprovalRule{automatic(`request.spec.max_size < 3`)}, "auto"},
		"a person is surely needed":     {[]ApprovalRule{automatic(`true`), person(`cluster.environment == "prod"`)}, ""},
		"a person is needed for a plan": {[]ApprovalRule{automatic(`true`), person(`plan.risk == "high"`)}, "auto"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(mustCompile(t, Settings{Approvals: c.rules}).MayApprove(someFacts(t)), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
