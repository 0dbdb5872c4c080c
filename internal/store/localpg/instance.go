package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/fitout-eks/fitout/internal/tools"
)

const stagingPrefix = "initdb-"

// instance is an initialised directory, and all that it takes to launch a server on it.
type instance struct {
	layout
	name      string // marks the server's processes
	programs  programs
	account   account
	socketDir string
	durable   bool
}

func prepareInstance(ctx context.Context, paths layout, durable bool) (_ *instance, err error) {
	i := &instance{layout: paths, durable: durable}
	if i.name, err = paths.uniqueName(); err != nil {
		return nil, err
	}
	if i.programs, err = findPrograms(ctx); err != nil {
		return nil, err
	}
	initialised, err := i.isInitialised()
	if err != nil {
		return nil, err
	}
	if i.account, err = chooseAccount(ctx, paths, i.programs.postgres); err != nil {
		return nil, err
	}
	// An earlier server must not make files while they change hands.
	if err := i.endLeftovers(ctx); err != nil {
		return nil, err
	}
	removeAllWithPrefix(i.home(), stagingPrefix)
	if err := i.account.own(i.home()); err != nil {
		return nil, err
	}
	if !initialised {
		if err := i.initialise(ctx); err != nil {
			return nil, fmt.Errorf("initialise %s: %w", i.data(), err)
		}
	}
	if i.socketDir, err = i.makeSocketDir(); err != nil {
		return nil, err
	}
	return i, nil
}

// isInitialised fails if there is data that these programs cannot run.
func (i *instance) isInitialised() (bool, error) {
	entries, err := os.ReadDir(i.data())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return false, fmt.Errorf("read the data directory: %w", err)
	}
	if len(entries) == 0 {
		return false, nil
	}
	version, err := os.ReadFile(filepath.Join(i.data(), "PG_VERSION"))
	if err != nil {
		return false, fmt.Errorf("%s holds files but no usable database (restore it, or move it away to start afresh): %w",
			i.data(), err)
	}
	if major := strings.TrimSpace(string(version)); major != i.programs.major {
		return false, fmt.Errorf("%s was made by PostgreSQL %s, but %s is version %s: "+
			"convert it with pg_upgrade, or run the matching version yourself and set FITOUT_DATABASE_URL",
			i.data(), major, i.programs.postgres, i.programs.major)
	}
	return true, nil
}

// initialise builds the data directory under another name and renames it, so
// that it is either whole or absent. The name is new each time, because the
// child of a killed initdb may still be writing to the last one.
func (i *instance) initialise(ctx context.Context) error {
	staging, err := os.MkdirTemp(i.home(), stagingPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := i.account.own(staging); err != nil {
		return err
	}
	if err := i.runInitdb(ctx, staging); err != nil {
		return err
	}
	// This removes a directory only if it is empty.
	if err := removeIfPresent(i.data()); err != nil {
		return err
	}
	if err := os.Rename(staging, i.data()); err != nil {
		return err
	}
	return errors.Join(syncDir(i.home()), syncDir(i.dir))
}

func (i *instance) runInitdb(ctx context.Context, dir string) error {
	args := []string{
		"--pgdata=" + dir, "--username=" + superuser,
		"--encoding=UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject",
	}
	if !i.durable {
		args = append(args, "--no-sync")
	}
	var output bytes.Buffer
	cmd := i.account.command(ctx, i.programs.initdb, args...)
	cmd.Stderr = &output
	signalOnParentDeath(cmd, syscall.SIGKILL)
	exited, err := tools.Start(cmd)
	if err != nil {
		return err
	}
	if err := <-exited; err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("run initdb: %w", withOutput(err, output.Bytes()))
	}
	return nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
