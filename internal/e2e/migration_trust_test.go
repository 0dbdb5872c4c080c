package e2e

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
)

// Rows as the release of schema 3 stored them, of sorts that its dump lacks.
const moreOfSchema3 = `
UPDATE clusters SET external_id = 'CANARY-id', proxy_url = 'http://proxy:CANARY@127.0.0.1:1' WHERE name = 'billing';
INSERT INTO webhooks (id, name, format, url, events, teams, environments, secret)
	VALUES ('whk_old', 'log', 'standard', '$URL', '{}', '{}', '{}', '$SECRET');
INSERT INTO principals (id, name) VALUES ('prn_bot', 'bot');
INSERT INTO tokens (id, secret_hash, principal_id, principal_name, role, team, makers, kind, parents, identity_id, expires_at)
	SELECT 'tok_bot', sha256('bot'), 'prn_bot', 'bot', 'viewer', 'orders', ARRAY[id], 'api', '{}', '', now() + '1 day' FROM principals WHERE name = 'platform-admin';
UPDATE plans SET body = jsonb_set(body, '{findings}', '[{"code": "values_invalid", "severity": "blocker", "message": "It is not CANARY-value."}]')
	WHERE id IN (SELECT plan_id FROM requests WHERE state = 'blocked');
UPDATE requests SET state_detail = 'It is not CANARY-value.' WHERE state = 'blocked';
UPDATE enablements SET drift = '{"state": "unknown", "checked_at": "2026-01-01T00:00:00Z", "findings": [{"code": "object_invalid", "severity": "blocker", "message": "CANARY-drift"}]}'
	WHERE state = 'active';
INSERT INTO plans (id, request_id, digest, body, verdict) OVERRIDING SYSTEM VALUE
	SELECT -plans.id, request_id, digest, body, verdict FROM plans JOIN requests ON requests.plan_id = plans.id WHERE state = 'awaiting_approval'`

func TestAnUpgradeProtectsWhatSchema3HeldInTheClear(t *testing.T) {
	t.Parallel()
	w := restoreDump(t, filepath.Join(dumpsDir, "schema-3"))
	database, hook := w.server.databaseURL, listenAsReceiver(t, 200)
	const signingSecret = "whsec_Q0FOQVJZQ0FOQVJZQ0FOQVJZQ0FOQVJZ"
	w.server.sql(t, strings.NewReplacer("$URL", hook.url, "$SECRET", signingSecret).Replace(moreOfSchema3))
	waiting := queryAll(t, database, pgx.RowToStructByPos[struct{ ID, Digest string }],
		"SELECT requests.id, digest FROM requests JOIN plans ON plans.id = plan_id WHERE state = 'awaiting_approval'")[0]

	before := dump(t, database)
	contains(t, runProgram(t, database, []string{"FITOUT_KEY_FILE="}, "migrate").exited(t, 1).err, "need a key", "Nothing was changed")
	equal(t, "whether the refusal has changed the database", dump(t, database) != before, false)

	w.server.serveWith(t, builtProgram, append(w.aws.Sandbox.Env(), "FITOUT_KEY_FILE="+keyFile, "FITOUT_DATABASE_URL="+database), "--config", savedAs(t, "config.yaml", allowLoopback))
	lacks(t, dump(t, database), "CANARY-id", "CANARY@", signingSecret, privatePath)
	equal(t, "the webhook's host", decode[api.Webhook](w.admin.get("/v1/webhooks/whk_old")).Host, must(url.Parse(hook.url))(t).Host)
	w.admin.command("webhook", "test", "log").exited(t, 0)
	hook.mutex.Lock()
	check(t, hook.taken[0].verify(signingSecret))
	hook.mutex.Unlock()

	contains(t, w.requester.readAll("/v1/enablements"), "CANARY-drift")
	lacks(t, w.server.newUser(t, "a-viewer", "viewer", "orders").readAll("/v1/requests", "/v1/enablements"), canary)

	// An earlier plan had the same digest, so that does not say which warnings were read.
	w.approver.post("/v1/requests/"+waiting.ID+"/approve", api.NewApproval{PlanDigest: waiting.Digest}).refused(409, "plan-changed")
	decode[api.Request](w.approver.approve(w.reread(api.Request{ID: waiting.ID})))

	ending := decode[api.Revocation](w.admin.post("/v1/revocations", api.NewRevocation{Principal: new("platform-admin"), Preview: new(true)}))
	contains(t, asJSON(holdersOf(ending.Tokens)), "bot api")
}
