package kit

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// Compute is what EKS knows of where a cluster's pods can run.
type Compute struct {
	AutoMode        bool
	NodeGroups      []string
	FargateProfiles []ekstypes.FargateProfile
}

// HasAgentBuiltIn tells whether Pod Identity needs no add-on. Auto Mode runs the agent on its own nodes alone.
func (c Compute) HasAgentBuiltIn() bool { return c.AutoMode && len(c.NodeGroups) == 0 }

// ReadCompute needs no way into the cluster.
func ReadCompute(ctx context.Context, in kind.Input) (Compute, error) {
	compute := Compute{AutoMode: in.Cluster.ComputeConfig != nil && aws.ToBool(in.Cluster.ComputeConfig.Enabled)}
	err := cloud.Together(
		func() (err error) {
			compute.NodeGroups, err = eks.NodeGroupNames(ctx, in.AWS)
			return err
		},
		func() (err error) {
			compute.FargateProfiles, err = readFargateProfiles(ctx, in)
			return err
		})
	return compute, err
}

func readFargateProfiles(ctx context.Context, in kind.Input) ([]ekstypes.FargateProfile, error) {
	names, err := cloud.All(ctx, ekssdk.NewListFargateProfilesPaginator(in.AWS.EKS, &ekssdk.ListFargateProfilesInput{ClusterName: &in.AWS.Cluster}),
		func(page *ekssdk.ListFargateProfilesOutput) []string { return page.FargateProfileNames })
	// A region without Fargate, as in GovCloud, denies the call to everyone. Only a denial by IAM says what may not be performed.
	if cloud.IsDenied(err) && !strings.Contains(err.Error(), "not authorized to perform") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var profiles []ekstypes.FargateProfile
	for _, name := range slices.Sorted(slices.Values(names)) {
		answer, err := in.AWS.EKS.DescribeFargateProfile(ctx, &ekssdk.DescribeFargateProfileInput{ClusterName: &in.AWS.Cluster, FargateProfileName: &name})
		if err == nil {
			profiles = append(profiles, *answer.FargateProfile)
		} else if !cloud.IsAbsent(err) {
			return nil, err
		}
	}
	return profiles, nil
}

// FargateProfileOf names a profile that sends such pods to Fargate, if there is one.
func (c Compute) FargateProfileOf(namespace string, labels map[string]string) string {
	for _, profile := range c.FargateProfiles {
		if slices.ContainsFunc(profile.Selectors, func(selector ekstypes.FargateProfileSelector) bool { return selects(selector, namespace, labels) }) {
			return aws.ToString(profile.FargateProfileName)
		}
	}
	return ""
}

func selects(selector ekstypes.FargateProfileSelector, namespace string, labels map[string]string) bool {
	for keyPattern, valuePattern := range selector.Labels {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(labels)), func(key string) bool {
			return fargateMatch(keyPattern, key) && fargateMatch(valuePattern, labels[key])
		}) {
			return false
		}
	}
	return fargateMatch(aws.ToString(selector.Namespace), namespace)
}

// fargateMatch knows a selector's two wildcards, * and ?.
func fargateMatch(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // A bad pattern matches nothing.
	return matched || pattern == "*"
}
