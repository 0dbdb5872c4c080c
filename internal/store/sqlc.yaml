version: "2"
sql:
  - engine: postgresql
    schema: ../../migrations
    queries: queries
    gen:
      go:
        package: store
        out: .
        sql_package: pgx/v5
        output_db_file_name: db.gen.go
        output_models_file_name: models.gen.go
        output_files_suffix: .gen
        omit_unused_structs: true
        query_parameter_limit: 3
        initialisms: [id, arn, eks, url]
        overrides:
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
          - {db_type: pg_catalog.interval, go_type: time.Duration}
          - {db_type: interval, go_type: time.Duration}
          - {db_type: jsonb, go_type: encoding/json.RawMessage}
          - {db_type: jsonb, nullable: true, go_type: encoding/json.RawMessage}
          - {column: clusters.labels, go_type: {type: StringMap}}
          - {column: audit_events.details, go_type: {type: StringMap}}
          - {column: requests.state, go_type: {type: State}}
          - {column: requests.stop_in, go_type: {type: State}}
          - {column: enablements.state, go_type: {type: EnablementState}}
          - {column: enablements.drift, go_type: {type: Drift, pointer: true}}
          - {column: enablements.unfinished, go_type: {type: Unfinished, pointer: true}}
          - {column: steps.status, go_type: github.com/fitout-eks/fitout/internal/plan.StepStatus}
          - {column: writes.outcome, go_type: github.com/fitout-eks/fitout/internal/plan.WriteOutcome}
          - {column: plans.body, go_type: github.com/fitout-eks/fitout/internal/plan.Plan}
          - {column: steps.progress, go_type: github.com/fitout-eks/fitout/internal/plan.Progress}
          - {column: resources.key, go_type: github.com/fitout-eks/fitout/internal/plan.Key}
          - {column: steps.key, go_type: github.com/fitout-eks/fitout/internal/plan.Key}
          - {column: writes.key, go_type: github.com/fitout-eks/fitout/internal/plan.Key}
          - {column: resources.needs, go_type: {import: github.com/fitout-eks/fitout/internal/plan, type: Key, slice: true}}
          - {column: resources.ownership, go_type: github.com/fitout-eks/fitout/internal/plan.Ownership}
          - {column: resources.sharing, go_type: github.com/fitout-eks/fitout/internal/plan.Sharing}
          - {column: clusters.grants, go_type: {type: Grant, slice: true}}
          - {column: plans.verdict, go_type: github.com/fitout-eks/fitout/internal/rules.Verdict}
          - {column: requests.requester_rights, go_type: github.com/fitout-eks/fitout/internal/auth.Memberships}
          - {column: approvals.rights, go_type: github.com/fitout-eks/fitout/internal/auth.Memberships}
          - {column: requests.source, go_type: github.com/fitout-eks/fitout/internal/auth.Source}
          - {column: enablements.managed_from, go_type: {import: github.com/fitout-eks/fitout/internal/auth, type: Source, pointer: true}}
          - {column: requests.turn, go_type: {type: Turn}}
          - {column: plans.outline, go_type: {import: github.com/fitout-eks/fitout/internal/rules/waves, type: Outline, pointer: true}}
          - {column: rollouts.state, go_type: {type: RolloutState}}
          - {column: rollouts.spec, go_type: github.com/fitout-eks/fitout/internal/rules/waves.Rollout}
          - {column: rollouts.skipped, go_type: {type: Skipped, slice: true}}
          - {column: rollouts.upgrade, go_type: {type: Upgrade, pointer: true}}
          - {column: rollouts.requester, go_type: {type: Requester, pointer: true}}
          - {column: requests.staging, go_type: {type: Staging, pointer: true}}
          - {column: tracks.progress, go_type: {type: Progress}}
          - {column: tracks.standing, go_type: {type: Standing}}
          - {column: tracks.outline, go_type: {type: Outline, pointer: true}}
          - {column: assessments.state, go_type: {type: AssessmentState}}
          - {column: assessments.advice, go_type: {import: github.com/fitout-eks/fitout/internal/plan, type: Advice, slice: true}}
          - {column: tokens.kind, go_type: {type: TokenKind}}
          - {column: tokens.role, go_type: github.com/fitout-eks/fitout/internal/auth.Role}
          - {column: webhooks.format, go_type: github.com/fitout-eks/fitout/api.WebhookFormat}
          - {column: deliveries.event, go_type: github.com/fitout-eks/fitout/api.Event}
          - {column: deliveries.attempts, go_type: {import: github.com/fitout-eks/fitout/api, type: DeliveryAttempt, slice: true}}
          - {column: deliveries.state, go_type: {type: DeliveryState}}
          - {column: clusters.external_id, go_type: github.com/fitout-eks/fitout/internal/store/secret.Sealed}
          - {column: clusters.proxy_credentials, go_type: github.com/fitout-eks/fitout/internal/store/secret.Sealed}
          - {column: webhooks.url, go_type: github.com/fitout-eks/fitout/internal/store/secret.Sealed}
          - {column: webhooks.secret, go_type: github.com/fitout-eks/fitout/internal/store/secret.Sealed}
          - {column: webhooks.old_secret, go_type: github.com/fitout-eks/fitout/internal/store/secret.Sealed}
          - {column: clusters.support, go_type: {import: github.com/fitout-eks/fitout/internal/cloud/support, type: Terms, pointer: true}}
          - {column: clusters.changes, go_type: {type: Changes}}
          - {column: enablements.changes, go_type: {type: Changes}}
          - {column: webhooks.changes, go_type: {type: Changes}}
