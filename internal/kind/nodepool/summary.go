package nodepool

import (
	"fmt"
	"strings"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

const guardedMeanwhile = "Meanwhile single Deployments have a second replica, and workloads with no disruption budget have one of Fitout's."

// summarise says what sort of change this is, and what it costs.
func summarise(c *change, f *facts, pods podChecks) []plan.Finding {
	reason, peak := strings.Join(c.reasons, ", and "), english.Count(int(c.extraNodes(f.network)), "more node")
	var cost string
	if checksPods(c) && c.restartsNodes() {
		cost = fmt.Sprintf(" It moves %s off %s.", english.Count(pods.Pods, "pod"), english.Count(pods.nodes, "node"))
	}
	switch {
	case c.isRemoval() && c.move != nil && len(c.move.from) == 0:
		return one(plan.Info("change_removal", c.Name, "The pool's group is gone. This lifts the holds that an unfinished move has left on Karpenter's nodes."))
	case c.isRemoval() && c.move != nil && len(c.move.pools.All) > 0:
		return one(plan.Info("change_removal", c.Name, "The pool is drained onto Karpenter (%s), and then deleted.%s "+
			"Until then, Karpenter consolidates and replaces none of its nodes, and an abort goes back to the group.",
			english.Some(c.move.pools.All), cost).WithEffects(plan.RestartsNodes))
	case c.isRemoval() && c.move != nil:
		return one(plan.Info("change_removal", c.Name, "The pool is drained, and then deleted.%s", cost).WithEffects(plan.RestartsNodes))
	case c.class == firstGroup:
		return one(plan.Info("change_create", c.Name,
			"The cluster has no working node group %s, so one is made, with %s.", c.target, english.Count(int(c.startSize()), "node")))
	case c.class == replacement:
		return one(plan.Info("change_replace", c.Name,
			"This is a replacement by %s, since %s.%s The peak takes %s. Until the old group is deleted, an abort goes back to it.",
			c.target, reason, cost, peak).WithEffects(plan.RestartsNodes))
	case c.class == rolling && c.guarded && c.isReversible():
		return one(plan.Warning("change_rolling", c.Name, "This is a guarded rolling update, since %s.%s The peak takes up to %s. "+
			"EKS does it, and it cannot be paused. The group stays, so that EKS can take it back. "+guardedMeanwhile, reason, cost, peak).
			WithEffects(plan.RestartsNodes).WithRemedy("An abort of the upgrade waits for this update to end."))
	case c.class == rolling && c.guarded:
		if c.whyNotReplaced != "" {
			reason += ". The group stays, since " + c.whyNotReplaced
		}
		return one(plan.Warning("change_rolling", c.Name, "This is a guarded rolling update, since %s.%s The peak takes up to %s. "+
			"EKS does it, and it cannot be paused or undone. "+guardedMeanwhile, reason, cost, peak).
			WithEffects(plan.Irreversible, plan.RestartsNodes).WithRemedy("For a change that can be watched, paused and aborted, set strategy to replace."))
	case c.class == rolling:
		return one(plan.Warning("change_rolling", c.Name, "This is an unguarded rolling update, since %s.%s The peak takes up to %s. "+
			"EKS does it, respects nothing but disruption budgets, and cannot be paused or undone.", reason, cost, peak).
			WithEffects(plan.Irreversible, plan.RestartsNodes).WithRemedy("For a change that keeps each workload serving, leave strategy out."))
	case c.move != nil:
		return one(plan.Info("change_replace", c.Name, "This ends a replacement that was left unfinished, with %s as the pool's group.%s", c.target, cost).
			WithEffects(plan.RestartsNodes))
	case c.class == noChange && c.guarded:
		return one(plan.Info("change_in_place", c.Name, "This takes down the guard of a rolling update that was left unfinished. No node restarts."))
	case c.class == inPlace:
		return one(plan.Info("change_in_place", c.Name, "This is a change in place: %s. No node restarts.", reason))
	}
	return nil
}
