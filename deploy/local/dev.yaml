# The rules of `make dev`. docs/reference/rules.md has the format.
approvals:
  - name: dev-unless-high-risk
    when: cluster.environment == "dev" && plan.risk != "high"
    automatic: true
  - name: prod-two-people
    when: cluster.environment == "prod"
    approvals: 2
    teams: [orders, payments, platform]
  - name: node-restarts
    when: plan.restarts_nodes
    approvals: 1
guardrails:
  - name: prod-reason
    when: cluster.environment == "prod" && request.reason == ""
    message: Say why production needs this change.
