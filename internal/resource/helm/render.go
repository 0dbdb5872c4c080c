package helm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
)

// renderer renders one chart for one release. It never asks the cluster, so what it gives in a run is what it gave
// for the plan: every rendering is a first install, and a template's lookup finds nothing.
type renderer struct {
	Release
	archive      archive
	capabilities *common.Capabilities
}

// rendering is a chart with its values filled in.
type rendering struct {
	chart *chart.Chart
	// objects are in the order in which Helm installs them.
	objects []object
	// firstCRDs come from the chart's crds folder. As in Helm, they are made if they are missing, and never touched again.
	firstCRDs    []object
	skippedHooks []string
}

func (r Release) newRenderer(ctx context.Context, packed archive) (renderer, error) {
	version, err := r.Kube.Version(ctx)
	if err != nil {
		return renderer{}, err
	}
	parsed, err := common.ParseKubeVersion(version)
	if err != nil {
		return renderer{}, fmt.Errorf("reading the Kubernetes version: %w", err)
	}
	apis, err := r.Kube.BuiltInAPIs(ctx)
	if err != nil {
		return renderer{}, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *parsed, slices.Concat(apis, r.APIs)
	return renderer{Release: r, archive: packed, capabilities: capabilities}, nil
}

// load unpacks the chart afresh, since values change it, and completes the values with the chart's own.
func (r renderer) load(values Values) (*chart.Chart, common.Values, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(r.archive.data))
	if err != nil {
		return nil, nil, &sourceError{chart: r.Chart, repository: r.Charts.Repository(r.Chart), cause: err}
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return nil, nil, renderError{err}
	}
	options := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, values, options, r.capabilities, true)
	if err != nil {
		return nil, nil, renderError{err}
	}
	return loaded, scope, nil
}

// renderError is a chart's own refusal of its values, or output that is not a set of objects.
type renderError struct{ error }

func (r renderer) render(ctx context.Context, values Values, now time.Time) (rendering, error) {
	loaded, scope, err := r.load(values)
	if err != nil {
		return rendering{}, err
	}
	files, err := engine.Engine{CustomTemplateFuncs: template.FuncMap{"now": func() time.Time { return now }}}.RenderWithContext(ctx, loaded, scope)
	if err != nil {
		return rendering{}, renderError{err}
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	result, err := r.collect(loaded, files)
	if err != nil {
		return rendering{}, renderError{err}
	}
	return result, nil
}

func (r renderer) collect(loaded *chart.Chart, files map[string]string) (rendering, error) {
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return rendering{}, err
	}
	result := rendering{chart: loaded}
	for _, hook := range hooks {
		if err := r.addHook(&result, hook); err != nil {
			return rendering{}, fmt.Errorf("%s: %w", hook.Path, err)
		}
	}
	for _, document := range documents {
		objects, err := r.parseObjects(document.Content + "\n") // As Helm ends each document.
		if err != nil {
			return rendering{}, fmt.Errorf("%s: %w", document.Name, err)
		}
		result.objects = append(result.objects, objects...)
	}
	for i, o := range result.objects {
		if hasID(result.objects[:i], o.id) {
			return rendering{}, fmt.Errorf("it gives %s twice", o.id)
		}
		editImages(o.Unstructured, r.Charts.Mirrors().Rewrite)
	}
	if r.SkipCRDs {
		return result, nil
	}
	for _, file := range loaded.CRDObjects() {
		objects, err := r.parseObjects(string(file.File.Data))
		if err != nil {
			return rendering{}, fmt.Errorf("%s: %w", file.Filename, err)
		}
		result.firstCRDs = append(result.firstCRDs, slices.DeleteFunc(objects, func(o object) bool { return hasID(result.objects, o.id) })...)
	}
	return result, nil
}

// addHook runs no hook, since a write never waits for a pod. But charts also use hooks to put a Secret or a ConfigMap
// in place early, and those become ordinary objects.
func (r renderer) addHook(into *rendering, hook *release.Hook) error {
	isData := hook.Kind == manifest.Secret.Kind || hook.Kind == manifest.ConfigMap.Kind
	if !isData || !slices.Contains(hook.Events, release.HookPreInstall) {
		if slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool { return event != release.HookTest }) {
			into.skippedHooks = append(into.skippedHooks, hook.Kind+" "+hook.Name)
		}
		return nil
	}
	objects, err := r.parseObjects(hook.Manifest)
	for _, o := range objects {
		for _, name := range []string{release.HookAnnotation, release.HookWeightAnnotation, release.HookDeleteAnnotation} {
			unstructured.RemoveNestedField(o.Object, "metadata", "annotations", name)
		}
	}
	into.objects = append(into.objects, objects...)
	return err
}
