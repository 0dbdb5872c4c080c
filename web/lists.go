package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
)

const pageParameter = "page_token"

// listing is the address of a page with a list, which holds the list's filters and its place.
type listing struct {
	path  string
	query url.Values
	// next is the place of the following page, if there is one.
	next string
}

func listingAt(path string, r *http.Request) listing {
	query := url.Values{}
	for name, values := range r.URL.Query() {
		if value := strings.TrimSpace(values[0]); value != "" {
			query.Set(name, value)
		}
	}
	return listing{path: path, query: query}
}

func (l listing) paging() state.Paging { return state.Paging{Token: l.query.Get(pageParameter)} }

func (l listing) isFiltered() bool { return l.at("") != l.path }

// at is the address of another page with the same filters. The first has no token.
func (l listing) at(token string) string {
	query := maps.Clone(l.query)
	if query.Del(pageParameter); token != "" {
		query.Set(pageParameter, token)
	}
	return strings.TrimSuffix(l.path+"?"+query.Encode(), "?")
}

func (l listing) textFilter(name, title string) field {
	return field{name: name, id: "filter-" + name, label: title, value: l.query.Get(name)}
}

func (l listing) dayFilter(name, title string) field {
	filter := l.textFilter(name, title)
	filter.inputType = "date"
	return filter
}

// choiceFilter also offers the address's own value, so that a filter never acts unseen.
func (l listing) choiceFilter(name, title string, options []option) field {
	filter := l.textFilter(name, title)
	filter.options = append([]option{{label: "All"}}, options...)
	if !slices.ContainsFunc(filter.options, func(o option) bool { return o.value == filter.value }) {
		filter.options = append(filter.options, option{value: filter.value})
	}
	return filter
}

func optionsOf(values []string, title func(string) string) []option {
	options := make([]option, len(values))
	for i, value := range values {
		options[i] = option{value: value, label: title(value)}
	}
	return options
}

func verbatim(value string) string { return value }

// passes tells whether a value gets through the filter of a name.
func (l listing) passes(name, value string) bool {
	return !l.query.Has(name) || l.query.Get(name) == value
}

// pageOf is for a list that is all in memory. It sets the place of the next page.
func pageOf[Item any](list *listing, items []Item, size int) ([]Item, error) {
	skipped, err := strconv.Atoi(cmp.Or(list.query.Get(pageParameter), "0"))
	if err != nil || skipped < 0 {
		return nil, problem.New(problem.Malformed, "The page is not one of this list.")
	}
	if items = items[min(skipped, len(items)):]; len(items) > size {
		items, list.next = items[:size], strconv.Itoa(skipped+size)
	}
	return items, nil
}

func distinctOptions(values []string) []option {
	return optionsOf(sets.List(sets.New(values...)), verbatim)
}

// visibleClusters are all that the caller sees, by name.
func (s *server) visibleClusters(ctx context.Context) ([]targets.Cluster, error) {
	clusters, err := state.ListAll(ctx, callerOf(ctx), s.services.Fleet.ListClusters, fleet.ClusterFilter{})
	slices.SortStableFunc(clusters, func(a, b targets.Cluster) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ARN, b.ARN)) })
	return clusters, err
}

// clusterOptions says where a cluster is if its name does not tell it from the others.
func clusterOptions(clusters []targets.Cluster) []option {
	namesakes := map[string]int{}
	for _, cluster := range clusters {
		namesakes[cluster.Name]++
	}
	options := make([]option, len(clusters))
	for i, cluster := range clusters {
		if options[i] = (option{value: cluster.ID, label: cluster.Name}); namesakes[cluster.Name] > 1 {
			options[i].label += " (" + cluster.AccountID + ", " + cluster.Region + ")"
		}
		if cluster.GoneAt != nil {
			options[i].label += " (gone)"
		}
	}
	return options
}
