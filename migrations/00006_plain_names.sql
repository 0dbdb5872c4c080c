-- +goose Up

-- Why a run sent the request back to planning, which its next approver is told.
ALTER TABLE requests ADD stale_notice text NOT NULL DEFAULT '';
UPDATE requests SET stale_notice = state_detail WHERE state = 'planning' AND state_detail LIKE 'The approved plan went stale: %';

-- A drain is one sort of report. See plan.Progress.
UPDATE steps SET progress = progress - 'drain' || jsonb_build_object('disruptive', true, 'report', progress -> 'drain')
WHERE progress ? 'drain';

-- A skipped check is named in a field of its own, and no longer read from the message.
UPDATE plans SET body = jsonb_set(body, '{findings}', (
    SELECT jsonb_agg(CASE WHEN finding ->> 'code' = 'check_skipped'
        THEN finding || jsonb_build_object('skipped', regexp_replace(split_part(finding ->> 'message', ': ', 1), '^Fitout could not check ', ''))
        ELSE finding END ORDER BY place)
    FROM jsonb_array_elements(body -> 'findings') WITH ORDINALITY AS items (finding, place)))
WHERE body @? '$.findings[*].code ? (@ == "check_skipped")';

ALTER TABLE requests RENAME way_back_id TO rollback_plan_id;
ALTER TABLE requests RENAME rollout_id TO parent_id;
ALTER TABLE requests RENAME deaths TO crashes;
ALTER TABLE requests RENAME checked TO verified;
ALTER TABLE rollouts RENAME wish TO spec;
