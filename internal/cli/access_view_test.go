package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/api"
)

func grantOf(effect, actions, resources string, conditions ...string) api.Grant {
	return api.Grant{Effect: effect, Actions: strings.Fields(actions), Resources: strings.Fields(resources), Conditions: conditions}
}

func TestAccess(t *testing.T) {
	many := []api.Grant{grantOf("Allow", "iam:PassRole iam:GetRole s3:*", "*"), grantOf("Allow", "join", "a")}
	for i := range longGrants {
		many[1].Actions = append(many[1].Actions, fmt.Sprint("ec2:Describe", i))
	}
	for name, c := range map[string]struct {
		role api.RoleAccess
		want string
	}{
		"the requester's policies stand apart, also from the same action elsewhere": {
			api.RoleAccess{
				Role:      "arn:role/a",
				Gained:    []api.Grant{grantOf("Allow", "s3:GetObject", "mine theirs"), grantOf("Allow", "s3:GetObject", "mine", "a Bool true")},
				Requested: []api.RequestedPolicy{{Name: "arn:policy/Mine", Gained: []api.Grant{grantOf("Allow", "s3:GetObject", "mine")}}},
			}, `
  Policies that the requester adds
    arn:policy/Mine, to arn:role/a
      + Allow s3:GetObject
           on mine
  Other access gained
    arn:role/a
      + Allow s3:GetObject
           on theirs
      + Allow s3:GetObject
           on mine
           if a Bool true`,
		},
		"a Deny that goes is a gain, and one that comes a loss": {
			api.RoleAccess{
				Role: "arn:role/a", Detached: []string{"arn:policy/Old"}, BoundaryAfter: new("arn:policy/b"),
				Gained: []api.Grant{grantOf("Deny", "s3:Put*", "a")}, Lost: []api.Grant{grantOf("Allow", "s3:Get*", "a"), grantOf("Deny", "iam:*", "*")},
				TrustLost: []string{"* by sts:AssumeRole", "never root by sts:AssumeRole"},
			}, `
  Access gained
    arn:role/a
      - refuses root for sts:AssumeRole
      - Deny  iam:*
           on every resource
  Access taken away
    arn:role/a
      + limited by the boundary arn:policy/b
      - can be assumed by anyone through sts:AssumeRole
      - the policy arn:policy/Old
      + Deny  s3:Put*
           on a
      - Allow s3:Get*
           on a`,
		},
		"a new queue takes nothing away": {
			api.RoleAccess{Role: "arn:queue", TrustGained: []string{"events by sqs:SendMessage", "never * by sqs:* when tls Bool false"}}, `
  Access gained
    arn:queue
      + can be used by events through sqs:SendMessage
      + refuses anyone for sqs:* when tls Bool false`,
		},
		"many actions are summed up": {
			api.RoleAccess{Role: "arn:role/a", Gained: many}, `
  Access gained
    arn:role/a
      + Allow 24 actions in ec2, iam, s3, 3 of them on every resource
           among them s3:*, join, iam:PassRole`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectText(t, render(func(p *printer) { new(planView).access(p, []api.RoleAccess{c.role}) }), "\nAccess"+c.want+"\n")
		})
	}
	expectParts(t, render(func(p *printer) { (&planView{full: true}).access(p, []api.RoleAccess{{Gained: many}}) }), "ec2:Describe19", "iam:GetRole")
}
