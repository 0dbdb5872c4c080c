#!/usr/bin/env bash
# Builds deploy/Dockerfile with buildah, and runs the main job in containers of it, set up as the chart's pods are.
# It needs no Docker engine, and pulls no image.
# shellcheck source=deploy/local/stack.sh
source "$(dirname "$0")/stack.sh"
tools=${DEPLOY_TOOLS:-$PWD/.tools}
PATH=$tools/bin:$PWD/.tools/bin:$PATH
version=v0.0.0-check

fail() {
  echo "$*" >&2
  exit 1
}

# conda-forge's buildah does not look in its own prefix for its policy, or for netavark, without which it builds nothing.
export CONTAINERS_CONF=$dir/containers.conf
cat >"$CONTAINERS_CONF" <<END
[engine]
helper_binaries_dir = ["$tools/lib/podman"]
[network]
network_config_dir = "$dir/networks"
END
# buildah keeps the Dockerfile's cache of compiled packages in TMPDIR.
mkdir -p "$tools/image-cache"
buildah() { TMPDIR=$tools/image-cache command buildah --root "$dir/storage" --runroot "$dir/storage-run" --storage-driver vfs "$@"; }

# A build keeps the caller's limits. By default buildah asks for higher ones, which takes a privilege.
build() {
  buildah build --quiet --pull=never --network none --signature-policy "$tools/etc/containers/policy.json" \
    --ulimit "nofile=$(ulimit -Hn)" --ulimit "nproc=$(ulimit -Hu | sed s/unlimited/-1/)" "$@" >/dev/null
}

# It has this machine's shell and Go, and trusts only the certificate that PostgreSQL will have.
echo "== a stand-in for the golang image"
mkdir -p "$dir/postgres" "$dir"/base/{tmp,etc/ssl/certs}
openssl genpkey -quiet -algorithm RSA -out "$dir/postgres/key.pem"
openssl req -x509 -days 1 -subj /CN=postgres -addext subjectAltName=IP:127.0.0.1 -key "$dir/postgres/key.pem" -out "$dir/postgres/cert.pem"
install -m 644 "$dir/postgres/cert.pem" "$dir/base/etc/ssl/certs/ca-certificates.crt"
ldd /bin/sh | grep -o '/[^ ]*' | xargs cp --parents --dereference --target-directory "$dir/base" /bin/sh
cat >"$dir/Dockerfile" <<END
FROM scratch
COPY . /
ENV PATH=/usr/local/go/bin HOME=/root GOPATH=/go GOPROXY=off GOTOOLCHAIN=local GOGC=300
END
build --file "$dir/Dockerfile" --tag base "$dir/base"

echo "== the image, which takes minutes the first time"
go mod download
build --file deploy/Dockerfile --from base --build-arg VERSION=$version --tag fitout --output "$dir/rootfs" \
  --volume "$(go env GOROOT):/usr/local/go:ro" --volume "$(go env GOMODCACHE):/go/pkg/mod:ro" .
buildah inspect --type image fitout | jq .OCIv1.config >"$dir/image.json"
buildah rmi --all >/dev/null
chmod 755 "$dir/rootfs" # --output makes the top folder private, which it is not in a container.
find "$dir/rootfs" -type f -printf '%M %10s /%P\n'

start sandbox 'is ready' fitout-sandbox up --dir "$dir/sandbox"
while IFS= read -r setting; do export "${setting?}"; done <"$dir/sandbox/env"
fitout-sandbox cluster --dir "$dir/sandbox" --name scratch

# Fitout verifies PostgreSQL's certificate, which it can only do with the image's certificate authorities.
unprivileged=(env)
if [[ $EUID = 0 ]]; then
  chown -R 65534:65534 "$dir/postgres"
  unprivileged=(setpriv --reuid 65534 --regid 65534 --clear-groups)
fi
port=$(python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
"${unprivileged[@]}" initdb --no-sync --auth trust --username fitout "$dir/postgres/data" >/dev/null
start postgres 'ready to accept' "${unprivileged[@]}" postgres -D "$dir/postgres/data" -h 127.0.0.1 -p "$port" -k '' \
  -c lc_messages=C -c ssl=on -c ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem
database="postgres://fitout@127.0.0.1:$port/postgres?sslmode=verify-full"

# The server does not start unless it knows the window's time zone.
helm template fitout deploy/helm --values - >"$dir/chart.yaml" <<END
image: {repository: fitout, tag: latest}
keyFile: {secretName: fitout-key}
api: {shutdownDelaySeconds: 1}
config:
  environments:
    dev: {time_zone: Asia/Tokyo, windows: [{from: "00:00", until: "24:00"}]}
extraEnv: $(jq --raw-input --null-input --compact-output '[inputs | capture("(?<name>[^=]*)=(?<value>.*)")]' "$dir/sandbox/env")
END
# kubectl only turns the YAML into JSON.
KUBECONFIG=/dev/null kubectl patch --local --filename "$dir/chart.yaml" --type merge --patch '{}' --output json | jq --slurp >"$dir/chart.json"
mkdir -p "$dir"/volumes/{config,key}
jq --raw-output '.[] | select(.kind == "ConfigMap").data["config.yaml"]' "$dir/chart.json" >"$dir/volumes/config/config.yaml"
openssl rand -base64 32 >"$dir/volumes/key/key"
chmod -R a+rX "$dir/volumes"

# start_container NAME: the name is one of the chart's Deployments, or "default" for the image's own command.
start_container() {
  local bundle=$dir/bundles/$1 flags=()
  [[ $EUID = 0 ]] || flags=(--rootless)
  mkdir -p "$bundle"
  runc spec --bundle "$bundle" "${flags[@]}"
  mv "$bundle/config.json" "$bundle/default.json"
  jq --from-file deploy/local/container.jq --slurpfile image "$dir/image.json" --slurpfile chart "$dir/chart.json" \
    --arg name "$1" --arg dir "$dir" --arg database "$database" "$bundle/default.json" >"$bundle/config.json"
  start "$1" '"msg":"serving"' runc --root "$dir/runc" run --bundle "$bundle" "${dir##*/}-$1"
}

# stop_container NAME: stops the one that was started last, which has to end cleanly and to have logged no error.
stop_container() {
  kill "${started[0]}"
  if ! wait "${started[0]}" || grep -q '"level":"ERROR"' "$dir/$1.log"; then
    fail "The container $1 failed: $(<"$dir/$1.log")"
  fi
  started=("${started[@]:1}")
}

# inside NAME TOKEN ARGUMENTS...: runs fitout in a container, as `kubectl exec` and `docker compose exec` do.
inside() {
  local url
  url=$(jq --raw-output 'select(.msg == "serving").url' "$dir/$1.log")
  runc --root "$dir/runc" exec --env FITOUT_URL="$url" --env FITOUT_TOKEN="$2" "${dir##*/}-$1" fitout "${@:3}" </dev/null
}

echo "== a cluster is registered, with the image's own command"
start_container default
inside default '' version | grep -F $version || fail "The program does not have the build's VERSION."
admin=$(inside default '' token create --name platform-admin --role admin --team platform)
requester=$(inside default '' token create --name developer --role requester --team orders)
approver=$(inside default '' token create --name lead --role approver --team orders)
inside default "$admin" cluster register scratch --region "$AWS_REGION" --environment dev --team orders >/dev/null
stop_container default

# The request installs charts, since Helm is what would want a home or a temporary folder.
echo "== Karpenter is planned, approved and applied, by the chart's api and workers"
start_container workers
start_container api
ask() { inside api "$requester" request create --cluster scratch --kind karpenter --spec '{install: {}}' --timeout 5m --output json; }
request=$(ask)
inside api "$approver" request approve "$(jq --raw-output .id <<<"$request")" --digest "$(jq --raw-output .plan.digest <<<"$request")" \
  --watch --timeout 10m
fitout-sandbox kubeconfig --dir "$dir/sandbox" --name scratch >"$dir/kubeconfig"
HOME=$dir kubectl --kubeconfig "$dir/kubeconfig" --namespace kube-system get deployment karpenter
[[ $(ask | jq --raw-output .state) = succeeded ]] || fail "The same request still has something to change."
inside api "$admin" audit verify
stop_container api
stop_container workers
echo "== the image works"
