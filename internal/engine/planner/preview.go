package planner

import (
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// AfterAdoption takes an adoption, and the access that it gives, out of a preview if an earlier request of the enablement makes it.
func AfterAdoption(live plan.LiveState, ahead *kind.Ahead, kindName, name string) {
	if !slices.ContainsFunc(lo.FromPtr(ahead).Earlier, func(earlier plan.Proposal) bool { return earlier.Kind == kindName && earlier.Name == name }) {
		return
	}
	for i := range live.Decisions {
		decision := &live.Decisions[i]
		if step := &decision.Step; step.Action == plan.ActionAdopt {
			step.Changes = lo.Reject(step.Changes, func(change plan.Change, _ int) bool { return change.Field == plan.OwnerField })
			step.Action, decision.Access = plan.ActionUpdate, plan.AccessChange{}
			if len(step.Changes) == 0 {
				step.Action, step.Effects = plan.ActionNone, nil
			}
		}
	}
}
