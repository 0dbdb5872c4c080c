package iam

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ServiceLinkedRoleType is the type in a ServiceLinkedRole's key.
const ServiceLinkedRoleType = "iam.service-linked-role"

// ServiceLinkedRole is the one role that a service has in an account. It is plan.Permanent, and since its
// create call takes no tags, it counts as referenced as soon as it exists.
type ServiceLinkedRole struct {
	AWS     cloud.Target
	Service string
	// Name is the name that AWS gives the service's role.
	Name string
}

// Key implements plan.Resource.
func (s ServiceLinkedRole) Key() plan.Key { return plan.NewKey(ServiceLinkedRoleType, s.Name) }

// Effects implements plan.EffectDeclarer.
func (ServiceLinkedRole) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (s ServiceLinkedRole) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	_, err := s.AWS.IAM.GetRole(ctx, &sdk.GetRoleInput{RoleName: &s.Name})
	if !cloud.IsAbsent(err) {
		return plan.Observation{Exists: true}, err
	}
	create := cloud.Write("iam:CreateServiceLinkedRole", "", s.AWS.IAM.CreateServiceLinkedRole,
		&sdk.CreateServiceLinkedRoleInput{AWSServiceName: &s.Service})
	return plan.Observation{Want: plan.Fields{"service": s.Service}, Writes: []plan.Write{create}}, nil
}
