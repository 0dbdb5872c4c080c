// Package manifest holds what lone Kubernetes objects and those of a Helm release have in common:
// their fields, their owner, and the rules for changing and deleting them.
package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// Kinds that have rules of their own.
var (
	CRD       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Namespace = schema.GroupKind{Kind: "Namespace"}
	Secret    = schema.GroupKind{Kind: "Secret"}
	ConfigMap = schema.GroupKind{Kind: "ConfigMap"}
)

// KindOf is an object's kind, whatever its version.
func KindOf(object *unstructured.Unstructured) schema.GroupKind {
	return object.GroupVersionKind().GroupKind()
}

// From makes a manifest of anything that encodes as one in JSON. A type of k8s.io/api need not name its kind.
func From(source any) (*unstructured.Unstructured, error) {
	text, err := json.Marshal(source)
	if err != nil {
		return nil, fmt.Errorf("encoding a manifest: %w", err)
	}
	object := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(text, &object.Object); err != nil {
		return nil, fmt.Errorf("reading a manifest: %w", err)
	}
	if typed, ok := source.(runtime.Object); ok && object.GetKind() == "" {
		if kinds, _, err := scheme.Scheme.ObjectKinds(typed); err == nil {
			object.SetGroupVersionKind(kinds[0])
		}
	}
	if object.GetAPIVersion() == "" || object.GetKind() == "" || object.GetName() == "" {
		return nil, fmt.Errorf("a manifest lacks one of apiVersion (%q), kind (%q) and name (%q)", object.GetAPIVersion(), object.GetKind(), object.GetName())
	}
	delete(object.Object, "status")
	if KindOf(object) == Secret {
		encodeStringData(object)
	}
	leaveToControllers(object)
	return object, nil
}

// encodeStringData does the API server's work for it, which otherwise never removes a key that is dropped.
func encodeStringData(secret *unstructured.Unstructured) {
	plain, _ := secret.Object["stringData"].(map[string]any)
	for key, value := range plain {
		if text, ok := value.(string); ok {
			child(secret.Object, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text))
			delete(plain, key)
		}
	}
	if len(plain) == 0 {
		delete(secret.Object, "stringData")
	}
}

// leaveToControllers drops placeholders that a controller fills in, and that would then be conflicts.
func leaveToControllers(object *unstructured.Unstructured) {
	if object.GetKind() == "ClusterRole" && object.Object["aggregationRule"] != nil {
		delete(object.Object, "rules")
	}
	for name := range object.GetAnnotations() {
		if !strings.HasPrefix(name, "cert-manager.io/inject-") || Annotation(object, name) == "none" {
			continue
		}
		unstructured.RemoveNestedField(object.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle")
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			if webhook, ok := webhook.(map[string]any); ok {
				unstructured.RemoveNestedField(webhook, "clientConfig", "caBundle")
			}
		}
	}
}

// Annotation is empty where the object has none of that name.
func Annotation(object *unstructured.Unstructured, name string) string {
	value, _, _ := unstructured.NestedString(object.Object, "metadata", "annotations", name)
	return value
}

// Annotate leaves other annotations as they are, even invalid ones, which SetAnnotations would hide from the API server.
func Annotate(object *unstructured.Unstructured, name, value string) {
	child(child(object.Object, "metadata"), "annotations")[name] = value
}

// Label is Annotate for a label.
func Label(object *unstructured.Unstructured, name, value string) {
	child(child(object.Object, "metadata"), "labels")[name] = value
}

func child(parent map[string]any, name string) map[string]any {
	found, ok := parent[name].(map[string]any)
	if !ok {
		found = map[string]any{}
		parent[name] = found
	}
	return found
}
