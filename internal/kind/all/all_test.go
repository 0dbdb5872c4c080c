package all

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
)

// anyText lists the fields of a schema that take an object of no particular form, or a long text.
func anyText(definitions map[string]any, schema any, at string) (pointers []string) {
	fields, _ := schema.(map[string]any)
	if reference, refers := fields["$ref"].(string); refers {
		return anyText(definitions, definitions[path.Base(reference)], at)
	}
	properties, hasProperties := fields["properties"].(map[string]any)
	_, hasTypedValues := fields["additionalProperties"].(map[string]any)
	if longest, _ := fields["maxLength"].(float64); longest > 8192 || fields["type"] == "object" && !hasProperties && !hasTypedValues {
		return []string{at}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		pointers = append(pointers, anyText(definitions, properties[name], at+"/"+name)...)
	}
	parts, _ := fields["allOf"].([]any)
	for _, part := range parts {
		pointers = append(pointers, anyText(definitions, part, at)...)
	}
	return pointers
}

func TestEveryFieldThatTakesAnyTextIsDeclaredFreeForm(t *testing.T) {
	for _, kind := range WithUpgradeOnly() {
		name := kind.Describe().Name
		var schema map[string]any
		lo.Must0(json.Unmarshal(lo.Must(json.Marshal(kind.Describe().Spec.Standalone())), &schema))
		// An affinity is passed on as it is, and has only selectors.
		found := slices.DeleteFunc(anyText(schema["$defs"].(map[string]any), schema, ""), func(pointer string) bool { return path.Base(pointer) == "affinity" })
		if !slices.Equal(found, kind.Describe().FreeForm) {
			t.Errorf("%s has %v, and declares %v", name, found, kind.Describe().FreeForm)
		}
	}
}

func TestTheRegistryAgreesWithTheOpenAPIDocument(t *testing.T) {
	var kinds struct{ Enum []string }
	lo.Must0(json.Unmarshal(input.Schema("Kind").Standalone(), &kinds))
	names := lo.Map(WithUpgradeOnly(), func(each kind.Kind, _ int) string { return each.Describe().Name })
	if !lo.ElementsMatch(kinds.Enum, names) {
		t.Errorf("the schema Kind has %v, and the registry %v", kinds.Enum, names)
	}
	for _, kind := range Kinds {
		descriptor := kind.Describe()
		var outputs struct{ Properties map[string]any }
		lo.Must0(json.Unmarshal(descriptor.Outputs.Standalone(), &outputs))
		if unknown := lo.Without(descriptor.VersionOutputs, lo.Keys(outputs.Properties)...); len(outputs.Properties) == 0 || len(unknown) > 0 {
			t.Errorf("%s has the outputs %v, and takes its version from %v", descriptor.Name, lo.Keys(outputs.Properties), descriptor.VersionOutputs)
		}
	}
}

// "Clean" is explained by what the kinds say that they assess.
func TestAKindSaysWhatItAssesses(t *testing.T) {
	for _, each := range Kinds {
		if _, assesses := each.(kind.Assessor); assesses == (each.Describe().Assesses == "") {
			t.Errorf("%s: Assessor is %t, and Assesses is %q", each.Describe().Name, assesses, each.Describe().Assesses)
		}
	}
}
