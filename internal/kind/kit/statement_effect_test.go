package kit

import (
	"strings"
	"testing"

	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func TestCheckStatementEffects(t *testing.T) {
	const (
		issuer    = "oidc.eks.us-west-2.amazonaws.com/id/AB12"
		namespace = "aws:PrincipalTag/kubernetes-namespace"
		send      = `actions: ["sqs:SendMessage"], resources: ["arn:aws:sqs:us-west-2:123456789012:orders"]`
		never     = "statement_no_effect"
		partly    = "condition_key_missing"
	)
	in := bt.Input(t)
	when := func(effect, test, key, value string) string {
		return `{effect: ` + effect + `, ` + send + `, conditions: [{test: "` + test + `", variable: "` + key + `", values: ["` + value + `"]}]}`
	}
	reads := func(resources string) string { return `{actions: ["s3:GetObject"], resources: [` + resources + `]}` }
	for name, c := range map[string]struct{ statements, podIdentity, irsa string }{
		"a plain Allow":                    {"{" + send + "}", "", ""},
		"a session tag":                    {when("Allow", "StringEquals", namespace, "shop"), "", never},
		"a session tag in another case":    {when("Allow", "StringLike", "AWS:principaltag/Kubernetes-Namespace", "sh*"), "", never},
		"another namespace":                {when("Allow", "StringEquals", namespace, "bank"), never, never},
		"a session tag if it exists":       {when("Allow", "StringEqualsIfExists", namespace, "shop"), "", ""},
		"all values of a session tag":      {when("Allow", "ForAllValues:StringEquals", namespace, "shop"), "", partly},
		"any other value of a session tag": {when("Allow", "ForAnyValue:StringNotEquals", namespace, "bank"), "", never},
		"a session tag must be there":      {when("Allow", "Null", namespace, "false"), "", never},
		"a Deny on a pod's name":           {when("Deny", "StringLike", "aws:PrincipalTag/kubernetes-pod-name", "debug-*"), "", never},
		"a Deny for other namespaces":      {"{" + send + "}," + when("Deny", "StringNotEquals", namespace, "shop"), "", never + " " + partly},
		"a session tag as a value":         {when("Allow", "StringEquals", "aws:ResourceTag/owner", "${"+namespace+"}"), "", never},
		"the same, if the key exists":      {when("Allow", "StringEqualsIfExists", "aws:ResourceTag/owner", "${"+namespace+"}"), "", ""},
		"the same, negated":                {when("Deny", "StringNotEquals", "aws:ResourceTag/owner", "${"+namespace+"}"), "", partly},
		"a variable in the resource":       {reads(`"arn:aws:s3:::data/${` + namespace + `}/*"`), "", never},
		"a variable in one resource":       {reads(`"arn:aws:s3:::data/${` + namespace + `}/*", "arn:aws:s3:::data/all/*"`), "", partly},
		"a variable with a default":        {reads(`"arn:aws:s3:::data/${` + namespace + `, 'none'}/*"`), "", ""},
		"a user's name":                    {reads(`"arn:aws:s3:::data/${aws:username}/*"`), never, never},
		"a tag of the role":                {when("Allow", "StringEquals", "aws:PrincipalTag/team", "shop"), "", ""},
		"a tag that nothing has":           {when("Allow", "StringEquals", "aws:PrincipalTag/namespace", "shop"), never, never},
		"a Deny that waits for a tag":      {when("Deny", "StringEquals", "aws:PrincipalTag/quarantined", "true"), "", ""},
		"the provider's subject":           {when("Allow", "StringEquals", issuer+":sub", "system:serviceaccount:shop:app"), never, ""},
		"another subject":                  {when("Allow", "StringEquals", issuer+":sub", "system:serviceaccount:shop:other"), never, never},
		"another cluster's provider":       {when("Allow", "StringEquals", issuer+"34:aud", "sts.amazonaws.com"), never, never},
		"a Deny of all that is allowed":    {"{" + send + `}, {effect: Deny, actions: ["SQS:*"], resources: ["*"]}`, never, never},
		"a Deny of all else":               {"{" + send + `}, {effect: Deny, not_actions: ["s3:*"], resources: ["*"]}`, never, never},
		"a Deny of a part":                 {`{actions: ["sqs:*"], resources: ["*"]}, {effect: Deny, ` + send + "}", "", ""},
		"a Deny of some requests":          {"{" + send + "}," + when("Deny", "Bool", "aws:SecureTransport", "false"), "", ""},
		"objects by the bucket's ARN":      {reads(`"arn:aws:s3:::data"`), never, never},
		"objects by a wildcard":            {reads(`"arn:aws:s3:::data*"`), "", ""},
		"a list of objects":                {`{actions: ["s3:ListBucket"], resources: ["arn:aws:s3:::data/*"]}`, never, never},
	} {
		t.Run(name, func(t *testing.T) {
			statements := *bt.Parse[[]Statement](t, "["+c.statements+"]")
			for byIRSA, want := range map[bool]string{false: c.podIdentity, true: c.irsa} {
				users := RoleUsers{ByPodIdentity: !byIRSA, ByIRSA: byIRSA, Namespace: "shop", ServiceAccount: "app", Tags: tagset.Tags{"Team": "shop"}}
				findings := CheckStatementEffects(in, "statements", statements, users)
				var codes []string
				for _, finding := range findings {
					codes = append(codes, finding.Code)
				}
				if strings.Join(codes, " ") != want {
					t.Errorf("by IRSA %t: got %v, want %q", byIRSA, findings, want)
				}
			}
		})
	}
}
