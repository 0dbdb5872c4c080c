package input

import (
	"encoding/json"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v4"
)

// literal is an unquoted scalar, such as 1.10, 0755 or no, whose meaning depends on the type that its field has.
// Validating a value against its schema replaces each one.
type literal struct {
	text string
	// value is the meaning where no schema gives a type.
	value any
}

// withSpelling is the value itself, or a literal where that would lose how it was written.
func withSpelling(text string, value any) any {
	if text == jsonText(value) {
		return value
	}
	return literal{text: text, value: value}
}

// jsonText is a number or a boolean as JSON writes it.
func jsonText(value any) string {
	text, _ := json.Marshal(value) // The reader refuses the numbers that JSON lacks.
	return string(text)
}

// String is the scalar as it was written.
func (l literal) String() string { return l.text }

// MarshalJSON keeps the spelling, for a server to read by its schema.
func (l literal) MarshalJSON() ([]byte, error) {
	if json.Valid([]byte(l.text)) {
		return []byte(l.text), nil
	}
	return json.Marshal(l.text)
}

// MarshalYAML keeps the spelling.
func (l literal) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: l.text}, nil
}

// untyped is a copy of a value, as it reads where no schema gives a type.
func untyped(value any) any {
	return mapScalars(value, func(scalar any) any {
		if l, isLiteral := scalar.(literal); isLiteral {
			return l.value
		}
		return scalar
	})
}

// mapScalars copies a value, with each scalar in it converted.
func mapScalars(value any, convert func(any) any) any {
	switch value := value.(type) {
	case []any:
		return lo.Map(value, func(item any, _ int) any { return mapScalars(item, convert) })
	case map[string]any:
		return lo.MapValues(value, func(member any, _ string) any { return mapScalars(member, convert) })
	}
	return convert(value)
}
