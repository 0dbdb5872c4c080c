package telemetry

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fitout-eks/fitout/internal/store"
)

// Prometheus gives a scrape 10 s unless it is told otherwise.
const scrapeTimeout = 5 * time.Second

// sample is where a collector puts what it finds.
type sample chan<- prometheus.Metric

func (s sample) add(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, value)
}

func (s sample) gauge(name, help string, value float64, labels prometheus.Labels) {
	s.add(prometheus.GaugeValue, name, help, value, labels)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (t *Telemetry) collectPool(into chan<- prometheus.Metric) {
	pool, s := t.options.Pool.Stat(), sample(into)
	const connections, help = "fitout_database_connections", "This replica's connections to the database."
	s.gauge(connections, help, float64(pool.AcquiredConns()), prometheus.Labels{"state": "in_use"})
	s.gauge(connections, help, float64(pool.IdleConns()), prometheus.Labels{"state": "idle"})
	s.gauge("fitout_database_connections_max", "How many connections this replica may open.", float64(pool.MaxConns()), nil)
	s.add(prometheus.CounterValue, "fitout_database_connection_wait_seconds_total", "Time spent waiting for a connection.", pool.EmptyAcquireWaitTime().Seconds(), nil)
}

// stateCollector reads the database at each scrape, so every replica gives the same values.
type stateCollector struct{ *Telemetry }

// Describe names nothing, since finding the names would query the database at the start.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out what it cannot read, and never fails the scrape: the other metrics matter most when the database is down.
func (c stateCollector) Collect(into chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	err := errors.Join(c.requests(ctx, into), c.queues(ctx, into), c.fleet(ctx, into), c.backlog(ctx, into))
	if err != nil {
		c.options.Log.WarnContext(ctx, "the metrics lack what the database holds", "error", err)
	}
	sample(into).gauge("fitout_database_up", "Whether this scrape could read the database.", oneIf(err == nil), nil)
}

func (c stateCollector) requests(ctx context.Context, s sample) error {
	states, err := c.queries.CountUnfinishedRequests(ctx)
	for _, row := range states {
		labels := prometheus.Labels{"state": row.State}
		s.gauge("fitout_requests", "Unfinished requests.", float64(row.Count), labels)
		s.gauge("fitout_request_oldest_age_seconds", "The longest that a request has now been in a state.", row.Oldest.Seconds(), labels)
	}
	return err
}

func (c stateCollector) queues(ctx context.Context, s sample) error {
	queues, err := c.queries.ListQueues(ctx)
	for _, queue := range queues {
		labels := prometheus.Labels{"queue": queue.Name}
		s.gauge("fitout_queue_depth", "Jobs that are due, and wait for a worker.", float64(queue.Waiting), labels)
		s.gauge("fitout_queue_oldest_wait_seconds", "The longest that such a job has now waited.", queue.OldestWait.Seconds(), labels)
	}
	return err
}

// unchecked is the state of what has yet to be looked at.
const unchecked = "unchecked"

// fleetGauges are by the subjects of CountFleetStates. A state that nothing is in is served as 0.
var fleetGauges = map[string]struct {
	name, help string
	states     []string
}{
	"drift": {"fitout_enablements", "Active enablements, by their last drift check.",
		[]string{string(store.InSync), string(store.Drifted), string(store.DriftUnknown), unchecked}},
	"assessment": {"fitout_clusters", "Clusters, by their last assessment.",
		[]string{string(store.AssessedClean), string(store.AssessedFindings), string(store.AssessedIncomplete), unchecked}},
	"rollout": {"fitout_rollouts", "Unfinished rollouts.", []string{
		string(store.RolloutPlanning), string(store.RolloutAwaitingApproval), string(store.RolloutRunning), string(store.RolloutPaused), string(store.RolloutHalted)}},
	"upgrade": {"fitout_upgrades", "Unfinished upgrades.", []string{
		string(store.RolloutPlanning), string(store.RolloutBlocked), string(store.RolloutAwaitingApproval), string(store.RolloutRunning), string(store.RolloutPaused),
		string(store.RolloutHalted), string(store.RolloutAborting)}},
}

func (c stateCollector) fleet(ctx context.Context, s sample) error {
	rows, err := c.queries.CountFleetStates(ctx)
	if err != nil {
		return err
	}
	counts := map[[2]string]int64{}
	for _, row := range rows {
		counts[[2]string{row.Subject, row.State}] = row.Count
	}
	for subject, gauge := range fleetGauges {
		for _, state := range gauge.states {
			s.gauge(gauge.name, gauge.help, float64(counts[[2]string{subject, state}]), prometheus.Labels{"state": state})
		}
	}
	return nil
}

func (c stateCollector) backlog(ctx context.Context, s sample) error {
	backlog, err := c.queries.GetBacklog(ctx)
	if err != nil {
		return err
	}
	s.gauge("fitout_runs_paused", "Whether an admin has paused every run.", oneIf(backlog.RunsPaused), nil)
	s.gauge("fitout_requests_abandoned", "Requests whose lease ran out over a minute ago, and that no worker has taken over.", float64(backlog.AbandonedRequests), nil)
	s.gauge("fitout_webhook_deliveries_failing", "Deliveries that have failed, and will be tried again.", float64(backlog.FailingDeliveries), nil)
	s.gauge("fitout_webhooks_disabled", "Webhooks that get nothing.", float64(backlog.DisabledWebhooks), nil)
	return nil
}
