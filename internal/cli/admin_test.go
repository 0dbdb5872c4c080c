package cli

import "testing"

const (
	someToken = `{"id": "tok_1", "kind": "api", "principal": {"name": "bot"}, "role": "viewer", "team": "shop", "expires_at": "` + before + `",
		"rights": [{"role": "viewer", "team": "shop"}]}`
	someWebhook = `{"id": "whk_1", "name": "log", "format": "slack", "host": "hooks.example.com", "enabled": true, "events": ["request.failed"]}`
	someLink    = `{"id": "idn_1", "principal": {"name": "lead"}, "issuer": "portal:a", "subject": "4711"}`
)

func deliveryIn(state, attempt string) string {
	return `{"id": "dlv_1", "webhook_id": "whk_1", "event": {"type": "webhook.test"}, "state": "` + state + `", "attempts": [` + attempt + `]}`
}

func TestLists(t *testing.T) {
	const never = "0001-01-01 00:00:00 UTC"
	cases := map[string]commandCase{}
	for args, c := range map[string]struct{ path, item, row string }{
		"cluster list":    {"clusters", someCluster, "clu_1  orders  111111111111  us-west-2  dev          shop  present  -           unknown  -      unknown"},
		"request list":    {"requests", requestIn("queued", "null"), "req_1  orders   apply   adot/default  queued  dev        " + never},
		"enablement list": {"enablements", enablementWith("null"), "enb_1  orders   adot/default  active  " + never + "  not checked"},
		"rollout list":    {"rollouts", rolloutIn("running", "queued"), "rol_1  adot/default  running  0/2   dev        " + never + "  2 queued"},
		"webhook list":    {"webhooks", someWebhook, "whk_1  log   slack   hooks.example.com  true"},
		"identity list":   {"identities", someLink, "idn_1  lead       portal:a  4711     " + never},
		"token list":      {"tokens", someToken, "tok_1  api   bot   viewer  shop  expired  1999-01-01 00:00:00 UTC  (operator)  viewer in shop"},
		"webhook deliveries": {
			"deliveries", deliveryIn("failed", `{"error": "Refused."}`), "dlv_1  whk_1    webhook.test  " + never + "  failed  1         Refused.",
		},
	} {
		cases[args] = commandCase{args: args, answers: answers{"GET /v1/" + c.path: page(c.item)}, stdout: []string{"\n" + c.row + "\n"}}
	}
	twoPages := answers{"GET /v1/clusters": {`{"items": [{"id": "clu_1"}], "next_page_token": "next"}`, `{"items": [{"id": "clu_2"}]}`}}
	cases["every page"] = commandCase{args: "cluster list", answers: twoPages, stdout: []string{"clu_1", "clu_2"}, sent: []string{"page_token=next"}}
	cases["a limit"] = commandCase{args: "cluster list --limit 1", answers: twoPages, stderr: []string{"more than these 1"}, absent: []string{"clu_2"}}
	cases["none, for a script"] = commandCase{args: "cluster list -o json", answers: answers{"GET /v1/clusters": page()}, stdout: []string{"[]\n"}}
	runCases(t, cases)
}

func TestAccessCommands(t *testing.T) {
	issued := []string{`{"token": ` + someToken + `, "secret": "fitout_dummy"}`}
	runCases(t, map[string]commandCase{
		"a new token is only its secret": {
			args: "token create --name bot --role viewer --team shop", answers: answers{"POST /v1/tokens": issued},
			sent: []string{`{"name":"bot","role":"viewer","team":"shop"}`}, stdout: []string{"fitout_dummy\n"}, absent: []string{"tok_1"},
		},
		"rotating": {args: "token rotate tok_1", answers: answers{"POST /v1/tokens/tok_1/rotate": issued}, stdout: []string{"fitout_dummy\n"}},
		"revoking": {
			args: "token revoke tok_0", answers: answers{"POST /v1/tokens/tok_0/revoke": {`{"id": "tok_0", "also_revoked": [` + someToken + `]}`}},
			stdout: []string{"The token tok_0", "revoked too", "tok_1"},
		},
		"previewing a revocation": {
			args: "token revoke tok_1 --preview", answers: answers{"POST /v1/revocations": {`{"tokens": [` + someToken + `]}`}},
			sent: []string{`{"preview":true,"token":"tok_1"}`}, stdout: []string{"That would revoke 1 token."},
		},
		"linking an account": {
			args: "identity link --principal lead --issuer portal:a --subject 4711", answers: answers{"POST /v1/identities": {someLink}},
			stdout: []string{"the account 4711 of portal:a is linked to lead."},
		},
		"pausing every run": {
			args:    "runs pause --reason Incident",
			answers: answers{"POST /v1/runs/pause": {`{"paused": true, "paused_at": "` + after + `", "paused_by": "admin", "reason": "Incident"}`}},
			stdout:  []string{"Every run is paused since 2000-01-02 00:00:00 UTC, by admin: Incident"},
		},
	})
}

func TestWebhookCommands(t *testing.T) {
	endingAs := func(delivery string) answers {
		return answers{
			"GET /v1/webhooks": page(someWebhook), "POST /v1/webhooks/whk_1/test": {deliveryIn("pending", "")}, "GET /v1/deliveries/dlv_1": {delivery},
		}
	}
	runCases(t, map[string]commandCase{
		"the URL from standard input": {
			args: "webhook create log --url - --event request.failed", stdin: "https://hooks.example.com/a\n",
			answers: answers{"POST /v1/webhooks": {`{"webhook": ` + someWebhook + `, "secret": "whsec_dummy"}`}},
			sent:    []string{`{"events":["request.failed"],"name":"log","url":"https://hooks.example.com/a"}`},
			stdout:  []string{"Teams         all\n", "Secret        whsec_dummy\n"},
		},
		"an empty value clears a filter": {
			args: "webhook update LOG --team '' --disable", answers: answers{"GET /v1/webhooks": page(someWebhook), "PATCH /v1/webhooks/whk_1": {someWebhook}},
			sent: []string{`{"enabled":false,"teams":[]}`},
		},
		"an unknown webhook": {
			args: "webhook show other", answers: answers{"GET /v1/webhooks": page(someWebhook)}, code: exitError, stderr: []string{"no webhook other"},
		},
		"a test that arrives": {
			args: "webhook test log", answers: endingAs(deliveryIn("succeeded", `{"status": 204, "duration_ms": 7}`)), stdout: []string{"answered 204 in 7 ms"},
		},
		"a test that fails": {
			args: "webhook test log", answers: endingAs(deliveryIn("failed", `{"error": "Refused."}`)), code: exitFailed, stderr: []string{"Refused."},
		},
		"a test that waits": {args: "webhook test log", answers: endingAs(deliveryIn("pending", "")), code: exitTimedOut},
	})
}

func TestAuditCommands(t *testing.T) {
	history := answers{
		"GET /v1/audit/heads":         {`{"heads": [{"chain": "global", "sequence": 2, "hash": "abc"}]}`},
		"GET /v1/audit/chains/global": page(`{"chain": "global", "sequence": 1, "hash_version": 1}`, `{"chain": "global", "sequence": 2}`),
		"GET /v1/audit": page(`{"type": "request.approved", "actor": {"name": "lead"}, "cluster_id": "clu_1", "cluster_name": "orders",
			"details": {"plan": "a", "comment": "Go ahead"}}`),
	}
	runCases(t, map[string]commandCase{
		"a filtered list":               {args: "audit --since 24h", answers: history, sent: []string{"since=1999-12-31T00"}, stdout: []string{`comment="Go ahead" plan=a`}},
		"clusters by name":              {args: "audit", answers: history, stdout: []string{"request.approved  orders"}, absent: []string{"clu_1"}},
		"for a spreadsheet":             {args: "audit -o csv", answers: history, stdout: []string{"\ufeffid,time,", ",orders,0001-01-01 00:00:00,comment: Go ahead | plan: a\n"}},
		"no heading without the events": {args: "audit -o csv", code: exitError, absent: []string{"id,time"}},
		"a broken chain's cluster": {
			args: "audit verify -f -", stdin: `{"chain": "clu_1", "cluster_id": "clu_1", "cluster_name": "orders", "hash": "a", "hash_version": 1}`,
			code: exitError, stderr: []string{"the chain clu_1 is broken", "clu_1 is the cluster orders"},
		},
		"the heads":    {args: "audit heads", answers: history, stdout: []string{`"hash": "abc"`}},
		"an export":    {args: "audit export", answers: history, stdout: []string{"}\n{", `"sequence":2`}},
		"a wrong hash": {args: "audit verify", answers: history, code: exitError, stderr: []string{"global"}, absent: []string{"Every event follows"}},
	})
}
