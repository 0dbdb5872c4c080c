package telemetry

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/fitout-eks/fitout/internal/store"
)

type workMetrics struct {
	moves, jobs, deliveries *prometheus.CounterVec
	plans, runs             *prometheus.HistogramVec
	takeovers               prometheus.Counter
}

func newWorkMetrics(metrics promauto.Factory) workMetrics {
	work := workMetrics{
		moves:      counter(metrics, "fitout_request_moves_total", "Requests that have moved into a state.", "kind", "state"),
		jobs:       counter(metrics, "fitout_jobs_total", "Jobs that a worker has run.", "queue", "outcome"),
		deliveries: counter(metrics, "fitout_webhook_attempts_total", "Attempts to deliver an event.", "outcome"),
		plans:      histogram(metrics, "fitout_plan_duration_seconds", "How long a request stayed in planning.", planBuckets, "kind"),
		runs:       histogram(metrics, "fitout_run_duration_seconds", "How long a request stayed applying or aborting, by the state that followed.", runBuckets, "kind", "state"),
		takeovers:  counter(metrics, "fitout_lease_takeovers_total", "Requests taken from a worker that had gone quiet.").WithLabelValues(),
	}
	for _, failed := range []bool{false, true} {
		work.deliveries.WithLabelValues(outcome(failed)) // A series that starts at 1 shows no increase.
	}
	return work
}

func outcome(failed bool) string {
	if failed {
		return "error"
	}
	return "ok"
}

const traceParentHeader = "traceparent"

// TraceParent is what a new request keeps of the call that makes it.
func (*Telemetry) TraceParent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceParentHeader]
}

// Pass begins a worker's pass over a request, in the trace of the call that made the request.
func (t *Telemetry) Pass(ctx context.Context, request store.Request) (context.Context, func(error)) {
	ctx = propagation.TraceContext{}.Extract(withRequest(ctx, request.ID), propagation.MapCarrier{traceParentHeader: request.TraceParent})
	ctx, span := t.startSpan(ctx, "request "+string(request.State), trace.WithAttributes(
		attribute.String("fitout.request", request.ID), attribute.String("fitout.kind", request.Kind), attribute.String("fitout.cluster", request.ClusterName)))
	return ctx, func(err error) { endSpan(span, err) }
}

// Scan begins the trace of a drift check or an assessment in the background.
func (t *Telemetry) Scan(ctx context.Context, check, subject string) (context.Context, func(error)) {
	ctx, span := t.startSpan(ctx, "check "+check, trace.WithAttributes(attribute.String("fitout.subject", subject)))
	return ctx, func(err error) { endSpan(span, err) }
}

// endSpan leaves an error's text to the log, which has the trace's id.
func endSpan(span trace.Span, err error) {
	if err != nil {
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

// Worked notes a job that has ended or snoozed.
func (t *Telemetry) Worked(queue string, failed bool) {
	t.work.jobs.WithLabelValues(queue, outcome(true)) // So that the first failure is an increase.
	t.work.jobs.WithLabelValues(queue, outcome(failed)).Inc()
}

// Moved notes a move that is committed. The stay that it ends may have begun on another replica, so the history gives its length.
func (t *Telemetry) Moved(ctx context.Context, request store.Request) {
	if !t.options.Scraped {
		return
	}
	t.work.moves.WithLabelValues(request.Kind, string(request.State)).Inc()
	moves, err := t.queries.ListLastMoves(context.WithoutCancel(ctx), request.ID, string(request.State))
	if err != nil || len(moves) < 2 {
		return // One duration is not worth failing for.
	}
	switch stay := moves[0].Time.Sub(moves[1].Time).Seconds(); store.State(moves[1].State) {
	case store.Planning:
		t.work.plans.WithLabelValues(request.Kind).Observe(stay)
	case store.Applying, store.Aborting:
		t.work.runs.WithLabelValues(request.Kind, string(request.State)).Observe(stay)
	}
}

// TookOver notes a request whose worker has gone quiet.
func (t *Telemetry) TookOver(ctx context.Context, request store.Request) {
	t.work.takeovers.Inc()
	t.options.Log.WarnContext(ctx, "a worker's lease has run out", "request", request.ID, "cluster", request.ClusterName, "state", request.State)
}

// Delivered notes an attempt at a webhook.
func (t *Telemetry) Delivered(failed bool) { t.work.deliveries.WithLabelValues(outcome(failed)).Inc() }
