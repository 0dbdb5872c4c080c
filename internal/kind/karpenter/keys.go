package karpenter

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

func (d *design) checkQueueKey(ctx context.Context) ([]plan.Finding, error) {
	id := d.spec.QueueKey
	if id == "" || !d.spec.EnableSpotTermination {
		return nil, nil
	}
	unusable := func(why, remedy string) ([]plan.Finding, error) {
		return []plan.Finding{plan.Blocker("queue_key_unusable", id, "EventBridge could not send to the queue: %s.", why).WithRemedy("%s", remedy)}, nil
	}
	const useAnother = "Give a customer key, or leave queue_kms_master_key_id out to use SQS's own encryption."
	if strings.Contains(id, "alias/aws/") {
		return unusable("an AWS managed key cannot be opened to it", useAnother)
	}
	if strings.Contains(id, ":key/") {
		d.facts.queueKeyARN = id // Known even if the key cannot be read.
	}
	key, fault, err := kit.DescribeKey(ctx, d.Input, id)
	switch {
	case cloud.IsDenied(err) && d.facts.queueKeyARN == "":
		return unusable("Fitout may not look up the key's ARN, which the controller's policy needs", "Give the key's ARN, or allow Fitout kms:DescribeKey.")
	case err != nil:
		return nil, err
	case fault != "":
		return unusable("the key "+fault, useAnother)
	case key.KeyManager == kmstypes.KeyManagerTypeAws:
		return unusable("an AWS managed key cannot be opened to it", useAnother)
	}
	d.facts.queueKeyARN = aws.ToString(key.Arn)

	needed := policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"Service": {eventBridge}},
		Action: policydoc.Values{"kms:GenerateDataKey", "kms:Decrypt"}, Resource: policydoc.Values{"*"},
	}
	policy, readable, err := kit.KeyPolicy(ctx, d.Input, d.facts.queueKeyARN)
	skipped := func(why string) plan.Finding {
		return plan.Skipped(id, "that EventBridge may use the key", why).WithRemedy("%s", kit.AskKeyOwner(needed))
	}
	switch policy = policy.Via("sqs", d.AWS.Region); {
	case err != nil:
		return nil, err
	case !readable:
		return []plan.Finding{skipped("it cannot read the key's policy")}, nil
	case !kit.AdmitsAll(policy, eventBridge, needed.Action):
		return unusable("the key's policy does not let it use the key", kit.AskKeyOwner(needed))
	}
	findings := d.checkControllerAdmitted(id, policy, policydoc.Values{"kms:Decrypt"})
	if !kit.AdmitsAll(policy.WithoutConditionalWildcards(), eventBridge, needed.Action) {
		findings = append(findings, skipped("the key's policy does not name it, and admits everyone only under conditions"))
	}
	return findings, nil
}

// checkDefaultVolumeKey catches nodes that would die at launch because of the account's default key. Karpenter encrypts
// their volumes whether or not the account does so by default.
func (d *design) checkDefaultVolumeKey(ctx context.Context) ([]plan.Finding, error) {
	if !d.spec.CreateRole {
		return nil, nil
	}
	setting, err := d.AWS.EC2.GetEbsDefaultKmsKeyId(ctx, &ec2sdk.GetEbsDefaultKmsKeyIdInput{})
	if err != nil {
		return nil, err
	}
	id := aws.ToString(setting.KmsKeyId)
	if strings.Contains(id, "alias/aws/") {
		return nil, nil
	}
	key, _, err := kit.DescribeKey(ctx, d.Input, id)
	if err != nil && !cloud.IsDenied(err) {
		return nil, err
	}
	if key != nil {
		id = aws.ToString(key.Arn)
	}
	if key != nil && key.KeyManager == kmstypes.KeyManagerTypeAws || slices.Contains(d.spec.VolumeKeyARNs, id) {
		return nil, nil
	}
	return []plan.Finding{
		plan.Warning("ebs_key_not_granted", id, "The nodes' volumes are encrypted with the account's default key for EBS, the customer key %s. Unless the controller may use it, nodes are terminated as they launch.", id).
			WithRemedy("Add the key to kms_key_arns, which grants %s through EC2.", strings.Join(kit.VolumeKeyActions, ", ")),
	}, nil
}

func (d *design) checkVolumeKeys(ctx context.Context) ([]plan.Finding, error) {
	if !d.spec.CreateRole {
		return nil, nil
	}
	var findings []plan.Finding
	for _, arn := range sets.List(sets.New(d.spec.VolumeKeyARNs...)) {
		policy, readable, err := kit.KeyPolicy(ctx, d.Input, arn)
		if err != nil && !cloud.IsAbsent(err) {
			return nil, err
		}
		if !readable && err == nil {
			findings = append(findings,
				plan.Warning("key_policy_needed", arn, "Fitout cannot read the policy of the key %s, which must also let the controller in.", arn).
					WithRemedy("%s", kit.AskKeyOwner(d.controllerKeyStatement(kit.VolumeKeyActions))))
			continue
		}
		_, fault, err := kit.DescribeKey(ctx, d.Input, arn)
		if err != nil {
			return findings, err
		}
		if fault != "" {
			findings = append(findings, plan.Blocker("ebs_key_unusable", arn, "The key %s %s.", arn, fault).WithRemedy("Correct kms_key_arns, or enable the key."))
			continue
		}
		findings = append(findings, d.checkControllerAdmitted(arn, policy, kit.VolumeKeyActions)...)
	}
	return findings, nil
}

// checkControllerAdmitted passes a key policy that names the controller role, or leaves the decision to IAM.
func (d *design) checkControllerAdmitted(key string, policy policydoc.Document, actions policydoc.Values) []plan.Finding {
	if !d.spec.CreateRole || kit.AdmitsAll(policy, d.AWS.Account, actions) || kit.AdmitsAll(policy, d.controllerRole().ARN(), actions) {
		return nil
	}
	return []plan.Finding{
		plan.Warning("key_policy_needed", key, "The policy of the key %s does not let the controller in, so the role's own permissions are not enough.", key).
			WithRemedy("%s", kit.AskKeyOwner(d.controllerKeyStatement(actions))),
	}
}

func (d *design) controllerKeyStatement(actions policydoc.Values) policydoc.Statement {
	return policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"AWS": {d.controllerRole().ARN()}}, Action: actions, Resource: policydoc.Values{"*"},
	}
}
