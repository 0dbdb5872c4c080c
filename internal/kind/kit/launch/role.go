package launch

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// Role is a node role that Fitout did not make, and how a kind uses it.
type Role struct {
	iam.LiveRole
	Windows bool
	// Launches is false where the request starts no node, so that there is time to complete the role.
	Launches bool
}

// RoleFacts is what a node role lacks.
type RoleFacts struct {
	Role
	// Missing are the permissions without which no node joins, and MissingForCNI those of the VPC CNI.
	Missing, MissingForCNI []Permission
	// CNIHasRole says that the VPC CNI has a role of its own.
	CNIHasRole bool
}

// Permission is one action that stands for all that a node does with a policy.
type Permission struct {
	Action, Policy string
	resource       string
	// grantedBy names the AWS managed policies that are known to allow it.
	grantedBy []string
}

func (p Permission) String() string { return p.Action + ", as in " + p.Policy }

// isAttachedTo tells whether the names of a role's policies are enough to show that it has the permission.
func (p Permission) isAttachedTo(role iam.LiveRole, target cloud.Target) bool {
	isAttached := func(name string) bool { return slices.Contains(role.Attached, target.ManagedPolicyARN(name)) }
	return role.Boundary() == "" && slices.ContainsFunc(p.grantedBy, isAttached)
}

func joinPermissions(target cloud.Target) []Permission {
	return []Permission{
		{Action: "ec2:DescribeInstances", Policy: kind.WorkerPolicy, resource: "*", grantedBy: []string{kind.WorkerPolicy}},
		{
			Action: "ecr:BatchGetImage", Policy: kind.RegistryPolicy, resource: "arn:" + target.Partition + ":ecr:*:*:repository/*",
			grantedBy: []string{kind.RegistryPolicy, "AmazonEC2ContainerRegistryReadOnly"},
		},
	}
}

func cniPermission(in kind.Input) Permission {
	interfaces := "arn:" + in.AWS.Partition + ":ec2:*:*:network-interface/*"
	if in.IPFamily() == ekstypes.IpFamilyIpv6 {
		return Permission{Action: "ec2:AssignIpv6Addresses", Policy: "a CNI policy for IPv6", resource: interfaces}
	}
	return Permission{Action: "ec2:AssignPrivateIpAddresses", Policy: kind.CNIPolicy, resource: interfaces, grantedBy: []string{kind.CNIPolicy}}
}

// missingToJoin names the missing permissions, and the trust in EC2 if that is missing too.
func (r RoleFacts) missingToJoin(target cloud.Target) (missing []string) {
	for _, permission := range r.Missing {
		missing = append(missing, permission.String())
	}
	if !r.Trust.Admits(target.EC2Principal(), "sts:AssumeRole") && !r.Trust.Admits("ec2.amazonaws.com", "sts:AssumeRole") {
		missing = append(missing, "trust in "+target.EC2Principal())
	}
	return missing
}

// needsCNICheck is false for Windows, which does not run the VPC CNI as a pod, and for a role that a working node has.
func (f *Facts) needsCNICheck(role Role) bool {
	return !role.Windows && !f.hasWorkingRole(aws.ToString(role.Arn))
}

// CheckNodeRole checks that a role lets a node boot, pull images and give its pods addresses.
func (f *Facts) CheckNodeRole(target cloud.Target, role RoleFacts) []plan.Finding {
	arn := aws.ToString(role.Arn)
	if missing := role.missingToJoin(target); len(missing) > 0 {
		const remedy = "Have its owner add that, or let Fitout make a role. It does not change one that it did not make."
		finding := plan.Warning("node_role_incomplete", arn,
			"No node can join with the role %s, which lacks %s.", iam.NameInARN(arn), strings.Join(missing, ", and ")).
			WithRemedy("%s", suggestWorking(remedy, f.workingRolesBut(arn)))
		if role.Launches {
			finding.Severity = plan.SeverityBlocker
			finding = f.block(finding, f.hasWorkingRole(arn))
		}
		return []plan.Finding{finding}
	}
	if len(role.MissingForCNI) == 0 || role.CNIHasRole || !f.needsCNICheck(role.Role) {
		return nil
	}
	// Only a warning, since the VPC CNI may have a role that EKS does not know of, or not be the cluster's network at all.
	return []plan.Finding{
		plan.Warning("node_role_incomplete", arn,
			"The node role lacks %s, so nodes become ready only if the CNI gets its permissions elsewhere.", role.MissingForCNI[0]).
			WithRemedy("Make sure that the aws-node service account has a role of its own. %s", probeRemedy),
	}
}

func (f *Facts) hasWorkingRole(arn string) bool {
	return slices.ContainsFunc(f.Working, func(node Node) bool { return node.RoleARN == arn })
}

func (f *Facts) workingRolesBut(arn string) (others []string) {
	for _, node := range f.Working {
		if node.RoleARN != "" && node.RoleARN != arn {
			others = append(others, node.RoleARN)
		}
	}
	return others
}

// CheckEntry checks the type of a role's access entry, which counts before any line in aws-auth, and which EKS does not replace.
func (f *Facts) CheckEntry(roleARN, entryType string, windows bool) []plan.Finding {
	needed := "EC2_LINUX"
	if windows {
		needed = "EC2_WINDOWS"
	}
	if entryType == needed || entryType == "EC2_WINDOWS" { // It grants all that the one for Linux does.
		return nil
	}
	finding := plan.Blocker("node_role_unmapped", roleARN,
		"The cluster lets the role %s in as %s, and these nodes need %s.", iam.NameInARN(roleARN), entryType, needed).
		WithRemedy("%s", suggestWorking("Give them a role of their own, or an access entry of that type.", f.workingRolesBut(roleARN)))
	return []plan.Finding{f.block(finding, !windows && f.hasWorkingRole(roleARN))}
}
