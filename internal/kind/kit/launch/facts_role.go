package launch

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// ReadNodeRole finds the permissions that a role lacks. It reads no further than CheckNodeRole needs.
func (f *Facts) ReadNodeRole(ctx context.Context, in kind.Input, role Role) (found RoleFacts, err error) {
	found.Role = role
	found.Missing, err = readMissing(ctx, in.AWS, role.LiveRole, joinPermissions(in.AWS)...)
	if err != nil || len(found.missingToJoin(in.AWS)) > 0 || !f.needsCNICheck(role) {
		return found, err
	}
	found.MissingForCNI, err = readMissing(ctx, in.AWS, role.LiveRole, cniPermission(in))
	if len(found.MissingForCNI) == 0 {
		return found, err
	}
	found.CNIHasRole, err = CNIHasRole(ctx, in.AWS)
	return found, err
}

// readMissing reads a role's policies only where their names do not show that it has a permission.
func readMissing(ctx context.Context, target cloud.Target, role iam.LiveRole, needed ...Permission) (missing []Permission, _ error) {
	for _, permission := range needed {
		if permission.isAttachedTo(role, target) {
			continue
		}
		allowed, err := iam.MayAllow(ctx, target, role, permission.Action, permission.resource)
		if err != nil {
			return nil, err
		}
		if !allowed {
			missing = append(missing, permission)
		}
	}
	return missing, nil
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
