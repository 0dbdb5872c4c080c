#!/usr/bin/env bash
# Tries Fitout on a scratch cluster in a real account, with your own AWS credentials. docs/how-to/deploy.md says more.
set -euo pipefail

usage() {
  cat >&2 <<END
usage: $0 [--config FILE] [--dir DIR] CLUSTER REGION [FLAGS OF fitout cluster register]

Plans Karpenter's roles, queue and rules for the cluster, and asks. On yes it applies the plan, checks it, and removes it again.
--dir is the folder that an earlier try kept, if that could not clean up.
END
  exit 1
}

dir='' serve_flags=()
while [[ $# -gt 1 && $1 == -* ]]; do
  case $1 in
  --config) serve_flags=(--config "$2") ;;
  --dir) dir=$2 ;;
  *) usage ;;
  esac
  shift 2
done
[[ $# -ge 2 ]] || usage
cluster=$1 region=$2
shift 2

PATH=$PATH:$(cd "$(dirname "$0")/.." && pwd)/bin
command -v fitout >/dev/null || { echo "There is no fitout on PATH or in bin. Run make build." >&2; exit 1; }
unset FITOUT_DATABASE_URL FITOUT_TOKEN

if [[ -z $dir ]]; then
  dir=$(mktemp -d "${TMPDIR:-/tmp}/fitout-try.XXXXXX")
  chmod 711 "$dir" # Under root, PostgreSQL runs as another user.
elif [[ ! -f $dir/written ]]; then
  echo "$dir is not the folder of a try that has something to clean up." >&2
  exit 1
fi

say() { printf '\n### %s\n\n' "$*"; }
as() { FITOUT_TOKEN=${!1} fitout "${@:2}"; }

# plan FLAGS...: shows a plan, and sets $request and $digest, which are empty if there is nothing to approve.
plan() {
  as requester request create --cluster "$cluster" --kind karpenter --name try --timeout 10m "$@" | tee "$dir/plan.txt" || return 1
  read -r request _ digest <<<"$(sed -n 's/^ *fitout request approve //p' "$dir/plan.txt")"
}

approve() { as approver request approve "$request" --digest "$digest" --watch --timeout 30m; }

remove() {
  # A run that has failed or been interrupted would hold the removal up. One that is over cannot be cancelled.
  as requester request cancel "$(<"$dir/written")" --watch --timeout 5m >/dev/null 2>&1 || true
  say "Removing what was made"
  plan --action remove || return 1
  [[ -z $request ]] || { echo "$request" >"$dir/written" && approve; }
}

finish() {
  local code=$?
  trap - EXIT
  trap : INT TERM # Another Ctrl-C ends the removal, and the server must still be stopped.
  if [[ -f $dir/written && -n ${approver:-} ]]; then
    if remove; then rm "$dir/written"; else code=1; fi
  fi
  kill "$server" 2>/dev/null && wait "$server" || true
  if [[ -f $dir/written ]]; then
    echo "Some of it may be left in the account. Fix the cause, and run this again with --dir $dir" >&2
  else
    rm -rf "$dir"
  fi
  exit "$code"
}

# The server gets a process group of its own, so that it is still there to clean up after Ctrl-C.
: >"$dir/server.log"
set -m
fitout serve --listen 127.0.0.1:0 --data-dir "$dir/data" ${serve_flags[@]+"${serve_flags[@]}"} </dev/null >"$dir/server.log" 2>&1 &
server=$!
set +m
trap finish EXIT
trap 'exit 130' INT TERM
until FITOUT_URL=$(sed -n 's/.*msg=serving url=\([^ ]*\).*/\1/p' "$dir/server.log") && [[ -n $FITOUT_URL ]]; do
  kill -0 "$server" 2>/dev/null || { cat "$dir/server.log" >&2; exit 1; }
  sleep 0.1
done
export FITOUT_URL
# shellcheck disable=SC2034 # The function as reads it.
requester=$(fitout token create --name requester --role admin --team try --data-dir "$dir/data")
approver=$(fitout token create --name approver --role approver --team try --data-dir "$dir/data")
[[ ! -f $dir/written ]] || exit 0 # Only the cleaning up is left to do.

say "Planning, which only reads"
as requester cluster register "$cluster" --region "$region" --environment try --team try "$@"
plan

printf '\nApply this plan to %s, and then remove it again? If the plan makes the Pod Identity agent or the spot role, those stay.\nType yes: ' "$cluster"
if ! read -r answer || [[ $answer != yes ]]; then
  say "Nothing was written"
  exit 0
fi

say "Applying"
echo "$request" >"$dir/written"
approve

say "Planning again, which must find nothing to change"
plan >/dev/null
[[ -z $request ]] || { cat "$dir/plan.txt"; exit 1; }
as requester audit verify
