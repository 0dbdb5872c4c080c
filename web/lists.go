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

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/workflow"
)

const (
	pageParameter = "page_token"
	largestPage   = 500
)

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

func (l listing) paging() workflow.Paging { return workflow.Paging{Token: l.query.Get(pageParameter)} }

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
		return nil, workflow.Refuse(workflow.Malformed, "The page is not one of this list.")
	}
	if items = items[min(skipped, len(items)):]; len(items) > size {
		items, list.next = items[:size], strconv.Itoa(skipped+size)
	}
	return items, nil
}

func distinctOptions(values []string) []option {
	return optionsOf(sets.List(sets.New(values...)), verbatim)
}

// everyPage reads all that the caller sees of one of the workflow's lists.
func everyPage[Item, Filter any](ctx context.Context, list func(context.Context, auth.Caller, Filter, workflow.Paging) (workflow.Page[Item], error), filter Filter) (all []Item, _ error) {
	for paging := (workflow.Paging{Size: largestPage}); ; {
		page, err := list(ctx, callerOf(ctx), filter, paging)
		if err != nil {
			return nil, err
		}
		if all, paging.Token = append(all, page.Items...), page.NextToken; paging.Token == "" {
			return all, nil
		}
	}
}

// visibleClusters are all that the caller sees, by name.
func (s *server) visibleClusters(ctx context.Context) ([]store.Cluster, error) {
	clusters, err := everyPage(ctx, s.service.ListClusters, workflow.ClusterFilter{})
	slices.SortStableFunc(clusters, func(a, b store.Cluster) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ARN, b.ARN)) })
	return clusters, err
}

// clusterOptions says where a cluster is if its name does not tell it from the others.
func clusterOptions(clusters []store.Cluster) []option {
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
