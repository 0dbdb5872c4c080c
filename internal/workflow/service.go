// Package workflow is the life cycle of a request. It is the only writer of Fitout's state,
// and it authorises and audits everything that it does.
package workflow

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"golang.org/x/sync/semaphore"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/auth/pipeline"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Service does everything that the API, the command line and the workers ask for.
type Service struct {
	pool         *pgxpool.Pool
	queries      *store.Queries
	lists        *store.Queries
	jobs         *river.Client[pgx.Tx]
	aws          *cloud.Connector
	charts       *helm.Sources
	config       config.Config
	log          *slog.Logger
	observer     Observer
	installation string
	strangers    strangerLog
	pipelines    pipeline.Verifier
	limits       rateLimits
	// passes lets one request run alone.
	passes *semaphore.Weighted
	// ownRole is the ARN of the server's own principal, once a plan has needed it.
	ownRole atomic.Pointer[string]
}

// New needs a database that is migrated.
func New(ctx context.Context, pool *pgxpool.Pool, aws *cloud.Connector, settings config.Config, log *slog.Logger) (*Service, error) {
	s := &Service{pool: pool, queries: store.New(pool), lists: store.NewForLists(pool), aws: aws, config: settings, log: log, observer: unobserved{}}
	s.pipelines.Trusts, s.passes = settings.Pipelines, semaphore.NewWeighted(allPasses)
	var err error
	if s.charts, err = helm.NewSources(settings.Charts); err != nil {
		return nil, fmt.Errorf("setting up the chart sources: %w", err)
	}
	if s.installation, err = s.queries.GetInstallation(ctx); err != nil {
		return nil, fmt.Errorf("reading the installation's id: %w", err)
	}
	// River sends at most one notification in a cooldown, and a job without one waits for a poll.
	if s.jobs, err = river.NewClient(riverpgxv5.New(pool), &river.Config{Logger: log, FetchCooldown: time.Millisecond}); err != nil {
		return nil, fmt.Errorf("setting up the job queue: %w", err)
	}
	return s, nil
}

// Ready returns an error while the database cannot be used.
func (s *Service) Ready(ctx context.Context) error { return s.pool.Ping(ctx) }

// RequestURL is a request's page in the UI.
func (s *Service) RequestURL(id string) string { return s.config.BaseURL + "/requests/" + id }

// txn is one transaction: a change of state, its audit events and its next job commit together.
type txn struct {
	*store.Queries
	service *Service
	tx      pgx.Tx
	actor   auth.Caller
	// now is the database's time. It is set once a cluster is locked.
	now time.Time
	// moves are logged after the commit.
	moves []store.Request
}

// A replica that freezes keeps its connections, and with them the locks that its successor needs. So the database ends
// a transaction that has gone quiet and, before that, the waits of those that would inherit its lock one by one.
// The settings are local, since a pooler keeps no session.
var boundedTxn = pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '8s'"}

// inTxn's work must wait for nothing but the database.
func (s *Service) inTxn(ctx context.Context, actor auth.Caller, work func(*txn) error) error {
	t := &txn{service: s, actor: actor}
	if err := pgx.BeginTxFunc(ctx, s.pool, boundedTxn, func(tx pgx.Tx) error {
		t.Queries, t.tx = store.New(tx), tx
		return work(t)
	}); err != nil {
		return err
	}
	for _, request := range t.moves {
		s.log.InfoContext(ctx, "request moved", "request", request.ID, "cluster", request.ClusterName, "state", request.State, "detail", request.StateDetail)
		s.observer.Moved(ctx, request)
	}
	return nil
}

// editRequest gives work the request as it is once its cluster is locked. That one lock orders every change
// to a cluster's requests, so no two of them can deadlock or miss each other.
func (s *Service) editRequest(ctx context.Context, actor auth.Caller, id string, work func(*txn, *store.Request) error) error {
	return s.inTxn(ctx, actor, func(t *txn) error {
		if err := t.lockClusterOf(ctx, id); err != nil {
			return err
		}
		request, err := t.GetRequest(ctx, id)
		if err != nil {
			return fmt.Errorf("reading the request: %w", err)
		}
		return work(t, &request)
	})
}

func (t *txn) lockClusterOf(ctx context.Context, requestID string) (err error) {
	if t.now, err = t.LockClusterOfRequest(ctx, requestID); err != nil {
		return fmt.Errorf("locking the request's cluster: %w", err)
	}
	return nil
}

func (t *txn) audit(ctx context.Context, eventType string, subject audit.Subject, details audit.Details) error {
	return audit.Append(ctx, t.Queries, t.actor, eventType, subject, details)
}

// newID has 100 random bits.
func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:20]) }
