package plan

import (
	"encoding/json"
	"slices"
)

// WayBack is what an abort does. It is approved with its plan, and stored in it.
type WayBack struct {
	// Steps have no changes, since what there is to undo depends on how far the run has come.
	Steps []Step `json:"steps"`
	// Until are the steps after whose first write there is no way back.
	Until []Key `json:"until"`
	// Spec is that of a new request which goes the same way, for when this one has ended.
	Spec json.RawMessage `json:"spec,omitempty"`
}

// WayBackBy describes a blueprint that undoes another.
func WayBackBy(blueprint Blueprint, until []Key) *WayBack {
	back := &WayBack{Until: until}
	for _, node := range blueprint.Nodes {
		back.Steps = append(back.Steps, Step{ID: node.Resource.Key(), Purpose: node.Purpose, Action: ActionUpdate, Ownership: Created, DependsOn: node.Needs})
	}
	for _, retired := range blueprint.Retirements {
		step := Step{ID: retired.Key, Purpose: retired.Purpose, Action: ActionDelete, Ownership: Created, DependsOn: retired.After}
		if len(retired.After) == 0 { // Others may wait for it, and people read the steps in order.
			back.Steps = slices.Insert(back.Steps, 0, step)
		} else {
			back.Steps = append(back.Steps, step)
		}
	}
	return back
}

// Reversed is the plan that an abort runs.
func (p Plan) Reversed() Plan {
	return Plan{Digest: p.Digest, Steps: p.WayBack.Steps, Pins: p.Pins, IsWayBack: true}
}
