package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/internal/plan"
)

// A receipt in a call's context takes the id under which the API server's audit log has the write.
type (
	receipt    struct{ auditID string }
	receiptKey struct{}
)

// Write describes a call as a write that the executor may make. The call must pass its context on.
func Write(operation, target string, call func(context.Context) error) plan.Write {
	return plan.Write{Operation: operation, Target: target, IDName: "kubernetes_audit_id", Do: func(ctx context.Context) (string, error) {
		var answer receipt
		err := call(context.WithValue(ctx, receiptKey{}, &answer))
		return answer.auditID, err
	}}
}

// ApplyOptions say how an object is applied.
type ApplyOptions struct {
	// Over is the object that was observed. If it is nil, the apply can only create.
	Over *unstructured.Unstructured
	// Force takes fields from their other managers.
	Force  bool
	DryRun bool
}

// No object has this version: etcd's first write gets 2.
const impossibleVersion = "1"

// Apply makes a server-side apply, which fails if the object has been made or replaced since it was observed.
func (c *Cluster) Apply(ctx context.Context, object *unstructured.Unstructured, how ApplyOptions) (*unstructured.Unstructured, error) {
	object = object.DeepCopy()
	if how.Over != nil {
		object.SetUID(how.Over.GetUID())
	} else {
		// An apply has no "create only". But it ignores the version if it creates, and checks it if it does not.
		object.SetResourceVersion(impossibleVersion)
	}
	options := metav1.ApplyOptions{FieldManager: FieldManager, Force: how.Force}
	if how.DryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	var result *unstructured.Unstructured
	objects, err := c.collection(ctx, object.GroupVersionKind(), object.GetNamespace())
	if err == nil {
		result, err = objects.Apply(ctx, object.GetName(), object, options)
	}
	if IsInvalid(err) && c.isNewlyRedefined(ctx, object.GroupVersionKind()) {
		err = &redefinedError{kind: object.GetKind()}
	}
	if err != nil {
		return nil, fmt.Errorf("applying %s: %w", RefOf(object), err)
	}
	return result, nil
}

// For this long after a CustomResourceDefinition is changed, an API server may still judge by the old one.
const redefinitionLag = 10 * time.Second

// isNewlyRedefined is false where it cannot tell, which leaves a refusal standing.
func (c *Cluster) isNewlyRedefined(ctx context.Context, kind schema.GroupVersionKind) bool {
	found, err := c.locate(ctx, kind)
	if err != nil {
		return false
	}
	definition, _ := c.Get(ctx, Ref{Kind: Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Name: found.resource.GroupResource().String()})
	return definition != nil && definition.GetGeneration() > 1 &&
		slices.ContainsFunc(definition.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Time != nil && time.Since(entry.Time.Time).Abs() < redefinitionLag
		})
}

// DryRunCreate has the cluster judge an object, admission webhooks included, and returns it as it would be stored.
// See IsPremature and IsInvalid for its errors.
func (c *Cluster) DryRunCreate(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var result *unstructured.Unstructured
	objects, err := c.collection(ctx, object.GroupVersionKind(), object.GetNamespace())
	if err == nil {
		result, err = objects.Create(ctx, object, metav1.CreateOptions{
			DryRun: []string{metav1.DryRunAll}, FieldManager: FieldManager, FieldValidation: metav1.FieldValidationStrict,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("trying out %s: %w", RefOf(object), err)
	}
	return result, nil
}

// HasRetiredManagers tells whether an apply failed because someone once wrote the object in an API version that its
// definition has since dropped. Every apply then fails, until UpgradeFieldManagers.
func HasRetiredManagers(err error) bool {
	return answerHas(err, "request to convert CR to an invalid group/version")
}

// UpgradeFieldManagers has every manager of an object hold its fields in the version in which the object was read.
func (c *Cluster) UpgradeFieldManagers(ctx context.Context, live *unstructured.Unstructured) error {
	managers := live.GetManagedFields()
	for i := range managers {
		managers[i].APIVersion = live.GetAPIVersion()
	}
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {ResourceVersion: live.GetResourceVersion(), ManagedFields: managers}})
	if err != nil {
		return err
	}
	objects, err := c.collection(ctx, live.GroupVersionKind(), live.GetNamespace())
	if err == nil {
		_, err = objects.Patch(ctx, live.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	}
	if err != nil {
		return fmt.Errorf("renewing the managers of %s: %w", RefOf(live), err)
	}
	return nil
}

// RemoveFields removes fields by their JSON pointers, in order. Those count the items of lists, so the write fails if the object
// has changed since it was observed. A dry run does not, since a change of its status should not end a plan.
func (c *Cluster) RemoveFields(ctx context.Context, live *unstructured.Unstructured, pointers []string, dryRun bool) (*unstructured.Unstructured, error) {
	var operations []map[string]string
	for _, pointer := range pointers {
		operations = append(operations, map[string]string{"op": "remove", "path": pointer})
	}
	options := metav1.PatchOptions{FieldManager: FieldManager}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	} else {
		operations = append(operations, map[string]string{"op": "replace", "path": "/metadata/resourceVersion", "value": live.GetResourceVersion()})
	}
	patch, _ := json.Marshal(operations) // Strings always encode.
	var result *unstructured.Unstructured
	objects, err := c.collection(ctx, live.GroupVersionKind(), live.GetNamespace())
	if err == nil {
		result, err = objects.Patch(ctx, live.GetName(), types.JSONPatchType, patch, options)
	}
	if err != nil {
		return nil, fmt.Errorf("removing fields of %s: %w", RefOf(live), err)
	}
	return result, nil
}

// Delete deletes the very object that was observed, and no later one of its name. One that is gone is no error.
func (c *Cluster) Delete(ctx context.Context, live *unstructured.Unstructured) error {
	objects, err := c.collection(ctx, live.GroupVersionKind(), live.GetNamespace())
	if err == nil {
		err = objects.Delete(ctx, live.GetName(), metav1.DeleteOptions{
			Preconditions: metav1.NewUIDPreconditions(string(live.GetUID())), PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting %s: %w", RefOf(live), err)
	}
	return nil
}
