package plan

import "testing"

func TestRiskIsLowOnlyForWhatIsDeclaredHarmless(t *testing.T) {
	update := func(effects ...Effect) Plan {
		return Plan{Steps: []Step{{ID: "sqs.queue/q", Action: ActionUpdate, Effects: effects}}}
	}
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
		"a lost permission":        {Plan{Access: []RoleAccess{{Lost: reading}}}, RiskMedium, NarrowsAccess, false},
		"a new Deny":               {Plan{Access: []RoleAccess{{Gained: denial}}}, RiskMedium, NarrowsAccess, false},
		"an object that goes":      {Plan{Steps: []Step{dropped}}, RiskHigh, Deletes, false},
		"a roll that no step owns": {update(Adds).With(Warning("nodes_replaced", "", "").WithEffects(RestartsNodes)), RiskHigh, RestartsNodes, true},
	} {
		t.Run(name, func(t *testing.T) {
			effects := c.plan.Effects()
			equal(t, "the risk", effects.Risk(), c.want)
			equal(t, "whether it has "+string(c.has), effects.Has(c.has), true)
			equal(t, "whether it is disruptive", c.plan.IsDisruptive("sqs.queue/q"), c.disturbs)
		})
	}
}

func TestTheEffectsOfAStep(t *testing.T) {
	restarts := Observation{Findings: []Finding{Warning("restarts", "", "").WithEffects(RestartsNodes)}}
	for name, c := range map[string]struct {
		resource fake
		want     Effects
	}{
		"no write":                {fake{have: large, want: large, effects: Effects{MovesPods}}, nil},
		"none declared":           {fake{have: small, want: large}, Effects{Undeclared}},
		"the most severe first":   {fake{have: small, want: large, effects: Effects{Adds, MovesPods, Adds}}, Effects{MovesPods, Adds}},
		"only tags":               {fake{have: Fields{}, want: Fields{TagField + "team": "shop"}, effects: Effects{MovesPods}}, Effects{Metadata}},
		"a create with only tags": {fake{want: Fields{TagField + "team": "shop"}, effects: Effects{Adds}}, Effects{Adds}},
		"a replacement":           {fake{have: small, want: large, extra: Observation{Replace: ReplaceBroken}}, Effects{Deletes}},
		"those of its findings":   {fake{have: small, want: large, extra: restarts}, Effects{RestartsNodes}},
	} {
		t.Run(name, func(t *testing.T) {
			c.resource.owner = us
			planned := planOf(t, wanting(exclusive(c.resource)), Inventory{})
			equal(t, "the effects", planned.Step(testKey).AllEffects(), c.want)
			equal(t, "the steps that have them", len(planned.StepsWith(c.want...)), min(1, len(c.want)))
		})
	}
}

func TestEveryEffectHasWords(t *testing.T) {
	for _, effect := range bySeverity {
		if effectDescriptions[effect] == "" {
			t.Errorf("%s has none", effect)
		}
	}
}
