package form

import (
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

// OfRollout makes a blank form in which choosing a kind reveals the fields of its spec, as a merge patch.
// The field patch takes YAML beside them, and the two are joined.
func OfRollout(schema input.Schema) *Form {
	rollout := Of(schema)
	rollout.Field("kind").Description = "Choose one to see the fields that you can change."
	yaml := rollout.Field("patch")
	yaml.Required, yaml.Label = false, "YAML patch"
	yaml.Description = "A merge patch, which is joined with the fields above. `null` unsets a field."
	for _, kind := range Kinds() {
		patch := newField(all.Describe(kind).Spec.Describe(), "patch."+kind, "patch", "/patch")
		patch.Required, patch.Folds = true, true
		patch.Description = "A blank field stays as each cluster has it. Maps are merged, and lists are replaced. With nothing set, each spec is applied again."
		asPatch(patch.Fields)
		rollout.Field("kind").reveal(kind, patch)
		rollout.Fields = append(rollout.Fields, patch)
	}
	return rollout
}

func asPatch(fields []*Field) {
	for _, field := range flatten(fields) {
		field.InPatch, field.Required, field.Default = true, false, ""
		// Each cluster has made its own choice, so the groups of all options are there to change.
		for _, group := range field.Reveals {
			group.choice, group.Common = nil, field.Common
		}
		field.Reveals = nil
	}
}
