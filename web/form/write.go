package form

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
)

// Show fills the form from a parsed body, so that Body gives the same again.
func (f *Form) Show(body map[string]any) *Form {
	showObject(f.Fields, body)
	return f
}

func showObject(fields []*Field, object map[string]any) {
	for _, field := range fields {
		if value := object[field.Key]; value != nil {
			field.show(value)
		}
	}
}

func (f *Field) show(value any) {
	object, _ := value.(map[string]any)
	switch f.Control {
	case Group:
		if f.Switched || len(object) == 0 { // Any other group is there for as long as one of its fields is.
			f.Typed = On
		}
		showObject(f.Fields, object)
	case Text, LongText, Choice:
		text, _ := value.(string)
		f.Typed, f.Empty = withPlainLineEnds(text), text == ""
		if f.Typed != text {
			f.Exact = asJSON(text)
		}
	case Integer, Boolean:
		f.Typed = asJSON(value)
	case YAML:
		f.showOrJSON(input.AsYAML(value), value)
	case Rows:
		f.showRows(value)
	case Ticks, Lines, Pairs:
		var lines []string
		items, _ := value.([]any)
		for _, item := range items {
			lines = append(lines, fmt.Sprint(item))
		}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			lines = append(lines, fmt.Sprint(key, "=", object[key]))
		}
		f.showOrJSON(withPlainLineEnds(strings.Join(lines, "\n")), value)
	}
}

// showOrJSON falls back on JSON where the text would be read as another value, as with an empty list, a key with = in it, or a line break.
func (f *Field) showOrJSON(text string, value any) {
	f.Typed = text
	if again, err := f.read(); err != nil || !reflect.DeepEqual(again, value) {
		f.Typed = asJSON(value)
	}
}

func asJSON(value any) string {
	text, _ := json.MarshalIndent(value, "", "  ") // What was parsed from JSON encodes.
	return string(text)
}
