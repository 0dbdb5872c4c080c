-- name: CountUnfinishedRequests :many
-- Each state's count, and how long its longest stay has lasted. Finished requests are too many to count at every scrape.
SELECT states.state::text AS state, count(requests.id) AS count, coalesce(now() - min(entered.time), '0')::interval AS oldest
FROM unnest(ARRAY['planning', 'blocked', 'awaiting_approval', 'queued', 'applying', 'aborting', 'paused', 'failed']) AS states (state)
LEFT JOIN requests ON requests.state = states.state
LEFT JOIN LATERAL (
    SELECT audit_events.time FROM audit_events
    WHERE audit_events.request_id = requests.id AND audit_events.request_id <> '' AND audit_events.details ->> 'to' = requests.state
    ORDER BY audit_events.id DESC
    LIMIT 1
) entered ON true
GROUP BY states.state;

-- name: ListLastMoves :many
-- A request's latest move into a state, and the move before that one.
SELECT (moves.details ->> 'to')::text AS state, moves.time FROM audit_events moves
WHERE moves.request_id = @request_id AND moves.request_id <> '' AND moves.type LIKE 'request.%' AND moves.details ->> 'to' IS NOT NULL
  AND moves.id <= (
      SELECT max(latest.id) FROM audit_events latest
      WHERE latest.request_id = @request_id AND latest.request_id <> '' AND latest.details ->> 'to' = @state::text)
ORDER BY moves.id DESC
LIMIT 2;

-- name: CountFleetStates :many
SELECT 'drift'::text AS subject, coalesce(drift ->> 'state', 'unchecked')::text AS state, count(*) AS count FROM enablements WHERE enablements.state = 'active' GROUP BY 2
UNION ALL
SELECT 'assessment', coalesce(assessments.state, 'unchecked'), count(*) FROM clusters LEFT JOIN assessments ON assessments.cluster_id = clusters.id
WHERE clusters.gone_at IS NULL AND clusters.unregistered_at IS NULL GROUP BY 2
UNION ALL
SELECT CASE WHEN upgrade IS NULL THEN 'rollout' ELSE 'upgrade' END, rollouts.state, count(*) FROM rollouts
WHERE rollouts.state NOT IN ('succeeded', 'cancelled', 'aborted', 'previewed') GROUP BY 1, 2;

-- name: GetBacklog :one
SELECT
    (paused_at IS NOT NULL)::boolean AS runs_paused,
    -- Every worker sweeps each second, so a lease that ran out a minute ago means that there is none.
    (SELECT count(*) FROM requests WHERE lease_expires_at < now() - interval '1 minute') AS abandoned_requests,
    (SELECT count(*) FROM deliveries WHERE deliveries.state = 'pending' AND failures > 0) AS failing_deliveries,
    (SELECT count(*) FROM webhooks WHERE disabled_reason <> '') AS disabled_webhooks
FROM installation;

-- name: DescribeDatabase :one
SELECT current_setting('server_version')::text AS version, (current_setting('transaction_read_only') = 'on')::boolean AS read_only, clock_timestamp()::timestamptz AS now;
