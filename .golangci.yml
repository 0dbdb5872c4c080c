version: "2"
run:
  timeout: 20m
  build-tags: [long, dump]
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, noctx, revive, unparam]
  disable: [govet] # .ci/run calls go vet itself.
  exclusions:
    generated: lax
    rules:
      # Every answer goes straight to read, which closes it. The linter does not follow a generic function.
      - {path: internal/cli/, linters: [bodyclose]}
formatters:
  enable: [gofmt]
