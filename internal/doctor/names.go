package doctor

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/store"
)

// checkNames finds teams and environments that differ only in case. A rule for the one does not hold for the other.
func checkNames(ctx context.Context, options Options) Check {
	names, err := store.New(options.Pool).KnownNames(ctx)
	if err != nil {
		return readFailed("names", err)
	}
	names.Add(options.Names)
	if pairs := slices.Concat(casePairs("teams", names.Teams), casePairs("environments", names.Environments)); len(pairs) > 0 {
		return NewCheck("names", Warning, "These differ only in case: %s.", strings.Join(pairs, "; ")).
			WithRemedy("Keep one of each: in the config, with `fitout cluster update` and `fitout webhook update`, and by making tokens again.")
	}
	return NewCheck("names", OK, "No two teams or environments differ only in case.")
}

func casePairs(noun string, names []string) (pairs []string) {
	names = sets.List(sets.New(names...))
	for i, name := range names {
		for _, other := range names[i+1:] {
			if strings.EqualFold(name, other) {
				pairs = append(pairs, "the "+noun+" "+name+" and "+other)
			}
		}
	}
	return pairs
}
