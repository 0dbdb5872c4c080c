package iam

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// withReachableRoles adds the account's roles that a role newly lets its users assume or pass, and those that they reach in turn.
// Their permissions are as good as its own.
func (p policyReader) withReachableRoles(ctx context.Context, first plan.RoleAccess) ([]plan.RoleAccess, error) {
	all := []plan.RoleAccess{first}
	seen := map[string]bool{strings.ToLower(NameInARN(first.Role)): true}
	for i := 0; i < len(all); i++ {
		names, err := p.namesMatching(ctx, reachableRolePatterns(all[i], p.target))
		if err != nil {
			return nil, err
		}
		policies := policydoc.NewIndex(all[i].After())
		for _, name := range names {
			if seen[strings.ToLower(name)] {
				continue
			}
			seen[strings.ToLower(name)] = true
			reached, exists, err := p.passedRoleAccess(ctx, name)
			if err != nil {
				return nil, fmt.Errorf("reading the role %s, which %s may use: %w", name, NameInARN(all[i].Role), err)
			}
			if exists && mayUse(policies, reached.Role) {
				all = append(all, reached)
			}
		}
	}
	return all, nil
}

var roleUseActions = []string{"sts:AssumeRole", "iam:PassRole"}

func mayUse(policies *policydoc.Index, roleARN string) bool {
	return slices.ContainsFunc(roleUseActions, func(action string) bool { return policies.MayAllow(action, roleARN) })
}

// reachableRolePatterns lists the patterns by which a role's policies single out roles of the account. One that fits any name is left
// to the guardrail, which needs no list of roles to judge it.
func reachableRolePatterns(access plan.RoleAccess, target cloud.Target) (patterns []string) {
	if access.OnlyNarrows() {
		return nil
	}
	grants := access.Gained
	if access.Exposes() {
		grants = slices.Concat(grants, access.Held)
	}
	for _, statement := range policydoc.DocumentOf(grants).Statement {
		if statement.Effect != policydoc.Deny && slices.ContainsFunc(roleUseActions, statement.HasAction) {
			patterns = append(patterns, statement.Resource...)
		}
	}
	// An Allow of every role beside a Deny of all but some singles those out too.
	for _, statement := range access.After().Statement {
		if statement.Effect == policydoc.Deny && slices.ContainsFunc(roleUseActions, statement.HasAction) {
			patterns = append(patterns, statement.NotResource...)
		}
	}
	return slices.DeleteFunc(patterns, func(pattern string) bool {
		return !policydoc.MayMatch(pattern, target.IAMARN("role/*")) || policydoc.MayMatch(pattern, target.IAMARN("role/"+policydoc.AnyName))
	})
}

// namesMatching lists the account's roles only if a pattern has a wildcard or a variable in its name.
func (p policyReader) namesMatching(ctx context.Context, patterns []string) ([]string, error) {
	var names []string
	if !slices.ContainsFunc(patterns, func(pattern string) bool { return !namesOneRole.MatchString(pattern) }) {
		for _, pattern := range patterns {
			names = append(names, NameInARN(pattern))
		}
		return names, nil
	}
	roles, err := cloud.All(ctx, sdk.NewListRolesPaginator(p.target.IAM, &sdk.ListRolesInput{MaxItems: aws.Int32(1000)}),
		func(page *sdk.ListRolesOutput) []types.Role { return page.Roles })
	matching := policydoc.MayMatcher(patterns)
	for _, role := range roles {
		if len(matching(aws.ToString(role.Arn))) > 0 {
			names = append(names, aws.ToString(role.RoleName))
		}
	}
	return names, err
}

var namesOneRole = regexp.MustCompile(`:role/([^*?$]*/)?[\w+=,.@-]{1,64}$`)

// passedRoleAccess is the access of a role that someone new can use, and that does not change itself.
func (p policyReader) passedRoleAccess(ctx context.Context, name string) (_ plan.RoleAccess, exists bool, err error) {
	live, err := ReadRole(ctx, p.target, name)
	if err != nil || !live.Exists() {
		return plan.RoleAccess{}, false, err
	}
	err = p.load(ctx, live.Attached)
	return plan.RoleAccess{Role: aws.ToString(live.Arn), PassedOrAdopted: true, Held: policydoc.GrantsOnlyIn(p.documentsOf(live), nil)}, true, err
}
