package iam

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Summary is what an account has of IAM, and its quotas.
type Summary map[types.SummaryKeyType]int

// ReadSummary has at least the default quotas of a role, also with an error.
func ReadSummary(ctx context.Context, target cloud.Target) (Summary, error) {
	summary := Summary{
		types.SummaryKeyTypeAttachedPoliciesPerRoleQuota: MaxAttachments,
		types.SummaryKeyTypeAssumeRolePolicySizeQuota:    policydoc.MaxTrustSize,
	}
	answer, err := target.IAM.GetAccountSummary(ctx, &sdk.GetAccountSummaryInput{})
	if err != nil {
		return summary, err
	}
	for key, value := range answer.SummaryMap {
		summary[types.SummaryKeyType(key)] = int(value)
	}
	return summary, nil
}

// RoleSize is what IAM holds against a role's own quotas.
type RoleSize struct{ Attachments, Trust int }

// SizeOfRole takes the Have or the Want of a role's observation.
func SizeOfRole(fields plan.Fields) RoleSize {
	size := RoleSize{Trust: utf8.RuneCountInString(fields["trust_policy"])}
	for name := range fields {
		if strings.HasPrefix(name, policyField("")) {
			size.Attachments++
		}
	}
	return size
}

// attachmentQuota asks the account only where the answer decides whether a new policy can come before an old one goes.
func (r Role) attachmentQuota(ctx context.Context, live LiveRole) (int, error) {
	both := len(live.Attached)
	for _, policy := range r.Policies {
		if !slices.Contains(live.Attached, policy.ARN) {
			both++
		}
	}
	if swaps := both > len(live.Attached) && both > len(r.Policies); !swaps || both <= MaxAttachments {
		return MaxAttachments, nil
	}
	summary, err := ReadSummary(ctx, r.AWS)
	if cloud.IsDenied(err) {
		err = nil // The default is safe.
	}
	return summary[types.SummaryKeyTypeAttachedPoliciesPerRoleQuota], err
}
