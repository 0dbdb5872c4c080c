package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fitout-eks/fitout/internal/store/secret"
	"github.com/fitout-eks/fitout/migrations"
)

const lockPollInterval = 100 * time.Millisecond

// Migrate brings River's tables and Fitout's up to date, and returns Fitout's schema version.
// Replicas that start together take turns. A database from a newer release is left as it is, and so is one whose secrets
// the keys cannot open. Otherwise its secrets end up under the first key.
func Migrate(ctx context.Context, pool *pgxpool.Pool, keys secret.Keys) (int64, error) {
	unlock, err := lockMigrations(ctx, pool)
	if err != nil {
		return 0, fmt.Errorf("taking the migration lock: %w", err)
	}
	defer unlock()
	schema, err := ReadSchema(ctx, pool)
	if err != nil {
		return 0, err
	}
	if err := schema.RequireKnown(); err != nil {
		return 0, err
	}
	if err := ValidateKeys(ctx, pool, keys); err != nil {
		return 0, err
	}
	if schema.IsBehind() {
		if err := migrateUp(ctx, pool); err != nil {
			return 0, err
		}
	}
	return schema.Fitout.Known, New(pool).reseal(ctx, keys)
}

func migrateUp(ctx context.Context, pool *pgxpool.Pool) error {
	river, err := riverMigrator(pool)
	if err != nil {
		return err
	}
	if _, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating River's tables: %w", err)
	}
	database := stdlib.OpenDBFromPool(pool)
	defer func() { _ = database.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, database, migrations.Files)
	if err != nil {
		return fmt.Errorf("reading the migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	return nil
}

// lockMigrations covers River's migrations too, as goose's own lock would not. It is held by an open transaction,
// since behind a pooler a session's lock would stay with the server's connection. Those who wait hold no transaction,
// or they could take every connection of that pooler from the one who migrates.
func lockMigrations(ctx context.Context, pool *pgxpool.Pool) (unlock func(), err error) {
	config := pool.Config().ConnConfig
	config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = conn.Close(context.WithoutCancel(ctx)) }
	for {
		taken, err := tryLock(ctx, conn)
		if err != nil {
			unlock()
			return nil, err
		} else if taken {
			return unlock, nil
		}
		time.Sleep(lockPollInterval) // The next try fails if ctx has ended.
	}
}

func tryLock(ctx context.Context, conn *pgx.Conn) (taken bool, err error) {
	if _, err := conn.Exec(ctx, "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
		return false, err
	}
	if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock(hashtextextended('fitout migrations', 0))").Scan(&taken); err != nil || taken {
		return taken, err
	}
	_, err = conn.Exec(ctx, "ROLLBACK")
	return false, err
}
