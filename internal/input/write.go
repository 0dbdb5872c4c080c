package input

import (
	"math"

	"go.yaml.in/yaml/v4"
)

// AsYAML writes parsed JSON so that ParseFile reads the same from it. It uses v4 of the library, as v3 changes some strings of several lines.
func AsYAML(value any) string {
	// What was parsed from JSON or YAML encodes.
	text, _ := yaml.Dump(mapScalars(value, asInteger), yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	return string(text)
}

// asInteger keeps 10000000 from being written as 1e+07.
func asInteger(scalar any) any {
	if number, isNumber := scalar.(float64); isNumber && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return int64(number)
	}
	return scalar
}
