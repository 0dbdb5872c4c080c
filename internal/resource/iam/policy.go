package iam

import (
	"context"
	"slices"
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

// PolicyType is the type in a Policy's key.
const PolicyType = "iam.policy"

const maxPolicyVersions = 5

// Policy is a customer managed policy. Versions other than the default grant nothing, and who else attaches it
// takes nothing from its role, so neither is compared.
type Policy struct {
	AWS         cloud.Target
	Name        string
	Path        string
	Description string
	Document    policydoc.Document
	Tags        tagset.Tags
	// Role, if set, names the role that it is for, which answers for what a new document changes.
	Role string
	// FollowsRole says that the plan writes that role first, and the policy after it.
	FollowsRole bool
}

// Key implements plan.Resource. It holds the path, since IAM finds a policy only by its ARN.
func (p Policy) Key() plan.Key { return plan.NewKey(PolicyType, p.Path[1:]+p.Name) }

// ARN is known before the policy exists.
func (p Policy) ARN() string { return p.AWS.IAMARN("policy" + p.Path + p.Name) }

// Attachment puts the policy on a role.
func (p Policy) Attachment() Attachment {
	return Attachment{ARN: p.ARN(), Document: &p.Document, followsRole: p.FollowsRole}
}

// Effects implements plan.EffectDeclarer.
func (Policy) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (p Policy) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	client, arn := p.AWS.IAM, p.ARN()
	live, err := readPolicy(ctx, p.AWS, arn)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Have: plan.Fields{}, Want: plan.Fields{"document": p.Document.Canonical()}}
	if live == nil {
		seen.Want.SetIfAny("description", p.Description)
		seen.Writes = append(seen.Writes, cloud.Write("iam:CreatePolicy", "", client.CreatePolicy, &sdk.CreatePolicyInput{
			PolicyName:     &p.Name,
			Path:           &p.Path,
			Description:    lo.EmptyableToPtr(p.Description),
			PolicyDocument: new(p.Document.JSON()),
			Tags:           tagList(tagset.ForCreate(&seen, p.Tags, claim)),
		}))
		seen.Findings, err = p.checkNameConflict(ctx)
		return seen, err
	}

	seen.Exists, seen.Have["document"] = true, live.document.Canonical()
	seen.Findings = immutableNameBlockers(p.Key(), aws.ToString(live.Path)+aws.ToString(live.PolicyName), p.Path+p.Name)
	if description := aws.ToString(live.Description); description != p.Description {
		seen.Findings = append(seen.Findings, plan.Info("description_unchanged", string(p.Key()),
			"IAM cannot change a policy's description, so that of %s stays %q.", p.Name, description))
	}
	if seen.Have["document"] != seen.Want["document"] {
		if claim.Adopts(plan.OwnerOf(tagsOf(live.Tags))) {
			findings, err := p.checkAdoption(ctx, claim)
			if err != nil {
				return plan.Observation{}, err
			}
			seen.Findings = append(seen.Findings, findings...)
		}
		deletions, err := p.deleteOldVersions(ctx)
		if err != nil {
			return plan.Observation{}, err
		}
		if len(deletions)+1 >= maxPolicyVersions {
			seen.Writes = append(seen.Writes, deletions[0])
		}
		seen.Writes = append(seen.Writes, cloud.Write("iam:CreatePolicyVersion", "", client.CreatePolicyVersion,
			&sdk.CreatePolicyVersionInput{PolicyArn: &arn, PolicyDocument: new(p.Document.JSON()), SetAsDefault: true}))
	}
	tagset.Compare(&seen, tagsOf(live.Tags), p.Tags, claim, p.untag,
		func(tags tagset.Tags) plan.Write {
			return cloud.Write("iam:TagPolicy", "", client.TagPolicy, &sdk.TagPolicyInput{PolicyArn: &arn, Tags: tagList(tags)})
		})
	return seen, nil
}

// checkNameConflict finds a policy that holds the name under another path or letter case, which GetPolicy does not.
func (p Policy) checkNameConflict(ctx context.Context) ([]plan.Finding, error) {
	input := &sdk.ListPoliciesInput{Scope: types.PolicyScopeTypeLocal, MaxItems: aws.Int32(1000)}
	policies, err := cloud.All(ctx, sdk.NewListPoliciesPaginator(p.AWS.IAM, input),
		func(page *sdk.ListPoliciesOutput) []types.Policy { return page.Policies })
	for _, other := range policies {
		if arn := aws.ToString(other.Arn); strings.EqualFold(aws.ToString(other.PolicyName), p.Name) && arn != p.ARN() {
			return []plan.Finding{
				plan.Blocker("name_taken", string(p.Key()), "The policy %s holds the name %s, whatever the path or letter case.", arn, p.Name).
					WithRemedy("Give another name in the spec. To adopt that policy, give its own path and spelling, and set `adopt: true` on the request."),
			}, nil
		}
	}
	return nil, err
}

// deleteOldVersions gives a write for each version but the default one, oldest first.
func (p Policy) deleteOldVersions(ctx context.Context) ([]plan.Write, error) {
	client, arn := p.AWS.IAM, p.ARN()
	versions, err := cloud.All(ctx, sdk.NewListPolicyVersionsPaginator(client, &sdk.ListPolicyVersionsInput{PolicyArn: &arn}),
		func(page *sdk.ListPolicyVersionsOutput) []types.PolicyVersion { return page.Versions })
	slices.SortStableFunc(versions, func(a, b types.PolicyVersion) int { return aws.ToTime(a.CreateDate).Compare(aws.ToTime(b.CreateDate)) })
	var writes []plan.Write
	for _, version := range versions {
		if !version.IsDefaultVersion {
			writes = append(writes, cloud.Write("iam:DeletePolicyVersion", aws.ToString(version.VersionId), client.DeletePolicyVersion,
				&sdk.DeletePolicyVersionInput{PolicyArn: &arn, VersionId: version.VersionId}))
		}
	}
	return writes, err
}

// ObserveRemoval implements plan.Removable.
func (p Policy) ObserveRemoval(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := readPolicy(ctx, p.AWS, p.ARN())
	if err != nil || live == nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: true, Owner: plan.OwnerOf(tagsOf(live.Tags)), Have: plan.Fields{"document": live.document.Canonical()}}
	users, err := p.outsideUsers(ctx, claim)
	if err != nil {
		return plan.Observation{}, err
	}
	if len(users) > 0 {
		seen.Findings = append(seen.Findings,
			plan.Blocker("in_use", string(p.Key()), "The policy %s is also used by %s.", p.Name, strings.Join(users, ", ")).
				WithRemedy("Give those a policy of their own, and detach this one."))
	}
	seen.Writes, err = p.deleteOldVersions(ctx)
	seen.Writes = append(seen.Writes, cloud.Write("iam:DeletePolicy", "", p.AWS.IAM.DeletePolicy, &sdk.DeletePolicyInput{PolicyArn: new(p.ARN())}))
	return seen, err
}

// outsideUsers leaves out the enablement's own roles, which detach the policy in earlier steps.
func (p Policy) outsideUsers(ctx context.Context, claim plan.Claim) ([]string, error) {
	return PolicyHolders(ctx, p.AWS.IAM, p.ARN(), func(role *types.Role) bool {
		return plan.OwnerOf(tagsOf(role.Tags)) != claim.Owner && aws.ToString(role.RoleName) != p.Role
	})
}

// PolicyHolders names, for a sentence, the users and groups that have a policy, and those of its roles that count.
func PolicyHolders(ctx context.Context, client *sdk.Client, policyARN string, counts func(*types.Role) bool) ([]string, error) {
	var holders []string
	for pages := sdk.NewListEntitiesForPolicyPaginator(client, &sdk.ListEntitiesForPolicyInput{PolicyArn: &policyARN}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, user := range page.PolicyUsers {
			holders = append(holders, "the user "+aws.ToString(user.UserName))
		}
		for _, group := range page.PolicyGroups {
			holders = append(holders, "the group "+aws.ToString(group.GroupName))
		}
		for _, role := range page.PolicyRoles {
			answer, err := client.GetRole(ctx, &sdk.GetRoleInput{RoleName: role.RoleName})
			if err != nil && !cloud.IsAbsent(err) {
				return nil, err
			}
			if err == nil && counts(answer.Role) {
				holders = append(holders, "the role "+aws.ToString(role.RoleName))
			}
		}
	}
	return holders, nil
}

type livePolicy struct {
	types.Policy
	document policydoc.Document
}

// readPolicy returns nil for a missing policy.
func readPolicy(ctx context.Context, target cloud.Target, arn string) (*livePolicy, error) {
	answer, err := target.IAM.GetPolicy(ctx, &sdk.GetPolicyInput{PolicyArn: &arn})
	if cloud.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	encoded, err := target.DefaultPolicyDocument(ctx, answer.Policy)
	if err != nil {
		return nil, err
	}
	document, err := policydoc.ParseEncoded(encoded)
	return &livePolicy{*answer.Policy, document}, err
}
