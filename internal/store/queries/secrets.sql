-- name: ListSecrets :many
-- Every sealed value.
SELECT sealed.owner::text AS owner, sealed.id::text AS id, sealed.name::text AS name, sealed.field::text AS field, sealed.value::text AS value FROM (
    SELECT 'cluster' AS owner, clusters.id, clusters.name, 'external_id' AS field, external_id AS value FROM clusters
    UNION ALL SELECT 'cluster', clusters.id, clusters.name, 'proxy_credentials', proxy_credentials FROM clusters
    UNION ALL SELECT 'webhook', webhooks.id, webhooks.name, 'url', url FROM webhooks
    UNION ALL SELECT 'webhook', webhooks.id, webhooks.name, 'secret', secret FROM webhooks
    UNION ALL SELECT 'webhook', webhooks.id, webhooks.name, 'old_secret', old_secret FROM webhooks
) sealed
WHERE sealed.value <> ''
ORDER BY 1, 3, 2, 4;

-- name: ReplaceSecret :exec
-- Unless someone has changed it since it was read.
WITH of_cluster AS (
    UPDATE clusters SET
        external_id = CASE WHEN external_id = @old::text THEN @new::text ELSE external_id END,
        proxy_credentials = CASE WHEN proxy_credentials = @old::text THEN @new::text ELSE proxy_credentials END
    WHERE clusters.id = @id
)
UPDATE webhooks SET
    url = CASE WHEN url = @old::text THEN @new::text ELSE url END,
    secret = CASE WHEN secret = @old::text THEN @new::text ELSE secret END,
    old_secret = CASE WHEN old_secret = @old::text THEN @new::text ELSE old_secret END
WHERE webhooks.id = @id;
