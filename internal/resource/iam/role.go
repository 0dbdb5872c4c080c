package iam

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// RoleType is the type in a Role's key.
const RoleType = "iam.role"

// MaxAttachments is IAM's default quota of managed policies on one role.
const MaxAttachments = 10

// Role is a role with exactly the given policies. One that someone else attaches shows as a difference,
// so that a plan can say all that the role may do.
type Role struct {
	AWS         cloud.Target
	Name        string
	Path        string
	Description string
	// MaxSession is in seconds.
	MaxSession int32
	Boundary   string
	Trust      policydoc.Document
	Policies   []Attachment
	// Inline has its inline policies, by name.
	Inline map[string]policydoc.Document
	// Requested says which of its permissions the spec asks for, so that an approver can tell those from the kind's own.
	Requested Requested
	Tags      tagset.Tags
	// GoingProfiles, for a removal, are instance profiles that go with something else which is deleted first.
	GoingProfiles []string
}

// Attachment is a managed policy on a role.
type Attachment struct {
	ARN string
	// Document is set for a policy that the same plan writes.
	Document    *policydoc.Document
	followsRole bool
}

// Key implements plan.Resource.
func (r Role) Key() plan.Key { return plan.NewKey(RoleType, r.Name) }

// ARN is known before the role exists.
func (r Role) ARN() string { return r.AWS.IAMARN("role" + r.Path + r.Name) }

// Effects implements plan.EffectDeclarer.
func (Role) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (r Role) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := ReadRole(ctx, r.AWS, r.Name)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{
		Exists: live.Exists(),
		Have:   live.fields(),
		Want:   roleFields(r.Path, r.Description, r.MaxSession, r.Boundary, r.Trust),
	}
	if live.Exists() {
		r.compareSettings(&seen, live, claim)
	} else {
		seen.Writes = append(seen.Writes, cloud.Write("iam:CreateRole", "", r.AWS.IAM.CreateRole, &sdk.CreateRoleInput{
			RoleName:                 &r.Name,
			Path:                     &r.Path,
			Description:              lo.EmptyableToPtr(r.Description),
			MaxSessionDuration:       &r.MaxSession,
			PermissionsBoundary:      lo.EmptyableToPtr(r.Boundary),
			AssumeRolePolicyDocument: new(r.Trust.JSON()),
			Tags:                     tagList(tagset.ForCreate(&seen, r.Tags, claim)),
		}))
	}
	quota, err := r.attachmentQuota(ctx, live)
	if err != nil {
		return plan.Observation{}, err
	}
	r.comparePolicies(&seen, live, quota)

	known := newPolicyReader(r.AWS)
	if err := r.pinNewPolicies(ctx, &seen, live, known); err != nil {
		return plan.Observation{}, err
	}
	adopts := live.Exists() && claim.Adopts(seen.Owner)
	if adopts {
		findings, err := r.checkAdoption(ctx, live, known)
		if err != nil {
			return plan.Observation{}, err
		}
		seen.Findings = append(seen.Findings, findings...)
	}
	adopted := adopts || live.Exists() && len(claim.Written) == 0
	seen.Access.Read = func(ctx context.Context) ([]plan.RoleAccess, error) {
		return r.access(ctx, r.ARN(), live, known, adopted)
	}
	seen.Access.Check = func(ctx context.Context) ([]plan.Finding, error) {
		findings, err := r.checkBoundary(ctx, live, known)
		return append(findings, r.checkPrincipalTags(live, known, plan.Diff(seen.Have, seen.Want))...), err
	}
	return seen, nil
}

func (r Role) compareSettings(seen *plan.Observation, live LiveRole, claim plan.Claim) {
	client := r.AWS.IAM
	differs := func(field string) bool { return seen.Have[field] != seen.Want[field] }
	write := func(w plan.Write) { seen.Writes = append(seen.Writes, w) }
	seen.Values = plan.Fields{UniqueID: aws.ToString(live.RoleId)}
	seen.Findings = immutableNameBlockers(r.Key(), aws.ToString(live.Path)+aws.ToString(live.RoleName), r.Path+r.Name)

	// The boundary goes first, since it may be what makes the rest safe.
	if differs("permissions_boundary") && r.Boundary == "" {
		write(cloud.Write("iam:DeleteRolePermissionsBoundary", "", client.DeleteRolePermissionsBoundary,
			&sdk.DeleteRolePermissionsBoundaryInput{RoleName: &r.Name}))
	} else if differs("permissions_boundary") {
		write(cloud.Write("iam:PutRolePermissionsBoundary", "", client.PutRolePermissionsBoundary,
			&sdk.PutRolePermissionsBoundaryInput{RoleName: &r.Name, PermissionsBoundary: &r.Boundary}))
	}
	if old := live.Boundary(); old != "" && old != r.Boundary {
		seen.Findings = append(seen.Findings,
			plan.Warning("boundary_changed", string(r.Key()),
				"The role %s leaves its permissions boundary %s, so all that its policies allow may take effect.", r.Name, old).
				WithRemedy("Read what the role already has, under its access in the plan."))
	}
	if differs("trust_policy") {
		write(cloud.Write("iam:UpdateAssumeRolePolicy", "", client.UpdateAssumeRolePolicy,
			&sdk.UpdateAssumeRolePolicyInput{RoleName: &r.Name, PolicyDocument: new(r.Trust.JSON())}))
	}
	if differs("description") || differs("max_session_duration") {
		write(cloud.Write("iam:UpdateRole", "", client.UpdateRole,
			&sdk.UpdateRoleInput{RoleName: &r.Name, Description: &r.Description, MaxSessionDuration: &r.MaxSession}))
	}
	tagset.Compare(seen, r.matchTagCase(live.Tags, claim), r.Tags, claim, r.untag,
		func(tags tagset.Tags) plan.Write {
			return cloud.Write("iam:TagRole", "", client.TagRole, &sdk.TagRoleInput{RoleName: &r.Name, Tags: tagList(tags)})
		})
}

// matchTagCase gives live tags the spelling that is wanted, or was, since a role's tag keys ignore letter case.
func (r Role) matchTagCase(live []types.Tag, claim plan.Claim) tagset.Tags {
	spellings := append(slices.Collect(maps.Keys(r.Tags)), tagset.WrittenKeys(claim)...)
	return tagset.Of(live, func(tag types.Tag) (key, value *string) {
		for _, wanted := range spellings {
			if strings.EqualFold(wanted, aws.ToString(tag.Key)) {
				return &wanted, tag.Value
			}
		}
		return tag.Key, tag.Value
	})
}

func (r Role) comparePolicies(seen *plan.Observation, live LiveRole, quota int) {
	var attach []plan.Write
	for _, policy := range r.Policies {
		seen.Want[policyField(policy.ARN)] = attached
		if !slices.Contains(live.Attached, policy.ARN) {
			attach = append(attach, cloud.Write("iam:AttachRolePolicy", policy.ARN, r.AWS.IAM.AttachRolePolicy,
				&sdk.AttachRolePolicyInput{RoleName: &r.Name, PolicyArn: &policy.ARN}))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Inline)) {
		field := inlineField(name)
		seen.Want[field] = r.Inline[name].Canonical()
		if seen.Have[field] != seen.Want[field] {
			seen.Writes = append(seen.Writes, cloud.Write("iam:PutRolePolicy", name, r.AWS.IAM.PutRolePolicy,
				&sdk.PutRolePolicyInput{RoleName: &r.Name, PolicyName: &name, PolicyDocument: new(r.Inline[name].JSON())}))
		}
	}
	// New permissions come before old ones go, as far as the quota has room for both.
	room := min(len(attach), max(0, quota-len(live.Attached)))
	seen.Writes = slices.Concat(seen.Writes, attach[:room], r.dropUnwantedPolicies(live), attach[room:])
}

func (r Role) attaches(arn string) bool {
	return slices.ContainsFunc(r.Policies, func(policy Attachment) bool { return policy.ARN == arn })
}

func (r Role) dropUnwantedPolicies(live LiveRole) []plan.Write {
	var writes []plan.Write
	for _, arn := range live.Attached {
		if !r.attaches(arn) {
			writes = append(writes, cloud.Write("iam:DetachRolePolicy", arn, r.AWS.IAM.DetachRolePolicy,
				&sdk.DetachRolePolicyInput{RoleName: &r.Name, PolicyArn: &arn}))
		}
	}
	for _, inline := range live.inline {
		if _, wanted := r.Inline[inline.name]; !wanted {
			writes = append(writes, cloud.Write("iam:DeleteRolePolicy", inline.name, r.AWS.IAM.DeleteRolePolicy,
				&sdk.DeleteRolePolicyInput{RoleName: &r.Name, PolicyName: &inline.name}))
		}
	}
	return writes
}

// ObserveRemoval implements plan.Removable.
func (r Role) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := ReadRole(ctx, r.AWS, r.Name)
	if err != nil || !live.Exists() {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: true, Owner: plan.OwnerOf(tagsOf(live.Tags)), Have: live.fields()}
	if err := r.observeProfileRemoval(ctx, &seen, claim); err != nil {
		return plan.Observation{}, err
	}
	gone := Role{AWS: r.AWS, Name: r.Name}
	seen.Writes = append(seen.Writes, gone.dropUnwantedPolicies(live)...)
	seen.Writes = append(seen.Writes, cloud.Write("iam:DeleteRole", "", r.AWS.IAM.DeleteRole, &sdk.DeleteRoleInput{RoleName: &r.Name}))
	seen.Access.Read = func(ctx context.Context) ([]plan.RoleAccess, error) {
		return gone.accessLost(ctx, live)
	}
	return seen, nil
}

const attached = "attached"

func policyField(arn string) string { return "policies." + arn }

func inlineField(name string) string { return "inline_policies." + name }

func roleFields(path, description string, maxSession int32, boundary string, trust policydoc.Document) plan.Fields {
	fields := plan.Fields{
		"path":                 path,
		"max_session_duration": strconv.Itoa(int(maxSession)),
		"trust_policy":         trust.Canonical(),
	}
	fields.SetIfAny("description", description)
	fields.SetIfAny("permissions_boundary", boundary)
	return fields
}
