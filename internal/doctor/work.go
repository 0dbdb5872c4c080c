package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/store"
)

// stuckAfter are the times after which a request in a state wants a person. The alert rules have the same.
var stuckAfter = map[store.State]time.Duration{
	store.Planning: time.Hour, store.Applying: 12 * time.Hour, store.Aborting: 12 * time.Hour, store.Failed: 24 * time.Hour, store.Paused: 24 * time.Hour,
}

// maxQueueWait is longer for the queues that a sweep or a rollout fills at once.
func maxQueueWait(queue string) time.Duration {
	if queue == store.CheckQueue || queue == store.ParentQueue {
		return time.Hour
	}
	return 5 * time.Minute
}

func checkWork(ctx context.Context, pool *pgxpool.Pool) (checks []Check) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	queries := store.New(pool)
	backlog, backlogErr := queries.GetBacklog(ctx)
	queues, queuesErr := queries.ListQueues(ctx)
	states, statesErr := queries.CountUnfinishedRequests(ctx)
	fleet, fleetErr := queries.CountFleetStates(ctx)
	if err := errors.Join(backlogErr, queuesErr, statesErr, fleetErr); err != nil {
		return []Check{readFailed("work", err)}
	}
	warn := func(remedy, format string, args ...any) {
		checks = append(checks, NewCheck("work", Warning, format, args...).WithRemedy(remedy))
	}

	if backlog.AbandonedRequests > 0 {
		checks = append(checks, NewCheck("work", Failed, "Requests that no worker has taken for over a minute: %d.", backlog.AbandonedRequests).
			WithRemedy("Start a replica without --only api, or read the log of one that runs."))
	}
	if backlog.RunsPaused {
		warn("`fitout runs show` says why, and `fitout runs resume` ends it.", "An admin has paused every run.")
	}
	for _, queue := range queues {
		if queue.OldestWait > maxQueueWait(queue.Name) {
			warn("Add workers' replicas, or see whether AWS throttles those that run.", "A job has waited %s in the queue %s, which holds %d.",
				queue.OldestWait.Round(time.Second), queue.Name, queue.Waiting)
		}
	}
	for _, row := range states {
		if limit, watched := stuckAfter[store.State(row.State)]; watched && row.Oldest > limit {
			warn(fmt.Sprintf("`fitout request list --state %s` finds it, and `fitout request show` says why.", row.State),
				"A request has been %s for %s.", row.State, row.Oldest.Round(time.Minute))
		}
	}
	for _, row := range fleet {
		if parents, isParent := map[string]string{"rollout": "Rollouts", "upgrade": "Upgrades"}[row.Subject]; isParent && row.State == string(store.RolloutHalted) {
			warn("Fix what halted each, then resume or cancel it.", "%s that have halted: %d.", parents, row.Count)
		}
	}
	if backlog.FailingDeliveries > 0 {
		warn("`fitout webhook deliveries` shows what the receiver answered.", "Webhooks' deliveries that are failing: %d.", backlog.FailingDeliveries)
	}
	if len(checks) == 0 {
		return []Check{NewCheck("work", OK, "Nothing is stuck.")}
	}
	return checks
}
