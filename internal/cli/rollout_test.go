package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

const (
	getRollout  = "GET /v1/rollouts/rol_1"
	rolloutFile = "kind: adot\nselector: {names: [shop-*]}\npatch: {tags: {Version: 1.10}}\nwaves: [{size: 1}]\n"
)

// rolloutIn has two requests, both in the given state.
func rolloutIn(state, requestState string) string {
	return `{"id": "rol_1", "state": "` + state + `", "kind": "adot", "name": "default", "digest": "sha256:all", "requester": {"name": "dev"},
		"patch": {"a": 1}, "selector": {"names": ["shop-*"], "labels": {"tier": "1"}}, "concurrency": 5, "soak": "10m", "wave_count": 2,
		"counts": {"` + requestState + `": 2}, "groups": [{"request_ids": ["req_1", "req_2"], "risk": "low", "changes": ["create role"]}],
		"skipped": [{"cluster_name": "shop-3", "reason": "It has no such enablement."}], "requests": [
		{"id": "req_1", "cluster_name": "shop-1", "name": "default", "wave": 1, "state": "` + requestState + `", "plan_digest": "sha256:1"},
		{"id": "req_2", "cluster_name": "shop-2", "name": "other", "wave": 2, "state": "` + requestState + `", "plan_digest": "sha256:2"}]}`
}

func TestRolloutCommands(t *testing.T) {
	const create, approve = "POST /v1/rollouts", "POST /v1/rollouts/rol_1/approve"
	waiting, running := rolloutIn("awaiting_approval", "awaiting_approval"), rolloutIn("running", "queued")
	example := []string{requestIn("awaiting_approval", changingPlan)}
	approval := func(refused string) answers {
		result := `{"approved": ["req_1"], "refused": {` + refused + `}, "rollout": ` + running + `}`
		return answers{getRollout: {waiting}, getRequest: example, approve: {result}}
	}
	// ofOneTeam is the rollout as it is seen by someone from whom some of it is hidden.
	ofOneTeam := func(rollout string) answers {
		rollout = strings.Replace(rollout, `"digest": "sha256:all"`, `"digest": "sha256:part", "whole_digest": "sha256:all", "hidden": 1`, 1)
		return lo.Assign(approval(""), answers{getRollout: {rollout}})
	}
	endingAs := func(state, requestState string) answers {
		return answers{getRollout: {running, rolloutIn(state, requestState)}}
	}
	runCases(t, map[string]commandCase{
		"create shows the groups": {
			args: "rollout create -f -", stdin: rolloutFile,
			answers: answers{create: {rolloutIn("planning", "planning")}, getRollout: {waiting}, getRequest: example},
			sent:    []string{`"patch":{"tags":{"Version":"1.10"}}`},
			stdout: []string{
				"Selector  names shop-*; labels tier=1\n",
				"=== Group 1 of 1: 2 plans, low risk ===\n    On shop-1, shop-2/other\n    The plan for shop-1, in req_1:\n", "+ create iam.role/a",
				"Skipped\n  It has no such enablement.\n    shop-3\n", "fitout rollout approve rol_1 --digest sha256:all",
			},
		},
		"create with a blocked plan": {
			args: "rollout create -f -", stdin: rolloutFile, answers: answers{create: {rolloutIn("awaiting_approval", "blocked")}, getRequest: example},
			code: exitBlocked, stderr: []string{"rol_1 has 2 blocked requests"},
		},
		"create with a bad file": {
			args: "rollout create -f -", stdin: rolloutFile + "concurrency: 0", code: exitError,
			stderr: []string{"<stdin>:5: /concurrency"}, absent: []string{create},
		},
		"create with a field that the server refuses": {
			args: "rollout create -f -", stdin: rolloutFile, code: exitError, stderr: []string{"<stdin>:2: /selector: matches no cluster"},
			answers: answers{create: {`422 {"detail": "d", "errors": [{"pointer": "/selector", "detail": "matches no cluster"}]}`}},
		},
		"create with a lost answer": {
			args: "rollout create -f -", stdin: rolloutFile, answers: answers{create: {"502", waiting}},
			code: exitError, stderr: []string{"may have been made"},
		},
		"show, as a plan changes": {
			args: "rollout show rol_1", answers: answers{getRollout: {waiting}, getRequest: {requestIn("awaiting_approval", `{"digest": "sha256:new"}`)}},
			code: exitError, stderr: []string{"req_1 was planned again"}, absent: []string{"sha256:all"},
		},
		"approve with the digest": {
			args: "rollout approve rol_1 --digest sha256:all", answers: approval(""), sent: []string{`{"plans":{"req_1":"sha256:1","req_2":"sha256:2"}}`},
		},
		"approve a team's part, with the maker's digest": {args: "rollout approve rol_1 --digest sha256:all", answers: ofOneTeam(waiting), sent: []string{approve}},
		"approve a team's part, with its own":            {args: "rollout approve rol_1 --digest sha256:part", answers: ofOneTeam(waiting), sent: []string{approve}},
		"approve a team's part again": {
			args: "rollout approve rol_1 --digest sha256:all", answers: ofOneTeam(running), code: exitError, stderr: []string{"the rest are other teams'"},
		},
		"approve with an old digest": {
			args: "rollout approve rol_1 --digest sha256:old", answers: approval(""), code: exitError,
			stderr: []string{"nothing was approved"}, absent: []string{approve},
		},
		"approve without a reply": {
			args: "rollout approve rol_1", answers: approval(""), code: exitError, stderr: []string{"nothing was approved"}, absent: []string{approve},
		},
		"approve, which a rule refuses": {
			args: "rollout approve rol_1", stdin: "yes\n", answers: approval(`"req_2": "It needs security."`), code: exitError,
			stdout: []string{"Approved 1 plan.\n\nRefused\n  It needs security.\n    shop-2/other\n"},
		},
		"watch to success": {
			args: "rollout watch rol_1", answers: endingAs("succeeded", "succeeded"), stdout: []string{"wave 2  shop-2/other, req_2: succeeded."},
		},
		"watch to a halt":   {args: "rollout watch rol_1", answers: endingAs("halted", "failed"), code: exitFailed, stdout: []string{"1  !  1 failed"}},
		"watch to a cancel": {args: "rollout watch rol_1", answers: endingAs("cancelled", "cancelled"), code: exitDeclined},
		"watch to the timeout": {
			args: "rollout watch rol_1 --timeout 70s", answers: endingAs("paused", "queued"), code: exitTimedOut, stdout: []string{"Still waiting"},
		},
		"retry": {
			args: "rollout retry rol_1 --skip-check", answers: answers{"POST /v1/rollouts/rol_1/retry": {running}},
			sent: []string{`{"skip_check":true}`}, stdout: []string{"rol_1: running."},
		},
	})
}

func TestTheDiagramOfTheWaves(t *testing.T) {
	rollout := api.Rollout{State: "running", Wave: 1, WaveCount: 3, SoakEndsAt: new(time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC))}
	for wave, states := range [][]api.RequestState{{"succeeded"}, {"applying", "queued", "failed", "awaiting_approval", "cancelled"}} {
		for _, state := range states {
			rollout.Requests = append(rollout.Requests, api.RolloutRequest{ID: "req_1", ClusterName: "shop", Name: "app", Wave: wave + 1, State: state})
		}
	}
	expectText(t, render(func(p *printer) { printWaves(p, rollout) }), `
Waves
  1  #      1 succeeded; soaking until 2999-01-01 00:00:00 UTC
  2  >.!?-  1 applying, 1 awaiting approval, 1 cancelled, 1 failed, 1 queued
  # succeeded   > running   . waiting   ? awaiting approval   ! needs a person   - left out
  ! shop/app, req_1: failed.
`)
}

func TestARolloutSaysWhatIsLeftToDo(t *testing.T) {
	needs := []api.Requirement{
		{Approvals: 1, Teams: []string{"shop"}, ApprovedBy: []string{"lead"}, Met: true},
		{Rule: new("prod"), Approvals: 3, Teams: []string{"shop", "sre"}, ApprovedBy: []string{"lead"}, Candidates: []string{"two"}},
	}
	left := &api.Unfinished{Left: "Already changed: role a.", Remedy: "Retry it."}
	rollout := api.Rollout{WaveCount: 1, SkippedChecks: []int{1}, Requests: []api.RolloutRequest{
		{Wave: 1, ClusterName: "a", State: "awaiting_approval", Requirements: needs},
		{Wave: 1, ClusterName: "b", State: "awaiting_approval", Requirements: needs},
		{Wave: 1, ClusterName: "half", State: "cancelled", Requirements: needs, Unfinished: left},
		{Wave: 1, ClusterName: "untouched", State: "cancelled"},
		{Wave: 1, ClusterName: "running", State: "applying", Unfinished: left},
	}}
	expectText(t, render(func(p *printer) {
		printWaves(p, rollout)
		printApprovers(p, rollout)
	}), `
Waves
  1  ??-->  1 applying, 2 awaiting approval, 2 cancelled; its drift check failed, and was skipped
  `+cellLegend+`

Left half changed
  half: Already changed: role a.
    Retry it.

Awaiting approval
  Approved by lead
    a, b
  Still needs 2 approvals from shop or sre, by the rule prod; ask two
    a, b
`)
}
