package e2e

import (
	"path/filepath"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

// A rollout as the release of schema 3 stored it, after the check of its first wave was skipped. Its dump has none.
const rolloutOfSchema3 = `
INSERT INTO rollouts (id, wish, skipped, requester_id, requester_name, state, state_detail, wave)
	SELECT 'rol_old', '{"kind": "adot", "selector": {"names": ["*"]}, "patch": {}, "soak": "1h", "concurrency": 5}', '[]', id, name, 'cancelled', 'It changed nothing. Of its requests, 1 is cancelled.', 2
	FROM principals WHERE name = 'platform-admin';
UPDATE requests SET rollout_id = 'rol_old', wave = 2, turn = 'excused' WHERE state = 'cancelled';
INSERT INTO audit_events (chain, sequence, time, type, actor_id, actor_name, token_id, team, cluster_id, request_id, details, hash_version, previous_hash, hash)
	VALUES ('global', 1000, now(), 'rollout.running', '', '', '', '', '', '', '{"rollout": "rol_old", "wave": "2", "skipped_check": "true"}', 1, '', '')`

func TestAnUpgradeWorksOutWhatBecameOfSchema3sRequests(t *testing.T) {
	t.Parallel()
	w := restoreDump(t, filepath.Join(dumpsDir, "schema-3"))
	w.server.sql(t, rolloutOfSchema3)
	w.server.sql(t, "INSERT INTO assessments SELECT id, 'clean', '[]', now() FROM clusters")
	w.server.serveWith(t, builtProgram, append(w.aws.Sandbox.Env(), "FITOUT_KEY_FILE="+keyFile, "FITOUT_DATABASE_URL="+w.server.databaseURL), "--only", "api")
	byState := lo.KeyBy(everyItem[api.Request](w.admin, "/v1/requests"), func(request api.Request) api.RequestState { return request.State })

	equal(t, "the successor", text(byState["superseded"].SupersededBy), byState["awaiting_approval"].ID)
	equal(t, "the rollout's detail", text(decode[api.Rollout](w.admin.get("/v1/rollouts/rol_old")).StateDetail),
		"None of its runs succeeded. Of its requests, 1 is cancelled. The drift check after wave 1 failed, and was skipped.")
	assessment := everyItem[api.Assessment](w.admin, "/v1/assessments")[0]
	contains(t, asJSON(assessment), `"state":"incomplete"`, "could not check add-ons, Fargate pods and Karpenter's nodes")
	failed := byState["failed"]
	contains(t, asJSON(w.enablement(failed).Unfinished), "Already changed: policy app-failed", "role of failed/app", "To finish, retry the request "+failed.ID)
	equal(t, "what is left of a request that never ran", w.enablement(byState["cancelled"]).Unfinished, nil)
}
