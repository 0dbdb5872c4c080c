package eks

import (
	"context"
	"net/url"
	"strings"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

type route struct {
	operation string
	method    string
	path      string // A {cluster} in it is looked up before the handler runs.
	handle    handler
}

type handler func(context.Context, *call) (any, error)

var routes = []route{
	{"CreateCluster", "POST", "/clusters", createCluster},
	{"ListClusters", "GET", "/clusters", listClusters},
	{"DescribeCluster", "GET", "/clusters/{cluster}", describeCluster},
	{"DeleteCluster", "DELETE", "/clusters/{cluster}", whenIdle(deleteCluster)},
	{"UpdateClusterConfig", "POST", "/clusters/{cluster}/update-config", whenIdle(updateClusterConfig)},
	{"UpdateClusterVersion", "POST", "/clusters/{cluster}/updates", whenIdle(updateClusterVersion)},
	{"ListUpdates", "GET", "/clusters/{cluster}/updates", listUpdates},
	{"DescribeUpdate", "GET", "/clusters/{cluster}/updates/{id}", describeUpdate},
	{"DescribeClusterVersions", "GET", "/cluster-versions", describeClusterVersions},

	{"ListInsights", "POST", "/clusters/{cluster}/insights", listInsights},
	{"DescribeInsight", "GET", "/clusters/{cluster}/insights/{id}", describeInsight},
	{"StartInsightsRefresh", "POST", "/clusters/{cluster}/insights-refresh", startInsightsRefresh},
	{"DescribeInsightsRefresh", "GET", "/clusters/{cluster}/insights-refresh", describeInsightsRefresh},

	{"CreateAccessEntry", "POST", "/clusters/{cluster}/access-entries", needsAPIMode(createAccessEntry)},
	{"ListAccessEntries", "GET", "/clusters/{cluster}/access-entries", needsAPIMode(listAccessEntries)},
	{"DescribeAccessEntry", "GET", "/clusters/{cluster}/access-entries/{principal}", needsAPIMode(describeAccessEntry)},
	{"UpdateAccessEntry", "POST", "/clusters/{cluster}/access-entries/{principal}", needsAPIMode(updateAccessEntry)},
	{"DeleteAccessEntry", "DELETE", "/clusters/{cluster}/access-entries/{principal}", needsAPIMode(deleteAccessEntry)},

	{"ListAccessPolicies", "GET", "/access-policies", listAccessPolicies},
	{"AssociateAccessPolicy", "POST", "/clusters/{cluster}/access-entries/{principal}/access-policies", needsAPIMode(associateAccessPolicy)},
	{"ListAssociatedAccessPolicies", "GET", "/clusters/{cluster}/access-entries/{principal}/access-policies", needsAPIMode(listAssociatedAccessPolicies)},
	{"DisassociateAccessPolicy", "DELETE", "/clusters/{cluster}/access-entries/{principal}/access-policies/{policy}", needsAPIMode(disassociateAccessPolicy)},

	{"CreatePodIdentityAssociation", "POST", "/clusters/{cluster}/pod-identity-associations", createAssociation},
	{"ListPodIdentityAssociations", "GET", "/clusters/{cluster}/pod-identity-associations", listAssociations},
	{"DescribePodIdentityAssociation", "GET", "/clusters/{cluster}/pod-identity-associations/{id}", describeAssociation},
	{"UpdatePodIdentityAssociation", "POST", "/clusters/{cluster}/pod-identity-associations/{id}", updateAssociation},
	{"DeletePodIdentityAssociation", "DELETE", "/clusters/{cluster}/pod-identity-associations/{id}", deleteAssociation},

	{"DescribeAddonVersions", "GET", "/addons/supported-versions", describeAddonVersions},
	{"DescribeAddonConfiguration", "GET", "/addons/configuration-schemas", describeAddonConfiguration},
	{"CreateAddon", "POST", "/clusters/{cluster}/addons", whenIdle(createAddon)},
	{"ListAddons", "GET", "/clusters/{cluster}/addons", listAddons},
	{"DescribeAddon", "GET", "/clusters/{cluster}/addons/{name}", describeAddon},
	{"UpdateAddon", "POST", "/clusters/{cluster}/addons/{name}/update", whenIdle(updateAddon)},
	{"DeleteAddon", "DELETE", "/clusters/{cluster}/addons/{name}", whenIdle(deleteAddon)},

	{"CreateFargateProfile", "POST", "/clusters/{cluster}/fargate-profiles", createFargateProfile},
	{"ListFargateProfiles", "GET", "/clusters/{cluster}/fargate-profiles", listFargateProfiles},
	{"DescribeFargateProfile", "GET", "/clusters/{cluster}/fargate-profiles/{name}", describeFargateProfile},
	{"DeleteFargateProfile", "DELETE", "/clusters/{cluster}/fargate-profiles/{name}", deleteFargateProfile},

	{"CreateNodegroup", "POST", "/clusters/{cluster}/node-groups", whenIdle(createNodeGroup)},
	{"ListNodegroups", "GET", "/clusters/{cluster}/node-groups", listNodeGroups},
	{"DescribeNodegroup", "GET", "/clusters/{cluster}/node-groups/{name}", describeLaggingNodeGroup},
	{"UpdateNodegroupConfig", "POST", "/clusters/{cluster}/node-groups/{name}/update-config", whenIdle(updateNodeGroupConfig)},
	{"UpdateNodegroupVersion", "POST", "/clusters/{cluster}/node-groups/{name}/update-version", whenIdle(updateNodeGroupVersion)},
	{"DeleteNodegroup", "DELETE", "/clusters/{cluster}/node-groups/{name}", whenIdle(deleteNodeGroup)},

	{"ListTagsForResource", "GET", "/tags/{arn}", listTags},
	{"TagResource", "POST", "/tags/{arn}", tagResource},
	{"UntagResource", "DELETE", "/tags/{arn}", untagResource},
}

// Operation names the operation that a call asks for. One that is not served is named by its method and path.
func Operation(req *wire.Request) string {
	if route, _, ok := findRoute(req); ok {
		return route.operation
	}
	return req.Method + " " + req.URL.Path
}

func findRoute(req *wire.Request) (route, map[string]string, bool) {
	// An ARN in the path has its slashes escaped.
	segments := strings.Split(req.URL.EscapedPath(), "/")
	for _, r := range routes {
		if r.method != req.Method {
			continue
		}
		if params, ok := r.match(segments); ok {
			return r, params, true
		}
	}
	return route{}, nil, false
}

func (r route) match(segments []string) (map[string]string, bool) {
	pattern := strings.Split(r.path, "/")
	if len(pattern) != len(segments) {
		return nil, false
	}
	params := map[string]string{}
	for i, want := range pattern {
		value, err := url.PathUnescape(segments[i])
		isParam := strings.HasPrefix(want, "{")
		if err != nil || (!isParam && value != want) {
			return nil, false
		}
		if isParam {
			params[strings.Trim(want, "{}")] = value
		}
	}
	return params, true
}
