package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/fitout-eks/fitout/internal/tools"
)

// errEnded means that a program ended before it was ready.
var errEnded = errors.New("ended before it was ready")

// process is a running program whose state is not worth a graceful stop.
type process struct {
	name    string
	logPath string
	cmd     *exec.Cmd
	exited  <-chan error
}

// startProcess runs a program in dir, with its output in a log there.
func startProcess(ctx context.Context, dir, name string, args ...string) (*process, error) {
	program, err := tools.Find(name)
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(dir, name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("create the log of %s: %w", name, err)
	}
	defer func() { _ = log.Close() }()

	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	// Nothing is inherited, so that no real credential or proxy can reach the program.
	// Collecting garbage less often saves a fifth of the start's CPU time, for 100 MB.
	// A second thread would spend more on being woken than it would do.
	cmd.Env = []string{"AWS_EC2_METADATA_DISABLED=true", "GOGC=400", "GOMAXPROCS=1"}
	cmd.SysProcAttr = diesWithParent()
	exited, err := tools.Start(cmd)
	if err != nil {
		return nil, err
	}
	return &process{name: name, logPath: log.Name(), cmd: cmd, exited: exited}, nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGKILL) // It may have ended already.
	<-p.exited
}

// awaitReady polls the URL until it answers 200. It stops the process if that never happens.
func (p *process) awaitReady(ctx context.Context, client *http.Client, url string) error {
	for tick := time.Tick(100 * time.Millisecond); !answersOK(ctx, client, url); {
		select {
		case <-tick:
		case <-p.exited:
			output, _ := os.ReadFile(p.logPath) // Without it the error is still worth reporting.
			return fmt.Errorf("%s %w:\n%s", p.name, errEnded, output[max(0, len(output)-2000):])
		case <-ctx.Done():
			p.stop()
			return fmt.Errorf("wait for %s: %w", p.name, ctx.Err())
		}
	}
	return nil
}

func answersOK(ctx context.Context, client *http.Client, url string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := client.Do(req)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// onFreePorts calls start with ports that were free a moment ago. These programs cannot be handed a listener, and
// another process may take a port first, so one that ends early gets two more tries.
func onFreePorts(ctx context.Context, count int, start func(ports []string) error) (err error) {
	for range 3 {
		var ports []string
		if ports, err = freePorts(ctx, count); err != nil {
			return err
		}
		if err = start(ports); !errors.Is(err, errEnded) {
			break
		}
	}
	return err
}

func freePorts(ctx context.Context, count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, fmt.Errorf("find a free port: %w", err)
		}
		defer func() { _ = listener.Close() }() // Only at the end, so that the ports differ.
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
