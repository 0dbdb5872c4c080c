package form

import (
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

// Kinds lists what can be enabled, in the order of the API's enumeration.
func Kinds() []string { return Values("Kind") }

// About says what a kind is for, in the first sentence of its schema's description.
func About(kind string) string {
	first, _, _ := strings.Cut(all.Describe(kind).Spec.Describe().Description, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

// Values lists those of an enumeration, such as RequestState.
func Values(name input.Schema) []string { return input.EnumOf(name.Describe()) }
