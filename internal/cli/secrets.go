package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

const keyFileVariable = "FITOUT_KEY_FILE"

// databaseFlags say where the database and its key are, beside the environment.
type databaseFlags struct{ dataDir, keyFile string }

func (f *databaseFlags) addTo(cmd *cobra.Command, aboutDataDir string) {
	cmd.Flags().StringVar(&f.dataDir, "data-dir", "", aboutDataDir)
	cmd.Flags().StringVar(&f.keyFile, "key-file", "",
		"file of the keys that encrypt secrets in the database, or set "+keyFileVariable+"; a private database has its own")
}

// keyPath is empty where there is no key. isOwn says that it is a private database's own, which may have yet to be made.
func (a *app) keyPath(flags databaseFlags) (path string, isOwn bool) {
	path = cmp.Or(flags.keyFile, a.Getenv(keyFileVariable))
	if path != "" || flags.dataDir == "" || a.Getenv(databaseVariable) != "" {
		return path, false
	}
	return filepath.Join(flags.dataDir, "secrets.key"), true
}

// loadKeys gives none where there is no file to read.
func (a *app) loadKeys(flags databaseFlags) (secret.Keys, error) {
	path, isOwn := a.keyPath(flags)
	if _, err := os.Stat(path); path == "" || isOwn && err != nil {
		return nil, nil
	}
	keys, err := secret.Load(path)
	if err != nil {
		return nil, fmt.Errorf("--key-file or %s: %w", keyFileVariable, err)
	}
	return keys, nil
}

// ensureKeys makes a private database's key, unless it has had one: a new one would only hide that the old one is missing.
func (a *app) ensureKeys(ctx context.Context, flags databaseFlags, keys secret.Keys, url string) (secret.Keys, error) {
	path, isOwn := a.keyPath(flags)
	if keys != nil || !isOwn {
		return keys, nil
	}
	pool, err := store.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	if err := store.ValidateKeys(ctx, pool, nil); errors.Is(err, store.ErrKeyLost) {
		return nil, nil
	} else if err != nil && !errors.Is(err, store.ErrKeyNeeded) {
		return nil, err
	}
	if err := secret.Create(path); err != nil {
		return nil, fmt.Errorf("making the private database's key: %w", err)
	}
	return secret.Load(path)
}

// explainKey says what to do about a key that is missing or wrong.
func (a *app) explainKey(flags databaseFlags, err error) error {
	path, isOwn := a.keyPath(flags)
	switch {
	case errors.Is(err, store.ErrKeyNeeded):
		return fmt.Errorf("%w. Nothing was changed. Make one with `openssl rand -base64 32 >fitout.key`, and give it with --key-file or %s",
			err, keyFileVariable)
	case errors.Is(err, store.ErrKeyLost) && isOwn:
		return fmt.Errorf("%w. Nothing was changed. Restore %s or, if it is lost, run `fitout secrets forget`", err, path)
	case errors.Is(err, store.ErrKeyLost):
		return fmt.Errorf("%w. Nothing was changed. Give that key with --key-file or %s or, if it is lost, run `fitout secrets forget`", err, keyFileVariable)
	}
	return err
}

func (a *app) secretsCommand() *cobra.Command {
	var flags databaseFlags
	var confirmed bool
	forget := &cobra.Command{
		Use:   "forget",
		Short: "Clear the secrets whose key is lost, so that the server starts again",
		Long: "Clear the stored secrets that the given keys cannot open, so that the server starts again. An admin then re-enters them.\n" +
			"Without --yes it only lists them. It uses the database itself.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			return a.withDatabase(ctx, flags, a.logger(), func(url string, keys secret.Keys) error {
				pool, err := store.Open(ctx, url)
				if err != nil {
					return err
				}
				defer pool.Close()
				return a.forgetSecrets(ctx, pool, keys, confirmed)
			})
		},
	}
	flags.addTo(forget, "directory of the private PostgreSQL")
	forget.Flags().BoolVar(&confirmed, "yes", false, "clear them, which cannot be undone")
	return group("secrets", "Recover from the loss of the database's key", forget)
}

func (a *app) forgetSecrets(ctx context.Context, pool *pgxpool.Pool, keys secret.Keys, confirmed bool) error {
	if err := store.RequireCurrentSchema(ctx, pool); err != nil {
		return err
	}
	settings := config.Default()
	settings.Keys = keys
	services, err := service.New(ctx, pool, service.Options{Config: settings, Log: a.logger()})
	if err != nil {
		return err
	}
	lost, err := services.ForgetLostSecrets(ctx, !confirmed)
	names := []string{}
	for _, value := range lost {
		names = append(names, value.String())
	}
	return showAnswer(a, func(p *printer, names []string) {
		for _, name := range names {
			p.line(1, plain, "%s", name)
		}
		switch count := english.Count(len(names), "value"); {
		case len(names) == 0:
			p.line(0, plain, "No secret is lost.")
		case confirmed:
			p.line(0, plain, "Cleared %s. Start the server, and enter them again with "+
				"`fitout cluster update`, `fitout webhook update` and `fitout webhook rotate`.", count)
		default:
			p.line(0, plain, "The key does not open %s. If no other does, run this again with --yes.", count)
		}
	})(names, err)
}
