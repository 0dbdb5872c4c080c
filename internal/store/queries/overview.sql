-- name: ListEnablementStatuses :many
-- Those that hold something or have an unfinished request, each with the newest such request that the teams can see.
SELECT sqlc.embed(enablements), coalesce(unfinished.id, '')::text AS request_id, coalesce(unfinished.state, '')::text AS request_state,
    coalesce(unfinished.action, '')::text AS request_action
FROM enablements
LEFT JOIN LATERAL (
    SELECT requests.id, requests.state, requests.action FROM requests
    WHERE requests.enablement_id = enablements.id AND NOT requests.preview
      AND requests.state IN ('planning', 'blocked', 'awaiting_approval', 'queued', 'applying', 'aborting', 'paused', 'failed')
      AND (@teams::text[] IS NULL OR requests.team = ANY (@teams::text[]) OR requests.requester_team = ANY (@teams::text[]))
    ORDER BY requests.seq DESC
    LIMIT 1
) unfinished ON true
WHERE enablements.cluster_id = ANY (@cluster_ids::text[]) AND NOT enablements.one_shot
  AND (@teams::text[] IS NULL OR enablements.team = ANY (@teams::text[]) OR enablements.holder = ANY (@teams::text[]))
  AND (enablements.state IN ('active', 'partial') OR unfinished.id IS NOT NULL)
ORDER BY enablements.kind, enablements.name;

-- name: ListRecentAuditEvents :many
SELECT * FROM audit_events
WHERE (@after::bigint = 0 OR id < @after)
  AND (@teams::text[] IS NULL OR team = ANY (@teams::text[]))
  AND (@cluster_id::text = '' OR cluster_id = @cluster_id)
  AND (@type::text = '' OR type = @type)
  AND (@actor::text = '' OR lower(actor_name) = lower(@actor))
  AND (sqlc.narg(since)::timestamptz IS NULL OR time >= sqlc.narg(since) AND id > (SELECT audit_id_before(sqlc.narg(since))))
  AND (sqlc.narg(until)::timestamptz IS NULL OR time < sqlc.narg(until) AND id < (SELECT audit_id_after(sqlc.narg(until))))
ORDER BY id DESC
LIMIT @row_limit;

-- name: ListLiveTokens :many
SELECT * FROM tokens
WHERE (@after::bigint = 0 OR tokens.seq < @after)
  AND (@principal_id::text = '' OR tokens.principal_id = @principal_id)
  AND (@holder::text = '' OR strpos(lower(tokens.principal_name), lower(@holder)) > 0)
  AND (@kind::text = '' OR tokens.kind = @kind)
  AND tokens.revoked_at IS NULL
  -- A session that has ended is listed while an approval rests on it, since revoking it is the way to void that.
  AND (tokens.expires_at > now() OR tokens.kind <> 'api' AND tokens.id IN (
      SELECT approvals.token_id FROM approvals JOIN requests ON requests.plan_id = approvals.plan_id
      WHERE requests.state IN ('awaiting_approval', 'queued', 'paused', 'failed')
         OR requests.state = 'previewed' AND requests.parent_id IN (SELECT rollouts.id FROM rollouts WHERE rollouts.state NOT IN ('succeeded', 'cancelled', 'aborted'))))
  AND NOT EXISTS (SELECT FROM tokens parent WHERE parent.id = ANY (tokens.parents) AND parent.kind = 'api' AND parent.expires_at <= now())
ORDER BY tokens.seq DESC
LIMIT @row_limit;
