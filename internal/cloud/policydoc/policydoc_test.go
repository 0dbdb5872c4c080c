package policydoc

import (
	"flag"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func parse(t *testing.T, text string) Document {
	t.Helper()
	document, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestCanonicalIgnoresOnlyWhatAWSRewrites(t *testing.T) {
	const ours = `{"Version":"2012-10-17","Statement":[
		{"Effect":"Allow","Principal":{"AWS":["123456789012"]},"Action":["b:B","a:A"],"Condition":{"Bool":{"aws:SecureTransport":["true"]}}},
		{"Effect":"Deny","Principal":{"AWS":"*"},"Action":"c:C"}]}`
	const rewritten = `{"Statement":[
		{"Action":["c:C"],"Principal":"*","Effect":"Deny"},
		{"Condition":{"Bool":{"aws:SecureTransport":true}},"Action":["a:A","b:B","a:A"],"Principal":{"AWS":"arn:aws:iam::123456789012:root"},"Effect":"Allow"}],"Version":"2012-10-17"}`
	want := parse(t, ours).Canonical()
	if got := parse(t, rewritten).Canonical(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for old, changed := range map[string]string{`"Deny"`: `"Allow"`, `"true"`: `"false"`, `"Action":"c:C"`: `"NotAction":"c:C"`,
		"123456789012": "210987654321"} {
		if parse(t, strings.Replace(ours, old, changed, 1)).Canonical() == want {
			t.Errorf("%s in place of %s makes no difference", changed, old)
		}
	}
}

func TestParseEncodedKeepsAPlusSign(t *testing.T) {
	document, err := ParseEncoded(url.PathEscape(`{"Statement":{"Effect":"Allow","Resource":"a+b c"}}`))
	if err != nil || document.Statement[0].Resource[0] != "a+b c" {
		t.Errorf("got %+v, %v", document, err)
	}
}

func TestSplitFitsAndGrantsTheSame(t *testing.T) {
	names := func(r *rapid.T, prefix string, most int) (values Values) {
		padding := strings.Repeat("x", rapid.IntRange(0, 150).Draw(r, "padding"))
		for i := range rapid.IntRange(1, most).Draw(r, "count") {
			values = append(values, fmt.Sprint(prefix, padding, i))
		}
		return values
	}
	var splits int
	rapid.Check(t, func(r *rapid.T) {
		var statements []Statement
		for i := range rapid.IntRange(1, 4).Draw(r, "statements") {
			statements = append(statements, Statement{
				Sid: fmt.Sprint("S", i), Effect: rapid.SampledFrom([]string{Allow, Deny}).Draw(r, "effect"),
				Action: names(r, "s3:", 12), Resource: names(r, "arn:aws:s3:::", 80),
			})
		}
		parts, err := Split(statements)
		if err != nil {
			r.Fatal(err)
		}
		splits += len(parts) - 1
		if slices.ContainsFunc(parts, func(part Document) bool { return part.Size() > MaxManagedSize }) {
			r.Error("a part is too large")
		}
		whole := []Document{New(statements...)}
		if gained, lost := GrantsOnlyIn(parts, whole), GrantsOnlyIn(whole, parts); len(gained)+len(lost) > 0 {
			r.Errorf("gained %v, lost %v", gained, lost)
		}
	})
	if splits == 0 {
		t.Error("nothing was large enough to split")
	}
}

func TestSplitFillsARoleToTheLastCharacter(t *testing.T) {
	small := Statement{Effect: Allow, Action: Values{"s3:GetObject"}, Resource: Values{"é"}}
	filling := small
	filling.Resource = Values{strings.Repeat("é", 1+MaxManagedSize-New(small, small).Size())}
	full := slices.Repeat([]Statement{filling, small}, MaxRaisedAttachments)
	if parts, err := Split(full); err != nil || len(parts) != MaxRaisedAttachments || parts[0].Size() != MaxManagedSize {
		t.Errorf("got %d parts, %v", len(parts), err)
	}
	full[len(full)-1].Resource = Values{"éé"}
	if parts, err := Split(full); err == nil {
		t.Errorf("one character more gives %d parts", len(parts))
	}
}

func TestSplitGivesUpEarly(t *testing.T) {
	// The condition leaves room for few of the 20,000 pairs in each part.
	statements := wideStatements(1)
	statements[0].Condition.Add("StringEquals", "aws:SourceVpc", strings.Repeat("x", 5950))
	if allocations := testing.AllocsPerRun(1, func() {
		if parts, err := Split(statements); err == nil {
			t.Errorf("got %d parts", len(parts))
		}
	}); allocations > 20_000 {
		t.Errorf("it allocates %v times", allocations)
	}
}

func TestSplitNeverDividesANotList(t *testing.T) {
	// Two halves of a NotResource would each allow what the other excludes.
	excluded := slices.Repeat(Values{"arn:aws:s3:::" + strings.Repeat("x", 100)}, 70)
	if parts, err := Split([]Statement{{Effect: Allow, Action: Values{"s3:GetObject"}, NotResource: excluded}}); err == nil {
		t.Errorf("got %d parts", len(parts))
	}
}

func TestGrantsOnlyInSeesPastGroupingAndCase(t *testing.T) {
	before := parse(t, `{"Statement":[{"Effect":"Allow","Action":"s3:getobject","Resource":["a","b"]},{"Effect":"Allow","Action":"kms:Decrypt","Resource":"*","Condition":{"Bool":{"k":"true"}}}]}`)
	after := parse(t, `{"Statement":[{"Effect":"Allow","Action":["s3:GetObject","s3:PutObject"],"Resource":"a"},{"Effect":"Allow","Action":"s3:GetObject","Resource":"b"},
		{"Effect":"Allow","Action":"kms:Decrypt","Resource":"*"},{"Effect":"Allow","NotAction":"iam:*","Resource":"c"}]}`)
	want := []Grant{
		{Allow, []string{"everything except iam:*"}, []string{"c"}, []string{}, Clauses{NotActions: []string{"iam:*"}}},
		{Allow, []string{"kms:Decrypt"}, []string{"*"}, []string{}, Clauses{}},
		{Allow, []string{"s3:PutObject"}, []string{"a"}, []string{}, Clauses{}},
	}
	if diff := cmp.Diff(want, GrantsOnlyIn([]Document{after}, []Document{before})); diff != "" {
		t.Error(diff)
	}
}

func TestAdmits(t *testing.T) {
	policy := parse(t, `{"Statement":[{"Effect":"Allow","Principal":{"Service":["a","b"]},"Action":"kms:Generate*"},{"Effect":"Deny","Principal":{"Service":"b"},"Action":"*"}]}`)
	got := []bool{
		policy.Admits("a", "kms:GenerateDataKey"), policy.Admits("a", "kms:Decrypt"), policy.Admits("b", "kms:GenerateDataKey"),
		policy.Admits("c", "kms:GenerateDataKey"),
	}
	if diff := cmp.Diff([]bool{true, false, false, false}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnAllowForOtherServicesIsLeftOut(t *testing.T) {
	for condition, stays := range map[string]bool{
		`{"StringEquals": {"kms:ViaService": "ec2.us-west-2.amazonaws.com"}}`:    false,
		`{"StringEquals": {"kms:viaservice": "sqs.eu-west-1.amazonaws.com"}}`:    false,
		`{"StringLike": {"kms:ViaService": ["ec2.*", "sqs.*.amazonaws.com"]}}`:   true,
		`{"StringNotEquals": {"kms:ViaService": "ec2.us-west-2.amazonaws.com"}}`: true,
		`{"StringEquals": {"kms:CallerAccount": "111122223333"}}`:                true,
	} {
		policy := parse(t, `{"Statement": {"Effect": "Allow", "Principal": "*", "Action": "kms:*", "Condition": `+condition+`}}`)
		if got := policy.ViaService("sqs", "us-west-2").Admits("a", "kms:Decrypt"); got != stays {
			t.Errorf("under %s it admits: %t", condition, got)
		}
	}
}

func TestRestrictionsCountAsLosses(t *testing.T) {
	deny := func(action string) Document {
		return New(Statement{Effect: Deny, Action: Values{action}, Resource: Values{"*"}})
	}
	pods := Statement{Effect: Allow, Principal: Principals{"Service": {"pods.eks.amazonaws.com"}}, Action: Values{"sts:AssumeRole"}}
	limited, never := pods, pods
	limited.Condition.Add("StringEquals", "aws:SourceAccount", "123456789012")
	never.Effect = Deny
	denyAll := func(operator, key string) Document {
		return New(Statement{Effect: Deny, Principal: Principals{"AWS": {"*"}}, Action: Values{"sqs:*"}, Condition: Conditions{operator: {key: {"false"}}}})
	}
	tls := denyAll("Bool", "aws:SecureTransport")
	for name, c := range map[string]struct{ got, want int }{
		"a Deny that goes":        {len(deny("s3:*").LostTo(NewIndex())), 1},
		"a Deny that narrows":     {len(deny("s3:*").LostTo(NewIndex(deny("s3:Get*")))), 1},
		"a Deny that widens":      {len(deny("s3:Get*").LostTo(NewIndex(deny("s3:*")))), 0},
		"a condition that goes":   {len(New(limited).LimitsLostTo(New(pods))), 1},
		"a condition that stays":  {len(New(limited).LimitsLostTo(New(limited))), 0},
		"one that limits nothing": {len(New(limited, pods).LimitsLostTo(New(pods))), 0},
		"a Deny in a trust":       {len(New(pods, never).LimitsLostTo(New(pods))), 1},
		"a queue's own Deny":      {len(denyAll("Bool", "aws:ViaAWSService").DenialsLostTo(tls)), 1},
		"TLS, spelled otherwise":  {len(denyAll("StringEquals", "aws:SecureTransport").DenialsLostTo(tls)), 0},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d losses, want %d", name, c.got, c.want)
		}
	}
}

func TestABoundaryCutsOnlyWhatItAllowsNowhere(t *testing.T) {
	everywhere := Values{"*"}
	boundary := New(
		Statement{Effect: Allow, Action: Values{"s3:Get*", "sqs:*", "kms:*"}, Resource: Values{"arn:aws:*:*:*:team-*"}},
		Statement{Effect: Deny, Action: Values{"kms:*", "sqs:DeleteQueue"}, Resource: everywhere},
		Statement{Effect: Deny, Action: Values{"s3:GetObject"}, Resource: Values{"arn:aws:s3:::state/*"}},
	)
	policy := New(
		Statement{
			Effect: Allow, Action: Values{"*", "s3:*", "S3:getobject", "s3:Put*", "sqs:*", "sqs:DeleteQueue", "kms:De*", "ses:SendEmail"}, Resource: everywhere,
		},
		Statement{Effect: Deny, Action: Values{"iam:*"}, Resource: everywhere},
	)
	if cut, want := policy.ActionsCutBy(NewIndex(boundary)), []string{"kms:De*", "s3:Put*", "ses:SendEmail", "sqs:DeleteQueue"}; !slices.Equal(cut, want) {
		t.Errorf("got %v, want %v", cut, want)
	}
}
