-- name: DeleteOldRequests :execrows
-- An enablement's last that succeeded stays, since it has the versions in use, and so does one that has left it unfinished. A rollout's go once it has.
DELETE FROM requests WHERE requests.id IN (
    SELECT aged.id FROM requests aged
    WHERE aged.state = ANY (@states::text[]) AND aged.updated_at < now() - @age::interval
      AND NOT EXISTS (SELECT FROM rollouts WHERE rollouts.id = aged.parent_id)
      AND NOT EXISTS (SELECT FROM enablements WHERE enablements.id = aged.enablement_id AND enablements.unfinished ->> 'request_id' = aged.id)
      AND (aged.state <> 'succeeded' OR EXISTS (
          SELECT FROM requests later WHERE later.enablement_id = aged.enablement_id AND later.seq > aged.seq AND later.state = 'succeeded'))
    LIMIT 500
    FOR UPDATE SKIP LOCKED
);

-- name: DeleteOldRollouts :exec
DELETE FROM rollouts WHERE state = ANY (@states::text[]) AND updated_at < now() - @age::interval;

-- name: DeleteOldSessions :exec
-- None on which an approval or another token rests.
DELETE FROM tokens
WHERE tokens.kind <> 'api' AND tokens.expires_at < now() - @age::interval
  AND tokens.id NOT IN (SELECT approvals.token_id FROM approvals)
  AND tokens.id NOT IN (SELECT unnest(child.parents) FROM tokens child)
  AND tokens.id NOT IN (SELECT made.made_with FROM tokens made);

-- name: ListOldestAuditEvents :many
SELECT * FROM audit_events WHERE chain = $1 ORDER BY sequence LIMIT $2;

-- name: GetLastPruning :one
SELECT * FROM audit_events WHERE type = 'audit.pruned' AND chain = $1 ORDER BY sequence DESC LIMIT 1;

-- name: DeleteAuditEvents :exec
DELETE FROM audit_events WHERE chain = @chain AND sequence <= @through;
