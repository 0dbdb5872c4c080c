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
	"github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// addNodeAccess wants what a node needs to join: a role, an access entry, and perhaps an instance profile.
func (d *design) addNodeAccess() {
	s := d.spec
	roleARN, needs := s.NodeRoleARN, []plan.Key(nil)
	if s.CreateNodeRole {
		role := d.addNodeRole()
		roleARN, needs = role.ARN(), []plan.Key{role.Key()}
	} else if roleARN != "" {
		d.Want(purposeNodeRole, plan.Permanent, iam.ExistingRole{AWS: d.AWS, ARN: roleARN, User: "the instances that Karpenter launches for " + d.AWS.Cluster})
	}
	d.outputs.NodeIAMRoleARN, d.outputs.NodeIAMRoleName = lo.EmptyableToPtr(roleARN), lo.EmptyableToPtr(iam.NameInARN(roleARN))

	if s.CreateInstanceProfile {
		profile := d.instanceProfile()
		profile.RoleName, profile.Path = iam.NameInARN(roleARN), d.PathBeside(profile.Key(), d.nodeRoleKey(), profile.Path)
		d.Report(d.RulesFor(profile.Key()).Conform(profile.Key(), profile.Path, &profile.Tags)...)
		d.Want(purposeInstanceProfile, plan.Exclusive, profile, needs...)
		d.outputs.InstanceProfileName, d.outputs.InstanceProfileID, d.outputs.InstanceProfileARN = &profile.Name, &profile.Name, new(profile.ARN())
		d.output(&d.outputs.InstanceProfileUnique, profile, iam.UniqueID)
	} else if s.InstanceProfileName != "" && d.facts.profileFault == "" {
		d.outputs.InstanceProfileName = &s.InstanceProfileName
	}

	d.addWayToJoin(roleARN, needs)
}

// instanceProfile is under the spec's path, and has no role yet.
func (d *design) instanceProfile() iam.InstanceProfile {
	s := d.spec
	return iam.InstanceProfile{AWS: d.AWS, Name: cmp.Or(s.InstanceProfileName, d.nodeRoleName()), Path: s.NodeRolePath, Tags: tagset.Merge(s.Tags, s.NodeRoleTags)}
}

func (d *design) addWayToJoin(roleARN string, needs []plan.Key) {
	s := d.spec
	if s.EnableAccessEntries {
		needs = append(needs, d.Want(purposeMode, plan.Permanent, eks.AccessEntriesOn{AWS: d.AWS}))
	}
	mapping := kube.NodeRoleMapping{Kube: d.Kube, RoleARN: roleARN, Type: s.AccessEntryType}
	switch {
	case !s.CreateAccessEntry:
	case s.EnableAccessEntries || eks.ModeOf(d.Cluster) != ekstypes.AuthenticationModeConfigMap:
		entry := eks.AccessEntry{AWS: d.AWS, RoleARN: roleARN, Type: s.AccessEntryType, Tags: s.Tags}
		d.WantResource(plan.DesiredResource{Resource: entry, Purpose: purposeAccessEntry, Sharing: plan.Shared, Needs: needs, Adopt: d.Adopt})
		d.output(&d.outputs.NodeAccessEntryARN, entry, eks.ARN)
	case s.Manage:
		d.Want(purposeRoleMapping, plan.Shared, mapping, needs...)
	default:
		d.Report(plan.Warning("no_access_entry", "manage_kubernetes", "The cluster is in CONFIG_MAP mode, so nodes cannot join until the node role is in aws-auth.").
			WithRemedy("In kube-system/aws-auth, %s. Or set enable_access_entries to true.", mapping.Instruction()))
	}
}

func (d *design) nodeRoleName() string {
	s, path := d.spec, d.IAM.PathFor(d.spec.NodeRolePath)
	if s.NodeRoleName != "" {
		return d.iamName(s.NodeRoleName, s.NodeRoleNameIsPrefix, kind.MaxRoleName, purposeNodeRole, path)
	}
	if plain := "Karpenter-" + d.AWS.Cluster; !s.NodeRoleNameIsPrefix && len(plain) <= kind.MaxRoleName {
		return plain
	}
	return d.iamName("Karpenter", true, kind.MaxRoleName, purposeNodeRole, path)
}

func (d *design) nodeRoleKey() plan.Key { return plan.NewKey(iam.RoleType, d.nodeRoleName()) }

func (d *design) addNodeRole() iam.Role {
	s, rules := d.spec, d.RulesFor(d.nodeRoleKey())
	role := iam.Role{
		AWS: d.AWS, Name: d.nodeRoleName(), Path: rules.PathFor(s.NodeRolePath), Description: s.NodeRoleDescription,
		MaxSession: s.NodeRoleMaxSession, Boundary: s.NodeRoleBoundary, Tags: tagset.Merge(s.Tags, s.NodeRoleTags),
		Trust: kit.NodeTrust(d.Input),
	}
	arns := slices.Collect(maps.Values(s.NodeRolePolicies))
	for _, policy := range table().NodePolicies {
		if policy.holds(d.version) {
			arns = append(arns, d.AWS.ManagedPolicyARN(policy.Name))
		}
	}
	var needs []plan.Key
	switch {
	case !s.NodeRoleAttachCNI:
	case d.IPFamily() == ekstypes.IpFamilyIpv6:
		policy := d.addIPv6Policy()
		role.Policies, needs = []iam.Attachment{policy.Attachment()}, []plan.Key{policy.Key()}
	default:
		arns = append(arns, d.AWS.ManagedPolicyARN(kind.CNIPolicy))
	}
	role.Policies = append(role.Policies, outsidePolicies(arns)...)

	d.Report(rules.ConformRole(&role)...)
	d.Want(purposeNodeRole, plan.Exclusive, role, needs...)
	d.output(&d.outputs.NodeIAMRoleUniqueID, role, iam.UniqueID)
	return role
}

func outsidePolicies(arns []string) []iam.Attachment {
	var attachments []iam.Attachment
	for _, arn := range sets.List(sets.New(arns...)) {
		attachments = append(attachments, iam.Attachment{ARN: arn})
	}
	return attachments
}

func (d *design) addIPv6Policy() iam.Policy {
	path := d.IAM.PathFor(d.spec.NodeRolePath)
	if d.IsExempt(d.nodeRoleKey()) {
		path = d.IAM.Path
	}
	return d.WantIPv6Policy(d.iamName("KarpenterNodeIPv6", true, kind.MaxPolicyName, kit.PurposeIPv6Policy, path), path, d.spec.Tags)
}
