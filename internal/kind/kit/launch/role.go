package launch

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// Role is how a kind uses a node role that is not Fitout's.
type Role struct {
	iam.LiveRole
	Windows bool
	// Launches is false where the request starts no node, so that there is time to complete the role.
	Launches bool
}

// need is one action that stands for what a node does with a standard policy.
type need struct {
	policy, action, resource string
	// standard are the AWS policies that are known to allow it.
	standard []string
}

// CheckRole judges whether a role lets a node boot, pull images and give its pods addresses.
func (f *Facts) CheckRole(ctx context.Context, in kind.Input, role Role) ([]plan.Finding, error) {
	arn := aws.ToString(role.Arn)
	vital, err := lacks(ctx, in.AWS, role.LiveRole,
		need{kind.WorkerPolicy, "ec2:DescribeInstances", "*", []string{kind.WorkerPolicy}},
		need{kind.RegistryPolicy, "ecr:BatchGetImage", "arn:" + in.AWS.Partition + ":ecr:*:*:repository/*", []string{kind.RegistryPolicy, "AmazonEC2ContainerRegistryReadOnly"}})
	if err != nil {
		return nil, err
	}
	if !role.Trust.Admits(in.AWS.EC2Principal(), "sts:AssumeRole") && !role.Trust.Admits("ec2.amazonaws.com", "sts:AssumeRole") {
		vital = append(vital, "trust in "+in.AWS.EC2Principal())
	}
	if len(vital) > 0 {
		remedy := offer("Have its owner add that, or let Fitout make a role. It does not change one that it did not make.", f.workingRolesBut(arn))
		finding := plan.Warning("node_role_incomplete", arn, "No node can join with the role %s, which lacks %s.", iam.NameInARN(arn), strings.Join(vital, ", and ")).WithRemedy("%s", remedy)
		if role.Launches {
			finding.Severity = plan.SeverityBlocker
			finding = f.block(finding, f.hasWorkingRole(arn))
		}
		return []plan.Finding{finding}, nil
	}
	if role.Windows || f.hasWorkingRole(arn) {
		return nil, nil
	}
	return checkCNI(ctx, in, role.LiveRole)
}

// checkCNI only warns, since the VPC CNI may have a role that EKS does not know of, or not be the cluster's network at all.
func checkCNI(ctx context.Context, in kind.Input, role iam.LiveRole) ([]plan.Finding, error) {
	cni := need{kind.CNIPolicy, "ec2:AssignPrivateIpAddresses", "arn:" + in.AWS.Partition + ":ec2:*:*:network-interface/*", []string{kind.CNIPolicy}}
	if in.IPFamily() == ekstypes.IpFamilyIpv6 {
		cni.policy, cni.action, cni.standard = "a CNI policy for IPv6", "ec2:AssignIpv6Addresses", nil
	}
	lacking, err := lacks(ctx, in.AWS, role, cni)
	if len(lacking) == 0 {
		return nil, err
	}
	if hasOwn, err := CNIHasRole(ctx, in.AWS); hasOwn || err != nil {
		return nil, err
	}
	return []plan.Finding{
		plan.Warning("node_role_incomplete", aws.ToString(role.Arn), "The node role lacks %s, so nodes become ready only if the CNI has its rights from elsewhere.", lacking[0]).
			WithRemedy("Make sure that the aws-node service account has a role of its own. %s", probeSettlesIt),
	}, nil
}

// CNIHasRole tells whether EKS gives the VPC CNI a role, through its add-on or by Pod Identity.
func CNIHasRole(ctx context.Context, target cloud.Target) (bool, error) {
	answer, err := target.EKS.DescribeAddon(ctx, &ekssdk.DescribeAddonInput{ClusterName: &target.Cluster, AddonName: new("vpc-cni")})
	if err == nil && aws.ToString(answer.Addon.ServiceAccountRoleArn) != "" {
		return true, nil
	} else if cloud.UnlessAbsent(err) != nil {
		return false, err
	}
	association, err := eks.PodIdentity{AWS: target, Namespace: "kube-system", ServiceAccount: "aws-node"}.Read(ctx)
	return association != nil, err
}

// lacks reads a role's policies only where their names do not settle it.
func lacks(ctx context.Context, target cloud.Target, role iam.LiveRole, needs ...need) (lacking []string, _ error) {
	for _, n := range needs {
		if role.Boundary() == "" && slices.ContainsFunc(n.standard, func(name string) bool { return slices.Contains(role.Attached, target.ManagedPolicyARN(name)) }) {
			continue
		}
		allowed, err := iam.MayAllow(ctx, target, role, n.action, n.resource)
		if err != nil {
			return nil, err
		}
		if !allowed {
			lacking = append(lacking, n.action+", as in "+n.policy)
		}
	}
	return lacking, nil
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

// CheckEntry judges the type of a role's access entry, which counts before any line in aws-auth, and which EKS does not replace.
func (f *Facts) CheckEntry(roleARN, entryType string, windows bool) []plan.Finding {
	needed := "EC2_LINUX"
	if windows {
		needed = "EC2_WINDOWS"
	}
	if entryType == needed || entryType == "EC2_WINDOWS" { // It grants all that the one for Linux does.
		return nil
	}
	return []plan.Finding{f.block(
		plan.Blocker("node_role_unmapped", roleARN, "The cluster lets the role %s in as %s, and these nodes need %s.", iam.NameInARN(roleARN), entryType, needed).
			WithRemedy("%s", offer("Give them a role of their own, or an access entry of that type.", f.workingRolesBut(roleARN))), !windows && f.hasWorkingRole(roleARN))}
}
