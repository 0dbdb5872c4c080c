version: 2
project_name: fitout

builds:
  - &program
    id: fitout
    main: ./cmd/fitout
    binary: bin/fitout
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/fitout-eks/fitout/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: fitout-sandbox
    main: ./cmd/fitout-sandbox
    binary: bin/fitout-sandbox

# An archive is laid out as the checkout is, so `make programs` puts PostgreSQL where the programs look for it.
archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files: [LICENSE, README.md, CHANGELOG.md, CONTRIBUTING.md, SECURITY.md, Makefile, api/openapi.yaml, docs/README.md, "docs/*/*.md", "docs/*.png", deploy]

checksum:
  name_template: checksums.txt

release:
  github: {owner: fitout-eks, name: fitout}
  draft: true
