package nodepool

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	purposeRoleMapping = "node role's line in aws-auth"
	// mappedRolePin is set where the pool has a line in aws-auth, which an abort deletes with a new role.
	mappedRolePin = "role in aws-auth"
)

func (d *design) roleMapping() kube.NodeRoleMapping {
	mapping := kube.NodeRoleMapping{Kube: d.Kube, RoleARN: d.want.RoleARN, Type: "EC2_LINUX"}
	if d.isWindows() {
		mapping.Type = "EC2_WINDOWS"
	}
	return mapping
}

// addRoleMapping wants a line in aws-auth for a role with a path. EKS may write the path into its own line, which then maps nobody.
func (d *design) addRoleMapping(role plan.Key) plan.Key {
	mapping, mode := d.roleMapping(), eks.ModeOf(d.Cluster)
	needed := mode == ekstypes.AuthenticationModeConfigMap && d.change >= replacement && cloud.WithoutPath(d.want.RoleARN) != d.want.RoleARN
	switch {
	case d.spec.Manage && (needed || d.Recorded(mapping.Key()) && mode != ekstypes.AuthenticationModeApi):
		d.Pin(mappedRolePin, d.want.RoleARN)
		return d.Want(purposeRoleMapping, plan.Shared, mapping, role)
	case needed:
		d.Report(plan.Warning("no_access_entry", "manage_kubernetes", "The node role has a path, so its nodes may not join by the line that EKS writes into aws-auth.").
			WithRemedy("In kube-system/aws-auth, %s. Or set manage_kubernetes to true.", mapping.Instruction()))
	}
	return ""
}

// sharedMapping lets a plan.Retirement, which claims for the enablement alone, delete a line that is marked as shared.
type sharedMapping struct{ kube.NodeRoleMapping }

// ObserveRemoval implements plan.Removable.
func (m sharedMapping) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	seen, err := m.NodeRoleMapping.ObserveRemoval(ctx, plan.Claim{Owner: claim.Owner.Shared()})
	seen.Exists = seen.Exists && seen.Owner == claim.Owner.Shared()
	seen.Owner = claim.Owner
	return seen, err
}

// checkRolesNotShared minds that EKS shuts a role out of the cluster when it deletes the last managed group that has it.
func (d *design) checkRolesNotShared(ctx context.Context) ([]plan.Finding, error) {
	var findings []plan.Finding
	for _, old := range d.members {
		if arn := aws.ToString(old.NodeRole); old.name != d.target && arn != d.want.RoleARN {
			nodes, err := d.nodesCutOff(ctx, arn)
			if err != nil {
				return findings, err
			} else if len(nodes) > 0 {
				findings = append(findings, d.Waivable(
					plan.Blocker("node_role_shared", arn, "Deleting %s would cut off the other nodes that join with its role: %s.", old.name, english.Some(nodes)).
						WithRemedy("Give those a role of their own first.")))
			}
		}
	}
	return findings, nil
}

// checkNewRoleNotShared is the same for the new group, which an abort deletes, and so does a retry after it failed to start.
func (d *design) checkNewRoleNotShared(ctx context.Context) ([]plan.Finding, error) {
	arn := d.want.RoleARN
	if d.makesRole() || slices.ContainsFunc(d.members, func(m *member) bool { return aws.ToString(m.NodeRole) == arn }) {
		return nil, nil
	}
	nodes, err := d.nodesCutOff(ctx, arn)
	if len(nodes) == 0 {
		return nil, err
	}
	return one(d.Waivable(plan.Blocker("node_role_shared", arn, "If %s is ever deleted, as by an abort, that cuts off the other nodes that join with its role: %s.", d.target, english.Some(nodes)).
		WithRemedy("Set create_node_role to true in place of node_role_arn.")))
}

// nodesCutOff names the nodes, running or yet to be launched, whose role only the pool's groups keep in the cluster.
func (d *design) nodesCutOff(ctx context.Context, role string) ([]string, error) {
	nodes, err := d.otherNodesWith(ctx, role)
	if len(nodes) == 0 {
		return nil, err
	}
	groups, err := eks.NodeGroupsWith(ctx, d.AWS, role)
	if err != nil || slices.ContainsFunc(groups, func(group *ekstypes.Nodegroup) bool {
		return !eks.IsGoing(group) && d.member(aws.ToString(group.NodegroupName)) == nil
	}) {
		return nil, err
	}
	return nodes, nil
}

func (d *design) otherNodesWith(ctx context.Context, role string) ([]string, error) {
	nodes, err := eks.UnmanagedNodes(ctx, d.AWS, role)
	if len(nodes) > 0 || err != nil {
		return nodes, err
	}
	entry, mapping := eks.AccessEntry{RoleARN: role}, kube.NodeRoleMapping{RoleARN: role}
	if slices.Contains(d.UsedByOthers, entry.Key()) || slices.Contains(d.UsedByOthers, mapping.Key()) {
		return []string{"those that Karpenter launches"}, nil
	}
	classes, err := eks.NodeClassesWith(ctx, d.AWS, role)
	for _, class := range classes {
		nodes = append(nodes, "those of the EC2NodeClass "+class)
	}
	return nodes, err
}

// guard keeps the pool's own role from being deleted under Karpenter, whose instance profile would go with it.
func (d *design) guard(ctx context.Context, record plan.Record) ([]plan.Finding, error) {
	if record.Purpose != purposeRole {
		return nil, nil
	}
	classes, err := eks.NodeClassesWith(ctx, d.AWS, record.Key.Name())
	if len(classes) == 0 {
		return nil, err
	}
	return one(plan.Blocker("in_use", string(record.Key), "The role %s is also used by the EC2NodeClass %s.", record.Key.Name(), english.Some(classes)).
		WithRemedy("Give that a role of its own first."))
}
