package adot

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

const collectorKind = "OpenTelemetryCollector"

func pinCollectorVersion(b *kit.Builder, spec spec, operatorVersion kit.Version) string {
	return b.Pin("collector", cmp.Or(spec.Collectors.Version, collectorFor(operatorVersion)))
}

// wantCollectors returns the collectors' outputs, by signal.
func wantCollectors(b *kit.Builder, r request, operator operator) map[string]api.CollectorOutputs {
	if !r.spec.Collectors.any() {
		b.Report(plan.Info("nothing_collected", "collectors", "This installs the operator alone, which collects nothing.").
			WithRemedy("Name metrics, traces or logs under collectors, or make OpenTelemetryCollectors of your own."))
		return nil
	}
	b.Report(checkWorkspace(r)...)

	var identityProvider plan.Key
	if r.spec.Collectors.byIRSA() {
		identityProvider = b.WantOIDCProvider(r.spec.Tags)
	} else {
		identityProvider = b.WantAgent(r.facts.compute, r.spec.Tags)
		b.CheckAgentPermission(true)
	}

	image := b.Charts.Mirrors().Rewrite(collectorImage + ":" + pinCollectorVersion(b, r.spec, operator.version))
	outputs := map[string]api.CollectorOutputs{}
	for _, c := range newCollectors(r) {
		c.Image = image
		b.Report(checkFargate(r.facts.compute, c)...)
		roleARN, roleReady := wantCollectorRole(b, c, r.spec.Tags, identityProvider)
		wantCollector(b, c, operator, roleARN, identityProvider, roleReady)
		outputs[c.signal] = api.CollectorOutputs{Name: c.Name, ServiceAccount: c.Name, RoleARN: roleARN, LogGroupName: lo.EmptyableToPtr(c.LogGroup)}
	}
	return outputs
}

// wantCollector wants a collector's Kubernetes objects. The identity steps are those that give its pods the role.
func wantCollector(b *kit.Builder, c *collector, operator operator, roleARN string, identity ...plan.Key) {
	credentials := kuberesource.PodCredentials{Namespace: c.Namespace, ServiceAccount: c.Name, RoleARN: roleARN, ByIRSA: c.byIRSA()}
	if c.byIRSA() {
		c.IRSARole = roleARN
	}
	if b.InCluster.Manage {
		c.PodSettings["podAnnotations"] = credentials.PodAnnotations()
	}
	render := func(template string) kuberesource.Object {
		return kuberesource.Object{Manifest: b.Render(templates, template, c)}
	}

	needs := append([]plan.Key{operator.key}, identity...)
	needs = append(needs, b.WantObject(c.purpose()+"'s service account", plan.Exclusive, render("ServiceAccount"), operator.namespace))
	if c.signal == metrics {
		clusterRole := b.WantObject(c.purpose()+"'s cluster role", plan.Exclusive, render("ClusterRole"))
		needs = append(needs, b.WantObject(c.purpose()+"'s cluster role binding", plan.Exclusive, render("ClusterRoleBinding"), clusterRole))
	}

	object := render(c.signal)
	if b.InCluster.Manage {
		revision := stampRevision(object.Manifest)
		object.Ready = collectorReady(b.Kube, c.workload(), revision)
	}
	if operator.version != "" && operator.version.Before(firstV1beta1) {
		toV1alpha1(object.Manifest)
	}
	key := b.WantObject(c.purpose(), plan.Exclusive, object, needs...)
	b.WantCredentials(credentials, key, needs...)
}

const revisionAnnotation = "fitout/revision"

// stampRevision puts a hash of a collector's spec on its pods. The operator's status does not say which spec it has acted on.
func stampRevision(object *unstructured.Unstructured) string {
	text, _ := yaml.Marshal(object.Object["spec"]) // It was decoded from YAML.
	revision := fmt.Sprintf("%.8x", sha256.Sum256(text))
	_ = unstructured.SetNestedField(object.Object, revision, "spec", "podAnnotations", revisionAnnotation)
	return revision
}

// toV1alpha1 gives a collector the older form, in which its configuration is text, and one field has a capital.
func toV1alpha1(object *unstructured.Unstructured) {
	config, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "config")
	text, _ := yaml.Marshal(config) // It was decoded from YAML.
	_ = unstructured.SetNestedField(object.Object, string(text), "spec", "config")
	_ = unstructured.SetNestedMap(object.Object, map[string]any{"DisablePrometheusAnnotations": true}, "spec", "observability", "metrics")
	object.SetAPIVersion("opentelemetry.io/v1alpha1")
}

// whyWorkloadIsBehind is empty once the operator has acted on a collector's revision. Until then, a workload is ready in its old form.
func whyWorkloadIsBehind(ref kube.Ref, workload *unstructured.Unstructured, revision string) string {
	if workload == nil {
		return "the operator has yet to make " + ref.String()
	}
	annotations, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "annotations")
	if annotations[revisionAnnotation] != revision {
		return "the operator has yet to update " + ref.String()
	}
	return ""
}
