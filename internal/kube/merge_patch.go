package kube

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// PatchSpec merges some annotations and a part of a spec into the very object that was observed. A nil value removes its field.
func (c *Cluster) PatchSpec(ctx context.Context, live *unstructured.Unstructured, annotations, spec map[string]any) error {
	return c.MergePatch(ctx, RefOf(live), FieldManager, map[string]any{"metadata": map[string]any{"uid": live.GetUID(), "annotations": annotations}, "spec": spec})
}

// MergePatch writes some fields as a field manager. A nil value removes its field.
func (c *Cluster) MergePatch(ctx context.Context, ref Ref, manager string, fields map[string]any) error {
	patch, _ := json.Marshal(fields) // Plain data always encodes.
	objects, err := c.collection(ctx, ref.Kind, ref.Namespace)
	if err == nil {
		_, err = objects.Patch(ctx, ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager})
	}
	if err != nil {
		return fmt.Errorf("changing %s: %w", ref, err)
	}
	return nil
}
