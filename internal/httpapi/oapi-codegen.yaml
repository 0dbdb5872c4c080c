package: httpapi
output: server.gen.go
generate:
  chi-server: true
  strict-server: true
additional-imports:
  - {alias: ., package: github.com/fitout-eks/fitout/api}
output-options:
  overlay: {path: ../../api/overlay.yaml}
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [ARN, IAM, IRSA, KMS, OIDC, SSE, SSM, AMI, CNI, ADOT, AMP, OTLP, RBAC, EKS]
  prefer-skip-optional-pointer-on-container-types: true
