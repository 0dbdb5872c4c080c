# Prometheus's alert rules for Fitout. docs/how-to/runbook.md says what to do about each.
# Every replica serves the same values for what the database holds, so those take the max.
groups:
  - name: fitout
    rules:
      - alert: FitoutDown
        expr: absent(fitout_build_info)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No replica of Fitout is being scraped.}
      - alert: FitoutDatabaseUnreachable
        expr: fitout_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot read the database."}
      - alert: FitoutNoWorker
        expr: max(fitout_requests_abandoned) > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No worker is taking requests; {{ $value }} are waiting."}
      - alert: FitoutCallsFailing
        expr: |
          sum(rate(fitout_http_requests_total{code=~"5..", route!="/readyz"}[5m]))
            / sum(rate(fitout_http_requests_total{route!~"/healthz|/readyz"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of the calls to Fitout fail."}
      - alert: FitoutJobsFailing
        expr: sum by (queue) (increase(fitout_jobs_total{outcome="error"}[15m])) > 5
        labels: {severity: warning}
        annotations: {summary: "Jobs of the queue {{ $labels.queue }} are being cut short."}
      - alert: FitoutQueueBacklog
        expr: |
          max by (queue) (fitout_queue_oldest_wait_seconds{queue!~"check|rollout"}) > 300
            or max by (queue) (fitout_queue_oldest_wait_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A job has waited {{ $value | humanizeDuration }} in the queue {{ $labels.queue }}."}
      - alert: FitoutRequestStuck
        expr: |
          max by (state) (fitout_request_oldest_age_seconds{state="planning"}) > 3600
            or max by (state) (fitout_request_oldest_age_seconds{state=~"applying|aborting"}) > 12 * 3600
        labels: {severity: warning}
        annotations: {summary: "A request has been {{ $labels.state }} for {{ $value | humanizeDuration }}."}
      - alert: FitoutRunLeftHalfDone
        expr: max by (state) (fitout_request_oldest_age_seconds{state=~"failed|paused"}) > 24 * 3600
        labels: {severity: warning}
        annotations: {summary: "A run has been {{ $labels.state }} part way for {{ $value | humanizeDuration }}."}
      - alert: FitoutRunsPaused
        expr: max(fitout_runs_paused) == 1
        for: 4h
        labels: {severity: warning}
        annotations: {summary: Every run has been paused for four hours.}
      - alert: FitoutWorkersLosingLeases
        expr: sum(increase(fitout_lease_takeovers_total[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations: {summary: Requests keep being taken over from workers that have gone quiet.}
      - alert: FitoutThrottled
        expr: |
          sum by (service) (rate(fitout_aws_calls_total{outcome="throttled"}[5m]))
            / sum by (service) (rate(fitout_aws_calls_total[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "AWS throttles {{ $value | humanizePercentage }} of the calls to {{ $labels.service }}."}
      - alert: FitoutAWSUnanswered
        expr: |
          sum by (service) (rate(fitout_aws_calls_total{outcome="unanswered"}[5m]))
            / sum by (service) (rate(fitout_aws_calls_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of the calls to {{ $labels.service }} get no answer."}
      - alert: FitoutPoolExhausted
        expr: rate(fitout_database_connection_wait_seconds_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Work on {{ $labels.instance }} keeps waiting for a connection to the database."}
      - alert: FitoutRolloutHalted
        expr: max(fitout_rollouts{state="halted"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A rollout has halted.}
      - alert: FitoutDrift
        expr: max(fitout_enablements{state="drifted"}) > 0
        for: 1d
        labels: {severity: info}
        annotations: {summary: "Enablements that have drifted: {{ $value }}."}
      - alert: FitoutChecksNotRunning
        expr: max(fitout_enablements{state="unknown"}) > 0 or max(fitout_clusters{state="incomplete"}) > 0
        for: 1d
        labels: {severity: warning}
        annotations: {summary: Drift checks or assessments have been unable to run for a day.}
      - alert: FitoutWebhooksFailing
        expr: max(fitout_webhook_deliveries_failing) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Deliveries that are failing: {{ $value }}."}
      - alert: FitoutCertificateExpiring
        expr: fitout_tls_certificate_expiry_timestamp_seconds - time() < 7 * 24 * 3600
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The certificate of {{ $labels.instance }} expires in {{ $value | humanizeDuration }}."}
