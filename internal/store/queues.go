package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// The queues are apart so that long runs never keep a request from being planned, and no rollout, sweep or receiver holds up either.
const (
	PlanQueue = "plan"
	RunQueue  = "run"
	// ParentQueue has the plans and runs of the requests that have a parent.
	ParentQueue   = "rollout"
	CheckQueue    = "check"
	DeliveryQueue = "delivery"
)

// Queue is the state of one of River's queues. A job that snoozes is not waiting.
type Queue struct {
	Name       string
	Waiting    int64
	OldestWait time.Duration
}

// ListQueues is written by hand, since sqlc does not know River's tables.
func (q *Queries) ListQueues(ctx context.Context) ([]Queue, error) {
	rows, _ := q.db.Query(ctx, `
		SELECT name, coalesce(waiting, 0), coalesce(now() - oldest, '0')
		FROM river_queue FULL JOIN (
			SELECT queue AS name, count(*) AS waiting, min(scheduled_at) AS oldest
			FROM river_job WHERE state = 'available' AND scheduled_at <= now()
			GROUP BY queue
		) jobs USING (name)
		ORDER BY name`) // The rows carry its error.
	queues, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Queue])
	if err != nil {
		return nil, fmt.Errorf("counting the jobs: %w", err)
	}
	return queues, nil
}
