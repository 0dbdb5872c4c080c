package eks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// AddonType is the type in an Addon's key.
const AddonType = "eks.addon"

const addonTimeout = 20 * time.Minute

// Addon is an add-on that something else needs, in whatever version is installed. It is plan.Permanent.
type Addon struct {
	AWS  cloud.Target
	Name string
	// KubernetesVersion picks the default version to install.
	KubernetesVersion string
	// Tags are set at creation only.
	Tags tagset.Tags
	// WaitForHealth makes a run that installs the add-on wait while it is degraded. Without nodes it may stay so.
	WaitForHealth bool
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
	} else if live == nil {
		return a.installation(ctx, claim)
	}

	owner, state := plan.OwnerOf(live.Tags), describeState(live)
	seen := plan.Observation{Exists: true, Owner: owner, Wait: plan.Wait{Timeout: addonTimeout}}
	switch {
	case live.Status == types.AddonStatusActive:
	case isBusy(live):
		seen.Wait.Reason = state
	case needsReinstall(live) && owner != claim.Owner:
		seen.Foreign.Unfit = state
	case needsReinstall(live):
		seen, err = a.installation(ctx, claim)
		deleteFirst(&seen, a.AWS, live)
	default:
		if a.WaitForHealth && owner == claim.Owner {
			seen.Wait.Reason = state
		}
		seen.Findings = append(seen.Findings, unhealthy(a.Key(), live))
	}
	return seen, err
}

func unhealthy(key plan.Key, live *types.Addon) plan.Finding {
	return plan.Warning("addon_unhealthy", string(key), "The add-on is installed, but %s.", describeState(live)).
		WithRemedy("Look at its pods. What depends on it will not work until they run.")
}

func isBusy(live *types.Addon) bool {
	return live.Status == types.AddonStatusCreating || live.Status == types.AddonStatusUpdating
}

func (a Addon) installation(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	offer, err := OfferOf(ctx, a.AWS, a.Name, a.KubernetesVersion)
	if err != nil {
		return plan.Observation{}, err
	}
	version := offer.Default
	seen := plan.Observation{Want: plan.Fields{"version": version}, Wait: plan.Wait{Timeout: addonTimeout}}
	if version == "" {
		seen.Findings = append(seen.Findings,
			plan.Blocker("addon_unavailable", string(a.Key()), "EKS offers no %s add-on for Kubernetes %s in %s.", a.Name, a.KubernetesVersion, a.AWS.Region).
				WithRemedy("Install it by other means and turn its creation off in the spec, or do without it."))
	}
	seen.Writes = append(seen.Writes, cloud.Write("eks:CreateAddon", "", a.AWS.EKS.CreateAddon, &sdk.CreateAddonInput{
		ClusterName: &a.AWS.Cluster, AddonName: &a.Name, AddonVersion: &version, Tags: tagset.ForCreate(&seen, a.Tags, claim),
	}))
	return seen, nil
}

// needsReinstall tells whether an add-on is as good as not there, but must go before it can be installed again.
func needsReinstall(live *types.Addon) bool {
	return live.Status == types.AddonStatusCreateFailed || live.Status == types.AddonStatusDeleting || live.Status == types.AddonStatusDeleteFailed
}

// deleteFirst makes an installation start with the deletion of what an earlier one left.
func deleteFirst(seen *plan.Observation, target cloud.Target, live *types.Addon) {
	seen.Note = describeState(live)
	if live.Status == types.AddonStatusDeleting {
		seen.Wait.Reason, seen.Writes = seen.Note, nil
		return
	}
	seen.Failure.Reason = seen.Note
	// Preserving leaves what is in the cluster, which may be someone's own copy that the add-on clashed with.
	seen.Writes = []plan.Write{deleteAddon(target, aws.ToString(live.AddonName), true)}
}

func deleteAddon(target cloud.Target, name string, preserve bool) plan.Write {
	return cloud.Write("eks:DeleteAddon", "", target.EKS.DeleteAddon, &sdk.DeleteAddonInput{ClusterName: &target.Cluster, AddonName: &name, Preserve: preserve})
}

// ReadAddon returns nil for a missing add-on.
func ReadAddon(ctx context.Context, target cloud.Target, name string) (*types.Addon, error) {
	answer, err := target.EKS.DescribeAddon(ctx, &sdk.DescribeAddonInput{ClusterName: &target.Cluster, AddonName: &name})
	return unlessAbsent(answer, err, func(a *sdk.DescribeAddonOutput) *types.Addon { return a.Addon })
}

func describeState(live *types.Addon) string {
	state := fmt.Sprintf("%s is %s", aws.ToString(live.AddonName), live.Status)
	if live.Health == nil || len(live.Health.Issues) == 0 {
		return state
	}
	var issues []string
	for _, issue := range live.Health.Issues {
		issues = append(issues, fmt.Sprintf("%s: %s", issue.Code, aws.ToString(issue.Message)))
	}
	return fmt.Sprintf("%s (%s)", state, strings.Join(issues, "; "))
}

// AddonProblem is empty for an add-on that works, or that EKS is still working on. Failed tells that sending it again may fix it.
func AddonProblem(live *types.Addon) (problem string, failed bool) {
	if live.Status == types.AddonStatusActive || live.Status == types.AddonStatusDeleting || isBusy(live) {
		return "", false
	}
	return describeState(live), live.Status != types.AddonStatusDegraded
}
