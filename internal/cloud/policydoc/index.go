package policydoc

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Index answers questions about some documents without going through their statements for each.
// Make one for all the questions. It is not safe for concurrent use.
type Index struct {
	statements []Statement
	byEffect   idSets
	// These have no Condition, a NotAction, a NotResource, and the Resource *.
	unconditional, exceptActions, exceptResources, everywhere set

	// actions goes by a statement's NotAction, if it has one.
	actions, mayActions                lookup
	sureResources, mayResources        lookup
	sureNotResources, mayNotResources  lookup
	notActions, notResources, allTests subsetLookup
}

// NewIndex takes the statements of all the documents together.
func NewIndex(documents ...Document) *Index {
	var all []Statement
	for _, document := range documents {
		all = append(all, document.Statement...)
	}
	resources, notResources := func(s Statement) Values { return s.Resource }, func(s Statement) Values { return s.NotResource }
	x := &Index{
		statements: all, byEffect: idSets{},

		actions:          newLookup(all, Statement.actionPatterns, actionMatcher),
		mayActions:       newLookup(all, Statement.actionPatterns, MayMatcher),
		sureResources:    newLookup(all, resources, sureMatcher),
		mayResources:     newLookup(all, resources, MayMatcher),
		sureNotResources: newLookup(all, notResources, sureMatcher),
		mayNotResources:  newLookup(all, notResources, MayMatcher),
		notActions:       newSubsetLookup(all, func(s Statement) Values { return s.NotAction }),
		notResources:     newSubsetLookup(all, notResources),
		allTests:         newSubsetLookup(all, Statement.tests),
	}
	for i, s := range all {
		x.byEffect.add(i, s.Effect)
	}
	x.unconditional = x.where(func(s Statement) bool { return len(s.Condition) == 0 })
	x.exceptActions = x.where(func(s Statement) bool { return len(s.NotAction) > 0 })
	x.exceptResources = x.where(func(s Statement) bool { return len(s.NotResource) > 0 })
	x.everywhere = x.where(func(s Statement) bool { return slices.Contains(s.Resource, "*") })
	return x
}

func (x *Index) where(holds func(Statement) bool) (found set) {
	for i, s := range x.statements {
		if holds(s) {
			found.add(i)
		}
	}
	return found
}

// tests has a text for each test of the statement's conditions, and one that every statement has.
func (s Statement) tests() Values {
	texts := Values{""}
	for operator, tests := range s.Condition {
		for key, values := range tests {
			texts = append(texts, fmt.Sprintf("%q %q %q", operator, key, values.canonical()))
		}
	}
	return texts
}

// statementsFor gives the statements for which HasAction holds.
func (x *Index) statementsFor(action string) set {
	named := x.actions(action)
	if len(x.exceptActions) == 0 {
		return named
	}
	return named.without(x.exceptActions).or(x.exceptActions.without(named))
}

// AllowsAction tells whether any Allow statement is about an action, whatever its resources and any Deny.
func (x *Index) AllowsAction(action string) bool {
	return x.statementsFor(action).intersects(x.byEffect[Allow])
}

// MayAllow tells whether an identity policy could allow an action on one ARN. In doubt an Allow applies and a Deny does not.
func (x *Index) MayAllow(action, arn string) bool {
	allows := x.statementsFor(action).without(x.byEffect[Deny])
	if allows.isEmpty() || x.Denies(action, arn) || x.DeniesAsNoException(action, arn) {
		return false
	}
	return allows.intersects(x.mayResources(arn)) || allows.intersects(x.exceptResources.without(x.sureNotResources(arn)))
}

// Denies tells whether the Resource of a Deny with no conditions surely keeps an action from all that a pattern matches.
func (x *Index) Denies(action, pattern string) bool {
	denies := x.denying(action)
	return !denies.isEmpty() && denies.intersects(x.sureResources(pattern))
}

// DeniesAsNoException looks for a Deny with no conditions of all but some resources, none of which has the shape.
func (x *Index) DeniesAsNoException(action, shape string) bool {
	denies := x.denying(action).and(x.exceptResources)
	return !denies.isEmpty() && !denies.without(x.mayNotResources(shape)).isEmpty()
}

func (x *Index) denying(action string) set {
	return x.byEffect[Deny].and(x.unconditional).and(x.statementsFor(action))
}

// AllowsAllOf tells whether the Allow statements surely allow all that those of a document do.
func (x *Index) AllowsAllOf(d Document) bool {
	return !slices.ContainsFunc(d.Statement, func(s Statement) bool { return s.Effect == Allow && !x.Covers(s) })
}

// Covers tells whether the statements of the same effect surely say all that a statement does.
func (x *Index) Covers(s Statement) bool {
	for range x.Gaps(s) {
		return false
	}
	return true
}

// Gaps yields parts of a statement, which together have just the pairs of an action and a resource that Covers misses.
func (x *Index) Gaps(s Statement) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		applying := x.byEffect[s.Effect].and(x.allTests(s.tests()))
		exceptFewerActions, exceptFewerResources := x.notActions(s.NotAction), x.notResources(s.NotResource)
		resources := classify(orEverything(s.Resource), func(resource string) set {
			return x.sureResources(resource).or(exceptFewerResources).and(applying)
		})
		for _, actions := range classify(orEverything(s.Action), func(action string) set {
			if isWildcard(action) { // It may match what a NotAction leaves out.
				return x.actions(action).without(x.exceptActions).or(exceptFewerActions).and(applying)
			}
			return x.statementsFor(action).and(applying)
		}) {
			gap, missed := s, valuesOutside(actions.set, resources)
			if len(s.Action) > 0 {
				gap.Action = actions.values
			}
			if len(s.Resource) > 0 {
				gap.Resource = missed
			}
			if len(missed) > 0 && !yield(gap) {
				return
			}
		}
	}
}

// valuesOutside gives the values of the classes that have none of some statements.
func valuesOutside(statements set, classes []class) (values Values) {
	for _, c := range classes {
		if !c.set.intersects(statements) {
			values = append(values, c.values...)
		}
	}
	return values
}

func isWildcard(action string) bool { return strings.ContainsAny(action, "*?") }

func orEverything(values Values) Values {
	if len(values) == 0 {
		return Values{"*"}
	}
	return values
}

// ActionsCutBy lists the actions that the document allows, and that a permissions boundary allows on no resource.
// A wildcard is listed only if nothing is left of it.
func (d Document) ActionsCutBy(boundary *Index) (cut []string) {
	for _, s := range d.Statement {
		if s.Effect == Allow {
			cut = append(cut, lo.Filter(s.Action, func(action string, _ int) bool { return boundary.neverAllows(action) })...)
		}
	}
	return sets.List(sets.New(cut...))
}

func (x *Index) neverAllows(action string) bool {
	denies, allows := x.denying(action), x.statementsFor(action)
	if isWildcard(action) {
		denies, allows = denies.without(x.exceptActions), x.mayActions(action).or(x.exceptActions)
	}
	if action == "*" {
		allows = x.byEffect[Allow]
	}
	return denies.intersects(x.everywhere) || !allows.intersects(x.byEffect[Allow])
}
