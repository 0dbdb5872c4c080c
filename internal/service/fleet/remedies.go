package fleet

import (
	"encoding/json"
	"slices"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// Repair is the request that fixes the enablement's drift, or nil if it shows none.
func (e Enablement) Repair() *plan.Proposal {
	if e.Drift == nil || e.Drift.State != store.Drifted {
		return nil
	}
	found := func(code string) bool {
		return slices.ContainsFunc(e.Drift.Findings, func(finding plan.Finding) bool { return finding.Code == code })
	}
	// A resource that has lost its ownership tags looks like someone else's.
	repair := &plan.Proposal{Kind: e.Kind, Name: e.Name, Adopt: found("name_taken") || found("identity_taken"), Spec: e.Spec}
	// An edit in the cluster makes the field the editor's.
	var fields map[string]json.RawMessage
	if found("field_conflict") && json.Unmarshal(repair.Spec, &fields) == nil {
		fields["force_conflicts"] = json.RawMessage("true")
		repair.Spec, _ = json.Marshal(fields) // They were decoded from JSON.
	}
	return repair
}

// RemedyFor says how to finish what a run has left, and how to go back.
func RemedyFor(unfinished store.Unfinished) string {
	id, finish, back := unfinished.RequestID, "To finish, ", undo(" To go back, cancel it, and ", unfinished)
	if unfinished.RollingBack {
		finish, back = "To finish the rollback, ", ""
	} else if unfinished.PlanID != 0 {
		back = " To go back, abort it."
	}
	switch unfinished.State {
	case store.Queued, store.Applying, store.Aborting:
		return "The request " + id + " is going on with it."
	case store.Paused:
		return finish + "resume the request " + id + "." + back
	case store.Failed:
		return finish + "retry the request " + id + "." + back
	case store.Planning, store.AwaitingApproval:
		return finish + "have the new plan of the request " + id + " approved." + back
	case store.Blocked, store.Expired:
		return finish + "replan the request " + id + "." + back
	}
	return "To finish, make a new request like " + id + "." + undo(" To go back, ", unfinished)
}

// undo ends a sentence with the request that goes back. It is empty where none would, as after half an adoption.
func undo(start string, unfinished store.Unfinished) string {
	switch {
	case unfinished.RollbackSpec != nil:
		return start + "ask for this spec: " + string(unfinished.RollbackSpec)
	case unfinished.Undo == store.UndoByLastSpec:
		return start + "ask for the spec last applied again."
	case unfinished.Undo == store.UndoByRemoval:
		return start + "remove the enablement."
	}
	return ""
}
