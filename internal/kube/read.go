package kube

import (
	"context"
	"fmt"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const pageSize = 500

// Kind names a kind as a manifest does.
func Kind(apiVersion, kind string) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(apiVersion, kind)
}

// Ref names an object. Without a version it means whichever the cluster prefers.
type Ref struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
}

// RefOf names an object.
func RefOf(object *unstructured.Unstructured) Ref {
	return Ref{Kind: object.GroupVersionKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// AnyVersion names the object in whichever version the cluster prefers.
func (r Ref) AnyVersion() Ref {
	r.Kind.Version = ""
	return r
}

// String is for messages, as in "Deployment kube-system/karpenter".
func (r Ref) String() string { return r.Kind.Kind + " " + path.Join(r.Namespace, r.Name) }

// Get returns nil for an object that is missing, or whose kind is.
func (c *Cluster) Get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	var object *unstructured.Unstructured
	objects, err := c.collection(ctx, ref.Kind, ref.Namespace)
	if err == nil {
		object, err = objects.Get(ctx, ref.Name, metav1.GetOptions{})
	}
	if err != nil && !isAbsent(err) {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	return object, nil
}

// Query narrows a list. The zero Query finds every object of the kind.
type Query struct {
	Namespace string
	// Labels and Fields are selectors.
	Labels, Fields string
}

// List finds nothing where the kind is missing.
func (c *Cluster) List(ctx context.Context, kind schema.GroupVersionKind, query Query) ([]unstructured.Unstructured, error) {
	objects, err := c.collection(ctx, kind, query.Namespace)
	options := metav1.ListOptions{LabelSelector: query.Labels, FieldSelector: query.Fields, Limit: pageSize}
	var all []unstructured.Unstructured
	for err == nil {
		var page *unstructured.UnstructuredList
		if page, err = objects.List(ctx, options); err != nil {
			break
		}
		all = append(all, page.Items...)
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return all, nil
		}
	}
	if isAbsent(err) {
		return nil, nil
	}
	return nil, fmt.Errorf("listing the kind %s: %w", kind.GroupKind(), err)
}

func isAbsent(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

// Get is Cluster.Get for a type, which may declare only the fields that it needs.
func Get[Object any](ctx context.Context, cluster *Cluster, ref Ref) (*Object, error) {
	object, err := cluster.Get(ctx, ref)
	if object == nil {
		return nil, err
	}
	return As[Object](object)
}

// List is Cluster.List for a type.
func List[Object any](ctx context.Context, cluster *Cluster, kind schema.GroupVersionKind, query Query) ([]*Object, error) {
	objects, err := cluster.List(ctx, kind, query)
	if err != nil {
		return nil, err
	}
	typed := make([]*Object, len(objects))
	for i := range objects {
		if typed[i], err = As[Object](&objects[i]); err != nil {
			return nil, err
		}
	}
	return typed, nil
}

// As gives an object its type.
func As[Object any](object *unstructured.Unstructured) (*Object, error) {
	var typed Object
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", RefOf(object), err)
	}
	return &typed, nil
}

// EachPage lists with a typed client, and keeps no page once it has been taken.
func EachPage[Page interface{ GetContinue() string }](
	ctx context.Context, what string, list func(context.Context, metav1.ListOptions) (Page, error), take func(Page),
) error {
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := list(ctx, options)
		if err != nil {
			return fmt.Errorf("listing the %s: %w", what, err)
		}
		take(page)
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}
