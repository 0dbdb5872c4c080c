package eks

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
)

// Offer is the versions of an add-on that run on one version of Kubernetes. It is empty where EKS has none.
type Offer struct {
	// Versions has the newest first. The Default need not be that one.
	Versions []string
	Default  string
	// Details say what each version needs.
	Details   map[string]types.AddonVersionInfo
	Namespace string
	// Marketplace is set for an add-on that takes a subscription.
	Marketplace *types.MarketplaceInformation
}

// Latest is empty where there is no version.
func (o Offer) Latest() string { return lo.FirstOrEmpty(o.Versions) }

// DefaultOrLatest is the version to install where nobody has chosen one.
func (o Offer) DefaultOrLatest() string { return cmp.Or(o.Default, o.Latest()) }

// OfferOf asks EKS for an add-on's versions.
func OfferOf(ctx context.Context, target cloud.Target, name, kubernetesVersion string) (Offer, error) {
	addons, err := describeOffers(ctx, target, &sdk.DescribeAddonVersionsInput{AddonName: &name, KubernetesVersion: &kubernetesVersion})
	offer := Offer{Details: map[string]types.AddonVersionInfo{}}
	for _, addon := range addons {
		offer.Namespace, offer.Marketplace = aws.ToString(addon.DefaultNamespace), addon.MarketplaceInformation
		for _, version := range addon.AddonVersions {
			offer.Details[aws.ToString(version.AddonVersion)] = version
			if slices.ContainsFunc(version.Compatibilities, func(fit types.Compatibility) bool {
				return fit.DefaultVersion && aws.ToString(fit.ClusterVersion) == kubernetesVersion
			}) {
				offer.Default = aws.ToString(version.AddonVersion)
			}
		}
	}
	offer.Versions = lo.Keys(offer.Details)
	semver.Sort(offer.Versions)
	slices.Reverse(offer.Versions)
	return offer, err
}

// OfferedAddons names, in order, the add-ons that run on a version of Kubernetes.
func OfferedAddons(ctx context.Context, target cloud.Target, kubernetesVersion string) ([]string, error) {
	addons, err := describeOffers(ctx, target, &sdk.DescribeAddonVersionsInput{KubernetesVersion: &kubernetesVersion})
	names := lo.Map(addons, func(addon types.AddonInfo, _ int) string { return aws.ToString(addon.AddonName) })
	slices.Sort(names)
	return slices.Compact(names), err
}

func describeOffers(ctx context.Context, target cloud.Target, query *sdk.DescribeAddonVersionsInput) ([]types.AddonInfo, error) {
	return cloud.All(ctx, sdk.NewDescribeAddonVersionsPaginator(target.EKS, query),
		func(page *sdk.DescribeAddonVersionsOutput) []types.AddonInfo { return page.Addons })
}

// NotOffered is the blocker for an add-on that has no version for the cluster.
func NotOffered(object string, target cloud.Target, name, kubernetesVersion string) plan.Finding {
	return plan.Blocker("addon_unavailable", object, "EKS offers no %s add-on for Kubernetes %s in %s.", name, kubernetesVersion, target.Region)
}

// AddonConfig is what one version of an add-on can be given.
type AddonConfig struct {
	// Schema is that of its values.
	Schema string
	// Policies has the managed policies that EKS recommends, for each service account that can have Pod Identity.
	Policies map[string][]string
}

// ReadAddonConfig takes a version that EKS lists.
func ReadAddonConfig(ctx context.Context, target cloud.Target, name, version string) (AddonConfig, error) {
	answer, err := target.EKS.DescribeAddonConfiguration(ctx, &sdk.DescribeAddonConfigurationInput{AddonName: &name, AddonVersion: &version})
	if err != nil {
		return AddonConfig{}, err
	}
	config := AddonConfig{Schema: aws.ToString(answer.ConfigurationSchema), Policies: map[string][]string{}}
	for _, identity := range answer.PodIdentityConfiguration {
		config.Policies[aws.ToString(identity.ServiceAccount)] = identity.RecommendedManagedPolicies
	}
	return config, nil
}

// Accepted leaves out the values that the schema refuses. One that cannot be used accepts none.
func (c AddonConfig) Accepted(values map[string]any) map[string]any {
	problems, err := input.ValidateAgainst([]byte(c.Schema), values)
	if err != nil {
		return nil
	}
	for _, problem := range problems {
		values = chartvalues.Without(values, problem.Pointer)
	}
	return values
}

// Check finds the values that the schema refuses. The subject names the add-on and its version.
func (c AddonConfig) Check(key plan.Key, subject string, values map[string]any) (findings []plan.Finding) {
	problems, err := input.ValidateAgainst([]byte(c.Schema), values)
	if err != nil {
		findings = append(findings, plan.Skipped(string(key), "the values against the add-on's schema", err.Error()).
			WithRemedy("Check them against the add-on's documentation."))
	}
	for _, problem := range problems {
		findings = append(findings, chartvalues.Invalid(key, subject, problem.Pointer, problem.Detail))
	}
	return findings
}
