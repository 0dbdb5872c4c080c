package tfstate

import (
	"slices"

	"github.com/fitout-eks/fitout/api"
)

var taintEffects = map[string]string{"NO_SCHEDULE": "NoSchedule", "PREFER_NO_SCHEDULE": "PreferNoSchedule", "NO_EXECUTE": "NoExecute"}

func (r *reader) readNodeGroup(group *instance) {
	spec := Spec{"keep_launch_template": true}
	spec.set("node_group", group.text("node_group_name"))
	spec.set("instance_types", attribute[[]string](group, "instance_types"))
	spec.set("capacity_type", group.text("capacity_type"))
	spec.set("labels", attribute[map[string]string](group, "labels"))
	for _, sizes := range attribute[[]map[string]int](group, "scaling_config") {
		spec["min_size"], spec["max_size"] = sizes["min_size"], sizes["max_size"]
	}
	taints := attribute[[]api.NodeTaint](group, "taint")
	for i, taint := range taints {
		taints[i].Effect = api.NodeTaintEffect(taintEffects[string(taint.Effect)])
	}
	spec.set("taints", taints)

	found := Found{
		Request: Request{Cluster: clusterARN(group.text("cluster_name"), group.text("arn")), Kind: "node-pool", Spec: spec},
		From:    group.address(), parts: state{group},
	}
	// The module makes a role and a template along with the group, and would destroy them along with it.
	isModule := r.isNodeGroupModule(group)
	if isModule {
		found.From, found.parts = group.module, r.within(group.module).inFileOrder()
		if len(found.parts.ofType("aws_iam_role"))+len(found.parts.ofType("aws_launch_template")) > 0 {
			found.note("Terraform also forgets the module's role and launch template. " +
				"The group goes on using them, and Fitout neither changes nor deletes them")
		}
	}
	if r.add(found) {
		r.leaveDependencies(group, isModule)
	}
}

// nodeGroupModuleTypes are the types that eks-managed-node-group makes.
var nodeGroupModuleTypes = []string{
	"aws_eks_node_group", "aws_launch_template", "aws_iam_role", "aws_iam_role_policy", "aws_iam_role_policy_attachment", "aws_placement_group",
	"aws_autoscaling_schedule", "aws_security_group", "aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule", "null_resource",
}

func (r *reader) isNodeGroupModule(group *instance) bool {
	if group.module == "" || group.name != "this" {
		return false
	}
	if _, known := r.isGroupModule[group.module]; !known {
		r.isGroupModule[group.module] = !slices.ContainsFunc(r.within(group.module), func(i *instance) bool {
			isOtherGroup := i.resourceType == group.resourceType && i != group
			return isOtherGroup || !slices.Contains(nodeGroupModuleTypes, i.resourceType)
		})
	}
	return r.isGroupModule[group.module]
}

// leaveDependencies leaves in Terraform a group's launch template and role, with the role's policies,
// unless they are forgotten with its module.
// Many groups may share them, so each is dropped from the index once it is listed.
func (r *reader) leaveDependencies(group *instance, isModule bool) {
	leave := func(needed state) (forgotten state) {
		for _, i := range needed {
			if isModule && i.isIn(group.module) {
				forgotten = append(forgotten, i)
			} else {
				r.leave(i.address(), "the node group %s runs on it, so keep it in the configuration", group.text("node_group_name"))
			}
		}
		return forgotten
	}
	for _, used := range attribute[[]struct{ ID string }](group, "launch_template") {
		r.templatesByID[used.ID] = leave(r.templatesByID[used.ID])
	}
	role := group.text("node_role_arn")
	r.rolesByARN[role] = leave(r.rolesByARN[role])
}
