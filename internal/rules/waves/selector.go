// Package waves says which clusters a change is for, in which waves, and which of their plans are alike. It does no I/O.
package waves

import (
	"fmt"
	"path"
	"slices"
)

// Cluster is what a selector sees of one.
type Cluster struct {
	ID, Name, Environment, Team, Region, Account string
	Labels                                       map[string]string
}

// Selector has passed the schema of that name. It is stored as JSON.
type Selector struct {
	Names        []string          `json:"names,omitempty"`
	Except       []string          `json:"except,omitempty"`
	Environments []string          `json:"environments,omitempty"`
	Teams        []string          `json:"teams,omitempty"`
	Regions      []string          `json:"regions,omitempty"`
	Accounts     []string          `json:"accounts,omitempty"`
	Labels       map[string]string `json:"labels,omitempty"`
}

// Matches tells whether a cluster fits every field that is set.
func (s Selector) Matches(cluster Cluster) bool {
	for key, wanted := range s.Labels {
		if value, has := cluster.Labels[key]; !has || value != wanted {
			return false
		}
	}
	fits := func(patterns []string, value string) bool { return len(patterns) == 0 || anyMatches(patterns, value) }
	return fits(s.Names, cluster.Name) && !anyMatches(s.Except, cluster.Name) && fits(s.Environments, cluster.Environment) &&
		fits(s.Teams, cluster.Team) && fits(s.Regions, cluster.Region) && fits(s.Accounts, cluster.Account)
}

func anyMatches(patterns []string, value string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, value) // The schema allows no special character but *.
		return matches
	})
}

// patternField is one of a selector's lists, with what it is held against.
type patternField struct {
	name     string
	patterns []string
	valueOf  func(Cluster) string
}

// Unmatched lists the patterns that fit none of some clusters, by their pointers. Those of except are left out.
func (s Selector) Unmatched(clusters []Cluster) (pointers []string) {
	for _, field := range []patternField{
		{"names", s.Names, func(c Cluster) string { return c.Name }},
		{"environments", s.Environments, func(c Cluster) string { return c.Environment }},
		{"teams", s.Teams, func(c Cluster) string { return c.Team }},
		{"regions", s.Regions, func(c Cluster) string { return c.Region }},
		{"accounts", s.Accounts, func(c Cluster) string { return c.Account }},
	} {
		for i, pattern := range field.patterns {
			if !slices.ContainsFunc(clusters, func(cluster Cluster) bool { return anyMatches([]string{pattern}, field.valueOf(cluster)) }) {
				pointers = append(pointers, fmt.Sprintf("/%s/%d", field.name, i))
			}
		}
	}
	return pointers
}
