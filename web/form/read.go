package form

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
)

// Body is what has been typed, as the API would parse it. Its errors are the controls that cannot be read, which it leaves out.
func (f *Form) Body() (map[string]any, input.Errors) {
	var errs input.Errors
	return readObject(f.Fields, &errs), errs
}

// Decode validates what has been typed against the form's schema, and fills a type of the API with it.
func (f *Form) Decode(into any) error {
	body, errs := f.Body()
	for _, field := range f.Fields { // A form may require more than its schema does.
		if field.Required && body[field.Key] == nil {
			errs.Add(field.pointer, "is required")
		}
	}
	errs.Merge("", f.schema.Validate(body))
	if err := errs.OrNil(); err != nil {
		return err
	}
	text, err := json.Marshal(body)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("decoding the form for %s: %w", f.schema, err)
	}
	return nil
}

func readObject(fields []*Field, errs *input.Errors) map[string]any {
	object := map[string]any{}
	for _, field := range fields {
		if field.isLeftOut() {
			continue
		}
		switch value := field.value(errs); {
		case field.Unset && value != nil:
			errs.Add(field.pointer, "has a value, and is also to be unset")
		case field.Unset || value != nil:
			merge(object, field.Key, value, field.pointer, errs)
		}
	}
	return object
}

// merge adds a value to an object. Where two controls stand for one place, their objects are joined, and nothing may be in both.
func merge(object map[string]any, key string, value any, pointer string, errs *input.Errors) {
	present, taken := object[key]
	into, _ := present.(map[string]any)
	members, _ := value.(map[string]any)
	switch {
	case !taken:
		object[key] = value
	case into == nil || members == nil:
		errs.Add(pointer, "is given twice")
	default:
		for _, name := range slices.Sorted(maps.Keys(members)) {
			merge(into, name, members[name], pointer+input.Pointer(name), errs)
		}
	}
}

// value is nil for a field that is blank, or cannot be read.
func (f *Field) value(errs *input.Errors) any {
	switch f.Control {
	case Group:
		// An option's group is there if it requires something, so that the error stands beside the field that is missing.
		needed := f.Required || f.IsRevealed() && slices.ContainsFunc(f.Fields, func(field *Field) bool { return field.Required })
		if !needed && f.Typed == "" && (f.Switched || !slices.ContainsFunc(f.Fields, (*Field).IsSet)) {
			return nil
		}
		return readObject(f.Fields, errs)
	case Rows:
		return f.readRows(errs)
	default:
		return f.readOrReport(errs)
	}
}

func (f *Field) readOrReport(errs *input.Errors) any {
	value, err := f.read()
	if err != nil {
		errs.Add(f.pointer, "%v", err)
		return nil
	}
	return value
}

// read gives nil for a field that is unset.
func (f *Field) read() (any, error) {
	trimmed := strings.TrimSpace(f.Typed)
	switch {
	case !input.IsText(f.Typed):
		return nil, errors.New("must be UTF-8 text without a NUL character")
	case f.Control == Text || f.Control == LongText:
		return f.readText(), nil
	case trimmed == "":
		return nil, nil
	case f.Control == Integer:
		number, err := strconv.ParseInt(trimmed, 10, 53) // A JSON number holds no more.
		if err != nil {
			return nil, errors.New("must be a whole number")
		}
		return float64(number), nil
	case f.Control == Boolean && (trimmed == "true" || trimmed == "false"):
		return trimmed == "true", nil
	case f.Control == YAML, f.Control == Rows, f.Control == Lines && trimmed[0] == '[', f.Control == Pairs && trimmed[0] == '{':
		return f.readYAML()
	case f.Control == Lines, f.Control == Ticks:
		return readLines(trimmed), nil
	case f.Control == Pairs:
		return readPairs(trimmed, f.InPatch)
	default:
		return trimmed, nil
	}
}

func (f *Field) readText() any {
	var exact string
	if json.Unmarshal([]byte(f.Exact), &exact) == nil && input.IsText(exact) && withPlainLineEnds(exact) == f.Typed {
		return exact
	}
	text := f.Typed
	if trimmed := strings.TrimSpace(text); trimmed != text && !f.matchesPattern(text) {
		text = trimmed // What is pasted often has a space at its end.
	}
	if text == "" && !f.Empty {
		return nil
	}
	return text
}

func (f *Field) readYAML() (any, error) {
	parse := parseYAML
	if f.Control == YAML {
		parse = readFreeForm
	}
	value, err := parse(f.Typed)
	if err != nil {
		return nil, err
	}
	if strings.Count(f.pointer, "/")+depth(value) > input.MaxDepth {
		return nil, fmt.Errorf("is nested over %d levels", input.MaxDepth)
	}
	return value, nil
}

func parseYAML(text string) (any, error) {
	value, err := input.ParseFile([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("is not usable YAML: %.300s", err.Error())
	}
	return value, nil
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			deepest = max(deepest, depth(item))
		}
	case map[string]any:
		for _, member := range value {
			deepest = max(deepest, depth(member))
		}
	default:
		return 0
	}
	return deepest + 1
}

func readLines(text string) (items []any) {
	for line := range strings.Lines(text) {
		if item := strings.TrimSpace(line); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// readPairs takes `key-` in a patch for the removal of a key, as `kubectl label` does.
func readPairs(text string, inPatch bool) (map[string]any, error) {
	pairs := map[string]any{}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		key, value, found := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		removes := inPatch && !found && strings.HasSuffix(key, "-")
		if removes {
			key, found = strings.TrimSuffix(key, "-"), true
		}
		if !found || key == "" {
			return nil, fmt.Errorf("must have key=value on each line, and line %d does not", i+1)
		} else if _, repeated := pairs[key]; repeated {
			return nil, fmt.Errorf("repeats a key on line %d", i+1)
		}
		pairs[key] = strings.TrimSpace(value)
		if removes {
			pairs[key] = nil
		}
	}
	return pairs, nil
}
