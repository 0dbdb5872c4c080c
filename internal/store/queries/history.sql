-- name: ListRequestHistory :many
SELECT * FROM audit_events WHERE request_id <> '' AND request_id = $1 AND type LIKE 'request.%' ORDER BY id DESC LIMIT $2;

-- name: GetRequestRevision :one
SELECT md5(concat_ws(' ', state, state_detail, stop_in, plan_id, rollback_plan_id, team, approver_teams, (SELECT paused_at FROM installation),
    (SELECT max(e.id) FROM audit_events e WHERE e.request_id <> '' AND e.request_id = requests.id),
    (SELECT string_agg(steps::text, ' ' ORDER BY steps.plan_id, steps.key) FROM steps WHERE steps.plan_id IN (requests.plan_id, requests.rollback_plan_id))
))::text
FROM requests WHERE requests.id = $1;
