package helm

import (
	"encoding/json"
	"fmt"
	"reflect"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fitout-eks/fitout/internal/input"
)

// Values are a chart's values. They may hold anything that encodes as JSON.
type Values = map[string]any

// Merge lets later values win, as helm does with several files. The result is plain JSON data, and shares nothing.
func Merge(layers ...Values) (Values, error) {
	merged := Values{}
	for _, layer := range layers {
		var plain Values
		text, err := json.Marshal(layer)
		if err == nil {
			err = json.Unmarshal(text, &plain)
		}
		if err != nil {
			return nil, fmt.Errorf("encoding chart values: %w", err)
		}
		overlay(merged, plain)
	}
	return merged, nil
}

func overlay(base, top Values) {
	for key, value := range top {
		baseTable, baseIsTable := base[key].(Values)
		if table, isTable := value.(Values); isTable && baseIsTable {
			overlay(baseTable, table)
		} else {
			base[key] = value
		}
	}
}

// validateFixedValues reports the values that contradict those that Fitout must set. Both are plain JSON data.
func validateFixedValues(problems *input.Errors, pointer string, fixedValues, values Values) {
	for key, fixed := range fixedValues {
		value, isSet := values[key]
		fixedTable, fixedIsTable := fixed.(Values)
		table, isTable := value.(Values)
		switch {
		case fixedIsTable && isTable:
			validateFixedValues(problems, pointer+input.Pointer(key), fixedTable, table)
		case isSet && !reflect.DeepEqual(value, fixed):
			problems.Add(pointer+input.Pointer(key), "Fitout sets it from the rest of the spec")
		}
	}
}

// validateSchemas reports each bad field, where Helm would give one text for all. Its error is a schema that cannot be used.
func validateSchemas(problems *input.Errors, pointer string, of *chart.Chart, values Values) error {
	for _, subchart := range of.Dependencies() {
		if part, found := values[subchart.Name()].(Values); found {
			if err := validateSchemas(problems, pointer+input.Pointer(subchart.Name()), subchart, part); err != nil {
				return err
			}
		}
	}
	if len(of.Schema) == 0 {
		return nil
	}
	found, err := input.ValidateAgainst(of.Schema, values)
	problems.Merge(pointer, found)
	return err
}
