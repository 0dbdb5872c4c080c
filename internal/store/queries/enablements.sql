-- name: EnsureEnablement :one
INSERT INTO enablements (id, cluster_id, cluster_name, team, kind, name, holder, one_shot)
VALUES (@id, @cluster_id, @cluster_name, @team, @kind, @name, @holder, @one_shot)
ON CONFLICT (cluster_id, kind, name) DO UPDATE
SET holder = CASE WHEN enablements.state IN ('pending', 'removed', 'released') AND NOT @preview::boolean THEN excluded.holder ELSE enablements.holder END
RETURNING *;

-- name: GetEnablement :one
SELECT * FROM enablements WHERE id = $1;

-- name: FindEnablements :many
-- A cluster's name or ARN means the latest cluster to have had it.
SELECT * FROM enablements
WHERE NOT enablements.one_shot AND enablements.kind = @kind AND enablements.name = @name AND enablements.cluster_id IN (
    SELECT DISTINCT ON (arn) clusters.id FROM clusters
    WHERE (clusters.id = @cluster OR arn = @cluster OR clusters.name = @cluster) AND unregistered_at IS NULL
    ORDER BY arn, clusters.seq DESC)
ORDER BY enablements.seq;

-- name: MarkEnablementPartial :exec
-- The team whose run first puts something into it holds it.
UPDATE enablements SET state = 'partial', drift = NULL, updated_at = now(), holder = CASE WHEN state = 'active' THEN holder ELSE @team END
WHERE id = @id AND state <> 'partial' AND NOT one_shot;

-- name: SettleEnablement :exec
UPDATE enablements SET state = $2, spec = $3, outputs = $4, managed_from = $5, drift = NULL, updated_at = now() WHERE id = $1 AND NOT one_shot;

-- name: RestoreEnablement :exec
-- After an abort, it is what its last request that succeeded made it.
UPDATE enablements SET updated_at = now(), state = CASE
    WHEN spec IS NOT NULL THEN 'active'
    WHEN EXISTS (SELECT FROM resources WHERE enablement_id = $1) THEN 'partial'
    ELSE 'pending' END
WHERE id = $1 AND NOT one_shot;

-- name: SaveDrift :exec
UPDATE enablements SET drift = $2 WHERE id = $1;

-- name: SaveUnfinished :exec
UPDATE enablements SET unfinished = $2 WHERE id = $1;

-- name: ListUnfinishedEnablements :many
SELECT * FROM enablements WHERE unfinished IS NOT NULL AND NOT one_shot ORDER BY seq;

-- name: ListEnablements :many
SELECT * FROM enablements
WHERE (@after::bigint = 0 OR seq < @after) AND NOT one_shot
  AND (@teams::text[] IS NULL OR team = ANY (@teams::text[]) OR holder = ANY (@teams::text[]))
  AND (@team::text = '' OR team = @team)
  AND (@cluster_id::text = '' OR cluster_id = @cluster_id)
  AND (@kind::text = '' OR kind = @kind)
  AND (@state::text = '' AND state IN ('active', 'partial') OR state = @state)
  AND (@drift::text = '' OR drift ->> 'state' = @drift)
ORDER BY seq DESC
LIMIT @row_limit;

-- name: ListResources :many
SELECT * FROM resources WHERE enablement_id = $1 ORDER BY key;

-- name: ListResourcesOfOthers :many
-- Those of the cluster's other enablements, and the roles of any in its account.
SELECT DISTINCT resources.key FROM resources
JOIN enablements ON enablements.id = resources.enablement_id
JOIN clusters ON clusters.id = enablements.cluster_id
WHERE (clusters.id = @cluster_id OR clusters.account_id = @account_id AND resources.key LIKE 'iam.role/%') AND enablements.id <> @enablement_id;

-- name: SaveResource :exec
INSERT INTO resources (enablement_id, key, purpose, ownership, sharing, needs, lock_name, written)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (enablement_id, key) DO UPDATE
SET purpose = excluded.purpose, ownership = excluded.ownership, sharing = excluded.sharing, needs = excluded.needs,
    lock_name = excluded.lock_name, written = excluded.written;

-- name: DeleteResource :exec
DELETE FROM resources WHERE enablement_id = $1 AND key = $2;

-- name: ListEnablementsOn :many
-- Those that hold something.
SELECT * FROM enablements WHERE cluster_id = ANY (@cluster_ids::text[]) AND state IN ('active', 'partial') ORDER BY kind, name;

-- name: SaveEnablementChanges :exec
UPDATE enablements SET changes = $2 WHERE id = $1;
