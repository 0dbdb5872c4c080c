name: Fitout
description: Validate, plan or apply Fitout's request files, and report on the pull request.

inputs:
  command:
    description: validate, plan or apply.
    required: true
  path:
    description: Files and folders of requests, one a line.
    default: fitout
  url:
    description: The server's address. validate needs none.
    default: ""
  audience:
    description: The audience of the job's OIDC token. The server's address when empty.
    default: ""
  token:
    description: A stored token, for a server that does not trust GitHub's own.
    default: ""
  wait:
    description: Whether apply follows its requests through approval to their end.
    default: "true"
  timeout:
    description: How long to wait. What was asked for goes on after that.
    default: 1h
  full:
    description: Whether the log and the comment show every field, document and policy statement of the plans.
    default: "false"
  comment:
    description: "Whether to keep a comment on the pull request. It needs the permission `pull-requests: write`."
    default: "true"
  github-token:
    description: The token with which to comment.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: fitout's exit code. The step passes with 0, and with 2, which is a plan with changes.
    value: ${{ steps.run.outputs.exit-code }}
  report:
    description: The path of the report in Markdown.
    value: ${{ steps.run.outputs.report }}

# No script holds an expression: an input could then run as code.
runs:
  using: composite
  steps:
    - id: find
      name: Look for fitout
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh" find'
    - id: cache
      if: steps.find.outputs.cache-key != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/fitout-bin
        key: ${{ steps.find.outputs.cache-key }}
    - if: steps.find.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - if: steps.find.outputs.cache-key != ''
      name: Install fitout
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh" build'
    - id: run
      name: Run fitout
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run.sh"'
      env:
        FITOUT_URL: ${{ inputs.url }}
        FITOUT_AUDIENCE: ${{ inputs.audience }}
        FITOUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_FULL: ${{ inputs.full }}
        INPUT_COMMENT: ${{ inputs.comment }}
        COMMENT_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
