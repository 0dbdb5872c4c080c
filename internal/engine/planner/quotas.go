package planner

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// IAM's summary has no quota for these, so only the default is known.
const defaultOIDCProviders = 100

// demand is what a plan takes of IAM's quotas. Its deletions give nothing back in time, since they come last.
type demand struct {
	roles, policies, profiles, providers int
	// growingRoles get more policies, or a longer trust policy.
	growingRoles []plan.Decision
}

// demandOf counts only what is still to be made, so what a stopped run has made is not counted again.
func demandOf(decisions []plan.Decision) (d demand) {
	made := map[string]int{}
	for _, decision := range decisions {
		resourceType := decision.Step.ID.Type()
		if decision.Step.Action == plan.ActionCreate && !decision.Exists {
			made[resourceType]++
		}
		have, want := iam.SizeOfRole(decision.Have), iam.SizeOfRole(decision.Want)
		if resourceType == iam.RoleType && (want.Attachments > have.Attachments || want.Trust > have.Trust) {
			d.growingRoles = append(d.growingRoles, decision)
		}
	}
	if d.roles = made[iam.RoleType]; d.roles > 0 {
		d.roles += made[iam.ServiceLinkedRoleType] // IAM never refuses one, but it takes the place of another.
	}
	d.policies, d.providers = made[iam.PolicyType], made[iam.OIDCProviderType]
	d.profiles = made[iam.InstanceProfileType] + made[eks.NodeGroupType] // EKS makes one for each group.
	return d
}

// CheckQuotas finds the quotas of IAM that a plan of any kind would exceed. It makes one call, and none for a plan that takes nothing.
// A policy's size and its number of versions need no check: policies are split to fit, and the oldest version makes room.
func CheckQuotas(ctx context.Context, in kind.Input, decisions []plan.Decision) ([]plan.Finding, error) {
	d := demandOf(decisions)
	if d.roles+d.policies+d.profiles+d.providers+len(d.growingRoles) == 0 {
		return nil, nil
	}
	return kit.RunChecks(ctx, kit.Check{About: "the account's IAM quotas", Run: func(ctx context.Context) ([]plan.Finding, error) {
		summary, err := iam.ReadSummary(ctx, in.AWS)
		if err != nil && !cloud.IsDenied(err) {
			return nil, err
		}
		return slices.Concat(d.beyondAccount(in.AWS.Account, summary), d.beyondRoles(summary)), err
	}})
}

func (d demand) beyondAccount(account string, summary iam.Summary) (findings []plan.Finding) {
	for _, quota := range []struct {
		what        string
		needed      int
		used, limit types.SummaryKeyType
	}{
		{"roles", d.roles, types.SummaryKeyTypeRoles, types.SummaryKeyTypeRolesQuota},
		{"managed policies", d.policies, types.SummaryKeyTypePolicies, types.SummaryKeyTypePoliciesQuota},
		{"policy versions in use", d.policies, types.SummaryKeyTypePolicyVersionsInUse, types.SummaryKeyTypePolicyVersionsInUseQuota},
		{"instance profiles", d.profiles, types.SummaryKeyTypeInstanceProfiles, types.SummaryKeyTypeInstanceProfilesQuota},
	} {
		if limit, known := summary[quota.limit]; known && quota.needed > 0 && summary[quota.used]+quota.needed > limit {
			findings = append(findings,
				plan.Blocker("iam_quota_exceeded", string(quota.limit), "The account %s has %d of its %d %s, and the plan needs %d more.", account, summary[quota.used], limit, quota.what, quota.needed).
					WithRemedy("Delete %d that are not in use, or have AWS raise the quota. Then replan.", summary[quota.used]+quota.needed-limit))
		}
	}
	if has := summary[types.SummaryKeyTypeProviders]; d.providers > 0 && has+d.providers > defaultOIDCProviders {
		findings = append(findings,
			plan.Warning("iam_quota_exceeded", "OpenIdConnectProvidersPerAccount", "The account %s has %d identity providers, and the plan makes another. Unless the quota was raised, IAM allows %d for OIDC.", account, has, defaultOIDCProviders).
				WithRemedy("Look the quota up in Service Quotas. The providers of deleted clusters can go, and Pod Identity needs none."))
	}
	return findings
}

func (d demand) beyondRoles(summary iam.Summary) (findings []plan.Finding) {
	for _, role := range d.growingRoles {
		key, size := role.Step.ID, iam.SizeOfRole(role.Want)
		if limit := summary[types.SummaryKeyTypeAttachedPoliciesPerRoleQuota]; size.Attachments > limit {
			findings = append(findings,
				plan.Blocker("too_many_policies", string(key), "The role %s would have %d managed policies, and IAM allows %d.", key.Name(), size.Attachments, limit).
					WithRemedy("Attach fewer policies, merge some of them, or have AWS raise the quota."))
		}
		if limit := summary[types.SummaryKeyTypeAssumeRolePolicySizeQuota]; size.Trust > limit {
			findings = append(findings,
				plan.Blocker("policy_too_large", string(key), "The trust policy of %s needs %d characters, and IAM allows %d.", key.Name(), size.Trust, limit).
					WithRemedy("Trust fewer service accounts, or have AWS raise the quota."))
		}
	}
	return findings
}
