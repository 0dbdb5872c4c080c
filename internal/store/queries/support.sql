-- name: SetClusterSupport :exec
-- A slow read cannot undo a later one. Its schedule goes, so that the next change of version is read at once.
WITH unscheduled AS (DELETE FROM schedules WHERE task = 'support' AND subject = @id)
UPDATE clusters SET support = @support
WHERE clusters.id = @id AND (support IS NULL OR (support ->> 'read_at')::timestamptz < @read_at::timestamptz);

-- name: TakeDueSupportReads :many
-- Gives each cluster whose support is missing, old or that of another version to one caller, and not again before @retry has passed.
INSERT INTO schedules (task, subject, due_at)
SELECT 'support', clusters.id, now() + sqlc.arg(retry)::interval FROM clusters
WHERE gone_at IS NULL AND unregistered_at IS NULL
  AND (support IS NULL OR support ->> 'version' <> kubernetes_version OR (support ->> 'read_at')::timestamptz < now() - sqlc.arg(max_age)::interval)
  AND NOT EXISTS (SELECT FROM schedules known WHERE known.task = 'support' AND known.subject = clusters.id AND known.due_at > now())
ORDER BY clusters.id
ON CONFLICT (task, subject) DO UPDATE SET due_at = excluded.due_at WHERE schedules.due_at <= now()
RETURNING subject;
