access:
- gained:
  - actions:
    - logs:CreateLogGroup
    - logs:CreateLogStream
    - logs:PutLogEvents
    conditions: []
    effect: Allow
    resources:
    - arn:aws:logs:us-west-2:ACCOUNT:log-group:/aws/eks/orders/containers:*
  role: arn:aws:iam::ACCOUNT:role/ADOT-logs-orders-HASH
  trust_gained:
  - pods.eks.amazonaws.com by sts:AssumeRole, sts:TagSession when aws:RequestTag/eks-cluster-arn
    StringEquals arn:aws:eks:us-west-2:ACCOUNT:cluster/orders and aws:RequestTag/kubernetes-namespace
    StringEquals opentelemetry-operator-system and aws:RequestTag/kubernetes-service-account
    StringEquals adot-logs
  - pods of the service account opentelemetry-operator-system/adot-logs on orders,
    by Pod Identity
- gained:
  - actions:
    - logs:CreateLogGroup
    - logs:CreateLogStream
    - logs:PutLogEvents
    conditions: []
    effect: Allow
    resources:
    - arn:aws:logs:us-west-2:ACCOUNT:log-group:/aws/eks/orders/metrics:*
  role: arn:aws:iam::ACCOUNT:role/ADOT-metrics-orders-HASH
  trust_gained:
  - pods.eks.amazonaws.com by sts:AssumeRole, sts:TagSession when aws:RequestTag/eks-cluster-arn
    StringEquals arn:aws:eks:us-west-2:ACCOUNT:cluster/orders and aws:RequestTag/kubernetes-namespace
    StringEquals opentelemetry-operator-system and aws:RequestTag/kubernetes-service-account
    StringEquals adot-metrics
  - pods of the service account opentelemetry-operator-system/adot-metrics on orders,
    by Pod Identity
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
findings:
- code: dry_run_skipped
  message: The cluster cannot try this out yet (namespaces "cert-manager" not found),
    so it is tried just before it is written.
  object: helm.release/cert-manager/cert-manager
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (the cluster does not serve the kind
    OpenTelemetryCollector.opentelemetry.io), so it is tried just before it is written.
  object: kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-logs
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (the cluster does not serve the kind
    OpenTelemetryCollector.opentelemetry.io), so it is tried just before it is written.
  object: kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-metrics
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (the cluster does not serve the kind
    OpenTelemetryCollector.opentelemetry.io), so it is tried just before it is written.
  object: kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-traces
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (namespaces "opentelemetry-operator-system"
    not found), so it is tried just before it is written.
  object: kube.object/ServiceAccount/opentelemetry-operator-system/adot-logs
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (namespaces "opentelemetry-operator-system"
    not found), so it is tried just before it is written.
  object: kube.object/ServiceAccount/opentelemetry-operator-system/adot-metrics
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (namespaces "opentelemetry-operator-system"
    not found), so it is tried just before it is written.
  object: kube.object/ServiceAccount/opentelemetry-operator-system/adot-traces
  severity: info
pins:
  adot add-on: v0.151.0-eksbuild.2
  cert-manager chart: v1.21.1
  collector: v0.48.0
steps:
- action: create
  changes:
  - after: OVERWRITE
    field: resolve_conflicts
  - after: "false"
    field: tags.fitout:preserve
  - after: v0.151.0-eksbuild.2
    field: version
  depends_on:
  - helm.release/cert-manager/cert-manager
  - kube.object/Namespace/opentelemetry-operator-system
  effects:
  - reconfigures_controller
  id: eks.addon/adot
  ownership: created
  purpose: operator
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
  - after: arn:aws:iam::ACCOUNT:role/ADOT-logs-orders-HASH
    field: role
  depends_on:
  - iam.role/ADOT-logs-orders-HASH
  effects:
  - widens_access
  - adds
  id: eks.pod-identity-association/opentelemetry-operator-system/adot-logs
  ownership: created
  purpose: Pod Identity association
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/ADOT-metrics-orders-HASH
    field: role
  depends_on:
  - iam.role/ADOT-metrics-orders-HASH
  effects:
  - widens_access
  - adds
  id: eks.pod-identity-association/opentelemetry-operator-system/adot-metrics
  ownership: created
  purpose: Pod Identity association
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
  - after: keep
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.annotations["helm.sh/resource-policy"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.labels.app'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.labels["helm.sh/chart"]'
  - after: certificaterequests.cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      metadata.name'
  - after: cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.group'
  - after: CertificateRequest
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.names.kind'
  - after: certificaterequests
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.names.plural'
  - after: Namespaced
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificaterequests.cert-manager.io:
      spec.versions[v1].subresources.status'
  - after: keep
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.annotations["helm.sh/resource-policy"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.labels.app'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.labels["helm.sh/chart"]'
  - after: certificates.cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      metadata.name'
  - after: cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.group'
  - after: Certificate
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.names.kind'
  - after: certificates
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.names.plural'
  - after: Namespaced
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/certificates.cert-manager.io:
      spec.versions[v1].subresources.status'
  - after: keep
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.annotations["helm.sh/resource-policy"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.labels.app'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.labels["helm.sh/chart"]'
  - after: clusterissuers.cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      metadata.name'
  - after: cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.group'
  - after: ClusterIssuer
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.names.kind'
  - after: clusterissuers
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.names.plural'
  - after: Cluster
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/clusterissuers.cert-manager.io:
      spec.versions[v1].subresources.status'
  - after: keep
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.annotations["helm.sh/resource-policy"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.labels.app'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.labels["helm.sh/chart"]'
  - after: issuers.cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      metadata.name'
  - after: cert-manager.io
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.group'
  - after: Issuer
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.names.kind'
  - after: issuers
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.names.plural'
  - after: Namespaced
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/issuers.cert-manager.io:
      spec.versions[v1].subresources.status'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels.app'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Deployment.apps/cert-manager-cainjector: metadata.labels["helm.sh/chart"]'
  - after: cert-manager-cainjector
    field: 'Deployment.apps/cert-manager-cainjector: metadata.name'
  - after: "1"
    field: 'Deployment.apps/cert-manager-cainjector: spec.replicas'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.selector.matchLabels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager-cainjector: spec.selector.matchLabels["app.kubernetes.io/instance"]'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.selector.matchLabels["app.kubernetes.io/name"]'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels.app'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.metadata.labels["helm.sh/chart"]'
  - after: quay.io/jetstack/cert-manager-cainjector:v1.21.1
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.spec.containers[cert-manager-cainjector].image'
  - after: cert-manager-cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.spec.containers[cert-manager-cainjector].name'
  - after: linux
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.spec.nodeSelector["kubernetes.io/os"]'
  - after: cert-manager-cainjector
    field: 'Deployment.apps/cert-manager-cainjector: spec.template.spec.serviceAccountName'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels.app'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Deployment.apps/cert-manager-webhook: metadata.labels["helm.sh/chart"]'
  - after: cert-manager-webhook
    field: 'Deployment.apps/cert-manager-webhook: metadata.name'
  - after: "1"
    field: 'Deployment.apps/cert-manager-webhook: spec.replicas'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.selector.matchLabels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager-webhook: spec.selector.matchLabels["app.kubernetes.io/instance"]'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.selector.matchLabels["app.kubernetes.io/name"]'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels.app'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels["app.kubernetes.io/managed-by"]'
  - after: webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Deployment.apps/cert-manager-webhook: spec.template.metadata.labels["helm.sh/chart"]'
  - after: '["--secure-port=10250"]'
    field: 'Deployment.apps/cert-manager-webhook: spec.template.spec.containers[cert-manager-webhook].args'
  - after: quay.io/jetstack/cert-manager-webhook:v1.21.1
    field: 'Deployment.apps/cert-manager-webhook: spec.template.spec.containers[cert-manager-webhook].image'
  - after: cert-manager-webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.template.spec.containers[cert-manager-webhook].name'
  - after: linux
    field: 'Deployment.apps/cert-manager-webhook: spec.template.spec.nodeSelector["kubernetes.io/os"]'
  - after: cert-manager-webhook
    field: 'Deployment.apps/cert-manager-webhook: spec.template.spec.serviceAccountName'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: metadata.labels.app'
  - after: controller
    field: 'Deployment.apps/cert-manager: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/cert-manager: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Deployment.apps/cert-manager: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Deployment.apps/cert-manager: metadata.labels["helm.sh/chart"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: metadata.name'
  - after: "1"
    field: 'Deployment.apps/cert-manager: spec.replicas'
  - after: controller
    field: 'Deployment.apps/cert-manager: spec.selector.matchLabels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: spec.selector.matchLabels["app.kubernetes.io/instance"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: spec.selector.matchLabels["app.kubernetes.io/name"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels.app'
  - after: controller
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Deployment.apps/cert-manager: spec.template.metadata.labels["helm.sh/chart"]'
  - after: '["--acme-http01-solver-image=quay.io/jetstack/cert-manager-acmesolver:v1.21.1"]'
    field: 'Deployment.apps/cert-manager: spec.template.spec.containers[cert-manager-controller].args'
  - after: quay.io/jetstack/cert-manager-controller:v1.21.1
    field: 'Deployment.apps/cert-manager: spec.template.spec.containers[cert-manager-controller].image'
  - after: cert-manager-controller
    field: 'Deployment.apps/cert-manager: spec.template.spec.containers[cert-manager-controller].name'
  - after: linux
    field: 'Deployment.apps/cert-manager: spec.template.spec.nodeSelector["kubernetes.io/os"]'
  - after: cert-manager
    field: 'Deployment.apps/cert-manager: spec.template.spec.serviceAccountName'
  - after: webhook
    field: 'Service/cert-manager-webhook: metadata.labels.app'
  - after: webhook
    field: 'Service/cert-manager-webhook: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Service/cert-manager-webhook: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Service/cert-manager-webhook: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: webhook
    field: 'Service/cert-manager-webhook: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'Service/cert-manager-webhook: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'Service/cert-manager-webhook: metadata.labels["helm.sh/chart"]'
  - after: cert-manager-webhook
    field: 'Service/cert-manager-webhook: metadata.name'
  - after: https
    field: 'Service/cert-manager-webhook: spec.ports[https].name'
  - after: "443"
    field: 'Service/cert-manager-webhook: spec.ports[https].port'
  - after: TCP
    field: 'Service/cert-manager-webhook: spec.ports[https].protocol'
  - after: "10250"
    field: 'Service/cert-manager-webhook: spec.ports[https].targetPort'
  - after: webhook
    field: 'Service/cert-manager-webhook: spec.selector["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'Service/cert-manager-webhook: spec.selector["app.kubernetes.io/instance"]'
  - after: webhook
    field: 'Service/cert-manager-webhook: spec.selector["app.kubernetes.io/name"]'
  - after: cainjector
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels.app'
  - after: cainjector
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cainjector
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'ServiceAccount/cert-manager-cainjector: metadata.labels["helm.sh/chart"]'
  - after: cert-manager-cainjector
    field: 'ServiceAccount/cert-manager-cainjector: metadata.name'
  - after: webhook
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels.app'
  - after: webhook
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: webhook
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'ServiceAccount/cert-manager-webhook: metadata.labels["helm.sh/chart"]'
  - after: cert-manager-webhook
    field: 'ServiceAccount/cert-manager-webhook: metadata.name'
  - after: cert-manager
    field: 'ServiceAccount/cert-manager: metadata.labels.app'
  - after: controller
    field: 'ServiceAccount/cert-manager: metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'ServiceAccount/cert-manager: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ServiceAccount/cert-manager: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: cert-manager
    field: 'ServiceAccount/cert-manager: metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'ServiceAccount/cert-manager: metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'ServiceAccount/cert-manager: metadata.labels["helm.sh/chart"]'
  - after: cert-manager
    field: 'ServiceAccount/cert-manager: metadata.name'
  - after: webhook
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels.app'
  - after: webhook
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels["app.kubernetes.io/component"]'
  - after: cert-manager
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: webhook
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels["app.kubernetes.io/name"]'
  - after: v1.21.1
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels["app.kubernetes.io/version"]'
  - after: cert-manager-v1.21.1
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.labels["helm.sh/chart"]'
  - after: cert-manager-webhook
    field: 'ValidatingWebhookConfiguration.admissionregistration.k8s.io/cert-manager-webhook:
      metadata.name'
  - after: cert-manager v1.21.1
    field: chart
  - after: sha256:DIGEST
    field: digest
  - after: "1"
    field: revision
  - after: (masked DIGEST)
    field: values
  depends_on:
  - kube.object/Namespace/cert-manager
  effects:
  - reconfigures_controller
  id: helm.release/cert-manager/cert-manager
  ownership: created
  purpose: cert-manager
- action: create
  changes:
  - after: ADOT logs collector
    field: description
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["logs:CreateLogGroup","logs:CreateLogStream","logs:PutLogEvents"],"Resource":"arn:aws:logs:us-west-2:ACCOUNT:log-group:/aws/eks/orders/containers:*"}]}'
    field: document
  effects:
  - adds
  id: iam.policy/ADOT-logs-orders-HASH
  ownership: created
  purpose: logs collector's policy
- action: create
  changes:
  - after: ADOT metrics collector
    field: description
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["logs:CreateLogGroup","logs:CreateLogStream","logs:PutLogEvents"],"Resource":"arn:aws:logs:us-west-2:ACCOUNT:log-group:/aws/eks/orders/metrics:*"}]}'
    field: document
  effects:
  - adds
  id: iam.policy/ADOT-metrics-orders-HASH
  ownership: created
  purpose: metrics collector's policy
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
  - after: ADOT logs collector
    field: description
  - after: "3600"
    field: max_session_duration
  - after: /
    field: path
  - after: attached
    field: policies.arn:aws:iam::ACCOUNT:policy/ADOT-logs-orders-HASH
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"pods.eks.amazonaws.com"},"Action":["sts:AssumeRole","sts:TagSession"],"Condition":{"StringEquals":{"aws:RequestTag/eks-cluster-arn":"arn:aws:eks:us-west-2:ACCOUNT:cluster/orders","aws:RequestTag/kubernetes-namespace":"opentelemetry-operator-system","aws:RequestTag/kubernetes-service-account":"adot-logs"}}}]}'
    field: trust_policy
  depends_on:
  - iam.policy/ADOT-logs-orders-HASH
  effects:
  - widens_access
  - adds
  id: iam.role/ADOT-logs-orders-HASH
  ownership: created
  purpose: logs collector's role
- action: create
  changes:
  - after: ADOT metrics collector
    field: description
  - after: "3600"
    field: max_session_duration
  - after: /
    field: path
  - after: attached
    field: policies.arn:aws:iam::ACCOUNT:policy/ADOT-metrics-orders-HASH
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"pods.eks.amazonaws.com"},"Action":["sts:AssumeRole","sts:TagSession"],"Condition":{"StringEquals":{"aws:RequestTag/eks-cluster-arn":"arn:aws:eks:us-west-2:ACCOUNT:cluster/orders","aws:RequestTag/kubernetes-namespace":"opentelemetry-operator-system","aws:RequestTag/kubernetes-service-account":"adot-metrics"}}}]}'
    field: trust_policy
  depends_on:
  - iam.policy/ADOT-metrics-orders-HASH
  effects:
  - widens_access
  - adds
  id: iam.role/ADOT-metrics-orders-HASH
  ownership: created
  purpose: metrics collector's role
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
- action: create
  changes:
  - after: adot-metrics
    field: metadata.name
  - after: '[""]'
    field: rules[0].apiGroups
  - after: '["pods"]'
    field: rules[0].resources
  - after: '["get","list","watch"]'
    field: rules[0].verbs
  effects:
  - reconfigures_controller
  id: kube.object/ClusterRole.rbac.authorization.k8s.io/adot-metrics
  ownership: created
  purpose: metrics collector's cluster role
- action: create
  changes:
  - after: adot-metrics
    field: metadata.name
  - after: rbac.authorization.k8s.io
    field: roleRef.apiGroup
  - after: ClusterRole
    field: roleRef.kind
  - after: adot-metrics
    field: roleRef.name
  - after: ServiceAccount
    field: subjects[adot-metrics].kind
  - after: adot-metrics
    field: subjects[adot-metrics].name
  - after: opentelemetry-operator-system
    field: subjects[adot-metrics].namespace
  depends_on:
  - kube.object/ClusterRole.rbac.authorization.k8s.io/adot-metrics
  effects:
  - reconfigures_controller
  id: kube.object/ClusterRoleBinding.rbac.authorization.k8s.io/adot-metrics
  ownership: created
  purpose: metrics collector's cluster role binding
- action: create
  changes:
  - after: cert-manager
    field: metadata.name
  effects:
  - adds
  id: kube.object/Namespace/cert-manager
  ownership: created
  purpose: namespace of cert-manager
- action: create
  changes:
  - after: controller-manager
    field: metadata.labels.control-plane
  - after: opentelemetry-operator-system
    field: metadata.name
  effects:
  - adds
  id: kube.object/Namespace/opentelemetry-operator-system
  ownership: created
  purpose: namespace
- action: create
  changes:
  - after: adot-logs
    field: metadata.name
  - after: eks.amazonaws.com/compute-type
    field: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key
  - after: NotIn
    field: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].operator
  - after: '["fargate"]'
    field: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values
  - after: /aws/eks/orders/containers
    field: spec.config.exporters.awscloudwatchlogs.log_group_name
  - after: ${env:NODE_NAME}
    field: spec.config.exporters.awscloudwatchlogs.log_stream_name
  - after: us-west-2
    field: spec.config.exporters.awscloudwatchlogs.region
  - after: /var/lib/positions
    field: spec.config.extensions.file_storage.directory
  - after: 0.0.0.0:13133
    field: spec.config.extensions.health_check.endpoint
  - after: "1024"
    field: spec.config.processors.batch.send_batch_size
  - after: 5s
    field: spec.config.processors.batch.timeout
  - after: 1s
    field: spec.config.processors.memory_limiter.check_interval
  - after: "80"
    field: spec.config.processors.memory_limiter.limit_percentage
  - after: "20"
    field: spec.config.processors.memory_limiter.spike_limit_percentage
  - after: '["/var/log/pods/opentelemetry-operator-system_adot-logs-collector-*/*/*.log"]'
    field: spec.config.receivers.filelog.exclude
  - after: '["/var/log/pods/*/*/*.log"]'
    field: spec.config.receivers.filelog.include
  - after: "true"
    field: spec.config.receivers.filelog.include_file_path
  - after: container
    field: spec.config.receivers.filelog.operators[0].type
  - after: "true"
    field: spec.config.receivers.filelog.retry_on_failure.enabled
  - after: beginning
    field: spec.config.receivers.filelog.start_at
  - after: file_storage
    field: spec.config.receivers.filelog.storage
  - after: '["health_check","file_storage"]'
    field: spec.config.service.extensions
  - after: '["awscloudwatchlogs"]'
    field: spec.config.service.pipelines.logs.exporters
  - after: '["memory_limiter","batch"]'
    field: spec.config.service.pipelines.logs.processors
  - after: '["filelog"]'
    field: spec.config.service.pipelines.logs.receivers
  - after: NODE_NAME
    field: spec.env[NODE_NAME].name
  - after: spec.nodeName
    field: spec.env[NODE_NAME].valueFrom.fieldRef.fieldPath
  - after: public.ecr.aws/aws-observability/aws-otel-collector:v0.48.0
    field: spec.image
  - after: daemonset
    field: spec.mode
  - after: linux
    field: spec.nodeSelector["kubernetes.io/os"]
  - after: "true"
    field: spec.observability.metrics.disablePrometheusAnnotations
  - after: arn:aws:iam::ACCOUNT:role/ADOT-logs-orders-HASH by Pod Identity
    field: spec.podAnnotations["fitout/credentials"]
  - after: DIGEST
    field: spec.podAnnotations["fitout/revision"]
  - after: system-node-critical
    field: spec.priorityClassName
  - after: 512Mi
    field: spec.resources.limits.memory
  - after: 100m
    field: spec.resources.requests.cpu
  - after: 512Mi
    field: spec.resources.requests.memory
  - after: "false"
    field: spec.securityContext.allowPrivilegeEscalation
  - after: '["ALL"]'
    field: spec.securityContext.capabilities.drop
  - after: "0"
    field: spec.securityContext.runAsGroup
  - after: "0"
    field: spec.securityContext.runAsUser
  - after: adot-logs
    field: spec.serviceAccount
  - after: Exists
    field: spec.tolerations[0].operator
  - after: none
    field: spec.upgradeStrategy
  - after: '["pod-logs","positions"]'
    field: spec.volumeMounts[*]
  - after: /var/log/pods
    field: spec.volumeMounts[pod-logs].mountPath
  - after: pod-logs
    field: spec.volumeMounts[pod-logs].name
  - after: "true"
    field: spec.volumeMounts[pod-logs].readOnly
  - after: /var/lib/positions
    field: spec.volumeMounts[positions].mountPath
  - after: positions
    field: spec.volumeMounts[positions].name
  - after: '["pod-logs","positions"]'
    field: spec.volumes[*]
  - after: /var/log/pods
    field: spec.volumes[pod-logs].hostPath.path
  - after: pod-logs
    field: spec.volumes[pod-logs].name
  - after: /var/lib/adot-logs
    field: spec.volumes[positions].hostPath.path
  - after: DirectoryOrCreate
    field: spec.volumes[positions].hostPath.type
  - after: positions
    field: spec.volumes[positions].name
  depends_on:
  - eks.addon/adot
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/opentelemetry-operator-system/adot-logs
  - kube.object/ServiceAccount/opentelemetry-operator-system/adot-logs
  effects:
  - reconfigures_controller
  id: kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-logs
  ownership: created
  purpose: logs collector
- action: create
  changes:
  - after: adot-metrics
    field: metadata.name
  - after: NoDimensionRollup
    field: spec.config.exporters.awsemf.dimension_rollup_option
  - after: /aws/eks/orders/metrics
    field: spec.config.exporters.awsemf.log_group_name
  - after: adot-metrics
    field: spec.config.exporters.awsemf.log_stream_name
  - after: Prometheus
    field: spec.config.exporters.awsemf.namespace
  - after: us-west-2
    field: spec.config.exporters.awsemf.region
  - after: 0.0.0.0:13133
    field: spec.config.extensions.health_check.endpoint
  - after: "4096"
    field: spec.config.processors.batch.send_batch_size
  - after: 5s
    field: spec.config.processors.batch.timeout
  - after: 1s
    field: spec.config.processors.memory_limiter.check_interval
  - after: "80"
    field: spec.config.processors.memory_limiter.limit_percentage
  - after: "20"
    field: spec.config.processors.memory_limiter.spike_limit_percentage
  - after: pods
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].job_name
  - after: pod
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].kubernetes_sd_configs[0].role
  - after: keep
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[0].action
  - after: "true"
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[0].regex
  - after: '["__meta_kubernetes_pod_annotation_prometheus_io_scrape"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[0].source_labels
  - after: keep
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[1].action
  - after: Running
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[1].regex
  - after: '["__meta_kubernetes_pod_phase"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[1].source_labels
  - after: (https?)
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[2].regex
  - after: '["__meta_kubernetes_pod_annotation_prometheus_io_scheme"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[2].source_labels
  - after: __scheme__
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[2].target_label
  - after: (.+)
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[3].regex
  - after: '["__meta_kubernetes_pod_annotation_prometheus_io_path"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[3].source_labels
  - after: __metrics_path__
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[3].target_label
  - after: (.+);(\d+)
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[4].regex
  - after: $$1:$$2
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[4].replacement
  - after: '["__meta_kubernetes_pod_ip","__meta_kubernetes_pod_annotation_prometheus_io_port"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[4].source_labels
  - after: __address__
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[4].target_label
  - after: '["__meta_kubernetes_namespace"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[5].source_labels
  - after: namespace
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[5].target_label
  - after: '["__meta_kubernetes_pod_name"]'
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[6].source_labels
  - after: pod
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[6].target_label
  - after: orders
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[7].replacement
  - after: cluster
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].relabel_configs[7].target_label
  - after: 60s
    field: spec.config.receivers["prometheus/pods"].config.scrape_configs[0].scrape_interval
  - after: '["health_check"]'
    field: spec.config.service.extensions
  - after: '["awsemf"]'
    field: spec.config.service.pipelines["metrics/cloudwatch"].exporters
  - after: '["memory_limiter","batch"]'
    field: spec.config.service.pipelines["metrics/cloudwatch"].processors
  - after: '["prometheus/pods"]'
    field: spec.config.service.pipelines["metrics/cloudwatch"].receivers
  - after: public.ecr.aws/aws-observability/aws-otel-collector:v0.48.0
    field: spec.image
  - after: deployment
    field: spec.mode
  - after: linux
    field: spec.nodeSelector["kubernetes.io/os"]
  - after: "true"
    field: spec.observability.metrics.disablePrometheusAnnotations
  - after: arn:aws:iam::ACCOUNT:role/ADOT-metrics-orders-HASH by Pod Identity
    field: spec.podAnnotations["fitout/credentials"]
  - after: DIGEST
    field: spec.podAnnotations["fitout/revision"]
  - after: "1"
    field: spec.replicas
  - after: 512Mi
    field: spec.resources.limits.memory
  - after: 100m
    field: spec.resources.requests.cpu
  - after: 512Mi
    field: spec.resources.requests.memory
  - after: adot-metrics
    field: spec.serviceAccount
  - after: none
    field: spec.upgradeStrategy
  depends_on:
  - eks.addon/adot
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/opentelemetry-operator-system/adot-metrics
  - kube.object/ClusterRoleBinding.rbac.authorization.k8s.io/adot-metrics
  - kube.object/ServiceAccount/opentelemetry-operator-system/adot-metrics
  effects:
  - reconfigures_controller
  id: kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-metrics
  ownership: created
  purpose: metrics collector
- action: create
  changes:
  - after: adot-traces
    field: metadata.name
  - after: us-west-2
    field: spec.config.exporters.awsxray.region
  - after: 0.0.0.0:13133
    field: spec.config.extensions.health_check.endpoint
  - after: "50"
    field: spec.config.processors.batch.send_batch_size
  - after: 5s
    field: spec.config.processors.batch.timeout
  - after: 1s
    field: spec.config.processors.memory_limiter.check_interval
  - after: "80"
    field: spec.config.processors.memory_limiter.limit_percentage
  - after: "20"
    field: spec.config.processors.memory_limiter.spike_limit_percentage
  - after: 0.0.0.0:4317
    field: spec.config.receivers.otlp.protocols.grpc.endpoint
  - after: 0.0.0.0:4318
    field: spec.config.receivers.otlp.protocols.http.endpoint
  - after: '["health_check"]'
    field: spec.config.service.extensions
  - after: '["awsxray"]'
    field: spec.config.service.pipelines.traces.exporters
  - after: '["memory_limiter","batch"]'
    field: spec.config.service.pipelines.traces.processors
  - after: '["otlp"]'
    field: spec.config.service.pipelines.traces.receivers
  - after: public.ecr.aws/aws-observability/aws-otel-collector:v0.48.0
    field: spec.image
  - after: deployment
    field: spec.mode
  - after: linux
    field: spec.nodeSelector["kubernetes.io/os"]
  - after: "true"
    field: spec.observability.metrics.disablePrometheusAnnotations
  - after: arn:aws:iam::ACCOUNT:role/ADOT-traces-orders-HASH by Pod Identity
    field: spec.podAnnotations["fitout/credentials"]
  - after: DIGEST
    field: spec.podAnnotations["fitout/revision"]
  - after: "1"
    field: spec.replicas
  - after: 512Mi
    field: spec.resources.limits.memory
  - after: 100m
    field: spec.resources.requests.cpu
  - after: 512Mi
    field: spec.resources.requests.memory
  - after: adot-traces
    field: spec.serviceAccount
  - after: none
    field: spec.upgradeStrategy
  depends_on:
  - eks.addon/adot
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/opentelemetry-operator-system/adot-traces
  - kube.object/ServiceAccount/opentelemetry-operator-system/adot-traces
  effects:
  - reconfigures_controller
  id: kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-traces
  ownership: created
  purpose: traces collector
- action: create
  changes:
  - after: adot-logs
    field: metadata.name
  depends_on:
  - kube.object/Namespace/opentelemetry-operator-system
  effects:
  - reconfigures_controller
  id: kube.object/ServiceAccount/opentelemetry-operator-system/adot-logs
  ownership: created
  purpose: logs collector's service account
- action: create
  changes:
  - after: adot-metrics
    field: metadata.name
  depends_on:
  - kube.object/Namespace/opentelemetry-operator-system
  effects:
  - reconfigures_controller
  id: kube.object/ServiceAccount/opentelemetry-operator-system/adot-metrics
  ownership: created
  purpose: metrics collector's service account
- action: create
  changes:
  - after: adot-traces
    field: metadata.name
  depends_on:
  - kube.object/Namespace/opentelemetry-operator-system
  effects:
  - reconfigures_controller
  id: kube.object/ServiceAccount/opentelemetry-operator-system/adot-traces
  ownership: created
  purpose: traces collector's service account
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/ADOT-logs-orders-HASH by Pod Identity
    field: credentials
  depends_on:
  - eks.addon/adot
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/opentelemetry-operator-system/adot-logs
  - kube.object/ServiceAccount/opentelemetry-operator-system/adot-logs
  effects:
  - tests
  id: kube.pod-credentials/opentelemetry-operator-system/adot-logs
  note: a pod that starts without them is restarted, up to 5 times
  ownership: created
  purpose: credentials of pods
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/ADOT-metrics-orders-HASH by Pod Identity
    field: credentials
  depends_on:
  - eks.addon/adot
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/opentelemetry-operator-system/adot-metrics
  - kube.object/ClusterRoleBinding.rbac.authorization.k8s.io/adot-metrics
  - kube.object/ServiceAccount/opentelemetry-operator-system/adot-metrics
  effects:
  - tests
  id: kube.pod-credentials/opentelemetry-operator-system/adot-metrics
  note: a pod that starts without them is restarted, up to 5 times
  ownership: created
  purpose: credentials of pods
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/ADOT-traces-orders-HASH by Pod Identity
    field: credentials
  depends_on:
  - eks.addon/adot
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/opentelemetry-operator-system/adot-traces
  - kube.object/ServiceAccount/opentelemetry-operator-system/adot-traces
  effects:
  - tests
  id: kube.pod-credentials/opentelemetry-operator-system/adot-traces
  note: a pod that starts without them is restarted, up to 5 times
  ownership: created
  purpose: credentials of pods
