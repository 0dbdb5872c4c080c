package karpenter

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// HoldAnnotation marks a pool or a class that an upgrade holds. Its value is a Hold.
const HoldAnnotation = "fitout/upgrade-hold"

// holdManager is the field manager of a hold's values. So someone else's server-side apply gets a conflict, and does not end the hold unawares.
const holdManager = "fitout-hold"

// The fields that a hold sets, and where an object has them.
const (
	budgetsField = "budgets"
	termsField   = "amiSelectorTerms"
	familyField  = "amiFamily"
)

var heldPaths = map[string][]string{
	budgetsField: {"spec", "disruption", budgetsField}, termsField: {"spec", termsField}, familyField: {"spec", familyField},
}

// noDrift is the budget that a hold adds to a pool's own.
var noDrift = map[string]any{"nodes": "0", "reasons": []any{Drifted}}

// Hold is all that it takes to give an object back to its owner. It is stored on the object, as JSON.
type Hold struct {
	// Version is that of Kubernetes in the images to which a class is pinned.
	Version string `json:"version,omitempty"`
	// Guarded says that a replacement of a pool's nodes may have left its guard on the workloads.
	Guarded bool `json:"guarded,omitempty"`
	// Put has the hold's values by field, and Saved the owner's. A field that is not set is nil.
	Put   map[string]any `json:"put,omitempty"`
	Saved map[string]any `json:"saved,omitempty"`
	// Managers are those that held each field before.
	Managers map[string][]fieldManager `json:"managers,omitempty"`
}

type fieldManager struct {
	Name      string                            `json:"name"`
	Operation metav1.ManagedFieldsOperationType `json:"operation"`
}

// HoldOn is zero for an object that is not held.
func HoldOn(object metav1.Object) (hold Hold, isHeld bool) {
	text, isHeld := object.GetAnnotations()[HoldAnnotation]
	_ = utiljson.Unmarshal([]byte(text), &hold) // One that does not parse has nothing to restore.
	hold.Put, hold.Saved = lo.PickByKeys(hold.Put, lo.Keys(heldPaths)), lo.PickByKeys(hold.Saved, lo.Keys(heldPaths))
	return hold, isHeld
}

// IsHeld tells a pool or a class with a hold.
func IsHeld(object metav1.Object) bool { return lo.HasKey(object.GetAnnotations(), HoldAnnotation) }

// Unheld is an object as it will be once its hold has been lifted, but for the annotation. Without a hold it is the same object.
func Unheld(live *unstructured.Unstructured) *unstructured.Unstructured {
	if live == nil || !IsHeld(live) {
		return live
	}
	unheld := live.DeepCopy()
	setFields(unheld, ownersValues(live))
	return unheld
}

// ownersValues has those of the fields that the hold has replaced. What someone has written over the hold's is the owner's from then on.
func ownersValues(live *unstructured.Unstructured) map[string]any {
	hold, _ := HoldOn(live)
	if hold.isIntact(live) {
		return lo.MapValues(hold.Put, func(_ any, field string) any { return hold.Saved[field] })
	}
	// An owner who applies the alias anew leaves the family that the hold has named.
	terms, _ := valueOf(live, termsField).([]any)
	first, _ := lo.FirstOrEmpty(terms).(map[string]any)
	if first["alias"] != nil && hold.Put[familyField] != nil && sameJSON(valueOf(live, familyField), hold.Put[familyField]) {
		return map[string]any{familyField: hold.Saved[familyField]}
	}
	// Other budgets may have been edited around the hold's own.
	isHolds := func(budget any) bool { return sameJSON(budget, noDrift) }
	budgets, _ := valueOf(live, budgetsField).([]any)
	saved, _ := hold.Saved[budgetsField].([]any)
	if lo.HasKey(hold.Put, budgetsField) && lo.CountBy(budgets, isHolds) > lo.CountBy(saved, isHolds) {
		_, last, _ := lo.FindLastIndexOf(budgets, isHolds)
		return map[string]any{budgetsField: slices.Delete(slices.Clone(budgets), last, last+1)}
	}
	return nil
}

func (h Hold) isIntact(live *unstructured.Unstructured) bool {
	return lo.EveryBy(lo.Keys(h.Put), func(field string) bool { return sameJSON(valueOf(live, field), h.Put[field]) })
}

// UnderHold divides what an owner wants of a held object. The manifest keeps the hold's values, so it can be applied now.
// The edits store the owner's, for when the hold ends. Have and want are objects with only those, as stored and as wanted.
// Wrote tells whether the owner has set a field before, by its path.
func UnderHold(wanted, live *unstructured.Unstructured, owner string, wrote func(path []string) bool) (manifest, have, want *unstructured.Unstructured, edits []Edit) {
	manifest, have, want = wanted.DeepCopy(), &unstructured.Unstructured{}, &unstructured.Unstructured{}
	have.SetKind(live.GetKind())
	want.SetKind(live.GetKind())
	saved := ownersValues(live)
	hold, _ := HoldOn(live)
	hold.Put, hold.Saved, hold.Managers = valuesOf(live, lo.Keys(saved)...), maps.Clone(saved), lo.Assign(hold.Managers)
	setFields(manifest, hold.Put)
	for field := range saved {
		if value := valueOf(wanted, field); value != nil || wrote(heldPaths[field]) {
			setFields(have, map[string]any{field: saved[field]})
			setFields(want, map[string]any{field: value})
			hold.Saved[field], hold.Managers[field] = value, []fieldManager{{owner, metav1.ManagedFieldsOperationApply}}
		}
	}
	if !sameJSON(hold.Saved, saved) {
		edits = []Edit{editOf(live, "changed for after its hold", &hold, nil)}
	}
	return manifest, have, want, edits
}

func valueOf(object *unstructured.Unstructured, field string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, heldPaths[field]...)
	return value
}

func valuesOf(object *unstructured.Unstructured, fields ...string) map[string]any {
	return lo.SliceToMap(fields, func(field string) (string, any) { return field, valueOf(object, field) })
}

// setFields removes those that are nil, with a parent that this leaves empty.
func setFields(object *unstructured.Unstructured, values map[string]any) {
	for field, value := range values {
		path := heldPaths[field]
		if value != nil {
			_ = unstructured.SetNestedField(object.Object, value, path...) // Each parent is an object, by the definition.
			continue
		}
		unstructured.RemoveNestedField(object.Object, path...)
		if parent, found, _ := unstructured.NestedMap(object.Object, path[:len(path)-1]...); found && len(parent) == 0 {
			unstructured.RemoveNestedField(object.Object, path[:len(path)-1]...)
		}
	}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Plain data always encodes.
	return string(text)
}

func sameJSON(a, b any) bool { return asJSON(a) == asJSON(b) }
