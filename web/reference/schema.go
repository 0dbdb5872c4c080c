package reference

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
)

// Schema is what a page shows of one. One that refers to another has only its Ref.
type Schema struct {
	Ref                       string
	Type, Format, Description string
	Required                  []string
	Example                   any
	Items                     *Schema
	AnyOf, OneOf              []Schema
	Properties                []Entry[Schema]
	// Values has a schema for a map.
	Values struct{ Schema *Schema }

	limits []string
}

func newSchema(ref *openapi3.SchemaRef) Schema {
	if ref.Ref != "" {
		return Schema{Ref: ref.Ref}
	}
	source := ref.Value
	each := func(choice *openapi3.SchemaRef, _ int) Schema { return newSchema(choice) }
	s := Schema{
		Type: strings.Join(source.Type.Slice(), " or "), Format: source.Format, Description: source.Description, Required: source.Required,
		Example: source.Example, AnyOf: lo.Map(source.AnyOf, each), OneOf: lo.Map(source.OneOf, each), limits: limitsOf(source),
	}
	if source.Items != nil {
		s.Items = new(newSchema(source.Items))
	}
	if values := source.AdditionalProperties.Schema; values != nil {
		s.Values.Schema = new(newSchema(values))
	}
	for _, name := range input.PropertyNames(source) {
		s.Properties = append(s.Properties, Entry[Schema]{name, newSchema(source.Properties[name])})
	}
	return s
}

// Name is that of the schema to which this one refers, if it does.
func (s Schema) Name() string { return strings.TrimPrefix(s.Ref, "#/components/schemas/") }

// Limits are sentences on what a value may be, with code between backticks.
func (s Schema) Limits() []string { return s.limits }

func limitsOf(s *openapi3.Schema) (limits []string) {
	add := func(applies bool, format string, value any) {
		if applies {
			limits = append(limits, fmt.Sprintf(format, value))
		}
	}
	add(len(s.Enum) > 0, "One of `%s`.", strings.Join(input.EnumOf(s), "`, `"))
	add(s.Extensions[input.RuleExtension] != nil, "Form: %s.", s.Extensions[input.RuleExtension])
	add(s.Min != nil, "At least %.0f.", lo.FromPtr(s.Min))
	add(s.Max != nil, "At most %.0f.", lo.FromPtr(s.Max))
	add(s.MaxLength != nil, "Up to %d characters.", lo.FromPtr(s.MaxLength))
	add(s.MinItems > 0, "Fewest items: %d.", s.MinItems)
	add(s.MaxItems != nil, "Most items: %d.", lo.FromPtr(s.MaxItems))
	if s.Items != nil && s.Items.Ref == "" {
		limits = append(limits, limitsOf(s.Items.Value)...)
	}
	add(s.Default != nil, "Default `%s`.", JSON(s.Default, ""))
	return limits
}

// JSON writes one of the document's values. It is on one line without an indent, and empty for nil.
func JSON(value any, indent string) string {
	if value == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // The document is also served as JSON, so each part of it encodes.
	return strings.TrimSpace(text.String())
}
