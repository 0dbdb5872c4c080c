package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/kms"

	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// newKey makes a key that its own account may use, and the given services.
func newKey(t testing.TB, account *sandboxtest.Account, services ...string) string {
	statements := []string{fmt.Sprintf(`{"Effect":"Allow","Principal":{"AWS":"arn:aws:iam::%s:root"},"Action":"kms:*","Resource":"*"}`, account.ID)}
	for _, service := range services {
		statements = append(statements, fmt.Sprintf(`{"Effect":"Allow","Principal":{"Service":%q},"Action":["kms:Decrypt","kms:GenerateDataKey*"],"Resource":"*"}`, service))
	}
	policy := `{"Version":"2012-10-17","Statement":[` + strings.Join(statements, ",") + `]}`
	return *must(account.KMS.CreateKey(t.Context(), &kms.CreateKeyInput{Policy: &policy}))(t).KeyMetadata.Arn
}

func TestTheQueuesKeyMustServeEventBridge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const spec = `{"queue_kms_master_key_id": $1}`
	contains(t, w.blocked("queue_key_unusable", spec, "alias/missing"), "does not exist")

	key := newKey(t, w.aws, "events.amazonaws.com")
	applied := w.apply(spec, key)
	lacks(t, asJSON(applied.Plan.Findings), "check_skipped")
	contains(t, asJSON(applied.Plan.Access), `"kms:Decrypt"`, key)
	contains(t, w.inventoryOf("queue"), "KmsMasterKeyId:arn:", "SqsManagedSseEnabled:false")
	w.apply(`{}`)
	lacks(t, w.inventoryOf("queue")+w.inventoryOf("policy"), "arn:aws:kms")
}

func TestTheDefaultEBSKeyNeedsAGrant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key := newKey(t, w.aws)
	lacks(t, asJSON(w.plan(`{}`).Plan.Findings), "ebs_key")
	must(w.aws.EC2.ModifyEbsDefaultKmsKeyId(t.Context(), &ec2.ModifyEbsDefaultKmsKeyIdInput{KmsKeyId: &key}))(t)
	contains(t, w.finding(w.plan(`{}`), "warning", "ebs_key_not_granted"), key, "kms_key_arns")

	granted := w.plan(`{"kms_key_arns": [$1]}`, key)
	lacks(t, asJSON(granted.Plan.Findings), "ebs_key", "key_policy_needed")
	contains(t, asJSON(granted.Plan.Access), "kms:CreateGrant", "kms:ViaService", key)
}

func TestAnotherTeamsKeyIsNeverEdited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner := sandboxtest.NewAccount(t, w.aws.Region)
	request := w.apply(`{"kms_key_arns": [$1]}`, newKey(t, owner))
	contains(t, w.finding(request, "warning", "key_policy_needed"), fmt.Sprintf(`"Principal":{"AWS":%q}`, *w.karpenter(request).IAMRoleARN), "kms:CreateGrant")
	lacks(t, strings.Join(w.writesOf(request), " "), "kms:")

	// Auto Scaling needs a grant too, which the cluster's account makes once the key is open to it.
	p := pool{w.named("batch")}
	p.kind = "node-pool"
	remedyFor := func(key string) string {
		return p.finding(p.plan(p.spec(`"disk": {"kms_key_arn": $1}`), key), "warning", "key_policy_needed")
	}
	account := fmt.Sprintf(`"Principal":{"AWS":"arn:aws:iam::%s:root"}`, w.aws.ID)
	policy := `{"Version":"2012-10-17","Statement":[{"Effect":"Allow",` + account + `,"Action":"kms:*","Resource":"*"}]}`
	open := *must(owner.KMS.CreateKey(t.Context(), &kms.CreateKeyInput{Policy: &policy}))(t).KeyMetadata.Arn
	contains(t, remedyFor(newKey(t, owner)), account, "aws kms create-grant")
	contains(t, remedyFor(open), account, "aws kms create-grant", "--key-id "+open, "AWSServiceRoleForAutoScaling --operations")
	own := remedyFor(newKey(t, w.aws))
	contains(t, own, `AWSServiceRoleForAutoScaling"}`)
	lacks(t, own, "create-grant")
}
