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
func fieldsOf(object *openapi3.Schema, prefix, pointer string) (fields []*Field) {
	listed, _ := object.Extensions[input.CommonExtension].([]any)
	common, _ := lo.FromAnySlice[string](listed)
	for _, key := range lo.Union(common, input.PropertyNames(object)) {
		field := newField(object.Properties[key].Value, prefix+key, key, pointer+input.Pointer(key))
		field.Required = slices.Contains(object.Required, key)
		field.Common = field.Required || slices.Contains(common, key)
		fields = append(fields, field)
	}
	linkChoices(fields)
	return fields
}

// linkChoices has an option reveal the object of the same name beside it, as `preset: ebs-csi` does `ebs_csi`.
func linkChoices(fields []*Field) {
	for _, choice := range fields {
		for _, option := range choice.Options {
			group, found := lo.Find(fields, func(field *Field) bool { return field.Key == strings.ReplaceAll(option, "-", "_") })
			if found && choice.Control == Choice && group.Switched {
				choice.reveal(option, group)
			}
		}
	}
}

// secretKeys are the fields that Fitout stores encrypted. A proxy's URL may have a password in it.
var secretKeys = []string{"external_id", "proxy_url"}

func newField(s *openapi3.Schema, name, key, pointer string) *Field {
	field := &Field{
		Name: name, Key: key, Label: labelOf(key), Description: s.Description, Default: defaultOf(s),
		Secret: slices.Contains(secretKeys, key), pointer: pointer, pattern: s.Pattern,
	}
	switch values := s.AdditionalProperties.Schema; {
	case len(s.Enum) > 0:
		field.Control, field.Options = Choice, choicesOf(s)
	case s.Type.Is("boolean"):
		field.Control, field.Options = Boolean, []string{"true", "false"}
	case s.Type.Is("integer"):
		field.Control = Integer
	case s.Type.Is("string"):
		field.Control, field.TakesEmpty = lo.Ternary(isLine(s), Text, LongText), s.Extensions[input.AllowEmptyExtension] == true
	case len(s.Properties) > 0:
		field.Control, field.Switched, field.Default = Group, s.Default == nil, ""
		field.Fields = fieldsOf(s, name+".", pointer)
	case values != nil && (values.Value.Type.Is("object") || values.Value.Type.Is("array")):
		field.Control, field.item, field.keyed = Rows, values.Value, true
	case values != nil:
		field.Control = Pairs
	case s.Items == nil:
		field.Control = YAML
	case len(s.Items.Value.Enum) > 0:
		field.Control, field.Options = Ticks, choicesOf(s.Items.Value)
	case isLine(s.Items.Value):
		field.Control = Lines
	default:
		field.Control, field.item = Rows, s.Items.Value
		field.Secret = lo.Some(input.PropertyNames(field.item), secretKeys)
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
