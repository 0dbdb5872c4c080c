-- Grows a database by the requests from :first to :last, one a minute, each a copy of :model with its plan, and with ten audit events.
-- It is skewed as real ones are. Of 1,000 clusters, the team `large` has half, and 49 teams share the rest. The team `idle`, the
-- requester `leaver` and the kind `adot` have only requests from the very start, and one request in 1,000 has failed.

CREATE TEMPORARY TABLE places AS
SELECT n, CASE WHEN n = 1000 THEN 'idle' WHEN n % 2 = 1 THEN 'large' ELSE 'team-' || n % 98 END AS team FROM generate_series(1, 1000) n;

INSERT INTO clusters (id, name, arn, eks_created_at, account_id, region, environment, team, role_arn, external_id, proxy_url, labels, grants, kubernetes_version, support)
SELECT 'clu_' || n, 'cluster-' || n, 'arn:aws:eks:us-west-2:123456789012:cluster/cluster-' || n, now(), '123456789012', 'us-west-2', 'dev', team, '', '', '', '{}', '[]', '1.34',
    jsonb_build_object('read_at', now(), 'version', '1.34', 'partition', 'aws', 'dates', (
        SELECT jsonb_object_agg('1.' || minor, jsonb_build_object('standard_ends_at', now(), 'extended_ends_at', now() + interval '1 year')) FROM generate_series(33, 35) minor))
FROM places ON CONFLICT DO NOTHING;

INSERT INTO enablements (id, cluster_id, cluster_name, team, kind, name, holder, state, spec, outputs)
SELECT 'enb_' || n, 'clu_' || n, 'cluster-' || n, places.team, model.kind, model.name, places.team, 'active', model.spec, model.outputs
FROM places, requests model WHERE model.id = :model ON CONFLICT DO NOTHING;

CREATE TEMPORARY TABLE wanted AS
SELECT i, places.*, timestamptz '2026-01-01 00:00Z' + i * interval '1 minute' AS made_at,
    CASE WHEN i <= 20 THEN 'leaver' ELSE 'person-' || i % 200 END AS person, CASE WHEN i % 1000 = 7 THEN 'failed' ELSE 'succeeded' END AS state
FROM generate_series(:first, :last) i JOIN places ON places.n = CASE WHEN i BETWEEN 2 AND 20 THEN 1000 ELSE 1 + (i - 1) % 999 END;

INSERT INTO requests (id, enablement_id, cluster_id, cluster_name, team, kind, name, action, spec, reason, requester_id, requester_name, requester_team,
    requester_rights, person_id, person_name, source, preview, approver_teams, state, plan_id, outputs, created_at, updated_at)
SELECT 'req_' || i, 'enb_' || n, 'clu_' || n, 'cluster-' || n, wanted.team, CASE WHEN i BETWEEN 2 AND 20 THEN 'adot' ELSE model.kind END, model.name, model.action,
    model.spec, model.reason, model.requester_id, person, wanted.team, model.requester_rights, '', '', model.source, false, ARRAY[wanted.team], wanted.state,
    1000000 + i, model.outputs, made_at, made_at
FROM wanted, requests model WHERE model.id = :model ORDER BY i;

INSERT INTO plans (id, request_id, digest, body, verdict) OVERRIDING SYSTEM VALUE
SELECT 1000000 + i, 'req_' || i, model.digest, model.body, model.verdict FROM wanted, plans model WHERE model.request_id = :model;

INSERT INTO audit_events (chain, sequence, time, type, actor_id, actor_name, token_id, team, cluster_id, request_id, details, hash_version, previous_hash, hash)
SELECT 'clu_' || n, 10 * i + step, made_at + step * interval '1 second',
    CASE step WHEN 0 THEN 'request.created' WHEN 1 THEN 'request.approved' WHEN 9 THEN 'request.' || state ELSE 'resource.write' END,
    'prn_0', CASE step WHEN 0 THEN person ELSE '(fitout)' END, '', wanted.team, 'clu_' || n, 'req_' || i, model.details, 1, model.previous_hash, model.hash
FROM wanted, generate_series(0, 9) step, (SELECT * FROM audit_events WHERE request_id = :model AND type = 'resource.write' LIMIT 1) model
ORDER BY i, step;
