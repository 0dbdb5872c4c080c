package form

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
)

// fieldsOf has a field for each property of an object: the common ones first, and the rest in the document's order.
func fieldsOf(object *openapi3.Schema, prefix string) (fields []*Field) {
	listed, _ := object.Extensions[input.CommonExtension].([]any)
	common, _ := lo.FromAnySlice[string](listed)
	for _, key := range lo.Union(common, input.PropertyNames(object)) {
		field := newField(object.Properties[key].Value, prefix, key)
		field.Required = slices.Contains(object.Required, key)
		field.Common = field.Required || slices.Contains(common, key)
		fields = append(fields, field)
	}
	return fields
}

func newField(s *openapi3.Schema, prefix, key string) *Field {
	field := &Field{Name: prefix + key, Key: key, Label: labelOf(key), Description: s.Description, Default: defaultOf(s), pattern: s.Pattern}
	switch values := s.AdditionalProperties.Schema; {
	case len(s.Enum) > 0:
		field.Control, field.Options = Choice, input.EnumOf(s)
	case s.Type.Is("boolean"):
		field.Control, field.Options = Boolean, []string{"true", "false"}
	case s.Type.Is("integer"):
		field.Control = Integer
	case s.Type.Is("string"):
		field.Control, field.TakesEmpty = lo.Ternary(isLine(s), Text, LongText), s.Extensions[input.AllowEmptyExtension] == true
	case len(s.Properties) > 0:
		field.Control, field.Switched, field.Default = Group, s.Default == nil, ""
		field.Fields = fieldsOf(s, field.Name+".")
	case values != nil && !values.Value.Type.Is("object"):
		field.Control = Pairs
	case s.Items == nil:
		field.Control = YAML
	case len(s.Items.Value.Enum) > 0:
		field.Control, field.Options = Ticks, input.EnumOf(s.Items.Value)
	case isLine(s.Items.Value):
		field.Control = Lines
	default:
		field.Control, field.ItemKeys = YAML, input.PropertyNames(s.Items.Value)
	}
	return field
}

func defaultOf(s *openapi3.Schema) string {
	switch value := s.Default.(type) {
	case nil:
		return ""
	case []any:
		return strings.Join(lo.Map(value, func(item any, _ int) string { return fmt.Sprint(item) }), ", ")
	}
	return fmt.Sprint(s.Default)
}

// A string that may be longer than any ARN or URL is a document.
const maxLineLength = 2048

func isLine(s *openapi3.Schema) bool {
	return s.Type.Is("string") && lo.FromPtr(s.MaxLength) <= maxLineLength
}

func (f *Field) matchesPattern(text string) bool {
	return regexp.MustCompile(f.pattern).MatchString(text)
}
