package e2e

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/store/localpg"
)

var discardLog = slog.New(slog.DiscardHandler)

// kilobytes reads a figure of the server's process, on Linux.
func (f *fitout) kilobytes(b *testing.B, field string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.process.Process.Pid))
	if err != nil {
		b.Fatalf("the benchmarks need Linux's /proc: %v", err)
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	return must(strconv.Atoi(strings.Fields(rest)[0]))(b)
}

// cpu is the time that the server's threads have run so far, on Linux.
func (f *fitout) cpu(b *testing.B) (total time.Duration) {
	threads := must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", f.process.Process.Pid)))(b)
	if len(threads) == 0 {
		b.Fatal("the benchmarks need Linux's /proc")
	}
	for _, thread := range threads {
		if figures, err := os.ReadFile(thread); err == nil { // A thread may just have ended.
			total += time.Duration(must(strconv.ParseInt(strings.Fields(string(figures))[0], 10, 64))(b))
		}
	}
	return total
}

// idleCPU is what the server uses in so long with nothing to do: it polls its queues, and looks for what is overdue.
func (f *fitout) idleCPU(b *testing.B, window time.Duration) time.Duration {
	before := f.cpu(b)
	time.Sleep(window)
	return f.cpu(b) - before
}

// sandboxCPU is the time so far of this process, which has the sandbox in it, and of its child moto, on Linux.
// It reads the coarser stat, which keeps the time of threads that have ended.
func sandboxCPU(b *testing.B) (total time.Duration) {
	const tick, self = 10 * time.Millisecond, "/proc/self/stat"
	for _, file := range append(must(filepath.Glob("/proc/[0-9]*/stat"))(b), self) {
		stat, err := os.ReadFile(file)
		if err != nil { // A process may just have ended.
			continue
		}
		name, rest, _ := strings.Cut(string(stat), ") ")
		fields := strings.Fields(rest)
		if parent, user, system := fields[1], fields[11], fields[12]; file == self || parent == strconv.Itoa(os.Getpid()) && strings.Contains(name, "(python") {
			total += tick * time.Duration(must(strconv.Atoi(user))(b)+must(strconv.Atoi(system))(b))
		}
	}
	return total
}

// startMeasured runs the server as an operator would, on a PostgreSQL of its own that syncs to disk. Nothing recurs, and no caller is limited.
func startMeasured(b *testing.B, settings string, flags ...string) *fitout {
	dir := must(os.MkdirTemp("", "fitout-bench-"))(b)
	check(b, os.Chmod(dir, 0o711)) // Under root, PostgreSQL runs as another user.
	postgres := must(localpg.Start(b.Context(), dir, discardLog))(b)
	b.Cleanup(func() {
		check(b, postgres.Stop())
		check(b, os.RemoveAll(dir))
	})
	settings += "\ncalls_per_minute: 100000000\nschedule: {drift: never, assessment: never}\n"
	return startProgram(b, postgres.URL(), append(flags, "--config", savedAs(b, "config.yaml", settings))...)
}

// report gives figures by their units, in place of the time of an iteration.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}
