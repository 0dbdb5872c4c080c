package form

import (
	"encoding/json"
	"errors"
	"fmt"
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
			errs.Add(field.pointer(), "is required")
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
		if field.Control == Group {
			if field.Required || field.IsSet() {
				object[field.Key] = readObject(field.Fields, errs)
			}
		} else if value, err := field.read(); err != nil {
			errs.Add(field.pointer(), "%v", err)
		} else if value != nil {
			object[field.Key] = value
		}
	}
	return object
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
	case f.Control == YAML, f.Control == Lines && trimmed[0] == '[', f.Control == Pairs && trimmed[0] == '{':
		return f.readYAML()
	case f.Control == Lines, f.Control == Ticks:
		return readLines(trimmed), nil
	case f.Control == Pairs:
		return readPairs(trimmed)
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
	value, err := input.ParseFile([]byte(f.Typed))
	if err != nil {
		return nil, fmt.Errorf("is not usable YAML: %.300s", err.Error())
	}
	if strings.Count(f.pointer(), "/")+depth(value) > input.MaxDepth {
		return nil, fmt.Errorf("is nested over %d levels", input.MaxDepth)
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

func readPairs(text string) (map[string]any, error) {
	pairs := map[string]any{}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		key, value, found := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if !found || key == "" {
			return nil, fmt.Errorf("must have key=value on each line, and line %d does not", i+1)
		} else if _, repeated := pairs[key]; repeated {
			return nil, fmt.Errorf("repeats a key on line %d", i+1)
		}
		pairs[key] = strings.TrimSpace(value)
	}
	return pairs, nil
}
