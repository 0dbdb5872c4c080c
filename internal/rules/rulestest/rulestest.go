// Package rulestest holds policies to the default guardrail in tests.
package rulestest

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
)

// Places has one in each partition.
var Places = []cloud.Place{
	{Partition: "aws", Region: "us-west-2", Account: "123456789012"},
	{Partition: "aws-cn", Region: "cn-north-1", Account: "123456789012"},
	{Partition: "aws-us-gov", Region: "us-gov-west-1", Account: "123456789012"},
	{Partition: "aws-eusc", Region: "eusc-de-east-1", Account: "123456789012"},
	{Partition: "aws-iso", Region: "us-iso-east-1", Account: "123456789012"},
	{Partition: "aws-iso-b", Region: "us-isob-east-1", Account: "123456789012"},
}

// MustPass fails the test if a new role with the policies would be denied.
func MustPass(t *testing.T, what string, place cloud.Place, policies ...policydoc.Document) {
	t.Helper()
	access := plan.RoleAccess{Role: place.IAMARN("role/new"), TrustGained: []string{"pods"}, Gained: policydoc.GrantsOnlyIn(policies, nil)}
	if len(access.Gained) == 0 {
		t.Errorf("%s in %s grants nothing", what, place.Partition)
	}
	facts := rules.Facts{Plan: plan.Plan{Access: []plan.RoleAccess{access}}, OwnRoles: []string{place.IAMARN("role/fitout")}}
	for _, denial := range rules.Default().Judge(facts).Denials {
		t.Errorf("%s in %s: %s", what, place.Partition, denial.Message)
	}
}
