-- +goose Up

ALTER TABLE tokens
    -- Who answers for an API token, and the token or session with which they made it or took it over. '' is the operator.
    ADD maker_id   text NOT NULL DEFAULT '',
    ADD maker_name text NOT NULL DEFAULT '',
    ADD made_with  text NOT NULL DEFAULT '';
CREATE INDEX tokens_made_with ON tokens (made_with) WHERE made_with <> '';
CREATE INDEX tokens_parents ON tokens USING gin (parents);
CREATE INDEX tokens_principal ON tokens (principal_id);

-- The history says which token made each. Where that is pruned or gone, the maker's newest of the time stands in.
UPDATE tokens SET maker_id = principals.id, maker_name = principals.name, made_with = coalesce(
    (SELECT used.id FROM audit_events JOIN tokens used ON used.id = audit_events.token_id
     WHERE audit_events.type = 'token.created' AND audit_events.details ->> 'token' = tokens.id),
    (SELECT used.id FROM tokens used WHERE used.principal_id = principals.id AND used.seq < tokens.seq ORDER BY used.seq DESC LIMIT 1),
    '')
FROM principals WHERE tokens.kind = 'api' AND principals.id = tokens.makers[cardinality(tokens.makers)];

ALTER TABLE requests
    -- The principals who have asked for the same since, and the people behind them.
    ADD joiners text[] NOT NULL DEFAULT '{}',
    -- Those who made the tokens with which it was asked for.
    ADD makers  text[] NOT NULL DEFAULT '{}',
    -- How many workers in a row have died with it in hand, with no progress between.
    ADD deaths  integer NOT NULL DEFAULT 0;

UPDATE requests SET
    joiners = ARRAY(
        SELECT DISTINCT principals.id FROM audit_events
        JOIN principals ON principals.id = audit_events.actor_id OR lower(principals.name) = lower(audit_events.details ->> 'on_behalf_of')
        WHERE audit_events.request_id <> '' AND audit_events.request_id = requests.id AND audit_events.type = 'request.joined'),
    makers = ARRAY(
        SELECT DISTINCT unnest(tokens.makers) FROM audit_events JOIN tokens ON tokens.id = audit_events.token_id
        WHERE audit_events.request_id <> '' AND audit_events.request_id = requests.id AND audit_events.type IN ('request.created', 'request.joined'))
WHERE state IN ('planning', 'blocked', 'awaiting_approval', 'expired', 'queued', 'applying', 'aborting', 'paused', 'failed');

-- A plan's risk was read from these codes. Messages that may quote a chart's values become details, which not everyone is shown.
-- +goose StatementBegin
CREATE FUNCTION upgraded_findings(findings jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_agg(finding || CASE
        WHEN finding ->> 'code' IN ('change_replace', 'change_removal') OR finding @> '{"code": "nodes_replaced", "severity": "warning"}'
            THEN '{"effects": ["restarts_nodes"]}'::jsonb
        WHEN finding ->> 'code' = 'change_rolling' THEN '{"effects": ["irreversible", "restarts_nodes"]}'
        WHEN finding ->> 'code' = 'irreversible' THEN '{"effects": ["irreversible"]}'
        WHEN finding ->> 'code' = 'values_add_objects' THEN '{"effects": ["runs_own_code"]}'
        WHEN finding ->> 'code' = 'values_change_image' THEN jsonb_build_object(
            'message', 'The request''s values run images that the chart otherwise would not.', 'detail', finding -> 'message', 'effects', '["runs_own_code"]'::jsonb)
        WHEN finding ->> 'code' IN ('values_invalid', 'object_invalid') THEN jsonb_build_object('message', 'The values or an object are refused.', 'detail', finding -> 'message')
        ELSE '{}' END ORDER BY place)
    FROM jsonb_array_elements(findings) WITH ORDINALITY AS items (finding, place)
$$;
-- +goose StatementEnd
UPDATE requests SET state_detail = 'The values or an object are refused.' FROM plans
WHERE plans.id = requests.plan_id AND EXISTS (
    SELECT FROM jsonb_path_query(plans.body, '$.findings[*] ? (@.code == "values_invalid" || @.code == "object_invalid")') AS finding
    WHERE strpos(requests.state_detail, finding ->> 'message') > 0);
UPDATE plans SET body = jsonb_set(body, '{findings}', upgraded_findings(body -> 'findings'))
WHERE body @? '$.findings[*].code ? (@ like_regex "^(change_|values_|nodes_replaced|irreversible|object_invalid)")';
UPDATE enablements SET drift = jsonb_set(drift, '{findings}', upgraded_findings(drift -> 'findings'))
WHERE drift @? '$.findings[*].code ? (@ like_regex "^(values_|object_invalid)")';
DROP FUNCTION upgraded_findings;

-- A digest left the warnings out. Where a request has had two plans with one digest, that does not say which was read.
UPDATE plans SET digest = renamed.digest, body = jsonb_set(body, '{digest}', to_jsonb(renamed.digest))
FROM (
    SELECT latest.id, 'sha256:' || encode(sha256(convert_to(latest.digest || latest.id, 'UTF8')), 'hex') AS digest
    FROM requests JOIN plans latest ON latest.id = requests.plan_id
    WHERE requests.state = 'awaiting_approval'
      AND EXISTS (SELECT FROM plans earlier WHERE earlier.request_id = requests.id AND earlier.id < latest.id AND earlier.digest = latest.digest)
) renamed
WHERE plans.id = renamed.id;

-- The version at which each field last changed. See store.Changes.
ALTER TABLE clusters ADD changes jsonb NOT NULL DEFAULT '{}';
ALTER TABLE enablements ADD changes jsonb NOT NULL DEFAULT '{}';
ALTER TABLE webhooks ADD changes jsonb NOT NULL DEFAULT '{}';

-- A cluster that is unregistered keeps its row, for its requests, and can be registered again.
ALTER TABLE clusters ADD unregistered_at timestamptz, DROP CONSTRAINT clusters_arn_eks_created_at_key;
CREATE UNIQUE INDEX clusters_registered ON clusters (arn, eks_created_at) WHERE unregistered_at IS NULL;

-- What may be shown is parted from what is secret. SQL has no key, so it marks the secrets, and store.Migrate then seals them.
ALTER TABLE clusters ADD proxy_credentials text NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD host text NOT NULL DEFAULT '';
UPDATE clusters SET
    external_id = coalesce('plain:' || nullif(external_id, ''), ''),
    proxy_credentials = coalesce('plain:' || substring(proxy_url FROM '^[^/]*//([^/?#]+)@'), ''),
    proxy_url = regexp_replace(proxy_url, '^([^/]*//)(?:[^/?#]*@)?([^/?#]*).*$', '\1\2');
UPDATE webhooks SET
    host = substring(url FROM '^[^/]*//(?:[^/?#]*@)?([^/?#]*)'),
    url = 'plain:' || url,
    secret = coalesce('plain:' || nullif(secret, ''), ''),
    old_secret = coalesce('plain:' || nullif(old_secret, ''), '');

-- A replica of an earlier release that still runs must not store one in the clear.
ALTER TABLE clusters ADD CONSTRAINT secrets_are_sealed CHECK (external_id ~ '^$|^(plain|[0-9a-f]{8}):' AND proxy_url NOT LIKE '%@%');
ALTER TABLE webhooks ADD CONSTRAINT secrets_are_sealed CHECK (url ~ '^$|^(plain|[0-9a-f]{8}):' AND secret ~ '^$|^(plain|[0-9a-f]{8}):');
