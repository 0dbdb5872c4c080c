package iam

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ExistingRole is a role that a spec names. It is plan.Permanent and never written, and has a Role's key,
// so that an enablement that made the role does not delete it.
type ExistingRole struct {
	AWS cloud.Target
	ARN string
	// User says who comes to act as the role.
	User string
}

// Key implements plan.Resource.
func (r ExistingRole) Key() plan.Key { return plan.NewKey(RoleType, NameInARN(r.ARN)) }

// Observe implements plan.Resource. Whether the role is there and will do is for the kind to check.
func (r ExistingRole) Observe(context.Context, plan.Claim) (plan.Observation, error) {
	return plan.Observation{Exists: true, Access: plan.AccessChange{Read: r.access}}, nil
}

func (r ExistingRole) access(ctx context.Context) ([]plan.RoleAccess, error) {
	passed, err := PassRoleAccess(r.AWS, r.ARN)(ctx)
	return append(passed, plan.RoleAccess{Role: r.ARN, TrustGained: []string{r.User}}), err
}

// PassRoleAccess is the access of a step that hands a role, given by its name or ARN, to something that runs as it.
// A role that is yet to be made reports its own.
func PassRoleAccess(target cloud.Target, role string) func(context.Context) ([]plan.RoleAccess, error) {
	return func(ctx context.Context) ([]plan.RoleAccess, error) {
		known := newPolicyReader(target)
		access, exists, err := known.passedRoleAccess(ctx, NameInARN(role))
		if err != nil || !exists {
			return nil, err
		}
		return known.withReachableRoles(ctx, access)
	}
}

// GrantsBeyond lists what a role's policies allow, other than those of its managed policies that are expected.
func GrantsBeyond(ctx context.Context, target cloud.Target, live LiveRole, expected func(policyARN string) bool) ([]policydoc.Grant, error) {
	live.Attached = slices.DeleteFunc(slices.Clone(live.Attached), expected)
	known := newPolicyReader(target)
	err := known.load(ctx, live.Attached)
	return slices.DeleteFunc(policydoc.GrantsOnlyIn(known.documentsOf(live), nil), func(grant policydoc.Grant) bool {
		return grant.Effect != policydoc.Allow
	}), err
}

// MayAllow tells whether both a role's policies and its boundary could allow an action on one ARN.
func MayAllow(ctx context.Context, target cloud.Target, live LiveRole, action, arn string) (bool, error) {
	known, arns := newPolicyReader(target), live.Attached
	if boundary := live.Boundary(); boundary != "" {
		arns = append(slices.Clone(arns), boundary)
	}
	if err := known.load(ctx, arns); err != nil {
		return false, err
	}
	policies, boundary := policydoc.NewIndex(known.documentsOf(live)...), known.documents[live.Boundary()]
	return policies.MayAllow(action, arn) && (boundary == nil || policydoc.NewIndex(*boundary).MayAllow(action, arn)), nil
}
