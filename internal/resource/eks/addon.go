package eks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// AddonType is the type in an Addon's key.
const AddonType = "eks.addon"

// AddonTimeout is how long EKS may work on an add-on.
const AddonTimeout = 20 * time.Minute

// Addon is an EKS add-on, in one version and configuration. Its namespace cannot change.
//
// With a KubernetesVersion in place of settings it is a prerequisite, which is plan.Permanent: whatever is installed will do.
type Addon struct {
	AWS  cloud.Target
	Name string
	AddonSettings
	// KubernetesVersion picks the default version, in which a prerequisite is installed.
	KubernetesVersion string
	ResolveConflicts  string
	// Preserve leaves the add-on's software running when it is deleted.
	Preserve bool
	// Tags of a prerequisite are set at creation only.
	Tags tagset.Tags
	// Grace is how long it may be degraded, as it is while its pods wait for a node. With none, that is only a warning.
	Grace time.Duration
	// Kept are the pointers of the values that were taken over, and that no spec has. See KeptValues.
	Kept []string
	// Change is the zero value for one call, which EKS alone judges.
	Change AddonChange
}

// AddonChange is how a run takes an add-on to its settings.
type AddonChange struct {
	Run plan.Run
	// From is the version that the plan found, if any. Via are those on the way, each of which has to work before the next.
	From string
	Via  []string
	// Replaces names the objects of a self-managed copy that it takes over, and Edits the fields in the cluster that it puts back.
	Replaces, Edits []string
	// Ready, if set, says what its pods wait for. EKS calls an update successful before they are.
	Ready func(context.Context) (waiting string, err error)
}

// Key implements plan.Resource.
func (a Addon) Key() plan.Key { return plan.NewKey(AddonType, a.Name) }

// Effects implements plan.EffectDeclarer.
func (Addon) Effects(plan.Step) plan.Effects { return plan.Effects{plan.ReconfiguresController} }

// Observe implements plan.Resource.
func (a Addon) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	live, err := ReadAddon(ctx, a.AWS, a.Name)
	if err != nil {
		return plan.Observation{}, err
	} else if a.KubernetesVersion != "" {
		return a.observePrerequisite(ctx, live, claim)
	}
	if live != nil && claim.MayAdopt && plan.OwnerOf(live.Tags) == claim.Owner.Shared() {
		// A prerequisite is no one enablement's, so one can take it over.
		live.Tags = tagset.Merge(live.Tags, plan.Owner{Installation: claim.Owner.Installation, Cluster: claim.Owner.Cluster}.Tags())
	}
	if live != nil && plan.OwnerOf(live.Tags) != claim.Owner && !claim.Adopts(plan.OwnerOf(live.Tags)) {
		return plan.Observation{Exists: true, Owner: plan.OwnerOf(live.Tags), Foreign: plan.Foreign{Blocker: new(a.nameTaken(live, claim))}}, nil
	}

	a.Tags = tagset.Merge(a.Tags, tagset.Tags{preserveTag: strconv.FormatBool(a.Preserve)})
	observe := a.observeInstalled
	if live == nil || isGoing(live) {
		observe = a.observeMissing
	}
	seen, err := observe(ctx, live, claim)
	if err != nil {
		return plan.Observation{}, err
	}
	for _, pointer := range a.Kept {
		seen.Have[keptField+pointer], seen.Want[keptField+pointer] = "true", "true"
	}
	return seen, nil
}

func (a Addon) observePrerequisite(ctx context.Context, live *types.Addon, claim plan.Claim) (plan.Observation, error) {
	if live == nil || isGoing(live) && plan.OwnerOf(live.Tags) == claim.Owner {
		offer, err := OfferOf(ctx, a.AWS, a.Name, a.KubernetesVersion)
		if err != nil {
			return plan.Observation{}, err
		}
		a.Version = offer.DefaultOrLatest()
		seen, err := a.observeMissing(ctx, live, claim)
		if a.Version == "" {
			seen.Findings = append(seen.Findings, NotOffered(string(a.Key()), a.AWS, a.Name, a.KubernetesVersion).
				WithRemedy("Install it by other means and turn its creation off in the spec, or do without it."))
		}
		return seen, err
	}

	seen := plan.Observation{Exists: true, Owner: plan.OwnerOf(live.Tags), Wait: plan.Wait{Timeout: AddonTimeout}}
	isOurs, neverWorked := seen.Owner == claim.Owner, live.Status == types.AddonStatusCreateFailed
	switch {
	case live.Status == types.AddonStatusActive:
	case isBusy(live):
		seen.Wait.Reason = describeState(live)
	case !isOurs && (neverWorked || isGoing(live)):
		seen.Foreign.Unfit = describeState(live)
	case isOurs && hasFailed(live) && (neverWorked || claim.Wrote(versionField)): // Its installation is not done.
		if _, err := a.followUpdate(ctx, live); err != nil || isBusy(live) {
			seen.Wait.Reason = describeState(live)
			return seen, err
		}
		seen.Want, seen.Note, seen.Failure.Reason = plan.Fields{versionField: aws.ToString(live.AddonVersion)}, describeState(live), describeState(live)
		seen.Writes = []plan.Write{cloud.Write("eks:UpdateAddon", "", a.AWS.EKS.UpdateAddon, &sdk.UpdateAddonInput{
			ClusterName: &a.AWS.Cluster, AddonName: &a.Name, AddonVersion: live.AddonVersion, ServiceAccountRoleArn: live.ServiceAccountRoleArn,
		})}
	default:
		if a.Grace > 0 && isOurs {
			seen.Wait.Reason = describeState(live)
		}
		seen.Findings = append(seen.Findings, unhealthy(a.Key(), live))
	}
	return seen, nil
}

// observeMissing is for an add-on that is not there, or whose deletion has to end before it can be installed again.
func (a Addon) observeMissing(ctx context.Context, live *types.Addon, claim plan.Claim) (plan.Observation, error) {
	seen := plan.Observation{Have: plan.Fields{}, Want: a.fields(), Wait: plan.Wait{Timeout: max(AddonTimeout, a.Grace)}}
	if len(a.Change.Replaces) > 0 {
		seen.Want["takes_over"], seen.Note = strings.Join(a.Change.Replaces, ", "), "it overwrites the self-managed copy with "+a.Version
	}
	seen.Access.Read = a.accessSince(AddonSettings{})
	next, err := a.prepareToSend(ctx, &seen, "", false)
	seen.Writes = []plan.Write{cloud.Write("eks:CreateAddon", "", a.AWS.EKS.CreateAddon, &sdk.CreateAddonInput{
		ClusterName: &a.AWS.Cluster, AddonName: &a.Name, AddonVersion: &next.Version, ConfigurationValues: lo.EmptyableToPtr(canonicalValues(next.Values)),
		ServiceAccountRoleArn: lo.EmptyableToPtr(a.RoleARN), PodIdentityAssociations: a.associationsUnless(nil),
		ResolveConflicts: types.ResolveConflicts(a.ResolveConflicts), Tags: tagset.ForCreate(&seen, a.Tags, claim),
	})}
	switch {
	case live == nil:
	case live.Status == types.AddonStatusDeleting:
		seen.Note, seen.Wait.Reason, seen.Writes = describeState(live), describeState(live), nil
	default: // Preserving is the only way out of a deletion that has failed.
		seen.Note, seen.Failure.Reason, seen.Writes = describeState(live), describeState(live), []plan.Write{a.deletion(true)}
	}
	return seen, err
}

// observeInstalled sends an add-on that has failed again, also one whose creation has. It is never deleted for that.
func (a Addon) observeInstalled(ctx context.Context, live *types.Addon, claim plan.Claim) (plan.Observation, error) {
	updateFailure, err := a.followUpdate(ctx, live)
	if err != nil {
		return plan.Observation{}, err
	}
	have, err := ReadAddonSettings(ctx, a.AWS, live, a.Associations != nil)
	if err != nil {
		return plan.Observation{}, err
	}
	seen := plan.Observation{
		Exists: true, Have: have.fields(), Want: a.fields(), Values: plan.Fields{ARN: aws.ToString(live.AddonArn)},
		Wait: plan.Wait{Timeout: max(AddonTimeout, a.Grace)},
	}
	isOnTheWay := a.hasBegun() && slices.Contains(a.Change.Via, have.Version)
	if isOnTheWay { // What is left to do shows as part of what was approved.
		seen.Have = a.fields()
		delete(seen.Have, versionField)
		seen.Have.SetIfAny(versionField, a.Change.From)
	}
	for _, edit := range a.Change.Edits {
		seen.Have[edit] = "set by hand"
	}

	sends := hasFailed(live) || !maps.Equal(seen.Have, seen.Want)
	if sends {
		next, err := a.prepareToSend(ctx, &seen, have.Version, hasFailed(live) && isOnTheWay)
		if err != nil {
			return plan.Observation{}, err
		}
		seen.Writes, seen.Access.Read, seen.Failure.Reason = []plan.Write{a.update(have, next)}, a.accessSince(have), updateFailure
		if len(a.Change.Edits) > 0 && have.Equal(a.AddonSettings) {
			seen.Failure = plan.Failure{Reason: "something keeps setting " + a.Change.Edits[0], Retries: len(a.Change.Via) + 2}
		}
	}
	if !sends || isOnTheWay {
		if err := a.awaitHealth(ctx, &seen, live, isOnTheWay); err != nil {
			return plan.Observation{}, err
		}
	}
	if claim.Adopts(plan.OwnerOf(live.Tags)) {
		seen.Findings, seen.Access.Read = append(seen.Findings, a.checkAdoption(have)...), a.accessSince(have)
	}
	compareTags(&seen, a.AWS.EKS, live.AddonArn, live.Tags, a.Tags, claim)

	switch {
	case isBusy(live):
		seen.Wait.Reason, seen.Writes, seen.Failure = describeState(live), nil, plan.Failure{}
	case hasFailed(live):
		seen.Failure, seen.Note = plan.Failure{Reason: describeState(live)}, describeState(live)
	case live.Status != types.AddonStatusActive:
		seen.Findings = append(seen.Findings, unhealthy(a.Key(), live))
	}
	if a.Change.Run != nil { // Each version has its own time: first EKS's, and then that of its pods.
		seen.Progress = &plan.Progress{Stage: have.Version + lo.Ternary(isBusy(live), " is being applied", " is starting")}
	}
	return seen, nil
}

func (a Addon) hasBegun() bool { return a.Change.Run != nil && a.Change.Run.Begun(a.Key()) }

// awaitHealth holds back the end of the step, or the next version, until the add-on works.
func (a Addon) awaitHealth(ctx context.Context, seen *plan.Observation, live *types.Addon, isOnTheWay bool) (err error) {
	if isBusy(live) || hasFailed(live) || a.Grace == 0 && !isOnTheWay {
		return nil
	}
	var waiting string
	if a.Change.Ready != nil {
		waiting, err = a.Change.Ready(ctx)
	}
	if waiting == "" && live.Status != types.AddonStatusActive {
		waiting = describeState(live)
	}
	if waiting != "" {
		seen.Wait, seen.Writes = plan.Wait{Reason: waiting, Timeout: a.Grace}, nil
	}
	return err
}

// prepareToSend shows what only the calls have, checks the values against the version's schema, and gives the settings of the next call.
// With again, that is of the version which the add-on has.
func (a Addon) prepareToSend(ctx context.Context, seen *plan.Observation, version string, again bool) (next AddonSettings, err error) {
	next = a.AddonSettings
	seen.Want.SetIfAny("resolve_conflicts", a.ResolveConflicts)
	if via := a.Change.Via; version != a.Version && len(via) > 0 {
		seen.Want["via"] = strings.Join(via, ", ")
		seen.Note = cmp.Or(seen.Note, "it goes to "+a.Version) + ", by way of " + seen.Want["via"]
		if ahead := via[slices.Index(via, version)+1:]; again {
			next.Version = version
		} else if len(ahead) > 0 {
			next.Version = ahead[0]
		}
	}
	if len(a.Values) == 0 {
		return next, nil
	}
	config, err := ReadAddonConfig(ctx, a.AWS, a.Name, a.Version)
	if err != nil {
		return next, err
	}
	seen.Findings = append(seen.Findings, config.Check(a.Key(), a.Name+" "+a.Version, a.Values)...)
	if next.Version != a.Version {
		config, err = ReadAddonConfig(ctx, a.AWS, a.Name, next.Version)
		next.Values = config.Accepted(a.Values)
	}
	return next, err
}

// update sends the role and all values. Left out, the values would stay as they are, and the role goes.
func (a Addon) update(have, next AddonSettings) plan.Write {
	target := lo.Ternary(next.Version == a.Version, "", next.Version)
	return cloud.Write("eks:UpdateAddon", target, a.AWS.EKS.UpdateAddon, &sdk.UpdateAddonInput{
		ClusterName: &a.AWS.Cluster, AddonName: &a.Name, AddonVersion: &next.Version, ConfigurationValues: new(cmp.Or(canonicalValues(next.Values), "{}")),
		ServiceAccountRoleArn: lo.EmptyableToPtr(a.RoleARN), PodIdentityAssociations: a.associationsUnless(have.Associations),
		ResolveConflicts: types.ResolveConflicts(a.ResolveConflicts),
	})
}

// accessSince is what changes for the roles of the add-on's pods.
func (a Addon) accessSince(have AddonSettings) func(context.Context) ([]plan.RoleAccess, error) {
	return func(ctx context.Context) ([]plan.RoleAccess, error) {
		pods := "pods of the add-on " + a.Name + " on " + a.AWS.Cluster
		access, err := roleChangeAccess(a.AWS, pods, have.RoleARN, a.RoleARN)(ctx)
		for _, account := range slices.Sorted(maps.Keys(lo.Assign(have.Associations, a.Associations))) {
			if err != nil {
				break
			}
			var more []plan.RoleAccess
			more, err = roleChangeAccess(a.AWS, pods+" with the service account "+account+", by Pod Identity", have.Associations[account], a.Associations[account])(ctx)
			access = append(access, more...)
		}
		return access, err
	}
}

func (a Addon) nameTaken(live *types.Addon, claim plan.Claim) plan.Finding {
	owner, remedy := plan.OwnerOf(live.Tags), "Use it as it is, without asking for it, or have its owner release or delete it."
	if owner.IsAdoptableBy(claim.Owner) {
		remedy = "Set `adopt: true` on the request to take it over, or use it as it is, without asking for it."
	}
	return plan.Blocker("name_taken", string(a.Key()),
		"The add-on %s is already installed, in %s, and is not this enablement's: it %s.", a.Name, aws.ToString(live.AddonVersion), owner.Describe(claim.Owner, true)).
		WithRemedy("%s", remedy)
}

// checkAdoption finds the values and the roles that the add-on's pods would no longer have.
func (a Addon) checkAdoption(have AddonSettings) []plan.Finding {
	findings := plan.WouldLose(a.Key(), chartvalues.Dropped(have.Values, a.Values), "Put them into the spec's configuration_values.")
	for _, role := range lo.Without(have.RoleARNs(), a.RoleARNs()...) {
		findings = append(findings, plan.WouldLose(a.Key(), []string{"its role " + role}, "Give that role in the spec.")...)
	}
	return findings
}
