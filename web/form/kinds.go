package form

import (
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

// Kinds lists what can be enabled, in the order of the API's enumeration.
func Kinds() []string { return choicesOf(input.Schema("Kind").Describe()) }

// choicesOf gives an enumeration's values, without the kinds that only an upgrade asks for.
func choicesOf(enumeration *openapi3.Schema) []string {
	values := input.EnumOf(enumeration)
	if !slices.Equal(values, Values("Kind")) {
		return values
	}
	return lo.Filter(values, func(kind string, _ int) bool { return slices.Contains(all.Names(), kind) })
}

// About says what a kind is for, in the first sentence of its schema's description.
func About(kind string) string {
	first, _, _ := strings.Cut(all.Describe(kind).Spec.Describe().Description, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

// Values lists those of an enumeration, such as RequestState.
func Values(name input.Schema) []string { return input.EnumOf(name.Describe()) }
