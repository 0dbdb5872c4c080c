package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
)

// outputs are an enablement's or a request's, by name.
type outputs struct {
	// values are those of one line, and documents the others.
	values, documents []namedOutput
}

type namedOutput struct{ name, text string }

func readOutputs(stored json.RawMessage) (shown outputs, _ error) {
	if stored == nil {
		return shown, nil
	}
	var all map[string]any
	if err := json.Unmarshal(stored, &all); err != nil {
		return shown, fmt.Errorf("reading the stored outputs: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch text, isText := all[name].(string); {
		case !isText:
			shown.documents = append(shown.documents, namedOutput{name, input.AsYAML(all[name])})
		case strings.Contains(text, "\n"):
			shown.documents = append(shown.documents, namedOutput{name, text})
		default:
			shown.values = append(shown.values, namedOutput{name, text})
		}
	}
	return shown, nil
}
