package localpg

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLifeCycle(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	wantNotRunning(t, dir)

	ctx, cancel := context.WithCancel(t.Context())
	server, err := Start(ctx, dir, quiet)
	cancel() // The server outlives the context of its start.
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })

	for setting, want := range map[string]string{"listen_addresses": "", "fsync": "on", "server_encoding": "UTF8"} {
		wantValue(t, server.URL(), "SHOW "+setting, want)
	}
	wantValue(t, server.URL(), "SELECT datname || ' ' || datcollate FROM pg_database WHERE datname = current_database()", "fitout C")
	wantPrivateSocket(t, server)

	if _, err := Start(t.Context(), dir, quiet); !errors.Is(err, ErrRunning) {
		t.Fatalf("a second Start gave %v, want ErrRunning", err)
	}
	address, err := URL(dir)
	must(t, err)
	writeNote(t, address)

	must(t, server.Stop())
	wantNotRunning(t, dir)
	if left := processesUnder(t, dir); len(left) > 0 {
		t.Fatalf("Stop left processes %v", left)
	}
	wantNote(t, mustStart(t, dir).URL())
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	workingDir, err := syscall.Getwd()
	must(t, err)
	for name, path := range map[string]string{
		"long": strings.Repeat("long", 40),
		"odd":  `it's "a, b" $HOME \ 100% [é]`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(openDir(t), path)
			relative, err := filepath.Rel(workingDir, dir)
			must(t, err)
			server := mustStart(t, relative)
			address, err := URL(dir)
			must(t, err)
			writeNote(t, address)
			wantPrivateSocket(t, server)

			must(t, server.Stop())
			if _, err := os.Stat(server.instance.socketDir); !errors.Is(err, os.ErrNotExist) {
				t.Fatalf("Stop left the socket's directory: %v", err)
			}
		})
	}
}

// Under root, each change of mode changes the account that PostgreSQL runs as.
func TestParentIsClosedAndOpenedAgain(t *testing.T) {
	t.Parallel()
	parent := openDir(t)
	dir := filepath.Join(parent, "data")
	server := mustStart(t, dir)
	writeNote(t, server.URL())

	for _, mode := range []os.FileMode{0o700, 0o711} {
		must(t, server.Stop())
		must(t, os.Chmod(parent, mode))
		server = mustStart(t, dir)
		wantNote(t, server.URL())
		wantMode(t, parent, mode)
	}
}

func TestUnusableDataIsExplainedAndKept(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ file, content, want string }{
		"another version": {"PG_VERSION", "9.6\n", "was made by PostgreSQL 9.6"},
		"no version":      {"precious", "data", "holds files but no usable database"},
	} {
		t.Run(name, func(t *testing.T) {
			paths := layout{dir: openDir(t)}
			file := filepath.Join(paths.data(), test.file)
			must(t, os.MkdirAll(paths.data(), 0o700))
			must(t, os.WriteFile(file, []byte(test.content), 0o600))
			wantStartError(t, paths.dir, test.want)
			wantMode(t, file, 0o600)
		})
	}
}

func TestUnusablePaths(t *testing.T) {
	t.Parallel()
	wantStartError(t, "", "no directory")
	wantStartError(t, filepath.Join(openDir(t), "two\nlines"), "line break")
}

func TestStartErrorCarriesTheLog(t *testing.T) {
	t.Parallel()
	paths := layout{dir: openDir(t)}
	must(t, mustStart(t, paths.dir).Stop())
	settings := filepath.Join(paths.data(), "postgresql.auto.conf")

	must(t, os.WriteFile(settings, []byte("no_such_setting = 1\n"), 0o600))
	wantStartError(t, paths.dir, `unrecognized configuration parameter "no_such_setting"`)

	must(t, os.WriteFile(settings, nil, 0o600))
	mustStart(t, paths.dir)
}

func wantNotRunning(t *testing.T, dir string) {
	t.Helper()
	if _, err := URL(dir); !errors.Is(err, ErrNotRunning) {
		t.Fatalf("URL gave %v, want ErrNotRunning", err)
	}
}

func wantPrivateSocket(t *testing.T, server *Server) {
	t.Helper()
	wantMode(t, server.instance.socketDir, 0o700)
	wantMode(t, filepath.Join(server.instance.socketDir, socketName), 0o700)
}

func wantMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want {
		t.Fatalf("%s has mode %o, want %o", path, got, want)
	}
}
