package iam

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// ObserveMarks implements plan.Marked.
func (r Role) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	answer, err := r.On.IAM.GetRole(ctx, &sdk.GetRoleInput{RoleName: &r.Name})
	if err != nil {
		return plan.Marks{}, cloud.UnlessAbsent(err)
	}
	return tagset.Marks(tagsOf(answer.Role.Tags), r.untag, "aws_iam_role", r.Name), nil
}

//go:noinline // See TestNoClosureIsInlinedIntoAMethodValue.
func (r Role) untag(keys []string) plan.Write {
	return cloud.Write("iam:UntagRole", "", r.On.IAM.UntagRole, &sdk.UntagRoleInput{RoleName: &r.Name, TagKeys: keys})
}

// ObserveMarks implements plan.Marked.
func (p Policy) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	answer, err := p.On.IAM.GetPolicy(ctx, &sdk.GetPolicyInput{PolicyArn: new(p.ARN())})
	if err != nil {
		return plan.Marks{}, cloud.UnlessAbsent(err)
	}
	return tagset.Marks(tagsOf(answer.Policy.Tags), p.untag, "aws_iam_policy", p.ARN()), nil
}

func (p Policy) untag(keys []string) plan.Write {
	return cloud.Write("iam:UntagPolicy", "", p.On.IAM.UntagPolicy, &sdk.UntagPolicyInput{PolicyArn: new(p.ARN()), TagKeys: keys})
}

// ObserveMarks implements plan.Marked.
func (p InstanceProfile) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	live, err := p.read(ctx)
	if live == nil {
		return plan.Marks{}, err
	}
	return tagset.Marks(tagsOf(live.Tags), p.untag, "aws_iam_instance_profile", p.Name), nil
}

//go:noinline // See TestNoClosureIsInlinedIntoAMethodValue.
func (p InstanceProfile) untag(keys []string) plan.Write {
	return cloud.Write("iam:UntagInstanceProfile", "", p.On.IAM.UntagInstanceProfile, &sdk.UntagInstanceProfileInput{InstanceProfileName: &p.Name, TagKeys: keys})
}

// ObserveMarks implements plan.Marked.
func (o OIDCProvider) ObserveMarks(ctx context.Context, _ plan.Claim) (plan.Marks, error) {
	client, arn := o.On.IAM, o.ARN()
	live, err := client.GetOpenIDConnectProvider(ctx, &sdk.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn})
	if err != nil {
		return plan.Marks{}, cloud.UnlessAbsent(err)
	}
	return tagset.Marks(tagsOf(live.Tags), func(keys []string) plan.Write {
		return cloud.Write("iam:UntagOpenIDConnectProvider", "", client.UntagOpenIDConnectProvider,
			&sdk.UntagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn, TagKeys: keys})
	}, "aws_iam_openid_connect_provider", arn), nil
}
