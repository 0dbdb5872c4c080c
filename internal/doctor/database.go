package doctor

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/store"
)

// checkDatabase also tells whether this release's queries can run on it.
func checkDatabase(ctx context.Context, pool *pgxpool.Pool) (_ []Check, usable bool) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	asked := time.Now()
	database, describing := store.New(pool).DescribeDatabase(ctx)
	skew := skewOf(database.Now, asked)
	pooled, probing := store.IsBehindPooler(ctx, pool)
	schema, reading := store.ReadSchema(ctx, pool)
	if err := errors.Join(describing, probing, reading); err != nil {
		return []Check{readFailed("database", err)}, false
	}

	reach := NewCheck("database", OK, "PostgreSQL %s.", database.Version)
	if database.ReadOnly {
		reach = NewCheck("database", Failed, "It takes no writes.").WithRemedy("Point FITOUT_DATABASE_URL at the primary.")
	} else if pooled {
		reach.Message += " It is behind a pooler, so the workers poll for jobs."
	}
	clock := NewCheck("database_clock", OK, "It agrees with this machine's.")
	if skew > allowedSkew {
		clock = NewCheck("database_clock", Warning, "It is %s from this machine's.", skew.Round(time.Second)).WithRemedy("Have both keep time by NTP.")
	}
	return []Check{reach, checkSchema(schema), clock}, schema.RequireKnown() == nil && !schema.IsBehind()
}

func checkSchema(schema store.Schema) Check {
	if err := schema.RequireKnown(); err != nil {
		return NewCheck("schema", Failed, "%v", err).WithRemedy("Run that release, or restore a backup from before it.")
	}
	if schema.IsBehind() {
		return NewCheck("schema", Warning, "Migrations are due: it is at version %d, and this release has %d.", schema.Fitout.Current, schema.Fitout.Known).
			WithRemedy("Take a backup, then run `fitout migrate` or start this release.")
	}
	return NewCheck("schema", OK, "Version %d.", schema.Fitout.Current)
}

func checkKeys(ctx context.Context, options Options) Check {
	switch err := store.ValidateKeys(ctx, options.Pool, options.Keys); {
	case errors.Is(err, store.ErrKeyNeeded) && options.MakesOwnKey:
		return NewCheck("secrets", OK, "The next start makes a key, and encrypts them.")
	case errors.Is(err, store.ErrKeyNeeded), errors.Is(err, store.ErrKeyLost):
		return NewCheck("secrets", Failed, "%v", err).WithRemedy("Give the server's --key-file. The runbook says what to do if it is lost.")
	case err != nil:
		return readFailed("secrets", err)
	case len(options.Keys) == 0:
		return NewCheck("secrets", OK, "There is none. A webhook, an external id or a proxy's credentials would need --key-file.")
	}
	return NewCheck("secrets", OK, "The key opens them all.")
}

func readFailed(name string, err error) Check {
	return NewCheck(name, Failed, "The database could not be read: %v", err).WithRemedy("Check that Fitout's database user owns its tables, and that PostgreSQL is well.")
}
