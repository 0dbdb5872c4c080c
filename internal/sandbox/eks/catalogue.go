package eks

import (
	"cmp"
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
)

// offering is an add-on that can be installed.
type offering struct {
	kind         string
	namespace    string
	owner        string // Empty for AWS.
	computeTypes []string
	releases     []release // Newest first.
	// identities, newest first, say which service accounts can have a Pod Identity association from which release on.
	// An add-on that has any needs IAM permissions in its earlier releases too.
	identities []identitiesSince
}

type identitiesSince struct {
	release  string
	accounts []identityInfo
}

// release is one version of an add-on, with the versions of Kubernetes that it runs on.
type release struct {
	version        string
	oldest, newest string
	// The default for a cluster is the newest stable release that runs on it, so it need not be the newest of all.
	stable bool
}

type identityInfo struct {
	ServiceAccount      string   `json:"serviceAccount"`
	RecommendedPolicies []string `json:"recommendedManagedPolicies"`
}

const managedPolicy = "arn:aws:iam::aws:policy/"

var (
	onEC2       = []string{"ec2"}
	onEC2Auto   = []string{"ec2", "auto"}
	onEC2Hybrid = []string{"ec2", "hybrid"}
	anywhere    = []string{"ec2", "auto", "hybrid"}
)

// bootstrapped are the add-ons of which a new cluster has self-managed copies.
var bootstrapped = []string{kube.VPCCNI, kube.KubeProxy, kube.CoreDNS}

// catalogue is a sample. Its versions have the form of EKS's, but do not follow them.
var catalogue = map[string]offering{
	kube.PodIdentityAgent: {kind: "security", namespace: "kube-system", computeTypes: onEC2Hybrid, releases: []release{
		{"v1.3.10-eksbuild.2", "1.29", newestKubernetes, false},
		{"v1.3.9-eksbuild.3", "1.28", newestKubernetes, true},
		{"v1.3.4-eksbuild.1", "1.24", newestKubernetes, true},
		{"v1.3.2-eksbuild.2", "1.32", "1.33", false},
	}},
	kube.CoreDNS: {kind: "networking", namespace: "kube-system", computeTypes: anywhere, releases: []release{
		{"v1.12.4-eksbuild.1", "1.33", newestKubernetes, false},
		{"v1.12.3-eksbuild.1", "1.33", newestKubernetes, true},
		{"v1.11.4-eksbuild.10", "1.28", newestKubernetes, false},
		{"v1.11.4-eksbuild.2", "1.23", newestKubernetes, true},
		{"v1.11.3-eksbuild.1", "1.32", "1.33", false},
		{"v1.10.1-eksbuild.2", "1.23", "1.34", false},
	}},
	kube.KubeProxy: {kind: "networking", namespace: "kube-system", computeTypes: onEC2Hybrid, releases: kubeProxyReleases()},
	kube.VPCCNI: {
		kind: "networking", namespace: "kube-system", computeTypes: onEC2,
		releases: []release{
			{"v1.21.1-eksbuild.1", "1.30", newestKubernetes, false},
			{"v1.20.4-eksbuild.1", "1.29", newestKubernetes, true},
			{"v1.19.6-eksbuild.1", "1.26", newestKubernetes, true},
			{"v1.19.2-eksbuild.1", "1.25", newestKubernetes, false},
			{"v1.18.6-eksbuild.1", "1.23", newestKubernetes, true},
			{"v1.17.1-eksbuild.1", "1.23", "1.34", false},
			{"v1.17.0-eksbuild.1", "1.32", "1.33", false},
			{"v1.16.4-eksbuild.2", "1.23", "1.31", false},
		},
		identities: []identitiesSince{{"1.15.5", []identityInfo{{"aws-node", []string{managedPolicy + "AmazonEKS_CNI_Policy"}}}}},
	},
	kube.EBSDriver: {
		kind: "storage", namespace: "kube-system", computeTypes: onEC2,
		releases: []release{
			{"v1.53.0-eksbuild.1", "1.29", newestKubernetes, false},
			{"v1.51.1-eksbuild.1", "1.28", newestKubernetes, true},
			{"v1.45.0-eksbuild.2", "1.23", newestKubernetes, true},
			{"v1.44.0-eksbuild.1", "1.32", "1.33", false},
			{"v1.25.0-eksbuild.1", "1.23", "1.31", false},
		},
		identities: []identitiesSince{
			{"1.53.0", []identityInfo{{"ebs-csi-controller-sa", []string{managedPolicy + "AmazonEBSCSIDriverPolicyV2"}}}},
			{"1.26.0", []identityInfo{{"ebs-csi-controller-sa", []string{managedPolicy + "service-role/AmazonEBSCSIDriverPolicy"}}}},
		},
	},
	"aws-efs-csi-driver": {
		kind: "storage", namespace: "kube-system", computeTypes: onEC2Auto,
		releases: []release{
			{"v2.1.15-eksbuild.1", "1.29", newestKubernetes, false},
			{"v2.1.13-eksbuild.1", "1.23", newestKubernetes, true},
			{"v2.0.4-eksbuild.1", "1.23", "1.34", false},
		},
		identities: []identitiesSince{
			{"2.0.5", []identityInfo{{"efs-csi-controller-sa", []string{managedPolicy + "service-role/AmazonEFSCSIDriverPolicy"}}}},
		},
	},
	"metrics-server": {kind: "observability", namespace: "kube-system", owner: "community", computeTypes: anywhere, releases: []release{
		{"v0.8.0-eksbuild.2", "1.31", newestKubernetes, true},
		{"v0.7.2-eksbuild.1", "1.23", newestKubernetes, true},
	}},
	kube.ADOT: {
		kind: "observability", namespace: kube.ADOTNamespace, computeTypes: anywhere,
		releases: []release{
			{"v0.151.0-eksbuild.2", "1.31", newestKubernetes, false},
			{"v0.141.0-eksbuild.1", "1.31", newestKubernetes, true},
			{"v0.131.0-eksbuild.1", "1.28", "1.33", false},
			{"v0.117.0-eksbuild.1", "1.23", "1.32", false},
			{"v0.102.1-eksbuild.1", "1.23", "1.30", true},
			{"v0.88.0-eksbuild.1", "1.23", "1.28", false},
			{"v0.76.1-eksbuild.1", "1.23", "1.27", false},
			{"v0.62.1-eksbuild.1", "1.23", "1.27", false},
			{"v0.58.0-eksbuild.1", "1.23", "1.27", false},
		},
		identities: []identitiesSince{{"0.102.0", []identityInfo{
			{"adot-col-prom-metrics", []string{managedPolicy + "AmazonPrometheusRemoteWriteAccess", managedPolicy + "CloudWatchAgentServerPolicy"}},
			{"adot-col-otlp-ingest", []string{managedPolicy + "AWSXrayWriteOnlyAccess"}},
			{"adot-col-container-logs", []string{managedPolicy + "CloudWatchAgentServerPolicy"}},
		}}},
	},
}

func (r release) runsOn(kubernetes string) bool {
	return minor(r.oldest) <= minor(kubernetes) && minor(kubernetes) <= minor(r.newest)
}

// identitiesOf takes a version that is on offer.
func (o offering) identitiesOf(version string) []identityInfo {
	for _, since := range o.identities {
		if (kube.Addon{Version: version}).Since(since.release) {
			return since.accounts
		}
	}
	return nil
}

func (o offering) offers(version, kubernetes string) bool {
	return slices.ContainsFunc(o.releases, func(r release) bool { return r.version == version && r.runsOn(kubernetes) })
}

// defaultVersion returns "" when the add-on does not run on that version of Kubernetes.
func (o offering) defaultVersion(kubernetes string) string {
	for _, r := range o.releases {
		if r.stable && r.runsOn(kubernetes) {
			return r.version
		}
	}
	return ""
}

type addonInfo struct {
	Name             string             `json:"addonName"`
	Type             string             `json:"type"`
	Owner            string             `json:"owner"`
	Publisher        string             `json:"publisher"`
	DefaultNamespace string             `json:"defaultNamespace"`
	Versions         []addonVersionInfo `json:"addonVersions"`
}

type addonVersionInfo struct {
	Version         string          `json:"addonVersion"`
	Architecture    []string        `json:"architecture"`
	Compatibilities []compatibility `json:"compatibilities"`
	ComputeTypes    []string        `json:"computeTypes"`
	// RequiresConfiguration is true only of some add-ons from the Marketplace, of which there are none here.
	RequiresConfiguration  bool `json:"requiresConfiguration"`
	RequiresIAMPermissions bool `json:"requiresIamPermissions"`
}

type compatibility struct {
	ClusterVersion   string   `json:"clusterVersion"`
	PlatformVersions []string `json:"platformVersions"`
	DefaultVersion   bool     `json:"defaultVersion"`
}

func describeAddonVersions(_ context.Context, c *call) (any, error) {
	clusterVersions := kubernetesVersions
	if asked := c.query("kubernetesVersion"); asked != "" {
		clusterVersions = []string{asked}
	}
	passes := func(filter, value string) bool {
		return c.query(filter) == "" || slices.Contains(c.URL.Query()[filter], value)
	}
	matching := map[string]addonInfo{}
	for name, o := range catalogue {
		info := addonInfo{name, o.kind, cmp.Or(o.owner, "aws"), "eks", o.namespace, o.versionsFor(clusterVersions)}
		if len(info.Versions) > 0 && passes("addonName", name) && passes("types", info.Type) && passes("owners", info.Owner) && passes("publishers", info.Publisher) {
			matching[name] = info
		}
	}
	return page(c, "addons", matching, func(_ string, info addonInfo) addonInfo { return info })
}

func (o offering) versionsFor(clusterVersions []string) []addonVersionInfo {
	var versions []addonVersionInfo
	for _, r := range o.releases {
		info := addonVersionInfo{
			Version: r.version, Architecture: []string{"amd64", "arm64"}, ComputeTypes: o.computeTypes, RequiresIAMPermissions: len(o.identities) > 0,
		}
		for _, kubernetes := range slices.Backward(clusterVersions) {
			if r.runsOn(kubernetes) {
				isDefault := o.defaultVersion(kubernetes) == r.version
				info.Compatibilities = append(info.Compatibilities, compatibility{kubernetes, []string{"*"}, isDefault})
			}
		}
		if len(info.Compatibilities) > 0 {
			versions = append(versions, info)
		}
	}
	return versions
}

// kubeProxyReleases has two for each version of Kubernetes, which also run on the next three.
func kubeProxyReleases() []release {
	var releases []release
	for i, version := range slices.Backward(kubernetesVersions) {
		newest := kubernetesVersions[min(i+maxSkew, len(kubernetesVersions)-1)]
		releases = append(releases, release{"v" + version + ".3-eksbuild.1", version, newest, false}, release{"v" + version + ".0-eksbuild.2", version, newest, true})
	}
	return releases
}
