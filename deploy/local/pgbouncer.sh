#!/usr/bin/env bash
# Links, at the path given, this machine's PgBouncer. One that is missing comes from apt. The demo does not need it.
set -euo pipefail

# Debian keeps it in sbin, which is not on everyone's PATH.
find_program() { PATH="$PATH:/usr/sbin" command -v pgbouncer || true; }

rm -f "$1"
program=$(find_program)
if [ -z "$program" ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  install() { DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends pgbouncer >/dev/null; }
  install 2>/dev/null || { apt-get update -qq && install; }
  program=$(find_program)
fi
if [ -z "$program" ]; then
  echo "PgBouncer is not installed (sudo apt-get install pgbouncer), so the test that runs Fitout behind it will fail." >&2
  exit 0
fi
ln -s "$program" "$1"
