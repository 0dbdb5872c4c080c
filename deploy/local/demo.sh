#!/usr/bin/env bash
# Takes requests and an upgrade from their plan to their audit trail, against the sandbox, and exits.
# shellcheck source=deploy/local/stack.sh
source "$(dirname "$0")/stack.sh"

# as WHO ARGUMENTS...: shows and runs a command with the token of admin, requester or approver.
as() {
  local who=$1
  shift
  printf '%s$ fitout' "$who"
  for word in "$@"; do
    case $word in *[\ {]*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
  done
  echo
  FITOUT_TOKEN=${!who} fitout "$@"
}

say() { printf '\n### %s\n\n' "$*"; }

# approve_latest approves the request or the upgrade that the requester was last shown.
approve_latest() {
  read -r noun id digest < <(sed -n 's/^ *fitout \([a-z]*\) approve \([^ ]*\) --digest /\1 \2 /p' "$dir/plan.txt")
  as approver "$noun" approve "$id" --digest "$digest" --watch --timeout 5m | tee "$dir/run.txt"
}

say "Starting a local AWS and Kubernetes, PostgreSQL and Fitout"
version=1.33
start_stack 127.0.0.1:0

fitout-sandbox kubeconfig --dir "$dir/sandbox" --name orders-dev >"$dir/kubeconfig"
kube() { HOME=$dir .tools/bin/kubectl --kubeconfig "$dir/kubeconfig" --namespace shop "$@"; }

say "An admin registers the team's cluster, which is laid out as terraform-aws-eks builds one"
as admin cluster register orders-dev --region "$AWS_REGION" --environment dev --team orders

say "The team asks for Karpenter, and gets a plan"
as requester request create --cluster orders-dev --kind karpenter --spec '{install: {}}' --reason "Scale for the spring sale" | tee "$dir/plan.txt"

say "Someone else approves exactly that plan, and a worker applies it"
# The sandbox's Karpenter removes an empty node within seconds, so it is watched for.
start nodes NAME env HOME="$dir" .tools/bin/kubectl --kubeconfig "$dir/kubeconfig" get nodes --watch --label-columns karpenter.sh/nodepool,node.kubernetes.io/instance-type
approve_latest

say "The run ended with a probe, for which Karpenter launched this node"
node=$(sed -n 's/.*succeeded. The probe passed: on the node \([^,]*\),.*/\1/p' "$dir/run.txt")
head -n 1 "$dir/nodes.log"
grep -m 1 "^${node:?the probe did not pass}  *Ready " "$dir/nodes.log"

say "The same request again changes nothing"
as requester request create --cluster orders-dev --kind karpenter --spec '{install: {}}' | sed '/^Outputs/,/^$/d'

say "The history shows who did what"
as requester audit --request "$id"

say "The team asks for ADOT with traces: cert-manager, the add-on, a role and a collector, in one plan"
as requester request create --cluster orders-dev --kind adot --spec '{collectors: {traces: {}}}' | tee "$dir/plan.txt"
echo
approve_latest

say "A shop runs on the group legacy, whose pods can use the nodes' credentials. Its refresh is blocked"
kube apply --validate=false -f deploy/local/shop.yaml >/dev/null
kube wait --for condition=Available deployment --all --timeout 2m >/dev/null
refresh=(request create --cluster orders-dev --kind node-pool --spec '{node_group: legacy, soak: 3s}')
{ as requester "${refresh[@]}" || test $? = 3; } | tee "$dir/blocked.txt" | sed -n '1p; /^Findings/,/^$/p'

say "Each remedy is a request for a workload identity"
while read -r identity; do
  as requester request create -f - <<<"$identity" | tee "$dir/plan.txt" | sed -n '1p; /^Access/,$p'
  approve_latest
  echo
done < <(grep '"kind":"workload-identity"' "$dir/blocked.txt")

say "Now the pods move to a locked-down group, and none of them is ever missing"
as requester "${refresh[@]}" | tee "$dir/plan.txt"
echo
approve_latest
kube get nodes --selector pool=legacy --label-columns eks.amazonaws.com/nodegroup

say "The cluster is on Kubernetes 1.33, whose support will end. Nothing blocks the way to 1.34"
as requester cluster support
echo
as requester upgrade check orders-dev

say "The team asks for the upgrade, and gets the plan of every stage"
as requester upgrade orders-dev --to 1.34 --adopt --soak 3s | tee "$dir/plan.txt"

say "One approval takes it through all of them"
approve_latest | grep --line-buffered -v ' [0-9]*/[0-9]*  ' # Without each request's steps.

say "Every kubelet is on 1.34"
kube get nodes --label-columns eks.amazonaws.com/nodegroup | awk '{ print } NR > 1 && $5 !~ /^v1\.34\./ { old = 1 } END { exit old }'

say "The history's chains are whole"
as admin audit verify

say "Done. \`make dev\` leaves the same stack running."
