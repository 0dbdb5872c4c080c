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

// NewRollback describes a blueprint that undoes another.
func NewRollback(desired DesiredState, until []Key) *Rollback {
	back := &Rollback{Until: until}
	for _, node := range desired.Resources {
		back.Steps = append(back.Steps, Step{ID: node.Resource.Key(), Purpose: node.Purpose, Action: ActionUpdate, Ownership: Created, DependsOn: node.Needs})
	}
	for _, retired := range desired.Deletions {
		step := Step{ID: retired.Key, Purpose: retired.Purpose, Action: ActionDelete, Ownership: Created, DependsOn: retired.After}
		if len(retired.After) == 0 { // Others may wait for it, and people read the steps in order.
			back.Steps = slices.Insert(back.Steps, 0, step)
		} else {
			back.Steps = append(back.Steps, step)
		}
	}
	return back
}

// RollbackPlan is the plan that an abort runs.
func (p Plan) RollbackPlan() Plan {
	return Plan{Digest: p.Digest, Steps: p.Rollback.Steps, Pins: p.Pins, IsRollback: true}
}
