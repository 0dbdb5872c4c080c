access:
- gained:
  - actions:
    - xray:PutTraceSegments
    conditions: []
    effect: Allow
    resources:
    - '*'
  role: arn:aws:iam::ACCOUNT:role/ADOT-traces-orders-HASH
  trust_gained:
  - pods.eks.amazonaws.com by sts:AssumeRole, sts:TagSession when aws:RequestTag/eks-cluster-arn
    StringEquals arn:aws:eks:us-west-2:ACCOUNT:cluster/orders and aws:RequestTag/kubernetes-namespace
    StringEquals opentelemetry-operator-system and aws:RequestTag/kubernetes-service-account
    StringEquals adot-traces
  - pods of the service account opentelemetry-operator-system/adot-traces on orders,
    by Pod Identity
digest: ""
pins:
  collector: v0.48.0
steps:
- action: create
  changes:
  - after: v1.3.9-eksbuild.3
    field: version
  effects:
  - reconfigures_controller
  id: eks.addon/eks-pod-identity-agent
  ownership: created
  purpose: Pod Identity agent
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/ADOT-traces-orders-HASH
    field: role
  depends_on:
  - iam.role/ADOT-traces-orders-HASH
  effects:
  - widens_access
  - adds
  id: eks.pod-identity-association/opentelemetry-operator-system/adot-traces
  ownership: created
  purpose: Pod Identity association
- action: create
  changes:
  - after: ADOT traces collector
    field: description
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"xray:PutTraceSegments","Resource":"*"}]}'
    field: document
  effects:
  - adds
  id: iam.policy/ADOT-traces-orders-HASH
  ownership: created
  purpose: traces collector's policy
- action: create
  changes:
  - after: ADOT traces collector
    field: description
  - after: "3600"
    field: max_session_duration
  - after: /
    field: path
  - after: attached
    field: policies.arn:aws:iam::ACCOUNT:policy/ADOT-traces-orders-HASH
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"pods.eks.amazonaws.com"},"Action":["sts:AssumeRole","sts:TagSession"],"Condition":{"StringEquals":{"aws:RequestTag/eks-cluster-arn":"arn:aws:eks:us-west-2:ACCOUNT:cluster/orders","aws:RequestTag/kubernetes-namespace":"opentelemetry-operator-system","aws:RequestTag/kubernetes-service-account":"adot-traces"}}}]}'
    field: trust_policy
  depends_on:
  - iam.policy/ADOT-traces-orders-HASH
  effects:
  - widens_access
  - adds
  id: iam.role/ADOT-traces-orders-HASH
  ownership: created
  purpose: traces collector's role
