package workloadidentity

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// keys are those that the preset uses, with the field that names them and what it does with them.
func (s spec) keys() (field string, arns, actions []string) {
	switch {
	case s.S3 != nil && s.S3.KeyARN != "":
		return "s3.kms_key_arn", []string{s.S3.KeyARN}, s.S3.keyActions()
	case s.EBS != nil:
		return "ebs_csi.kms_key_arns", sets.List(sets.New(s.EBS.KeyARNs...)), append(slices.Clone(volumeKeyActions), "kms:CreateGrant")
	}
	return "", nil, nil
}

// checkARNs finds what the role could never reach or be given.
func (d *design) checkARNs() {
	keyField, keys, _ := d.spec.keys()
	named := map[string][]string{"policies": d.spec.Policies, keyField: keys}
	for _, statement := range d.spec.Statements {
		named["statements"] = append(named["statements"], slices.Concat(statement.Resources, statement.NotResources)...)
	}
	for field, arns := range named {
		for _, text := range arns {
			if given, err := arn.Parse(text); err == nil { // The other is "*".
				d.checkARN(field, given)
			}
		}
	}
}

func (d *design) checkARN(field string, given arn.ARN) {
	elsewhere := func(part, has, needs string) { d.Report(kit.ARNElsewhere(field, given, part, has, needs)) }
	isCustomerPolicy := field == "policies" && given.AccountID != "aws"
	switch {
	case !policydoc.Matches(given.Partition, d.AWS.Partition):
		elsewhere("partition", given.Partition, d.AWS.Partition)
	case field == "ebs_csi.kms_key_arns" && given.Region != d.AWS.Region:
		elsewhere("region", given.Region, d.AWS.Region)
	case isCustomerPolicy && given.AccountID != d.AWS.Account:
		elsewhere("account", given.AccountID, d.AWS.Account)
	case isCustomerPolicy && d.Owns(plan.NewKey(iam.PolicyType, strings.TrimPrefix(given.Resource, "policy/"))):
		d.Report(kit.OwnResourceNamed(field, given))
	}
}

// checkStatements finds what cannot take effect in the chosen mode.
func (d *design) checkStatements(preset []policydoc.Statement) {
	users := kit.RoleUsers{ByPodIdentity: d.mode == podIdentity, ByIRSA: d.mode == irsa, Tags: tagset.Merge(d.role.Tags)}
	if d.mode == irsa || !d.spec.TrustAny {
		users.Namespace, users.ServiceAccount = d.spec.Namespace, d.spec.ServiceAccount
	}
	for _, tag := range d.liveRole.Tags { // Those that others have added stay.
		users.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	d.Report(kit.CheckStatementEffects(d.Input, "statements", d.spec.Statements, users)...)
	if kit.DeniesAll(d.Input, preset, d.spec.Statements, users) {
		d.Report(plan.Warning("statement_no_effect", "preset", "The preset %s never takes effect, since the spec's own Deny covers all that it allows.", d.spec.Preset).
			WithRemedy("Narrow the Deny, or leave the preset out."))
	}
}

// checkPermissions finds where the role would give too little, or give it to too many.
func (d *design) checkPermissions(ctx context.Context) error {
	if len(d.role.Policies) == 0 {
		d.Report(plan.Warning("no_permissions", d.spec.subject(), "The role has no policy, and pods that get it no longer use their node's.").
			WithRemedy("Give a preset, policies or statements, unless resource policies grant all that the pods need."))
	}
	if d.spec.ServiceAccount == "default" {
		d.Report(plan.Warning("default_service_account", d.spec.subject(), "Every pod in %s that names no service account gets this role.", d.spec.Namespace).
			WithRemedy("Give the workload a service account of its own."))
	}
	switch d.spec.Preset {
	case presetS3:
		d.Report(plan.Info("buckets_unchecked", "s3.buckets", "Fitout does not look at the buckets. One in another account must also allow %s in its policy.", d.role.ARN()))
	case presetEBS:
		d.Report(plan.Info("tagged_volumes_only", "preset", "The driver may use only the volumes and snapshots that Kubernetes made.").
			WithRemedy("Tag any that were made by hand with ebs.csi.aws.com/cluster=true."))
	}

	field, keys, actions := d.spec.keys()
	checks := make([]kit.Check, len(keys))
	for i, key := range keys {
		checks[i] = kit.Check{About: "the key " + key, Run: func(ctx context.Context) ([]plan.Finding, error) { return d.checkKey(ctx, field, key, actions) }}
	}
	d.CheckAgentPermission(d.mode == podIdentity)
	findings, err := kit.RunChecks(ctx, checks...)
	d.Report(findings...)
	return err
}

func (d *design) checkKey(ctx context.Context, field, key string, actions []string) ([]plan.Finding, error) {
	askOwner := func(message string) []plan.Finding {
		needed := allow("", actions, []string{"*"})
		needed.Principal = policydoc.Principals{"AWS": {d.role.ARN()}}
		return []plan.Finding{plan.Warning("key_policy_needed", key, message, key).
			WithRemedy("Fitout never edits a key. Once the role exists, ask the key's owner to have this statement in its policy: %s", needed.JSON())}
	}
	if place, _ := cloud.PlaceOf(key); place != d.AWS.Place {
		return askOwner("The key %s is in another account or region, so Fitout has not read its policy, which must also let the role in."), nil
	}
	described, fault, err := kit.DescribeKey(ctx, d.Input, key)
	switch {
	case err != nil:
		return nil, err
	case fault != "":
		return []plan.Finding{plan.Blocker("key_unusable", key, "The key %s %s.", key, fault).WithRemedy("Correct %s, or enable the key.", field)}, nil
	case described.KeyManager == kmstypes.KeyManagerTypeAws:
		return nil, nil // It admits the whole account, through its service.
	}
	policy, readable, err := kit.KeyPolicy(ctx, d.Input, key)
	if err != nil {
		return nil, err
	} else if !readable {
		return askOwner("Fitout may not read the policy of the key %s, which must also let the role in."), nil
	}
	if slices.ContainsFunc(actions, func(action string) bool {
		return !policy.Admits(d.AWS.Account, action) && !policy.Admits(d.role.ARN(), action)
	}) {
		return askOwner("The policy of the key %s does not let the role in, so the role's own permissions are not enough."), nil
	}
	return nil, nil
}
