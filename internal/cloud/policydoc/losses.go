package policydoc

import (
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Beyond gives the document's Allow statements, each cut down to the actions and resources that the others do not surely allow.
func (d Document) Beyond(others *Index) []Statement { return d.beyond(others, Allow) }

// LostTo gives what Beyond does, and likewise the Deny statements that the others do not surely repeat.
func (d Document) LostTo(others *Index) []Statement {
	return append(d.beyond(others, Allow), d.beyond(others, Deny)...)
}

func (d Document) beyond(others *Index, effect string) (beyond []Statement) {
	for _, s := range d.withEffect(effect) {
		gaps := slices.Collect(others.Gaps(s))
		if len(gaps) == 0 {
			continue
		}
		var actions, resources Values
		for _, gap := range gaps {
			actions, resources = append(actions, gap.Action...), append(resources, gap.Resource...)
		}
		s.Action, s.Resource = actions.canonical(), resources.canonical()
		beyond = append(beyond, s)
	}
	return beyond
}

func (d Document) withEffect(effect string) []Statement {
	return lo.Filter(d.Statement, func(s Statement, _ int) bool { return s.Effect == effect })
}

// LimitsLostTo says which limits of a trust policy another, which only allows, would lift: each Deny,
// and the conditions on a principal that the other admits without testing their keys.
func (d Document) LimitsLostTo(other Document) []string {
	present := NewIndex(d)
	admitting, lost := present.allowsByPrincipal(), present.byEffect[Deny]
	for _, wanted := range other.Statement {
		kept := present.where(func(s Statement) bool { return wanted.Condition.testKeysOf(s.Condition) })
		actionClasses := classify(wanted.Action, present.statementsFor)
		for _, principals := range classify(wanted.Principal.all(), admitting) {
			for _, actions := range actionClasses {
				if both := principals.set.and(actions.set); !both.intersects(kept) {
					lost = lost.or(both)
				}
			}
		}
	}
	var limits Document
	for i := range lost.members {
		limits.Statement = append(limits.Statement, d.Statement[i])
	}
	return limits.Trustees()
}

func (x *Index) allowsByPrincipal() lookup {
	naming := idSets{}
	for i := range x.byEffect[Allow].members {
		naming.add(i, x.statements[i].Principal.all()...)
	}
	return func(principal string) set { return naming[principal] }
}

// DenialsLostTo gives the Deny statements of a resource policy that another does not repeat.
// It compares conditions by their keys alone, since tools spell the demand for TLS with different operators.
func (d Document) DenialsLostTo(other Document) (lost []string) {
	wide := NewIndex(other)
	denyingEveryone := wide.where(func(w Statement) bool { return w.Effect == Deny && slices.Contains(w.Principal.all(), "*") })
	for _, s := range d.withEffect(Deny) {
		repeating := denyingEveryone.and(wide.where(func(w Statement) bool { return s.Condition.testKeysOf(w.Condition) }))
		for _, action := range s.Action {
			repeating = repeating.and(wide.statementsFor(action))
		}
		if repeating.isEmpty() {
			lost = append(lost, s.JSON())
		}
	}
	return lost
}

func (c Conditions) testKeysOf(others Conditions) bool {
	for _, tests := range others {
		for key := range tests {
			if !c.test(key) {
				return false
			}
		}
	}
	return true
}

// TrusteesBeyond says who a trust or resource policy admits, and another does not surely admit too.
func (d Document) TrusteesBeyond(other Document) []string {
	wide := NewIndex(other)
	admitting := wide.allowsByPrincipal()
	var beyond []Statement
	for _, s := range d.withEffect(Allow) {
		applying := wide.where(func(w Statement) bool { return w.Condition.passWhen(s.Condition) })
		principals := classify(orEverything(s.Principal.all()), admitting)
		for _, actions := range classify(orEverything(s.Action), wide.statementsFor) {
			missed := Principals{"": valuesOutside(actions.set.and(applying), principals)}
			for _, action := range actions.values {
				beyond = append(beyond, Statement{Effect: Allow, Principal: missed, Action: Values{action}, Condition: s.Condition})
			}
		}
	}
	return New(beyond...).Trustees()
}

// passWhen tells whether a call that meets the given conditions surely meets these.
func (c Conditions) passWhen(given Conditions) bool {
	for operator, tests := range c {
		for key, values := range tests {
			// Many IRSA roles leave the audience unchecked, and every pod's token has this one.
			isUsualAudience := strings.HasSuffix(key, ":aud") && slices.Contains(values, "sts.amazonaws.com") && !given.test(key)
			if !isUsualAudience && !given.imply(operator, key, values) {
				return false
			}
		}
	}
	return true
}

func (c Conditions) test(key string) bool {
	for _, tests := range c {
		if tests[key] != nil {
			return true
		}
	}
	return false
}

// imply tells whether whatever meets the conditions passes one more test.
func (c Conditions) imply(operator, key string, passing Values) bool {
	comparesText := func(operator string) bool { return operator == "StringEquals" || operator == "StringLike" }
	for own, tests := range c {
		values := tests[key]
		isLiteral := !strings.ContainsAny(strings.Join(values, ""), "*?")
		switch {
		case values == nil:
		case strings.Contains(operator, "Not"):
			if own == operator && isSubset(passing, values) {
				return true
			}
		case own == operator || comparesText(own) && comparesText(operator) && isLiteral:
			if isSubset(values, passing) {
				return true
			}
		}
	}
	return false
}

func isSubset(these, others Values) bool { return len(lo.Without(these, others...)) == 0 }
