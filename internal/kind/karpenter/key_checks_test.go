package karpenter

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
)

const keyARN = "arn:aws:kms:us-west-2:" + account + ":key/1"

// keyWith is a customer key whose policy has these statements.
func keyWith(statements ...policydoc.Statement) kmsKey {
	return kmsKey{arn: keyARN, policy: new(policydoc.New(statements...))}
}

func allowKMS(principalType, principal string) policydoc.Statement {
	return policydoc.Statement{Effect: policydoc.Allow, Principal: policydoc.Principals{principalType: {principal}}, Action: policydoc.Values{"kms:*"}}
}

var (
	forAccount     = allowKMS("AWS", account)
	forEventBridge = allowKMS("Service", eventBridge)
)

func TestQueueKey(t *testing.T) {
	const byARN, byAlias = `{queue_kms_master_key_id: "` + keyARN + `"}`, `{queue_kms_master_key_id: alias/queue}`
	found := func(key kmsKey) func(*facts) { return func(f *facts) { f.keys.queue = key } }
	forEveryoneVia := func(service string) policydoc.Statement {
		statement := allowKMS("AWS", "*")
		statement.Condition.Add("StringEquals", "kms:ViaService", service+".us-west-2.amazonaws.com")
		return statement
	}
	runFindingCases(t, map[string]findingCase{
		"one for EventBridge": {scene: scene{spec: byAlias, facts: found(keyWith(forAccount, forEventBridge))}},
		"an alias of AWS's": {
			scene: scene{spec: `{queue_kms_master_key_id: alias/aws/sqs}`},
			want:  "blocker queue_key_unusable", says: []string{"AWS managed key"},
		},
		"a key of AWS's": {
			scene: scene{spec: byARN, facts: found(kmsKey{arn: keyARN, awsManaged: true})},
			want:  "blocker queue_key_unusable", says: []string{"AWS managed key"},
		},
		"a missing one": {
			scene: scene{spec: byAlias, facts: found(kmsKey{problem: "does not exist"})},
			want:  "blocker queue_key_unusable", says: []string{"does not exist"},
		},
		"one for the account alone": {
			scene: scene{spec: byARN, facts: found(keyWith(forAccount))},
			want:  "blocker queue_key_unusable", says: []string{`"Service":"events.amazonaws.com"`},
		},
		"one for EventBridge alone": {
			scene: scene{spec: byARN, facts: found(keyWith(forEventBridge))},
			want:  "warning key_policy_needed", says: []string{"kms:Decrypt"},
		},
		"one for everyone through EC2": {
			scene: scene{spec: byARN, facts: found(keyWith(forEveryoneVia("ec2")))},
			want:  "blocker queue_key_unusable",
		},
		"one for everyone through SQS": {
			scene: scene{spec: byARN, facts: found(keyWith(forEveryoneVia("sqs")))},
			want:  "warning check_skipped", says: []string{"EventBridge", "under conditions"},
		},
		"a policy that cannot be read": {
			scene: scene{spec: byARN, facts: found(kmsKey{arn: keyARN})},
			want:  "warning check_skipped",
		},
		"an alias that cannot be looked up": {
			scene: scene{spec: byAlias, facts: found(kmsKey{denied: true})},
			want:  "blocker queue_key_unusable", says: []string{"kms:DescribeKey"},
		},
		"an ARN that cannot be looked up": {scene: scene{spec: byARN, facts: found(kmsKey{denied: true})}},
	})
}

func TestTheControllerMayDecryptWithTheQueuesKey(t *testing.T) {
	for name, s := range map[string]scene{
		"by its alias":       {spec: `{queue_kms_master_key_id: alias/queue}`, facts: func(f *facts) { f.keys.queue = keyWith() }},
		"by its ARN, unread": {spec: `{queue_kms_master_key_id: "` + keyARN + `"}`, facts: func(f *facts) { f.keys.queue.denied = true }},
	} {
		t.Run(name, func(t *testing.T) {
			kt.WantText(t, policydoc.New(controllerStatements(s.inputs(t))...).JSON(), "UseQueueKey", keyARN)
		})
	}
}

func TestVolumeKeys(t *testing.T) {
	const listed = `{kms_key_arns: ["` + keyARN + `"]}`
	byDefault := func(key kmsKey) func(*facts) { return func(f *facts) { f.keys.defaultVolume = key } }
	found := func(key kmsKey) func(*facts) { return func(f *facts) { f.keys.volumes = []kmsKey{key} } }
	runFindingCases(t, map[string]findingCase{
		"a default key of AWS's": {scene: scene{facts: byDefault(kmsKey{arn: keyARN, awsManaged: true})}},
		"a default customer key": {
			scene: scene{facts: byDefault(kmsKey{arn: keyARN})},
			want:  "warning ebs_key_not_granted", says: []string{keyARN, "kms_key_arns"},
		},
		"a default key that is listed": {scene: scene{spec: listed, facts: byDefault(kmsKey{arn: keyARN})}},
		"one that leaves it to IAM":    {scene: scene{spec: listed, facts: found(keyWith(forAccount))}},
		"one that does not": {
			scene: scene{spec: listed, facts: found(keyWith())},
			want:  "warning key_policy_needed", says: []string{"role/KarpenterController-"},
		},
		"one that cannot be read": {
			scene: scene{spec: listed, facts: found(kmsKey{arn: keyARN})},
			want:  "warning key_policy_needed", says: []string{"cannot read", "kms:CreateGrant"},
		},
		"a disabled one": {
			scene: scene{spec: listed, facts: found(kmsKey{arn: keyARN, problem: "is disabled", policy: &policydoc.Document{}})},
			want:  "blocker ebs_key_unusable",
		},
	})
}
