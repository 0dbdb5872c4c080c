package eks

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// EKS takes `preserve` only in the call that deletes, when there is no spec any more. So the add-on carries it.
const preserveTag = plan.TagPrefix + "preserve"

// OwnAddon is an add-on that a request is for, in one version and configuration. Its key is an Addon's.
// Its Pod Identity associations are not compared: they are for service accounts of collectors that are not Fitout's, and a spec could not keep them.
// Its namespace cannot change, and EKS watches its objects.
type OwnAddon struct {
	AWS     cloud.Target
	Name    string
	Version string
	// Values are plain JSON data.
	Values           map[string]any
	RoleARN          string
	ResolveConflicts string
	// Preserve leaves the add-on's software running when it is deleted.
	Preserve bool
	Tags     tagset.Tags
	// Grace is how long it may be degraded, as it is while its pods wait for a node.
	Grace time.Duration
}

// Key implements plan.Resource.
func (a OwnAddon) Key() plan.Key { return plan.NewKey(AddonType, a.Name) }

// IsPreserved tells whether an add-on's software will outlive it.
func IsPreserved(live *types.Addon) bool { return live.Tags[preserveTag] == "true" }

// Effects implements plan.EffectDeclarer.
func (OwnAddon) Effects(plan.Step) plan.Effects { return plan.Effects{plan.ReconfiguresController} }

// Observe implements plan.Resource.
func (a OwnAddon) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := ReadAddon(ctx, a.AWS, a.Name)
	if err != nil {
		return plan.Observation{}, err
	}
	adopts := live != nil && claim.Adopts(plan.OwnerOf(live.Tags))
	if live != nil && plan.OwnerOf(live.Tags) != claim.Owner && !adopts {
		return plan.Observation{Exists: true, Owner: plan.OwnerOf(live.Tags), Foreign: plan.Foreign{Blocker: new(a.nameTaken(live, claim))}}, nil
	}
	if err := a.correctStaleFailure(ctx, live); err != nil {
		return plan.Observation{}, err
	}
	values := canonicalValues(a.Values)
	seen := plan.Observation{Want: addonFields(a.Version, values, a.RoleARN), Wait: plan.Wait{Timeout: max(addonTimeout, a.Grace)}}
	tags := tagset.Merge(a.Tags, tagset.Tags{preserveTag: strconv.FormatBool(a.Preserve)})
	pods := "pods of the add-on " + a.Name + " on " + a.AWS.Cluster

	if live == nil || needsReinstall(live) {
		seen.Access.Read = roleChangeAccess(a.AWS, pods, "", a.RoleARN)
		seen.Writes = []plan.Write{cloud.Write("eks:CreateAddon", "", a.AWS.EKS.CreateAddon, &sdk.CreateAddonInput{
			ClusterName: &a.AWS.Cluster, AddonName: &a.Name, AddonVersion: &a.Version, ConfigurationValues: lo.EmptyableToPtr(values),
			ServiceAccountRoleArn: lo.EmptyableToPtr(a.RoleARN), ResolveConflicts: types.ResolveConflicts(a.ResolveConflicts),
			Tags: tagset.ForCreate(&seen, tags, claim),
		})}
		if live != nil {
			deleteFirst(&seen, a.AWS, live)
		}
		return seen, a.prepareToSend(ctx, &seen)
	}

	seen.Exists, seen.Have, seen.Values = true, liveAddonFields(live), plan.Fields{ARN: aws.ToString(live.AddonArn)}
	if live.Status == types.AddonStatusUpdateFailed || len(plan.Diff(seen.Have, seen.Want)) > 0 {
		seen.Writes, seen.Access.Read = []plan.Write{a.update(seen.Have, values)}, roleChangeAccess(a.AWS, pods, seen.Have[roleField], a.RoleARN)
		if err := a.prepareToSend(ctx, &seen); err != nil {
			return plan.Observation{}, err
		}
	}
	if adopts {
		seen.Findings, seen.Access.Read = append(seen.Findings, a.checkAdoption(live)...), roleChangeAccess(a.AWS, pods, seen.Have[roleField], a.RoleARN)
	}
	compareTags(&seen, a.AWS.EKS, live.AddonArn, live.Tags, tags, claim)
	switch {
	case isBusy(live):
		seen.Wait.Reason, seen.Writes = describeState(live), nil
	case live.Status == types.AddonStatusUpdateFailed:
		seen.Failure.Reason, seen.Note = describeState(live), describeState(live)
	case live.Status != types.AddonStatusActive:
		seen.Wait.Reason, seen.Wait.Timeout, seen.Findings = describeState(live), a.Grace, append(seen.Findings, unhealthy(a.Key(), live))
	}
	return seen, nil
}

// correctStaleFailure goes by the add-on's newest update, since DescribeAddon can still report the failure before it.
func (a OwnAddon) correctStaleFailure(ctx context.Context, live *types.Addon) error {
	if live == nil || live.Status != types.AddonStatusUpdateFailed {
		return nil
	}
	ids, err := cloud.All(ctx, sdk.NewListUpdatesPaginator(a.AWS.EKS, &sdk.ListUpdatesInput{Name: &a.AWS.Cluster, AddonName: &a.Name}),
		func(page *sdk.ListUpdatesOutput) []string { return page.UpdateIds })
	if len(ids) == 0 {
		return err
	}
	updates := make([]*types.Update, len(ids))
	if err := cloud.Each(ids, func(i int, id string) error {
		answer, err := a.AWS.EKS.DescribeUpdate(ctx, &sdk.DescribeUpdateInput{Name: &a.AWS.Cluster, AddonName: &a.Name, UpdateId: &id})
		if err == nil {
			updates[i] = answer.Update
		}
		return err
	}); err != nil {
		return err
	}
	newest := slices.MaxFunc(updates, func(a, b *types.Update) int { return aws.ToTime(a.CreatedAt).Compare(aws.ToTime(b.CreatedAt)) })
	// A failure that outlasts a successful update is no lag, and wants another.
	justSucceeded := newest.Status == types.UpdateStatusSuccessful && time.Since(aws.ToTime(newest.CreatedAt)) < addonTimeout
	if newest.Status == types.UpdateStatusInProgress || justSucceeded {
		live.Status, live.Health = types.AddonStatusUpdating, nil
	}
	return nil
}

func (a OwnAddon) nameTaken(live *types.Addon, claim plan.Claim) plan.Finding {
	remedy := "Leave the add-on out of the spec to use it as it is, or have its owner release or delete it."
	if plan.OwnerOf(live.Tags).IsAdoptableBy(claim.Owner) {
		remedy = "Set `adopt: true` on the request to take it over, or leave the add-on out of the spec to use it as it is."
	}
	return plan.Blocker("name_taken", string(a.Key()),
		"The add-on %s is already installed, in %s, and is not this enablement's.", a.Name, aws.ToString(live.AddonVersion)).
		WithRemedy("%s", remedy)
}

// checkAdoption finds the values and the role that the add-on's pods would no longer have.
func (a OwnAddon) checkAdoption(live *types.Addon) []plan.Finding {
	var values map[string]any
	_ = yaml.Unmarshal([]byte(aws.ToString(live.ConfigurationValues)), &values) // EKS has checked them.
	findings := plan.WouldLose(a.Key(), chartvalues.Dropped(values, a.Values), "Put them into addon_config.configuration_values.")
	if role := aws.ToString(live.ServiceAccountRoleArn); role != "" && role != a.RoleARN {
		findings = append(findings, plan.WouldLose(a.Key(), []string{"its role " + role}, "Give it in addon_config.service_account_role_arn.")...)
	}
	return findings
}

// update sends every setting. One that is left out of the call would keep its old value.
func (a OwnAddon) update(have plan.Fields, values string) plan.Write {
	input := &sdk.UpdateAddonInput{
		ClusterName: &a.AWS.Cluster, AddonName: &a.Name, AddonVersion: &a.Version,
		ConfigurationValues: new(cmp.Or(values, "{}")), ResolveConflicts: types.ResolveConflicts(a.ResolveConflicts),
	}
	if a.RoleARN != "" || have[roleField] != "" {
		input.ServiceAccountRoleArn = &a.RoleARN
	}
	return cloud.Write("eks:UpdateAddon", "", a.AWS.EKS.UpdateAddon, input)
}

// prepareToSend shows the setting that only the call has, and checks the values against the version's schema.
func (a OwnAddon) prepareToSend(ctx context.Context, seen *plan.Observation) error {
	seen.Want["resolve_conflicts"] = a.ResolveConflicts
	if len(a.Values) == 0 {
		return nil
	}
	answer, err := a.AWS.EKS.DescribeAddonConfiguration(ctx, &sdk.DescribeAddonConfigurationInput{AddonName: &a.Name, AddonVersion: &a.Version})
	if err != nil {
		return err
	}
	problems, err := input.ValidateAgainst([]byte(aws.ToString(answer.ConfigurationSchema)), a.Values)
	if err != nil {
		seen.Findings = append(seen.Findings, plan.Skipped(string(a.Key()), "the values against the add-on's schema", err.Error()).
			WithRemedy("Check them against the add-on's documentation."))
	}
	for _, problem := range problems {
		seen.Findings = append(seen.Findings, chartvalues.Invalid(a.Key(), a.Name+" "+a.Version, problem.Pointer, problem.Detail))
	}
	return nil
}

// ObserveRemoval implements plan.Removable.
func (a OwnAddon) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := ReadAddon(ctx, a.AWS, a.Name)
	if live == nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{Exists: true, Owner: plan.OwnerOf(live.Tags), Have: liveAddonFields(live), Wait: plan.Wait{Timeout: addonTimeout}}
	seen.Have["preserve"] = strconv.FormatBool(IsPreserved(live))
	if live.Status == types.AddonStatusDeleting {
		seen.Wait.Reason = describeState(live)
		return seen, nil
	}
	// Preserving is the only way out of a deletion that has failed.
	stuck := live.Status == types.AddonStatusDeleteFailed
	if stuck {
		seen.Failure.Reason = describeState(live) + ". A retry deletes the add-on and leaves its objects in the cluster"
	}
	seen.Writes = []plan.Write{deleteAddon(a.AWS, a.Name, stuck || IsPreserved(live))}
	return seen, nil
}

// ValuesField is the field that has an add-on's configuration values.
const ValuesField = "configuration_values"

const roleField = "service_account_role"

func addonFields(version, values, roleARN string) plan.Fields {
	fields := plan.Fields{"version": version}
	fields.SetIfAny(ValuesField, values)
	fields.SetIfAny(roleField, roleARN)
	return fields
}

// liveAddonFields reads values in YAML too, which EKS gives back as they were sent.
func liveAddonFields(live *types.Addon) plan.Fields {
	text := aws.ToString(live.ConfigurationValues)
	var values map[string]any
	if yaml.Unmarshal([]byte(text), &values) == nil {
		text = canonicalValues(values)
	}
	return addonFields(aws.ToString(live.AddonVersion), text, aws.ToString(live.ServiceAccountRoleArn))
}

func canonicalValues(values map[string]any) string {
	if len(values) == 0 {
		return ""
	}
	text, _ := json.Marshal(values) // They were decoded from JSON.
	return string(text)
}
