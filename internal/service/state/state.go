// Package state has the one transaction by which every service changes what Fitout stores. A change, its audit events, its webhook
// deliveries and its next job commit together. The package also decides who may see and change an object.
package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

// DB is the database, with the settings that every service needs.
type DB struct {
	// Queries and Lists only read. Lists is for queries with optional filters.
	Queries, Lists *store.Queries
	Config         config.Config
	Log            *slog.Logger
	Observer       Observer
	// Installation is the id in the ownership tags of all that this Fitout makes.
	Installation string

	pool *pgxpool.Pool
	jobs *river.Client[pgx.Tx]
}

// Open needs a database that is migrated. The observer may be nil.
func Open(ctx context.Context, pool *pgxpool.Pool, settings config.Config, log *slog.Logger, observer Observer) (_ *DB, err error) {
	db := &DB{Queries: store.NewForReads(pool), Lists: store.NewForLists(pool), Config: settings, Log: log, Observer: observer, pool: pool}
	if observer == nil {
		db.Observer = noObserver{}
	}
	if db.Installation, err = db.Queries.GetInstallation(ctx); err != nil {
		return nil, fmt.Errorf("reading the installation's id: %w", err)
	}
	// River sends at most one notification in a cooldown, and a job without one waits for a poll.
	if db.jobs, err = river.NewClient(riverpgxv5.New(pool), &river.Config{Logger: log, FetchCooldown: time.Millisecond}); err != nil {
		return nil, fmt.Errorf("setting up the job queue: %w", err)
	}
	return db, nil
}

// Ping returns an error while the database cannot be used.
func (db *DB) Ping(ctx context.Context) error { return db.pool.Ping(ctx) }

// Tx is one transaction.
type Tx struct {
	*store.Queries
	Config *config.Config
	// Actor is who its audit events name.
	Actor auth.Caller
	// Now is the database's time, the only clock that replicas share. It is set once a request's cluster or a rollout is locked.
	Now time.Time

	db          *DB
	tx          pgx.Tx
	afterCommit []func()
}

// A replica that freezes keeps its connections, and with them the locks that its successor needs. So the database ends
// a transaction that has gone quiet and, before that, the waits of those that would inherit its lock one by one.
// The settings are local, since a pooler keeps no session.
var bounded = pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '8s'"}

// Update runs work in a transaction, which commits unless that fails. The work must wait for nothing but the database.
func (db *DB) Update(ctx context.Context, actor auth.Caller, work func(*Tx) error) error {
	tx := &Tx{Config: &db.Config, Actor: actor, db: db}
	if err := pgx.BeginTxFunc(ctx, db.pool, bounded, func(begun pgx.Tx) error {
		tx.Queries, tx.tx = store.New(begun), begun
		return work(tx)
	}); err != nil {
		return err
	}
	for _, call := range tx.afterCommit {
		call()
	}
	return nil
}

// ReadSnapshot has all reads of some work see one moment.
func (db *DB) ReadSnapshot(ctx context.Context, work func(*store.Queries) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, db.pool, options, func(tx pgx.Tx) error { return work(store.New(tx)) })
}

// AfterCommit has a function called once the transaction has committed, and not otherwise.
func (tx *Tx) AfterCommit(call func()) { tx.afterCommit = append(tx.afterCommit, call) }

// Audit adds an event to the history.
func (tx *Tx) Audit(ctx context.Context, eventType string, subject audit.Subject, details audit.Details) error {
	return audit.Append(ctx, tx.Queries, tx.Actor, eventType, subject, details)
}

// InsertJob queues a job for the workers.
func (tx *Tx) InsertJob(ctx context.Context, job river.JobArgs, options river.InsertOpts) error {
	if _, err := tx.db.jobs.InsertTx(ctx, tx.tx, job, &options); err != nil {
		return fmt.Errorf("queueing the job %s: %w", job.Kind(), err)
	}
	return nil
}

// InsertJobs queues many in one statement.
func (tx *Tx) InsertJobs(ctx context.Context, jobs []river.InsertManyParams) error {
	if len(jobs) == 0 {
		return nil
	}
	if _, err := tx.db.jobs.InsertManyTx(ctx, tx.tx, jobs); err != nil {
		return fmt.Errorf("queueing %d jobs: %w", len(jobs), err)
	}
	return nil
}

// LockRegisteredCluster takes the lock that orders every change to a cluster and its requests. It refuses one that has been unregistered.
func (tx *Tx) LockRegisteredCluster(ctx context.Context, id string) (store.Cluster, error) {
	cluster, err := tx.LockCluster(ctx, id)
	if err != nil {
		return cluster, fmt.Errorf("locking the cluster: %w", err)
	} else if cluster.UnregisteredAt != nil {
		return cluster, problem.New(problem.Conflict, "The cluster %s has been unregistered.", cluster.Name)
	}
	return cluster, nil
}

// UnfinishedRequests lists a cluster's, the oldest first.
func (tx *Tx) UnfinishedRequests(ctx context.Context, clusterID string) ([]store.Request, error) {
	unfinished, err := tx.ListUnfinishedRequests(ctx, clusterID)
	if err != nil {
		return nil, fmt.Errorf("listing the cluster's unfinished requests: %w", err)
	}
	return unfinished, nil
}

// RequireNoUpgrade refuses a cluster that has an unfinished upgrade. It needs the cluster's lock. The advice is a sentence.
func (tx *Tx) RequireNoUpgrade(ctx context.Context, clusterID, advice string) error {
	open, err := tx.FindOpenUpgrade(ctx, clusterID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return fmt.Errorf("looking for an unfinished upgrade: %w", err)
	}
	return problem.New(problem.Conflict, "The cluster has the unfinished upgrade %s, which is %s. %s", open.ID, open.State.Words(), advice)
}

// IsDue takes a periodic task. It is true for one replica in each interval, and never for an interval of 0.
func (tx *Tx) IsDue(ctx context.Context, task string, every time.Duration) (bool, error) {
	if every == 0 {
		return false, nil
	}
	taken, err := tx.TakeTask(ctx, task, every)
	if err != nil {
		return false, fmt.Errorf("taking the periodic task %s: %w", task, err)
	}
	return taken > 0, nil
}

// Seal encrypts a secret that is to be stored.
func (db *DB) Seal(value string) (secret.Sealed, error) {
	sealed, err := db.Config.Keys.Seal(value)
	if errors.Is(err, secret.ErrNoKey) {
		return "", problem.New(problem.Conflict, "That is a secret, and the server has no key to encrypt it with. Have the operator start it with --key-file.")
	}
	return sealed, err
}

// NewID has 100 random bits.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:20]) }

// LookupError explains a failed read of one row.
func LookupError(object string, err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return problem.NoSuch(object)
	}
	return fmt.Errorf("reading %s: %w", object, err)
}
