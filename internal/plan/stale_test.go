package plan

import (
	"errors"
	"testing"
)

func wantCovered(t *testing.T, err error, covered bool) {
	t.Helper()
	if _, isStale := errors.AsType[*StaleError](err); isStale == covered || covered && err != nil {
		t.Errorf("got %v, want it covered: %t", err, covered)
	}
}

func TestCovers(t *testing.T) {
	step := func(action Action, have, want Fields) Step {
		return Step{ID: "role/a", Action: action, Changes: Diff(have, want)}
	}
	update := step(ActionUpdate, Fields{"a": "1", "b": "1"}, Fields{"a": "2", "b": "2"})
	create := step(ActionCreate, nil, Fields{"a": "1", "b": "1"})
	replace := step(ActionReplace, Fields{"a": "0", "b": "1"}, Fields{"a": "1", "b": "1"})
	other := step(ActionUpdate, Fields{"c": "1"}, nil)
	for name, c := range map[string]struct {
		approved, fresh            Step
		seen                       Observation
		begun, isRollback, covered bool
	}{
		"the same":                        {approved: update, fresh: update, covered: true},
		"a part of it":                    {approved: update, fresh: step(ActionUpdate, Fields{"b": "1"}, Fields{"b": "2"}), covered: true},
		"nothing left":                    {approved: update, fresh: step(ActionNone, nil, nil), covered: true},
		"another field":                   {approved: update, fresh: other, begun: true},
		"another start":                   {approved: update, fresh: step(ActionUpdate, Fields{"a": "9"}, Fields{"a": "2"}), begun: true},
		"another end":                     {approved: update, fresh: step(ActionUpdate, Fields{"a": "1"}, Fields{"a": "9"}), begun: true},
		"a create in place of an update":  {approved: update, fresh: step(ActionCreate, nil, Fields{"a": "2"}), begun: true},
		"the rest of its own create":      {approved: create, fresh: step(ActionUpdate, nil, Fields{"b": "1"}), begun: true, covered: true},
		"a create that it had not begun":  {approved: create, fresh: step(ActionUpdate, nil, Fields{"b": "1"})},
		"an edit to what it had made":     {approved: create, fresh: step(ActionUpdate, Fields{"a": "9"}, Fields{"a": "1"}), begun: true},
		"a delete in place of its create": {approved: create, fresh: step(ActionDelete, nil, nil), begun: true},
		"a step that was not planned":     {approved: Step{ID: "role/b", Action: ActionCreate}, fresh: create},
		"the second half of a replace":    {approved: replace, fresh: create, begun: true, covered: true},
		"the rest of an adoption":         {approved: Step{ID: "role/a", Action: ActionAdopt, Changes: update.Changes}, fresh: update, covered: true},
		"a new blocker":                   {approved: update, fresh: update, seen: Observation{Findings: []Finding{Blocker("in_use", "", "")}}},
		"a change while it only waits":    {approved: update, fresh: other, seen: Observation{Wait: Wait{Reason: "it is busy"}}, covered: true},
		"unless the wait is foreseen":     {approved: update, fresh: other, seen: Observation{Wait: Wait{Reason: "it is busy", Foreseen: true}}},
		"any field in a rollback":         {approved: update, fresh: other, isRollback: true, covered: true},
		"but not another action":          {approved: update, fresh: create, isRollback: true},
	} {
		t.Run(name, func(t *testing.T) {
			approved := Plan{Steps: []Step{c.approved}, IsRollback: c.isRollback}
			wantCovered(t, approved.Covers(Decision{Step: c.fresh, Observation: c.seen}, c.begun), c.covered)
		})
	}
}

func TestCoversGraph(t *testing.T) {
	approved := Plan{Steps: []Step{{ID: "new", Action: ActionCreate}, {ID: "old", Action: ActionDelete}, {ID: "same", Action: ActionNone}}}
	for name, c := range map[string]struct {
		desired DesiredState
		covered bool
	}{
		"what it writes is still wanted": {wanting(thing("new")), true},
		"it is no longer wanted":         {wanting(thing("same")), false},
		"a new blocker":                  {DesiredState{Resources: []DesiredResource{thing("new")}, Findings: []Finding{Blocker("in_use", "", "")}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			graph, _ := NewGraph(c.desired, Inventory{Records: []Record{{Key: "new"}}})
			wantCovered(t, approved.CoversGraph(graph), c.covered)
		})
	}
}

func TestSkipsMoreThan(t *testing.T) {
	applied := Plan{}.With(Skipped("a", "the quotas", "denied"))
	for name, c := range map[string]struct {
		finding Finding
		want    bool
	}{
		"the same check, for another reason": {Skipped("a", "the quotas", "no answer"), false},
		"another check":                      {Skipped("a", "the keys", "denied"), true},
		"another object":                     {Skipped("b", "the quotas", "denied"), true},
		"another finding":                    {Warning("not_ready", "b", ""), false},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "whether it skips more", Plan{}.With(c.finding).SkipsMoreThan(applied), c.want)
		})
	}
}
