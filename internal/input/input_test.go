package input

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestParseFileReadsWhatPeopleSave(t *testing.T) {
	const want = `{"kind":"karpenter","tags":{"1":"no","on":"2026-03-01"}}`
	const yaml = "kind: karpenter\ntags:\n  on: 2026-03-01\n  1: no\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(yaml)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"YAML":                   yaml,
		"Windows line ends":      strings.ReplaceAll(yaml, "\n", "\r\n"),
		"a byte order mark":      "\ufeff" + yaml,
		"UTF-16":                 string(wide),
		"empty documents":        "---\n# A comment\n---\n" + yaml + "---\n",
		"a merge":                "kind: karpenter\ntags:\n  <<: &common {on: 2026-03-01}\n  1: no\n",
		"JSON with tabs":         "\ufeff{\n\t\"kind\": \"karp\\u0065nter\",\n\t\"tags\": {\"on\": \"2026-03-01\", \"1\": \"no\"}\n}",
		"JSON with a last comma": `{"kind": "karpenter", "tags": {"on": "2026-03-01", "1": "no",},}`,
	} {
		t.Run(name, func(t *testing.T) {
			value, err := ParseFile([]byte(text))
			if got, _ := json.Marshal(value); err != nil || string(got) != want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func TestParseFileRefusesWhatItWouldMisread(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		"a: 1\na: 2\n":                     "line 2: /a is given twice",
		"a: {1: x,\n '1': y}":              "line 2: /a/1 is given twice",
		"{\"a\": {\n\"b\": 1,\n\"b\": 2}}": "line 3: /a/b is given twice",
		"{}\n{\"a\": 1,\n\"b\" 2}":         "line 3: invalid character",
		"a: &a {}\nb:\n  <<: *a\n  <<: *a": "line 4: /b/<< is given twice",
		"a:\n  <<: text":                   "line 2: /a/<< must be a mapping",
		"a: &a [*a]":                       "something that holds it",
		"a: &a {<<: *a}":                   "something that holds it",
		"a: 1\nb: *none\nc: 1":             "line 2: unknown anchor",
		"a: &a " + strings.Repeat("x", 1e5) + "\nb: [" + strings.Repeat("*a, ", 11) + "]":       "aliases may add 1 MiB",
		"a: &a " + strings.Repeat("x", 1e5) + "\nb: [" + strings.Repeat("{*a : 1}, ", 11) + "]": "aliases may add 1 MiB",
		"a: 1\nb: !Ref c":               "line 2: /b starts with !",
		"a: 1\nb: {{ c }}":              "line 2: /b has a key that is not text",
		"a: 1\nb: caf\xe9":              "line 2: it is not UTF-8",
		"\xff\xfea\x00\n\x00b":          "line 2: it is not UTF-8",
		"a\x00:\x00 \x001\x00":          "line 1: it is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8",
		"\x00{\x00}":                    "line 1: it is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8",
		`{"a": "\u0000"}`:               "line 1: /a holds a NUL",
		"```yaml\na: 1\n```":            "line 1 is a Markdown fence",
		"a:\n  b: 1\nc:\n\td: 1":        "line 4 is indented with a tab",
		"a:\u00a01\nb: 2":               "line 1 has a no-break space",
		"// Why\n{\"a\": 1,\n\"b\": 2}": "line 1 has a // comment",
		`{"a": 1e999}`:                  "/a is a number that JSON cannot hold",
		`{"a": 1, "a": 2}`:              "/a is given twice",
		"a: 1\n---\nb: 2\n":             "second document",
		"a: .inf\n":                     "JSON cannot",
		"a:\n\tb: 1\n":                  "line 2",
		"a: \"\\0\"\n":                  "NUL",
		bomb:                            "aliases may add 1 MiB",
		strings.Repeat("- ", 65):        "nested over 64",
		strings.Repeat("#", 2e6):        "over 1 MiB",
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := ParseFile([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.30q: got %v", text, err)
			}
		})
	}
}

func TestWhatIsReadAsItIs(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a replacement character":          {"a: \ufffd", "{\"a\":\"\ufffd\"}"},
		"an item that ends in a colon":     {"a: [arn:aws:s3:::]", `{"a":["arn:aws:s3:::"]}`},
		"a comment after a quote":          {`a: "b"# c`, `{"a":"b"}`},
		"a key in JSON that is no merge":   {`{"<<": {"a": null}}`, `{"\u003c\u003c":{"a":null}}`},
		"a large integer in JSON":          {`{"a": 12345678901234567890}`, `{"a":12345678901234567000}`},
		"a word for a boolean, in a quote": {`{"a": "no"}`, `{"a":"no"}`},
	} {
		t.Run(name, func(t *testing.T) {
			value, err := ParseFile([]byte(c.text))
			if got, _ := json.Marshal(untyped(value)); err != nil || string(got) != c.want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func TestABodyIsOneJSONValue(t *testing.T) {
	for want, body := range map[string]string{
		"line 1: it is nested over 64 levels":  strings.Repeat("[", 500_000),
		"line 1: /cluster is given twice":      `{"cluster": "orders", "cluster": "other"}`,
		"line 1: /cluster holds a NUL":         `{"cluster": "a\u0000b"}`,
		"line 1: it is not UTF-8":              "{\"cluster\": \"\xff\"}",
		"line 2: it ends too early":            "{\n\"cluster\": \"orders\"",
		"line 1: more follows the first value": `{} {}`,
		"line 1: invalid character":            "cluster: orders",
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := Parse([]byte(body)); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestWrittenYAMLIsReadAsItWas(t *testing.T) {
	pieces := []string{
		"", " ", "\n", "\t", "\r", "a", "no", "1.30", "~", ": ", "- ", "#", "?", "[", "'", `"`, "|", "<<", "---", "\u0085", "\u2028", "\ufeff", "\x01",
	}
	for _, first := range pieces {
		for _, second := range pieces {
			for _, text := range []string{first + second, first + second + "\nb"} {
				value := map[string]any{"list": []any{text, 1e7, 0.5, nil, true}, text: text}
				if again, err := ParseFile([]byte(AsYAML(value))); err != nil || !reflect.DeepEqual(again, value) {
					t.Errorf("%q came back as %q, %v", text, again, err)
				}
			}
		}
	}
}

func TestSixtyFourLevelsAreAllowed(t *testing.T) {
	nested := func(levels int) []byte { return []byte(strings.Repeat("[", levels) + strings.Repeat("]", levels)) }
	if _, err := Parse(nested(MaxDepth)); err != nil {
		t.Error(err)
	}
	if _, err := Parse(nested(MaxDepth + 1)); err == nil {
		t.Error("one more level was read")
	}
}

func TestEachDocumentKnowsItsLines(t *testing.T) {
	for name, text := range map[string]string{
		"YAML":              "---\na: 1\n---\nb:\n  c/d:\n  - 2\n---\n# Nothing\n",
		"joined files":      "\ufeff---\r\na: 1\r\n\ufeff---\r\nb:\r\n  c/d:\r\n  - 2\r\n",
		"a YAML list":       "\n- a: 1\n-\n- b:\n    c/d:\n    - 2\n",
		"a JSON array":      "[\n{\"a\": 1},\nnull,\n{\"b\": {\n\"c\\/d\": [\n2]}}]",
		"JSON values":       "\n{\"a\": 1}\n\n{\"b\": {\n\"c/d\": [\n2]}}\n",
		"JSON between ---s": "\n{\"a\": 1}\n---\n{\"b\": {\n\"c/d\": [\n2]}}\n",
	} {
		documents, err := ReadDocuments([]byte(text))
		if err != nil || len(documents) != 2 {
			t.Errorf("%s: got %v, %v", name, documents, err)
			continue
		}
		first, second := documents[0], documents[1]
		got := fmt.Sprint(first.Value, first.Line, second.Value,
			second.LineOf(""), second.LineOf("/b/c~1d"), second.LineOf("/b/c~1d/0"), second.LineOf("/b/missing/x"))
		if want := "map[a:1] 2 map[b:map[c/d:[2]]] 4 5 6 4"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAnEmptyStringClearsOnlyWhatAnUpdateCanClear(t *testing.T) {
	const body = `{"role_arn": " ", "external_id": "", "proxy_url": "", "environment": "", "labels": ""}`
	value, _ := Parse([]byte(body))
	errs := Schema("ClusterUpdate").Validate(value)
	if got, _ := json.Marshal(value); errs != nil || string(got) != `{"external_id":"","proxy_url":"","role_arn":""}` {
		t.Errorf("got %s, %v", got, errs)
	}
}

// Its caller would go on to use the text as it was given.
func TestALoneStringIsValidatedAsItIs(t *testing.T) {
	if Schema("Slug").Validate(" orders") == nil || Schema("Role").Validate("Admin") == nil {
		t.Error("a string passed as its normal form")
	}
}

// A validation error quotes x-rule, so a pattern without one would say "must be <nil>".
func TestEveryPatternHasItsRuleInWords(t *testing.T) {
	var patterns int
	var visit func(path string, value any)
	visit = func(path string, value any) {
		object, _ := value.(map[string]any)
		if _, isPattern := object["pattern"].(string); isPattern {
			patterns++
			if object["x-rule"] == nil {
				t.Errorf("%s has no x-rule", path)
			}
		}
		for key, member := range object {
			visit(path+"/"+key, member)
		}
	}
	visit("", document())
	if patterns == 0 {
		t.Error("found no pattern")
	}
}
