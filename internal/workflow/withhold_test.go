package workflow

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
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
	for _, kind := range all.Kinds {
		name := kind.Describe().Name
		var schema map[string]any
		must(0, json.Unmarshal(must(json.Marshal(kind.Describe().Spec.Standalone()))(t), &schema))(t)
		// An affinity is passed on as it is, and has only selectors.
		found := slices.DeleteFunc(anyText(schema["$defs"].(map[string]any), schema, ""), func(pointer string) bool { return path.Base(pointer) == "affinity" })
		if !slices.Equal(found, kind.Describe().FreeForm) {
			t.Errorf("%s has %v, and declares %v", name, found, kind.Describe().FreeForm)
		}
	}
}

func TestARefusedWriteOfAReleaseQuotesNoValue(t *testing.T) {
	refusal := apierrors.NewInvalid(schema.GroupKind{Kind: "Deployment"}, "server", field.ErrorList{field.Invalid(field.NewPath("spec", "hostname"), "CANARY", "is no name")})
	said := describeFailure(explainWrite(plan.NewKey(helm.ReleaseType, "shop/shop"), plan.Write{Target: "Deployment shop/server"}, refusal))
	if strings.Contains(said, "CANARY") || !strings.Contains(said, "Deployment shop/server, for spec.hostname") {
		t.Errorf("got %q", said)
	}
}
