package nodepool

import (
	"context"
	"maps"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// strategy is how nodes are restarted where EKS could do it within the group.
type strategy string

const (
	bySafest      strategy = "auto"
	byReplacement strategy = "replace"
	byGuardedRoll strategy = "guarded"
	byBareRoll    strategy = "rolling"
)

// guardPin tells a run that its plan has a guard, which the group no longer shows once it has been updated.
const guardPin = "guard"

// chooseStrategy prefers a new group, where Fitout ends each pod itself and can go back. A group that has to stay gets a guard.
func (d *design) chooseStrategy(ctx context.Context) (err error) {
	if d.change == rolling && d.spec.Strategy == bySafest && d.spec.Manage && !d.Run.InProgress() {
		if d.stays, err = d.whyGroupStays(ctx); err != nil {
			return err
		} else if d.stays == "" {
			d.change = replacement
		}
	}
	switch {
	case d.change >= replacement || !d.spec.Manage:
	case d.change == rolling && !d.Run.InProgress() && d.isHalfReplaced():
		d.Report(plan.Blocker("replacement_unfinished", d.base.name, "The replacement of %s was given up, and EKS cannot update the group while its pods are on their way.", d.base.name).
			WithRemedy("Go back first, with a spec that changes nothing of the group. Or set strategy to replace."))
	case d.Run.InProgress():
		d.guarded = d.Pins[guardPin] != ""
	case d.change == rolling && d.spec.Strategy != byBareRoll:
		d.guarded = true
	case d.Unfinished && !d.isHalfReplaced():
		if d.guarded, err = d.hasGuardLeft(ctx); d.guarded && d.change == rolling {
			d.Report(plan.Blocker("replacement_unfinished", d.base.name, "A guarded update of %s was given up, and an unguarded one would leave its guard in place.", d.base.name).
				WithRemedy("Set strategy to guarded, which takes it down at the end."))
		}
	}
	if d.guarded {
		d.SetPin(guardPin, "due")
	}
	return err
}

// isHalfReplaced tells that a run which was leaving the base has been given up.
func (d *design) isHalfReplaced() bool {
	return len(d.members) > 1 || autoscaling.IsHeld(d.base.scaling)
}

// whyGroupStays completes "the group stays, since". It is empty where a new group would lose nothing.
func (d *design) whyGroupStays(ctx context.Context) (string, error) {
	base := d.base
	switch {
	case d.spec.KeepTemplate:
		return "it keeps its launch template", nil
	case d.Adopt:
		return "the request adopts it", nil
	case base.size() == 0:
		return "it has no nodes", nil
	case base.Status == ekstypes.NodegroupStatusUpdating:
		return "EKS is updating it", nil
	case d.want.AMIType != ekstypes.AMITypesCustom && d.want.Version != d.KubernetesVersion():
		return "a new one would have to have Kubernetes " + d.KubernetesVersion(), nil
	case groupLabelInScript.MatchString(d.want.template.Script()):
		return "its user data names it", nil
	case len(base.balancers()) > 0:
		return "its Auto Scaling group is attached to " + strings.Join(base.balancers(), ", "), nil
	}
	if base.scaling != nil {
		if rules, err := autoscaling.ReadRules(ctx, d.AWS, base.scaling); cloud.IsDenied(err) {
			return "Fitout may not read what else scales it", nil
		} else if err != nil || len(rules) > 0 {
			return "its Auto Scaling group has " + listSome(rules), err
		}
	}
	snapshot, err := d.snapshot(ctx)
	if err != nil {
		return "", err
	}
	if w := selectsByName(snapshot, base.name); w != nil {
		return w.String() + " goes by its name", nil
	}
	return "", nil
}

// selectsByName finds a workload that would take to a group's nodes differently under another name, whether it seeks or avoids them.
func selectsByName(s *workload.Snapshot, group string) *workload.Workload {
	for _, w := range lo.Filter(s.Workloads, func(w *workload.Workload, _ int) bool { return w.SelectsBy(workload.GroupLabel) }) {
		for _, node := range s.NodesOf(group) {
			renamed := *node
			renamed.Labels = maps.Clone(node.Labels)
			renamed.Labels[workload.GroupLabel] += "-successor"
			if w.MayRunOn(node) != w.MayRunOn(&renamed) {
				return w
			}
		}
	}
	return nil
}

// hasGuardLeft finds what a guard that was cut short has left in the cluster.
func (d *design) hasGuardLeft(ctx context.Context) (bool, error) {
	snapshot, err := d.snapshot(ctx)
	if err != nil {
		return false, err
	}
	nodes := snapshot.NodesOf(d.base.name)
	return len(d.facts.guardBudgets) > 0 || slices.ContainsFunc(nodes, drain.HasLabelsAside) || slices.ContainsFunc(snapshot.Workloads, func(w *workload.Workload) bool {
		return w.HeldBySurge && slices.ContainsFunc(w.Pods, nodes.Runs)
	}), nil
}
