# Build the image from deploy/Dockerfile, and push it to a registry of your own. Give a tag or a digest.
image:
  repository: ""
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret that holds PostgreSQL's URL.
database:
  secretName: fitout-database
  secretKey: url

# A Secret that holds the key file, with which webhooks, external ids and proxies' credentials are encrypted.
# The chart never makes one, since a key that changed with a render would lose them. Without one, Fitout stores none of those.
keyFile:
  secretName: ""
  secretKey: key

# Fitout's config file, as docs/reference/operating.md describes it. A change restarts the pods.
config: {}

aws:
  # The region of STS. Each cluster has its own.
  region: ""
  # podIdentity needs an association for the service account, which is made outside the cluster. irsa needs roleArn.
  identity: podIdentity
  roleArn: ""

serviceAccount:
  create: true
  # The release's name when empty.
  name: ""
  annotations: {}

# The API and the web UI.
api:
  replicas: 2
  # How many pods a drain may take at once.
  maxUnavailable: 1
  # How long a pod goes on serving after it is told to stop, so that load balancers drop it first.
  shutdownDelaySeconds: 10
  # A kubernetes.io/tls Secret. Without one, the pods speak plain HTTP.
  tlsSecretName: ""
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Plans, runs, drift checks and webhooks.
workers:
  replicas: 2
  maxUnavailable: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

service:
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecretName: ""
  annotations: {}

# Every pod serves /metrics on port 9090, with no token. This needs the Prometheus operator's definitions.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

logLevel: info
priorityClassName: ""

# For both Deployments: OTEL_ variables, HTTPS_PROXY, and the files that the config names, such as a client secret.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
