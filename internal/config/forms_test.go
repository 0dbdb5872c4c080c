package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/fitout-eks/fitout/internal/input"
)

const cleanConfig = `public_url: https://fitout.example.com
calls_per_minute: 7200
refuse_unknown_people: true
iam:
  permissions_boundary: arn:aws:iam::012345670123:policy/boundary
  tags: {Account: "012345670123", Version: "1.10", Audited: "no", Since: "2026-03-01", Mode: "0755", Note: ""}
pipelines:
  - {name: a, provider: github, team: orders, role: viewer, claims: {repository_id: "4711"}}
  - {name: b, provider: github, team: orders, role: requester, claims: {repository_id: "4711"}}
environments:
  prod: {time_zone: UTC, windows: [{days: [mon], from: "09:00", until: "17:00"}]}
`

const messyConfig = `---
---
public_url: " https://fitout.example.com "
plan_expires_after: ""
sign_in:
calls_per_minute: "7200"
refuse_unknown_people: yes
iam:
  path: null
  permissions_boundary: "arn:aws:iam::012345670123:policy/boundary "
  tags: {Account: 012345670123, Version: 1.10, Audited: no, Since: 2026-03-01, Mode: 0755, Note: ""}
pipelines:
  - &first {name: a, provider: GitHub, team: orders, role: Viewer, claims: {repository_id: 4711}}
  - {<<: *first, name: b, role: REQUESTER}
environments:
  prod: {time_zone: UTC, windows: [{days: [Mon], from: 09:00, until: 17:00}]}
---
`

func TestEveryFormOfAConfigGivesTheSameSettings(t *testing.T) {
	want, err := Parse([]byte(cleanConfig))
	if err != nil {
		t.Fatal(err)
	}
	marked, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(messyConfig)
	for name, text := range map[string]string{
		"as typed": messyConfig, "a byte-order mark": "\ufeff" + messyConfig, "CRLF": strings.ReplaceAll(messyConfig, "\n", "\r\n"),
		"UTF-16": marked,
	} {
		got, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Config{}, "Rules")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		sunday := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		if opens := got.Rules.Window("prod", sunday).Opens; !opens.Equal(sunday.Add(21 * time.Hour)) {
			t.Errorf("%s: the window opens at %v", name, opens)
		}
	}
}

func TestUTF16WithNoMarkIsRefused(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(cleanConfig))
		if _, err := Parse(text); err == nil || !strings.HasSuffix(err.Error(), "nor UTF-16 with a byte-order mark; save it as UTF-8") {
			t.Errorf("got %v", err)
		}
	}
}

func TestASecretsFile(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"a line":              {"hush\n", "hush"},
		"a byte-order mark":   {"\ufeffhush\r\n", "hush"},
		"UTF-16":              {"\xff\xfeh\x00i\x00", "hi"},
		"UTF-16 with no mark": {"h\x00i\x00", "names a file that is not UTF-8 text"},
		"nothing":             {" \n", "names an empty file"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "secret")
			if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := readSecret(path)
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func FuzzConfig(f *testing.F) {
	for _, seed := range []string{cleanConfig, messyConfig, exampleIn(f, "operating.md"), exampleIn(f, "rules.md"), `{"iam": {"path": "/a/"}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		config, err := parse(data, func(string) (string, error) { return "", nil })
		if err == nil && (config.Rules == nil || config.PlanLifetime <= 0 || config.CallsPerMinute <= 0) {
			t.Errorf("a server could not run with %+v", config)
		} else if err != nil && len(data) <= input.MaxBytes && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
