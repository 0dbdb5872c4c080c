// Package pick takes items from a list, and leaves the list as it is.
package pick

import (
	"cmp"
	"slices"
)

// Where gives the items that pass a test, in their order.
func Where[List ~[]Item, Item any](list List, keep func(Item) bool) List {
	return slices.DeleteFunc(slices.Clone(list), func(item Item) bool { return !keep(item) })
}

// Distinct gives each item once, sorted.
func Distinct[Item cmp.Ordered](list []Item) []Item {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// OnlyIn gives those of these that the others lack.
func OnlyIn[Item comparable](these, others []Item) []Item {
	known := make(map[Item]bool, len(others))
	for _, item := range others {
		known[item] = true
	}
	return Where(these, func(item Item) bool { return !known[item] })
}
