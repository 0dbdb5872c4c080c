package manifest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Removal is what it takes to delete an object. Just one of its fields is set.
type Removal struct {
	Writes  []plan.Write
	Waiting string
	// InUse completes "it stays, since": deleting it would take someone else's objects too.
	InUse string
}

// PlanRemoval deletes a Namespace or a CustomResourceDefinition only once it is empty.
func PlanRemoval(ctx context.Context, cluster *kube.Cluster, live *unstructured.Unstructured, owner plan.Owner) (Removal, error) {
	if live.GetDeletionTimestamp() != nil {
		return Removal{Waiting: Terminating(live)}, nil
	}
	contents, err := contentsOf(ctx, cluster, live)
	if discovery.IsGroupDiscoveryFailedError(err) {
		return Removal{InUse: fmt.Sprintf("Fitout cannot see all that it holds (%v)", err)}, nil
	} else if err != nil {
		return Removal{}, fmt.Errorf("finding what %s holds: %w", target(live), err)
	}
	var leaving, staying []string
	for _, object := range contents {
		switch {
		case isBuiltIn(&object):
		case isBeingRemoved(&object, owner):
			leaving = append(leaving, target(&object))
		default:
			staying = append(staying, target(&object))
		}
	}
	slices.Sort(staying)
	slices.Sort(leaving)
	switch {
	case len(staying) > 0:
		return Removal{InUse: "deleting it would also delete " + english.Some(staying)}, nil
	case len(leaving) > 0:
		return Removal{Waiting: fmt.Sprintf("%s still holds %s", target(live), english.Some(leaving))}, nil
	}
	deletion := kube.Write("kubernetes:Delete", target(live), func(ctx context.Context) error { return cluster.Delete(ctx, live) })
	return Removal{Writes: []plan.Write{deletion}}, nil
}

// Terminating says what holds up an object's deletion.
func Terminating(live *unstructured.Unstructured) string {
	waiting := target(live) + " is being deleted"
	if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
		waiting += ", and waits for the finalizers " + english.Some(finalizers)
	}
	return waiting
}

// DefinedKind is the kind that a CustomResourceDefinition brings.
func DefinedKind(crd *unstructured.Unstructured) schema.GroupKind {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return schema.GroupKind{Group: group, Kind: kind}
}

// IsKept tells whether a chart asks that an object outlive its Helm release.
func IsKept(object *unstructured.Unstructured) bool {
	return strings.EqualFold(strings.TrimSpace(Annotation(object, "helm.sh/resource-policy")), "keep")
}

// contentsOf lists the objects that go when this one does.
func contentsOf(ctx context.Context, cluster *kube.Cluster, live *unstructured.Unstructured) ([]unstructured.Unstructured, error) {
	if KindOf(live) == CRD {
		return cluster.List(ctx, DefinedKind(live).WithVersion(""), kube.Query{})
	}
	if KindOf(live) != Namespace {
		return nil, nil
	}
	kinds, err := cluster.NamespacedKinds(ctx)
	if err != nil {
		return nil, err
	}
	// These are only traces of what has run there.
	ephemeralKinds := []string{"Event", "Event.events.k8s.io", "Lease.coordination.k8s.io", "Endpoints"}
	kinds = slices.DeleteFunc(kinds, func(kind schema.GroupVersionKind) bool {
		return slices.Contains(ephemeralKinds, kind.GroupKind().String())
	})
	lists := make([][]unstructured.Unstructured, len(kinds))
	err = cloud.Each(kinds, func(i int, kind schema.GroupVersionKind) (err error) {
		lists[i], err = cluster.List(ctx, kind, kube.Query{Namespace: live.GetName()})
		return err
	})
	return slices.Concat(lists...), err
}

// isBuiltIn spots what Kubernetes puts in every namespace.
func isBuiltIn(object *unstructured.Unstructured) bool {
	return KindOf(object) == ConfigMap && object.GetName() == "kube-root-ca.crt" ||
		KindOf(object) == schema.GroupKind{Kind: "ServiceAccount"} && object.GetName() == "default"
}

// isBeingRemoved spots an object that an earlier step should take away. A plan is made while those are still there,
// so they are waited for, and are no reason to keep what holds them.
func isBeingRemoved(object *unstructured.Unstructured, owner plan.Owner) bool {
	marked := OwnerOf(object)
	if isHelmReleaseRecord(object) {
		marked = OwnerOfLabels(object.GetLabels(), owner)
	}
	isOurs := marked == owner || marked.Within(owner) && (marked == owner.Shared() || owner == owner.Shared())
	isOfAddon := slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "eks" })
	return isOurs && !IsKept(object) || isOfAddon || object.GetDeletionTimestamp() != nil || len(object.GetOwnerReferences()) > 0
}

func isHelmReleaseRecord(object *unstructured.Unstructured) bool {
	return KindOf(object) == Secret && object.Object["type"] == "helm.sh/release.v1"
}
