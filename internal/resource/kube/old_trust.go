package kube

import (
	"context"
	"maps"
	"slices"

	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// OldTrustType is the type in an OldTrust's key.
const OldTrustType = "kube.old-trust"

// MovingRole is a role whose pods move between IRSA and Pod Identity. It keeps the old statement of its trust policy
// for as long as it has that, and never gains it.
type MovingRole struct {
	// Role has the trust policy that the move ends with.
	iam.Role
	Old policydoc.Statement
}

// Observe implements plan.Resource.
func (r MovingRole) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := iam.ReadRole(ctx, r.AWS, r.Name)
	if err != nil {
		return plan.Observation{}, err
	}
	role := r.Role
	if TrustsPrincipalOf(live, r.Old) {
		role.Trust = policydoc.New(append(slices.Clone(r.Trust.Statement), r.Old)...)
	}
	return role.Observe(ctx, claim)
}

// TrustsPrincipalOf disregards conditions, since pods rely on a statement that someone has edited all the same.
func TrustsPrincipalOf(live iam.LiveRole, wanted policydoc.Statement) bool {
	return slices.ContainsFunc(live.Trust.Statement, func(statement policydoc.Statement) bool {
		return statement.Effect == policydoc.Allow && maps.EqualFunc(statement.Principal, wanted.Principal, slices.Equal)
	})
}

// OldTrust ends a move: once no pod holds the old credentials, it takes their statement out of the role's trust policy.
// It is plan.OneShot.
type OldTrust struct {
	Role MovingRole
	// Credentials are the old ones.
	Credentials PodCredentials
}

// Key implements plan.Resource.
func (t OldTrust) Key() plan.Key { return plan.NewKey(OldTrustType, t.Role.Name) }

// Effects implements plan.EffectDeclarer.
func (OldTrust) Effects(plan.Step) plan.Effects { return plan.Effects{plan.NarrowsAccess} }

// Observe implements plan.Resource.
func (t OldTrust) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	role, seen := t.Role, plan.Observation{Exists: true, Wait: plan.Wait{Timeout: t.Credentials.Timeout}}
	live, err := iam.ReadRole(ctx, role.AWS, role.Name)
	if err != nil || live.Owner() != claim.Owner || !TrustsPrincipalOf(live, role.Old) {
		return seen, err
	}
	old := policydoc.New(role.Old)
	seen.Have, seen.Note = plan.Fields{"trust_policy": old.Canonical()}, "it goes once no pod has "+t.Credentials.describe()
	seen.Access.Read = func(context.Context) ([]plan.RoleAccess, error) {
		return []plan.RoleAccess{{Role: role.ARN(), TrustLost: old.Trustees()}}, nil
	}
	pods, err := t.Credentials.ReadPods(ctx)
	if err != nil {
		return plan.Observation{}, err
	}
	if i := slices.IndexFunc(pods, t.Credentials.HeldBy); i >= 0 {
		seen.Wait.Reason = "the pod " + pods[i].Name + " still has " + t.Credentials.describe()
	}
	if seen.Wait.Reason == "" {
		seen.Writes = []plan.Write{cloud.Write("iam:UpdateAssumeRolePolicy", "", role.AWS.IAM.UpdateAssumeRolePolicy,
			&iamsdk.UpdateAssumeRolePolicyInput{RoleName: &role.Name, PolicyDocument: new(role.Trust.JSON())})}
	}
	return seen, nil
}
