package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
)

func exampleIn(t testing.TB, name string) string {
	page, err := os.ReadFile("../../docs/reference/" + name)
	if err != nil {
		t.Fatal(err)
	}
	// A page's first example, or the one under its heading Config.
	if _, section, found := strings.Cut(string(page), "\n## Config\n"); found {
		page = []byte(section)
	}
	return string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)[1])
}

func TestTheDocumentedExampleLoads(t *testing.T) {
	example, secret := exampleIn(t, "operating.md"), filepath.Join(t.TempDir(), "secret")
	file := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(file, []byte(example), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadRules(file); err != nil {
		t.Errorf("without the secret: %v", err)
	}
	if err := os.WriteFile(secret, []byte("hush\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := Parse([]byte(strings.Replace(example, "/etc/fitout/oidc-secret", secret, 1)))
	want := auth.SignIn{PublicURL: "https://fitout.example.com", SessionLifetime: 12 * time.Hour, OIDC: &auth.OIDC{
		Issuer: "https://login.example.com", ClientID: "fitout", ClientSecret: "hush", Scopes: []string{"openid", "email", "profile", "groups"},
		NameClaim: "email", GroupsClaim: "groups", Groups: []auth.GroupMapping{
			{Group: "orders-developers", Membership: auth.Membership{Team: "orders", Role: auth.Requester}},
			{Group: "platform-engineers", Membership: auth.Membership{Team: "platform", Role: auth.Admin}},
		},
	}}
	if diff := cmp.Diff(want, config.SignIn); diff != "" {
		t.Error(diff)
	}
	if err != nil || config.PlanLifetime != 3*input.Day || config.IAM.Path != "/fitout/" || config.IAM.Tags["CostCentre"] != "4711" {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestABadConfigNamesItsError(t *testing.T) {
	for text, want := range map[string]string{
		"plan_expires_aftr: 1h":                 `did you mean "plan_expires_after"?`,
		"plan_expires_after: soon":              "/plan_expires_after: must be a duration",
		"iam: {path: fitout}":                   "/iam/path",
		"iam: {permissions_boundary: boundary}": "/iam/permissions_boundary",
		"iam: {tags: {'fitout:cluster': a}}":    "Fitout keeps",
		"iam: {}\n---\niam: {}":                 "second document",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheDocumentedRulesDecide(t *testing.T) {
	config, err := Parse([]byte(exampleIn(t, "rules.md")))
	if err != nil {
		t.Fatal(err)
	}
	restart := plan.Plan{Findings: []plan.Finding{{Code: "change_replace", Effects: plan.Effects{plan.RestartsNodes}}}}
	for environment, want := range map[string]rules.Verdict{
		"dev": {Requirements: []rules.Requirement{{Approvals: 1, Teams: []string{"orders"}}}},
		"prod": {Requirements: []rules.Requirement{
			{Rule: "production", Approvals: 1, Teams: []string{"orders"}}, {Rule: "production-nodes", Approvals: 2, Teams: []string{"platform", "sre"}},
		}},
	} {
		facts := rules.Facts{
			Request: rules.Request{Kind: "node-pool", Reason: "patch"}, Cluster: rules.Cluster{Environment: environment, Team: "orders"}, Plan: restart,
		}
		if diff := cmp.Diff(want, config.Rules.Judge(facts)); diff != "" {
			t.Errorf("%s: %s", environment, diff)
		}
	}
	window := config.Rules.Window("prod", time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC))
	if window.Opens.UTC().Format(time.DateTime) != "2027-01-04 08:00:00" {
		t.Errorf("got %+v", window)
	}
}

func TestEveryErrorNamesItsLine(t *testing.T) {
	const (
		rule   = "approvals:\n  - name: a\n    automatic: true\n    when: "
		oidc   = "public_url: https://a\nsign_in:\n  oidc:\n    client_id: a\n    groups: [{group: g, team: t, role: admin}]\n    issuer: "
		prod   = "environments:\n  prod:\n    time_zone: UTC\n    "
		filler = "# A comment\n\n"
	)
	for _, c := range []struct{ text, want string }{
		{filler + "aprovals: []", `line 3: /aprovals: unknown field; did you mean "approvals"?`},
		{"a: b: c", "line 1"},
		{filler + "iam:\n\tpath: /", "line 4"},
		{filler + "iam: *missing\ncharts: {}", "line 3"},
		{filler + "public_url: \xff\ncharts: {}", "line 3"},
		{filler + "plan_expires_after: .inf\ncharts: {}", "line 3"},
		{filler + "iam: {}\niam: {}", "line 4"},
		{"{\n\"iam\": {},\n\"iam\": {}\n}", "line 3"},
		{"{\n\t\"iam\": {\n\t\t\"path\": 1\n\t}\n}", "line 3: /iam/path"},
		{filler + "- a", "line 3: the whole"},
		{rule + "cluster.enviroment == 'prod'", "line 4: /approvals/0/when: undefined field 'enviroment', at 1:8"},
		{rule + "plan.steps.exists(s, s.tipe == '')", "line 4: /approvals/0/when: undefined field 'tipe'"},
		{rule + "plan.risk > 1", "line 4: /approvals/0/when: found no matching overload"},
		{rule + "cluster.name", "line 4: /approvals/0/when: must be true or false, and is of type string"},
		{rule + "role == ''", "line 4: /approvals/0/when: undeclared reference to 'role'"},
		{rule + "cluster.name.matches('(')", "line 4: /approvals/0/when: invalid matches argument"},
		{rule + "cluster.name ==", "line 4: /approvals/0/when: Syntax error"},
		{rule + "!cluster.name", "line 4: /approvals/0/when starts with !"},
		{filler + "calls_per_minute: 0600", "line 3: /calls_per_minute: starts with a zero"},
		{"iam:\n  tags:\n    Team: a\n    'Team ': b", "line 4: /iam/tags/Team : is given twice"},
		{"public_url: https://a\npipelines:\n- {name: a, provider: github, team: t, role: viewer, claims: {repository: a/b,\n   ref: }}",
			"line 4: /pipelines/0/claims/ref"},
		{rule + "'true'\n    approvals: 1", "line 3: /approvals/0/automatic"},
		{rule + "'true'\n  - {name: a, when: 'true', approvals: 1}", "line 5: /approvals/1/name: an earlier rule"},
		{"approvals:\n  - {name: a, when: 'true'}", "line 2: /approvals/0/approvals: is required"},
		{"approvals:\n  - {name: a, when: 'true', approvals: 0}", "line 2: /approvals/0/approvals: must be at least 1"},
		{"guardrails:\n  - {name: a, when: 'true'}", "line 2: /guardrails/0/message: is required"},
		{"admin_access_exceptions:\n  - {name: a, when: 'true', reason: ' '}", "line 2: /admin_access_exceptions/0/reason"},
		{"iam:\n  allowed_policies:\n    - ReadOnlyAccess", "line 3: /iam/allowed_policies/0: must be the ARN"},
		{"public_url: https://a/b", "line 1: /public_url"},
		{"sign_in:\n  session_expires_after: long", "line 2: /sign_in/session_expires_after"},
		{strings.TrimPrefix(oidc, "public_url: https://a") + "https://b", "line 3: /sign_in/oidc: needs public_url"},
		{oidc + "http://localhost.example.com", "line 6: /sign_in/oidc/issuer"},
		{oidc + "http://127.0.0.1:1\n    client_secret_file: /no/such/file", "line 7: /sign_in/oidc/client_secret_file: cannot be read"},
		{"environments:\n  prod: {time_zone: Berlin}", "line 2: /environments/prod/time_zone"},
		{prod + "windows: [{from: 9am, until: 17:00}]", "line 4: /environments/prod/windows/0/from: must be a time of day"},
		{prod + "windows: [{from: 9:00, until: 09:00}]", "line 4: /environments/prod/windows/0/until: must differ"},
		{prod + "windows: [{from: 0:00, until: 00:00}]", "line 4: /environments/prod/windows/0/until: must differ"},
		{prod + "windows: [{days: [monday], from: 09:00, until: 17:00}]", "line 4: /environments/prod/windows/0/days/0: must be one of mon"},
		{prod + "freezes: [{from: 2026-12-24 00:00, until: 2026-12-26, reason: r}]", "line 4: /environments/prod/freezes/0/until: must be a date and a time"},
		{prod + "freezes: [{from: 2026-12-24 00:00, until: 2026-01-04 00:00, reason: r}]", "line 4: /environments/prod/freezes/0/until: must be after"},
	} {
		if _, err := Parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\nline") {
			t.Errorf("%q: got %v, want only %q", c.text, err, c.want)
		}
	}
}
