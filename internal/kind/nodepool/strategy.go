package nodepool

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// strategy is how nodes are restarted where EKS could do it within the group.
type strategy string

const (
	strategyAuto    strategy = "auto"
	strategyReplace strategy = "replace"
	strategyGuarded strategy = "guarded"
	// strategyRolling is EKS's own rolling update, with no guard.
	strategyRolling strategy = "rolling"
)

// guardPin tells a run that its plan has a guard, which the group no longer shows once it has been updated.
const guardPin = "guard"

// chooseStrategy prefers a new group, where Fitout evicts each pod itself and can roll back. A group that has to stay gets a guard.
func chooseStrategy(c *change, f *facts) {
	if prefersReplacement(c) {
		c.whyNotReplaced = whyGroupMustStay(c)
		if c.whyNotReplaced == "" {
			c.whyNotReplaced = whatReliesOnGroup(c.pool.base, f)
		}
		if c.whyNotReplaced == "" {
			c.class = replacement
		}
	}
	chooseGuard(c, f)
	if c.guarded {
		c.SetPin(guardPin, "due")
	}
	checkNewGroupIsAllowed(c)
}

// prefersReplacement holds in planning alone. A run knows the outcome from its pinned move.
func prefersReplacement(c *change) bool {
	return c.class == rolling && c.spec.Strategy == strategyAuto && c.spec.Manage && !c.Run.InProgress()
}

// whyGroupMustStay finds a reason in the request or in the group itself. It completes "the group stays, since", or is empty.
func whyGroupMustStay(c *change) string {
	base := c.pool.base
	switch {
	case c.spec.KeepTemplate:
		return "it keeps its launch template"
	case c.Adopt && !c.followsAdoption():
		return "the request adopts it"
	case base.size() == 0:
		return "it has no nodes"
	case base.Status == ekstypes.NodegroupStatusUpdating:
		return "EKS is updating it"
	case !c.hasClusterVersion():
		return "a new one would have to have Kubernetes " + c.KubernetesVersion()
	case groupLabelInScript.MatchString(c.want.template.Script()):
		return "its user data names it"
	case len(base.loadBalancers()) > 0:
		return "its Auto Scaling group is attached to " + strings.Join(base.loadBalancers(), ", ")
	}
	return ""
}

// whatReliesOnGroup is whyGroupMustStay for the reasons that take more reads.
func whatReliesOnGroup(base *nodeGroup, f *facts) string {
	switch {
	case f.scalingRulesDenied:
		return "Fitout may not read what else scales it"
	case len(f.scalingRules) > 0:
		return "its Auto Scaling group has " + listSome(f.scalingRules)
	}
	if w := selectsByGroupName(f.cluster, base.name); w != nil {
		return w.String() + " selects nodes by its name"
	}
	return ""
}

// selectsByGroupName finds a workload that seeks or avoids a group's nodes by the group's name, which a successor would not have.
func selectsByGroupName(cluster *workload.Snapshot, group string) *workload.Workload {
	for _, w := range cluster.Workloads {
		if !w.SelectsBy(workload.GroupLabel) {
			continue
		}
		for _, node := range cluster.NodesOf(group) {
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

// chooseGuard guards a rolling update unless the spec says otherwise, and any change that finds an earlier guard still up.
func chooseGuard(c *change, f *facts) {
	switch base := c.pool.base; {
	case c.makesGroup() || !c.spec.Manage:
	case c.Run.InProgress():
		c.guarded = c.Pins[guardPin] != ""
	case c.class == rolling && c.pool.isHalfReplaced():
		c.Report(plan.Blocker("replacement_unfinished", base.name,
			"The replacement of %s was given up, and EKS cannot update the group while its pods are on their way.", base.name).
			WithRemedy("Go back first, with a spec that changes nothing of the group. Or set strategy to replace."))
	case asksForGuard(c):
		c.guarded = true
	case mayHaveGuardLeft(c) && hasGuardLeft(base, f):
		c.guarded = true
		if c.class == rolling {
			c.Report(plan.Blocker("replacement_unfinished", base.name,
				"A guarded update of %s was given up, and an unguarded one would leave its guard in place.", base.name).
				WithRemedy("Set strategy to guarded, which takes it down at the end."))
		}
	}
}

func asksForGuard(c *change) bool { return c.class == rolling && c.spec.Strategy != strategyRolling }

// mayHaveGuardLeft tells whether planning has to look for the remains of a guard, since this change would not take them down anyway.
func mayHaveGuardLeft(c *change) bool {
	return c.Unfinished && c.spec.Manage && !c.Run.InProgress() && !c.makesGroup() && !asksForGuard(c) && !c.pool.isHalfReplaced()
}

// hasGuardLeft finds what a guard that was cut short has left in the cluster.
func hasGuardLeft(base *nodeGroup, f *facts) bool {
	nodes := f.cluster.NodesOf(base.name)
	isSurged := func(w *workload.Workload) bool { return w.HeldBySurge && slices.ContainsFunc(w.Pods, nodes.Runs) }
	return f.hasGuardBudgets || slices.ContainsFunc(nodes, drain.HasLabelsAside) || slices.ContainsFunc(f.cluster.Workloads, isSurged)
}

// checkNewGroupIsAllowed refuses a new group to a request that wants to keep the present one.
func checkNewGroupIsAllowed(c *change) {
	why := cmp.Or(strings.Join(c.reasons, ", and "), "the cluster has no working group of that name")
	switch {
	case c.spec.KeepTemplate && c.makesGroup():
		c.Report(plan.Blocker("template_kept", c.spec.NodeGroup, "This takes a new group, with a launch template of Fitout's, since %s.", why).
			WithRemedy("Give the spec what the group has now, or leave keep_launch_template out."))
	case c.Adopt && !c.followsAdoption() && c.class == replacement && plan.OwnerOf(c.pool.base.Tags) != c.Owner:
		c.Report(plan.WouldReplace(groupKey(c.spec.NodeGroup), why,
			"Set keep_launch_template to true, and give the spec only what the group has now. To refresh it at once, leave `adopt` out."))
	}
}
