package e2e

import (
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// collector takes traces by OTLP.
type collector struct {
	mutex sync.Mutex
	spans map[string]*tracepb.Span
}

const collectorKey = "key-of-the-collector"

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var batch tracepb.TracesData
	body, err := io.ReadAll(r.Body)
	if err != nil || proto.Unmarshal(body, &batch) != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Api-Key") != collectorKey {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, resource := range batch.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				c.spans[string(span.SpanId)] = span
			}
		}
	}
}

// paths gives each span of a trace as its ancestors' names and its own.
func (c *collector) paths(traceID string) (paths []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, span := range c.spans {
		if hex.EncodeToString(span.TraceId) == traceID {
			path := span.Name
			for parent := c.spans[string(span.ParentSpanId)]; parent != nil; parent = c.spans[string(parent.ParentSpanId)] {
				path = parent.Name + " > " + path
			}
			paths = append(paths, path)
		}
	}
	return paths
}

// One request goes through an API replica and two workers' replicas, the first of which is shut down in the middle of a write.
func TestReplicasAreWatchedAndHandOverARun(t *testing.T) {
	t.Parallel()
	traces := &collector{spans: map[string]*tracepb.Span{}}
	receiver := httptest.NewServer(traces)
	t.Cleanup(receiver.Close)
	env := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver.URL, "OTEL_EXPORTER_OTLP_HEADERS=api-key=" + collectorKey, "OTEL_BSP_SCHEDULE_DELAY=200"}
	settings := filepath.Join(t.TempDir(), "config.yaml")
	check(t, os.WriteFile(settings, []byte("notifications: {allowed_hosts: [127.0.0.1]}\nschedule: {drift: never, assessment: never}"), 0o600))
	database := pgtest.NewDatabase(t)
	front := startReplica(t, database, env, "--only", "api", "--config", settings, "--log-level", "debug", "--shutdown-delay", "1h")
	w := newWorldWith(t, setting{server: front.fitout})
	hook := newReceiver(w.admin, "broken", http.StatusInternalServerError, "--event", "request.succeeded")

	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	request := decode[api.Request](w.requester.send("POST", "/v1/requests", w.body(`{}`), "traceparent", "00-"+traceID+"-00f067aa0ba902b7-01"))
	w.server.sql(t, "UPDATE requests SET held = true, lease_expires_at = now() - interval '2 minutes'") // As a dead worker leaves it.
	front.awaitMetrics(t, `fitout_requests{state="planning"} 1`, `fitout_queue_depth{queue="plan"} 1`, "fitout_requests_abandoned 1")
	lacks(t, front.metrics(t), `fitout_request_oldest_age_seconds{state="planning"} 0`+"\n")

	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Throttle, Operation: "DescribeRule", Times: 1})
	first := startReplica(t, database, env, "--only", "workers", "--config", settings)
	for path, status := range map[string]int{"/healthz": 200, "/readyz": 200, "/v1/nothing": 404, "/sign-in": 404, "/metrics": 404} {
		equal(t, "a worker's answer at "+path, user{t: t, server: first.fitout}.get(path).status, status)
	}
	request = w.await(request, "awaiting_approval")
	first.awaitMetrics(t, "fitout_lease_takeovers_total 1", `fitout_plan_duration_seconds_count{kind="karpenter"} 1`,
		`fitout_aws_calls_total{operation="DescribeRule",outcome="throttled",service="events"} 1`)

	served := first.metrics(t)
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateRole", Times: 1})
	w.approve(request)
	w.awaitHit(hold)
	nextRead := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "GetRole"}) // So that the run cannot end first.
	first.beginShutdown(t)
	hold.Remove()
	check(t, first.ended())
	nextRead.Remove()
	equal(t, "the state between workers", w.reread(request).State, "applying")
	check(t, w.server.trySQL(t, "DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM writes WHERE outcome = 'open') AND NOT (SELECT held FROM requests); END $$"))

	second := startReplica(t, database, env, "--only", "workers", "--config", settings, "--log-level", "debug")
	w.await(request, "succeeded")
	equal(t, "interruptions on record", len(w.requester.audit("type=request.interrupted")), 0)
	second.awaitMetrics(t, `fitout_run_duration_seconds_count{kind="karpenter",state="succeeded"} 1`, `fitout_webhook_attempts_total{outcome="ok"} 0`,
		"fitout_webhook_deliveries_failing 1", `fitout_requests{state="applying"} 0`)
	lacks(t, second.metrics(t), `fitout_webhook_attempts_total{outcome="error"} 0`)
	equal(t, "the roles that one replica assumed for the request", strings.Count(asJSON(second.lines(t, "AWS called")), `"Request":"`+request.ID+`","Operation":"AssumeRole"`), 1)

	w.requester.get("/requests/" + request.ID + "?secret=in-a-query")
	w.requester.send("BREW", "/v1/"+request.ID, nil)
	served += front.metrics(t) + second.metrics(t)
	contains(t, served, `fitout_http_requests_total{code="202",method="POST",route="/v1/requests"} 1`, `method="GET",route="/v1/requests/{id}"}`,
		`method="GET",route="/requests/{id}"}`, `method="other",route="other"}`)
	lacks(t, served, request.ID, w.cluster.ID, w.aws.ID, "BREW")
	everyMetricIsServedAndExplained(t, served)

	second.beginShutdown(t)
	check(t, second.ended())
	spans := []string{"planning > sts:AssumeRole", "planning > iam:GetRole"}
	for _, write := range w.writesOf(request) {
		spans = append(spans, "applying > "+write)
	}
	for _, span := range spans {
		eventually(t, "the trace has "+span, func() bool { return slices.Contains(traces.paths(traceID), "POST /v1/requests > request "+span) })
	}
	equal(t, "the ids in the log", second.awaitLine(t, "request moved"), logLine{Msg: "request moved", Request: request.ID, TraceID: traceID})
	lacks(t, front.log.String()+first.log.String()+second.log.String(), w.requester.token, collectorKey, *hook.Secret, privatePath, "in-a-query")

	front.awaitMetrics(t, `fitout_enablements{state="unchecked"} 1`, `fitout_clusters{state="unchecked"} 1`, `fitout_rollouts{state="halted"} 0`)
	w.server.sql(t, `UPDATE enablements SET drift = '{"state": "drifted"}';
		INSERT INTO assessments (cluster_id, state, advice, checked_at) SELECT id, 'incomplete', '[]', now() FROM clusters;
		INSERT INTO rollouts (id, spec, skipped, requester_id, requester_name, state) SELECT id, '{}', '[]', requester_id, '', 'halted' FROM requests`)
	front.awaitMetrics(t, `fitout_enablements{state="drifted"} 1`, `fitout_clusters{state="incomplete"} 1`, `fitout_rollouts{state="halted"} 1`)

	front.beginShutdown(t)
	contains(t, w.requester.get("/readyz").refused(503, "unavailable").Detail, "shutting down")
	equal(t, "the health during the delay", w.requester.get("/healthz").status, http.StatusOK)
	equal(t, "a read during the delay", w.reread(request).State, "succeeded")
}

func TestTheOperatorsRatesHold(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{server: startServer(t, "aws_rates: {eks: {per_second: 2, burst: 1}}"), noNodes: true})
	began := time.Now()
	for range 3 {
		w.admin.command("cluster", "update", "orders", "--role-arn", w.aws.RoleARN).exited(t, 0) // Each describes the cluster.
	}
	equal(t, "three calls take a second or more", time.Since(began) >= time.Second, true)
}

func everyMetricIsServedAndExplained(t *testing.T, served string) {
	read := func(path string) string { return string(must(os.ReadFile(filepath.Join("..", "..", path)))(t)) }
	alerts, manual := read("deploy/monitoring/alerts.yaml"), read("docs/reference/monitoring.md")
	// The test of TLS sees this one served.
	served += "\nfitout_tls_certificate_expiry_timestamp_seconds 0"

	labelsOf := map[string]string{}
	for _, sample := range regexp.MustCompile(`(?m)^(\w+)(?:\{(.*)\})? \S+$`).FindAllStringSubmatch(served, -1) {
		labelsOf[sample[1]] = ",job=," + sample[2]
	}
	selector, matcher := regexp.MustCompile(`\b((?:fitout|process|go)_\w+)(?:\{([^}]*)\})?`), regexp.MustCompile(`(\w+)[=!]`)
	for _, use := range selector.FindAllStringSubmatch(alerts+read("deploy/monitoring/dashboard.json")+manual, -1) {
		labels := labelsOf[use[1]] + labelsOf[use[1]+"_count"]
		if labels == "" {
			t.Errorf("%s is not served", use[1])
		}
		for _, label := range matcher.FindAllStringSubmatch(use[2], -1) {
			contains(t, use[1]+labels, ","+label[1]+"=")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(labelsOf)) {
		if strings.HasPrefix(name, "fitout_") {
			contains(t, manual, "`"+regexp.MustCompile(`_(bucket|sum|count)$`).ReplaceAllString(name, "")+"`")
		}
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(alerts, -1) {
		contains(t, read("docs/how-to/runbook.md"), "`"+alert[1]+"`")
	}
}
