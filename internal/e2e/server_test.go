package e2e

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestMain(m *testing.M) {
	if err := buildProgram(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(pgtest.Main(func() int {
		defer stopChromium()
		return sandboxtest.Main(m)
	}))
}

// fitout is a running server.
type fitout struct {
	url string
	// databaseURL is empty where the server has a private PostgreSQL under dataDir.
	databaseURL, dataDir string
	log                  *logBuffer
	process              *exec.Cmd
	// flags are given to the process beside its address and dataDir.
	flags []string
}

var migratedTemplate = pgtest.NewTemplate(func(ctx context.Context, databaseURL string) error {
	pool, err := store.Open(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = store.Migrate(ctx, pool, nil)
	return err
})

// startServer runs a server on a new database. Its config is the given parts of YAML, one after the other.
func startServer(t testing.TB, settings ...string) *fitout {
	t.Helper()
	copied := &fitout{databaseURL: migratedTemplate.NewDatabase(t)}
	copied.sql(t, "UPDATE installation SET id = 'ins_' || left(md5(gen_random_uuid()::text), 20)")
	return startServerOn(t, copied.databaseURL, settings...)
}

// ownAddress stands in a config for the address of its server.
const ownAddress = "$ADDRESS"

func startServerOn(t testing.TB, databaseURL string, settings ...string) *fitout {
	t.Helper()
	var flags []string
	text := strings.ReplaceAll(strings.Join(settings, "\n"), "\t", "")
	if strings.Contains(text, ownAddress) {
		address := unusedAddress(t)
		flags, text = []string{"--listen", address}, strings.ReplaceAll(text, ownAddress, address)
	}
	return startProgram(t, databaseURL, append(flags, "--config", savedAs(t, "config.yaml", text))...)
}

// unusedAddress has a port below those that the system hands out, so that nothing takes it before the server does.
func unusedAddress(t testing.TB) (address string) {
	eventually(t, "a port is free", func() bool {
		address = fmt.Sprint("127.0.0.1:", 20000+rand.IntN(10000))
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		return err == nil && listener.Close() == nil
	})
	return address
}

// startProgram runs `fitout serve` as a process. Without a database's URL it has a private one.
func startProgram(t testing.TB, databaseURL string, flags ...string) *fitout {
	t.Helper()
	f := &fitout{databaseURL: databaseURL, dataDir: filepath.Join(t.TempDir(), "data"), flags: flags, log: newLog(t)}
	t.Cleanup(func() {
		_ = f.process.Process.Signal(os.Interrupt)
		if err := f.process.Wait(); err != nil {
			t.Errorf("the server ended with: %v", err)
		}
	})
	f.launch(t)
	return f
}

var servingLine = regexp.MustCompile(`msg=serving url=(\S+)`)

func (f *fitout) launch(t testing.TB) {
	t.Helper()
	starts := len(servingLine.FindAllString(f.log.String(), -1))
	f.process = program(t, f.databaseURL, nil, append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", f.dataDir}, f.flags...)...)
	if _, isTest := t.(*testing.T); isTest {
		f.process.Env = append(f.process.Env, "GOGC=400")
	}
	f.process.Stderr = f.log
	f.process.WaitDelay = time.Second
	check(t, f.process.Start())
	eventually(t, "the server starts", func() bool {
		lines := servingLine.FindAllStringSubmatch(f.log.String(), -1)
		if len(lines) > starts {
			f.url = lines[starts][1]
		} else if strings.HasPrefix(f.log.String(), "fitout: ") {
			t.Fatal(f.log.String())
		}
		return len(lines) > starts
	})
	f.awaitReady(t)
}

// kill is kill -9.
func (f *fitout) kill(t testing.TB) {
	t.Helper()
	check(t, f.process.Process.Kill())
	_ = f.process.Wait() // It reports the signal.
}

// crash kills the server, and starts it again with the dead workers' leases already run out.
func (f *fitout) crash(t testing.TB) {
	t.Helper()
	f.kill(t)
	f.revive(t)
}

func (f *fitout) revive(t testing.TB) {
	t.Helper()
	f.sql(t, `UPDATE requests SET lease_expires_at = now() WHERE lease_expires_at IS NOT NULL;
		UPDATE deliveries SET lease_expires_at = now() WHERE lease_expires_at IS NOT NULL;
		UPDATE tracks SET look_expires_at = now() WHERE look_expires_at IS NOT NULL;
		UPDATE writes SET finished_at = finished_at - interval '15 seconds'`)
	f.launch(t)
}

func (f *fitout) awaitReady(t testing.TB) {
	t.Helper()
	eventually(t, "the server is ready", func() bool { return user{t: t, server: f}.send("GET", "/readyz", nil).status == http.StatusOK })
}

func (f *fitout) sql(t testing.TB, statement string) {
	t.Helper()
	check(t, f.trySQL(t, statement))
}

func (f *fitout) trySQL(t testing.TB, statement string) error {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), f.databaseURL))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	_, err := conn.Exec(t.Context(), statement)
	return err
}

// result is what a command did.
type result struct {
	code     int
	out, err string
}

// command runs the command line against the server. Without a token it has the database.
func (f *fitout) command(t testing.TB, token, stdin string, args ...string) result {
	env := map[string]string{"FITOUT_URL": f.url, "FITOUT_TOKEN": token, "FITOUT_DATABASE_URL": f.databaseURL}
	return startJob(t.Context(), env, stdin, args...).wait()
}

func (f *fitout) newUser(t testing.TB, name, role, team string) user {
	t.Helper()
	made := f.command(t, "", "", "token", "create", "--name", name, "--role", role, "--team", team, "--data-dir", f.dataDir)
	if made.code != 0 {
		t.Fatalf("making a token: %s", made.err)
	}
	return user{t: t, server: f, token: strings.TrimSuffix(made.out, "\n")}
}

type logBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

// newLog is shown if the test fails.
func newLog(t testing.TB) *logBuffer {
	log := &logBuffer{}
	t.Cleanup(func() {
		if lines := strings.Split(log.String(), "\n"); t.Failed() {
			t.Log("the end of the server's log:\n" + strings.Join(lines[max(0, len(lines)-20):], "\n"))
		}
	})
	return log
}

func (l *logBuffer) Write(text []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(text)
}

func (l *logBuffer) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}
