package nodepool

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func (d *design) checkOldGroups() {
	for _, m := range d.members {
		if m.isUnowned() && !d.Recorded(eks.NodeGroup{Name: m.name}.Key()) {
			d.Report(takeOver(m))
		}
		if balancers := m.balancers(); len(balancers) > 0 && m.name != d.target {
			d.reportWaivable(plan.Blocker("load_balancer_attached", m.name, "The Auto Scaling group of %s is attached to %s, which would be left with no node.", m.name, strings.Join(balancers, ", ")).
				WithRemedy("Have a TargetGroupBinding register the cluster's nodes or pods instead, and detach it."))
		}
	}
}

func takeOver(m *member) plan.Finding {
	finding := plan.Warning("taken_over", m.name, "Fitout takes over the node group %s. Whatever made it must let go of it first, or will undo this or make it again.", m.name)
	if stack := m.Tags["aws:cloudformation:stack-name"]; stack != "" || m.Tags["alpha.eksctl.io/nodegroup-name"] != "" {
		return finding.WithRemedy("Take it out of eksctl's config. In the stack %s, set DeletionPolicy: Retain on every resource, the node role too, and then delete the stack.",
			cmp.Or(stack, "eksctl-"+aws.ToString(m.ClusterName)+"-nodegroup-"+m.name))
	}
	return finding.WithRemedy("In Terraform, replace its resource or module with `removed { from = ADDRESS  lifecycle { destroy = false } }` and apply, " +
		"which must leave its node role in place. For eksctl, retain the resources of the group's stack and delete that.")
}

func (d *design) checkScalingRules(ctx context.Context) ([]plan.Finding, error) {
	if d.base.scaling == nil {
		return nil, nil
	}
	rules, err := autoscaling.ReadRules(ctx, d.AWS, d.base.scaling)
	if len(rules) == 0 {
		return nil, err
	}
	return one(plan.Warning("not_carried_over", d.base.name, "These go with the Auto Scaling group of %s: %s.", d.base.name, listSome(rules)).
		WithRemedy("Make them again on the new one, which is the output auto_scaling_group."))
}

// checkNoneLeftHeld keeps a removal from stranding the group that a cancelled takeover was leaving, which is not on record.
func (d *design) checkNoneLeftHeld(ctx context.Context) ([]plan.Finding, error) {
	original, err := d.readMember(ctx, cmp.Or(d.spec.NodeGroup, d.Name))
	if err != nil || original == nil || !original.isUnowned() || !autoscaling.IsHeld(original.scaling) {
		return nil, err
	}
	return one(d.Waivable(plan.Blocker("replacement_unfinished", original.name, "The replacement of %s was given up, and a removal would leave that group cordoned and hidden from the autoscaler.", original.name).
		WithRemedy("Request the same refresh again. Then let it finish, or abort it to go back.")))
}
