package nodepool

import (
	"cmp"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

const (
	// newRolePin is set where a replacement makes the role, which an abort then deletes.
	newRolePin = "new node role"
	// mappedRolePin is set where the pool has a line in aws-auth, which an abort deletes with a new role.
	mappedRolePin = "role in aws-auth"
)

// ownRole is the node role that Fitout makes for the pool, with no more than its name and path.
func ownRole(r *request) iam.Role {
	return iam.Role{AWS: r.AWS, Name: r.DerivedName("Nodes-"+r.Name, kind.MaxRoleName, "node pool role"), Path: r.IAM.PathFor("/")}
}

func ownIPv6Policy(r *request) iam.Policy {
	return iam.Policy{AWS: r.AWS, Name: r.DerivedName("NodesIPv6-"+r.Name, kind.MaxPolicyName, "node pool IPv6 policy"), Path: r.IAM.PathFor("/")}
}

func isOwnRole(r *request, arn string) bool { return iam.NameInARN(arn) == ownRole(r).Name }

// chooseRole gives the ARN of the spec's role, or else of the old one, or else of Fitout's own.
func chooseRole(r *request, oldARN string) string {
	arn := cmp.Or(r.spec.RoleARN, oldARN)
	if arn == "" || r.spec.CreateRole && !isOwnRole(r, arn) {
		arn = ownRole(r).ARN()
	}
	if len(r.spec.RolePolicies) > 0 && !isOwnRole(r, arn) {
		r.Report(plan.Blocker("role_not_owned", "node_role_policies", "The nodes' role %s is not Fitout's to change.", iam.NameInARN(arn)).
			WithRemedy("Set create_node_role to true, or have the role's owner attach the policies."))
	}
	return arn
}

// addRole returns the last step that the group's role takes, or no key for a role that the group merely keeps.
func (s *steps) addRole() plan.Key {
	var role plan.Key
	switch arn := s.want.RoleARN; {
	case isOwnRole(s.request, arn):
		role = s.addOwnRole()
	case s.spec.RoleARN != "":
		role = s.Want(purposeRole, plan.Permanent, iam.ExistingRole{AWS: s.AWS, ARN: arn, User: "the nodes of the pool " + s.Name})
	}
	return cmp.Or(s.addRoleMapping(role), role)
}

func (s *steps) addOwnRole() plan.Key {
	arn, role := s.want.RoleARN, ownRole(s.request)
	// It keeps the path that it was made with, which is part of the ARN that its group has.
	role.Path = strings.TrimSuffix(arn[strings.Index(arn, ":role/")+len(":role"):], role.Name)
	role.Description = "Nodes of the pool " + s.Name + " in " + s.AWS.Cluster
	role.MaxSession, role.Trust, role.Tags = 3600, kit.NodeTrust(s.Input), s.spec.Tags
	role.Requested.Policies = s.spec.RolePolicies

	policies := []string{s.AWS.ManagedPolicyARN(kind.WorkerPolicy), s.AWS.ManagedPolicyARN(kind.RegistryPolicy)}
	var needs []plan.Key
	if s.IPFamily() == ekstypes.IpFamilyIpv6 {
		policy := s.WantIPv6Policy(ownIPv6Policy(s.request).Name, role.Path, s.spec.Tags)
		role.Policies, needs = []iam.Attachment{policy.Attachment()}, []plan.Key{policy.Key()}
	} else {
		policies = append(policies, s.AWS.ManagedPolicyARN(kind.CNIPolicy))
	}
	for _, policy := range sortedSet(policies, s.spec.RolePolicies) {
		role.Policies = append(role.Policies, iam.Attachment{ARN: policy})
	}
	s.Report(s.IAM.ConformRole(&role)...)

	isOldGroupsRole := slices.ContainsFunc(s.pool.groups, func(g *nodeGroup) bool { return g.name != s.target && g.roleARN() == arn })
	if s.class == replacement && !isOldGroupsRole {
		s.makesNewRole = true
		s.Pin(newRolePin, role.Name)
	}
	return s.Want(purposeRole, plan.Exclusive, role, needs...)
}

// addRoleMapping adds a line to aws-auth for a role with a path. EKS may write the path into its own line, which then maps nobody.
func (s *steps) addRoleMapping(role plan.Key) plan.Key {
	arn, mode := s.want.RoleARN, eks.ModeOf(s.Cluster)
	mapping := kube.NodeRoleMapping{Kube: s.Kube, RoleARN: arn, Type: lo.Ternary(s.want.isWindows(), "EC2_WINDOWS", "EC2_LINUX")}
	needed := mode == ekstypes.AuthenticationModeConfigMap && s.makesGroup() && cloud.WithoutPath(arn) != arn
	switch {
	case s.spec.Manage && (needed || s.Recorded(mapping.Key()) && mode != ekstypes.AuthenticationModeApi):
		s.Pin(mappedRolePin, arn)
		return s.Want(purposeRoleMapping, plan.Shared, mapping, role)
	case needed:
		s.Report(plan.Warning("no_access_entry", "manage_kubernetes",
			"The node role has a path, so its nodes may not join by the line that EKS writes into aws-auth.").
			WithRemedy("In kube-system/aws-auth, %s. Or set manage_kubernetes to true.", mapping.Instruction()))
	}
	return ""
}
