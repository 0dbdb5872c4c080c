package kind

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

func TestOnlyAllowedPoliciesAreAttached(t *testing.T) {
	target := cloud.Target{Place: cloud.Place{Partition: "aws-cn", Account: "123456789012"}}
	teams, none := []string{"arn:{partition}:iam::{account}:policy/teams/*"}, []string{}
	nodes := policydoc.New(policydoc.Statement{Effect: policydoc.Allow, Principal: policydoc.Principals{"Service": {target.EC2Principal()}}, Action: policydoc.Values{"sts:AssumeRole"}})
	for name, c := range map[string]struct {
		allowed []string
		trust   policydoc.Document
		policy  iam.Attachment
		blocked bool
	}{
		"no list":                  {policy: iam.Attachment{ARN: target.IAMARN("policy/a")}},
		"listed":                   {allowed: teams, policy: iam.Attachment{ARN: target.IAMARN("policy/teams/orders/a")}},
		"not listed":               {allowed: teams, policy: iam.Attachment{ARN: target.IAMARN("policy/a")}, blocked: true},
		"the plan's own":           {allowed: none, policy: iam.Attachment{ARN: target.IAMARN("policy/a"), Document: &policydoc.Document{}}},
		"standard for nodes":       {allowed: none, trust: nodes, policy: iam.Attachment{ARN: target.ManagedPolicyARN(CNIPolicy)}},
		"standard, but for pods":   {allowed: none, policy: iam.Attachment{ARN: target.ManagedPolicyARN(CNIPolicy)}, blocked: true},
		"only named like standard": {allowed: none, trust: nodes, policy: iam.Attachment{ARN: target.IAMARN("policy/" + CNIPolicy)}, blocked: true},
	} {
		role := iam.Role{AWS: target, Name: "r", Path: "/", Trust: c.trust, Policies: []iam.Attachment{c.policy}}
		if findings := (IAMRules{AllowedPolicies: c.allowed}).ConformRole(&role); (len(findings) > 0) != c.blocked {
			t.Errorf("%s: got %v", name, findings)
		}
	}
}
