-- +goose Up

-- What a run has left half done. See store.Unfinished.
ALTER TABLE enablements ADD COLUMN unfinished jsonb;
CREATE INDEX enablements_unfinished ON enablements (seq) WHERE unfinished IS NOT NULL;

-- Runs that have already stopped say it in the progress of their steps. A rolling update that is done has left nothing.
UPDATE enablements SET unfinished = stopped.unfinished
FROM (
    SELECT DISTINCT ON (requests.enablement_id) requests.enablement_id,
        jsonb_build_object('request_id', requests.id, 'state', requests.state, 'left', string_agg(steps.progress ->> 'leaves', ' ' ORDER BY steps.key)) AS unfinished
    FROM enablements partly
    JOIN requests ON requests.enablement_id = partly.id
    JOIN plans ON plans.request_id = requests.id
    JOIN steps ON steps.plan_id = plans.id
    WHERE partly.state = 'partial' AND steps.progress ->> 'leaves' <> '' AND NOT (steps.status = 'done' AND steps.key LIKE 'eks.node-group/%')
      AND NOT EXISTS (SELECT FROM requests later WHERE later.enablement_id = partly.id AND later.seq >= requests.seq AND later.state IN ('succeeded', 'aborted'))
    GROUP BY requests.id, plans.id
    ORDER BY requests.enablement_id, plans.id DESC
) stopped
WHERE enablements.id = stopped.enablement_id;
