// Package pgtest gives each test a database of its own on a real PostgreSQL.
// A package that uses it needs:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m.Run)) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/store/localpg"
)

const timeout = 2 * time.Minute

// The one server of this test binary.
var (
	inMain      atomic.Bool
	startOnce   = sync.OnceValue(start)
	dir         string
	server      *localpg.Server
	databaseSeq atomic.Int64
)

// Main calls run, then stops the server if one was started and removes its
// files. It returns the exit code for TestMain.
func Main(run func() int) int {
	inMain.Store(true)
	code := run()
	if err := stop(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return max(code, 1)
	}
	return code
}

// NewDatabase returns the connection string of a new, empty database. When the
// test ends the database is dropped, even if connections to it are still open.
func NewDatabase(t testing.TB) string {
	t.Helper()
	ensureServer(t)
	return copyOf(t, "template0")
}

// Template is a database that is prepared once, and copied for each test.
type Template struct {
	name func() (string, error)
}

// NewTemplate calls prepare on first use, with the connection string of an empty database.
func NewTemplate(prepare func(ctx context.Context, databaseURL string) error) Template {
	return Template{name: sync.OnceValues(func() (string, error) {
		name, address, err := create("template0")
		if err != nil {
			return "", err
		}
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		return name, prepare(ctx, address)
	})}
}

// NewDatabase is like the function of that name, with a copy of the template.
func (template Template) NewDatabase(t testing.TB) string {
	t.Helper()
	ensureServer(t)
	name, err := template.name()
	if err != nil {
		t.Fatalf("pgtest: prepare a template: %v", err)
	}
	return copyOf(t, name)
}

func ensureServer(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs PostgreSQL, which -short leaves out")
	}
	if !inMain.Load() {
		t.Fatal("pgtest: call pgtest.Main from TestMain, or the server's files are never removed")
	}
	if err := startOnce(); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
}

func copyOf(t testing.TB, template string) string {
	t.Helper()
	name, address, err := create(template)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("pgtest: drop database %s: %v", name, err)
		}
	})
	return address
}

func create(template string) (name, databaseURL string, err error) {
	address, err := url.Parse(server.URL())
	if err != nil {
		return "", "", fmt.Errorf("parse the server's address: %w", err)
	}
	name = fmt.Sprintf("test_%d", databaseSeq.Add(1))
	// Without fsync, copying files is quicker than the default of copying through the WAL.
	if err := execute("CREATE DATABASE " + name + " TEMPLATE " + template + " STRATEGY FILE_COPY"); err != nil {
		return "", "", fmt.Errorf("create database %s: %w", name, err)
	}
	address.Path = "/" + name
	return name, address.String(), nil
}

func start() (err error) {
	if dir, err = os.MkdirTemp("", "fitout-pgtest-"); err != nil {
		return fmt.Errorf("create the server's directory: %w", err)
	}
	// Under root, PostgreSQL runs as another user, who has to pass through.
	if err := os.Chmod(dir, 0o711); err != nil {
		return fmt.Errorf("open up the server's directory: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	server, err = localpg.StartDisposable(ctx, dir, log)
	return err
}

func stop() error {
	var err error
	if server != nil {
		err = server.Stop()
	}
	if dir != "" {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

// execute does not use the test's context, which has ended by the time of cleanup.
func execute(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
