package rules

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	here    = "arn:aws:iam::123456789012:"
	someARN = here + "role/app"
	ownARN  = here + "role/fitout"
	farARN  = "arn:aws:iam::999999999999:role/far"
)

// grants reads statements such as "Allow a,b on c if Operator key value; Deny !a on !c", in which ! is NotAction or NotResource and @ the account.
func grants(t failer, text string) []policydoc.Grant {
	var document policydoc.Document
	for sentence := range strings.SplitSeq(strings.ReplaceAll(text, "@", here), ";") {
		words := strings.Fields(sentence)
		if len(words) == 0 {
			continue
		}
		list := func(word string) (included, excluded policydoc.Values) {
			if rest, negated := strings.CutPrefix(word, "!"); negated {
				return nil, strings.Split(rest, ",")
			}
			return strings.Split(word, ","), nil
		}
		s := policydoc.Statement{Effect: words[0]}
		s.Action, s.NotAction = list(words[1])
		s.Resource, s.NotResource = list(words[3])
		if len(words) > 4 {
			s.Condition.Add(words[5], words[6], words[7:]...)
		}
		document.Statement = append(document.Statement, s)
	}
	// A plan is judged again after it has been stored.
	var stored []policydoc.Grant
	encoded, _ := json.Marshal(policydoc.GrantsOnlyIn([]policydoc.Document{document}, nil))
	if err := json.Unmarshal(encoded, &stored); err != nil {
		t.Fatal(err)
	}
	return stored
}

func denialsOf(access plan.RoleAccess) []plan.Finding {
	return Default().Judge(Facts{Plan: plan.Plan{Access: []plan.RoleAccess{access}}, OwnRoles: []string{ownARN}}).Denials
}

func TestWhatIsAdministratorEquivalent(t *testing.T) {
	const run = "Allow lambda:CreateFunction on *; Allow iam:PassRole on "
	// The value is a part of the message, and is empty for a policy that passes.
	for policy, want := range map[string]string{
		"Allow * on *": `role/app would have administrator-equivalent access: ` +
			`iam:AttachRolePolicy (through "*") lets it give a role any policy`,
		"Allow iam:* on *":                        `"iam:*"`,
		"Allow i*:* on *":                         `"i*:*"`,
		"Allow iam:Put* on *":                     "iam:PutRolePolicy",
		"Allow ?am:CreateAccessKe? on *":          "iam:CreateAccessKey",
		"Allow IAM:createpolicyversion on *":      "iam:CreatePolicyVersion lets it",
		"Allow !s3:* on *":                        "through NotAction",
		"Allow !iam:*,organizations:* on *":       "sts:AssumeRole",
		"Allow !s3:* on arn:aws:s3:::b":           "",
		"Allow * on arn:*:s3:::b/*":               "",
		"Allow iam:Get*,iam:List*,s3:* on *":      "",
		"Allow iam:PutRolePolicy on @role/app":    "iam:PutRolePolicy",
		"Allow iam:PutRolePolicy on @user/*":      "",
		"Allow iam:PutRolePolicy on arn:aws:iam*": "iam:PutRolePolicy",
		"Allow iam:PutRolePolicy on !@role/admin": "iam:PutRolePolicy",
		"Allow iam:PutRolePolicy on !@role/*":     "",

		"Allow iam:AddUserToGroup on * if StringEquals aws:PrincipalTag/a b": "iam:AddUserToGroup",

		"Allow sts:AssumeRole on *":                                   "any role that trusts",
		"Allow sts:AssumeRole on arn:aws:iam::999999999999:role/*":    "sts:AssumeRole",
		"Allow sts:AssumeRole on @role/?*":                            "sts:AssumeRole",
		"Allow sts:AssumeRole on @role/${aws:PrincipalTag/role}":      "sts:AssumeRole",
		"Allow sts:AssumeRole on @role/organizationaccountaccessrole": "sts:AssumeRole",
		"Allow sts:AssumeRole on arn:aws:iam::*:role/orders-*":        "",
		"Allow lambda:UpdateFunctionCode on *":                        "any function's role",

		"Allow lambda:UpdateFunctionCode on arn:aws:lambda:*:*:function:orders-*": "",

		"Allow lambda:UpdateFunctionCode on !arn:*:lambda:*:*:function:~*": "any function's role",
		"Allow ssm:SendCommand on *; Deny * on arn:*:ec2:*:*:instance/~*":  "any instance's role",
		"Allow organizations:Detach* on *":                                 "the organisation's limits",

		"Allow iam:PassRole on *": "hand any role to any service",
		"Allow iam:PassRole on * if StringEquals iam:PassedToService lambda.amazonaws.com": "",
		run + "* if StringEqualsIgnoreCase iam:PassedToService LAMBDA.amazonaws.com":       "iam:PassRole with",
		run + "*":            "iam:PassRole with lambda:CreateFunction",
		run + "@role/worker": "",
		run + "* if StringEquals iam:PassedToService rds.amazonaws.com":                      "",
		run + "* if StringEquals iam:PassedToService rds.amazonaws.com lambda.amazonaws.com": "iam:PassRole",
		run + "* if StringLike iam:PassedToService *.amazonaws.com":                          "iam:PassRole",
		run + "* if StringNotEquals iam:PassedToService rds.amazonaws.com":                   "iam:PassRole",
		run + "* if StringEqualsIfExists iam:PassedToService rds.amazonaws.com":              "iam:PassRole",
		run + "*; Deny iam:PassRole on !@role/worker":                                        "",
		run + "*; Deny iam:PassRole on !@role/*":                                             "iam:PassRole",
		run + "*; Deny iam:Pass* on *":                                                       "",

		"Allow iam:* on *; Deny IAM:* on *":                                         "",
		"Allow * on *; Deny !s3:* on *":                                             "",
		"Allow iam:* on *; Deny iam:Put* on *":                                      "iam:AttachRolePolicy",
		"Allow iam:* on *; Deny iam:* on * if Bool aws:SecureTransport false":       "iam:AttachRolePolicy",
		"Allow iam:PutRolePolicy on *; Deny iam:* on @role/*":                       "",
		"Allow iam:PutRolePolicy on *; Deny iam:* on @role/admin":                   "iam:PutRolePolicy",
		"Allow iam:PutRolePolicy on *; Deny iam:* on @ROLE/*":                       "iam:PutRolePolicy",
		"Allow iam:PutRolePolicy on *; Deny iam:* on arn:aws-cn:iam::*:role/*":      "iam:PutRolePolicy",
		"Allow iam:PutRolePolicy on *; Deny iam:* on @role/${aws:PrincipalTag/all}": "iam:PutRolePolicy",
	} {
		denials := denialsOf(plan.RoleAccess{Role: someARN, Gained: grants(t, policy)})
		if want == "" && len(denials) > 0 || want != "" && (codesOf(denials) != "admin_access" || !strings.Contains(denials[0].Message, want)) {
			t.Errorf("%s: got %v, want %q", policy, denials, want)
		}
	}
}

func TestOnlyAPlanThatWidensIsDenied(t *testing.T) {
	admin := grants(t, "Allow * on *")
	for name, c := range map[string]struct {
		access plan.RoleAccess
		denied bool
	}{
		"wider trust":     {plan.RoleAccess{Held: admin, TrustGained: []string{"pods"}}, true},
		"passed":          {plan.RoleAccess{Held: admin, PassedOrAdopted: true}, true},
		"boundary lifted": {plan.RoleAccess{Held: admin, BoundaryBefore: "b"}, true},
		"Deny lifted":     {plan.RoleAccess{Held: admin, Lost: grants(t, "Deny iam:* on *")}, true},
		"second half": {
			plan.RoleAccess{Kept: grants(t, "Allow iam:PassRole on * if StringEquals iam:PassedToService ec2.amazonaws.com"),
				Gained: grants(t, "Allow ec2:RunInstances on *")},
			true,
		},
		"condition dropped":    {plan.RoleAccess{Lost: grants(t, "Allow * on * if Bool a true"), Gained: admin}, true},
		"exclusion dropped":    {plan.RoleAccess{Lost: grants(t, "Allow !iam:*,s3:* on *"), Gained: grants(t, "Allow !s3:* on *")}, true},
		"wildcard widened":     {plan.RoleAccess{Lost: grants(t, "Allow !iam:Put* on *"), Gained: grants(t, "Allow iam:* on *")}, true},
		"removed":              {plan.RoleAccess{Lost: grants(t, "Allow * on *; Deny s3:* on *"), TrustLost: []string{"pods"}}, false},
		"boundary set":         {plan.RoleAccess{Held: admin, BoundaryAfter: "b"}, false},
		"Deny added":           {plan.RoleAccess{Kept: admin, Gained: grants(t, "Deny s3:* on *")}, false},
		"wildcard narrowed":    {plan.RoleAccess{Lost: admin, Gained: grants(t, "Allow iam:* on @role/* if Bool a true")}, false},
		"exclusions increased": {plan.RoleAccess{Lost: grants(t, "Allow !s3:* on *"), Gained: grants(t, "Allow !s3:*,sqs:* on *")}, false},
	} {
		c.access.Role = someARN
		if (codesOf(denialsOf(c.access)) == "admin_access") != c.denied {
			t.Errorf("%s: got %v", name, denialsOf(c.access))
		}
	}
}

func TestFitoutsOwnRolesAreOutOfReach(t *testing.T) {
	gaining := func(policy string) plan.Plan {
		return plan.Plan{Access: []plan.RoleAccess{{Role: someARN, Gained: grants(t, policy)}}}
	}
	for name, c := range map[string]struct {
		plan plan.Plan
		want string
	}{
		"changed":            {plan.Plan{Steps: []plan.Step{{ID: "iam.role/FITOUT", Action: plan.ActionUpdate}}}, "own_role"},
		"let go":             {plan.Plan{Steps: []plan.Step{{ID: "iam.role/fitout", Action: plan.ActionRelease}}}, ""},
		"namesake":           {plan.Plan{Steps: []plan.Step{{ID: "sqs.queue/fitout", Action: plan.ActionCreate}}}, ""},
		"passed":             {plan.Plan{Access: []plan.RoleAccess{{Role: here + "role/platform/fitout", PassedOrAdopted: true}}}, "own_role"},
		"assumed":            {gaining("Allow sts:assume* on @role/fitout"), "own_role"},
		"assumed with path":  {gaining("Allow sts:AssumeRole on @role/platform/Fit*"), "own_role"},
		"singled out":        {gaining("Allow iam:TagRole on @role/*tout"), "own_role"},
		"read":               {gaining("Allow iam:GetRole on @role/fitout"), ""},
		"another":            {gaining("Allow sts:AssumeRole on @role/orders-*,@role/teams/*"), ""},
		"namesake elsewhere": {plan.Plan{Steps: []plan.Step{{ID: "iam.role/far", Action: plan.ActionCreate}}}, ""},
		"assumed elsewhere":  {gaining("Allow sts:AssumeRole on " + farARN), "own_role"},
		"denied":             {gaining("Allow sts:AssumeRole on @role/f*; Deny * on @role/fitout"), ""},
	} {
		facts := Facts{Cluster: Cluster{Account: "123456789012"}, Plan: c.plan, OwnRoles: []string{ownARN, ownARN, farARN}}
		if got := Default().Judge(facts).Denials; codesOf(got) != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestNoSpellingOrCompanyHidesAnEscalation(t *testing.T) {
	blur := func(r *rapid.T, text string) string {
		from := rapid.IntRange(0, len(text)-1).Draw(r, "from")
		until := rapid.IntRange(from, len(text)).Draw(r, "until")
		return rapid.SampledFrom([]string{text, text[:from] + "?" + text[from+1:], text[:from] + "*" + text[until:]}).Draw(r, "blurred")
	}
	rapid.Check(t, func(r *rapid.T) {
		escalation := rapid.SampledFrom(escalations).Draw(r, "escalation")
		action := rapid.SampledFrom(strings.Fields(escalation.actions)).Draw(r, "action")
		action = rapid.SampledFrom([]string{action, strings.ToUpper(action), strings.ToLower(action)}).Draw(r, "spelling")
		resource := strings.NewReplacer("{partition}", "aws", "{account}", "123456789012", "~", "").Replace(escalation.on[0])
		company := rapid.SampledFrom([]string{
			"", "Allow s3:* on *", "Deny s3:* on *", "Deny * on * if Bool a true", "Deny * on @role/other",
		}).Draw(r, "company")
		policy := fmt.Sprintf("Allow %s on %s; %s", blur(r, action), blur(r, resource), company)
		if got := codesOf(denialsOf(plan.RoleAccess{Role: someARN, Gained: grants(r, policy)})); !strings.Contains(got, "admin_access") {
			r.Fatalf("%s passes", policy)
		}
		if got := denialsOf(plan.RoleAccess{Role: someARN, Gained: grants(r, policy+"; Deny * on *")}); len(got) > 0 {
			r.Fatalf("%s is denied beside a Deny of all: %v", policy, got)
		}
	})
}

func BenchmarkJudgeALargePlan(b *testing.B) {
	var policy strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&policy, "Allow * on arn:aws:s3:::bucket-%d/*;", i)
	}
	access := plan.RoleAccess{Role: someARN, Gained: grants(b, policy.String())}
	for b.Loop() {
		denialsOf(access)
	}
}
