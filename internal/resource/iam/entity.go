package iam

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Entity is a role, a policy or an instance profile.
type Entity interface {
	Key() plan.Key
	// Exists tells whether IAM has it under its name and its path.
	Exists(ctx context.Context) (bool, error)
}

// Exists implements Entity.
func (r Role) Exists(ctx context.Context) (bool, error) {
	answer, err := r.AWS.IAM.GetRole(ctx, &sdk.GetRoleInput{RoleName: &r.Name})
	return err == nil && aws.ToString(answer.Role.Path) == r.Path, cloud.UnlessAbsent(err)
}

// Exists implements Entity.
func (p Policy) Exists(ctx context.Context) (bool, error) {
	_, err := p.AWS.IAM.GetPolicy(ctx, &sdk.GetPolicyInput{PolicyArn: new(p.ARN())})
	return err == nil, cloud.UnlessAbsent(err)
}

// Exists implements Entity.
func (p InstanceProfile) Exists(ctx context.Context) (bool, error) {
	live, err := p.read(ctx)
	return live != nil && aws.ToString(live.Path) == p.Path, err
}
