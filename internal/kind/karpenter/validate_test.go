package karpenter

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
)

func TestWhatAWSCouldNeverHoldIsRefused(t *testing.T) {
	type object = map[string]any
	long := "arn:aws:s3:::" + strings.Repeat("x", 1900)
	statements := func(count int, field string, resources int) []object {
		return slices.Repeat([]object{{"actions": []string{"s3:GetObject"}, field: slices.Repeat([]string{long}, resources)}}, count)
	}
	trust := func(sid string, count int) []string {
		statement := policydoc.Statement{
			Sid: sid, Effect: policydoc.Allow, Principal: policydoc.Principals{"AWS": {long}}, Action: policydoc.Values{"sts:AssumeRole"},
		}
		return slices.Repeat([]string{policydoc.New(statement).JSON()}, count)
	}
	queue := func(principals int) object {
		return object{
			"A": object{
				"actions": []string{"sqs:SendMessage"}, "principals": []object{{"type": "AWS", "identifiers": slices.Repeat([]string{long}, principals)}},
			},
		}
	}
	const field, inline = "iam_policy_statements", "enable_inline_policy"
	for name, c := range map[string]struct {
		spec           object
		pointer, limit string
	}{
		"25 policies":              {spec: object{field: statements(25, "resources", 3)}},
		"26 policies":              {object{field: statements(26, "resources", 3)}, "/" + field, "25 managed policies of 6144"},
		"an indivisible statement": {object{field: append(statements(1, "resources", 4), statements(1, "not_resources", 4)...)}, "/" + field + "/1", "6144"},
		"the same inline":          {spec: object{field: statements(1, "not_resources", 4), inline: true}},
		"too much inline":          {object{field: statements(2, "resources", 3), inline: true}, "/" + field, "10240"},
		"a raised trust":           {spec: object{sourceTrustField: trust("", 4)}},
		"too many sources":         {object{sourceTrustField: trust("", 4), overrideTrustField: trust("", 1)}, "/" + sourceTrustField, "8192"},
		"too many overrides":       {object{sourceTrustField: trust("", 1), overrideTrustField: trust("", 4)}, "/" + overrideTrustField, "8192"},
		"trust that is replaced": {
			spec: object{sourceTrustField: slices.Concat(trust("A", 9), trust(podIdentitySid, 1), trust("", 3)), overrideTrustField: trust("A", 9)},
		},
		"a large queue policy":     {spec: object{"queue_policy_statements": queue(4)}},
		"too large a queue policy": {object{"queue_policy_statements": queue(5)}, "/queue_policy_statements", "8192"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, asJSON(c.spec), c.pointer, c.limit) })
	}
}

// wantError wants a spec to have just one error, or none if the pointer is empty.
func wantError(t *testing.T, spec, pointer, detail string) {
	t.Helper()
	errs := Kind{}.Validate(json.RawMessage(spec))
	if pointer == "" && len(errs) > 0 || pointer != "" && (len(errs) != 1 || errs[0].Pointer != pointer || !strings.Contains(errs[0].Detail, detail)) {
		t.Errorf("got %v, want %s: %s", errs, pointer, detail)
	}
}

func TestValidate(t *testing.T) {
	const document = "/" + sourceTrustField + "/0"
	trust := func(text string) string { return sourceTrustField + ": [" + asJSON(text) + "]" }
	for name, c := range map[string]struct{ spec, pointer, detail string }{
		"a version that never was": {`karpenter_version: "0.50"`, "/karpenter_version", "from 0.33 to 0.37"},
		"a contradiction":          {`{karpenter_version: "1.6", enable_v1_permissions: false}`, "/enable_v1_permissions", "contradicts"},
		"nothing to trust":         {`enable_pod_identity: false`, "/enable_pod_identity", "enable_irsa"},
		"no node role":             {`create_node_iam_role: false`, "/node_iam_role_arn", "is required"},
		"a reserved path":          {`iam_role_path: /aws-service-role/`, "/iam_role_path", "AWS keeps"},
		"one name for two rules":   {`rule_names: {health_event: a, spot_interrupt: a}`, "/rule_names", "one name"},
		"too old to install":       {`{karpenter_version: "0.36", install: {}}`, "/karpenter_version", "0.37 or later"},
		"an AMI release before v1": {`{karpenter_version: "0.37", install: {ami_alias: al2@v1}}`, "/install/ami_alias", "only from Karpenter 1.0"},
		"Windows as Linux":         {`install: {ami_alias: windows2022@latest}`, "/install/ami_alias", "EC2_WINDOWS"},
		"a queue for nobody":       {`queue_policy_statements: {A: {actions: ["sqs:*"]}}`, "/queue_policy_statements/A/principals", "either"},
		"trust that is cut off":    {trust(`{"Statement": [`), document, "is not a policy document"},
		"trust with a typo": {
			trust(`{"Statement": {"Effect": "Allow", "Principal": "*", "Action": "sts:*", "Condtion": {}}}`), document, `unknown field "Condtion"`,
		},
		"trust in nobody": {trust(`{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole"}]}`), document, "statement 1 needs a Principal"},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, string(kt.Must(yaml.YAMLToJSON([]byte(c.spec)))(t)), c.pointer, c.detail)
		})
	}
}

func TestTrustIsMergedBySid(t *testing.T) {
	named := func(sid, action string) policydoc.Statement {
		return policydoc.Statement{Sid: sid, Action: policydoc.Values{action}}
	}
	merged := mergeTrust(
		[]policydoc.Statement{
			named("A", "replaced"), named("", "1"), named(podIdentitySid, "replaced"), named("A", "2"), named("B", "replaced"), named("", "3"),
		},
		map[string]policydoc.Statement{podIdentitySid: named("", "4"), irsaSid: named("", "replaced")},
		[]policydoc.Statement{named("B", "replaced"), named(irsaSid, "5"), named("B", "6")})
	var got string
	for _, statement := range merged.Statement {
		got += fmt.Sprint(statement.Action)
	}
	if want := "[1][2][3][4][5][6]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
