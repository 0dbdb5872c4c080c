package policydoc

import (
	"maps"
	"slices"
	"strings"
)

// pairs is every one of some actions on every one of some resources.
type pairs struct{ actions, resources Values }

// regroup gives the pairs of these that others have too, or else lack, with all the actions that have the same resources together.
func regroup(these, others []pairs, inOthers bool) (regrouped []pairs) {
	var resources Values
	own, foreign := idSets{}, idSets{}
	for i, p := range these {
		own.add(i, p.actions...)
		resources = append(resources, p.resources...)
	}
	for i, p := range others {
		foreign.add(len(these)+i, p.actions.lower()...)
	}
	resources = resources.canonical()
	resourcesOf := make([]set, len(these)+len(others))
	for i, p := range slices.Concat(these, others) {
		for _, resource := range p.resources {
			if at, found := slices.BinarySearch(resources, resource); found {
				resourcesOf[i].add(at)
			}
		}
	}

	// Actions that are in the same statements have the same resources.
	groups := map[string]class{}
	for _, alike := range classify(slices.Collect(maps.Keys(own)), func(action string) set { return own[action].or(foreign[strings.ToLower(action)]) }) {
		var given, known set
		for i := range alike.set.members {
			if i < len(these) {
				given.addAll(resourcesOf[i])
			} else {
				known.addAll(resourcesOf[i])
			}
		}
		left := given.without(known)
		if inOthers {
			left = given.and(known)
		}
		if key := left.key(); !left.isEmpty() {
			groups[key] = class{left, append(groups[key].values, alike.values...)}
		}
	}
	for _, group := range groups {
		p := pairs{actions: group.values.canonical()}
		for at := range group.set.members {
			p.resources = append(p.resources, resources[at])
		}
		regrouped = append(regrouped, p)
	}
	return regrouped
}
