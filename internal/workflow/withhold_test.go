package workflow

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"testing"
)

// anyText lists the fields of a schema that take an object of no particular form, or a long text.
func anyText(schema any, at string) (pointers []string) {
	fields, _ := schema.(map[string]any)
	properties, hasProperties := fields["properties"].(map[string]any)
	_, hasTypedValues := fields["additionalProperties"].(map[string]any)
	if longest, _ := fields["maxLength"].(float64); longest > 8192 || fields["type"] == "object" && !hasProperties && !hasTypedValues {
		return []string{at}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		pointers = append(pointers, anyText(properties[name], at+"/"+name)...)
	}
	parts, _ := fields["allOf"].([]any)
	for _, part := range parts {
		pointers = append(pointers, anyText(part, at)...)
	}
	return pointers
}

func TestEveryFieldThatTakesAnyTextIsDeclaredFreeForm(t *testing.T) {
	for name, kind := range kinds {
		var schema any
		must(0, json.Unmarshal(must(json.Marshal(kind.Schema().Standalone()))(t), &schema))(t)
		// An affinity is passed on as it is, and has only selectors.
		found := slices.DeleteFunc(anyText(schema, ""), func(pointer string) bool { return path.Base(pointer) == "affinity" })
		if !slices.Equal(found, kind.FreeForm()) {
			t.Errorf("%s has %v, and declares %v", name, found, kind.FreeForm())
		}
	}
}
