package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
	"github.com/fitout-eks/fitout/internal/tools"
)

// behindPgBouncer hands out three connections in turn, and wipes each after every transaction.
// So whatever relies on a session fails every time.
func behindPgBouncer(t *testing.T, databaseURL string) string {
	path, err := tools.Find("pgbouncer")
	if err != nil {
		t.Fatal("PgBouncer is not installed. Run `make tools` as root on Debian, or else install it (sudo apt-get install pgbouncer) and then run `make tools`.")
	}
	// The test's own directory is closed to other users, and may be too long for a socket.
	dir := must(os.MkdirTemp("", "pgbouncer"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o777))
	database, settings := must(pgx.ParseConfig(databaseURL))(t), filepath.Join(dir, "pgbouncer.ini")
	check(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
fitout = host=%s port=%d dbname=%s user=%s
[pgbouncer]
unix_socket_dir = %s
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_reset_query_always = 1
`, database.Host, database.Port, database.Database, database.User, dir), 0o644))

	process := exec.CommandContext(t.Context(), path, settings)
	process.Stderr = newLog(t)
	if os.Geteuid() == 0 { // It refuses root, and has to reach PostgreSQL's socket.
		owner := must(os.Stat(database.Host))(t).Sys().(*syscall.Stat_t)
		if owner.Uid == 0 {
			t.Fatal("PgBouncer refuses root, and PostgreSQL has found no other account. Run the tests as an ordinary user, or with a TMPDIR that others may enter.")
		}
		process.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	exited := must(tools.Start(process))(t)
	t.Cleanup(func() { <-exited })
	pooled := "postgres://" + database.User + "@/fitout?port=6432&host=" + dir
	eventually(t, "PgBouncer listens", func() bool {
		conn, err := pgx.Connect(t.Context(), pooled)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return pooled
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	direct := &fitout{databaseURL: pgtest.NewDatabase(t)}
	pooled := &fitout{databaseURL: behindPgBouncer(t, direct.databaseURL)}
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() { equal(t, "a migration's error", pooled.command(t, "", "", "migrate").err, "") })
	}
	replicas.Wait()

	w := newWorldWith(t, setting{server: startServerOn(t, pooled.databaseURL)})
	w.apply(`{}`)
	w.admin.command("audit", "verify").exited(t, 0)
	contains(t, runProgram(t, pooled.databaseURL, nil, "doctor", "--skip-kubernetes").exited(t, 0).out, "behind a pooler")
	lacks(t, runProgram(t, direct.databaseURL, nil, "doctor", "--skip-kubernetes").exited(t, 0).out, "behind a pooler")
	lacks(t, w.server.log.String(), "SQLSTATE")
}
