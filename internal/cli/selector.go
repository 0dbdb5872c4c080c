package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
)

// selectorFlags choose clusters.
type selectorFlags struct {
	cmd                                                   *cobra.Command
	all                                                   bool
	names, except, environments, teams, regions, accounts []string
	labels                                                map[string]string
}

// narrowingFlags are all of them but --all.
var narrowingFlags = []string{"name", "except", "environment", "team", "region", "account", "label"}

func addSelectorFlags(cmd *cobra.Command) *selectorFlags {
	s, flags := &selectorFlags{cmd: cmd}, cmd.Flags()
	flags.BoolVar(&s.all, "all", false, "every cluster")
	flags.StringSliceVar(&s.names, "name", nil, "clusters of this name, in which * stands for anything; repeatable, as are the other selectors")
	flags.StringSliceVar(&s.except, "except", nil, "but not those of this name")
	flags.StringSliceVar(&s.environments, "environment", nil, "clusters in this environment")
	flags.StringSliceVar(&s.teams, "team", nil, "this team's clusters")
	flags.StringSliceVar(&s.regions, "region", nil, "clusters in this region")
	flags.StringSliceVar(&s.accounts, "account", nil, "clusters in this account")
	flags.StringToStringVar(&s.labels, "label", nil, "clusters with this KEY=VALUE")
	return s
}

func (s *selectorFlags) isGiven() bool {
	return s.all || slices.ContainsFunc(narrowingFlags, s.cmd.Flags().Changed)
}

func (s *selectorFlags) selector() (api.Selector, error) {
	if !s.isGiven() {
		return api.Selector{}, fmt.Errorf("%s needs --all, or some of --%s", s.cmd.CommandPath(), strings.Join(narrowingFlags, ", --"))
	}
	var empty []error
	patterns := func(flag string, given []string) *api.Patterns {
		if len(given) > 0 {
			return &given
		} else if s.cmd.Flags().Changed(flag) { // An unset shell variable must not select more.
			empty = append(empty, fmt.Errorf("--%s is empty", flag))
		}
		return nil
	}
	selector := api.Selector{
		Names: patterns("name", s.names), Except: patterns("except", s.except), Environments: patterns("environment", s.environments),
		Teams: patterns("team", s.teams), Regions: patterns("region", s.regions), Accounts: patterns("account", s.accounts), Labels: s.labels,
	}
	if selector.Names == nil {
		selector.Names = &api.Patterns{"*"}
	}
	return selector, errors.Join(empty...)
}

// formatSelector is empty for a selector that the caller may not see.
func formatSelector(selector *api.Selector) string {
	if selector == nil {
		return ""
	}
	var parts []string
	add := func(field string, patterns *api.Patterns) {
		if patterns != nil {
			parts = append(parts, field+" "+strings.Join(*patterns, ", "))
		}
	}
	add("names", selector.Names)
	add("environments", selector.Environments)
	add("teams", selector.Teams)
	add("regions", selector.Regions)
	add("accounts", selector.Accounts)
	if len(selector.Labels) > 0 {
		parts = append(parts, "labels "+formatLabels(selector.Labels))
	}
	add("except", selector.Except)
	return strings.Join(parts, "; ")
}
