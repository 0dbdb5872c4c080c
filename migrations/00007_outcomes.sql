-- +goose Up

-- The request that took the place of one that is superseded.
ALTER TABLE requests ADD successor_id text NOT NULL DEFAULT '';
UPDATE requests SET successor_id = coalesce(substring(state_detail FROM 'A newer request, (req_\w+), takes its place'), '') WHERE state = 'superseded';

-- A request that was rejected, has expired or is superseded, for each who asked for it and has yet to dismiss it.
CREATE TABLE notices (
    request_id   text NOT NULL REFERENCES requests ON DELETE CASCADE,
    principal_id text NOT NULL,
    PRIMARY KEY (request_id, principal_id)
);
CREATE INDEX notices_principal ON notices (principal_id);

-- The waves whose failed check a person has skipped. The event of that retry has the wave that it started.
ALTER TABLE rollouts ADD skipped_checks integer[] NOT NULL DEFAULT '{}';
UPDATE rollouts SET skipped_checks = skips.waves
FROM (
    SELECT details ->> 'rollout' AS id, array_agg((details ->> 'wave')::integer - 1 ORDER BY id) AS waves
    FROM audit_events WHERE type = 'rollout.running' AND details ->> 'skipped_check' = 'true'
    GROUP BY 1
) skips
WHERE rollouts.id = skips.id;

-- A rollout one of whose runs began may have changed something.
UPDATE rollouts SET state_detail = replace(state_detail, 'It changed nothing.', 'None of its runs succeeded.')
WHERE state = 'cancelled' AND EXISTS (SELECT FROM requests WHERE parent_id <> '' AND parent_id = rollouts.id AND turn IN ('taken', 'excused'));

-- Any run that has written and stopped leaves its enablement unfinished. See store.Unfinished.
UPDATE enablements SET unfinished = jsonb_build_object('request_id', latest.id, 'state', latest.state, 'left', '') || coalesce(unfinished, '{}')
    || jsonb_build_object('changed', stopped.changed, 'undo', CASE WHEN stopped.plain AND enablements.spec IS NOT NULL THEN 'last_spec' ELSE '' END)
FROM (
    SELECT enablement_id, max(seq) AS seq, bool_and(plain) AS plain,
        jsonb_agg(jsonb_build_object('key', key, 'purpose', purpose, 'unsure', unsure) ORDER BY key) AS changed
    FROM (
        SELECT requests.enablement_id, max(requests.seq) AS seq, writes.key, max(step ->> 'purpose') AS purpose,
            NOT bool_or(writes.outcome IN ('succeeded', 'landed')) AS unsure,
            bool_and(NOT requests.adopt AND requests.action <> 'release' AND requests.kind <> 'node-pool') AS plain
        FROM enablements partly
        JOIN requests ON requests.enablement_id = partly.id
        JOIN plans ON plans.request_id = requests.id
        JOIN writes ON writes.plan_id = plans.id AND writes.outcome NOT IN ('refused', 'repeated')
        JOIN jsonb_array_elements(plans.body -> 'steps') step ON step ->> 'id' = writes.key AND NOT coalesce(step -> 'effects' ? 'tests', false)
        WHERE partly.state = 'partial' AND requests.state NOT IN ('applying', 'aborting')
          AND NOT EXISTS (SELECT FROM requests later WHERE later.enablement_id = partly.id AND later.seq >= requests.seq AND later.state IN ('succeeded', 'aborted'))
        GROUP BY requests.enablement_id, writes.key
    ) written
    GROUP BY enablement_id
) stopped
JOIN requests latest ON latest.seq = stopped.seq
WHERE enablements.id = stopped.enablement_id;
