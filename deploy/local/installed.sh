#!/usr/bin/env bash
# Installs the committed tree both ways, by `go install` and from the release's archive, and runs the main job with each.
# It is slow, and no part of `make test`.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
unset "${!AWS_@}" "${!FITOUT_@}"
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true

dir=$(mktemp -d "${TMPDIR:-/tmp}/fitout-installed.XXXXXX")
chmod 711 "$dir" # Under root, PostgreSQL runs as another user.
trap 'rm -rf "$dir"' EXIT
cd "$dir"

# main_job SCRIPT: runs try.sh against a sandbox, with the programs that PATH leads to.
main_job() (
  fitout version
  fitout-sandbox up --dir sandbox &
  sandbox=$!
  trap 'kill "$sandbox" && wait "$sandbox"' EXIT
  until [[ -f sandbox/env ]]; do kill -0 "$sandbox" && sleep 0.1 || exit 1; done
  while IFS= read -r setting; do export "${setting?}"; done <sandbox/env
  fitout-sandbox cluster --dir sandbox --name scratch
  "$1" scratch "$AWS_REGION" <<<yes | grep -E '^(###|Plan:)|succeeded$'
)

git clone --quiet "$checkout" clone
(cd clone && GOBIN=$dir/go/bin go install ./cmd/...)
# This platform's archive alone, and without -trimpath, which would compile everything again.
sed -e "s/targets: .*/targets: [$(go env GOOS)_$(go env GOARCH)]/" -e /-trimpath/d clone/.goreleaser.yaml >goreleaser.yaml
(cd clone && "${DEPLOY_TOOLS:-$checkout/.tools}/bin/goreleaser" release --snapshot --config ../goreleaser.yaml)
mkdir release
tar -xzf clone/dist/*.tar.gz -C release --strip-components 1
cp clone/deploy/try.sh .
rm -rf clone

echo "== go install, with PostgreSQL and the sandbox's programs on PATH"
PATH=$dir/go/bin:$checkout/.tools/bin:$PATH main_job ./try.sh

echo "== the archive, with them in its own .tools"
ln -s "$checkout/.tools" release/.tools
make -C release programs
ls release/deploy/{helm/templates/deployments.yaml,iam/read.json} release/docs/how-to/deploy.md
PATH=$dir/release/bin:$PATH main_job release/deploy/try.sh
echo "== both work"
