package kind

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

func TestOnlyAllowedPoliciesAreAttached(t *testing.T) {
	on := cloud.Target{Place: cloud.Place{Partition: "aws-cn", Account: "123456789012"}}
	teams, none, nodes := []string{"arn:{partition}:iam::{account}:policy/teams/*"}, []string{}, Brief{On: on}.NodeTrust()
	for name, c := range map[string]struct {
		allowed []string
		trust   policydoc.Document
		policy  iam.Attachment
		blocked bool
	}{
		"no list":                  {policy: iam.Attachment{ARN: on.IAMARN("policy/a")}},
		"listed":                   {allowed: teams, policy: iam.Attachment{ARN: on.IAMARN("policy/teams/orders/a")}},
		"not listed":               {allowed: teams, policy: iam.Attachment{ARN: on.IAMARN("policy/a")}, blocked: true},
		"the plan's own":           {allowed: none, policy: iam.Attachment{ARN: on.IAMARN("policy/a"), Document: &policydoc.Document{}}},
		"standard for nodes":       {allowed: none, trust: nodes, policy: iam.Attachment{ARN: on.ManagedPolicyARN(CNIPolicy)}},
		"standard, but for pods":   {allowed: none, policy: iam.Attachment{ARN: on.ManagedPolicyARN(CNIPolicy)}, blocked: true},
		"only named like standard": {allowed: none, trust: nodes, policy: iam.Attachment{ARN: on.IAMARN("policy/" + CNIPolicy)}, blocked: true},
	} {
		role := iam.Role{On: on, Name: "r", Path: "/", Trust: c.trust, Policies: []iam.Attachment{c.policy}}
		if findings := (IAMRules{AllowedPolicies: c.allowed}).ConformRole(&role); (len(findings) > 0) != c.blocked {
			t.Errorf("%s: got %v", name, findings)
		}
	}
}
