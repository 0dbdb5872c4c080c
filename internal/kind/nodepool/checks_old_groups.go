package nodepool

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
)

// eksctlGroupTag is the tag by which eksctl names a node group.
const eksctlGroupTag = "alpha.eksctl.io/nodegroup-name"

// checkOldGroups finds the groups that are taken over, and those whose deletion would leave a load balancer with no node.
func checkOldGroups(c *change) (findings []plan.Finding) {
	for _, group := range c.pool.groups {
		if group.isUnowned() && !c.Recorded(groupKey(group.name)) && !c.followsAdoption() {
			findings = append(findings, takenOver(group))
		}
		if balancers := group.loadBalancers(); len(balancers) > 0 && group.name != c.target {
			findings = append(findings, c.Waivable(plan.Blocker("load_balancer_attached", group.name,
				"The Auto Scaling group of %s is attached to %s, which would be left with no node.", group.name, strings.Join(balancers, ", ")).
				WithRemedy("Have a TargetGroupBinding register the cluster's nodes or pods instead, and detach it.")))
		}
	}
	return findings
}

func takenOver(group *nodeGroup) plan.Finding {
	finding := plan.Warning("taken_over", group.name,
		"Fitout takes over the node group %s. Whatever made it must let go of it first, or will undo this or make it again.", group.name)
	if stack := group.Tags["aws:cloudformation:stack-name"]; stack != "" || group.Tags[eksctlGroupTag] != "" {
		return finding.WithRemedy("Take it out of eksctl's config. "+
			"In the stack %s, set DeletionPolicy: Retain on every resource, the node role too, and then delete the stack.",
			cmp.Or(stack, "eksctl-"+aws.ToString(group.ClusterName)+"-nodegroup-"+group.name))
	}
	return finding.WithRemedy("In Terraform, replace its resource or module with `removed { from = ADDRESS  lifecycle { destroy = false } }` and apply, " +
		"which must leave its node role in place. For eksctl, retain the resources of the group's stack and delete that.")
}

func checkScalingRules(c *change, f *facts) []plan.Finding {
	if len(f.scalingRules) == 0 {
		return nil
	}
	name := c.pool.base.name
	return one(plan.Warning("not_carried_over", name, "These go with the Auto Scaling group of %s: %s.", name, listSome(f.scalingRules)).
		WithRemedy("Make them again on the new one, which is the output auto_scaling_group."))
}

// checkOriginalNotHeld keeps a removal from stranding the group that a cancelled takeover was leaving, which is not on record.
func checkOriginalNotHeld(c *change, f *facts) []plan.Finding {
	original := f.originalGroup
	if original == nil || !original.isUnowned() || !original.isHeld() {
		return nil
	}
	return one(c.Waivable(plan.Blocker("replacement_unfinished", original.name,
		"The replacement of %s was given up, and a removal would leave that group cordoned and hidden from the autoscaler.", original.name).
		WithRemedy("Request the same refresh again. Then let it finish, or abort it to go back.")))
}
