package kind

import (
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func TestOnlyAllowedPoliciesAreAttached(t *testing.T) {
	target := cloud.Target{Place: cloud.Place{Partition: "aws-cn", Account: "123456789012"}}
	teams, none := []string{"arn:{partition}:iam::{account}:policy/teams/*"}, []string{}
	nodes := policydoc.New(policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"Service": {target.EC2Principal()}}, Action: policydoc.Values{"sts:AssumeRole"},
	})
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
		t.Run(name, func(t *testing.T) {
			role := iam.Role{AWS: target, Name: "r", Path: "/", Trust: c.trust, Policies: []iam.Attachment{c.policy}}
			if findings := (IAMRules{AllowedPolicies: c.allowed}).ConformRole(&role); (len(findings) > 0) != c.blocked {
				t.Errorf("got %v", findings)
			}
		})
	}
}

func TestConformRole(t *testing.T) {
	rules := IAMRules{Path: "/fitout/", Boundary: "arn:{partition}:iam::{account}:policy/limit", Tags: tagset.Tags{"Team": "platform"}}
	target := cloud.Target{Place: cloud.Place{Partition: "aws", Account: "123456789012"}}
	for name, c := range map[string]struct {
		role iam.Role
		// want is a part of the one blocker, if there is one.
		want string
	}{
		"no settings of its own": {iam.Role{Path: "/"}, ""},
		"a path below":           {iam.Role{Path: "/fitout/shop/"}, ""},
		"another path":           {iam.Role{Path: "/shop/"}, "a path under /fitout/"},
		"another boundary":       {iam.Role{Path: "/", Boundary: "other"}, "the boundary other"},
		"another value":          {iam.Role{Path: "/", Tags: tagset.Tags{"Team": "shop"}}, "the value platform"},
		"another spelling":       {iam.Role{Path: "/", Tags: tagset.Tags{"team": "platform"}}, "the spelling Team"},
		"no room for its tag":    {iam.Role{Path: "/", Tags: manyTags(MaxTags)}, "47 tags"},
	} {
		t.Run(name, func(t *testing.T) {
			role := c.role
			role.AWS, role.Path = target, rules.PathFor(role.Path)
			blocker, blocked := plan.FirstBlocker(rules.ConformRole(&role))
			if blocked != (c.want != "") || !strings.Contains(blocker.Message, c.want) {
				t.Errorf("got %q, want %q", blocker.Message, c.want)
			}
			if role.Boundary != target.IAMARN("policy/limit") || role.Tags["Team"] != "platform" {
				t.Errorf("the role has the boundary %s and the tags %v", role.Boundary, role.Tags)
			}
		})
	}
}
