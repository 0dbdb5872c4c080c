package plan

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

func TestRiskIsLowOnlyForWhatIsDeclaredHarmless(t *testing.T) {
	update := func(effects ...Effect) Plan {
		return Plan{Steps: []Step{{ID: "sqs.queue/q", Action: ActionUpdate, Effects: effects}}}
	}
	reading := []policydoc.Grant{{Effect: policydoc.Allow, Actions: []string{"s3:GetObject"}, Resources: []string{"*"}}}
	denial := []policydoc.Grant{{Effect: policydoc.Deny, Actions: []string{"s3:*"}, Resources: []string{"*"}}}
	dropped := Step{ID: "helm.release/shop", Action: ActionUpdate, Changes: []Change{{Field: "Service/shop: metadata.name", Before: new("shop")}}}
	for name, c := range map[string]struct {
		plan     Plan
		want     Risk
		has      Effect
		disturbs bool
	}{
		"tags":                     {update(Metadata), RiskLow, Metadata, false},
		"something new":            {update(Adds, Tests), RiskLow, Adds, false},
		"no declared effect":       {update(), RiskMedium, Undeclared, true},
		"an upgrade":               {update(ReconfiguresController), RiskMedium, ReconfiguresController, true},
		"more access":              {update(WidensAccess), RiskMedium, WidensAccess, false},
		"less access":              {update(NarrowsAccess), RiskMedium, NarrowsAccess, true},
		"a roll":                   {update(RestartsNodes), RiskHigh, RestartsNodes, true},
		"a passed role":            {Plan{Access: []RoleAccess{{PassedOrAdopted: true}}}, RiskMedium, WidensAccess, false},
		"a lost right":             {Plan{Access: []RoleAccess{{Lost: reading}}}, RiskMedium, NarrowsAccess, false},
		"a new Deny":               {Plan{Access: []RoleAccess{{Gained: denial}}}, RiskMedium, NarrowsAccess, false},
		"an object that goes":      {Plan{Steps: []Step{dropped}}, RiskHigh, Deletes, false},
		"a roll that no step owns": {update(Adds).With(Warning("nodes_replaced", "", "").WithEffects(RestartsNodes)), RiskHigh, RestartsNodes, true},
	} {
		effects := c.plan.Effects()
		if effects.Risk() != c.want || !effects.Has(c.has) || c.plan.IsDisruptive("sqs.queue/q") != c.disturbs {
			t.Errorf("%s has %v, is of %s risk, and disturbs: %v", name, effects, effects.Risk(), c.plan.IsDisruptive("sqs.queue/q"))
		}
	}
}

func TestEveryEffectHasWords(t *testing.T) {
	for _, effect := range bySeverity {
		if effectDescriptions[effect] == "" {
			t.Errorf("%s has none", effect)
		}
	}
}

func TestAccessThatNobodyCouldReadIsRefused(t *testing.T) {
	for resources, want := range map[int]bool{maxAccessEntries - 1: false, maxAccessEntries: true} {
		grant := policydoc.Grant{Actions: []string{"s3:GetObject"}, Resources: make([]string, resources)}
		if _, tooLarge := accessSizeBlocker([]RoleAccess{{Gained: []policydoc.Grant{grant}}}); tooLarge != want {
			t.Errorf("%d resources are too many: %v", resources, tooLarge)
		}
	}
}
