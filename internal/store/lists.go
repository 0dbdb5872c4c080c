package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// NewForLists has PostgreSQL plan each query for its values. The one plan that it may settle on for a prepared statement
// cannot use the index of a filter that is optional.
func NewForLists(pool *pgxpool.Pool) *Queries { return New(replanning{reading{pool}}) }

type replanning struct{ reading }

func (r replanning) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return r.Pool.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
}

// NewForReads refuses a statement that only writes, which belongs in a transaction.
func NewForReads(pool *pgxpool.Pool) *Queries { return New(reading{pool}) }

type reading struct{ *pgxpool.Pool }

func (reading) Exec(context.Context, string, ...any) (pgconn.CommandTag, error) {
	return pgconn.CommandTag{}, errors.New("a write needs a transaction")
}
