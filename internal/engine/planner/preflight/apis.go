package preflight

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// removedAPI is a version of some kinds that Kubernetes has stopped serving.
type removedAPI struct {
	Removed kit.Version
	Version string
	Kinds   []string
	// Applied are those of the kinds whose objects are looked at.
	Applied []string
	// Use is the version that has the kinds now, if any has.
	Use string
}

// goneIn lists the APIs that a version does not serve.
func goneIn(version string) []removedAPI {
	return lo.Reject(known.APIs, func(api removedAPI, _ int) bool { return kit.Version(version).Before(api.Removed) })
}

// checkAPIs never goes by a list alone: the API server converts every object to the version that is asked for.
func checkAPIs(ctx context.Context, u *kind.Upgrade) {
	if !looksAhead(u) || u.KubernetesVersion() == u.To {
		return
	}
	releases := checkReleases(ctx, u)
	going := lo.Filter(known.APIs, func(api removedAPI, _ int) bool { return api.Removed == kit.Version(u.To) })
	reported := map[string]bool{}
	for _, api := range going {
		for _, kindName := range api.Applied {
			objects, err := u.Kube.List(ctx, kube.Kind(api.Version, kindName).GroupKind().WithVersion(""), kube.Query{})
			if !u.CheckRan("", "how each "+kindName+" was applied", err) {
				continue
			}
			if applied := appliedAs(api.Version, objects, releases); len(applied) > 0 {
				finding := api.stillApplied(kindName, applied)
				reported[finding.Object] = true
				u.Advise(kind.Offer{}, finding.Waivable(u.Options.Waivers))
			}
		}
	}
	if len(going) == 0 && !known.Newest.Before(kit.Version(u.To)) {
		return
	}
	if metrics, err := readMetrics(ctx, u.Kube); u.CheckRan("", "the calls to removed APIs", err) {
		u.Advise(kind.Offer{}, lo.Reject(callsTo(u.To, metrics), func(finding plan.Finding, _ int) bool { return reported[finding.Object] })...)
	}
}

func (api removedAPI) stillApplied(kindName string, objects []string) plan.Finding {
	resource, _ := meta.UnsafeGuessKindToResource(kube.Kind(api.Version, kindName))
	return plan.Blocker("removed_api_in_use", api.Version+"/"+resource.Resource, "Kubernetes %s does not serve %s in %s, so the next apply would fail of %s.",
		api.Removed, kindName, api.Version, english.Some(objects)).
		WithRemedy("Change the manifests to %s, and apply them again. The objects themselves outlast the upgrade.", api.Use)
}

// appliedAs names the objects whose manifest has a version, each with who applies it. It leaves out those of the releases that are reported.
func appliedAs(version string, objects []unstructured.Unstructured, releases []string) (found []string) {
	for i := range objects {
		object := &objects[i]
		annotations := object.GetAnnotations()
		release := annotations["meta.helm.sh/release-namespace"] + "/" + annotations["meta.helm.sh/release-name"]
		if appliers := appliersOf(version, object); len(appliers) > 0 && !isControlPlanes(object) && !slices.Contains(releases, release) {
			found = append(found, fmt.Sprintf("%s (by %s)", path.Join(object.GetNamespace(), object.GetName()), strings.Join(appliers, " and ")))
		}
	}
	return found
}

// appliersOf goes by what each apply rewrites. The entry of an update keeps its version long after its manager has moved on.
func appliersOf(version string, object metav1.Object) []string {
	applies := lo.Filter(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry, _ int) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
	})
	if len(applies) > 0 {
		return lo.FilterMap(applies, func(entry metav1.ManagedFieldsEntry, _ int) (string, bool) {
			return entry.Manager, entry.APIVersion == version
		})
	}
	var last metav1.TypeMeta
	if json.Unmarshal([]byte(object.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &last) == nil && last.APIVersion == version {
		return []string{"a client-side apply"}
	}
	return nil
}

// isControlPlanes tells an object that Kubernetes or EKS keeps, and moves to the new version by itself.
func isControlPlanes(object metav1.Object) bool {
	return object.GetAnnotations()["apf.kubernetes.io/autoupdate-spec"] == "true" ||
		slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == "eks" || entry.Manager == "eks-internal"
		})
}

func readMetrics(ctx context.Context, cluster *kube.Cluster) ([]byte, error) {
	client, err := cluster.Clientset(ctx)
	if err != nil {
		return nil, err
	}
	result := client.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain, */*").Do(ctx)
	if err := result.Error(); err != nil {
		return nil, fmt.Errorf("reading the API server's metrics: %w", err)
	}
	return result.Raw()
}

var metricLabel = regexp.MustCompile(`(\w+)="([^"]*)"`)

// callsTo warns of the requests to APIs that a version removes. The metric tells neither who made them nor when, so it blocks nothing.
// Of megabytes of metrics, only its few lines are parsed.
func callsTo(target string, metrics []byte) []plan.Finding {
	found := map[string]plan.Finding{}
	for line := range bytes.Lines(metrics) {
		if !bytes.HasPrefix(line, []byte("apiserver_requested_deprecated_apis{")) {
			continue
		}
		labels := lo.SliceToMap(metricLabel.FindAllStringSubmatch(string(line), -1), func(match []string) (string, string) { return match[1], match[2] })
		if labels["removed_release"] != target {
			continue
		}
		version := path.Join(labels["group"], labels["version"])
		api, _ := lo.Find(known.APIs, func(api removedAPI) bool { return api.Version == version && api.Removed == kit.Version(target) })
		object := version + "/" + labels["resource"]
		found[object] = plan.Warning("removed_api_in_use", object,
			"Kubernetes %s does not serve %s in %s, which one API server has been asked for since it started. That may be long ago, or by the control plane itself.",
			target, labels["resource"], version).
			WithRemedy("Move the callers to %s. EKS's insights name them, and so does the audit log, by the annotation k8s.io/removed-release.", cmp.Or(api.Use, "its successor"))
	}
	return lo.Map(slices.Sorted(maps.Keys(found)), func(object string, _ int) plan.Finding { return found[object] })
}
