package karpenter

import (
	"cmp"
	"maps"
	"slices"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// nodeRole is the role that Fitout would make for the nodes, without its trust and policies.
func (p params) nodeRole(paths kit.IAMPaths) iam.Role {
	s := p.spec
	return iam.Role{
		AWS: p.in.AWS, Name: p.nodeRoleName(), Path: paths.RulesFor(p.nodeRoleKey()).PathFor(s.NodeRolePath),
		Description: s.NodeRoleDescription, MaxSession: s.NodeRoleMaxSession, Boundary: s.NodeRoleBoundary, Tags: tagset.Merge(s.Tags, s.NodeRoleTags),
	}
}

// instanceProfile is the profile that Fitout would make, under the spec's path and with no role yet.
func (p params) instanceProfile() iam.InstanceProfile {
	s := p.spec
	return iam.InstanceProfile{
		AWS: p.in.AWS, Name: cmp.Or(s.InstanceProfileName, p.nodeRoleName()), Path: s.NodeRolePath, Tags: tagset.Merge(s.Tags, s.NodeRoleTags),
	}
}

// addNodeAccess adds what a node needs to join: a role, an access entry, and perhaps an instance profile.
func (b *builder) addNodeAccess() {
	s, roleARN := b.spec, b.nodeRoleARN(b.facts.paths)
	var needs []plan.Key
	if s.CreateNodeRole {
		needs = append(needs, b.addNodeRole())
	} else if roleARN != "" {
		b.Want(purposeNodeRole, plan.Permanent, iam.ExistingRole{AWS: b.AWS, ARN: roleARN, User: "the instances that Karpenter launches for " + b.AWS.Cluster})
	}
	b.outputs.NodeIAMRoleARN, b.outputs.NodeIAMRoleName = lo.EmptyableToPtr(roleARN), lo.EmptyableToPtr(iam.NameInARN(roleARN))

	if s.CreateInstanceProfile {
		b.addInstanceProfile(roleARN, needs)
	} else if s.InstanceProfileName != "" && profileProblem(b.params, b.facts) == "" {
		b.outputs.InstanceProfileName = &s.InstanceProfileName
	}
	b.addAccessEntry(roleARN, needs)
}

func (b *builder) addNodeRole() plan.Key {
	s, role := b.spec, b.nodeRole(b.facts.paths)
	role.Trust = kit.NodeTrust(b.Input)
	role.Requested.Policies = slices.Collect(maps.Values(s.NodeRolePolicies))
	arns := slices.Clone(role.Requested.Policies)
	for _, policy := range table().NodePolicies {
		if policy.includes(b.version) {
			arns = append(arns, b.AWS.ManagedPolicyARN(policy.Name))
		}
	}
	var needs []plan.Key
	switch {
	case !s.NodeRoleAttachCNI:
	case b.IPFamily() == ekstypes.IpFamilyIpv6:
		policy := b.addIPv6Policy()
		role.Policies, needs = []iam.Attachment{policy.Attachment()}, []plan.Key{policy.Key()}
	default:
		arns = append(arns, b.AWS.ManagedPolicyARN(kind.CNIPolicy))
	}
	role.Policies = append(role.Policies, attachments(arns)...)

	b.Report(b.facts.paths.RulesFor(role.Key()).ConformRole(&role)...)
	b.assignOutput(&b.outputs.NodeIAMRoleUniqueID, role, iam.UniqueID)
	return b.Want(purposeNodeRole, plan.Exclusive, role, needs...)
}

// attachments is for policies that the plan does not write.
func attachments(arns []string) (attached []iam.Attachment) {
	for _, arn := range sets.List(sets.New(arns...)) {
		attached = append(attached, iam.Attachment{ARN: arn})
	}
	return attached
}

func (b *builder) addIPv6Policy() iam.Policy {
	path := b.IAM.PathFor(b.spec.NodeRolePath)
	if b.facts.paths.IsExempt(b.nodeRoleKey()) {
		path = b.IAM.Path
	}
	return b.WantIPv6Policy(b.iamName(ipv6PolicyPrefix, true, kind.MaxPolicyName, kit.PurposeIPv6Policy, path), path, b.spec.Tags)
}

func (b *builder) addInstanceProfile(roleARN string, needs []plan.Key) {
	paths, profile := b.facts.paths, b.instanceProfile()
	profile.RoleName, profile.Path = iam.NameInARN(roleARN), paths.PathBeside(profile.Key(), b.nodeRoleKey(), profile.Path)
	b.Report(paths.RulesFor(profile.Key()).Conform(profile.Key(), profile.Path, &profile.Tags)...)
	b.Want(purposeInstanceProfile, plan.Exclusive, profile, needs...)
	b.outputs.InstanceProfileName, b.outputs.InstanceProfileID, b.outputs.InstanceProfileARN = &profile.Name, &profile.Name, new(profile.ARN())
	b.assignOutput(&b.outputs.InstanceProfileUnique, profile, iam.UniqueID)
}

// addAccessEntry lets the node role into the cluster: by an access entry or, in CONFIG_MAP mode, by aws-auth.
func (b *builder) addAccessEntry(roleARN string, needs []plan.Key) {
	s := b.spec
	if s.EnableAccessEntries {
		needs = append(needs, b.Want(purposeMode, plan.Permanent, eks.AccessEntriesOn{AWS: b.AWS}))
	}
	mapping := kuberesource.NodeRoleMapping{Kube: b.Kube, RoleARN: roleARN, Type: s.AccessEntryType}
	switch {
	case !s.CreateAccessEntry:
	case s.EnableAccessEntries || eks.ModeOf(b.Cluster) != ekstypes.AuthenticationModeConfigMap:
		entry := eks.AccessEntry{AWS: b.AWS, RoleARN: roleARN, Type: s.AccessEntryType, Tags: s.Tags}
		b.WantResource(plan.DesiredResource{Resource: entry, Purpose: purposeAccessEntry, Sharing: plan.Shared, Needs: needs, Adopt: b.Adopt})
		b.assignOutput(&b.outputs.NodeAccessEntryARN, entry, eks.ARN)
	case s.Manage:
		b.Want(purposeRoleMapping, plan.Shared, mapping, needs...)
	default:
		b.Report(plan.Warning("no_access_entry", "manage_kubernetes",
			"The cluster is in CONFIG_MAP mode, so nodes cannot join until the node role is in aws-auth.").
			WithRemedy("In kube-system/aws-auth, %s. Or set enable_access_entries to true.", mapping.Instruction()))
	}
}
