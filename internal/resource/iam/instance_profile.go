package iam

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// InstanceProfileType is the type in an InstanceProfile's key.
const InstanceProfileType = "iam.instance-profile"

// InstanceProfile is an instance profile that holds one role.
type InstanceProfile struct {
	AWS      cloud.Target
	Name     string
	Path     string
	RoleName string
	Tags     tagset.Tags
}

// Key implements plan.Resource.
func (p InstanceProfile) Key() plan.Key { return plan.NewKey(InstanceProfileType, p.Name) }

// ARN is known before the profile exists.
func (p InstanceProfile) ARN() string { return p.AWS.IAMARN("instance-profile" + p.Path + p.Name) }

// Effects implements plan.EffectDeclarer.
func (InstanceProfile) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (p InstanceProfile) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	client := p.AWS.IAM
	live, err := p.read(ctx)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: live != nil, Have: profileFields(live), Want: plan.Fields{"path": p.Path, roleField + p.RoleName: "added"}}
	if seen.Have[roleField+p.RoleName] == "" {
		seen.Access.Read = PassRoleAccess(p.AWS, p.RoleName)
	}
	addRole := cloud.Write("iam:AddRoleToInstanceProfile", "", client.AddRoleToInstanceProfile,
		&sdk.AddRoleToInstanceProfileInput{InstanceProfileName: &p.Name, RoleName: &p.RoleName})
	if live == nil {
		create := cloud.Write("iam:CreateInstanceProfile", "", client.CreateInstanceProfile, &sdk.CreateInstanceProfileInput{
			InstanceProfileName: &p.Name, Path: &p.Path, Tags: tagList(tagset.ForCreate(&seen, p.Tags, claim)),
		})
		seen.Writes = []plan.Write{create, addRole}
		return seen, nil
	}

	seen.Values = plan.Fields{UniqueID: aws.ToString(live.InstanceProfileId)}
	seen.Findings = immutableNameBlockers(p.Key(), aws.ToString(live.Path)+aws.ToString(live.InstanceProfileName), p.Path+p.Name)
	if seen.Have[roleField+p.RoleName] == "" {
		seen.Writes = append(p.removeRoles(live), addRole)
		if len(live.Roles) > 0 && claim.Adopts(plan.OwnerOf(tagsOf(live.Tags))) {
			seen.Findings = append(seen.Findings,
				plan.WouldLose(p.Key(), []string{"its role " + aws.ToString(live.Roles[0].RoleName)}, "Make that the node role in the spec.")...)
		}
	}
	tagset.Compare(&seen, tagsOf(live.Tags), p.Tags, claim, p.untag,
		func(tags tagset.Tags) plan.Write {
			return cloud.Write("iam:TagInstanceProfile", "", client.TagInstanceProfile,
				&sdk.TagInstanceProfileInput{InstanceProfileName: &p.Name, Tags: tagList(tags)})
		})
	return seen, nil
}

// ObserveRemoval implements plan.Removable.
func (p InstanceProfile) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := p.read(ctx)
	if err != nil || live == nil {
		return plan.Observation{}, err
	}
	return plan.Observation{Exists: true, Owner: plan.OwnerOf(tagsOf(live.Tags)), Have: profileFields(live), Writes: p.deletion(live)}, nil
}

func (p InstanceProfile) deletion(live *types.InstanceProfile) []plan.Write {
	return append(p.removeRoles(live), cloud.Write("iam:DeleteInstanceProfile", p.Name, p.AWS.IAM.DeleteInstanceProfile,
		&sdk.DeleteInstanceProfileInput{InstanceProfileName: &p.Name}))
}

func (p InstanceProfile) removeRoles(live *types.InstanceProfile) []plan.Write {
	var writes []plan.Write
	for _, role := range live.Roles {
		writes = append(writes, cloud.Write("iam:RemoveRoleFromInstanceProfile", p.Name, p.AWS.IAM.RemoveRoleFromInstanceProfile,
			&sdk.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &p.Name, RoleName: role.RoleName}))
	}
	return writes
}

// read returns nil for a missing profile.
func (p InstanceProfile) read(ctx context.Context) (*types.InstanceProfile, error) {
	answer, err := p.AWS.IAM.GetInstanceProfile(ctx, &sdk.GetInstanceProfileInput{InstanceProfileName: &p.Name})
	if cloud.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return answer.InstanceProfile, nil
}

// A role is a field of its own, since a swap takes two writes and may stop between them.
const roleField = "roles."

func profileFields(live *types.InstanceProfile) plan.Fields {
	if live == nil {
		return plan.Fields{}
	}
	fields := plan.Fields{"path": aws.ToString(live.Path)}
	for _, role := range live.Roles {
		fields[roleField+aws.ToString(role.RoleName)] = "added"
	}
	return fields
}
