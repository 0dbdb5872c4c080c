package iam

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// ObserveOwnerTags implements plan.Tagged.
func (r Role) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	answer, err := r.AWS.IAM.GetRole(ctx, &sdk.GetRoleInput{RoleName: &r.Name})
	if err != nil {
		return plan.OwnerTags{}, cloud.UnlessAbsent(err)
	}
	return tagset.OwnerTags(tagsOf(answer.Role.Tags), r.untag, "aws_iam_role", r.Name), nil
}

//go:noinline // See TestNoClosureIsInlinedIntoAMethodValue.
func (r Role) untag(keys []string) plan.Write {
	return cloud.Write("iam:UntagRole", "", r.AWS.IAM.UntagRole, &sdk.UntagRoleInput{RoleName: &r.Name, TagKeys: keys})
}

// ObserveOwnerTags implements plan.Tagged.
func (p Policy) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	answer, err := p.AWS.IAM.GetPolicy(ctx, &sdk.GetPolicyInput{PolicyArn: new(p.ARN())})
	if err != nil {
		return plan.OwnerTags{}, cloud.UnlessAbsent(err)
	}
	return tagset.OwnerTags(tagsOf(answer.Policy.Tags), p.untag, "aws_iam_policy", p.ARN()), nil
}

func (p Policy) untag(keys []string) plan.Write {
	return cloud.Write("iam:UntagPolicy", "", p.AWS.IAM.UntagPolicy, &sdk.UntagPolicyInput{PolicyArn: new(p.ARN()), TagKeys: keys})
}

// ObserveOwnerTags implements plan.Tagged.
func (p InstanceProfile) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	live, err := p.read(ctx)
	if live == nil {
		return plan.OwnerTags{}, err
	}
	return tagset.OwnerTags(tagsOf(live.Tags), p.untag, "aws_iam_instance_profile", p.Name), nil
}

//go:noinline // See TestNoClosureIsInlinedIntoAMethodValue.
func (p InstanceProfile) untag(keys []string) plan.Write {
	return cloud.Write("iam:UntagInstanceProfile", "", p.AWS.IAM.UntagInstanceProfile,
		&sdk.UntagInstanceProfileInput{InstanceProfileName: &p.Name, TagKeys: keys})
}

// ObserveOwnerTags implements plan.Tagged.
func (o OIDCProvider) ObserveOwnerTags(ctx context.Context, _ plan.Claim) (plan.OwnerTags, error) {
	client, arn := o.AWS.IAM, o.ARN()
	live, err := client.GetOpenIDConnectProvider(ctx, &sdk.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn})
	if err != nil {
		return plan.OwnerTags{}, cloud.UnlessAbsent(err)
	}
	return tagset.OwnerTags(tagsOf(live.Tags), func(keys []string) plan.Write {
		return cloud.Write("iam:UntagOpenIDConnectProvider", "", client.UntagOpenIDConnectProvider,
			&sdk.UntagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn, TagKeys: keys})
	}, "aws_iam_openid_connect_provider", arn), nil
}
