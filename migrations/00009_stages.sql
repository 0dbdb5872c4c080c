-- +goose Up

-- A row of rollouts is any parent of requests.
ALTER TABLE rollouts
    -- What an upgrade was asked to do. Its clusters, waves and concurrency are in spec, as a rollout's are.
    ADD upgrade    jsonb,
    -- The requester as they were, in whose name the later stages are asked for.
    ADD requester  jsonb,
    -- When its previews can no longer be approved.
    ADD expires_at timestamptz,
    -- It has halted for an approval, and goes on once it has that.
    ADD resumes    boolean NOT NULL DEFAULT false,
    -- It is going back. This stays set while it is paused or halted.
    ADD aborts     boolean NOT NULL DEFAULT false;

-- One cluster's way through the stages of a parent. A parent of one stage has none.
CREATE TABLE tracks (
    parent_id       text NOT NULL REFERENCES rollouts ON DELETE CASCADE,
    cluster_id      text NOT NULL REFERENCES clusters,
    wave            integer NOT NULL DEFAULT 0,
    progress        jsonb NOT NULL DEFAULT '{}',
    -- Set while a worker's look at the cluster is awaited. The look is asked for again once it has passed.
    look_expires_at timestamptz,
    look_held       boolean NOT NULL DEFAULT false,
    -- These are an upgrade's: where the cluster stands, what was to be done, and its health at the start.
    standing        jsonb NOT NULL DEFAULT '{}',
    outline         jsonb,
    baseline        jsonb,
    PRIMARY KEY (parent_id, cluster_id)
);
CREATE INDEX tracks_cluster ON tracks (cluster_id);

ALTER TABLE requests
    -- The number of its stage on its track, or 0.
    ADD stage       integer NOT NULL DEFAULT 0,
    ADD staging     jsonb,
    -- The preview whose approval it may take over, and what its plan has that this had not.
    ADD preview_id  text NOT NULL DEFAULT '',
    ADD differences text[] NOT NULL DEFAULT '{}',
    -- A stage's preview has all the approvals that it needs.
    ADD preapproved boolean NOT NULL DEFAULT false;

-- It is there only for its requests to refer to, and never holds anything.
ALTER TABLE enablements ADD one_shot boolean NOT NULL DEFAULT false;
