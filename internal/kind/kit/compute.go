package kit

import (
	"maps"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// Compute is what EKS knows about where a cluster's pods can run.
type Compute struct {
	AutoMode        bool
	NodeGroups      []string
	FargateProfiles []ekstypes.FargateProfile
}

// HasAgentBuiltIn tells whether Pod Identity needs no add-on. Auto Mode runs the agent on its own nodes alone.
func (c Compute) HasAgentBuiltIn() bool { return c.AutoMode && len(c.NodeGroups) == 0 }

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
