package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// builtProgram is bin/fitout. The tests run what users get, since a compiler's bug depends on how it is built.
var builtProgram string

const keyFile = "testdata/dummy.key"

func buildProgram() (err error) {
	if output, err := exec.CommandContext(context.Background(), "make", "-C", "../..", "build").CombinedOutput(); err != nil {
		return fmt.Errorf("make build: %w\n%s", err, output)
	}
	builtProgram, err = filepath.Abs("../../bin/fitout")
	return err
}

// program is the fitout command as a process, with the sandbox for its AWS.
func program(t testing.TB, databaseURL string, env []string, args ...string) *exec.Cmd {
	must(os.Stat(builtProgram))(t) // So that `go test` reuses no result once the program has changed.
	process := exec.CommandContext(context.Background(), builtProgram, args...)
	if databaseURL != "" { // A private database makes its own key.
		env = append([]string{"FITOUT_DATABASE_URL=" + databaseURL, "FITOUT_KEY_FILE=" + keyFile}, env...)
	}
	process.Env = slices.Concat(sandboxtest.Shared(t).Env(), []string{"PATH=" + os.Getenv("PATH")}, env)
	return process
}

func runProgram(t testing.TB, databaseURL string, env []string, args ...string) result {
	t.Helper()
	var out, errOut strings.Builder
	process := program(t, databaseURL, env, args...)
	process.Stdout, process.Stderr = &out, &errOut
	err := process.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return result{process.ProcessState.ExitCode(), out.String(), errOut.String()}
}

// job is a command that runs beside a test.
type job struct {
	out, err logBuffer
	code     int
	done     chan struct{}
}

// startJob runs the command line with no other environment than the given one.
func startJob(ctx context.Context, env map[string]string, stdin string, args ...string) *job {
	j := &job{done: make(chan struct{})}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	process := exec.CommandContext(ctx, builtProgram, args...)
	process.Env = []string{"AWS_EC2_METADATA_DISABLED=true", "GOGC=400"}
	for name, value := range env {
		process.Env = append(process.Env, name+"="+value)
	}
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(stdin), &j.out, &j.err
	go func() {
		defer close(j.done)
		defer cancel()
		if err := process.Run(); process.ProcessState == nil {
			_, _ = fmt.Fprint(&j.err, err) // A buffer takes any write.
		}
		j.code = process.ProcessState.ExitCode()
	}()
	return j
}

func (j *job) wait() result {
	<-j.done
	return result{j.code, j.out.String(), j.err.String()}
}

// Go 1.26 decides whether the receiver of a method value, such as x.Method, may stay on the stack by the method as its own package
// compiled it. It then inlines the method into a wrapper named Method-fm, where a closure that is passed to a generic function can
// move to the heap with a pointer to that receiver. Once the stack has grown, the closure works on freed memory.
func TestNoClosureIsInlinedIntoAMethodValue(t *testing.T) {
	t.Parallel()
	symbols := string(must(exec.CommandContext(t.Context(), "go", "tool", "nm", builtProgram).Output())(t))
	contains(t, symbols, "-fm\n")
	// This method returns its closure, so its receiver is on the heap in any case.
	const harmless = "river.(*periodicJobInternalMapper).toInternal-fm"
	inlined := regexp.MustCompile(`-fm\..*(func|range|wrap)\d`)
	for symbol := range strings.Lines(symbols) {
		if strings.Contains(symbol, "-fm.") && inlined.MatchString(symbol) && !strings.Contains(symbol, harmless) {
			t.Errorf("mark the method with go:noinline, or call it from a function literal: %.200s", symbol)
		}
	}
}
