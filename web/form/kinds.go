package form

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
)

// Kinds lists what can be enabled, in the order of the API's enumeration.
func Kinds() []string {
	order := Values("Kind")
	return slices.SortedFunc(slices.Values(all.Names()), func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })
}

// About says what a kind is for, in the first sentence of its schema's description.
func About(kind string) string {
	first, _, _ := strings.Cut(all.Describe(kind).Spec.Describe().Description, ". ")
	return first + "."
}

// Values lists those of an enumeration, such as RequestState.
func Values(name input.Schema) []string { return input.EnumOf(name.Describe()) }
