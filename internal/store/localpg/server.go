// Package localpg runs a private PostgreSQL, so that Fitout needs no database
// set up for it. The server listens on a Unix socket only, and trusts whoever
// can open it: the account that it runs as, and root.
//
// Under the directory given to [Start] it keeps:
//
//	postgres/       the data directory and, if the path allows, the socket
//	postgres.lock   locked by the process that runs the server
//	postgres.log    the server's log
//	postgres.url    the connection string, while the server runs
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	pollInterval    = 5 * time.Millisecond
	minRestartDelay = 50 * time.Millisecond
	maxRestartDelay = 5 * time.Second
)

// Server is a running PostgreSQL.
type Server struct {
	instance *instance
	stop     func() error
}

// Start runs PostgreSQL under dir, initialising it on first use, and restarts
// it at the same address if it dies, until Stop. The context bounds only the
// start. It returns [ErrRunning] if another live process holds dir.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, dir, log, true)
}

// StartDisposable is [Start] for tests: it is faster and takes more
// connections, and a crash of the machine may corrupt its data.
func StartDisposable(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, dir, log, false)
}

// URL returns the pgx connection string of the database "fitout".
func (s *Server) URL() string {
	return s.instance.url(databaseName)
}

// Stop ends every connection, shuts PostgreSQL down and gives up the directory.
// Later calls return the result of the first.
func (s *Server) Stop() error {
	return s.stop()
}

func start(ctx context.Context, dir string, log *slog.Logger, durable bool) (_ *Server, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("start PostgreSQL under %s: %w", dir, err)
		}
	}()

	paths, err := makeLayout(dir)
	if err != nil {
		return nil, err
	}
	lock, err := acquireLock(ctx, paths)
	if err != nil {
		return nil, err
	}
	inst, running, err := boot(ctx, paths, durable)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	log.InfoContext(ctx, "PostgreSQL started",
		"dir", paths.data(), "version", inst.programs.major, "account", inst.account.name)

	supervising, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error)
	go func() { stopped <- supervise(supervising, inst, running, log) }()
	stop := func() error {
		cancel()
		if err := errors.Join(<-stopped, inst.removeAddress(), lock.Close()); err != nil {
			return fmt.Errorf("stop PostgreSQL under %s: %w", dir, err)
		}
		return nil
	}
	return &Server{instance: inst, stop: sync.OnceValue(stop)}, nil
}

// boot takes a locked directory, in whatever state, to a server that is ready for use.
func boot(ctx context.Context, paths layout, durable bool) (*instance, *postmaster, error) {
	// A killed run leaves its address behind.
	if err := removeIfPresent(paths.urlFile()); err != nil {
		return nil, nil, err
	}
	inst, err := prepareInstance(ctx, paths, durable)
	if err != nil {
		return nil, nil, err
	}
	running, err := inst.launch(ctx)
	if err != nil {
		return nil, nil, errors.Join(err, inst.removeAddress())
	}
	if err = inst.ensureDatabase(ctx); err == nil {
		err = inst.publishAddress()
	}
	if err != nil {
		return nil, nil, errors.Join(err, inst.shutDown(ctx, running), inst.removeAddress())
	}
	return inst, running, nil
}

// supervise keeps the server running until ctx ends, and then shuts it down.
func supervise(ctx context.Context, inst *instance, running *postmaster, log *slog.Logger) error {
	for {
		select {
		case <-ctx.Done():
			return inst.shutDown(ctx, running)
		case err := <-running.exited:
			log.ErrorContext(ctx, "PostgreSQL exited; restarting it", "error", err, "log", inst.logFile())
		}
		if running = relaunch(ctx, inst, log); running == nil {
			return inst.endLeftovers(context.WithoutCancel(ctx))
		}
		log.InfoContext(ctx, "PostgreSQL restarted")
	}
}

// relaunch tries until the server is up again. It returns nil if ctx ends first.
func relaunch(ctx context.Context, inst *instance, log *slog.Logger) *postmaster {
	for delay := minRestartDelay; pause(ctx, delay) == nil; delay = min(2*delay, maxRestartDelay) {
		running, err := inst.launch(ctx)
		if err == nil {
			return running
		}
		if ctx.Err() == nil {
			log.ErrorContext(ctx, "PostgreSQL did not restart", "error", err)
		}
	}
	return nil
}

// ensureDatabase runs at every start, since the first may have been killed before it.
func (i *instance) ensureDatabase(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, i.url("postgres"))
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer func() { _ = conn.Close(ctx) }()

	var exists bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", databaseName).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "CREATE DATABASE "+databaseName)
	}
	if err != nil {
		return fmt.Errorf("create database %s: %w", databaseName, err)
	}
	return nil
}

// pause waits for the delay, or returns the context's error.
func pause(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
		return nil
	}
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
