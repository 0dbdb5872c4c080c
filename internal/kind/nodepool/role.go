package nodepool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

// newRolePin is set where a replacement makes the role, which an abort then deletes.
const newRolePin = "new node role"

func (d *design) ownRole() iam.Role {
	return iam.Role{AWS: d.AWS, Name: d.DerivedName("Nodes-"+d.Name, kind.MaxRoleName, "node pool role"), Path: d.IAM.PathFor("/")}
}

func (d *design) ownIPv6Policy() iam.Policy {
	return iam.Policy{AWS: d.AWS, Name: d.DerivedName("NodesIPv6-"+d.Name, kind.MaxPolicyName, "node pool IPv6 policy"), Path: d.IAM.PathFor("/")}
}

func (d *design) makesRole() bool { return iam.NameInARN(d.want.RoleARN) == d.ownRole().Name }

func (d *design) chooseRole() {
	if d.want.RoleARN = cmp.Or(d.spec.RoleARN, d.want.RoleARN); d.want.RoleARN == "" || d.spec.CreateRole && !d.makesRole() {
		d.want.RoleARN = d.ownRole().ARN()
	}
	if len(d.spec.RolePolicies) > 0 && !d.makesRole() {
		d.Report(plan.Blocker("role_not_owned", "node_role_policies", "The nodes' role %s is not Fitout's to change.", iam.NameInARN(d.want.RoleARN)).
			WithRemedy("Set create_node_role to true, or have the role's owner attach the policies."))
	}
}

// addRole returns the last step that the group's role takes, or no key for a role that the group merely keeps.
func (d *design) addRole() plan.Key {
	role := d.wantRole()
	return cmp.Or(d.addRoleMapping(role), role)
}

func (d *design) wantRole() plan.Key {
	if !d.makesRole() {
		if d.spec.RoleARN == "" {
			return ""
		}
		return d.Want(purposeRole, plan.Permanent, iam.ExistingRole{AWS: d.AWS, ARN: d.want.RoleARN, User: "the nodes of the pool " + d.Name})
	}
	role := d.ownRole()
	// It keeps the path that it was made with, which is part of the ARN that its group has.
	role.Path = strings.TrimSuffix(d.want.RoleARN[strings.Index(d.want.RoleARN, ":role/")+len(":role"):], role.Name)
	role.Description, role.MaxSession, role.Trust, role.Tags = "Nodes of the pool "+d.Name+" in "+d.AWS.Cluster, 3600, kit.NodeTrust(d.Input), d.spec.Tags
	policies := append(slices.Clone(d.spec.RolePolicies), d.AWS.ManagedPolicyARN(kind.WorkerPolicy), d.AWS.ManagedPolicyARN(kind.RegistryPolicy))
	var needs []plan.Key
	if d.IPFamily() == ekstypes.IpFamilyIpv6 {
		policy := d.WantIPv6Policy(d.ownIPv6Policy().Name, role.Path, d.spec.Tags)
		role.Policies, needs = []iam.Attachment{policy.Attachment()}, []plan.Key{policy.Key()}
	} else {
		policies = append(policies, d.AWS.ManagedPolicyARN(kind.CNIPolicy))
	}
	for _, arn := range sets.List(sets.New(policies...)) {
		role.Policies = append(role.Policies, iam.Attachment{ARN: arn})
	}
	d.Report(d.IAM.ConformRole(&role)...)
	if d.change == replacement && !slices.ContainsFunc(d.members, func(m *member) bool { return m.name != d.target && aws.ToString(m.NodeRole) == d.want.RoleARN }) {
		d.isRoleNew = d.Pin(newRolePin, role.Name) != ""
	}
	return d.Want(purposeRole, plan.Exclusive, role, needs...)
}

type madeForRole struct {
	purpose  string
	resource removable
}

// madeForNewRole is in the order of deletion.
func (d *design) madeForNewRole() []madeForRole {
	if !d.isRoleNew && (!d.Run.Aborting() || d.Pins[newRolePin] == "") {
		return nil
	}
	var made []madeForRole
	if d.Pins[mappedRolePin] != "" || d.Wants(d.roleMapping().Key()) {
		made = append(made, madeForRole{purposeRoleMapping, sharedMapping{kube.NodeRoleMapping{Kube: d.Kube, RoleARN: d.ownRole().ARN()}}})
	}
	made = append(made, madeForRole{purposeRole, eks.UnusedRole{Role: d.ownRole()}})
	if d.IPFamily() == ekstypes.IpFamilyIpv6 {
		made = append(made, madeForRole{kit.PurposeIPv6Policy, d.ownIPv6Policy()})
	}
	return made
}

func (d *design) checkRole(ctx context.Context) ([]plan.Finding, error) {
	arn := d.want.RoleARN
	if d.makesRole() {
		return nil, nil
	}
	role, err := iam.ReadRole(ctx, d.AWS, iam.NameInARN(arn))
	switch {
	case err != nil:
		return nil, err
	case !role.Exists() || d.spec.RoleARN != "" && aws.ToString(role.Arn) != arn:
		return one(plan.Blocker("role_not_found", arn, "The node role %s does not exist.", arn).
			WithRemedy("Give node_role_arn with its path and spelling, or set create_node_role to true."))
	case !role.Trust.Admits(d.AWS.EC2Principal(), "sts:AssumeRole") && !role.Trust.Admits("ec2.amazonaws.com", "sts:AssumeRole"):
		return one(plan.Blocker("node_role_incomplete", arn, "The node role does not trust %s, so EKS would refuse it.", d.AWS.EC2Principal()).
			WithRemedy("Have its owner add that trust, or set create_node_role to true."))
	}
	facts, err := d.network(ctx)
	if err != nil {
		return nil, err
	}
	return facts.CheckRole(ctx, d.Input, launch.Role{LiveRole: role, Windows: d.isWindows(), Launches: true})
}

// checkEntry finds an access entry that is there already, since EKS then makes none for the group.
func (d *design) checkEntry(ctx context.Context) ([]plan.Finding, error) {
	if d.makesRole() || eks.ModeOf(d.Cluster) == ekstypes.AuthenticationModeConfigMap {
		return nil, nil
	}
	entry, err := eks.AccessEntry{AWS: d.AWS, RoleARN: d.want.RoleARN}.Read(ctx)
	if entry == nil {
		return nil, err
	}
	facts, err := d.network(ctx)
	if err != nil {
		return nil, err
	}
	return facts.CheckEntry(d.want.RoleARN, aws.ToString(entry.Type), d.isWindows()), nil
}

func (d *design) isWindows() bool { return imageOf(d.want.AMIType).family == windows }

var nodePolicies = []string{"AmazonEKSWorkerNode", "AmazonEC2ContainerRegistryReadOnly", kind.RegistryPolicy, "AmazonEKS_CNI", "AmazonSSMManagedInstanceCore", "NodesIPv6-"}

func isForNodes(policyARN string) bool {
	return slices.ContainsFunc(nodePolicies, func(prefix string) bool { return strings.HasPrefix(iam.NameInARN(policyARN), prefix) })
}

// checkApplicationGrants tells of what pods may have been using the old nodes' role for.
func (d *design) checkApplicationGrants(ctx context.Context) ([]plan.Finding, error) {
	arn := aws.ToString(d.base.NodeRole)
	role, err := iam.ReadRole(ctx, d.AWS, iam.NameInARN(arn))
	if err != nil {
		return nil, err
	}
	d.facts.applicationPolicies = slices.DeleteFunc(slices.Clone(role.Attached), isForNodes)
	if d.facts.applicationGrants, err = iam.GrantsBeyond(ctx, d.AWS, role, isForNodes); len(d.facts.applicationGrants) == 0 {
		return nil, err
	}
	if d.facts.inlineGrants, err = iam.GrantsBeyond(ctx, d.AWS, role, func(string) bool { return true }); err != nil {
		return nil, err
	}
	if arn != d.want.RoleARN {
		return one(plan.Warning("application_grants", arn, "The old node role also allows %s, which does not go with the nodes to their new role.", d.applicationActions()).
			WithRemedy("Give the pods that need it a workload-identity first."))
	}
	return one(plan.Warning("application_grants", arn, "The node role also allows %s, which every pod on the host's network can use.", d.applicationActions()).
		WithRemedy("Once the pods that need it have a workload-identity, take it off the role, or set create_node_role to true."))
}

func (d *design) applicationActions() string {
	var actions []string
	for _, grant := range d.facts.applicationGrants {
		actions = append(actions, grant.Actions...)
	}
	return english.Some(sets.List(sets.New(actions...)))
}
