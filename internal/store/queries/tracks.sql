-- name: CreateTrack :exec
INSERT INTO tracks (parent_id, cluster_id, standing) VALUES ($1, $2, $3);

-- name: ListTracks :many
-- Without what is large, since each sweep reads them.
SELECT tracks.cluster_id, clusters.name AS cluster_name, clusters.team, clusters.environment, tracks.wave, tracks.progress, tracks.standing, tracks.look_expires_at
FROM tracks JOIN clusters ON clusters.id = tracks.cluster_id
WHERE tracks.parent_id = @parent_id AND (@cluster_id::text = '' OR tracks.cluster_id = @cluster_id)
ORDER BY tracks.wave, clusters.name, clusters.id;

-- name: GetTrack :one
SELECT * FROM tracks WHERE parent_id = $1 AND cluster_id = $2;

-- name: ListTrackOutlines :many
SELECT cluster_id, outline FROM tracks WHERE parent_id = $1;

-- name: SaveTrack :exec
UPDATE tracks SET wave = $3, progress = $4, standing = $5 WHERE parent_id = $1 AND cluster_id = $2;

-- name: SaveTrackOutline :exec
UPDATE tracks SET outline = $3 WHERE parent_id = $1 AND cluster_id = $2;

-- name: SaveTrackBaseline :exec
UPDATE tracks SET baseline = $3 WHERE parent_id = $1 AND cluster_id = $2 AND baseline IS NULL;

-- name: SetLook :exec
UPDATE tracks SET look_expires_at = @expires_at, look_held = false WHERE parent_id = @parent_id AND cluster_id = ANY (@cluster_ids::text[]);

-- name: HoldLook :execrows
-- A worker takes a look that is awaited, or renews its hold on one.
UPDATE tracks SET look_expires_at = now() + @lifetime::interval, look_held = true
WHERE parent_id = @parent_id AND cluster_id = @cluster_id AND look_expires_at IS NOT NULL AND look_held = @held;

-- name: FindOpenUpgrade :one
-- The answer holds for as long as the cluster's lock does.
SELECT rollouts.id, rollouts.state FROM tracks JOIN rollouts ON rollouts.id = tracks.parent_id
WHERE tracks.cluster_id = $1 AND rollouts.upgrade IS NOT NULL AND rollouts.upgrade -> 'preview' IS NULL
  AND rollouts.state NOT IN ('succeeded', 'cancelled', 'aborted')
LIMIT 1;

-- name: GetLastOutline :one
-- That of the cluster's last upgrade between two versions that got under way.
SELECT tracks.outline FROM tracks JOIN rollouts ON rollouts.id = tracks.parent_id
WHERE tracks.cluster_id = @cluster_id AND tracks.baseline IS NOT NULL
  AND tracks.standing -> 'hop' = jsonb_build_object('from', @from_version::text, 'to', @to_version::text)
ORDER BY rollouts.seq DESC
LIMIT 1;

-- name: OutdateStandings :exec
-- What the cluster's earlier upgrades knew of it, and a later one has changed.
UPDATE tracks SET standing = standing - @fields::text[]
WHERE tracks.cluster_id = @cluster_id AND tracks.parent_id IN (SELECT id FROM rollouts WHERE state IN ('succeeded', 'cancelled', 'aborted'));

-- name: ListUpgrades :many
SELECT * FROM rollouts
WHERE rollouts.upgrade IS NOT NULL AND (@after::bigint = 0 OR rollouts.seq < @after)
  AND (@state::text = '' OR rollouts.state = @state)
  AND EXISTS (
      SELECT FROM tracks JOIN clusters ON clusters.id = tracks.cluster_id
      WHERE tracks.parent_id = rollouts.id AND (@cluster_id::text = '' OR tracks.cluster_id = @cluster_id)
        AND (@teams::text[] IS NULL OR clusters.team = ANY (@teams::text[]) OR EXISTS (
            SELECT FROM requests WHERE requests.parent_id <> '' AND requests.parent_id = rollouts.id AND requests.cluster_id = tracks.cluster_id
              AND requests.approver_teams && @teams::text[] AND NOT (requests.preview AND requests.turn = 'excused'))))
ORDER BY rollouts.seq DESC
LIMIT @row_limit;

-- name: ListMemberFindings :many
SELECT requests.id, coalesce(plans.body -> 'findings', '[]')::jsonb AS findings FROM requests JOIN plans ON plans.id = requests.plan_id
WHERE requests.parent_id <> '' AND requests.parent_id = $1 AND requests.turn <> 'excused';

-- name: ExcusePreviews :exec
UPDATE requests SET turn = 'excused' WHERE parent_id <> '' AND parent_id = $1 AND preview;

-- name: ListTrackPlans :many
-- Those of a parent's previews on a cluster, and of its requests there that have succeeded.
SELECT requests.id, requests.preview, plans.body FROM requests JOIN plans ON plans.id = requests.plan_id
WHERE requests.parent_id <> '' AND requests.parent_id = $1 AND requests.cluster_id = $2
  AND (requests.state = 'succeeded' OR requests.preview AND requests.turn <> 'excused')
ORDER BY requests.seq;

-- name: ListPreviewApprovals :many
-- Each approver's latest of one preview, or of any on the cluster.
SELECT DISTINCT ON (approvals.approver_id) approvals.* FROM requests JOIN approvals ON approvals.plan_id = requests.plan_id
WHERE requests.parent_id <> '' AND requests.parent_id = @parent_id AND requests.cluster_id = @cluster_id AND requests.preview AND requests.turn <> 'excused'
  AND (@preview_id::text = '' OR requests.id = @preview_id)
ORDER BY approvals.approver_id, approvals.created_at DESC;
