-- +goose Up

-- The support dates of the cluster's Kubernetes version, and its upgrade policy. A worker reads them for each cluster that has none.
ALTER TABLE clusters ADD support jsonb;

-- An assessment that was made without today's checks cannot call its cluster clean.
UPDATE assessments SET state = 'incomplete', advice = advice || jsonb_build_object(
    'code', 'check_skipped', 'severity', 'warning', 'skipped', 'the support of its Kubernetes version',
    'message', 'Fitout could not check the support of its Kubernetes version: this assessment is older than that check.',
    'remedy', 'Assess the cluster again.')
WHERE state = 'clean';
