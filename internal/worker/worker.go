// Package worker runs the services' jobs on River.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/telemetry"
)

const (
	workersPerQueue   = 16
	backgroundWorkers = 8
	// A webhook takes one at a time, and a dead receiver holds its one until the timeout.
	deliveryWorkers = 500
	// A new job comes with a notification. A snoozed one is found by a poll.
	fetchCooldown = 5 * time.Millisecond
	pollInterval  = 200 * time.Millisecond
	// Every replica sweeps by itself. A periodic job would wait for a leader to be elected after a crash.
	sweepInterval = time.Second
	// A pass that hangs is ended and made again.
	passTimeout = 15 * time.Minute
	// Until River rescues a dead worker's check, it drops every scheduled one of that subject as a duplicate.
	rescueAfter = passTimeout + time.Minute
	stopTimeout = 20 * time.Second
)

// Run works until ctx ends. Runs under way then stop after their current writes, for another replica to go on with.
func Run(ctx context.Context, pool *pgxpool.Pool, services *service.Services, watch *telemetry.Telemetry, log *slog.Logger) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[request.Job]) error {
		snooze, err := services.Worker.Advance(ctx, job.Args)
		if err != nil {
			// The request's lease runs out, and a sweep queues it again.
			log.ErrorContext(ctx, "a pass was cut short", "request", job.Args.RequestID, "error", err)
			return err
		}
		if snooze > 0 {
			return river.JobSnooze(snooze)
		}
		return nil
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[state.DeliveryJob]) error {
		err := services.Webhooks.Deliver(ctx, job.Args)
		if err != nil && ctx.Err() == nil {
			log.ErrorContext(ctx, "deliveries were cut short", "webhook", job.Args.WebhookID, "error", err)
			return err
		}
		return nil // A sweep queues what is left.
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[targets.ScanJob]) error {
		ctx, end := watch.Scan(ctx, string(job.Args.Scan), job.Args.Subject)
		err := services.Fleet.RunScan(ctx, job.Args)
		end(err)
		if err != nil && ctx.Err() == nil {
			log.ErrorContext(ctx, "a check was cut short", "check", job.Args.Scan, "subject", job.Args.Subject, "error", err)
		}
		return err
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[rollout.LookJob]) error {
		err := services.Upgrades.Look(ctx, job.Args)
		if err != nil && ctx.Err() == nil {
			// A sweep asks for it again.
			log.ErrorContext(ctx, "a look at a cluster was cut short", "upgrade", job.Args.ParentID, "cluster", job.Args.ClusterID, "error", err)
		}
		return err
	}))
	pooled, err := store.IsBehindPooler(context.WithoutCancel(ctx), pool)
	if err != nil {
		return err
	}
	// A plan seldom snoozes, so it needs the quick poll only where there are no notifications.
	planPoll := lo.Ternary(pooled, pollInterval, river.FetchPollIntervalDefault)
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			store.PlanQueue: {MaxWorkers: workersPerQueue, FetchPollInterval: planPoll},
			store.RunQueue:  {MaxWorkers: workersPerQueue},
			// Fewer, so that they leave connections to the database for the others. Nobody minds River's slower poll here.
			store.ParentQueue:   {MaxWorkers: backgroundWorkers, FetchPollInterval: river.FetchPollIntervalDefault},
			store.CheckQueue:    {MaxWorkers: backgroundWorkers, FetchPollInterval: river.FetchPollIntervalDefault},
			store.DeliveryQueue: {MaxWorkers: deliveryWorkers, FetchPollInterval: river.FetchPollIntervalDefault},
		},
		FetchCooldown:        fetchCooldown,
		FetchPollInterval:    pollInterval,
		PollOnly:             pooled, // A pooler passes on no notification.
		Middleware:           []rivertype.Middleware{counting(watch)},
		JobTimeout:           passTimeout,
		RescueStuckJobsAfter: rescueAfter,
		Logger:               slog.New(warningsOnly{log.Handler()}),
	})
	if err != nil {
		return fmt.Errorf("setting up the workers: %w", err)
	}
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("starting the workers: %w", err)
	}

	var loops sync.WaitGroup
	loops.Go(func() { repeat(ctx, log, "a sweep", sweepInterval, services.Sweep) })
	loops.Go(func() { repeat(ctx, log, "a periodic task", services.PeriodicInterval(), services.RunPeriodicTasks) })
	loops.Wait()

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := client.StopAndCancel(stopping); err != nil {
		return fmt.Errorf("stopping the workers: %w", err)
	}
	return nil
}

// counting takes neither a snooze nor a shutdown for a failure.
func counting(watch *telemetry.Telemetry) river.WorkerMiddlewareFunc {
	return func(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
		err := work(ctx)
		_, snoozed := errors.AsType[*river.JobSnoozeError](err)
		watch.Worked(job.Queue, err != nil && !snoozed && !errors.Is(ctx.Err(), context.Canceled))
		return err
	}
}

func repeat(ctx context.Context, log *slog.Logger, what string, interval time.Duration, work func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		if err := work(ctx); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, what+" failed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (w warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
