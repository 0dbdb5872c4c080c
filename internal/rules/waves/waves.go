package waves

import (
	"cmp"
	"slices"
	"strings"
)

// Wave has passed the schema of that name. A field that is unset limits nothing.
type Wave struct {
	Selector *Selector `json:"selector,omitempty"`
	Size     int       `json:"size,omitempty"`
	Percent  int       `json:"percent,omitempty"`
}

// Arrange gives the wave of each request, from 1, by its cluster. A last wave takes what is left, and one that would be empty has no number.
func Arrange(waves []Wave, clusters []Cluster) []int {
	order := make([]int, len(clusters))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(productionLast(clusters[a]), productionLast(clusters[b])), cmp.Compare(clusters[a].Name, clusters[b].Name))
	})

	numbers, number := make([]int, len(clusters)), 1
	for _, wave := range append(slices.Clone(waves), Wave{}) {
		taken := 0
		for _, i := range order {
			if numbers[i] == 0 && taken < wave.capacity(len(clusters)) && (wave.Selector == nil || wave.Selector.Matches(clusters[i])) {
				numbers[i] = number
				taken++
			}
		}
		if taken > 0 {
			number++
		}
	}
	return numbers
}

func (w Wave) capacity(all int) int {
	return min(cmp.Or(w.Size, all), (all*cmp.Or(w.Percent, 100)+99)/100)
}

// productionLast is a sort key. It keeps a cluster that looks like production from being the first to try a change, where another could be.
func productionLast(cluster Cluster) int {
	environment := strings.ToLower(cluster.Environment)
	if slices.ContainsFunc([]string{"prod", "prd", "live"}, func(start string) bool { return strings.HasPrefix(environment, start) }) {
		return 1
	}
	return 0
}
