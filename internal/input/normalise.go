package input

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// normaliser brings a value into the one form that its schema describes. What it cannot fix it leaves for validation.
type normaliser struct {
	// keepNullEntries leaves a map's nulls to be refused, where a dropped entry could be a dropped restriction.
	keepNullEntries bool
	// keepUnset leaves a field's null too.
	keepUnset bool
	faults    Errors
}

// check changes an object or a list in place. A lone scalar cannot be changed for its caller, so it is checked as it is.
func (n normaliser) check(schema *jsonschema.Schema, document, value any) Errors {
	switch value.(type) {
	case map[string]any, []any:
		value = n.value(schema, value, nil, false)
	default:
		value = untyped(value)
	}
	n.faults.Merge("", validate(schema, document, value))
	return n.faults
}

// value keeps the spaces of strings that are verbatim.
func (n *normaliser) value(schema *jsonschema.Schema, value any, at trail, verbatim bool) any {
	schema = resolve(schema)
	switch value := value.(type) {
	case map[string]any:
		if schema.Properties != nil || schema.AdditionalProperties != nil {
			n.object(schema, value, at)
			return value
		}
	case []any:
		if schema.Items2020 != nil {
			for i, item := range value {
				value[i] = n.value(schema.Items2020, item, at.to(strconv.Itoa(i)), verbatim)
			}
			return value
		}
	case string:
		return n.scalar(schema, value, value, at, verbatim)
	case literal:
		return n.scalar(schema, value.text, value.value, at, verbatim)
	case float64, bool:
		return n.scalar(schema, spelling(value), value, at, verbatim)
	}
	return untyped(value)
}

func (n *normaliser) object(schema *jsonschema.Schema, object map[string]any, at trail) {
	entries, isMap := schema.AdditionalProperties.(*jsonschema.Schema)
	if isMap {
		n.trimKeys(object, at)
	}
	for key, member := range object {
		field, isField := schema.Properties[key]
		switch {
		case isField && isUnset(schema, key, member) && n.keepUnset:
			object[key] = nil
		case isField && isUnset(schema, key, member), !isField && isMap && member == nil && !n.keepNullEntries:
			delete(object, key)
		case isField:
			object[key] = n.value(field, member, at.to(key), isFreeText(key))
		case isMap:
			// The value of a tag or a label is the user's own text, and one with a pattern is an identifier.
			object[key] = n.value(entries, member, at.to(key), resolve(entries).Pattern == nil)
		}
	}
}

func (n *normaliser) trimKeys(object map[string]any, at trail) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if trimmed := trim(key); trimmed != key {
			if _, repeated := object[trimmed]; repeated {
				n.faults.Add(Pointer(at.to(key)...), "%s, with and without spaces around it", givenTwice)
				continue
			}
			object[trimmed] = object[key]
			delete(object, key)
		}
	}
}

var (
	booleanWords = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
	decimal      = regexp.MustCompile(`^[+-]?[0-9]+(\.[0-9]+)?$`)
	zeroPadded   = regexp.MustCompile(`^[+-]?0[0-9_]+$`)
)

// scalar reads the text as the type that the schema wants, and otherwise gives the value that was parsed.
func (n *normaliser) scalar(schema *jsonschema.Schema, text string, parsed any, at trail, verbatim bool) any {
	if !verbatim {
		text = trim(text)
	}
	switch {
	case schema.Enum != nil:
		for _, allowed := range schema.Enum.Values {
			if word, isWord := allowed.(string); isWord && strings.EqualFold(word, text) {
				return word
			}
		}
	case hasType(schema, "string"):
		return text
	case hasType(schema, "boolean"):
		if truth, isWord := booleanWords[strings.ToLower(text)]; isWord {
			return truth
		}
	case hasType(schema, "integer"), hasType(schema, "number"):
		if zeroPadded.MatchString(text) {
			n.faults.Add(Pointer(at...), "starts with a zero, so it could be octal or decimal; write it without")
			return text
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && decimal.MatchString(text) {
			return number
		}
	}
	return parsed
}

func hasType(schema *jsonschema.Schema, name string) bool {
	return schema.Types != nil && slices.Contains(schema.Types.ToStrings(), name)
}

// trim also takes off the invisible characters that come along when text is copied from a page.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}

// freeText names the fields that hold prose, code or data. Every other string is an identifier.
var freeText = []string{"comment", "message", "reason", "user_data", "values", "when"}

func isFreeText(field string) bool {
	return slices.Contains(freeText, field) || strings.HasSuffix(field, "description")
}

func isUnset(object *jsonschema.Schema, field string, value any) bool {
	text, isText := value.(string)
	if !isFreeText(field) {
		text = trim(text)
	}
	return value == nil || isText && text == "" && !takesEmpty(object, resolve(object.Properties[field]))
}

// takesEmpty tells whether an empty string says something: it clears a cluster's setting, replaces a default with nothing,
// or has a meaning that the field's description gives.
func takesEmpty(object, field *jsonschema.Schema) bool {
	meant := strings.HasSuffix(object.Location, "/ClusterUpdate") || field.Default != nil || strings.Contains(field.Description, "`\"\"`")
	return meant && field.Validate("") == nil
}
