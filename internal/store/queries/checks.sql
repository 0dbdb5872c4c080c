-- name: ScheduleChecks :exec
-- Gives each subject that has no time, or one that a shorter interval has put too far off, a random time within the interval.
INSERT INTO schedules (task, subject, due_at)
SELECT sqlc.arg(task)::text, subjects.id, now() + sqlc.arg(every)::interval * (0.1 + 0.9 * random())
FROM (
    SELECT enablements.id FROM enablements WHERE sqlc.arg(task)::text = 'drift' AND enablements.state = 'active'
    UNION ALL
    SELECT clusters.id FROM clusters WHERE sqlc.arg(task)::text = 'assessment' AND clusters.unregistered_at IS NULL
) subjects
WHERE NOT EXISTS (SELECT FROM schedules known WHERE known.task = sqlc.arg(task)::text AND known.subject = subjects.id AND known.due_at <= now() + sqlc.arg(every)::interval)
ORDER BY subjects.id
ON CONFLICT (task, subject) DO UPDATE SET due_at = excluded.due_at;

-- name: TakeDueChecks :many
-- Each keeps its place within the interval, so that an outage does not bunch them for good.
UPDATE schedules
SET due_at = schedules.due_at + sqlc.arg(every)::interval * (1 + floor(date_part('epoch', now() - schedules.due_at) / date_part('epoch', sqlc.arg(every)::interval)))
WHERE schedules.task = sqlc.arg(task) AND schedules.subject IN (
    SELECT due.subject FROM schedules due WHERE due.task = sqlc.arg(task) AND due.due_at <= now() FOR UPDATE SKIP LOCKED
)
RETURNING subject;

-- name: TakeTask :execrows
-- Changes a row for one caller in each interval.
INSERT INTO schedules (task, subject, due_at) VALUES (sqlc.arg(task), '', now() + sqlc.arg(every)::interval)
ON CONFLICT (task, subject) DO UPDATE SET due_at = excluded.due_at
WHERE schedules.due_at <= now() OR schedules.due_at > excluded.due_at + interval '1 minute';

-- name: Unschedule :exec
DELETE FROM schedules WHERE task = $1 AND subject = $2;

-- name: SaveAssessment :exec
INSERT INTO assessments (cluster_id, state, advice, checked_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (cluster_id) DO UPDATE SET state = excluded.state, advice = excluded.advice, checked_at = excluded.checked_at
WHERE assessments.checked_at < excluded.checked_at;

-- name: GetAssessment :one
SELECT * FROM assessments WHERE cluster_id = $1;

-- name: IsAssessed :one
SELECT EXISTS (SELECT FROM assessments WHERE cluster_id = $1);

-- name: ListAssessments :many
SELECT sqlc.embed(clusters), sqlc.embed(assessments) FROM clusters JOIN assessments ON assessments.cluster_id = clusters.id
WHERE (@after::bigint = 0 OR clusters.seq < @after) AND clusters.unregistered_at IS NULL
  AND (@teams::text[] IS NULL OR clusters.team = ANY (@teams::text[]))
  AND (@team::text = '' OR clusters.team = @team)
  AND (@environment::text = '' OR clusters.environment = @environment)
  AND (@state::text = '' OR assessments.state = @state)
  AND (@code::text = '' OR assessments.advice @> jsonb_build_array(jsonb_build_object('code', @code::text)))
ORDER BY clusters.seq DESC
LIMIT @row_limit;

-- name: WithdrawOffers :exec
-- An offer holds a whole spec, and so would undo a change that has been applied since.
UPDATE assessments SET advice = (
    SELECT jsonb_agg(CASE WHEN item -> 'request' @> jsonb_build_object('kind', @kind::text, 'name', @name::text)
        THEN item - 'request' || '{"remedy": "That enablement has changed, so the cluster is being assessed again."}' ELSE item END ORDER BY place)
    FROM jsonb_array_elements(advice) WITH ORDINALITY AS items (item, place))
WHERE cluster_id = @cluster_id AND advice <> '[]';
