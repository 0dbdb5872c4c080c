package karpenter

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

func TestWhatAWSCouldNeverHoldIsRefused(t *testing.T) {
	type object = map[string]any
	long := "arn:aws:s3:::" + strings.Repeat("x", 1900)
	statements := func(count int, field string, resources int) []object {
		return slices.Repeat([]object{{"actions": []string{"s3:GetObject"}, field: slices.Repeat([]string{long}, resources)}}, count)
	}
	trust := func(sid string, count int) []string {
		statement := policydoc.Statement{Sid: sid, Effect: policydoc.Allow, Principal: policydoc.Principals{"AWS": {long}}, Action: policydoc.Values{"sts:AssumeRole"}}
		return slices.Repeat([]string{policydoc.New(statement).JSON()}, count)
	}
	queue := func(principals int) object {
		return object{"A": object{"actions": []string{"sqs:SendMessage"}, "principals": []object{{"type": "AWS", "identifiers": slices.Repeat([]string{long}, principals)}}}}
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
		"trust that is replaced":   {spec: object{sourceTrustField: slices.Concat(trust("A", 9), trust(podIdentitySid, 1), trust("", 3)), overrideTrustField: trust("A", 9)}},
		"a large queue policy":     {spec: object{"queue_policy_statements": queue(4)}},
		"too large a queue policy": {object{"queue_policy_statements": queue(5)}, "/queue_policy_statements", "8192"},
	} {
		raw, _ := json.Marshal(c.spec)
		faults := Kind{}.Validate(raw)
		if c.pointer == "" && len(faults) > 0 || c.pointer != "" && (len(faults) != 1 || faults[0].Pointer != c.pointer || !strings.Contains(faults[0].Detail, c.limit)) {
			t.Errorf("%s: got %v", name, faults)
		}
	}
}

func TestTrustIsMergedBySid(t *testing.T) {
	named := func(sid, action string) policydoc.Statement {
		return policydoc.Statement{Sid: sid, Action: policydoc.Values{action}}
	}
	merged := mergeTrust(
		[]policydoc.Statement{named("A", "replaced"), named("", "1"), named(podIdentitySid, "replaced"), named("A", "2"), named("B", "replaced"), named("", "3")},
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
