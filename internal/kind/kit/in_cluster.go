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
	timeout, _ := time.ParseDuration(c.ReadyTimeout) // The schema has checked it.
	return timeout
}

// Handover is the Kubernetes half, for the outputs, where Fitout does not manage it.
type Handover struct {
	Charts []api.ChartRelease
	// Manifests is a stream of YAML documents.
	Manifests string
}

// WhyHandedOver is for a kind's plan.Keeper. What Fitout made in a cluster stays there once someone else is to manage it.
func (d *Builder) WhyHandedOver(record plan.Record) string {
	if d.Spec != nil && !d.InCluster.Manage && resource.IsInKubernetes(record.Key) {
		return "manage_kubernetes is false"
	}
	return ""
}

// WantObject wants a Kubernetes object, or hands it over and returns no key.
func (d *Builder) WantObject(purpose string, sharing plan.Sharing, object kube.Object, needs ...plan.Key) plan.Key {
	if !d.InCluster.Manage {
		d.HandOverObject(object.Manifest)
		return ""
	}
	object.Kube, object.Force, object.Timeout = d.Kube, d.InCluster.Force, d.InCluster.Timeout()
	return d.Want(purpose, sharing, object, needs...)
}

// HandOverObject puts an object into the outputs.
func (d *Builder) HandOverObject(object *unstructured.Unstructured) {
	text, err := yaml.Marshal(object.Object)
	d.Handover.Manifests, d.err = d.Handover.Manifests+"---\n"+string(text), errors.Join(d.err, err)
}

// WantNamespace relies on a namespace that is there. One that Fitout makes goes with its last user, if it is empty by then.
func (d *Builder) WantNamespace(purpose, name string, labels map[string]string) plan.Key {
	namespace := &unstructured.Unstructured{}
	namespace.SetAPIVersion("v1")
	namespace.SetKind("Namespace")
	namespace.SetName(name)
	namespace.SetLabels(labels)
	object := kube.Object{Manifest: namespace, AnyWillDo: true}
	if d.Wants(object.Key()) {
		return object.Key()
	}
	return d.WantObject(purpose, plan.Shared, object)
}

// WantHelmRelease wants a Helm release, or hands it over and returns no key.
func (d *Builder) WantHelmRelease(purpose string, sharing plan.Sharing, release helm.Release, needs ...plan.Key) plan.Key {
	if !d.InCluster.Manage {
		d.HandOverHelmRelease(release)
		return ""
	}
	release.Kube, release.Charts, release.Force, release.Timeout = d.Kube, d.Charts, d.InCluster.Force, d.InCluster.Timeout()
	return d.Want(purpose, sharing, release, needs...)
}

// ChartPin names the pin of a chart's version.
func ChartPin(chart string) string { return chart + " chart" }

// VersionToHandOver asks no repository. It is the spec's version, or the one that Fitout had installed, or else a range.
func (d *Builder) VersionToHandOver(chart, given, fallback string) string {
	if given != "" {
		return d.Pin(ChartPin(chart), given)
	}
	return cmp.Or(d.KeepPin(ChartPin(chart)), fallback)
}

// HandOverHelmRelease puts a release into the outputs. Its version may be a range.
func (d *Builder) HandOverHelmRelease(release helm.Release) {
	values, err := release.AllValues()
	text, _ := json.Marshal(values) // They were decoded from JSON.
	d.Handover.Charts, d.err = append(d.Handover.Charts, api.ChartRelease{
		Name: release.Name, Namespace: release.Namespace, Chart: release.Chart, Repository: d.Charts.Repository(release.Chart), Version: release.Version, Values: text,
	}), errors.Join(d.err, err)
}

// Templates reads a kind's named templates, each of one object in YAML. A value goes in through `json`, so that it stays a value.
func Templates(text string) *template.Template {
	return template.Must(template.New("").Option("missingkey=error").Funcs(template.FuncMap{"json": func(value any) (string, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	}}).Parse(text))
}

// Render fills one of them in. A failure shows in the Blueprint's error.
func (d *Builder) Render(templates *template.Template, name string, data any) *unstructured.Unstructured {
	var text strings.Builder
	object := &unstructured.Unstructured{}
	err := templates.ExecuteTemplate(&text, name, data)
	if err == nil {
		err = yaml.UnmarshalStrict([]byte(text.String()), object)
	}
	if err != nil {
		d.err = errors.Join(d.err, fmt.Errorf("rendering the %s: %w", name, err))
		return &unstructured.Unstructured{Object: map[string]any{}}
	}
	return object
}
