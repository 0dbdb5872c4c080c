package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// The label and the annotations by which Helm knows a release's objects.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	releaseAnnotation   = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

// object is one of a release's objects, as the chart renders it.
type object struct {
	*unstructured.Unstructured
	// id starts the names of its fields. It has a namespace only where that is not the release's,
	// since whether a kind has one cannot be told before the kind is installed.
	id string
}

// field names one of the object's fields among those of the whole release.
func (o object) field(path string) string { return o.id + ": " + path }

// parseObjects reads a stream of YAML documents.
func (r Release) parseObjects(text string) ([]object, error) {
	documents := releaseutil.SplitManifests(text)
	order := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	var objects []object
	for _, name := range order {
		document, err := yaml.YAMLToJSON([]byte(documents[name]))
		if err != nil {
			return nil, err
		}
		var list *struct {
			Kind  string            `json:"kind"`
			Items []json.RawMessage `json:"items"`
		}
		if err := json.Unmarshal(document, &list); err != nil {
			return nil, err
		}
		if list == nil { // It holds only comments.
			continue
		}
		if list.Kind != "List" {
			list.Items = []json.RawMessage{document}
		}
		for _, item := range list.Items {
			parsed, err := manifest.From(item)
			if err != nil {
				return nil, err
			}
			objects = append(objects, r.identify(parsed))
		}
	}
	return objects, nil
}

func (r Release) identify(parsed *unstructured.Unstructured) object {
	namespace := parsed.GetNamespace()
	if namespace == r.Namespace {
		namespace = ""
	}
	return object{parsed, path.Join(manifest.KindOf(parsed).String(), namespace, parsed.GetName())}
}

// joinObjects undoes parseObjects.
func joinObjects(objects []object) (string, error) {
	var text strings.Builder
	for _, o := range objects {
		document, err := yaml.Marshal(o.Object)
		if err != nil {
			return "", fmt.Errorf("encoding %s: %w", o.id, err)
		}
		text.WriteString("---\n")
		text.Write(document)
	}
	return text.String(), nil
}

// inNamespace is a copy of an object in the namespace that it goes to. A kind without namespaces drops that again.
func (r Release) inNamespace(o object) *unstructured.Unstructured {
	placed := o.DeepCopy()
	if placed.GetNamespace() == "" {
		placed.SetNamespace(r.Namespace)
	}
	return placed
}

// withOwnership is an object as it is applied.
func (r Release) withOwnership(o object, owner plan.Owner) *unstructured.Unstructured {
	marked := r.inNamespace(o)
	manifest.Mark(marked, owner)
	manifest.Label(marked, managedByLabel, "Helm")
	manifest.Annotate(marked, releaseAnnotation, r.Name)
	manifest.Annotate(marked, namespaceAnnotation, r.Namespace)
	return marked
}

// isInRelease tells whether Helm takes a live object for this release's.
func (r Release) isInRelease(live *unstructured.Unstructured) bool {
	return manifest.Annotation(live, releaseAnnotation) == r.Name && manifest.Annotation(live, namespaceAnnotation) == r.Namespace
}

func fieldsOf(objects []object, owner plan.Owner) plan.Fields {
	fields := plan.Fields{}
	for _, o := range objects {
		for path, value := range manifest.Fields(o.Unstructured, owner) {
			fields[o.field(path)] = value
		}
	}
	return fields
}

func hasID(objects []object, id string) bool {
	return slices.ContainsFunc(objects, func(o object) bool { return o.id == id })
}
