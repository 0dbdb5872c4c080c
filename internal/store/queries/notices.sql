-- name: CreateNotices :exec
INSERT INTO notices (request_id, principal_id) SELECT @request_id, unnest(@principal_ids::text[]) ON CONFLICT DO NOTHING;

-- name: DeleteNotices :exec
DELETE FROM notices WHERE request_id = $1;

-- name: DismissNotices :exec
DELETE FROM notices WHERE principal_id = @principal_id AND request_id = ANY (@request_ids::text[]);

-- name: ListNoticedRequests :many
SELECT requests.* FROM notices JOIN requests ON requests.id = notices.request_id
WHERE notices.principal_id = @principal_id
ORDER BY requests.updated_at DESC, requests.seq DESC
LIMIT @row_limit;
