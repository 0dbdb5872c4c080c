package eks

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
)

// auditWindow is how long a call to a removed API counts.
const auditWindow = 30 * day

// removedAPIs are those that the sandbox's API servers serve and a later version does not.
var removedAPIs = []struct {
	groupVersion, removedIn, replacedSince string
	resources                              []string
}{
	{"flowcontrol.apiserver.k8s.io/v1beta3", "1.32", "1.29", []string{"flowschemas", "prioritylevelconfigurations"}},
	{"storage.k8s.io/v1beta1", "1.37", "1.34", []string{"volumeattributesclasses"}},
	{"resource.k8s.io/v1beta1", "1.38", "1.34", []string{"deviceclasses", "resourceclaims", "resourceclaimtemplates", "resourceslices"}},
}

// addedAPIs has the prefixes of the paths that a version is the first to serve.
var addedAPIs = map[string][]string{
	"1.33": {"/apis/networking.k8s.io/v1/servicecidrs", "/apis/networking.k8s.io/v1/ipaddresses", "/apis/resource.k8s.io/"},
	"1.34": {"/apis/resource.k8s.io/v1/", "/apis/storage.k8s.io/v1/volumeattributesclasses"},
}

// survey is a cluster, as it is held against the version that it would go to.
type survey struct {
	*cluster
	target     string
	components kube.Components
	// These say why the components or the health could not be read.
	componentsErr, healthErr error
}

func (c *call) survey(ctx context.Context, target string) survey {
	s := survey{cluster: c.cluster, target: target, healthErr: c.readHealth(ctx)}
	s.components, s.componentsErr = c.cluster.kube.Components(ctx)
	return s
}

func (s survey) upgradeInsights() []*insight {
	found := []*insight{
		s.kubeletSkew("Kubelet version skew"), s.kubeProxySkew("kube-proxy version skew"),
		s.addonVersions("EKS add-on version compatibility"), s.healthIssues("Cluster health issues"), s.amazonLinux2(),
	}
	return append(found, s.removedAPIUse()...)
}

func (s survey) rollbackInsights() []*insight {
	const suffix = " rollback compatibility"
	return []*insight{
		s.kubeletSkew("Kubelet version" + suffix), s.kubeProxySkew("kube-proxy version" + suffix),
		s.addonVersions("EKS add-on version" + suffix), s.healthIssues("Cluster health" + suffix), s.addedAPIUse("API usage" + suffix),
	}
}

func newInsight(name, version, recommendation string) *insight {
	return &insight{Recommendation: recommendation, insightSummary: insightSummary{
		Name: name, KubernetesVersion: version, Description: fmt.Sprintf("Checks the cluster for Kubernetes %s: %s.", version, name),
		Status: insightStatus{insightPassing, "No issues were found."},
	}}
}

// worsen gives the insight a status, unless it has one that is as bad.
func (i *insight) worsen(status insightStatus) {
	if slices.Index(insightStatuses, status.Status) > slices.Index(insightStatuses, i.Status.Status) {
		i.Status = status
	}
}

// report lists a resource, unless it passes.
func (i *insight) report(resource insightResource) {
	if resource.Status.Status != insightPassing {
		i.Resources = append(i.Resources, resource)
		i.worsen(resource.Status)
	}
}

func (i *insight) unknownIf(err error) *insight {
	if err != nil {
		i.worsen(insightStatus{insightUnknown, err.Error()})
	}
	return i
}

func (s survey) skew(component, version string) insightStatus {
	switch behind := minor(s.target) - minor(version); {
	case version == "":
		return insightStatus{insightUnknown, fmt.Sprintf("The version of a %s is not known.", component)}
	case behind < 0:
		return insightStatus{insightError, fmt.Sprintf("A %s at %s would be newer than the control plane.", component, version)}
	case behind > maxSkew:
		return insightStatus{insightError, fmt.Sprintf("A %s at %s would be more than %d versions behind the control plane.", component, version, maxSkew)}
	case minor(version) < minor(s.Version) && minor(s.target) > minor(s.Version):
		return insightStatus{insightWarning, fmt.Sprintf("A %s at %s is behind the control plane.", component, version)}
	}
	return insightStatus{Status: insightPassing}
}

func nodeURI(kubelet kube.Kubelet) string { return "/api/v1/nodes/" + kubelet.Node }

func (s survey) kubeletSkew(name string) *insight {
	i := newInsight(name, s.target, "Replace the nodes with ones whose version the skew policy allows.")
	for _, kubelet := range s.components.Kubelets {
		i.report(insightResource{Status: s.skew("kubelet", kubelet.Version), URI: nodeURI(kubelet)})
	}
	return i.unknownIf(s.componentsErr)
}

func (s survey) kubeProxySkew(name string) *insight {
	i := newInsight(name, s.target, "Move kube-proxy to a version that the skew policy allows.")
	if version := s.components.KubeProxy; version != "" {
		i.report(insightResource{Status: s.skew("kube-proxy", version), URI: "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy"})
	}
	return i.unknownIf(s.componentsErr)
}

// addonVersions goes by the catalogue, and so does not see self-managed copies.
func (s survey) addonVersions(name string) *insight {
	i := newInsight(name, s.target, "Move the add-ons to compatible versions.")
	if !slices.Contains(kubernetesVersions, s.target) {
		return i
	}
	for _, name := range slices.Sorted(maps.Keys(s.addons)) {
		a, detail := s.addons[name], addonCompatibility{Name: name}
		for _, info := range catalogue[name].versionsFor([]string{s.target}) {
			detail.Versions = append(detail.Versions, info.Version)
		}
		i.Details.Addons = append(i.Details.Addons, detail)
		if !slices.Contains(detail.Versions, a.Version) {
			reason := fmt.Sprintf("The add-on %s %s is not compatible with Kubernetes %s.", name, a.Version, s.target)
			i.report(insightResource{Status: insightStatus{insightError, reason}, ARN: a.ARN})
		}
	}
	return i
}

func (s survey) healthIssues(name string) *insight {
	i := newInsight(name, s.target, "Resolve the cluster's health issues.")
	for _, issue := range s.Health.Issues {
		i.report(insightResource{Status: insightStatus{insightError, issue.Code + ": " + issue.Message}, ARN: s.ARN})
	}
	return i.unknownIf(s.healthErr)
}

// breaksIn is the status of something that stops working in a version.
func (s survey) breaksIn(version string) string {
	if minor(version) <= minor(s.target) {
		return insightError
	}
	return insightWarning
}

func (s survey) amazonLinux2() *insight {
	i := newInsight("Amazon Linux 2 compatibility", s.target, "Move the nodes to Amazon Linux 2023 or Bottlerocket.")
	for _, kubelet := range s.components.Kubelets {
		if kubelet.OSImage == amazonLinux2 {
			status := insightStatus{s.breaksIn("1.33"), "Nodes run Amazon Linux 2, which has no images from Kubernetes 1.33 on."}
			i.report(insightResource{Status: status, URI: nodeURI(kubelet)})
		}
	}
	return i.unknownIf(s.componentsErr)
}

func (s survey) removedAPIUse() (found []*insight) {
	calls := s.kube.APIUse()
	for _, api := range removedAPIs {
		if minor(api.removedIn) < minor(s.target) {
			continue
		}
		i := newInsight("Deprecated APIs removed in Kubernetes v"+api.removedIn, api.removedIn, "Move manifests and clients to the newer APIs.")
		for _, resource := range api.resources {
			detail := deprecation{
				Usage: path.Join("/apis", api.groupVersion, resource), ReplacedWith: path.Join("/apis", path.Dir(api.groupVersion), "v1", resource),
				StopServing: api.removedIn, StartServing: api.replacedSince, Clients: []clientStat{},
			}
			for client, use := range calls {
				if client.Path == detail.Usage && time.Since(use.LastRequest) < auditWindow {
					detail.Clients = append(detail.Clients, clientStat{client.UserAgent, use.Requests, at(use.LastRequest)})
					i.worsen(insightStatus{s.breaksIn(api.removedIn), "Deprecated APIs were called in the last 30 days."})
				}
			}
			i.Details.Deprecations = append(i.Details.Deprecations, detail)
		}
		found = append(found, i)
	}
	return found
}

// addedAPIUse finds the writes since the upgrade to APIs that the older version lacks.
func (s survey) addedAPIUse(name string) *insight {
	i := newInsight(name, s.target, "Stop using the APIs that the previous version lacks.")
	written := map[string]bool{}
	for client, use := range s.kube.APIUse() {
		isAdded := slices.ContainsFunc(addedAPIs[s.Version], func(prefix string) bool { return strings.HasPrefix(client.Path, prefix) })
		if isAdded && at(use.LastWrite) > s.upgradedAt {
			written[client.Path] = true
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(written)) {
		i.report(insightResource{Status: insightStatus{insightError, fmt.Sprintf("Kubernetes %s does not serve %s.", s.target, uri)}, URI: uri})
	}
	return i
}
