package nodepool

import (
	"fmt"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// summarise says what sort of change this is.
func (d *design) summarise() {
	reason, cost := strings.Join(d.reasons, ", and "), ""
	if s := d.survey; s != nil && d.restartsNodes() {
		var pods int
		var names []string
		for _, w := range s.moving() {
			count := len(w.ActiveOn(s.leaving))
			pods, names = pods+count, append(names, fmt.Sprintf("%s (%d)", w, count))
		}
		cost = fmt.Sprintf(" It moves %s off %s.", english.Count(pods, "pod"), english.Count(len(s.leaving), "node"))
		if len(s.leaving) > 0 {
			d.Report(plan.Info("nodes_replaced", d.Name, "The nodes that go: %s.", listSome(s.leaving.Names())))
		}
		if pods > 0 {
			d.Report(plan.Info("pods_moved", d.Name, "The pods that move: %s.", listSome(names)))
		}
	}
	switch {
	case d.Spec == nil && d.move != nil:
		d.Report(plan.Info("change_removal", d.Name, "The pool is drained, and then deleted.%s", cost).WithEffects(plan.RestartsNodes))
	case d.change == firstGroup:
		d.Report(plan.Info("change_create", d.Name, "The cluster has no working node group %s, so one is made, with %s.", d.target, english.Count(int(d.startSize()), "node")))
	case d.change == replacement:
		d.Report(plan.Info("change_replace", d.Name, "This is a replacement by %s, since %s.%s The peak takes %s. Until the old group is deleted, an abort goes back to it.",
			d.target, reason, cost, d.describeExtraNodes()).WithEffects(plan.RestartsNodes))
	case d.change == rolling && d.guarded:
		if d.stays != "" {
			reason += ". The group stays, since " + d.stays
		}
		d.Report(plan.Warning("change_rolling", d.Name, "This is a guarded rolling update, since %s.%s The peak takes up to %s. "+
			"EKS does it, and it cannot be paused or undone. Meanwhile single Deployments have a second replica, and workloads with no disruption budget have one of Fitout's.",
			reason, cost, d.describeExtraNodes()).WithEffects(plan.Irreversible, plan.RestartsNodes).
			WithRemedy("For a change that can be watched, paused and aborted, set strategy to replace."))
	case d.change == rolling:
		d.Report(plan.Warning("change_rolling", d.Name, "This is an unguarded rolling update, since %s.%s The peak takes up to %s. "+
			"EKS does it, heeds nothing but disruption budgets, and cannot be paused or undone.",
			reason, cost, d.describeExtraNodes()).WithEffects(plan.Irreversible, plan.RestartsNodes).
			WithRemedy("For a change that keeps each workload serving, leave strategy out."))
	case d.move != nil:
		d.Report(plan.Info("change_replace", d.Name, "This ends a replacement that was left unfinished, with %s as the pool's group.%s", d.target, cost).WithEffects(plan.RestartsNodes))
	case d.change == noChange && d.guarded:
		d.Report(plan.Info("change_in_place", d.Name, "This takes down the guard of a rolling update that was left unfinished. No node restarts."))
	case d.change == inPlace:
		d.Report(plan.Info("change_in_place", d.Name, "This is a change in place: %s. No node restarts.", reason))
	}
}

const maxListed = 50

func listSome(items []string) string { return english.AtMost(items, maxListed) }

func (d *design) describeExtraNodes() string { return english.Count(int(d.extraNodes()), "more node") }

// extraNodes is how many run at the peak beyond those that there are.
func (d *design) extraNodes() int32 {
	if d.change != rolling {
		return d.startSize()
	}
	atOnce := int32(1)
	if config := d.base.UpdateConfig; config != nil {
		switch {
		case d.rollsMinimally():
			return 0
		case config.MaxUnavailablePercentage != nil:
			atOnce = (d.base.size()**config.MaxUnavailablePercentage + 99) / 100
		case config.MaxUnavailable != nil:
			atOnce = *config.MaxUnavailable
		}
	}
	zones := len(d.want.Subnets)
	if d.facts.network != nil {
		zones = len(d.facts.network.Zones(d.want.Subnets))
	}
	return max(2*int32(zones), atOnce)
}

// rollsMinimally tells that EKS would end each node before it launches the next.
func (d *design) rollsMinimally() bool {
	return d.change == rolling && d.base.UpdateConfig != nil && d.base.UpdateConfig.UpdateStrategy == ekstypes.NodegroupUpdateStrategiesMinimal
}
