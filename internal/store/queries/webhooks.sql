-- name: CreateWebhook :one
INSERT INTO webhooks (id, name, format, url, events, teams, environments, secret, host) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: GetWebhook :one
SELECT * FROM webhooks WHERE id = $1;

-- name: LockWebhook :one
-- It does not keep events from being queued.
SELECT * FROM webhooks WHERE id = $1 FOR NO KEY UPDATE;

-- name: SaveWebhook :exec
UPDATE webhooks
SET url = $2, events = $3, teams = $4, environments = $5, disabled_reason = $6, secret = $7, old_secret = $8, old_secret_expires_at = $9, host = $10, changes = $11
WHERE id = $1;

-- name: DeleteWebhook :exec
DELETE FROM webhooks WHERE id = $1;

-- name: ListWebhooks :many
SELECT * FROM webhooks WHERE @after::bigint = 0 OR seq < @after ORDER BY seq DESC LIMIT @row_limit;

-- name: ListSubscribers :many
-- The lock keeps a webhook's removal from failing the change that the event tells of.
SELECT webhooks.id, webhooks.format FROM webhooks
WHERE disabled_reason = ''
  AND (events = '{}' OR @event_type::text = ANY (events))
  AND (teams = '{}' OR teams && @teams::text[])
  AND (environments = '{}' OR EXISTS (SELECT FROM clusters WHERE clusters.id = ANY (@cluster_ids::text[]) AND clusters.environment = ANY (webhooks.environments)))
FOR KEY SHARE;

-- name: CreateDelivery :one
INSERT INTO deliveries (id, webhook_id, request_id, event) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: GetDelivery :one
SELECT * FROM deliveries WHERE id = $1;

-- name: ListDeliveries :many
SELECT * FROM deliveries
WHERE (@after::bigint = 0 OR seq < @after)
  AND (@webhook_id::text = '' OR webhook_id = @webhook_id)
  AND (@request_id::text = '' OR request_id = @request_id)
  AND (@state::text = '' OR state = @state)
ORDER BY seq DESC
LIMIT @row_limit;

-- name: LeaseDelivery :one
-- The one that has been due longest, unless another is under way. The webhook must be locked.
UPDATE deliveries SET fence = deliveries.fence + 1, lease_expires_at = now() + @lifetime::interval
WHERE deliveries.id = (
    SELECT due.id FROM deliveries due
    WHERE due.webhook_id = @webhook_id AND due.state = 'pending' AND due.next_attempt_at <= clock_timestamp()
    ORDER BY due.next_attempt_at, due.seq
    LIMIT 1
) AND NOT EXISTS (SELECT FROM deliveries held WHERE held.webhook_id = @webhook_id AND held.lease_expires_at > now())
RETURNING *;

-- name: ReturnDelivery :exec
UPDATE deliveries SET lease_expires_at = NULL WHERE id = $1 AND fence = $2;

-- name: SaveAttempt :execrows
UPDATE deliveries
SET state = @state, attempts = @attempts, failures = @failures, next_attempt_at = now() + @delay::interval, lease_expires_at = NULL, updated_at = now()
WHERE id = @id AND fence = @fence;

-- name: PostponeDeliveries :exec
UPDATE deliveries SET next_attempt_at = now() + @delay::interval
WHERE webhook_id = @webhook_id AND state = 'pending' AND next_attempt_at < now() + @delay::interval;

-- name: MakeDeliveriesDue :exec
UPDATE deliveries SET next_attempt_at = now() WHERE webhook_id = $1 AND state = 'pending';

-- name: RestartDelivery :one
UPDATE deliveries SET state = 'pending', failures = 0, next_attempt_at = now(), updated_at = now() WHERE id = $1 RETURNING *;

-- name: ListOverdueWebhooks :many
SELECT webhooks.id FROM webhooks
WHERE disabled_reason = ''
  AND EXISTS (SELECT FROM deliveries due WHERE due.webhook_id = webhooks.id AND due.state = 'pending' AND due.next_attempt_at <= now())
  AND NOT EXISTS (SELECT FROM deliveries held WHERE held.webhook_id = webhooks.id AND held.lease_expires_at > now());

-- name: DeleteOldDeliveries :exec
-- None that is still to be sent.
DELETE FROM deliveries WHERE deliveries.id IN (
    SELECT aged.id FROM deliveries aged
    WHERE aged.updated_at < now() - @age::interval
      AND (aged.state <> 'pending' OR aged.webhook_id IN (SELECT webhooks.id FROM webhooks WHERE disabled_reason <> ''))
    FOR UPDATE SKIP LOCKED
);

-- name: DeleteOldSecrets :exec
UPDATE webhooks SET old_secret = '', old_secret_expires_at = NULL WHERE old_secret_expires_at < now();
