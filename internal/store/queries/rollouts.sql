-- name: CreateRollout :one
INSERT INTO rollouts (id, spec, skipped, requester_id, requester_name, requester, upgrade, state) VALUES ($1, $2, $3, $4, $5, $6, $7, 'planning') RETURNING *;

-- name: GetRollout :one
SELECT * FROM rollouts WHERE id = $1;

-- name: GetRolloutState :one
SELECT state FROM rollouts WHERE id = $1;

-- name: LockRollout :one
-- Before any cluster's lock, and never after.
SELECT sqlc.embed(rollouts), clock_timestamp()::timestamptz AS now FROM rollouts WHERE id = $1 FOR NO KEY UPDATE;

-- name: SaveRollout :exec
UPDATE rollouts SET state = $2, state_detail = $3, wave = $4, soak_ends_at = $5, checks_asked_at = $6, skipped_checks = $7, expires_at = $8, resumes = $9, aborts = $10,
    updated_at = now()
WHERE id = $1;

-- name: ListActiveRollouts :many
-- Previews may await approval for days, and nothing else can happen to them.
SELECT id FROM rollouts
WHERE rollouts.state IN ('planning', 'running', 'aborting') OR rollouts.state = 'halted' AND rollouts.resumes
   OR rollouts.state = 'awaiting_approval' AND (rollouts.expires_at <= now() OR NOT EXISTS (
      SELECT FROM requests WHERE requests.parent_id <> '' AND requests.parent_id = rollouts.id AND requests.preview AND NOT requests.preapproved AND requests.turn <> 'excused'))
ORDER BY rollouts.seq;

-- name: ListRollouts :many
SELECT * FROM rollouts
WHERE rollouts.upgrade IS NULL AND (@after::bigint = 0 OR rollouts.seq < @after)
  AND (@state::text = '' OR rollouts.state = @state)
  AND (@kind::text = '' OR rollouts.spec ->> 'kind' = @kind)
  AND (@teams::text[] IS NULL OR EXISTS (
      SELECT FROM requests WHERE requests.parent_id <> '' AND requests.parent_id = rollouts.id
        AND (requests.team = ANY (@teams::text[]) OR requests.requester_team = ANY (@teams::text[]) OR requests.approver_teams && @teams::text[])))
ORDER BY rollouts.seq DESC
LIMIT @row_limit;

-- name: ListRolloutMembers :many
SELECT requests.id, requests.enablement_id, requests.cluster_id, requests.cluster_name, requests.team, requests.requester_team, requests.approver_teams,
    requests.requester_id, requests.person_id, requests.joiners, requests.makers,
    requests.kind, requests.name, requests.state, requests.state_detail, requests.wave, requests.turn,
    requests.stage, requests.preview, requests.preapproved, requests.preview_id, requests.differences, (requests.rollback_plan_id <> 0 OR requests.stop_in = 'aborting')::boolean AS rolls_back,
    clusters.environment, coalesce(plans.digest, '')::text AS plan_digest, plans.outline, enablements.unfinished
FROM requests
JOIN clusters ON clusters.id = requests.cluster_id
LEFT JOIN enablements ON enablements.id = requests.enablement_id AND enablements.unfinished IS NOT NULL AND enablements.unfinished ->> 'request_id' = requests.id
LEFT JOIN plans ON plans.id = requests.plan_id
WHERE requests.parent_id <> '' AND requests.parent_id = @parent_id AND (@cluster_id::text = '' OR requests.cluster_id = @cluster_id)
  AND NOT (requests.preview AND requests.turn = 'excused')
ORDER BY requests.wave, requests.seq;

-- name: ListRolloutVerdicts :many
-- Those of the plans that await approval.
SELECT requests.id, plans.verdict FROM requests JOIN plans ON plans.id = requests.plan_id
WHERE requests.parent_id <> '' AND requests.parent_id = $1 AND requests.state IN ('awaiting_approval', 'previewed');

-- name: ListRolloutApprovals :many
-- Those of the current plans.
SELECT requests.id, sqlc.embed(approvals) FROM requests JOIN approvals ON approvals.plan_id = requests.plan_id
WHERE requests.parent_id <> '' AND requests.parent_id = $1
ORDER BY approvals.created_at;

-- name: SetWaves :exec
UPDATE requests SET wave = given.wave FROM (SELECT unnest(@ids::text[]) AS id, unnest(@waves::integer[]) AS wave) given WHERE requests.id = given.id;

-- name: SaveOutline :exec
UPDATE plans SET outline = $2 WHERE id = $1;

-- name: GetRolloutRevision :one
SELECT md5(concat_ws(' ', rollouts::text, (SELECT paused_at FROM installation), (
    SELECT string_agg(concat_ws(' ', r.state, r.state_detail, r.plan_id, r.wave, r.turn, r.team, r.approver_teams, r.joiners, r.makers, c.environment,
        CASE WHEN r.state IN ('awaiting_approval', 'previewed') THEN (SELECT count(*) FROM approvals WHERE approvals.plan_id = r.plan_id) END), ' ' ORDER BY r.seq)
    FROM requests r JOIN clusters c ON c.id = r.cluster_id WHERE r.parent_id <> '' AND r.parent_id = rollouts.id),
    (SELECT string_agg(concat_ws(' ', t.wave, t.progress #- '{gate,looked_at}', t.standing), ' ' ORDER BY t.cluster_id) FROM tracks t WHERE t.parent_id = rollouts.id),
    -- The page of an upgrade shows its runs' drains.
    (SELECT string_agg(steps::text, ' ' ORDER BY steps.plan_id, steps.key) FROM requests r JOIN steps ON steps.plan_id IN (r.plan_id, r.rollback_plan_id)
     WHERE r.parent_id <> '' AND r.parent_id = rollouts.id AND r.stage > 0 AND r.state IN ('applying', 'aborting'))
))::text
FROM rollouts WHERE rollouts.id = $1;
