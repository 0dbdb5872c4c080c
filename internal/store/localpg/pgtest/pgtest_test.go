package pgtest_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m.Run)) }

func TestDatabasesAreSeparate(t *testing.T) {
	for range 4 {
		t.Run("create the same table", func(t *testing.T) {
			t.Parallel()
			conn, err := pgx.Connect(t.Context(), pgtest.NewDatabase(t))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = conn.Close(t.Context()) }()
			if _, err := conn.Exec(t.Context(), "CREATE TABLE notes ()"); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestCopiesOfATemplateAreSeparate(t *testing.T) {
	execute := func(ctx context.Context, address, statement string) error {
		conn, err := pgx.Connect(ctx, address)
		if err != nil {
			return err
		}
		_, err = conn.Exec(ctx, statement)
		return errors.Join(err, conn.Close(ctx))
	}
	template := pgtest.NewTemplate(func(ctx context.Context, address string) error {
		return execute(ctx, address, "CREATE TABLE notes ()")
	})
	for range 2 {
		if err := execute(t.Context(), template.NewDatabase(t), "DROP TABLE notes"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDatabaseIsDroppedDespiteAnOpenConnection(t *testing.T) {
	var address string
	t.Run("leave a connection open", func(inner *testing.T) {
		address = pgtest.NewDatabase(inner)
		conn, err := pgx.Connect(inner.Context(), address)
		if err != nil {
			inner.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
	})

	const noSuchDatabase = "3D000"
	_, err := pgx.Connect(t.Context(), address)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != noSuchDatabase {
		t.Fatalf("connecting after the test gave %v, want no such database", err)
	}
}

func BenchmarkNewDatabase(b *testing.B) {
	pgtest.NewDatabase(b) // Start the server before the clock.
	for b.Loop() {
		pgtest.NewDatabase(b)
	}
}
