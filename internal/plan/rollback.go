package plan

import (
	"encoding/json"
	"slices"
)

// Rollback is what an abort does. It is approved with its plan, and stored in it.
type Rollback struct {
	// Steps have no changes, since what there is to undo depends on how far the run has come.
	Steps []Step `json:"steps"`
	// Until are the steps after whose first write there is no rollback.
	Until []Key `json:"until"`
	// Spec is that of a new request which goes the same way, for when this one has ended.
	Spec json.RawMessage `json:"spec,omitempty"`
}

// NewRollback lists the steps of a desired state that undoes another.
func NewRollback(desired DesiredState, until []Key) *Rollback {
	rollback := &Rollback{Until: until}
	for _, resource := range desired.Resources {
		rollback.Steps = append(rollback.Steps,
			Step{ID: resource.Resource.Key(), Purpose: resource.Purpose, Action: ActionUpdate, Ownership: Created, DependsOn: resource.Needs})
	}
	for _, deletion := range desired.Deletions {
		step := Step{ID: deletion.Key, Purpose: deletion.Purpose, Action: ActionDelete, Ownership: Created, DependsOn: deletion.After}
		if len(deletion.After) == 0 { // Others may wait for it, and people read the steps in order.
			rollback.Steps = slices.Insert(rollback.Steps, 0, step)
		} else {
			rollback.Steps = append(rollback.Steps, step)
		}
	}
	return rollback
}

// RollbackPlan is the plan that an abort runs.
func (p Plan) RollbackPlan() Plan {
	return Plan{Digest: p.Digest, Steps: p.Rollback.Steps, Pins: p.Pins, IsRollback: true}
}
