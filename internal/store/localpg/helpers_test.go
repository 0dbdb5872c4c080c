package localpg

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/tools"
)

// hostDirVariable turns the test binary into a host: a process that runs a
// server under that directory, for a test to kill.
const hostDirVariable = "LOCALPG_TEST_HOST_DIR"

var quiet = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) {
	dir := os.Getenv(hostDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	if _, err := Start(context.Background(), dir, quiet); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// startHost returns a function that kills the host with SIGKILL.
func startHost(t *testing.T, dir string) (kill func()) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), hostDirVariable+"="+dir)
	cmd.Stderr = os.Stderr
	_, err = cmd.StdinPipe()
	must(t, err)
	exited, err := tools.Start(cmd)
	must(t, err)
	kill = func() {
		_ = cmd.Process.Kill()
		<-exited
	}
	t.Cleanup(kill)
	return kill
}

// openDir returns a short path that any account may enter.
func openDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "localpg-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o711))
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	return dir
}

func mustStart(t *testing.T, dir string) *Server {
	t.Helper()
	server, err := Start(t.Context(), dir, quiet)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

func wantStartError(t *testing.T, dir, want string) {
	t.Helper()
	server, err := Start(t.Context(), dir, quiet)
	if err == nil {
		must(t, server.Stop())
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("Start gave %v, want an error with %q", err, want)
	}
}

// query runs one statement and returns its first value, if it has one.
func query(ctx context.Context, address, statement string) (string, error) {
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	rows, _ := conn.Query(ctx, statement) // CollectRows reports the error.
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if len(values) == 0 {
		return "", err
	}
	return values[0], err
}

func wantValue(t *testing.T, address, statement, want string) {
	t.Helper()
	if got, err := query(t.Context(), address, statement); err != nil || got != want {
		t.Fatalf("%s gave %q, %v; want %q", statement, got, err, want)
	}
}

func writeNote(t *testing.T, address string) {
	t.Helper()
	wantValue(t, address, "CREATE TABLE notes AS SELECT 'kept' AS note", "")
}

func wantNote(t *testing.T, address string) {
	t.Helper()
	wantValue(t, address, "SELECT note FROM notes", "kept")
}

// processesUnder returns the ids of the live processes of the server under dir.
func processesUnder(t *testing.T, dir string) []int {
	t.Helper()
	name, err := layout{dir: dir}.uniqueName()
	must(t, err)
	lines, err := commandLines(t.Context())
	must(t, err)
	var pids []int
	for pid, args := range lines {
		if (&instance{name: name}).isOurs(args) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
