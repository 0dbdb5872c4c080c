package: api
output: api.gen.go
generate:
  models: true
  client: true
compatibility:
  # Otherwise a new enumerated value could rename an old constant.
  always-prefix-enum-values: true
output-options:
  overlay: {path: overlay.yaml}
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [ARN, IAM, IRSA, KMS, OIDC, SSE, SSM, AMI, CNI, ADOT, AMP, OTLP, RBAC, EKS]
  prefer-skip-optional-pointer-on-container-types: true
