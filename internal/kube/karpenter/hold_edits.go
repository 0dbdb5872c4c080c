package karpenter

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
)

// HeldFor says that Fitout gave a node do-not-disrupt. Its value says for what.
const HeldFor = "fitout/held-for"

// forUpgrade is the value of HeldFor on the nodes of a pool that an upgrade may not edit.
const forUpgrade = "upgrade"

// Edit is one write of a hold. The functions that return edits return none once their work is done.
type Edit struct {
	Object kube.Ref
	// Does completes the object's name, and tells the edit from the next.
	Does  string
	Patch map[string]any
}

// Write has nothing to do once the object has gone.
func (e Edit) Write(cluster *kube.Cluster) plan.Write {
	return kube.Write("kubernetes:Patch", e.Object.String()+" "+e.Does, func(ctx context.Context) error {
		if err := cluster.MergePatch(ctx, e.Object, holdManager, e.Patch); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}

// editOf writes a hold and some values together, and only to the object as it was seen. A nil hold removes the annotation.
func editOf(live *unstructured.Unstructured, does string, hold *Hold, values map[string]any) Edit {
	annotations := map[string]any{HoldAnnotation: nil}
	if hold != nil {
		annotations[HoldAnnotation] = asJSON(hold)
	}
	patch := map[string]any{"metadata": map[string]any{"resourceVersion": live.GetResourceVersion(), "annotations": annotations}}
	after := live.DeepCopy()
	setFields(after, values)
	for field, value := range values {
		path := heldPaths[field]
		if _, stays, _ := unstructured.NestedFieldNoCopy(after.Object, path[:len(path)-1]...); !stays {
			path = path[:len(path)-1]
		}
		_ = unstructured.SetNestedField(patch, value, path...) // Each parent is an object.
	}
	return Edit{kube.RefOf(live), fmt.Sprintf("%s, from generation %d", does, live.GetGeneration()), patch}
}

// impose puts values in place of the owner's.
func impose(live *unstructured.Unstructured, does string, hold Hold, values map[string]any) []Edit {
	before, _ := HoldOn(live)
	if before.isIntact(live) && sameJSON(before.Put, values) && before.Version == hold.Version && before.Guarded == hold.Guarded {
		return nil
	}
	hold.Put, hold.Saved, hold.Managers = values, valuesOf(Unheld(live), lo.Keys(values)...), map[string][]fieldManager{}
	for field := range values {
		hold.Managers[field] = lo.Uniq(append(before.Managers[field], managersOf(live, field)...))
	}
	return []Edit{editOf(live, does, &hold, values)}
}

// StopDrift adds a budget that lets no drifted node of a pool go. Where the pool may not be edited, its nodes get do-not-disrupt.
func (s State) StopDrift(pool *NodePool, nodes []*corev1.Node, guarded bool) []Edit {
	if WhyUneditable(pool) != "" {
		return markNodes(pool.Name, nodes, true)
	}
	live := s.live[pool.UID]
	budgets, given := valueOf(Unheld(live), budgetsField).([]any)
	if !given {
		budgets = []any{map[string]any{"nodes": pool.Budgets()[0].Nodes}}
	}
	does := lo.Ternary(guarded, "held and guarded", "held")
	return impose(live, does, Hold{Guarded: guarded}, map[string]any{budgetsField: append(slices.Clone(budgets), noDrift)})
}

// AllowDrift gives a pool its own budgets again. Its annotation stays.
func (s State) AllowDrift(pool *NodePool, nodes []*corev1.Node) []Edit {
	return append(restoreValues(s.live[pool.UID]), markNodes(pool.Name, nodes, false)...)
}

// Pin has a class select some images by their ids. Karpenter hashes the family that it has resolved, so naming that drifts no node.
func (s State) Pin(class *NodeClass, version string, ids []string) []Edit {
	terms := lo.Map(ids, func(id string, _ int) any { return map[string]any{"id": id} })
	values := map[string]any{termsField: terms, familyField: AMIFamily(class.Spec.Family())}
	return impose(s.live[class.UID], "pinned to "+version, Hold{Version: version}, values)
}

// Lift is the next edit that ends the hold on a pool or a class.
func (s State) Lift(object metav1.Object) []Edit {
	live := s.live[object.GetUID()]
	if edits := restoreValues(live); len(edits) > 0 || !IsHeld(live) {
		return edits
	}
	// The writer of a value always becomes its manager, so it takes a second write to give that back.
	edit := editOf(live, "given back to its managers", nil, nil)
	edit.Patch["metadata"].(map[string]any)["managedFields"] = restoredManagers(live)
	return []Edit{edit}
}

// LiftNodes takes the hold off the nodes of every pool, also of one that has gone.
func LiftNodes(nodes []*corev1.Node) []Edit {
	return lo.Map(HeldNodes(nodes), func(node *corev1.Node, _ int) Edit { return markNode(node, false) })
}

// HeldNodes picks those that an upgrade has given do-not-disrupt.
func HeldNodes(nodes []*corev1.Node) []*corev1.Node {
	return lo.Filter(nodes, func(node *corev1.Node, _ int) bool { return node.Annotations[HeldFor] == forUpgrade })
}

// IsProtected tells a node to which its owner has given do-not-disrupt.
func IsProtected(node *corev1.Node) bool {
	return node.Annotations[DoNotDisrupt] == "true" && node.Annotations[HeldFor] != forUpgrade
}

func restoreValues(live *unstructured.Unstructured) []Edit {
	values := ownersValues(live)
	if len(values) == 0 {
		return nil
	}
	hold, _ := HoldOn(live)
	hold.Put, hold.Saved, hold.Version = nil, values, ""
	return []Edit{editOf(live, "with its own settings", &hold, values)}
}

func markNodes(pool string, nodes []*corev1.Node, held bool) (edits []Edit) {
	for _, node := range nodes {
		isDue := lo.Ternary(held, !lo.HasKey(node.Annotations, DoNotDisrupt) && node.DeletionTimestamp == nil, node.Annotations[HeldFor] == forUpgrade)
		if node.Labels[PoolLabel] == pool && isDue {
			edits = append(edits, markNode(node, held))
		}
	}
	return edits
}

func markNode(node *corev1.Node, held bool) Edit {
	does, annotations := "left to Karpenter", map[string]any{DoNotDisrupt: nil, HeldFor: nil}
	if held {
		does, annotations = "kept from Karpenter", map[string]any{DoNotDisrupt: "true", HeldFor: forUpgrade}
	}
	return Edit{kube.Ref{Kind: kube.Kind("v1", "Node"), Name: node.Name}, does, map[string]any{"metadata": map[string]any{"annotations": annotations}}}
}

// managedPath is that of a field within an entry of managedFields. Each of the fields is atomic, so it has nothing below it.
func managedPath(field string) []string {
	return lo.Map(heldPaths[field], func(name string, _ int) string { return "f:" + name })
}

func managedBy(entry metav1.ManagedFieldsEntry) map[string]any {
	var fields map[string]any
	_ = json.Unmarshal([]byte(asJSON(entry.FieldsV1)), &fields) // It was decoded from JSON.
	return lo.Assign(fields)
}

func managersOf(live *unstructured.Unstructured, field string) (managers []fieldManager) {
	for _, entry := range live.GetManagedFields() {
		if _, holds, _ := unstructured.NestedFieldNoCopy(managedBy(entry), managedPath(field)...); holds && entry.Manager != holdManager {
			managers = append(managers, fieldManager{entry.Manager, entry.Operation})
		}
	}
	return managers
}

// restoredManagers drops the hold's entry, and gives each field that has its saved value back to the managers that are still there.
func restoredManagers(live *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	hold, _ := HoldOn(live)
	entries := slices.DeleteFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == holdManager })
	for i, entry := range entries {
		fields := managedBy(entry)
		for field, saved := range hold.Saved {
			wasIts := entry.Subresource == "" && slices.Contains(hold.Managers[field], fieldManager{entry.Manager, entry.Operation})
			if wasIts && saved != nil && sameJSON(valueOf(live, field), saved) {
				_ = unstructured.SetNestedField(fields, map[string]any{}, managedPath(field)...) // Each parent is an object.
			}
		}
		entries[i].FieldsV1 = &metav1.FieldsV1{}
		_ = entries[i].FieldsV1.UnmarshalJSON([]byte(asJSON(fields))) // It only keeps the text.
	}
	return entries
}
