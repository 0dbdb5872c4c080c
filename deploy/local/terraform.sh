#!/usr/bin/env bash
# Applies deploy/terraform to the sandbox, runs try.sh under the roles that it made, and destroys them. It downloads nothing.
# shellcheck source=deploy/local/stack.sh
source "$(dirname "$0")/stack.sh"
tools=${DEPLOY_TOOLS:-$PWD/.tools}

start sandbox 'is ready' fitout-sandbox up --dir "$dir/sandbox"
while IFS= read -r setting; do export "${setting?}"; done <"$dir/sandbox/env"
fitout-sandbox cluster --dir "$dir/sandbox" --name scratch

cp -R deploy/iam deploy/terraform "$dir"
providers=("$tools"/plugins/*/hashicorp/aws/*/*)
export TF_CLI_CONFIG_FILE=$dir/tofurc
cat >"$TF_CLI_CONFIG_FILE" <<END
provider_installation {
  dev_overrides { "hashicorp/aws" = "${providers[0]}" }
}
END
# Any role will do as the server's, since the sandbox reads only its account.
cat >"$dir/terraform/terraform.tfvars" <<END
server_role_arn     = "arn:aws:iam::123456789012:role/cluster-service-role"
external_id         = "scratch-account"
access_entries      = ["scratch"]
passable_roles      = ["managed-node-role", "*-eks-node-group-*"]
adoptable           = ["Karpenter*"]
target_roles        = ["arn:aws:iam::210987654321:role/data-*"]
cluster_access      = { principals = ["arn:aws:iam::123456789012:role/team-*"] }
upgrades            = true
boundary_statements = "[{\"Effect\": \"Allow\", \"Action\": \"kinesis:PutRecord\", \"Resource\": \"*\"}]"
tags                = { "sandbox:enforce" = "yes" }
END
tofu() { "$tools/bin/tofu" -chdir="$dir/terraform" "$@"; }
change() { tofu "$@" -auto-approve -input=false -no-color | grep 'complete!'; }

too_many=$(printf '"legacy-%s-*",' {1..30})
if refusal=$(tofu plan -input=false -no-color -var "adoptable=[$too_many]" 2>&1); then exit 1; fi
grep 'The policy fitout-adopt has' <<<"$refusal"

change apply -var read_only=true
change apply
tofu plan -detailed-exitcode -input=false -no-color | grep 'No changes'
echo "iam: $(tofu output -json iam_config)" >"$dir/config.yaml"
try() {
  TMPDIR=$dir deploy/try.sh --config "$dir/config.yaml" "$@" scratch "$AWS_REGION" --external-id scratch-account \
    --role-arn "$(tofu output -raw role_arn)" --read-role-arn "$(tofu output -raw read_role_arn)" <<<yes | grep -E '^(###|Plan:)'
}
echo "The first removal is made to fail, and a second try has to finish it."
curl --silent --fail --output /dev/null "$AWS_ENDPOINT_URL/_sandbox/faults" -d '{"effect": "deny", "operation": "DeleteQueue", "times": 1}'
if try; then exit 1; fi
try --dir "$dir"/fitout-try.*
change destroy
