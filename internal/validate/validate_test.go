package validate

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"

	"github.com/fitout-eks/fitout/internal/input"
)

const (
	poolYAML = "cluster: orders\nkind: node-pool\nspec:\n  node_group: workers\n  user_data: |\n    é\n     b\n"
	poolJSON = `{"cluster":"orders","kind":"node-pool","spec":{"node_group":"workers","user_data":"é\n b\n"}}`
	readOnly = "arn:aws:iam::aws:policy/ReadOnlyAccess"
)

func requestOf(kind, spec string) string {
	return `{"cluster":"orders","kind":"` + kind + `","spec":{` + spec + `}}`
}

func karpenterWith(spec string) string { return requestOf("karpenter", spec) }

func poolWith(spec string) string { return requestOf("node-pool", spec) }

func inUTF16(text string, order unicode.Endianness) string {
	wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

// forms holds requests as people write them, each with the body that it must come to, byte for byte.
var forms = map[string]struct{ written, clean string }{
	"a byte-order mark":  {"\ufeff" + poolYAML, poolJSON},
	"a mark before JSON": {"\ufeff" + poolJSON, poolJSON},
	"UTF-16LE":           {inUTF16(poolYAML, unicode.LittleEndian), poolJSON},
	"UTF-16BE":           {inUTF16(poolJSON, unicode.BigEndian), poolJSON},
	"CRLF":               {strings.ReplaceAll(poolYAML, "\n", "\r\n"), poolJSON},
	"empty documents":    {"---\n# Nothing\n---\n" + poolYAML + "---\n", poolJSON},
	"anchors and merges": {
		karpenterWith(`tags: &a {a: x, b: x}, iam_role_tags: &b {b: y, c: y}, node_iam_role_tags: {a: z, <<: [*a, *b]}`),
		karpenterWith(`"iam_role_tags":{"b":"y","c":"y"},"node_iam_role_tags":{"a":"z","b":"x","c":"y"},"tags":{"a":"x","b":"x"}`),
	},
	"one anchor as two types": {
		poolWith(`node_group: w, max_size: &n 10, tags: {size: *n}`),
		poolWith(`"max_size":10,"node_group":"w","tags":{"size":"10"}`),
	},
	"letter case": {
		`{cluster: orders, kind: Node-Pool, action: APPLY, spec: {node_group: W, capacity_type: spot, taints: [{key: k, effect: noschedule}]}}`,
		`{"action":"apply","cluster":"orders","kind":"node-pool",` +
			`"spec":{"capacity_type":"SPOT","node_group":"W","taints":[{"effect":"NoSchedule","key":"k"}]}}`,
	},
	"spaces around identifiers": {
		`{"cluster": " orders\n", "kind": "karpenter ", "spec": {"iam_role_policies": {" a": "\u00a0` + readOnly + `\u200b"},
			"iam_policy_statements": [{"actions": [" s3:GetObject"], "resources": ["arn:aws:s3:::b/* "]}]}}`,
		karpenterWith(`"iam_policy_statements":[{"actions":["s3:GetObject"],"resources":["arn:aws:s3:::b/*"]}],"iam_role_policies":{"a":"` + readOnly + `"}`),
	},
	"spaces in free text": {
		`{cluster: orders, kind: node-pool, reason: " a ", spec: {node_group: w, user_data: " b\r\n", tags: {c: " d "}}}`,
		`{"cluster":"orders","kind":"node-pool","reason":" a ","spec":{"node_group":"w","tags":{"c":" d "},"user_data":" b\r\n"}}`,
	},
	"strings from a form": {
		karpenterWith(`"enable_irsa": "true", "create_access_entry": " False", "iam_role_max_session_duration": "7200", "install": {"cpu_limit": 1e3}`),
		karpenterWith(`"create_access_entry":false,"enable_irsa":true,"iam_role_max_session_duration":7200,"install":{"cpu_limit":1000}`),
	},
	"unset fields": {
		`{"cluster": "orders", "kind": "karpenter", "name": "", "action": null, "reason": "", "spec": {"enable_irsa": "", "namespace": " ", "install": "",
			"subnet_ids": "", "iam_role_max_session_duration": "", "node_iam_role_arn": "", "access_entry_type": "", "tags": null}}`,
		karpenterWith(``),
	},
	"an unset spec": {`{"cluster": "orders", "kind": "karpenter", "spec": ""}`, karpenterWith(``)},
	"empty strings with a meaning": {
		poolWith(`node_group: w, image_id: "", user_data: "", soak: "", labels: {a: "", b: null}`),
		poolWith(`"image_id":"","labels":{"a":""},"node_group":"w","user_data":""`),
	},
	"an empty string over a default": {karpenterWith(`rule_name_prefix: ""`), karpenterWith(`"rule_name_prefix":""`)},
	"1.30 in YAML": {
		poolWith(`node_group: w, kubernetes_version: 1.30, soak: 0`), poolWith(`"kubernetes_version":"1.30","node_group":"w","soak":"0"`),
	},
	"1.10 in JSON": {karpenterWith(`"karpenter_version": 1.10`), karpenterWith(`"karpenter_version":"1.10"`)},
	"account ids": {
		karpenterWith(`tags: {a: 012345678901, b: 000000000017, c: 123456789012}, iam_policy_statements: [{actions: ["s3:*"], resources: ["*"],
			conditions: [{test: StringEquals, variable: "aws:SourceAccount", values: [012345670123]}]}]`),
		karpenterWith(`"iam_policy_statements":[{"actions":["s3:*"],` +
			`"conditions":[{"test":"StringEquals","values":["012345670123"],"variable":"aws:SourceAccount"}],` +
			`"resources":["*"]}],"tags":{"a":"012345678901","b":"000000000017","c":"123456789012"}`),
	},
	"the traps of YAML 1.1": {
		karpenterWith(`enable_irsa: yes, create_access_entry: Off,
			tags: {on: NO, a: 0755, b: 2026-03-01, c: 09:00, d: True, e: 1e3, f: 0x1F, g: 1_000, h: 12345678901234567890}`),
		karpenterWith(`"create_access_entry":false,"enable_irsa":true,` +
			`"tags":{"a":"0755","b":"2026-03-01","c":"09:00","d":"True","e":"1e3","f":"0x1F","g":"1_000","h":"12345678901234567890","on":"NO"}`),
	},
	"chart values": {
		karpenterWith(`install: {values: {a: 1.10, b: "2", c: no, d: "no", e: 0644, f: 012345670123, g: "", h: null, i: [" x "]}}`),
		karpenterWith(`"install":{"values":{"a":1.1,"b":"2","c":false,"d":"no","e":420,"f":"012345670123","g":"","h":null,"i":[" x "]}}`),
	},
}

func validated(t *testing.T, body any, validate func(any) input.Errors) string {
	t.Helper()
	if errs := validate(body); errs != nil {
		t.Fatal(errs)
	}
	text, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func read(t *testing.T, text string) input.Document {
	t.Helper()
	document, err := input.ReadDocument([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestEveryFormOfARequestGivesTheCleanBody(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{form.written, form.clean} {
				if got := validated(t, read(t, text).Value, Request); got != form.clean {
					t.Errorf("got  %s\nwant %s", got, form.clean)
				}
			}
			batch := map[string]any{"preview": "true", "source": "", "requests": []any{read(t, form.written).Value}}
			if got, want := validated(t, batch, Batch), `{"preview":true,"requests":[`+form.clean+`]}`; got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestWhatIsAmbiguousIsRefusedWithItsLineAndField(t *testing.T) {
	for field, want := range map[string]string{
		`tags: {Team: a, "Team ": b}`:               "/spec/tags/Team : is given twice",
		`instance_types: [m7i.large, " m7i.large"]`: "/spec/instance_types: ",
		`max_size: 010`:                             "/spec/max_size: starts with a zero",
		`max_size: "010"`:                           "/spec/max_size: starts with a zero",
		`max_size: "1,000"`:                         "/spec/max_size: must be of type integer",
		`max_size: "1.5"`:                           "/spec/max_size: must be of type integer",
		`force_evictions: 1`:                        "/spec/force_evictions: must be of type boolean",
		`kubernetes_version: 1.3`:                   "/spec/kubernetes_version: must be a version",
		`subnet_ids: [""]`:                          "/spec/subnet_ids/0: must be the id",
		`colour: 1.10`:                              "/spec/colour: unknown field",
	} {
		document := read(t, poolYAML+"  "+field)
		if err := Request(document.Value).ByLine(document); err == nil || !strings.HasPrefix(err.Error(), "line 8: "+want) {
			t.Errorf("%s: got %v, want %q", field, err, want)
		}
	}
}

func detailsOf(errs input.Errors) map[string]string {
	return lo.SliceToMap(errs, func(bad input.FieldError) (string, string) { return bad.Pointer, bad.Detail })
}

func TestEveryBadFieldIsReportedAtOnce(t *testing.T) {
	const rollout = `kind: karpenter, selector: {names: ["*"]}, `
	for name, c := range map[string]struct {
		schema input.Schema
		body   string
		// want has a part of the detail of each error, by its pointer.
		want map[string]string
	}{
		"a request with many": {RequestSchema, `{"clustr": "orders", "kind": "karpenter", "action": "delete", "spec": {
			"enable_irsaa": true, "karpenter_version": 1, "iam_role_name": "no spaces", "iam_role_description": "a — b",
			"iam_role_max_session_duration": 60, "create_node_iam_role": false, "tags": {"aws:x": "y", "fitout:cluster": "z", "a/b": "c,d"},
			"iam_policy_statements": [{"actions": ["s3:GetObject"], "resource": ["*"]}]}}`, map[string]string{
			"/cluster": "is required", "/clustr": `did you mean "cluster"?`, "/action": "one of apply, remove",
			"/spec/enable_irsaa": `did you mean "enable_irsa"?`, "/spec/karpenter_version": "a version", "/spec/iam_role_name": "letters, digits",
			"/spec/iam_role_description": "Latin-1", "/spec/iam_role_max_session_duration": "at least 3600",
			"/spec/node_iam_role_arn": "create_node_iam_role is false",
			"/spec/tags/aws:x":        "AWS keeps", "/spec/tags/fitout:cluster": "Fitout keeps", "/spec/tags/a~1b": "no comma",
			"/spec/iam_policy_statements/0/resource":  `did you mean "resources"?`,
			"/spec/iam_policy_statements/0/resources": "either resources or not_resources",
		}},
		"null for a request":            {RequestSchema, `null`, map[string]string{"": "must be of type object"}},
		"a list for a spec":             {RequestSchema, `{cluster: a, kind: karpenter, spec: []}`, map[string]string{"/spec": "must be of type object"}},
		"a misspelt kind":               {RequestSchema, `{cluster: a, kind: karpentr}`, map[string]string{"/kind": "karpenter"}},
		"a named removal needs no spec": {RequestSchema, `{cluster: a, kind: node-pool, name: w, action: remove}`, nil},
		"an unnamed removal needs one":  {RequestSchema, `{cluster: a, kind: node-pool, action: remove}`, map[string]string{"/spec/node_group": "is required"}},
		"a release that adopts": {
			RequestSchema, `{cluster: a, kind: adot, action: release, adopt: true}`, map[string]string{"/adopt": "goes only with the action apply"},
		},
		"a batch":              {BatchSchema, `{requests: [{cluster: a, kind: adot}, {kind: adot}]}`, map[string]string{"/requests/1/cluster": "is required"}},
		"a batch with no list": {BatchSchema, `{}`, map[string]string{"/requests": "is required"}},
		"too large a batch":    {BatchSchema, `{requests: [` + strings.Repeat("{}, ", MaxBatch+1) + `]}`, map[string]string{"/requests": "up to 500"}},
		"a valid rollout":      {RolloutSchema, `{` + rollout + `patch: {tags: null}, soak: 0s}`, nil},
		"a rollout with many": {RolloutSchema, `{` + rollout + `patch: {iam_role_max_session_duration: 010}, soak: long, name: "*", create: true}`,
			map[string]string{"/patch/iam_role_max_session_duration": "starts with a zero", "/soak": "or 0s", "/create": "needs one name"}},
		"a null in a selector": {
			RolloutSchema, `{kind: adot, patch: {}, selector: {names: ["*"], teams: null}}`, map[string]string{"/selector/teams": "must be of type array"},
		},
		"any other body": {"Reason", `{reason: " "}`, map[string]string{"/reason": "must be a reason"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := detailsOf(Body(c.schema, read(t, c.body).Value))
			if len(got) != len(c.want) {
				t.Errorf("got %q", got)
			}
			for pointer, fragment := range c.want {
				if !strings.Contains(got[pointer], fragment) {
					t.Errorf("%s: got %q, want %q", pointer, got[pointer], fragment)
				}
			}
		})
	}
}

// The server reads again what the command line has normalised, and must come to the same.
func FuzzRequests(f *testing.F) {
	for _, form := range forms {
		f.Add([]byte(form.written))
	}
	f.Add([]byte(`[` + requestOf("adot", `"collectors":{"logs":{"retention_days":"30"}}`) + `]` +
		requestOf("workload-identity", `"namespace":"a","service_account":"b"`)))
	f.Add([]byte(`{"preview": "yes", "requests": [` + poolJSON + `]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if body, err := input.Parse(data); err == nil && Batch(body) == nil {
			expectSettled(t, body, Batch)
		}
		documents, err := input.ReadDocuments(data)
		if err != nil && len(data) <= input.MaxBytes && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("the error names no line: %v", err)
		}
		for _, document := range documents {
			if Request(document.Value).ByLine(document) == nil {
				expectSettled(t, document.Value, Request)
			}
		}
	})
}

func expectSettled(t *testing.T, body any, validate func(any) input.Errors) {
	sent, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	again, err := input.Parse(sent)
	if err != nil {
		t.Fatalf("reading %s: %v", sent, err)
	}
	if got := validated(t, again, validate); got != string(sent) {
		t.Errorf("%s became %s", sent, got)
	}
}
