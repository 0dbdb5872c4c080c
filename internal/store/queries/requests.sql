-- name: CreateRequest :one
INSERT INTO requests (id, enablement_id, cluster_id, cluster_name, team, kind, name, action, spec, reason, requester_id, requester_name,
                      requester_team, requester_rights, person_id, person_name, source, preview, adopt, parent_id, turn, trace_parent, makers,
                      wave, stage, staging, preview_id, state)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, 'planning')
RETURNING *;

-- name: GetRequest :one
SELECT * FROM requests WHERE id = $1;

-- name: LockClusterOfRequest :one
-- Gives the database's time, which is the only clock that replicas share.
SELECT clock_timestamp()::timestamptz AS now FROM clusters
WHERE clusters.id = (SELECT cluster_id FROM requests WHERE requests.id = $1)
FOR NO KEY UPDATE;

-- name: SaveRequest :exec
UPDATE requests
SET state = $2, state_detail = $3, plan_id = $4, expires_at = $5, outputs = $6, stop_in = $7, verified = $8,
    failing_since = $9, held = $10, fence = $11, lease_expires_at = $12, updated_at = $13, rollback_plan_id = $14,
    approver_teams = $15, window_overridden = $16, turn = $17, crashes = $18, joiners = $19, makers = $20, stale_notice = $21, successor_id = $22,
    differences = coalesce($23, differences), preapproved = $24
WHERE id = $1;

-- name: ListRequests :many
SELECT * FROM requests
WHERE (@after::bigint = 0 OR seq < @after)
  AND (@teams::text[] IS NULL OR team = ANY (@teams::text[]) OR requester_team = ANY (@teams::text[]) OR approver_teams && @teams::text[])
  AND (@team::text = '' OR team = @team)
  AND (@cluster_id::text = '' OR cluster_id = @cluster_id)
  AND (@enablement_id::text = '' OR enablement_id = @enablement_id)
  AND (@kind::text = '' OR kind = @kind)
  AND (@state::text = '' OR state = @state)
  AND preview = (@state = 'previewed') AND NOT (preview AND parent_id <> '')
  AND (@requester::text = '' OR lower(requester_name) = lower(@requester) OR lower(person_name) = lower(@requester))
ORDER BY seq DESC
LIMIT @row_limit;

-- name: ListUnfinishedRequests :many
SELECT * FROM requests
WHERE cluster_id = $1 AND NOT preview AND state IN ('planning', 'blocked', 'awaiting_approval', 'queued', 'applying', 'aborting', 'paused', 'failed')
ORDER BY seq;

-- name: ListWaitingRequests :many
SELECT requests.id FROM requests
WHERE requests.state = 'awaiting_approval' OR requests.state = 'previewed' AND NOT requests.preapproved
  AND requests.parent_id IN (SELECT rollouts.id FROM rollouts WHERE rollouts.state = 'awaiting_approval')
ORDER BY requests.seq;

-- name: FindSuccessor :one
SELECT id FROM requests
WHERE enablement_id = $1 AND seq > $2 AND NOT preview AND state NOT IN ('cancelled', 'rejected', 'superseded', 'expired', 'aborted')
ORDER BY seq DESC
LIMIT 1;

-- name: ListOverdueRequests :many
-- A dead worker's come first, however many wait for a worker at all.
SELECT id FROM requests WHERE lease_expires_at < now() OR expires_at < now() ORDER BY held DESC, parent_id <> '' LIMIT 200;

-- name: CreatePlan :one
INSERT INTO plans (request_id, digest, body) VALUES ($1, $2, $3) RETURNING id;

-- name: GetPlan :one
SELECT * FROM plans WHERE id = $1;

-- name: ListPlans :many
SELECT * FROM plans WHERE request_id = $1 ORDER BY id;

-- name: GetLastPins :one
-- Those of the enablement's last request that succeeded.
SELECT coalesce(plans.body -> 'pins', '{}')::jsonb FROM requests JOIN plans ON plans.id = requests.plan_id
WHERE requests.enablement_id = $1 AND requests.state = 'succeeded'
ORDER BY requests.seq DESC
LIMIT 1;

-- name: GetLastPlan :one
-- That of the enablement's last request that succeeded.
SELECT plans.body FROM requests JOIN plans ON plans.id = requests.plan_id
WHERE requests.enablement_id = $1 AND requests.state = 'succeeded'
ORDER BY requests.seq DESC
LIMIT 1;

-- name: SaveVerdict :exec
UPDATE plans SET verdict = $2 WHERE id = $1;

-- name: GetLastApprovedPlan :one
-- Of any request for the enablement, since the last one that succeeded.
SELECT plans.* FROM plans JOIN approvals ON approvals.plan_id = plans.id JOIN requests ON requests.id = plans.request_id
WHERE requests.enablement_id = @enablement_id AND approvals.approver_id = @approver_id AND plans.id < @before
  AND NOT EXISTS (SELECT FROM requests done WHERE done.enablement_id = @enablement_id AND done.state = 'succeeded' AND done.plan_id >= plans.id AND done.plan_id < @before)
ORDER BY plans.id DESC
LIMIT 1;

-- name: CreateApproval :one
INSERT INTO approvals (plan_id, approver_id, approver_name, token_id, comment, rights, makers) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *;

-- name: SaveApprovalRights :exec
UPDATE approvals SET rights = $3 WHERE plan_id = $1 AND approver_id = $2;

-- name: VoidApproval :exec
DELETE FROM approvals WHERE plan_id = $1 AND approver_id = $2;

-- name: WakeQueuedRequests :exec
-- For the next sweep. One that is being changed just now gets a job from that change.
UPDATE requests SET lease_expires_at = now()
WHERE id IN (SELECT id FROM requests WHERE state = 'queued' FOR UPDATE SKIP LOCKED);

-- name: ListApprovals :many
SELECT * FROM approvals WHERE plan_id = $1 ORDER BY created_at;

-- name: FindIdempotencyKey :one
SELECT * FROM idempotency_keys WHERE principal_id = $1 AND key = $2;

-- name: CreateIdempotencyKey :exec
INSERT INTO idempotency_keys (principal_id, key, fingerprint, request_id) VALUES ($1, $2, $3, $4);

-- name: DeleteOldIdempotencyKeys :exec
DELETE FROM idempotency_keys WHERE created_at < now() - @age::interval;

-- name: LockName :exec
-- Until the transaction ends.
SELECT pg_advisory_xact_lock(hashtextextended(@name::text, 0));
