package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// RemoveAnnotations changes nothing else of the object that was observed.
func (c *Cluster) RemoveAnnotations(ctx context.Context, live *unstructured.Unstructured, names []string) error {
	gone := map[string]any{}
	for _, name := range names {
		gone[name] = nil
	}
	return c.patchMetadata(ctx, live, "annotations", gone)
}

// Annotate changes nothing else of the object that was observed.
func (c *Cluster) Annotate(ctx context.Context, live *unstructured.Unstructured, name, value string) error {
	return c.patchMetadata(ctx, live, "annotations", map[string]string{name: value})
}

// DropFieldManagers drops the field managers that made an object. Its fields keep their values. Otherwise each later change
// to one would be a conflict with a tool that has left. Who writes its status or its scale goes on doing so.
func (c *Cluster) DropFieldManagers(ctx context.Context, live *unstructured.Unstructured) error {
	isOwn := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
	}
	managers := slices.DeleteFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "" && !isOwn(entry) })
	if !slices.ContainsFunc(managers, isOwn) {
		// With no manager at all, the API server would give every field to one that it makes up.
		var own metav1.FieldsV1
		_ = own.UnmarshalJSON([]byte(`{"f:metadata":{"f:annotations":{"f:fitout/enablement":{}}}}`)) // It only keeps the text.
		managers = append(managers, metav1.ManagedFieldsEntry{
			Manager: FieldManager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: live.GetAPIVersion(), FieldsType: "FieldsV1", FieldsV1: &own,
		})
	}
	for i := range managers {
		managers[i].APIVersion = live.GetAPIVersion() // See HasRetiredManagers.
	}
	return c.patchMetadata(ctx, live, "managedFields", managers)
}

// patchMetadata names the object's UID, so that it fails on a later one of the same name.
func (c *Cluster) patchMetadata(ctx context.Context, live *unstructured.Unstructured, field string, value any) error {
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"uid": live.GetUID(), field: value}}) // Plain data always encodes.
	objects, err := c.collection(ctx, live.GroupVersionKind(), live.GetNamespace())
	if err == nil {
		_, err = objects.Patch(ctx, live.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	}
	if err != nil {
		return fmt.Errorf("changing the %s of %s: %w", field, RefOf(live), err)
	}
	return nil
}
