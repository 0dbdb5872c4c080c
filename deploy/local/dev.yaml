# The rules of `make dev`. docs/reference/rules.md has the format.
approvals:
  - name: Development needs nobody, unless the risk is high
    when: cluster.environment == "dev" && plan.risk != "high"
    automatic: true
  - name: Production needs two people
    when: cluster.environment == "prod"
    approvals: 2
    teams: [orders, payments, platform]
  - name: The cluster's team approves node restarts
    when: plan.restarts_nodes
    approvals: 1
guardrails:
  - name: Production changes give a reason
    when: cluster.environment == "prod" && request.reason == ""
    message: Say why production needs this change.
