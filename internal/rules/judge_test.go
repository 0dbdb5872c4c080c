package rules

import (
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	flag.Parse()
	if testing.Short() {
		_ = flag.Set("rapid.checks", "20")
	}
	os.Exit(m.Run())
}

type failer interface{ Fatal(...any) }

func mustCompile(t failer, settings Settings) *Rules {
	var errs input.Errors
	rules := New(settings, &errs)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return rules
}

func codesOf(findings []plan.Finding) string {
	var codes []string
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}

func someFacts(t *testing.T) Facts {
	return Facts{
		Request: Request{Kind: "node-pool", Name: "web", Action: "apply", Reason: "Patch", Team: "shop",
			Spec: []byte(`{"max_size": 5, "force": true, "soak": null, "waivers": [{"code": "no_room", "object": "a"}]}`)},
		Cluster:   Cluster{Name: "orders", Environment: "prod", Team: "orders"},
		Requester: Requester{Name: "shop-developer", Role: "requester", Teams: []string{"shop"}},
		Plan: plan.Plan{
			Steps: []plan.Step{{ID: "iam.role/a", Action: plan.ActionCreate, Purpose: "node role"}, {ID: "sqs.queue/b", Action: plan.ActionNone}},
			Findings: []plan.Finding{
				plan.Warning("no_room", "a", ""), plan.Warning("no_room", "b", ""),
				plan.Warning("change_rolling", "", "").WithEffects(plan.Irreversible, plan.RestartsNodes),
			},
			Access: []plan.RoleAccess{{Role: someARN, TrustGained: []string{"nodes"}, Gained: grants(t, "Allow S3:Del* on *; Deny sqs:* on *")}},
		},
	}
}

func TestWhatARuleSees(t *testing.T) {
	for _, when := range []string{
		`request.kind == "node-pool" && request.name == "web" && request.action == "apply" && request.team == "shop"`,
		`request.reason.lowerAscii() == "patch"`,
		`request.spec.max_size + 1 == 6 && request.spec.max_size > 4.5 && request.spec.soak == null`,
		`request.spec.force`,
		`request.spec.?install.?version.orValue("none") == "none" && !has(request.spec.min_size)`,
		`cluster.labels.?tier.orValue("") == "" && !("tier" in cluster.labels)`,
		`requester.name == "shop-developer" && requester.role == "requester" && !(cluster.team in requester.teams)`,
		`plan.risk == "high" && plan.restarts_nodes && plan.irreversible && plan.widens_access`,
		`plan.steps.map(s, [s.action, s.type, s.name, s.purpose]) == [["create", "iam.role", "a", "node role"]]`,
		`plan.findings.filter(f, f.waived).map(f, f.code + f.object + f.severity) == ["no_roomawarning"]`,
		`plan.access[0].actions_gained == ["S3:Del*"] && plan.access[0].trust_gained == ["nodes"]`,
		`plan.access.all(a, a.gains("s3:DeleteBucket") && !a.gains("sqs:SendMessage"))`,
	} {
		rules := mustCompile(t, Settings{Approvals: []ApprovalRule{{Rule: Rule{"a", when}, Automatic: true}}})
		if verdict := rules.Judge(someFacts(t)); len(verdict.Automatic) != 1 {
			t.Errorf("%s: got %+v", when, verdict)
		}
	}
}

func TestARuleSeesWhatAnUpgradeHasWaived(t *testing.T) {
	facts := someFacts(t)
	facts.Waivers = []plan.Waiver{{Code: "no_room", Object: "b"}}
	rules := mustCompile(t, Settings{Approvals: []ApprovalRule{{Rule: Rule{"a", `plan.findings.filter(f, f.waived).map(f, f.object) == ["a", "b"]`}, Automatic: true}}})
	if verdict := rules.Judge(facts); len(verdict.Automatic) != 1 {
		t.Errorf("got %+v", verdict)
	}
}

func TestVerdicts(t *testing.T) {
	automatic := ApprovalRule{Rule: Rule{"auto", "true"}, Automatic: true}
	for name, c := range map[string]struct {
		approvals []ApprovalRule
		want      Verdict
	}{
		"no match":  {[]ApprovalRule{{Rule: Rule{"a", "false"}, Automatic: true}}, Verdict{Requirements: []Requirement{{"", 1, []string{"orders"}}}}},
		"automatic": {[]ApprovalRule{automatic}, Verdict{Automatic: []string{"auto"}}},
		"several": {
			[]ApprovalRule{automatic, {Rule: Rule{"own", "true"}, Approvals: 2}, {Rule: Rule{"other", "true"}, Approvals: 1, Teams: []string{"sre"}}},
			Verdict{Automatic: []string{"auto"}, Requirements: []Requirement{{"own", 2, []string{"orders"}}, {"other", 1, []string{"sre"}}}},
		},
	} {
		rules, facts := mustCompile(t, Settings{Approvals: c.approvals}), someFacts(t)
		var judges sync.WaitGroup
		for range 4 {
			judges.Go(func() {
				if diff := cmp.Diff(c.want, rules.Judge(facts)); diff != "" {
					t.Errorf("%s: %s", name, diff)
				}
			})
		}
		judges.Wait()
	}
}

func TestAGuardrailDeniesWithItsMessage(t *testing.T) {
	verdict := mustCompile(t, Settings{Guardrails: []Guardrail{{Rule{"no", "true"}, "100% not."}}}).Judge(someFacts(t))
	if codesOf(verdict.Denials) != "denied_by_rule" || verdict.Denials[0].Message != "100% not." || verdict.Requirements != nil {
		t.Errorf("got %+v", verdict)
	}
}

func TestARuleThatFailsDenies(t *testing.T) {
	facts := someFacts(t)
	facts.Plan.Steps = slices.Repeat(facts.Plan.Steps, 200)
	for when, want := range map[string]string{
		`request.spec.missing == 1`:  "no such key",
		`cluster.labels.tier == "1"`: "no such key",
		`request.spec.max_size`:      "not true or false",
		`plan.steps.all(a, plan.steps.all(b, plan.steps.all(c, a.name == c.name)))`: "cost limit",
	} {
		rule := Rule{"broken", when}
		for _, settings := range []Settings{{Approvals: []ApprovalRule{{Rule: rule, Automatic: true}}}, {Guardrails: []Guardrail{{Rule: rule}}}} {
			verdict := mustCompile(t, settings).Judge(facts)
			if codesOf(verdict.Denials) != "rule_failed" || verdict.Denials[0].Object != "broken" || !strings.Contains(verdict.Denials[0].Message, want) {
				t.Errorf("%s: got %+v", when, verdict)
			}
		}
	}
}

func TestAnExceptionExcusesOnlyWhatItMatches(t *testing.T) {
	admin := plan.RoleAccess{Role: someARN, Gained: grants(t, "Allow * on *")}
	other := plan.RoleAccess{Role: someARN + "2", Gained: admin.Gained}
	for name, c := range map[string]struct {
		when              string
		access            []plan.RoleAccess
		denials, warnings string
	}{
		"used":         {`role.endsWith("/app")`, []plan.RoleAccess{admin}, "", "admin_access_excepted"},
		"not needed":   {`request.spec.missing`, nil, "", ""},
		"another role": {`role.endsWith("/app")`, []plan.RoleAccess{admin, other}, "admin_access", ""},
		"failing":      {`request.spec.missing`, []plan.RoleAccess{admin}, "rule_failed admin_access", ""},
		"own role":     {`true`, []plan.RoleAccess{{Role: ownARN, PassedOrAdopted: true, Held: admin.Gained}}, "own_role", ""},
	} {
		rules := mustCompile(t, Settings{Exceptions: []Exception{{Rule{"e", c.when}, "It must."}}})
		verdict := rules.Judge(Facts{Plan: plan.Plan{Access: c.access}, OwnRoles: []string{ownARN}})
		if codesOf(verdict.Denials) != c.denials || codesOf(verdict.Warnings) != c.warnings {
			t.Errorf("%s: got %+v", name, verdict)
		}
	}
}

func TestAStoredPlanIsJudgedAsItWasAtFirst(t *testing.T) {
	rules := mustCompile(t, Settings{
		Exceptions: []Exception{{Rule{"e", "true"}, "It must."}},
		Approvals: []ApprovalRule{
			{Rule: Rule{"excepted", `plan.findings.map(f, f.code) == ["admin_access_excepted"]`}, Approvals: 2, Teams: []string{"security"}},
		},
	})
	facts := Facts{Plan: plan.Plan{Access: []plan.RoleAccess{{Role: someARN, Gained: grants(t, "Allow * on *")}}}}
	first := rules.Judge(facts)
	facts.Plan = facts.Plan.With(slices.Concat(first.Warnings, Default().Judge(facts).Denials)...)
	if diff := cmp.Diff(first, rules.Judge(facts)); diff != "" || first.Requirements[0].Rule != "excepted" {
		t.Errorf("got %+v, and then %s", first, diff)
	}
}
