package kit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

// InCluster is the fields that every kind's spec has for its Kubernetes half.
type InCluster struct {
	Manage       bool   `json:"manage_kubernetes"`
	Force        bool   `json:"force_conflicts"`
	ReadyTimeout string `json:"ready_timeout"`
}

// Timeout is how long a part may take to become ready.
func (c InCluster) Timeout() time.Duration {
	timeout, _ := time.ParseDuration(c.ReadyTimeout) // The schema has validated it.
	return timeout
}

// Handover is the Kubernetes half, for the outputs, where Fitout does not manage it.
type Handover struct {
	Charts []api.ChartRelease
	// Manifests is a stream of YAML documents.
	Manifests string
}

// WhyHandedOver is part of a kind's plan.KeepRule. What Fitout made in a cluster stays there once someone else is to manage it.
func (b *Builder) WhyHandedOver(record plan.Record) string {
	if b.Spec != nil && !b.InCluster.Manage && resource.IsInKubernetes(record.Key) {
		return "manage_kubernetes is false"
	}
	return ""
}

// WantObject wants a Kubernetes object, or hands it over and returns no key.
func (b *Builder) WantObject(purpose string, sharing plan.Sharing, object kube.Object, needs ...plan.Key) plan.Key {
	if !b.InCluster.Manage {
		b.HandOverObject(object.Manifest)
		return ""
	}
	object.Kube, object.Force, object.Timeout = b.Kube, b.InCluster.Force, b.InCluster.Timeout()
	return b.Want(purpose, sharing, object, needs...)
}

// HandOverObject puts an object into the outputs.
func (b *Builder) HandOverObject(object *unstructured.Unstructured) {
	text, err := yaml.Marshal(object.Object)
	b.err = errors.Join(b.err, err)
	b.Handover.Manifests += "---\n" + string(text)
}

// WantNamespace relies on a namespace that is there. One that Fitout makes goes with its last user, if it is empty by then.
func (b *Builder) WantNamespace(purpose, name string, labels map[string]string) plan.Key {
	namespace := &unstructured.Unstructured{}
	namespace.SetAPIVersion("v1")
	namespace.SetKind("Namespace")
	namespace.SetName(name)
	namespace.SetLabels(labels)
	object := kube.Object{Manifest: namespace, AnyWillDo: true}
	if b.Wants(object.Key()) {
		return object.Key()
	}
	return b.WantObject(purpose, plan.Shared, object)
}

// WantHelmRelease wants a Helm release, or hands it over and returns no key.
func (b *Builder) WantHelmRelease(purpose string, sharing plan.Sharing, release helm.Release, needs ...plan.Key) plan.Key {
	if !b.InCluster.Manage {
		b.HandOverHelmRelease(release)
		return ""
	}
	release.Kube, release.Charts, release.Force, release.Timeout = b.Kube, b.Charts, b.InCluster.Force, b.InCluster.Timeout()
	return b.Want(purpose, sharing, release, needs...)
}

// ChartPin names the pin of a chart's version.
func ChartPin(chart string) string { return chart + " chart" }

// VersionToHandOver is the spec's version of a chart, or the one that Fitout had installed, or else the fallback. It asks no repository.
func (b *Builder) VersionToHandOver(chart, given, fallback string) string {
	if given != "" {
		return b.Pin(ChartPin(chart), given)
	}
	return cmp.Or(b.KeepPin(ChartPin(chart)), fallback)
}

// HandOverHelmRelease puts a Helm release into the outputs. Its version may be a range.
func (b *Builder) HandOverHelmRelease(release helm.Release) {
	values, err := release.AllValues()
	text, _ := json.Marshal(values) // They were decoded from JSON.
	b.err = errors.Join(b.err, err)
	b.Handover.Charts = append(b.Handover.Charts, api.ChartRelease{
		Name: release.Name, Namespace: release.Namespace, Chart: release.Chart,
		Repository: b.Charts.Repository(release.Chart), Version: release.Version, Values: text,
	})
}

// Templates reads a kind's named templates, each of one object in YAML. A value goes in through `json`, so that it stays a value.
func Templates(text string) *template.Template {
	return template.Must(template.New("").Option("missingkey=error").Funcs(template.FuncMap{"json": func(value any) (string, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	}}).Parse(text))
}

// Render fills in one of a kind's templates. A failure shows in the error of DesiredState.
func (b *Builder) Render(templates *template.Template, name string, data any) *unstructured.Unstructured {
	var text strings.Builder
	object := &unstructured.Unstructured{}
	err := templates.ExecuteTemplate(&text, name, data)
	if err == nil {
		err = yaml.UnmarshalStrict([]byte(text.String()), object)
	}
	if err != nil {
		b.err = errors.Join(b.err, fmt.Errorf("rendering the %s: %w", name, err))
		return &unstructured.Unstructured{Object: map[string]any{}}
	}
	return object
}
