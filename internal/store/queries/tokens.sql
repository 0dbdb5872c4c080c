-- name: EnsurePrincipal :one
INSERT INTO principals (id, name) VALUES ($1, $2)
ON CONFLICT (lower(name)) DO UPDATE SET name = principals.name
RETURNING *;

-- name: CreateToken :one
INSERT INTO tokens (id, secret_hash, principal_id, principal_name, role, team, makers, kind, parents, identity_id, maker_id, maker_name, made_with, expires_at)
VALUES (@id, @secret_hash, @principal_id, @principal_name, @role, @team, coalesce(@makers::text[], '{}'),
        @kind, coalesce(@parents::text[], '{}'), @identity_id, @maker_id, @maker_name, @made_with, now() + @lifetime::interval)
RETURNING *;

-- name: GetToken :one
SELECT * FROM tokens WHERE id = $1;

-- name: FindToken :one
-- By its hash or its id. It has lapsed once it, or the one from which it stems, is an API token that has expired.
SELECT sqlc.embed(tokens), tokens.expires_at <= now() AS expired,
    EXISTS (SELECT FROM tokens line WHERE line.id = ANY (tokens.parents || tokens.id) AND line.revoked_at IS NOT NULL) AS revoked,
    EXISTS (SELECT FROM tokens line WHERE line.id = ANY (tokens.parents || tokens.id) AND line.kind = 'api' AND line.expires_at <= now()) AS lapsed
FROM tokens WHERE tokens.secret_hash = $1 OR tokens.id = $2;

-- name: EndSession :exec
UPDATE tokens SET expires_at = least(expires_at, now()) WHERE id = $1 AND kind = 'session';

-- name: ListApproverTokens :many
SELECT * FROM tokens WHERE kind = 'api' AND role IN ('approver', 'admin') AND revoked_at IS NULL AND expires_at > now();

-- name: ListLineage :many
-- A token, or all that a principal holds or has made, with all that stems from those. Ended tokens count, since what they made lives on.
WITH RECURSIVE lineage AS (
    SELECT root.id FROM tokens root WHERE root.id = @token_id OR @principal_id::text <> '' AND @principal_id::text IN (root.principal_id, root.maker_id)
    UNION
    SELECT child.id FROM lineage JOIN tokens child ON child.made_with <> '' AND child.made_with = lineage.id OR child.parents @> ARRAY[lineage.id]
)
SELECT tokens.* FROM tokens JOIN lineage ON lineage.id = tokens.id ORDER BY tokens.seq;

-- name: RevokeTokens :exec
UPDATE tokens SET revoked_at = @revoked_at::timestamptz WHERE id = ANY (@ids::text[]) AND revoked_at IS NULL;

-- name: SaveToken :exec
UPDATE tokens SET secret_hash = $2, makers = $3, maker_id = $4, maker_name = $5, made_with = $6, expires_at = $7 WHERE id = $1;

-- name: ListTokens :many
SELECT * FROM tokens
WHERE (@after::bigint = 0 OR seq < @after)
  AND (@principal_id::text = '' OR principal_id = @principal_id)
ORDER BY seq DESC
LIMIT @row_limit;

-- name: FindIdentity :one
SELECT * FROM identities WHERE issuer = $1 AND principal_id = $2;

-- name: ForgetGroups :exec
UPDATE identities SET groups = '{}' WHERE principal_id = $1;

-- name: IsPerson :one
SELECT (EXISTS (SELECT FROM identities WHERE identities.principal_id = @id) OR EXISTS (SELECT FROM links WHERE links.principal_id = @id))::boolean;

-- name: UpdateIdentity :one
UPDATE identities SET groups = $3 WHERE issuer = $1 AND subject = $2 RETURNING *;

-- name: CreateIdentity :one
INSERT INTO identities (id, issuer, subject, principal_id, principal_name, groups) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: ListIdentities :many
SELECT * FROM identities;

-- name: GetAccessRevision :one
-- Changes when a token or a session is made, ends or is revoked, and when a person's groups do.
SELECT md5(concat_ws(' ',
    (SELECT concat(count(*), ' ', max(seq)) FROM tokens WHERE revoked_at IS NULL AND expires_at > now()),
    (SELECT sum(hashtextextended(id || groups::text, 0)) FROM identities)
))::text;
