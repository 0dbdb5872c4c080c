# Fitout, PostgreSQL and the sandbox, to try on one machine. It keeps nothing and reaches no AWS account. See docs/how-to/deploy.md.
name: fitout

services:
  postgres:
    image: postgres:18
    environment: {POSTGRES_USER: fitout, POSTGRES_PASSWORD: fitout}
    # The sandbox forgets its clusters when it stops, so the database does too.
    tmpfs: [/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fitout]
      interval: 2s
      retries: 30

  sandbox:
    build: {context: ., dockerfile: deploy/Dockerfile, target: sandbox}
    command: [up, --dir, /tmp/sandbox, --port, "4566"]
    init: true
    # This is Fitout's port, since the two share this container's network.
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, test, -f, /tmp/sandbox/env]
      interval: 2s
      retries: 60

  fitout:
    build: {context: ., dockerfile: deploy/Dockerfile, target: fitout}
    command: [serve, --listen, ":8080", --config, /etc/fitout/config.yaml]
    # The sandbox checks no signature, and so listens on loopback only.
    network_mode: service:sandbox
    depends_on:
      postgres: {condition: service_healthy}
      sandbox: {condition: service_healthy}
    configs:
      - {source: fitout, target: /etc/fitout/config.yaml}
      - {source: key, target: /etc/fitout/key}
    stop_grace_period: 40s
    environment:
      FITOUT_DATABASE_URL: postgres://fitout:fitout@postgres/fitout
      FITOUT_KEY_FILE: /etc/fitout/key
      FITOUT_CHART_REPOSITORY: http://127.0.0.1:4566/_sandbox/charts
      AWS_ENDPOINT_URL: http://127.0.0.1:4566
      AWS_ACCESS_KEY_ID: sandbox
      AWS_SECRET_ACCESS_KEY: sandbox
      AWS_REGION: us-west-2
      AWS_EC2_METADATA_DISABLED: "true"

configs:
  fitout:
    content: |
      public_url: http://127.0.0.1:8080
  key:
    content: a-dummy-key-for-a-database-that-keeps-nothing
