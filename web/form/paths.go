package form

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
)

// pathLine matches such as controller.replicas=2. It is not indented, so it is no part of a longer value in YAML.
var pathLine = regexp.MustCompile(`(?m)^[\w./\\-]+ *=.*$`)

// readFreeForm reads a YAML map, and joins to it the lines that set a path much as `helm --set` does. A backslash keeps a dot in a key.
func readFreeForm(text string) (any, error) {
	object := map[string]any{}
	if yaml := pathLine.ReplaceAllString(text, ""); strings.TrimSpace(yaml) != "" {
		parsed, err := parseYAML(yaml)
		if err != nil {
			return nil, err
		}
		if object, _ = parsed.(map[string]any); object == nil {
			return nil, errors.New("has a line that is neither path.to.key=value nor a part of a YAML map")
		}
	}
	for _, line := range pathLine.FindAllString(text, -1) {
		path, typed, _ := strings.Cut(line, "=")
		path = strings.TrimSpace(path)
		keys := splitPath(path)
		if slices.Contains(keys, "") || len(keys) > input.MaxDepth {
			return nil, fmt.Errorf("must have keys with dots between them before each =, and %.100q is not that", path)
		}
		value, err := readPathValue(strings.TrimSpace(typed))
		if err != nil {
			return nil, fmt.Errorf("has an unusable value for %.100s: %w", path, err)
		}
		for _, key := range slices.Backward(keys[1:]) {
			value = map[string]any{key: value}
		}
		var clashes input.Errors
		if merge(object, keys[0], value, input.Pointer(keys[0]), &clashes); len(clashes) > 0 {
			return nil, fmt.Errorf("gives %.100s twice", clashes[0].Pointer[1:])
		}
	}
	return object, nil
}

func splitPath(path string) []string {
	keys := strings.Split(strings.ReplaceAll(path, `\.`, "\x00"), ".") // What is typed has no NUL.
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, "\x00", ".")
	}
	return keys
}

// readPathValue takes true, false, null, a whole number, a quoted string and a JSON list or object for what they are. The rest is text, such as 1.10.
func readPathValue(text string) (any, error) {
	var value any
	isJSON := json.Unmarshal([]byte(text), &value) == nil
	_, isNumber := value.(float64)
	_, notWhole := strconv.ParseInt(text, 10, 53)
	if !isJSON || isNumber && notWhole != nil {
		return text, nil
	}
	return input.Parse([]byte(text))
}
