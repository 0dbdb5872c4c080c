package policydoc

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"
)

// This file says plainly what the answers are, by trying every action on every resource against every statement.

// permission is one action on one resource.
type permission struct{ effect, action, resource, clauses string }

func (d Document) plainMayAllow(action, arn string) (allowed bool) {
	may := func(pattern string) bool { return MayMatch(pattern, arn) }
	surely := func(pattern string) bool { return SurelyMatches(pattern, arn) }
	for _, s := range d.Statement {
		excepts := len(s.NotResource) > 0
		switch {
		case !s.HasAction(action):
		case s.Effect != Deny:
			allowed = allowed || slices.ContainsFunc(s.Resource, may) || excepts && !slices.ContainsFunc(s.NotResource, surely)
		case len(s.Condition) == 0 && (slices.ContainsFunc(s.Resource, surely) || excepts && !slices.ContainsFunc(s.NotResource, may)):
			return false
		}
	}
	return allowed
}

func (d Document) plainActionsCutBy(boundary Document) (cut []string) {
	for _, s := range d.Statement {
		if s.Effect == Allow {
			cut = append(cut, lo.Filter(s.Action, func(action string, _ int) bool { return boundary.neverAllows(action) })...)
		}
	}
	return sets.List(sets.New(cut...))
}

func (d Document) neverAllows(action string) bool {
	allowed := false
	for _, s := range d.Statement {
		surely, may := s.HasAction(action), s.HasAction(action)
		if isWildcard(action) {
			surely = surely && len(s.NotAction) == 0
			may = action == "*" || len(s.NotAction) > 0 || slices.ContainsFunc(s.Action, func(pattern string) bool { return MayMatch(pattern, action) })
		}
		if s.Effect == Deny && surely && len(s.Condition) == 0 && slices.Contains(s.Resource, "*") {
			return true
		}
		allowed = allowed || s.Effect == Allow && may
	}
	return !allowed
}

func (s Statement) allows(narrow Statement, action, resource string) bool {
	hasAction := s.HasAction(action)
	if len(s.NotAction) > 0 && strings.ContainsAny(action, "*?") {
		hasAction = isSubset(s.NotAction, narrow.NotAction)
	}
	hasResource := len(s.NotResource) > 0 && isSubset(s.NotResource, narrow.NotResource) ||
		slices.ContainsFunc(s.Resource, func(pattern string) bool { return SurelyMatches(pattern, resource) })
	return s.Effect == Allow && hasAction && hasResource && s.Condition.areAmong(narrow.Condition)
}

func (c Conditions) areAmong(others Conditions) bool {
	for operator, tests := range c {
		for key, values := range tests {
			if same, found := others[operator][key]; !found || !slices.Equal(values.canonical(), same.canonical()) {
				return false
			}
		}
	}
	return true
}

func plainGrantsOf(these, others []Document, inOthers bool) []Grant {
	known := map[permission]bool{}
	for _, p := range permissions(others) {
		p.action = strings.ToLower(p.action)
		known[p] = true
	}
	resourcesOf := map[permission]Values{}
	for _, p := range permissions(these) {
		if known[permission{p.effect, strings.ToLower(p.action), p.resource, p.clauses}] == inOthers {
			action := permission{effect: p.effect, action: p.action, clauses: p.clauses}
			resourcesOf[action] = append(resourcesOf[action], p.resource)
		}
	}
	actionsOf := map[permission]Values{}
	for p, resources := range resourcesOf {
		scope := permission{effect: p.effect, resource: strings.Join(resources.canonical(), separator), clauses: p.clauses}
		actionsOf[scope] = append(actionsOf[scope], p.action)
	}
	var grants []Grant
	for scope, actions := range actionsOf {
		grant := Grant{Effect: scope.effect, Actions: actions.canonical(), Resources: items(scope.resource)}
		_ = json.Unmarshal([]byte(scope.clauses), &grant.Clauses) // It was encoded from one.
		grant.Conditions = grant.Tests.sentences()
		grants = append(grants, grant)
	}
	slices.SortFunc(grants, func(a, b Grant) int { return strings.Compare(compact(a), compact(b)) })
	return grants
}

func items(joined string) []string {
	if joined == "" {
		return []string{}
	}
	return strings.Split(joined, separator)
}

func permissions(documents []Document) []permission {
	var all []permission
	for _, document := range documents {
		for _, s := range document.Statement {
			clauses := compact(Clauses{s.NotAction.lower().canonical(), s.NotResource.canonical(), s.canonical().Condition})
			for _, action := range orExcept(s.Action, s.NotAction) {
				for _, resource := range orExcept(s.Resource, s.NotResource) {
					all = append(all, permission{s.Effect, action, resource, clauses})
				}
			}
		}
	}
	return all
}

func (d Document) plainBeyond(others ...Document) (beyond []Statement) {
	var wide []Statement
	for _, other := range others {
		wide = append(wide, other.Statement...)
	}
	for _, s := range d.Statement {
		var actions, resources Values
		for _, action := range orEverything(s.Action) {
			for _, resource := range orEverything(s.Resource) {
				if s.Effect == Allow && !slices.ContainsFunc(wide, func(w Statement) bool { return w.allows(s, action, resource) }) {
					actions, resources = append(actions, action), append(resources, resource)
				}
			}
		}
		if len(actions) == 0 {
			continue
		}
		if len(s.Action) > 0 {
			s.Action = actions.canonical()
		}
		if len(s.Resource) > 0 {
			s.Resource = resources.canonical()
		}
		beyond = append(beyond, s)
	}
	return beyond
}

func (d Document) plainLostTo(others ...Document) []Statement {
	var denied []Document
	for _, other := range others {
		denied = append(denied, other.denialsAsAllows())
	}
	denials := d.denialsAsAllows().plainBeyond(denied...)
	for i := range denials {
		denials[i].Effect = Deny
	}
	return append(d.plainBeyond(others...), denials...)
}

func (d Document) denialsAsAllows() (turned Document) {
	for _, s := range d.Statement {
		if s.Effect == Deny {
			s.Effect = Allow
			turned.Statement = append(turned.Statement, s)
		}
	}
	return turned
}

func (d Document) plainLimitsLostTo(other Document) []string {
	lost := lo.Filter(d.Statement, func(s Statement, _ int) bool { return s.Effect == Deny })
	for _, wanted := range other.Statement {
		for _, principal := range wanted.Principal.all() {
			for _, action := range wanted.Action {
				present := slices.DeleteFunc(slices.Clone(d.Statement), func(s Statement) bool {
					return s.Effect != Allow || !s.HasAction(action) || !slices.Contains(s.Principal.all(), principal)
				})
				if !slices.ContainsFunc(present, func(s Statement) bool { return wanted.Condition.testKeysOf(s.Condition) }) {
					lost = append(lost, present...)
				}
			}
		}
	}
	return New(lost...).Trustees()
}

func (d Document) plainDenialsLostTo(other Document) (lost []string) {
	for _, s := range d.Statement {
		repeats := func(wide Statement) bool {
			return wide.Effect == Deny && slices.Contains(wide.Principal.all(), "*") && s.Condition.testKeysOf(wide.Condition) &&
				len(lo.Filter(s.Action, func(action string, _ int) bool { return wide.HasAction(action) })) == len(s.Action)
		}
		if s.Effect == Deny && !slices.ContainsFunc(other.Statement, repeats) {
			lost = append(lost, s.JSON())
		}
	}
	return lost
}

func (d Document) plainTrusteesBeyond(other Document) []string {
	var beyond []Statement
	for _, s := range d.Statement {
		for _, principal := range orEverything(s.Principal.all()) {
			for _, action := range orEverything(s.Action) {
				if s.Effect == Allow && !slices.ContainsFunc(other.Statement,
					func(wide Statement) bool { return wide.admits(principal, action, s.Condition) }) {
					beyond = append(beyond, Statement{Effect: Allow, Principal: Principals{"": {principal}}, Action: Values{action}, Condition: s.Condition})
				}
			}
		}
	}
	return New(beyond...).Trustees()
}

func (s Statement) admits(principal, action string, given Conditions) bool {
	return s.Effect == Allow && s.HasAction(action) && slices.Contains(s.Principal.all(), principal) && s.Condition.passWhen(given)
}
