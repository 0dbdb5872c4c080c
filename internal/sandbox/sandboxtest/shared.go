// Package sandboxtest lets parallel tests share one sandbox, each in an account of its own.
package sandboxtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

// startTimeout is generous because many test binaries may start at once on a small machine.
const startTimeout = 3 * time.Minute

var shared struct {
	once    sync.Once
	sandbox *sandbox.Sandbox
	err     error
}

// Main runs the tests, stops the sandbox if one of them started it, and returns the exit code. Call it from TestMain.
func Main(m *testing.M) int {
	code := m.Run()
	if shared.sandbox != nil {
		if err := shared.sandbox.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "stop the sandbox:", err)
			return 1
		}
	}
	return code
}

// Shared returns the test binary's sandbox, and starts it on first use.
func Shared(t testing.TB) *sandbox.Sandbox {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs the sandbox, which -short leaves out")
	}
	shared.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
		defer cancel()
		shared.sandbox, shared.err = sandbox.Start(ctx, sandbox.Options{})
	})
	if shared.err != nil {
		t.Fatalf("start the sandbox: %v", shared.err)
	}
	return shared.sandbox
}
