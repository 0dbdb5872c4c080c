package form

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	value, err := input.ParseFile([]byte(text))
	if err != nil {
		t.Fatalf("parsing %s: %v", text, err)
	}
	return value.(map[string]any)
}

// sent is what a browser sends for a form as it stands.
func sent(f *Form) url.Values {
	values := url.Values{}
	for _, field := range f.All() {
		values.Set(field.Name, strings.ReplaceAll(field.Typed, "\n", "\r\n"))
		values.Set(field.ExactName(), field.Exact)
		if field.Empty {
			values.Set(field.EmptyName(), On)
		}
	}
	return values
}

func TestEveryKindHasAFormWithCommonFieldsFirst(t *testing.T) {
	for _, kind := range Kinds() {
		described, fields := all.Describe(kind).Spec.Describe(), OfRequest(kind).Field("spec").Fields
		common, _ := described.Extensions[input.CommonExtension].([]any)
		if len(common) == 0 || len(fields) != len(described.Properties) {
			t.Fatalf("%s has %d fields, and the common ones %v", kind, len(fields), common)
		}
		for i, key := range common {
			if fields[i].Key != key || !fields[i].Common {
				t.Errorf("field %d of %s is %s, want the common field %s", i, kind, fields[i].Key, key)
			}
		}
	}
}

func TestReadingWhatWasTyped(t *testing.T) {
	for _, c := range []struct{ name, kind, typed, want string }{
		{"nothing typed sets nothing", "karpenter", "", `{}`},
		{"false is not unset", "karpenter", "spec.create=false&spec.enable_irsa=", `{create: false}`},
		{"a version stays text", "karpenter", "spec.karpenter_version=+1.10+", `{karpenter_version: "1.10"}`},
		{"a map of objects", "karpenter", "spec.queue_policy_statements=audit:%0A++effect:+Deny", `{queue_policy_statements: {audit: {effect: Deny}}}`},
		{"a list of documents", "karpenter", "spec.iam_role_source_assume_policy_documents=-+|-%0A++{%0A++}",
			`{iam_role_source_assume_policy_documents: ["{\n}"]}`},
		{"a group that is on", "karpenter", "spec.install=on", `{install: {}}`},
		{"a group that is off", "karpenter", "spec.install.cpu_limit=x", `{}`},
		{"a group within one that has no switch", "adot", "spec.collectors.traces=on", `{collectors: {traces: {}}}`},
		{"an empty string", "node-pool", "spec.image_id:empty=on&spec.min_size=0", `{image_id: "", min_size: 0}`},
		{"user data", "node-pool", "spec.user_data=%0D%0A+a%09%0D%0A", `{user_data: "\n a\t\n"}`},
		{"edited user data", "node-pool", `spec.user_data=b&spec.user_data:exact="a\r\n"`, `{user_data: b}`},
		{"lines and pairs", "node-pool", "spec.alarms=a+b%0D%0A%0D%0A+7&spec.tags=k+=+a=b%0Ae=", `{alarms: [a b, "7"], tags: {k: a=b, e: ""}}`},
	} {
		values, _ := url.ParseQuery(c.typed)
		body, errs := OfRequest(c.kind).Fill(values).Body()
		if diff := cmp.Diff(parse(t, "spec: "+c.want), body); diff != "" || errs != nil {
			t.Errorf("%s: %v\n%s", c.name, errs, diff)
		}
	}
}

func TestAwkwardValuesSurviveTheFormAndTheYAML(t *testing.T) {
	for _, text := range []string{
		"", " ", "1.30", "no", "null", "~", "2026-01-01", "0x1f", "<<", "a=b", "[x", "{x", "# x", "- x", "a: b", " a ", "\n", "\na", "\ta\n b\n\n",
		"a\r\nb\r", "\u0085", "\u2028", "\ufeffa", "é😀", `"'\`,
	} {
		body := map[string]any{"spec": map[string]any{
			"user_data": text, "alarms": []any{text, "b"}, "remove_labels": []any{}, "labels": map[string]any{text: text}, "tags": map[string]any{},
			"taints": []any{map[string]any{text: text}}, "disk": map[string]any{}, "max_size": 1e7,
		}}
		again, errs := OfRequest("node-pool").Fill(sent(OfRequest("node-pool").Show(body))).Body()
		if diff := cmp.Diff(body, again); diff != "" || errs != nil {
			t.Errorf("%q through the form: %v\n%s", text, errs, diff)
		}
		if diff := cmp.Diff(body, parse(t, input.AsYAML(body))); diff != "" {
			t.Errorf("%q through YAML:\n%s", text, diff)
		}
	}
}

func TestErrorsStandBesideTheirFields(t *testing.T) {
	f := OfRequest("node-pool").Fill(url.Values{
		"spec.min_size": {"two"}, "spec.tags": {"a=1\nb"}, "spec.labels": {"a=1\na=2"}, "spec.taints": {"- [x"}, "spec.user_data": {"\x00"},
		"spec.waivers": {strings.Repeat("[", 63) + strings.Repeat("]", 63)},
	})
	_, errs := f.Body()
	errs.Add("/spec/alarms/1", "is odd")
	errs.Add("/cluster", "is required")
	f.SetErrors(errs)
	for name, want := range map[string]string{
		"min_size": "whole number", "tags": "line 2", "labels": "repeats", "taints": "not usable YAML",
		"user_data": "NUL", "waivers": "nested", "alarms": "item 2: is odd",
	} {
		if got := f.Field("spec." + name).Errors; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s has the errors %q, want %q", name, got, want)
		}
	}
	if !slices.Contains(f.Problems, Problem{Detail: "cluster is required"}) {
		t.Errorf("the summary lacks the error that has no field: %v", f.Problems)
	}
}
