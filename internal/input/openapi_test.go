package input

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOperations(t *testing.T) {
	for route, want := range map[string]Operation{
		"GET /healthz":                  {Public: true, Query: map[string]Schema{}},
		"POST /v1/requests":             {Body: "NewRequest", Query: map[string]Schema{}},
		"POST /v1/requests/{id}/cancel": {Body: "Comment", Query: map[string]Schema{}},
		"GET /v1/rollouts":              {Query: map[string]Schema{"state": "RolloutState", "kind": "Kind", "page_size": "", "page_token": ""}},
		"DELETE /v1/requests":           {},
		"GET /v1/nothing":               {},
	} {
		t.Run(route, func(t *testing.T) {
			method, template, _ := strings.Cut(route, " ")
			if diff := cmp.Diff(want, OperationAt(method, template)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPropertiesKeepTheirOrder(t *testing.T) {
	want := []string{"cluster", "kind", "name", "action", "adopt", "spec", "reason"}
	if got := PropertyNames(Schema("NewRequest").Describe()); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStandaloneSchemaRefersToNothingOutside(t *testing.T) {
	schema := Schema("NodePoolSpec").Standalone()
	for _, internal := range []string{schemasPrefix, AllowEmptyExtension, freeTextExtension} {
		if strings.Contains(string(schema), internal) {
			t.Errorf("it has %s", internal)
		}
	}
	errs, err := ValidateAgainst(schema, map[string]any{"node_group": "w", "disk": map[string]any{"iops": 1.0}})
	if diff := cmp.Diff(Errors{{"/disk/iops", "must be at least 3000"}}, errs); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestExtensionsSayWhatIsTrimmedAndWhatMayBeEmpty(t *testing.T) {
	for name, c := range map[string]struct {
		schema      Schema
		given, want string
	}{
		"a comment keeps its spaces":     {"Comment", `{"comment": " a "}`, `{"comment":" a "}`},
		"an empty comment is unset":      {"Comment", `{"comment": ""}`, `{}`},
		"a description keeps its spaces": {"KarpenterSpec", `{"node_iam_role_description": " "}`, `{"node_iam_role_description":" "}`},
		"empty replaces a default text":  {"KarpenterSpec", `{"iam_role_description": ""}`, `{"iam_role_description":""}`},
		"empty keeps any other default":  {"KarpenterSpec", `{"iam_role_name": ""}`, `{}`},
		"a new cluster clears nothing":   {"AccountAccess", `{"role_arn": ""}`, `{}`},
		"a condition's values": {
			"PolicyCondition", `{"test": " Bool", "variable": "a:b ", "values": [" c "]}`, `{"test":"Bool","values":[" c "],"variable":"a:b"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			value := must(Parse([]byte(c.given)))
			errs := c.schema.Validate(value)
			if got := must(json.Marshal(value)); errs != nil || string(got) != c.want {
				t.Errorf("got %s, %v", got, errs)
			}
		})
	}
}

func TestFillTakesTheDefaultsOfWhatIsUnset(t *testing.T) {
	var got struct {
		Namespace string
		Probe     bool
		Create    bool
	}
	Schema("KarpenterSpec").Fill([]byte(`{"create": false}`), &got)
	if got.Namespace != "kube-system" || !got.Probe || got.Create {
		t.Errorf("got %+v", got)
	}
}
