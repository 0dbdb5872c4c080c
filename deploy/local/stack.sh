# shellcheck shell=bash
# Starts the sandbox and a server on loopback, for demo.sh and dev.sh. Both stop when the script that sources this ends.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export PATH="$PWD/bin:$PATH"

# None of the user's own settings may lead to a real account or database.
unset "${!AWS_@}" "${!FITOUT_@}"
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null

dir=$(mktemp -d "${TMPDIR:-/tmp}/fitout.XXXXXX")
chmod 711 "$dir" # Under root, PostgreSQL runs as another user.
started=()
version=

stop_stack() {
  for pid in ${started[@]+"${started[@]}"}; do
    kill "$pid" 2>/dev/null && wait "$pid" || true
  done
  rm -rf "$dir"
}
trap stop_stack EXIT
trap 'exit 130' INT TERM

# start NAME READY COMMAND...: runs the command in the background, until a line of its log matches READY.
start() {
  local log="$dir/$1.log" ready=$2
  shift 2
  "$@" >"$log" 2>&1 &
  started=("$!" ${started[@]+"${started[@]}"})
  until grep -qs "$ready" "$log"; do
    kill -0 "${started[0]}" 2>/dev/null || { cat "$log" >&2; exit 1; }
    sleep 0.1
  done
}

# start_stack ADDRESS [SERVER'S FLAGS...]: also makes the tokens $admin, $requester and $approver, and the cluster orders-dev
# as terraform-aws-eks builds one, on the Kubernetes version $version if the script has set that.
start_stack() {
  start sandbox 'is ready' fitout-sandbox up --dir "$dir/sandbox"
  while IFS= read -r setting; do export "${setting?}"; done <"$dir/sandbox/env"
  fitout-sandbox cluster --dir "$dir/sandbox" --name orders-dev --like terraform --legacy-group legacy ${version:+--version "$version"} >/dev/null

  start server 'msg=serving' fitout serve --listen "$1" --data-dir "$dir/data" "${@:2}"
  FITOUT_URL=$(sed -n 's/.*msg=serving url=\([^ ]*\).*/\1/p' "$dir/server.log")
  export FITOUT_URL
  admin=$(fitout token create --name platform-admin --role admin --team platform --data-dir "$dir/data")
  requester=$(fitout token create --name orders-developer --role requester --team orders --data-dir "$dir/data")
  approver=$(fitout token create --name orders-lead --role approver --team orders --data-dir "$dir/data")
}
