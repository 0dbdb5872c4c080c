package cli

import (
	"strings"
	"testing"
)

const (
	createUpgrade = "POST /v1/upgrades"
	getUpgrade    = "GET /v1/upgrades/upg_1"
	versionPlan   = `{"digest": "sha256:1", "risk": "high", "effects": ["irreversible"],
		"findings": [{"code": "rollback_open", "severity": "info", "message": "It can go back."}], "steps": [
		{"id": "eks.cluster/shop", "action": "update", "purpose": "control plane", "changes": [{"field": "version", "before": "1.33", "after": "1.34"}]}]}`
)

// upgradeIn has the stages of one cluster, whose only request is req_1.
func upgradeIn(state, stageState, requestState string) string {
	return `{"id": "upg_1", "state": "` + state + `", "to": "1.34", "soak": "30m", "digest": "sha256:all", "requester": {"name": "dev"}, "wave_count": 1,
		"clusters": [{"id": "clu_1", "name": "shop", "from": "1.33", "wave": 1}],
		"findings": [
			{"code": "terraform_version", "severity": "warning", "message": "Terraform would roll it back.", "remedy": "Set version.", "cluster_name": "shop"},
			{"code": "terraform_version", "severity": "warning", "message": "Terraform would roll it back.", "remedy": "Set version.", "cluster_name": "shop", "stage": "control_plane"},
			{"code": "rolling", "severity": "warning", "object": "blue", "message": "It rolls.", "cluster_name": "shop", "stage": "node_groups"},
			{"code": "rolling", "severity": "warning", "object": "green", "message": "It rolls.", "cluster_name": "shop", "stage": "node_groups"},
			{"code": "rollback_open", "severity": "info", "message": "It can go back.", "cluster_name": "shop", "stage": "control_plane"},
			{"code": "note", "severity": "info", "message": "A note.", "remedy": "Its remedy.", "cluster_name": "shop"}],
		"abort": [{"cluster": "clu_1", "kind": "control-plane", "name": "default", "spec": {"version": "1.33", "rollback": true}}],
		"stages": [` + stagesOf("clu_1", stageState, requestState) + `]}`
}

func stagesOf(clusterID, stageState, requestState string) string {
	return `{"name": "control_plane", "title": "Control plane", "cluster_id": "` + clusterID + `", "cluster_name": "shop", "state": "` + stageState + `",
			"requests": [{"id": "req_1", "kind": "control-plane", "name": "default", "state": "` + requestState + `", "plan_digest": "sha256:1"}]},
		{"name": "addons", "title": "Add-ons", "cluster_id": "` + clusterID + `", "state": "pending", "waits_for": ["Update coredns."]}`
}

func TestAskingForAnUpgrade(t *testing.T) {
	waiting := upgradeIn("awaiting_approval", "pending", "previewed")
	answering := func(upgrade string) answers {
		return answers{createUpgrade: {`{"id": "upg_1", "state": "planning"}`}, getUpgrade: {upgrade}, getRequest: {requestIn("previewed", versionPlan)}}
	}
	refused := func(args, want string) commandCase {
		return commandCase{args: args, stdin: "cluster: shop\nto: '1.34'\nconcurrency: 0", code: exitError, stderr: []string{want}, absent: []string{createUpgrade + " "}}
	}
	runCases(t, map[string]commandCase{
		"the approver reads every stage": {
			args: "upgrade shop --to 1.34", answers: answering(waiting), sent: []string{`{"cluster":"shop","to":"1.34"}`},
			stdout: []string{
				"shop from 1.33 to 1.34", "Findings\n  warning terraform_version: Terraform would roll it back.\n      Set version.\n",
				"  warning rolling: It rolls.\n      For blue, green\n  info note: A note.\n\nStages\n 1. Control plane\n",
				"control-plane/default, req_1: 1 to update; high risk\n      Risk: high (cannot be undone)\n      ~ update eks.cluster/shop (control plane)\n", "1.34\n      # It can go back.\n 2. Add-ons\n",
				"It waits for an owner: Update coredns.", `control-plane/default {"version":"1.33","rollback":true}`, "fitout upgrade approve upg_1 --digest sha256:all",
			},
		},
		"every option": {
			args: "upgrade create --environment dev --to 1.30 --adopt --soak 1h --preview --alarm a,b --image gpu=ami-0123456789 --concurrency 2 " +
				"--wave '{size: 1}' --waiver '{code: insight_error, object: \"a: b\", reason: Fixed}' -o json",
			answers: answering(upgradeIn("previewed", "pending", "previewed")), stdout: []string{`"state": "previewed"`},
			sent: []string{`{"adopt":true,"alarms":["a,b"],"concurrency":2,"images":{"gpu":"ami-0123456789"},"preview":true,"selector":{"environments":["dev"],"names":["*"]},` +
				`"soak":"1h","to":"1.30","waivers":[{"code":"insight_error","object":"a: b","reason":"Fixed"}],"waves":[{"size":1}]}`},
		},
		"a flag replaces the file's clusters": {
			args: "upgrade shop -f - --rollback", stdin: "selector: {names: ['*']}\nto: 1.30", answers: answering(waiting), sent: []string{`{"cluster":"shop","rollback":true,"to":"1.30"}`},
		},
		"a cluster that is there already": {
			args: "upgrade shop --to 1.34", answers: answering(`{"id": "upg_1", "state": "running"}`), stdout: []string{"No stage has anything to do."},
		},
		"blocked": {
			args: "upgrade shop --to 1.34 --watch", answers: answering(upgradeIn("blocked", "pending", "previewed")), code: exitBlocked, absent: []string{"upgrade approve"},
		},
		"a preview with a blocker": {
			args: "upgrade shop --to 1.34 --preview", answers: answering(strings.ReplaceAll(upgradeIn("previewed", "pending", "previewed"), "warning", "blocker")), code: exitBlocked,
		},
		"a version that the server refuses": {
			args: "upgrade -f -", stdin: "cluster: shop\nto: '1.36'", code: exitError, stderr: []string{"<stdin>:2: /to: must be 1.34"},
			answers: answers{createUpgrade: {`422 {"detail": "d", "errors": [{"pointer": "/to", "detail": "must be 1.34"}]}`}},
		},
		"a lost answer":           {args: "upgrade shop --to 1.34", answers: answers{createUpgrade: {"502", waiting}}, code: exitError, stderr: []string{"`fitout upgrade list`"}},
		"nothing":                 {args: "upgrade", stdout: []string{"Available Commands"}},
		"a misspelt command":      refused("upgrade aprove upg_1", `did you mean "approve"?`),
		"no version":              refused("upgrade shop", "give --to VERSION"),
		"no version for many":     refused("upgrade --all", "needs --to VERSION"),
		"no cluster":              refused("upgrade --to 1.34", "takes either"),
		"a cluster and selector":  refused("upgrade shop --all --to 1.34", "takes either"),
		"an empty selector":       refused("upgrade --environment '' --to 1.34", "--environment is empty"),
		"a version with a patch":  refused("upgrade shop --to 1.34.1", `/to: must be a minor version such as "1.34"`),
		"a waiver with no reason": refused("upgrade shop --to 1.34 --waiver '{code: insight_error, object: a}'", "/waivers/0/reason"),
		"a bad file":              refused("upgrade -f -", "<stdin>:3: /concurrency"),
	})
}

func TestFollowingAndSteeringAnUpgrade(t *testing.T) {
	const approve = "POST /v1/upgrades/upg_1/approve"
	waiting, running := upgradeIn("awaiting_approval", "pending", "previewed"), upgradeIn("running", "running", "applying")
	held := func(upgrade string) string {
		return strings.Replace(upgrade, `"wave": 1`, `"wave": 1, "holds": ["Karpenter is held."], "rollback_until": "2999-01-01T00:00:00Z", "rollback_detail": "It needs no force."`, 1)
	}
	uncovered := strings.Replace(upgradeIn("halted", "halted", "awaiting_approval"), `"plan_digest"`, `"differences": ["It deletes."], "plan_digest"`, 1)
	twoClusters := strings.NewReplacer(`"clusters": [`, `"clusters": [{"id": "clu_2", "name": "mall", "from": "1.33", "wave": 2}, `,
		`"stages": [`, `"stages": [`+stagesOf("clu_2", "pending", "previewed")+", ").Replace(waiting)
	soaking := strings.NewReplacer(`"to"`, `"state_detail": "It soaks.", "to"`,
		`"requests"`, `"state_detail": "It soaks.", "soak_ends_at": "2999-01-01T00:00:00Z", "requests"`).Replace(running)
	reading := func(upgrades ...string) answers {
		draining := strings.Replace(versionPlan, `"action"`, `"status": "running", "drain": {"nodes": [{"state": "drained"}, {}], "pods_moved": 3, "pods_left": 1}, "action"`, 1)
		return answers{getUpgrade: upgrades, getRequest: {requestIn("applying", draining)}, approve: {running}}
	}
	runCases(t, map[string]commandCase{
		"list": {args: "upgrade list --cluster shop", answers: answers{"GET /v1/upgrades": page(running)}, sent: []string{"cluster=shop"}, stdout: []string{"upg_1  shop      1.34  running"}},
		"clusters that are alike are shown once": {
			args: "upgrade show upg_1", answers: reading(twoClusters), stdout: []string{"=== Stages of 2 clusters, from 1.33 ===\n    Wave 2: mall\n    Wave 1: shop\n"},
		},
		"one of them":          {args: "upgrade get upg_1 --cluster shop", answers: reading(twoClusters), stdout: []string{"Stages of 1 cluster"}, absent: []string{"mall"}},
		"a cluster it has not": {args: "upgrade show upg_1 --cluster other", answers: reading(twoClusters), code: exitError, stderr: []string{"but mall, shop"}},
		"show, as a plan changes": {
			args: "upgrade show upg_1", answers: answers{getUpgrade: {waiting}, getRequest: {requestIn("previewed", `{"digest": "sha256:new"}`)}},
			code: exitError, stderr: []string{"req_1 was planned again"}, absent: []string{"sha256:all"},
		},
		"approve with the digest": {args: "upgrade approve upg_1 --digest sha256:mine", answers: reading(waiting), sent: []string{`{"digest":"sha256:mine"}`}},
		"approve without a reply": {args: "upgrade approve upg_1", answers: reading(waiting), code: exitError, stderr: []string{"nothing was approved"}, absent: []string{approve}},
		"approve what runs":       {args: "upgrade approve upg_1", stdin: "yes\n", answers: reading(running), code: exitError, absent: []string{approve}},
		"approve a difference": {
			args: "upgrade approve upg_1", stdin: "yes\n", answers: reading(uncovered), sent: []string{`{"digest":"sha256:all"}`},
			stdout: []string{"Not as approved: It deletes.", "~ update eks.cluster/shop"}, absent: []string{"Someone other"},
		},
		"watch to success": {
			args: "upgrade watch upg_1", answers: reading(running, held(upgradeIn("succeeded", "succeeded", "succeeded"))),
			stdout: []string{"  Control plane: running.", "1 of 2 nodes drained, 3 of 4 pods moved", "req_1: succeeded.", "It is open until 2999-01-01 00:00:00 UTC. It needs no force."},
		},
		"a watch says each thing once": {
			args: "upgrade watch upg_1", answers: reading(soaking, upgradeIn("succeeded", "succeeded", "succeeded")),
			stdout: []string{"soaking until 2999-01-01 00:00:00 UTC.\n", "upg_1: running.\n"}, absent: []string{"It soaks", "shop  "},
		},
		"watch a fleet": {
			args: "upgrade watch upg_1 --timeout 5s", answers: reading(strings.Replace(running, `"clusters": [`, `"clusters": [{"id": "clu_2"}, `, 1)), code: exitTimedOut,
			stdout: []string{"shop  Control plane: running.", "shop      req_1  1/1  running"},
		},
		"watch to a difference": {args: "upgrade watch upg_1", answers: reading(running, uncovered), code: exitFailed, stdout: []string{"Not as approved: It deletes."}},
		"watch an abort":        {args: "upgrade watch upg_1", answers: reading(upgradeIn("aborting", "running", "applying"), upgradeIn("aborted", "succeeded", "succeeded")), code: exitDeclined},
		"watch to the timeout":  {args: "upgrade watch upg_1 --timeout 70s", answers: reading(waiting), code: exitTimedOut, stdout: []string{"Still waiting"}},
		"a cancel says what is held": {
			args: "upgrade cancel upg_1", answers: answers{"POST /v1/upgrades/upg_1/cancel": {held(upgradeIn("cancelled", "succeeded", "succeeded"))}},
			stdout: []string{"upg_1: cancelled.\n\nHeld back\n  Karpenter is held.\n"},
		},
		"retry": {args: "upgrade retry upg_1 --skip-check", answers: answers{"POST /v1/upgrades/upg_1/retry": {running}}, sent: []string{`{"skip_check":true}`}},
	})
}

func TestAPreflightSaysOnceWhatItsNotesShare(t *testing.T) {
	note := func(message string) string {
		return `{"code": "upgrade_stage", "severity": "info", "message": "` + message + `", "remedy": "Preview it."}`
	}
	commandCase{
		args: "upgrade check shop", answers: answers{"POST /v1/clusters/shop/upgrade-check": {`{"state": "ready", "findings": [` + note("One.") + "," + note("Two.") + `]}`}},
		stdout: []string{"One.\n  info upgrade_stage: Two.\n      Preview it.\n"},
	}.run(t)
}

func TestWhereTheFleetStands(t *testing.T) {
	const extended = `{"status": "extended", "standard_ends_at": "2026-12-02T00:00:00Z", "extended_ends_at": "2027-12-02T00:00:00Z", "extra_monthly_usd": 1095}`
	runCases(t, map[string]commandCase{
		"the fleet": {
			args: "cluster support", answers: answers{"GET /v1/support": {`{"extra_monthly_usd": 1095, "unknown": ["far"],
				"versions": [{"version": "1.34", "clusters": ["a", "b", "c"], "support": ` + extended + `}],
				"timeline": [{"at": "2027-12-02T00:00:00Z", "version": "1.34", "ends": "extended", "auto_upgrades": true, "clusters": ["a"], "extra_monthly_usd": 1095}]}`}},
			stdout: []string{"costs at least $1,095 a month", "1.34        extended  2027-12-02  $1,095       a, b, c", "2027-12-02  extended support for 1.34 ends, and AWS upgrades  a", "    far\n"},
			absent: []string{"partition"},
		},
		"what is not known is not free": {
			args: "cluster list", answers: answers{"GET /v1/clusters": page(`{"kubernetes_version": "1.34"}`, `{"kubernetes_version": "1.34", "support": {"status": "unsupported"}}`)},
			stdout: []string{"unknown      -      unknown\n", "unsupported  -      unknown\n"}, absent: []string{"$0"},
		},
		"a cluster": {
			args: "cluster show a", answers: answers{"GET /v1/clusters/a": {`{"support": ` + extended + `}`}},
			stdout: []string{"Standard until  2026-12-02\n", "Extra cost      $1,095 a month\n"},
		},
	})
}
