package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cli/requestfile"
)

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\ngot:\n%s", diff, got)
	}
}

func TestARequestAsAnApproverSeesIt(t *testing.T) {
	at := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	request := api.Request{
		ID: "req_1", Action: "apply", Adopt: new(true), Kind: "node-pool", Name: "web", ClusterName: "orders", State: "awaiting_approval",
		Requester: api.Principal{Name: "ci"}, OnBehalfOf: &api.Principal{Name: "dev"}, CreatedAt: at, ExpiresAt: &at, URL: "https://fitout/r",
		Source:       api.Source{Type: "pipeline", Repository: new("shop/platform"), Commit: new("abc")},
		Requirements: []api.Requirement{{Rule: new("prod"), Approvals: 2, Teams: []string{"sre"}, ApprovedBy: []string{"one"}, Candidates: []string{"two"}}},
		Approvals:    []api.Approval{{Approver: api.Principal{Name: "one"}, CreatedAt: at}},
		Plan: &api.Plan{
			Digest: "sha256:1",
			Steps: []api.Step{
				{ID: "iam.role/a", Action: "adopt", Purpose: "node role"},
				{ID: "eks.nodegroup/web", Action: "replace", Purpose: "node group", Note: new("Its image changes."), Changes: []api.Change{{Field: "ami", After: new("b")}}},
				{ID: "ec2.subnet/a", Action: "reference", Purpose: "subnet"},
				{ID: "sqs.queue/a", Action: "none"},
			},
			WayBack: []api.Step{{ID: "eks.nodegroup/web-2", Action: "delete", Purpose: "new group"}},
			Access: []api.RoleAccess{{
				Role: "arn:role/a", TrustGained: []string{"pods"}, BoundaryBefore: new("arn:policy/b"),
				Gained: []api.Grant{{Effect: "Allow", Actions: []string{"s3:Get*", "s3:List*"}, Resources: []string{"*"}, Conditions: []string{"a Bool true"}}},
				Held:   []api.Grant{{Effect: "Deny", Actions: []string{"iam:*"}, Resources: []string{"*"}}},
			}},
			Findings: []api.Finding{{Severity: "warning", Code: "no_room", Message: "A pod has no room.", Remedy: new("Raise max_size.")}},
		},
	}
	expectText(t, "\n"+render(func(p *printer) { new(planView).request(p, request) }), `
Request       req_1
For           adopt node-pool/web on orders
By            ci, 2026-03-01 09:00:00 UTC
On behalf of  dev
From          pipeline (not verified), shop/platform, commit abc
Page          https://fitout/r
State         awaiting approval
Needs         2 approvals from sre, by the rule prod; given by one; ask two
Approved      by one, 2026-03-01 09:00:00 UTC

Plan: 1 to adopt, 1 to reference, 1 to replace, 1 unchanged.

Findings
  warning no_room: A pod has no room.
      Raise max_size.

Access
  Access gained
    arn:role/a
      - limited by the boundary arn:policy/b
      + can be assumed by pods
      + Allow s3:Get*, s3:List*
           on every resource
           if a Bool true
      and it already has:
      = Deny  iam:*
           on every resource

Steps
  < adopt iam.role/a (node role)
  ! replace eks.nodegroup/web (node group)
      # Its image changes.
      changes ami
  = reference ec2.subnet/a (subnet)

The rollback, if it is aborted: 1 to delete.
  --full shows every field, document and policy statement.

Someone other than dev can approve it until 2026-03-01 09:00:00 UTC:
  fitout request approve req_1 --digest sha256:1
`)
	expectParts(t, render(func(p *printer) { (&planView{full: true}).request(p, request) }), "+ ami: b\n", "aborted\n  - delete eks.nodegroup/web-2")

	request.State, request.Outputs = "succeeded", &api.Outputs{}
	if err := request.Outputs.UnmarshalJSON([]byte(`{"role_arn": "arn:role/a"}`)); err != nil {
		t.Fatal(err)
	}
	expectParts(t, render(func(p *printer) { new(planView).request(p, request) }), "UTC\n\nOutputs\n  role_arn  arn:role/a\n\nPlan: ")
}

func TestDiffs(t *testing.T) {
	long := strings.Repeat("line\n", longDocument) + "line"
	for name, c := range map[string]struct {
		view   planView
		change api.Change
		want   []string
	}{
		"a new value":     {change: api.Change{Field: "path", After: new("/")}, want: []string{"+ path: /"}},
		"a removed value": {change: api.Change{Field: "path", Before: new("/")}, want: []string{"- path: /"}},
		"a changed value": {change: api.Change{Field: "size", Before: new("1"), After: new("2")}, want: []string{"~ size: 1 -> 2"}},
		"a changed text": {
			change: api.Change{Field: "script", Before: new("a\nb"), After: new("a\nc")}, want: []string{"~ script:", "     a", "    -b", "    +c"},
		},
		"a new document":  {change: api.Change{Field: "script", After: new("a\nb")}, want: []string{"+ script:", "    a", "    b"}},
		"a long document": {change: api.Change{Field: "script", After: &long}, want: []string{"+ script: (26 lines; --full shows them)"}},
		"a long document, in full": {
			view: planView{full: true}, change: api.Change{Field: "script", After: &long},
			want: append([]string{"+ script:"}, slices.Repeat([]string{"    line"}, longDocument+1)...),
		},
		"free-form text in public": {
			view: planView{public: true}, change: api.Change{Field: "values", Before: new("a"), After: new("b"), FreeForm: new(true)},
			want: []string{"~ values: (withheld) -> (withheld, and changed)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			indent := strings.Repeat("  ", changeDepth)
			expectText(t, render(func(p *printer) { c.view.changes(p, []api.Change{c.change}) }), indent+strings.Join(c.want, "\n"+indent)+"\n")
		})
	}
}

func TestOutputs(t *testing.T) {
	var outputs api.Outputs
	if err := outputs.UnmarshalJSON([]byte(`{"name": "a", "ids": ["b"], "manifests": "c\nd"}`)); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		view planView
		want string
	}{
		"for the caller": {planView{}, "\nOutputs\n  ids        [\"b\"]\n  manifests  (see -o json)\n  name       a\n"},
		"in public":      {planView{public: true}, "\nOutputs\n  ids        (see -o json)\n  manifests  (see -o json)\n  name       a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			expectText(t, render(func(p *printer) { c.view.outputs(p, &outputs, nil) }), c.want)
		})
	}
}

func TestALineStaysOneLineOfText(t *testing.T) {
	for text, want := range map[string]string{
		"plain é":           "plain é",
		"a\nb\x1b[2J\u202e": `a\nb\x1b[2J\u202e`,
		"::error::forged":   `\x3a:error::forged`,
		"so ##[error]":      `so ##\x5berror]`,
	} {
		t.Run(want, func(t *testing.T) { expectText(t, render(func(p *printer) { p.line(0, red, "%s", text) }), want+"\n") })
	}
}

func previewOf(cluster string, plan api.Plan) item {
	request := api.Request{ID: "req_1", Action: "apply", State: "previewed", URL: "https://fitout/r", Plan: &plan}
	return item{
		Position: requestfile.Position{File: "a.yaml", Line: 1}, Enablement: requestfile.Enablement{Cluster: cluster, Kind: "adot", Name: "default"},
		Result: resultOf(request), Request: &request,
	}
}

func TestMarkdownHasTheWorstFirst(t *testing.T) {
	got := markdownReport("plan", report{Items: []item{
		previewOf("same", api.Plan{}),
		previewOf("a|<b>", api.Plan{Steps: []api.Step{{ID: "iam.role/a", Action: "create", Purpose: "role"}}}),
		previewOf("taken", api.Plan{Findings: []api.Finding{{Severity: "blocker", Code: "name_taken", Message: "It is taken."}}}),
	}}, &planView{})
	expectText(t, strings.ReplaceAll(got, "`", "'"), `### fitout plan (blocked: 1, changes: 1, no change: 1)

| Result | Enablement | File | Plan | Request |
|---|---|---|---|---|
| blocked | 'apply adot/default on taken' | 'a.yaml:1' | 1 blocker | ['req_1'](<https://fitout/r>) |
| changes | 'apply adot/default on a\x7c<b>' | 'a.yaml:1' | 1 to create | ['req_1'](<https://fitout/r>) |
| no change | 'apply adot/default on same' | 'a.yaml:1' |  | ['req_1'](<https://fitout/r>) |

**Blockers**

'''text
adot/default on taken (a.yaml:1)
  name_taken: It is taken.
'''

<details open><summary><code>adot/default on taken</code></summary>

'''text
req_1: previewed.

Findings
  blocker name_taken: It is taken.
'''

</details>

<details><summary><code>adot/default on a|&lt;b&gt;</code></summary>

'''text
req_1: previewed.

Plan: 1 to create.

Steps
  + create iam.role/a (role)
'''

</details>
`)
}

func TestALongPlanLosesItsEndInMarkdown(t *testing.T) {
	long := api.Plan{Findings: []api.Finding{{Severity: "warning", Message: "Mind this."}}}
	for i := range 2000 {
		long.Steps = append(long.Steps, api.Step{ID: fmt.Sprint("iam.role/", i), Action: "create", Purpose: "controller role"})
	}
	short := api.Plan{Steps: []api.Step{{ID: "sqs.queue/last", Action: "create"}}}
	got := markdownReport("plan", report{Items: []item{previewOf("long", long), previewOf("short", short)}}, &planView{})
	if len(got) > markdownLimit || len(got) < markdownLimit-200 {
		t.Errorf("it has %d bytes, want nearly %d", len(got), markdownLimit)
	}
	expectParts(t, got, "Mind this.", cutNotice, "sqs.queue/last")
}

func TestMarkdownNamesEveryBlocker(t *testing.T) {
	for name, c := range map[string]struct {
		requests, blockers, messageLength int
		// named is how a blocker must be listed, given the numbers of its request and of itself.
		named func(request, blocker int) string
	}{
		"in full":        {50, 2, 300, func(r, b int) string { return fmt.Sprintf("code_%d: %d/%d %s\n", b, r, b, strings.Repeat("x", 300)) }},
		"cut short":      {50, 7, 2000, func(r, b int) string { return fmt.Sprintf("code_%d: %d/%d xxx", b, r, b) }},
		"by its object":  {50, 30, 300, func(r, b int) string { return fmt.Sprintf("code_%d iam.role/%d-%d\n", b%10, r, b) }},
		"by its code":    {50, 200, 300, func(r, _ int) string { return fmt.Sprintf("on shop-%d (a.yaml:1)\n  code_0 (20), code_1 (20), ", r) }},
		"across a batch": {500, 20, 300, func(_, b int) string { return fmt.Sprintf("code_%d (1000)", b%10) }},
	} {
		t.Run(name, func(t *testing.T) {
			var items []item
			for r := range c.requests {
				plan := api.Plan{Steps: slices.Repeat([]api.Step{{ID: "iam.role/a", Action: "create", Purpose: "controller role"}}, 200)}
				for b := range c.blockers {
					plan.Findings = append(plan.Findings, api.Finding{
						Severity: "blocker", Code: fmt.Sprint("code_", b%10), Object: new(fmt.Sprintf("iam.role/%d-%d", r, b)),
						Message: fmt.Sprintf("%d/%d %s", r, b, strings.Repeat("x", c.messageLength)),
					})
				}
				items = append(items, previewOf(fmt.Sprint("shop-", r), plan))
			}
			got := markdownReport("plan", report{Items: items}, &planView{full: true})
			if rows := strings.Count(got, "\n| blocked |"); len(got) > markdownLimit || rows < 50 {
				t.Errorf("it has %d bytes and %d rows", len(got), rows)
			}
			list, _, _ := strings.Cut(got, "<details")
			for r := range c.requests {
				for b := range c.blockers {
					if want := c.named(r, b); !strings.Contains(list, want) {
						t.Fatalf("%q is not in:\n%s", want, list)
					}
				}
			}
		})
	}
}
