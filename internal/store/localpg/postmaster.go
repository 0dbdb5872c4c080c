package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/fitout-eks/fitout/internal/tools"
)

const (
	shutdownTimeout = 20 * time.Second
	// sharedMemoryTimeout covers a killed process that has left the process
	// list, but not yet let go of its memory.
	sharedMemoryTimeout = 3 * time.Second
)

// postmaster is PostgreSQL's parent process.
type postmaster struct {
	process *os.Process
	exited  <-chan error
}

// launch clears away what an earlier server left, starts a new one, and waits
// until it accepts connections.
func (i *instance) launch(ctx context.Context) (*postmaster, error) {
	deadline := time.Now().Add(sharedMemoryTimeout)
	for {
		if err := i.endLeftovers(ctx); err != nil {
			return nil, err
		}
		if err := i.removeStaleLocks(ctx); err != nil {
			return nil, err
		}
		running, err := i.launchOnce(ctx)
		if err == nil || !strings.Contains(err.Error(), "pre-existing shared memory block") || time.Now().After(deadline) {
			return running, err
		}
		if err := pause(ctx, minRestartDelay); err != nil {
			return nil, err
		}
	}
}

func (i *instance) launchOnce(ctx context.Context) (*postmaster, error) {
	log, err := openLog(i.logFile())
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd := i.account.command(context.WithoutCancel(ctx), i.programs.postgres, i.arguments()...)
	cmd.Stdout, cmd.Stderr = log.File, log.File
	// SIGTERM would have PostgreSQL wait for every client to leave.
	signalOnParentDeath(cmd, syscall.SIGINT)
	exited, err := tools.Start(cmd)
	if err != nil {
		return nil, err
	}
	running := &postmaster{process: cmd.Process, exited: exited}

	// There is no time limit, since recovery takes as long as there is to recover.
	for {
		if pid, ready := i.readPIDFile(); ready && pid == cmd.Process.Pid {
			return running, nil
		}
		select {
		case <-exited:
			return nil, withOutput(fmt.Errorf("postgres ended with %s; the end of %s", cmd.ProcessState, i.logFile()), log.tail())
		case <-ctx.Done():
			err := withOutput(fmt.Errorf("wait for postgres: %w", ctx.Err()), log.tail())
			return nil, errors.Join(err, i.shutDown(ctx, running))
		case <-time.After(pollInterval):
		}
	}
}

// arguments holds the settings that postgresql.conf may not override.
func (i *instance) arguments() []string {
	args := []string{
		i.nameArgument(), "-D", i.data(),
		"--listen_addresses=", "--port=" + port,
		"--unix_socket_directories=" + i.socketDir, "--unix_socket_permissions=0700",
	}
	if i.durable {
		return append(args, "--fsync=on")
	}
	return append(args,
		"--fsync=off", "--synchronous_commit=off", "--full_page_writes=off",
		"--wal_level=minimal", "--max_wal_senders=0", "--wal_init_zero=off",
		"--log_checkpoints=off", "--max_connections=400",
	)
}

// readPIDFile reads postmaster.pid as pg_ctl does, which unlike a connection
// attempt leaves no error in the log. The id is 0 if the file does not give one.
func (i *instance) readPIDFile() (pid int, ready bool) {
	const statusLine = 7
	content, _ := os.ReadFile(i.pidFile())
	lines := strings.Split(string(content), "\n")
	// A server in single-user mode writes its id negated.
	pid, _ = strconv.Atoi(strings.TrimPrefix(lines[0], "-"))
	return pid, len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"
}

// shutDown asks for a fast shutdown, and insists if that takes too long. It
// runs to its end even if ctx has ended.
func (i *instance) shutDown(ctx context.Context, running *postmaster) error {
	var err error
	_ = running.process.Signal(syscall.SIGINT) // It may have exited already.
	select {
	case <-running.exited:
	case <-time.After(shutdownTimeout):
		err = fmt.Errorf("postgres did not shut down within %s, and will recover at its next start", shutdownTimeout)
	}
	return errors.Join(err, i.endLeftovers(context.WithoutCancel(ctx)))
}
