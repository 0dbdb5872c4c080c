package eks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// KubernetesVersion is a minor version as EKS lists it.
type KubernetesVersion struct {
	// Name is such as "1.34".
	Name string
	// Status is EKS's word at the time of the call.
	Status types.VersionStatus
	// The dates are zero where EKS gives none.
	StandardEndsAt, ExtendedEndsAt time.Time
}

// IsOffered tells whether a cluster can move to it.
func (v KubernetesVersion) IsOffered() bool { return v.Status != types.VersionStatusUnsupported }

// IsExtended tells whether its standard support has ended, and its extended support has not.
func (v KubernetesVersion) IsExtended() bool { return v.Status == types.VersionStatusExtendedSupport }

// KubernetesVersions has the oldest first.
type KubernetesVersions []KubernetesVersion

// ReadKubernetesVersions lists all of a region's, with those that are no longer supported.
func ReadKubernetesVersions(ctx context.Context, target cloud.Target) (KubernetesVersions, error) {
	listed, err := cloud.All(ctx, sdk.NewDescribeClusterVersionsPaginator(target.EKS, &sdk.DescribeClusterVersionsInput{IncludeAll: aws.Bool(true)}),
		func(page *sdk.DescribeClusterVersionsOutput) []types.ClusterVersionInformation {
			return page.ClusterVersions
		})
	if err != nil {
		return nil, fmt.Errorf("listing EKS's Kubernetes versions: %w", err)
	}
	versions := lo.Map(listed, func(item types.ClusterVersionInformation, _ int) KubernetesVersion {
		return KubernetesVersion{
			Name: aws.ToString(item.ClusterVersion), Status: item.VersionStatus,
			StandardEndsAt: aws.ToTime(item.EndOfStandardSupportDate).UTC(), ExtendedEndsAt: aws.ToTime(item.EndOfExtendedSupportDate).UTC(),
		}
	})
	slices.SortStableFunc(versions, func(a, b KubernetesVersion) int { return semver.Compare("v"+a.Name, "v"+b.Name) })
	return versions, nil
}

// Find gives the version of a name.
func (all KubernetesVersions) Find(name string) (KubernetesVersion, bool) {
	return lo.Find(all, func(version KubernetesVersion) bool { return version.Name == name })
}

// Offered names those that a cluster can move to.
func (all KubernetesVersions) Offered() []string {
	return lo.FilterMap(all, func(version KubernetesVersion, _ int) (string, bool) { return version.Name, version.IsOffered() })
}

// MinorAfter is the version some minors after one such as "1.34", or before it. It is empty for anything else.
func MinorAfter(version string, minors int) string {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", major, minor+minors)
}
