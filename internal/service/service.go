// Package service puts the services together over one database. The API, the pages, the workers and the command line call those, and decide nothing themselves.
package service

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/service/apiview"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/history"
	"github.com/fitout-eks/fitout/internal/service/identity"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/service/webhook"
)

// Services are all of them.
type Services struct {
	Rollouts *rollout.Service
	Upgrades *rollout.Upgrades
	Fleet    *fleet.Service
	Requests *request.Service
	// Worker plans and runs requests.
	Worker   *request.Worker
	History  *history.Service
	Identity *identity.Service
	Webhooks *webhook.Service

	db *state.DB
}

// Options are what the services need beside the database. AWS may be nil where nothing is planned, and so may Observer.
type Options struct {
	AWS      *cloud.Connector
	Config   config.Config
	Log      *slog.Logger
	Observer state.Observer
}

// New needs a database that is migrated.
func New(ctx context.Context, pool *pgxpool.Pool, options Options) (*Services, error) {
	db, err := state.Open(ctx, pool, options.Config, options.Log, options.Observer)
	if err != nil {
		return nil, err
	}
	clusters, err := targets.New(db, options.AWS, apiview.ClusterEvent)
	if err != nil {
		return nil, err
	}
	s := &Services{db: db, Identity: identity.New(db), Webhooks: webhook.New(db), History: history.New(db, clusters, apiview.HeadsEvent)}
	s.Requests = request.New(db, clusters, s.Identity, rollout.Parent{}, apiview.RequestEvent)
	s.Worker = request.NewWorker(s.Requests)
	s.Fleet = fleet.New(db, clusters, s.Requests, apiview.DriftEvent)
	s.Rollouts = rollout.New(db, clusters, s.Requests, rollout.Events{Rollout: apiview.RolloutEvent, Upgrade: apiview.UpgradeEvent})
	s.Upgrades = s.Rollouts.Upgrades()
	return s, nil
}

// Ready returns an error while the database cannot be used.
func (s *Services) Ready(ctx context.Context) error { return s.db.Ping(ctx) }

// Sweep does what falls due within seconds: it takes over from dead workers, expires plans, moves rollouts and upgrades on, and retries deliveries.
// Every replica may call it at once.
func (s *Services) Sweep(ctx context.Context) error {
	return errors.Join(s.Worker.Sweep(ctx), s.Rollouts.Sweep(ctx), s.Webhooks.Sweep(ctx))
}

// RunPeriodicTasks does what recurs and is in no hurry: scheduled scans, the audit's heads, and retention. Every replica may call it at once.
func (s *Services) RunPeriodicTasks(ctx context.Context) error {
	return errors.Join(s.Fleet.QueueDueScans(ctx), s.History.PublishHeadsIfDue(ctx), s.History.DeleteOldIfDue(ctx))
}

// PeriodicInterval is how often RunPeriodicTasks is worth calling.
func (s *Services) PeriodicInterval() time.Duration {
	interval, schedule := 30*time.Second, s.db.Config.Schedule
	for _, every := range []time.Duration{schedule.Drift, schedule.Assessment, schedule.AuditHeads} {
		if every > 0 {
			interval = min(interval, max(every/2, 100*time.Millisecond))
		}
	}
	return interval
}
