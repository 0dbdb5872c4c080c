-- name: LockChain :one
-- Until the transaction ends. It gives the database's time, so that replicas whose clocks differ keep the history in order.
SELECT clock_timestamp()::timestamptz AS now FROM pg_advisory_xact_lock(hashtextextended('audit ' || @chain::text, 0));

-- name: GetChainHead :one
SELECT sequence, hash FROM audit_events WHERE chain = $1 ORDER BY sequence DESC LIMIT 1;

-- name: AppendAuditEvent :exec
INSERT INTO audit_events (chain, sequence, time, type, actor_id, actor_name, token_id, team, cluster_id, request_id, details, hash_version, previous_hash, hash)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14);

-- name: ListAuditEvents :many
SELECT * FROM audit_events
WHERE id > @after
  AND (@teams::text[] IS NULL OR team = ANY (@teams::text[]))
  AND (@request_id::text = '' OR request_id <> '' AND request_id = @request_id)
  AND (@cluster_id::text = '' OR cluster_id = @cluster_id)
  AND (@type::text = '' OR type = @type)
  AND (@actor::text = '' OR lower(actor_name) = lower(@actor))
  AND (sqlc.narg(since)::timestamptz IS NULL OR time >= sqlc.narg(since) AND id > (SELECT audit_id_before(sqlc.narg(since))))
  AND (sqlc.narg(until)::timestamptz IS NULL OR time < sqlc.narg(until) AND id < (SELECT audit_id_after(sqlc.narg(until))))
ORDER BY id
LIMIT @row_limit;

-- name: ListChainEvents :many
-- A chain is for the team of its last event, so a cluster's history moves with the cluster, and can still be verified.
SELECT * FROM audit_events
WHERE audit_events.chain = @chain AND audit_events.sequence > @after
  AND (@teams::text[] IS NULL OR (SELECT head.team FROM audit_events head WHERE head.chain = @chain ORDER BY head.sequence DESC LIMIT 1) = ANY (@teams::text[]))
ORDER BY sequence
LIMIT @row_limit;

-- name: CountEvents :one
SELECT count(*) FROM audit_events WHERE request_id <> '' AND request_id = $1 AND type = $2 AND actor_id = $3;

-- name: ListChainHeads :many
-- It steps from chain to chain in the index, and so reads one row of each.
WITH RECURSIVE heads AS (
    (SELECT top.chain, top.sequence, top.hash, top.team FROM audit_events top ORDER BY top.chain DESC, top.sequence DESC LIMIT 1)
    UNION ALL
    SELECT below.chain, below.sequence, below.hash, below.team FROM heads, LATERAL (
        SELECT e.chain, e.sequence, e.hash, e.team FROM audit_events e WHERE e.chain < heads.chain ORDER BY e.chain DESC, e.sequence DESC LIMIT 1
    ) below
)
SELECT heads.chain, heads.sequence, heads.hash, heads.team FROM heads ORDER BY heads.chain;

-- name: ListRequestEvents :many
SELECT * FROM audit_events WHERE request_id <> '' AND request_id = $1 ORDER BY id;
