package policydoc

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// lookup gives the statements that have a pattern for a text. The caller must not change the set.
type lookup func(text string) set

// newLookup does no work until it is first asked, and remembers each answer.
func newLookup(statements []Statement, patternsOf func(Statement) Values, newMatcher func([]string) Matcher) lookup {
	holders, answers := idSets{}, idSets{}
	prepare := sync.OnceValues(func() ([]string, Matcher) {
		for i, s := range statements {
			holders.add(i, patternsOf(s)...)
		}
		patterns := slices.Collect(maps.Keys(holders))
		return patterns, newMatcher(patterns)
	})
	return func(text string) set {
		found, known := answers[text]
		if !known {
			patterns, matching := prepare()
			for _, i := range matching(text) {
				found.addAll(holders[patterns[i]])
			}
			answers[text] = found
		}
		return found
	}
}

// Separates the items of a list inside a map key. No policy can hold it.
const separator = "\x00"

// subsetLookup gives the statements whose list has nothing that a given one lacks. It leaves out those with an empty list.
type subsetLookup func(given Values) set

func newSubsetLookup(statements []Statement, listOf func(Statement) Values) subsetLookup {
	holders, filed := idSets{}, map[string][]string{}
	for i, s := range statements {
		list := listOf(s).canonical()
		joined := strings.Join(list, separator)
		// Any one item will do to find a list by. The least used keeps an item that all share from finding them all.
		if len(list) > 0 && holders[joined] == nil {
			item := slices.MinFunc(list, func(a, b string) int { return len(filed[a]) - len(filed[b]) })
			filed[item] = append(filed[item], joined)
		}
		holders.add(i, joined)
	}
	return func(given Values) (found set) {
		given = given.canonical()
		for _, item := range given {
			for _, joined := range filed[item] {
				if hasAll(given, joined) {
					found.addAll(holders[joined])
				}
			}
		}
		return found
	}
}

func hasAll(sorted Values, joined string) bool {
	for item := range strings.SplitSeq(joined, separator) {
		if _, found := slices.BinarySearch(sorted, item); !found {
			return false
		}
	}
	return true
}
