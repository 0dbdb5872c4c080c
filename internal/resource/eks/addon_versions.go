package eks

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// Offer is the versions of an add-on that run on one version of Kubernetes. It is empty where EKS has none.
type Offer struct {
	// Versions has the newest first. The Default need not be that one.
	Versions []string
	Default  string
}

// OfferOf asks EKS for an add-on's versions.
func OfferOf(ctx context.Context, target cloud.Target, name, kubernetesVersion string) (Offer, error) {
	input := &sdk.DescribeAddonVersionsInput{AddonName: &name, KubernetesVersion: &kubernetesVersion}
	addons, err := cloud.All(ctx, sdk.NewDescribeAddonVersionsPaginator(target.EKS, input),
		func(page *sdk.DescribeAddonVersionsOutput) []types.AddonInfo { return page.Addons })
	var offer Offer
	for _, addon := range addons {
		for _, version := range addon.AddonVersions {
			offer.Versions = append(offer.Versions, aws.ToString(version.AddonVersion))
			if slices.ContainsFunc(version.Compatibilities, func(fit types.Compatibility) bool {
				return fit.DefaultVersion && aws.ToString(fit.ClusterVersion) == kubernetesVersion
			}) {
				offer.Default = aws.ToString(version.AddonVersion)
			}
		}
	}
	semver.Sort(offer.Versions)
	slices.Reverse(offer.Versions)
	return offer, err
}
