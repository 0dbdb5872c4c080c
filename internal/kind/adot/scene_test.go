package adot

import (
	"encoding/json"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/api"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

const (
	certManagerKey          plan.Key = "helm.release/cert-manager/cert-manager"
	certManagerNamespaceKey plan.Key = "kube.object/Namespace/cert-manager"
	existingCertManagerKey  plan.Key = "kube.prerequisite/cert-manager"
	namespaceKey            plan.Key = "kube.object/Namespace/opentelemetry-operator-system"
	chartKey                plan.Key = "helm.release/opentelemetry-operator-system/opentelemetry-operator"
	addonRoleKey            plan.Key = "kube.object/Role.rbac.authorization.k8s.io/opentelemetry-operator-system/eks:addon-manager"

	newestAddon, defaultAddon, oldAddon = "v0.151.0-eksbuild.2", "v0.141.0-eksbuild.1", "v0.62.1-eksbuild.1"

	byChart = "enable_opentelemetry_operator: true, "
)

func collectorKey(signal string) plan.Key {
	return plan.Key("kube.object/OpenTelemetryCollector.opentelemetry.io/opentelemetry-operator-system/adot-" + signal)
}

// given changes a request. That starts as a first one, on a cluster with one node and nothing installed.
type given func(*request)

func buildWith(t *testing.T, fields string, givens ...given) plan.DesiredState {
	t.Helper()
	r := request{in: bt.Input(t), facts: facts{
		nodes:             []*corev1.Node{{}},
		certManagerCharts: []helm.Version{{Version: "v1.21.1"}, {Version: "v1.20.3"}, {Version: "v1.19.6"}, {Version: "v1.14.7"}, {Version: "v1.8.2"}},
		operatorCharts:    []helm.Version{{Version: "0.122.0", AppVersion: "0.151.0"}, {Version: "0.93.0", AppVersion: "0.131.0"}},
		addonVersions:     eks.Offer{Versions: []string{newestAddon, defaultAddon}, Default: defaultAddon},
	}}
	for _, change := range givens {
		change(&r)
	}
	r.in.Spec = bt.Spec(t, Kind{}, "{"+fields+"}")
	desired, err := build(r.in, parseSpec(r.in.Spec), r.facts)
	if err != nil {
		t.Fatal(err)
	}
	return desired
}

func outputsOf(desired plan.DesiredState) api.ADOTOutputs {
	return desired.Outputs(nil).(api.ADOTOutputs)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func adopting(r *request)       { r.in.Adopt = true }
func noNodes(r *request)        { r.facts.nodes = nil }
func offersOldAddon(r *request) { r.facts.addonVersions.Versions = []string{oldAddon} }

func recorded(keys ...plan.Key) given { return func(r *request) { r.in.Records = bt.Created(keys...) } }
func lastPins(pins plan.Pins) given   { return func(r *request) { r.in.LastPins = pins } }

func onFargate(r *request) {
	r.facts.compute.FargateProfiles = []ekstypes.FargateProfile{
		{FargateProfileName: new("all"), Selectors: []ekstypes.FargateProfileSelector{{Namespace: new("*")}}},
	}
}

// edit changes an object.
type edit func(*unstructured.Unstructured)

func object(objectKind, namespace, name string, edits ...edit) *unstructured.Unstructured {
	made := &unstructured.Unstructured{Object: map[string]any{"kind": objectKind, "spec": map[string]any{"replicas": int64(1)}}}
	made.SetNamespace(namespace)
	made.SetName(name)
	for _, change := range edits {
		change(made)
	}
	return made
}

func crd(name string, edits ...edit) *unstructured.Unstructured {
	made := object(manifest.CRD.Kind, "", name, edits...)
	made.SetGroupVersionKind(manifest.CRD.WithVersion("v1"))
	return made
}

func fromAddon(o *unstructured.Unstructured) {
	o.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "eks"}})
}
func ours(o *unstructured.Unstructured)    { manifest.Mark(o, bt.Owner) }
func deleted(o *unstructured.Unstructured) { o.SetDeletionTimestamp(new(metav1.Now())) }
func scaledDown(o *unstructured.Unstructured) {
	o.Object["spec"] = map[string]any{"replicas": int64(0)}
}
func inGit(o *unstructured.Unstructured) {
	o.SetLabels(map[string]string{"argocd.argoproj.io/instance": "otel"})
}

func runningOperator(edits ...edit) existingOperator {
	return existingOperator{
		crd:         crd("opentelemetrycollectors.opentelemetry.io", edits...),
		deployments: []unstructured.Unstructured{*object("Deployment", addonNamespace, operatorName, edits...)},
	}
}

func withOperator(edits ...edit) given {
	return func(r *request) { r.facts.operator = runningOperator(edits...) }
}

// withCertManager is one in the namespace "security", with its CRDs and the given components.
func withCertManager(owner plan.Owner, components ...string) given {
	mark := func(o *unstructured.Unstructured) { manifest.Mark(o, owner) }
	return func(r *request) {
		var deployments []*appsv1.Deployment
		for _, component := range components {
			deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "security", Annotations: object("", "", "", mark).GetAnnotations()}}
			deployment.Spec.Template.Spec.Containers = []corev1.Container{{Image: "jetstack/cert-manager-" + component, Args: []string{"--secure-port=10250"}}}
			deployments = append(deployments, deployment)
		}
		r.facts.certManager = identifyCertManager(r.in.Owner, crd(certificateCRD, mark), deployments)
	}
}

var theirCertManager = withCertManager(plan.Owner{}, "controller", "webhook")
