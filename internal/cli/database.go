package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/localpg"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

const databaseVariable = "FITOUT_DATABASE_URL"

func (a *app) migrateCommand() *cobra.Command {
	var flags databaseFlags
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database up to date",
		Long:  "Bring the database at " + databaseVariable + ", or the private one under --data-dir, up to date. `fitout serve` does the same when it starts.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDatabase(cmd.Context(), flags, a.logger(), func(url string, keys secret.Keys) error { return a.migrate(cmd.Context(), url, keys) })
		},
	}
	flags.addTo(cmd, "directory of the private PostgreSQL")
	return cmd
}

func (a *app) migrate(ctx context.Context, url string, keys secret.Keys) error {
	pool, err := store.Open(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	type result struct {
		SchemaVersion int64 `json:"schema_version"`
	}
	version, err := store.Migrate(ctx, pool, keys)
	return showAnswer(a, func(p *printer, r result) {
		p.line(0, plain, "The database is at schema version %d.", r.SchemaVersion)
	})(result{version}, err)
}

// withDatabase runs the private PostgreSQL for as long as use takes, unless the environment names a database.
func (a *app) withDatabase(ctx context.Context, flags databaseFlags, log *slog.Logger, use func(url string, keys secret.Keys) error) error {
	keys, err := a.loadKeys(flags)
	if err != nil {
		return err
	}
	if url := a.Getenv(databaseVariable); url != "" {
		return a.explainKey(flags, nameDatabaseVariable(use(url, keys)))
	}
	if flags.dataDir == "" {
		return errors.New("give --data-dir for a private PostgreSQL, or set " + databaseVariable)
	}
	postgres, err := localpg.Start(ctx, flags.dataDir, log)
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	keys, err = a.ensureKeys(ctx, flags, keys, postgres.URL())
	if err == nil {
		err = a.explainKey(flags, use(postgres.URL(), keys))
	}
	return errors.Join(err, postgres.Stop())
}

// openRunningDatabase is for commands that work beside a server, and start no PostgreSQL.
func (a *app) openRunningDatabase(ctx context.Context, dataDir string) (*pgxpool.Pool, error) {
	if url := a.Getenv(databaseVariable); url != "" {
		pool, err := store.Open(ctx, url)
		return pool, nameDatabaseVariable(err)
	}
	if dataDir == "" {
		return nil, errors.New("give the --data-dir of a running server, or set " + databaseVariable)
	}
	url, err := localpg.URL(dataDir)
	if err != nil {
		return nil, fmt.Errorf("%w; start `fitout serve` with this --data-dir first", err)
	}
	return store.Open(ctx, url)
}

func nameDatabaseVariable(err error) error {
	if _, unopened := errors.AsType[store.OpenError](err); unopened {
		return fmt.Errorf("%s: %w", databaseVariable, err)
	}
	return err
}
