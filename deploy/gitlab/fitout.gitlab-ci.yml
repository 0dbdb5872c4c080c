# Plans on merge requests, and applies on the default branch. Include it, and set the variable FITOUT_URL, without a slash at its end.
variables:
  # A file or a folder of requests.
  FITOUT_PATH: fitout
  # Under the job's own timeout, at which its token expires.
  FITOUT_TIMEOUT: 110m
  # Whether the log and the report show every field, document and policy statement of the plans.
  FITOUT_FULL: "false"
  # An image that has fitout spares the build.
  FITOUT_IMAGE: golang:1.26
  FITOUT_VERSION: latest

.fitout:
  image:
    name: $FITOUT_IMAGE
    entrypoint: [""]
  timeout: 2h
  # Cancelling a job only ends its wait: its requests go on, and a newer pipeline joins them.
  interruptible: true
  id_tokens:
    FITOUT_TOKEN:
      aud: $FITOUT_URL
  cache:
    key: fitout-$FITOUT_VERSION
    paths: [.fitout-bin]
  before_script:
    - export PATH="$PATH:$CI_PROJECT_DIR/.fitout-bin"
    - command -v fitout || CGO_ENABLED=0 GOBIN="$CI_PROJECT_DIR/.fitout-bin" go install "github.com/fitout-eks/fitout/cmd/fitout@$FITOUT_VERSION"
  artifacts:
    when: always
    expose_as: Fitout report
    paths: [fitout-report.md]

fitout-plan:
  extends: .fitout
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # A plan with changes exits with 2, and is what a merge request is for.
    - |
      code=0
      fitout plan --file="$FITOUT_PATH" --full="$FITOUT_FULL" --timeout="$FITOUT_TIMEOUT" --output=markdown >fitout-report.md || code=$?
      if [ "$code" != 2 ] || [ ! -s fitout-report.md ]; then exit "$code"; fi

fitout-apply:
  extends: .fitout
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - fitout apply --file="$FITOUT_PATH" --full="$FITOUT_FULL" --wait --timeout="$FITOUT_TIMEOUT" --output=markdown >fitout-report.md
