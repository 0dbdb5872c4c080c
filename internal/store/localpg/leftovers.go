package localpg

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	quitTimeout = time.Second
	killTimeout = 15 * time.Second
)

// nameArgument marks the postmaster, which in turn puts the name in the title of each child.
func (i *instance) nameArgument() string {
	return "--cluster_name=" + i.name
}

// isOurs tells this directory's processes by their command lines. The id in
// postmaster.pid proves nothing, as ids are reused; and root in a container may
// not read another user's working directory.
func (i *instance) isOurs(args []string) bool {
	if isPostmaster(args) {
		return slices.Contains(args, i.nameArgument())
	}
	return len(args) > 0 && strings.HasPrefix(args[0], "postgres: "+i.name+": ")
}

func isPostmaster(args []string) bool {
	return len(args) > 0 && filepath.Base(args[0]) == "postgres"
}

// endLeftovers ends every process of this directory's server, and waits until
// they are gone. That loses nothing committed: the next start replays the WAL.
func (i *instance) endLeftovers(ctx context.Context) error {
	began := time.Now()
	for {
		lines, err := commandLines(ctx)
		if err != nil {
			return err
		}
		signal := syscall.SIGQUIT // PostgreSQL's immediate shutdown
		if time.Since(began) > quitTimeout {
			signal = syscall.SIGKILL
		}
		var left []int
		for pid, args := range lines {
			// If the signal is refused, the process is gone or is another user's.
			if i.isOurs(args) && syscall.Kill(pid, signal) == nil {
				left = append(left, pid)
			}
		}
		if len(left) == 0 {
			return nil
		}
		if time.Since(began) > killTimeout {
			return fmt.Errorf("processes %v of an earlier server do not end", left)
		}
		if err := pause(ctx, pollInterval); err != nil {
			return fmt.Errorf("wait for an earlier server to end: %w", err)
		}
	}
}

// removeStaleLocks removes the lock files of a killed server. PostgreSQL would
// take them for live if their id is that of a zombie, or has been reused. Its
// shared memory still keeps a second server off the same data.
func (i *instance) removeStaleLocks(ctx context.Context) error {
	if pid, _ := i.readPIDFile(); pid != 0 {
		lines, err := commandLines(ctx)
		if err != nil {
			return err
		}
		if isPostmaster(lines[pid]) {
			return fmt.Errorf("%s names process %d, a PostgreSQL that was not started here: "+
				"stop it, or remove the file if it serves another directory", i.pidFile(), pid)
		}
	}
	socketLock := filepath.Join(i.socketDir, socketName+".lock")
	if err := errors.Join(removeIfPresent(i.pidFile()), removeIfPresent(socketLock)); err != nil {
		return fmt.Errorf("remove stale lock files: %w", err)
	}
	return nil
}
