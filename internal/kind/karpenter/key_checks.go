package karpenter

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

func isAWSAlias(keyID string) bool { return strings.Contains(keyID, "alias/aws/") }

func isKeyARN(keyID string) bool { return strings.Contains(keyID, ":key/") }

func (k kmsKey) isUsableCustomerKey() bool { return k.arn != "" && k.problem == "" && !k.awsManaged }

// queueKeyARN is the key that the controller needs to read the queue, if any.
func queueKeyARN(p params, f facts) string {
	switch id := p.spec.queueKey(); {
	case f.keys.queue.isUsableCustomerKey():
		return f.keys.queue.arn
	case isKeyARN(id): // It is known even if the key cannot be read.
		return id
	}
	return ""
}

func checkKeys(p params, f facts) []plan.Finding {
	findings := slices.Concat(checkQueueKey(p, f), checkDefaultVolumeKey(p, f.keys.defaultVolume))
	for _, key := range f.keys.volumes {
		findings = append(findings, checkVolumeKey(p, f.paths, key)...)
	}
	return findings
}

// checkQueueKey checks that EventBridge could send to the encrypted queue, and the controller read from it.
func checkQueueKey(p params, f facts) []plan.Finding {
	const useAnother = "Give a customer key, or leave queue_kms_master_key_id out to use SQS's own encryption."
	id, key := p.spec.queueKey(), f.keys.queue
	needed := policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"Service": {eventBridge}},
		Action: policydoc.Values{"kms:GenerateDataKey", "kms:Decrypt"}, Resource: policydoc.Values{"*"},
	}
	unusable := func(why, remedy string) []plan.Finding {
		return []plan.Finding{plan.Blocker("queue_key_unusable", id, "EventBridge could not send to the queue: %s.", why).WithRemedy("%s", remedy)}
	}
	skipped := func(why string) plan.Finding {
		return plan.Skipped(id, "that EventBridge may use the key", why).WithRemedy("%s", kit.AskKeyOwner(needed))
	}
	switch {
	case id == "", key.denied && isKeyARN(id): // The denial is among the skipped checks.
		return nil
	case key.denied:
		return unusable("Fitout may not look up the key's ARN, which the controller's policy needs", "Give the key's ARN, or allow Fitout kms:DescribeKey.")
	case key.problem != "":
		return unusable("the key "+key.problem, useAnother)
	case key.awsManaged || isAWSAlias(id):
		return unusable("it cannot be given access to an AWS managed key", useAnother)
	case key.policy == nil:
		return []plan.Finding{skipped("it cannot read the key's policy")}
	}

	policy := key.policy.ViaService("sqs", p.in.AWS.Region)
	if !kit.AdmitsAll(policy, eventBridge, needed.Action) {
		return unusable("the key's policy does not let it use the key", kit.AskKeyOwner(needed))
	}
	findings := checkKeyAllowsController(p, f.paths, id, policy, policydoc.Values{"kms:Decrypt"})
	if !kit.AdmitsAll(policy.WithoutConditionalWildcards(), eventBridge, needed.Action) {
		findings = append(findings, skipped("the key's policy does not name it, and admits everyone only under conditions"))
	}
	return findings
}

// checkDefaultVolumeKey catches nodes that would be terminated at launch because of the account's default key. Karpenter encrypts
// their volumes whether or not the account does so by default.
func checkDefaultVolumeKey(p params, key kmsKey) []plan.Finding {
	if key.arn == "" || key.awsManaged || slices.Contains(p.spec.VolumeKeyARNs, key.arn) {
		return nil
	}
	return []plan.Finding{
		plan.Warning("ebs_key_not_granted", key.arn, "The nodes' volumes are encrypted with the account's default key for EBS, the customer key %s. "+
			"Unless the controller may use it, nodes are terminated as they launch.", key.arn).
			WithRemedy("Add the key to kms_key_arns, which grants %s through EC2.", strings.Join(kit.VolumeKeyActions, ", ")),
	}
}

func checkVolumeKey(p params, paths kit.IAMPaths, key kmsKey) []plan.Finding {
	switch {
	case key.policy == nil:
		return []plan.Finding{
			plan.Warning("key_policy_needed", key.arn, "Fitout cannot read the policy of the key %s, which must also allow the controller.", key.arn).
				WithRemedy("%s", askToAllow(p.controllerRole(paths).ARN(), kit.VolumeKeyActions)),
		}
	case key.problem != "":
		return []plan.Finding{
			plan.Blocker("ebs_key_unusable", key.arn, "The key %s %s.", key.arn, key.problem).WithRemedy("Correct kms_key_arns, or enable the key."),
		}
	}
	return checkKeyAllowsController(p, paths, key.arn, *key.policy, kit.VolumeKeyActions)
}

// checkKeyAllowsController passes a key policy that names the controller role, or leaves the decision to IAM.
func checkKeyAllowsController(p params, paths kit.IAMPaths, keyID string, policy policydoc.Document, actions policydoc.Values) []plan.Finding {
	role := p.controllerRole(paths).ARN()
	if !p.spec.CreateRole || kit.AdmitsAll(policy, p.in.AWS.Account, actions) || kit.AdmitsAll(policy, role, actions) {
		return nil
	}
	return []plan.Finding{
		plan.Warning("key_policy_needed", keyID,
			"The policy of the key %s does not allow the controller, so the role's own permissions are not enough.", keyID).
			WithRemedy("%s", askToAllow(role, actions)),
	}
}

// askToAllow is the remedy for a key policy that lacks a role.
func askToAllow(roleARN string, actions policydoc.Values) string {
	return kit.AskKeyOwner(policydoc.Statement{
		Effect: policydoc.Allow, Principal: policydoc.Principals{"AWS": {roleARN}}, Action: actions, Resource: policydoc.Values{"*"},
	})
}
