package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"
)

const (
	adotFile   = "cluster: orders\nkind: adot\n"
	getRequest = "GET /v1/requests/req_1"

	changingPlan = `{"digest": "sha256:1", "risk": "low", "effects": ["adds"],
		"steps": [{"id": "iam.role/a", "action": "create", "purpose": "role", "changes": [{"field": "values", "after": "hunter2", "free_form": true}]}]}`
	emptyPlan   = `{"steps": [{"id": "iam.role/a", "action": "none"}]}`
	blockedPlan = `{"findings": [{"severity": "blocker", "code": "name_taken", "message": "It is taken."}]}`
	runningPlan = `{"steps": [{"id": "eks.drain/a", "action": "update", "purpose": "drain", "status": "waiting", "status_detail": "A budget.",
		"drain": {"nodes": [{"state": "drained"}, {"state": "serving"}], "pods_moved": 1, "pods_left": 2}}]}`
)

func requestIn(state, plan string) string {
	return `{"id": "req_1", "state": "` + state + `", "state_detail": "Why.", "action": "apply", "kind": "adot", "name": "default", "cluster_name": "orders",
		"requester": {"name": "dev"}, "source": {"type": "direct"}, "url": "https://fitout/r", "expires_at": "2026-03-04T09:00:00Z", "plan": ` + plan + `}`
}

func TestExitCodesSayHowARequestEnded(t *testing.T) {
	cases := map[string]commandCase{}
	for state, code := range map[string]int{
		"succeeded": 0, "blocked": 3, "rejected": 4, "cancelled": 4, "superseded": 4, "aborted": 4, "expired": 4, "failed": 5,
		"awaiting_approval": 6, "queued": 6, "paused": 6,
	} {
		states := answers{getRequest: {requestIn("planning", "null"), requestIn(state, changingPlan)}, "POST /v1/batches": page(requestIn("planning", "null"))}
		says := []string{"req_1: " + words(state) + ". Why."}
		cases["watch/"+state] = commandCase{args: "request watch req_1 --timeout 1m", answers: states, code: code, stdout: says}
		cases["apply/"+state] = commandCase{args: "apply -f - --wait --timeout 1m", stdin: adotFile, answers: states, code: code, stdout: says}
	}
	runCases(t, cases)
}

func TestPlanAndApply(t *testing.T) {
	batchOf := func(state, plan string) answers { return answers{"POST /v1/batches": page(requestIn(state, plan))} }
	runCases(t, map[string]commandCase{
		"a preview with no change": {
			args: "plan -f -", stdin: adotFile, answers: batchOf("previewed", emptyPlan), stdout: []string{"Result (no change: 1)"},
			sent: []string{`{"requests":[{"cluster":"orders","kind":"adot","spec":{}}],"preview":true}`}, absent: []string{"Plan:"},
		},
		"a preview with changes": {
			args: "plan -f - --full", stdin: adotFile, answers: batchOf("previewed", changingPlan), code: exitChanges,
			stdout: []string{
				"made req_1, to apply adot/default on orders", "+ values: hunter2", "changes  <stdin>:1  adot/default on orders  https://fitout/r",
			},
		},
		"the summary is first, and has the cluster's name": {
			args: "plan -f -", stdin: "kind: adot\ncluster: clu_1", answers: batchOf("previewed", changingPlan), code: exitChanges,
			stdout: []string{"on orders\n\nResult (changes: 1)\nchanges  <stdin>:1  adot/default on orders  https://fitout/r  1 to create; low risk\n\n=== "},
			absent: []string{"hunter2", "on clu_1"},
		},
		"a plan that does not come": {
			args: "plan -f - --timeout 1m", stdin: adotFile, code: exitTimedOut, stdout: []string{"Result (timed out: 1)"},
			answers: answers{"POST /v1/batches": page(requestIn("planning", "null")), getRequest: {requestIn("planning", "null")}},
		},
		"a blocked preview": {
			args: "plan -f -", stdin: adotFile, answers: batchOf("previewed", blockedPlan), code: exitBlocked, stdout: []string{"blocker name_taken"},
		},
		"a log in CI has no free-form text": {
			args: "plan -f - --full", stdin: adotFile, env: map[string]string{"CI": "true"}, answers: batchOf("previewed", changingPlan), code: exitChanges,
			stdout: []string{"+ values: (withheld)"}, absent: []string{"hunter2"},
		},
		"a pipeline says where it runs": {
			args: "plan -f -", stdin: adotFile, answers: batchOf("previewed", emptyPlan),
			env:  map[string]string{"GITLAB_CI": "true", "CI_PROJECT_URL": "https://code/shop", "CI_COMMIT_SHA": "abc"},
			sent: []string{`"source":{"commit":"abc","repository":"https://code/shop"}`},
		},
		"the worst result decides": {
			args: "apply -f -", stdin: adotFile + "---\n" + adotFile + "name: b",
			answers: answers{"POST /v1/batches": page(requestIn("awaiting_approval", changingPlan), requestIn("blocked", blockedPlan))},
			code:    exitBlocked, stdout: []string{"Result (blocked: 1, pending: 1)", "1 blocker\n\n=== <stdin>:4 ==="}, stderr: []string{"<stdin>:4: req_1: blocked."},
		},
		"a long wait is not silent": {
			args: "apply -f - --wait --timeout 90s -o json", stdin: adotFile, code: exitTimedOut,
			answers: answers{"POST /v1/batches": page(requestIn("queued", changingPlan)), getRequest: {requestIn("queued", changingPlan)}},
			stdout:  []string{`"result": "timed_out"`}, stderr: []string{"Still waiting for 1 request, after 1m"},
		},
		"the server's errors get their lines": {
			args: "apply -f -", stdin: adotFile + "---\nkind: adot\ncluster: clu_1", code: exitError,
			answers: answers{"POST /v1/batches": {`422 {"detail": "d", "errors": [{"pointer": "/requests/1/cluster", "detail": "repeats /requests/0"}]}`}},
			stderr:  []string{"<stdin>:5: /cluster: repeats <stdin>:1"},
		},
		"a server that stays down": {
			args: "apply -f - --timeout 10s", stdin: adotFile, answers: answers{"POST /v1/batches": {"503"}}, code: exitTimedOut,
			stderr: []string{"Trying again", "safe to run this again"},
		},
		"a bad file, in Markdown": {
			args: "plan -f - -o markdown", stdin: "kind: adot", code: exitError,
			stdout: []string{"### fitout plan: error\n\n```text\nno request was made, because of 1 error:\n<stdin>:1: /cluster: is required\n```\n"},
		},
	})
}

func TestRequestCommands(t *testing.T) {
	const approve = "POST /v1/requests/req_1/approve"
	waiting := requestIn("awaiting_approval", changingPlan)
	superseded := answers{getRequest: {`{"id": "req_1", "state": "superseded", "superseded_by": "req_2"}`}}
	approval := answers{getRequest: {waiting}, approve: {requestIn("queued", changingPlan)}}
	runCases(t, map[string]commandCase{
		"a flag replaces a file's field": {
			args: "request create -f - --cluster payments", stdin: "cluster: orders\nkind: karpenter\nspec: {karpenter_version: 1.10}",
			answers: answers{"POST /v1/requests": {requestIn("planning", "null")}, getRequest: {waiting}},
			sent:    []string{`{"cluster":"payments","kind":"karpenter","spec":{"karpenter_version":"1.10"}}`}, stdout: []string{"--digest sha256:1"},
		},
		"an error in the file has its line": {
			args: "request create -f - --action undo", stdin: adotFile + "spek: {}", code: exitError,
			stderr: []string{"\n<stdin>:3: /spek", "\n/action: must be"},
		},
		"a file of several": {args: "request create -f -", stdin: "[{}, {}]", code: exitError, stderr: []string{"holds 2 requests"}},
		"a blocked request": {
			args: "request create --cluster a --kind adot", answers: answers{"POST /v1/requests": {requestIn("blocked", blockedPlan)}},
			code: exitBlocked, stdout: []string{"blocker name_taken: It is taken."},
		},
		"approving with a digest":  {args: "request approve req_1 --digest sha256:2", answers: approval, sent: []string{`{"plan_digest":"sha256:2"}`}},
		"approving what was shown": {args: "request approve req_1", stdin: "Yes\n", answers: approval, sent: []string{`{"plan_digest":"sha256:1"}`}},
		"approving without a reply": {
			args: "request approve req_1", answers: approval, code: exitError, stderr: []string{"nothing was approved"}, absent: []string{approve},
		},
		"a watch outlasts a restart": {
			args: "request resume req_1 --watch",
			answers: answers{
				"POST /v1/requests/req_1/resume": {requestIn("applying", runningPlan)}, getRequest: {"502", "502", requestIn("succeeded", changingPlan)},
			},
			stdout: []string{"1/1  waiting  update eks.drain/a (drain), 1 of 2 nodes drained, 1 of 3 pods moved: A budget.", "req_1: succeeded."},
			stderr: []string{"Still trying after an error"},
		},
		"a rollback says where the pods are": {
			args: "request watch req_1", code: exitDeclined, absent: []string{"drained"},
			answers: answers{getRequest: {requestIn("aborted", `{"way_back": [{"id": "eks.drain/b", "action": "update", "purpose": "drain", "status": "done",
				"drain": {"nodes": [{"state": "drained"}], "returned_to": [{"pods_left": 3}, {"pods_left": 1}]}}]}`)}},
			stdout: []string{"rollback  1/1  done     update eks.drain/b (drain), 4 pods on 2 old nodes, 0 left on the new ones"},
		},
		"a successor is shown": {args: "request show req_1", answers: superseded, stdout: []string{"Superseded by  req_2\n"}},
		"one enablement's":     {args: "request list --enablement orders/adot", answers: answers{"GET /v1/requests": page()}, sent: []string{"enablement=orders%2Fadot"}},
		"a comment": {
			args: "request comment req_1 --comment Why?", answers: answers{"POST /v1/requests/req_1/comment": {waiting}},
			sent: []string{`{"comment":"Why?"}`}, stdout: []string{"req_1: awaiting approval."},
		},
	})
}

func TestApprovingSeveral(t *testing.T) {
	const both, digests = "request approve req_1 req_2 ", "--digest sha256:1 --digest sha256:2 "
	const approveFirst, approveSecond, getSecond = "POST /v1/requests/req_1/approve", "POST /v1/requests/req_2/approve", "GET /v1/requests/req_2"
	first := func(state string) []string { return []string{requestIn(state, changingPlan)} }
	second := func(state string) []string {
		return []string{strings.NewReplacer("req_1", "req_2", "sha256:1", "sha256:2").Replace(requestIn(state, changingPlan))}
	}
	with := func(changed answers) answers {
		return lo.Assign(answers{
			getRequest: first("awaiting_approval"), getSecond: second("awaiting_approval"), approveFirst: first("queued"), approveSecond: second("queued"),
		}, changed)
	}
	sent := []string{approveFirst + ` {"plan_digest":"sha256:1"}`, approveSecond + ` {"plan_digest":"sha256:2"}`}
	refusal := answers{approveFirst: {`409 {"detail": "The plan has changed."}`}}
	runCases(t, map[string]commandCase{
		"a digest each": {args: both + digests, answers: with(nil), sent: sent, stdout: []string{"Approved 2 plans.\nreq_1: queued. Why.\nreq_2: queued."}},
		"one question":  {args: both, stdin: "yes\n", answers: with(nil), sent: sent, stdout: []string{"Request  req_2", "Approve these 2 plans?"}},
		"no reply": {
			args: both, answers: with(nil), code: exitError, absent: []string{"POST"}, stderr: []string{"request approve req_1 req_2 --digest sha256:1,sha256:2"},
		},
		"the command for a script": {args: both + "--digest sha256:1,sha256:2 -o json", answers: with(nil), sent: sent, stdout: []string{"[\n  {"}},
		"a refusal stops no other": {
			args: both + digests + "--watch", answers: with(refusal), code: exitError, sent: sent, absent: []string{"GET"},
			stdout: []string{"Approved 1 plan.\nreq_2: queued."}, stderr: []string{"failed for 1 of 2 requests:\n  req_1: The plan has changed."},
		},
		"one that was not shown is not approved": {
			args: both, stdin: "yes\n", answers: with(answers{getRequest: first("planning")}), code: exitError, sent: sent[1:], absent: []string{approveFirst},
			stdout: []string{"Only req_2 can be approved. Approve this plan?"}, stderr: []string{"req_1: the request is in the state planning"},
		},
		"none awaits approval": {
			args: both, answers: with(answers{getRequest: first("failed"), getSecond: nil}), code: exitError, absent: []string{"Type yes"},
			stderr: []string{"2 of 2 requests"},
		},
		"the worst end decides": {
			args: both + digests + "--watch", answers: with(answers{getRequest: first("succeeded"), getSecond: second("failed")}), code: exitFailed,
			stdout: []string{"succeeded  req_1  adot/default on orders\nfailed     req_2"},
		},
		"one outlasts the wait": {
			args: both + digests + "--watch --timeout 1m", answers: with(answers{getRequest: first("succeeded")}), code: exitTimedOut, stderr: []string{"req_2"},
		},
	})
}

func TestARequestersTextCannotForgeWhatAnApproverSees(t *testing.T) {
	const reason = `"reason": "Routine\u001b[2J\u202e\nPlan: 1 unchanged."`
	escaped, raw := []string{`Routine\x1b[2J\u202e\nPlan: 1 unchanged.`}, []string{"\x1b", "\u202e", "\nPlan: 1 unchanged."}
	runCases(t, map[string]commandCase{
		"in a request":   {args: "request show req_1", answers: answers{getRequest: {`{` + reason + `}`}}, stdout: escaped, absent: raw},
		"in the history": {args: "audit", answers: answers{"GET /v1/audit": page(`{"details": {` + reason + `}}`)}, stdout: escaped, absent: raw},
	})
}

func TestAConfigIsTriedOnAStoredRequest(t *testing.T) {
	const freeze = `environments: {prod: {time_zone: UTC, freezes: [{from: "2020-01-01 00:00", until: "2021-01-01 00:00", reason: The long sale}]}}`
	try := func(config, flags string, c commandCase) commandCase {
		path := filepath.Join(t.TempDir(), "next.yaml")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		c.args = "rules test req_1 --config '" + path + "' " + flags
		c.answers = answers{getRequest + "/facts": {`{"cluster": {"environment": "prod", "team": "orders"}}`}}
		return c
	}
	runCases(t, map[string]commandCase{
		"no rule": try("", "", commandCase{stdout: []string{"It needs 1 approval from orders or an admin."}}),
		"an approval rule": try(`approvals: [{name: prod-security, when: 'cluster.environment == "prod"', approvals: 2, teams: [security]}]`, "",
			commandCase{stdout: []string{"2 approvals from security, by the rule prod-security"}}),
		"an automatic rule": try(`approvals: [{name: all, when: 'true', automatic: true}]`, "",
			commandCase{stdout: []string{"approved automatically, by all"}}),
		"in a freeze": try(freeze, "--at 2020-06-01T00:00:00Z",
			commandCase{stdout: []string{"It would wait until 2021-01-01 00:00:00 UTC", "The long sale"}}),
		"before a freeze": try(freeze, "--at 2019-12-31T23:59:00+01:00", commandCase{stdout: []string{"Its window is open."}}),
		"a guardrail": try(`guardrails: [{name: never, when: '!plan.widens_access', message: Not now.}]`, "",
			commandCase{code: exitBlocked, stdout: []string{"Blocked, denied_by_rule: Not now."}}),
		"a misspelt field": try("\napprovals:\n  - {name: slip, when: 'cluster.enviroment == \"prod\"', automatic: true}", "",
			commandCase{code: exitError, stderr: []string{"line 3", "enviroment"}}),
	})
}
