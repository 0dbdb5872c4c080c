package kube

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
)

// location is where the API serves a kind.
type location struct {
	resource   schema.GroupVersionResource
	namespaced bool
}

// Serves tells whether the cluster has a kind. An empty version matches any.
func (c *Cluster) Serves(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	_, err := c.locate(ctx, kind)
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil, err
}

// collection ignores the namespace for a kind that has none.
func (c *Cluster) collection(ctx context.Context, kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	open, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	found, err := c.locate(ctx, kind)
	if err != nil {
		return nil, err
	}
	if !found.namespaced {
		namespace = ""
	}
	return open.dynamic.Resource(found.resource).Namespace(namespace), nil
}

// locate asks about the kind's own group alone, so that a broken extension elsewhere does no harm.
// It does not remember a miss, since an earlier step may be about to install the kind.
func (c *Cluster) locate(ctx context.Context, kind schema.GroupVersionKind) (location, error) {
	if known, found := c.served.Load(kind); found {
		return known.(location), nil
	}
	versions, err := c.versionsToTry(ctx, kind)
	if err != nil {
		return location{}, err
	}
	for _, version := range versions {
		groupVersion := kind.GroupKind().WithVersion(version).GroupVersion()
		at := path.Join("/apis", groupVersion.String())
		if kind.Group == "" {
			at = path.Join("/api", version)
		}
		var list metav1.APIResourceList
		if err := c.discover(ctx, at, &list); err != nil {
			return location{}, err
		}
		for _, resource := range list.APIResources {
			if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
				found := location{groupVersion.WithResource(resource.Name), resource.Namespaced}
				c.served.Store(kind, found)
				return found, nil
			}
		}
	}
	return location{}, &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: versions}
}

func (c *Cluster) versionsToTry(ctx context.Context, kind schema.GroupVersionKind) ([]string, error) {
	switch {
	case kind.Version != "":
		return []string{kind.Version}, nil
	case kind.Group == "":
		return []string{"v1"}, nil
	}
	var group metav1.APIGroup
	err := c.discover(ctx, path.Join("/apis", kind.Group), &group)
	var versions []string
	for _, version := range group.Versions { // They come best first.
		versions = append(versions, version.Version)
	}
	return versions, err
}

// discover leaves the document empty where the path is not served.
func (c *Cluster) discover(ctx context.Context, at string, into runtime.Object) error {
	open, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if err := open.typed.RESTClient().Get().AbsPath(at).Do(ctx).Into(into); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("reading %s: %w", at, err)
	}
	return nil
}

// Version is the API server's, such as "v1.33.4-eks-b707fbb".
func (c *Cluster) Version(ctx context.Context) (string, error) {
	open, err := c.connect(ctx)
	if err != nil {
		return "", err
	}
	info, err := open.typed.ServerVersionWithContext(ctx)
	if err != nil {
		return "", fmt.Errorf("reading the Kubernetes version: %w", err)
	}
	return info.GitVersion, nil
}

// BuiltInAPIs lists what the cluster serves without any extension, both as "apps/v1" and as "apps/v1/Deployment".
func (c *Cluster) BuiltInAPIs(ctx context.Context) ([]string, error) {
	open, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	_, lists, err := open.typed.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // Only extensions fail on their own.
		return nil, fmt.Errorf("listing the cluster's APIs: %w", err)
	}
	var apis []string
	for _, list := range lists {
		group := schema.FromAPIVersionAndKind(list.GroupVersion, "").Group
		if !scheme.Scheme.IsGroupRegistered(group) && group != "apiextensions.k8s.io" && group != "apiregistration.k8s.io" {
			continue
		}
		apis = append(apis, list.GroupVersion)
		for _, resource := range list.APIResources {
			apis = append(apis, list.GroupVersion+"/"+resource.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis), nil
}

// NamespacedKinds lists the kinds whose objects go when their namespace does.
// Its error satisfies discovery.IsGroupDiscoveryFailedError where an extension does not answer.
func (c *Cluster) NamespacedKinds(ctx context.Context) ([]schema.GroupVersionKind, error) {
	open, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	lists, err := open.typed.ServerPreferredNamespacedResourcesWithContext(ctx)
	if err != nil {
		return nil, err
	}
	var kinds []schema.GroupVersionKind
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		for _, resource := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind)
			c.served.Store(kind, location{kind.GroupVersion().WithResource(resource.Name), true})
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}
