package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	iamresource "github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/store"
)

// The check makes a call for each role and each policy under the path.
const boundaryTimeout = 5 * time.Minute

// checkBoundaries adds a check to the results of the first cluster that was reached in each account.
func checkBoundaries(ctx context.Context, options Options, clusters []store.Cluster, results [][]Check) error {
	if options.IAM.Boundary == "" || options.IAM.Path == "" || options.IAM.Path == "/" {
		return nil
	}
	places, first := make([]cloud.Place, len(clusters)), map[string]string{}
	for i, cluster := range clusters {
		if place, err := cloud.PlaceOf(cluster.ARN); err == nil && first[place.Account] == "" && !Any(results[i], Failed) {
			places[i], first[place.Account] = place, cluster.ID
		}
	}
	return cloud.Each(clusters, func(i int, cluster store.Cluster) error {
		if first[places[i].Account] != cluster.ID {
			return nil
		}
		externalID, _, err := cluster.OpenAccess(options.Keys)
		if err != nil {
			return err
		}
		route := cloud.Route{Region: cluster.Region, RoleARN: cmp.Or(cluster.ReadRoleARN, cluster.RoleARN), ExternalID: externalID}
		check := confinement{options.AWS.Connect(route, sessionName).IAM, options.IAM.Path, options.IAM.BoundaryIn(places[i])}.check(ctx)
		check.Cluster = cluster.ARN
		results[i] = append(results[i], check)
		return nil
	})
}

// confinement is an account's path and boundary. IAM cannot make the right to pass a role, or to rewrite a policy,
// depend on a boundary, so the write role is confined only while all that the path reaches has it.
type confinement struct {
	client         *iam.Client
	path, boundary string
}

func (c confinement) check(ctx context.Context) Check {
	const name = "iam_boundary"
	ctx, cancel := context.WithTimeout(ctx, boundaryTimeout)
	defer cancel()
	gaps, err := c.gaps(ctx)
	switch {
	case err != nil && ctx.Err() != nil:
		return NewCheck(name, Warning, "What is under %s could not be read in %s.", c.path, boundaryTimeout).WithRemedy("Check the network.")
	case err != nil:
		return explained(name, Warning, err)
	case len(gaps) > 0:
		return NewCheck(name, Warning, "%s", strings.Join(gaps, "\n")).
			WithRemedy("The write role can get past the boundary by these. Give each role " + c.boundary + ", or take the policy from its holder.")
	}
	return NewCheck(name, OK, "Every role under %s in the account has the boundary, and so has every holder of a policy there.", c.path)
}

// gaps has a sentence for each role and policy by which the write role could get past the boundary.
func (c confinement) gaps(ctx context.Context) ([]string, error) {
	roles, err := cloud.All(ctx, iam.NewListRolesPaginator(c.client, &iam.ListRolesInput{PathPrefix: &c.path}),
		func(page *iam.ListRolesOutput) []types.Role { return page.Roles })
	if err != nil {
		return nil, err
	}
	policies, err := cloud.All(ctx, iam.NewListPoliciesPaginator(c.client, &iam.ListPoliciesInput{PathPrefix: &c.path, Scope: types.PolicyScopeTypeLocal}),
		func(page *iam.ListPoliciesOutput) []types.Policy { return page.Policies })
	if err != nil {
		return nil, err
	}
	ofRoles, ofPolicies := make([]string, len(roles)), make([]string, len(policies))
	err = cloud.Each(roles, func(i int, role types.Role) error {
		unbounded, err := c.isUnbounded(ctx, role.RoleName)
		if unbounded {
			ofRoles[i] = aws.ToString(role.Arn) + " lacks the boundary."
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = cloud.Each(policies, func(i int, policy types.Policy) error {
		holders, err := iamresource.PolicyHolders(ctx, c.client, aws.ToString(policy.Arn), c.lacksBoundary)
		if len(holders) > 0 {
			ofPolicies[i] = fmt.Sprintf("%s is held, outside the boundary, by %s.", aws.ToString(policy.Arn), strings.Join(holders, ", "))
		}
		return cloud.UnlessAbsent(err)
	})
	return slices.DeleteFunc(slices.Concat(ofRoles, ofPolicies), func(gap string) bool { return gap == "" }), err
}

// isUnbounded reads the role, since a list of roles leaves their boundaries out.
func (c confinement) isUnbounded(ctx context.Context, role *string) (bool, error) {
	live, err := c.client.GetRole(ctx, &iam.GetRoleInput{RoleName: role})
	if cloud.IsAbsent(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return c.lacksBoundary(live.Role), nil
}

func (c confinement) lacksBoundary(role *types.Role) bool {
	return role.PermissionsBoundary == nil || aws.ToString(role.PermissionsBoundary.PermissionsBoundaryArn) != c.boundary
}
