package plan

import (
	"fmt"
	"slices"
)

// StaleError says why an approved plan no longer covers what a run would have to do.
type StaleError struct{ Reason string }

func (e *StaleError) Error() string { return "the plan is stale: " + e.Reason }

func stale(format string, args ...any) error { return &StaleError{fmt.Sprintf(format, args...)} }

// Step finds the step for a resource. A resource that is not in the plan gets a step that does nothing.
func (p Plan) Step(key Key) Step {
	if i := slices.IndexFunc(p.Steps, func(step Step) bool { return step.ID == key }); i >= 0 {
		return p.Steps[i]
	}
	return Step{ID: key, Action: ActionNone}
}

// CoversGraph returns a *StaleError unless the graph still wants what the plan was made for.
func (p Plan) CoversGraph(graph Graph) error {
	if err := staleIfBlocked(graph.Findings); err != nil {
		return err
	}
	for _, step := range p.Changes() {
		removal := step.Action == ActionDelete || step.Action == ActionRelease
		if !removal && !slices.ContainsFunc(graph.Tasks, func(task Task) bool { return task.Key == step.ID && !task.Remove }) {
			return stale("%s is no longer wanted", step.ID)
		}
	}
	return nil
}

// Covers returns a *StaleError unless the plan approves every write that a fresh decision calls for.
// A step that this run has begun may be found half done. Doing less than was approved is never stale.
func (p Plan) Covers(fresh Decision, begun bool) error {
	if err := staleIfBlocked(fresh.Findings); err != nil {
		return err
	}
	step := fresh.Step
	approved := p.Step(step.ID)
	// One of the plan's steps that can only wait is judged once it has something to write.
	if !step.Writes() || approved.Action != ActionNone && len(fresh.Writes) == 0 && fresh.Wait.Reason != "" && !fresh.Wait.Foreseen {
		return nil
	}
	if p.IsRollback && step.Action == approved.Action {
		return nil
	}
	creates := approved.Action == ActionCreate || approved.Action == ActionReplace
	halfCreated := begun && creates && step.Action != ActionDelete
	halfAdopted := approved.Action == ActionAdopt && step.Action == ActionUpdate // It has its ownership tags by now.
	if step.Action != approved.Action && !halfCreated && !halfAdopted {
		return stale("%s now needs %q, and the plan has %q", step.ID, step.Action, approved.Action)
	}
	if halfCreated && approved.Action == ActionReplace && step.Action == ActionCreate {
		// The old one is deleted, so the fields that the replacement keeps now show as new too.
		step.Changes = slices.DeleteFunc(slices.Clone(step.Changes), func(c Change) bool { return approved.change(c.Field) == nil })
	}
	for _, change := range step.Changes {
		planned := approved.change(change.Field)
		sameStart := planned != nil && (sameValue(planned.Before, change.Before) || halfCreated && change.Before == nil)
		if !sameStart || !sameValue(planned.After, change.After) {
			return stale("%s of %s has changed since the plan was made", change.Field, step.ID)
		}
	}
	return nil
}

func (s Step) change(field string) *Change {
	if i := slices.IndexFunc(s.Changes, func(change Change) bool { return change.Field == field }); i >= 0 {
		return &s.Changes[i]
	}
	return nil
}

func staleIfBlocked(findings []Finding) error {
	if blocker, found := FirstBlocker(findings); found {
		return stale("a blocker has appeared: %s", blocker.Message)
	}
	return nil
}
