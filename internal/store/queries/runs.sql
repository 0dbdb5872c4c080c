-- name: ListSteps :many
SELECT * FROM steps WHERE plan_id = $1 ORDER BY key;

-- name: SaveStep :exec
INSERT INTO steps (plan_id, key, status, detail, begun, attempts, waiting_since, deadline, progress)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (plan_id, key) DO UPDATE
SET status = excluded.status, detail = excluded.detail, begun = excluded.begun, attempts = excluded.attempts,
    waiting_since = excluded.waiting_since, deadline = excluded.deadline, progress = excluded.progress;

-- name: ResetUnfinishedSteps :exec
-- A failed step keeps its reason until the run is tried again.
UPDATE steps SET status = 'pending', detail = '', attempts = 0, waiting_since = NULL, deadline = NULL, progress = progress - 'stage' - 'mid_way'
WHERE plan_id = @plan_id AND status <> 'done' AND (status <> 'failed' OR @failed_too::boolean);

-- name: OpenWrite :one
INSERT INTO writes (plan_id, key, operation, target) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: CloseWrite :exec
UPDATE writes SET outcome = $2, finished_at = now() WHERE id = $1;

-- name: GetWriteOutcome :one
SELECT outcome FROM writes WHERE id = $1;

-- name: AbandonOpenWrites :many
UPDATE writes SET outcome = 'unknown', finished_at = now() WHERE plan_id = $1 AND outcome = 'open' RETURNING *;

-- name: ListUnsettledWrites :many
-- Those whose fate is unknown, and those too recent to be sure to show.
SELECT * FROM writes
WHERE plan_id = @plan_id AND (outcome = 'unknown' OR outcome = 'succeeded' AND finished_at > now() - @recent::interval)
ORDER BY id;

-- name: ListWrittenKeys :many
-- A write whose answer was lost may or may not have been made.
SELECT key, bool_or(outcome IN ('succeeded', 'landed'))::boolean AS sure FROM writes
WHERE plan_id = $1 AND outcome NOT IN ('refused', 'repeated')
GROUP BY key;

-- name: HasUnseenWrites :one
-- Whether a run that stopped has lately made a write for the enablement that it never saw take effect.
SELECT EXISTS (
    SELECT FROM requests
    JOIN plans ON plans.request_id = requests.id
    JOIN writes ON writes.plan_id = plans.id
    JOIN steps ON steps.plan_id = plans.id AND steps.key = writes.key
    WHERE requests.enablement_id = @enablement_id AND steps.status <> 'done'
      AND writes.outcome IN ('succeeded', 'unknown') AND writes.finished_at > now() - @recent::interval
);

-- name: TakeLock :execrows
INSERT INTO locks (name, request_id, expires_at) VALUES (@name, @request_id, now() + @lifetime::interval)
ON CONFLICT (name) DO UPDATE SET request_id = excluded.request_id, expires_at = excluded.expires_at
WHERE locks.request_id = excluded.request_id OR locks.expires_at < now();

-- name: Unlock :exec
DELETE FROM locks WHERE name = $1 AND request_id = $2;
