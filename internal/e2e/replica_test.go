package e2e

import (
	"encoding/json"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// replica is a server as an operator runs one: with metrics, and a log in JSON.
type replica struct {
	*fitout
	metricsURL string
	ended      func() error
}

type logLine struct {
	Msg, URL, Metrics, Request, Operation string
	TraceID                               string `json:"trace_id"`
}

func startReplica(t testing.TB, databaseURL string, env []string, flags ...string) replica {
	t.Helper()
	process := program(t, databaseURL, env, append([]string{"serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0", "--log-format", "json"}, flags...)...)
	r := replica{fitout: &fitout{databaseURL: databaseURL, log: newLog(t), process: process}, ended: sync.OnceValue(process.Wait)}
	process.Stderr = r.log
	check(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Kill() // It may have ended.
		_ = r.ended()
	})
	serving := r.awaitLine(t, "serving")
	r.url, r.metricsURL = serving.URL, serving.Metrics
	return r
}

// lines are those with a message. Every line must be JSON.
func (r replica) lines(t testing.TB, message string) (found []logLine) {
	t.Helper()
	for text := range strings.Lines(r.log.String()) {
		var line logLine
		if strings.HasSuffix(text, "\n") && json.Unmarshal([]byte(text), &line) != nil {
			t.Fatalf("the log has a line that is not JSON: %s", text)
		}
		if line.Msg == message {
			found = append(found, line)
		}
	}
	return found
}

func (r replica) awaitLine(t testing.TB, message string) logLine {
	t.Helper()
	eventually(t, "the log says "+message, func() bool { return len(r.lines(t, message)) > 0 })
	return r.lines(t, message)[0]
}

func (r replica) beginShutdown(t testing.TB) {
	t.Helper()
	check(t, r.process.Process.Signal(syscall.SIGTERM))
	r.awaitLine(t, "shutting down")
}

func (r replica) metrics(t testing.TB) string {
	t.Helper()
	return string(user{t: t, server: &fitout{url: r.metricsURL}}.get("").body)
}

func (r replica) awaitMetrics(t testing.TB, samples ...string) {
	t.Helper()
	for _, sample := range samples {
		eventually(t, "the metrics have "+sample, func() bool { return strings.Contains(r.metrics(t), "\n"+sample) })
	}
}
