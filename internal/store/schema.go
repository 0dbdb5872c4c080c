package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fitout-eks/fitout/migrations"
)

// Schema is how far a database has been migrated.
type Schema struct{ Fitout, River Versions }

// Versions are the last migration that a database has had, or 0, and the last that this release knows.
type Versions struct{ Current, Known int64 }

// ReadSchema writes nothing, where goose would create its table first.
func ReadSchema(ctx context.Context, pool *pgxpool.Pool) (schema Schema, err error) {
	if schema.Fitout.Known, err = lastMigration(); err != nil {
		return Schema{}, fmt.Errorf("reading the migrations: %w", err)
	}
	river, err := riverMigrator(pool)
	if err != nil {
		return Schema{}, err
	}
	known := river.AllVersions()
	schema.River.Known = int64(known[len(known)-1].Version)
	if schema.Fitout.Current, err = readVersion(ctx, pool, "SELECT coalesce(max(version_id), 0) FROM goose_db_version"); err != nil {
		return Schema{}, err
	}
	schema.River.Current, err = readVersion(ctx, pool, "SELECT coalesce(max(version), 0) FROM river_migration")
	return schema, err
}

// IsBehind tells whether this release has migrations that the database has not had.
func (s Schema) IsBehind() bool {
	return s.Fitout.Current < s.Fitout.Known || s.River.Current < s.River.Known
}

// RequireKnown refuses a database that a newer release has migrated.
func (s Schema) RequireKnown() error {
	switch {
	case s.Fitout.Current > s.Fitout.Known:
		return fmt.Errorf("the database has schema version %d, from a newer Fitout; this one knows up to %d", s.Fitout.Current, s.Fitout.Known)
	case s.River.Current > s.River.Known:
		return fmt.Errorf("the database's job queue has schema version %d, from a newer Fitout; this one knows up to %d", s.River.Current, s.River.Known)
	}
	return nil
}

// RequireCurrentSchema is for commands that use a database without migrating it.
func RequireCurrentSchema(ctx context.Context, pool *pgxpool.Pool) error {
	schema, err := ReadSchema(ctx, pool)
	if err != nil {
		return err
	}
	if err := schema.RequireKnown(); err != nil || !schema.IsBehind() {
		return err
	}
	return errors.New("the database is behind this release; run `fitout migrate` first")
}

func lastMigration() (int64, error) {
	names, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return 0, err
	}
	return goose.NumericComponent(names[len(names)-1])
}

func riverMigrator(pool *pgxpool.Pool) (*rivermigrate.Migrator[pgx.Tx], error) {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, fmt.Errorf("reading River's migrations: %w", err)
	}
	return migrator, nil
}

func readVersion(ctx context.Context, pool *pgxpool.Pool, query string) (version int64, err error) {
	const undefinedTable = "42P01"
	err = pool.QueryRow(ctx, query).Scan(&version)
	if refusal, refused := errors.AsType[*pgconn.PgError](err); err == nil || refused && refusal.Code == undefinedTable {
		return version, nil
	}
	return 0, fmt.Errorf("reading the schema version: %w", err)
}
