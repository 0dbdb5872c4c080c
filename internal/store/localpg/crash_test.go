package localpg

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/fitout-eks/fitout/internal/tools"
)

func TestRestartsAfterPostgresIsKilled(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	server := mustStart(t, dir)
	writeNote(t, server.URL())

	// A stopped child cannot notice that its parent has gone.
	for _, forChildren := range []syscall.Signal{0, syscall.SIGKILL, syscall.SIGSTOP} {
		parent, _ := server.instance.readPIDFile()
		pids := processesUnder(t, dir)
		if len(pids) < 2 || !slices.Contains(pids, parent) {
			t.Fatalf("found processes %v, want %d and its children", pids, parent)
		}
		for _, pid := range pids {
			if pid != parent {
				_ = syscall.Kill(pid, forChildren) // A short-lived child may be gone.
			}
		}
		must(t, syscall.Kill(parent, syscall.SIGKILL))
		eventually(t, "a new server", func() bool {
			pid, ready := server.instance.readPIDFile()
			return ready && pid != parent
		})
		wantNote(t, server.URL())
	}
}

func TestStartsAfterTheHostIsKilled(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	must(t, os.Chmod(dir, 0o700)) // Under root, this calls for the user namespace.
	var address string
	startAndWait := func() (kill func()) {
		kill = startHost(t, dir)
		eventually(t, "the host's server", func() bool {
			address, _ = URL(dir)
			if address == "" {
				return false
			}
			_, err := query(t.Context(), address, "SELECT 'up'")
			return err == nil
		})
		return kill
	}

	kill := startAndWait()
	writeNote(t, address)
	kill()
	wantNotRunning(t, dir)
	if runtime.GOOS == "linux" {
		eventually(t, "the server to follow its host", func() bool { return len(processesUnder(t, dir)) == 0 })
	}

	// This time the old server is still shutting down when the new one starts.
	startAndWait()()
	wantNote(t, mustStart(t, dir).URL())
}

func TestStartsAfterAKillDuringInitdb(t *testing.T) {
	t.Parallel()
	paths := layout{dir: openDir(t)}
	kill := startHost(t, paths.dir)
	eventually(t, "initdb to be under way", func() bool {
		halfMade, _ := filepath.Glob(filepath.Join(paths.home(), "*", "global", "pg_control"))
		return len(halfMade) > 0
	})
	kill()
	writeNote(t, mustStart(t, paths.dir).URL())
}

func TestLeftoversOfAnEarlierRun(t *testing.T) {
	t.Parallel()
	dir := openDir(t)
	first := mustStart(t, dir)
	writeNote(t, first.URL())
	must(t, first.Stop())
	inst := first.instance

	startAndStop := func(t *testing.T) {
		t.Helper()
		server := mustStart(t, dir)
		wantNote(t, server.URL())
		must(t, server.Stop())
	}
	writeLocks := func(t *testing.T, pid int) {
		t.Helper()
		for _, file := range []string{inst.pidFile(), filepath.Join(inst.socketDir, socketName+".lock")} {
			must(t, os.WriteFile(file, fmt.Appendf(nil, "%d\n%s\n", pid, inst.data()), 0o600))
		}
	}

	t.Run("an orphan is ended", func(t *testing.T) {
		orphan, err := inst.launch(t.Context())
		must(t, err)
		startAndStop(t)
		<-orphan.exited
	})

	t.Run("a zombie's id is ignored", func(t *testing.T) {
		zombie := inst.account.command(t.Context(), "true")
		must(t, zombie.Start())
		writeLocks(t, zombie.Process.Pid)
		startAndStop(t)
		must(t, zombie.Wait())
	})

	t.Run("a process that reuses the id is spared", func(t *testing.T) {
		bystander := inst.account.command(t.Context(), "cat")
		input, err := bystander.StdinPipe()
		must(t, err)
		must(t, bystander.Start())
		writeLocks(t, bystander.Process.Pid)
		startAndStop(t)
		must(t, input.Close())
		must(t, bystander.Wait())
	})

	t.Run("a server started by hand is spared", func(t *testing.T) {
		unmarked := slices.DeleteFunc(inst.arguments(), func(arg string) bool { return arg == inst.nameArgument() })
		byHand := inst.account.command(t.Context(), inst.programs.postgres, unmarked...)
		exited, err := tools.Start(byHand)
		must(t, err)
		eventually(t, "the server", func() bool {
			_, ready := inst.readPIDFile()
			return ready
		})
		wantStartError(t, dir, "was not started here")
		wantNote(t, first.URL())
		must(t, byHand.Process.Signal(syscall.SIGINT))
		must(t, <-exited)
	})
}
