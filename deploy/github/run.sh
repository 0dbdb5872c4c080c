#!/usr/bin/env bash
# Runs fitout with the action's inputs, and reports in the job's summary and on the pull request.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 1
}

github() {
  local method=$1 path=$2
  shift 2
  # As an argument, the token would show in the list of processes.
  curl --fail --silent --show-error --max-time 30 --request "$method" --header @<(echo "Authorization: Bearer $COMMENT_TOKEN") \
    --header 'Accept: application/vnd.github+json' "$@" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$path"
}

# Each command and set of paths has one comment, which later runs rewrite.
comment() {
  local marker comments id page=0 method=POST path=issues/$PULL_REQUEST/comments
  marker="<!-- fitout $INPUT_COMMAND $(cksum <<<"$FITOUT_URL $INPUT_PATH") -->"
  while true; do
    page=$((page + 1))
    comments=$(github GET "$path?per_page=100&page=$page") || return
    id=$(jq --arg marker "$marker" 'map(select(.user.type == "Bot" and (.body | startswith($marker)))) | .[0].id // empty' <<<"$comments") || return
    if [[ -n $id ]]; then
      method=PATCH path=issues/comments/$id
      break
    fi
    [[ $(jq length <<<"$comments") == 100 ]] || break
  done
  jq --raw-input --slurp --arg marker "$marker" '{body: ($marker + "\n" + .)}' "$report" |
    github "$method" "$path" --header 'Content-Type: application/json' --data-binary @- --output /dev/null
}

arguments=("$INPUT_COMMAND")
while read -r path; do
  path=${path%$'\r'}
  [[ -z $path ]] || arguments+=("--file=$path")
done <<<"$INPUT_PATH"

report=$(mktemp "$RUNNER_TEMP/fitout-report.XXXXXX")
code=0
case $INPUT_COMMAND in
validate)
  fitout "${arguments[@]}" || code=$?
  ;;
plan | apply)
  [[ -n $FITOUT_URL ]] || fail "The input url is empty."
  fitout "${arguments[@]}" "--full=$INPUT_FULL" "--wait=$INPUT_WAIT" "--timeout=$INPUT_TIMEOUT" --output=markdown >"$report" || code=$?
  ;;
*)
  fail "The input command must be validate, plan or apply."
  ;;
esac

printf 'exit-code=%s\nreport=%s\n' "$code" "$report" >>"$GITHUB_OUTPUT"
cat "$report" >>"$GITHUB_STEP_SUMMARY"
if [[ -s $report && -n $PULL_REQUEST && $INPUT_COMMENT == true ]]; then
  comment || echo "::warning::The pull request got no comment. Does the job have the permission pull-requests: write?"
fi
# A plan with changes is what a pull request is for.
[[ $code == 2 && -s $report ]] || exit "$code"
