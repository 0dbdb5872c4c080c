package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/english"
)

func (a *app) clusterSupportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "support",
		Short: "Show the fleet's Kubernetes versions, when their support ends, and what extended support costs",
		Args:  cobra.NoArgs,
		RunE: a.remote(func(ctx context.Context, client *api.Client, _ []string) error {
			return showAnswer(a, printFleetSupport)(read[api.FleetSupport](client.GetFleetSupport(ctx)))
		}),
	}
}

func printFleetSupport(p *printer, fleet api.FleetSupport) {
	isPartial := len(fleet.Unknown)+len(fleet.Unpriced) > 0
	p.line(0, bold, "Extended support costs %s%s a month.", lo.Ternary(isPartial, "at least ", ""), support.Dollars(fleet.ExtraMonthlyUsd))
	if len(fleet.Versions) > 0 {
		rows := [][]string{{"KUBERNETES", "SUPPORT", "UNTIL", "EXTRA/MONTH", "CLUSTERS"}}
		for _, each := range fleet.Versions {
			rows = append(rows, append(append([]string{each.Version}, supportCells(&each.Support)...), english.AtMost(each.Clusters, fewNames)))
		}
		p.blank()
		p.table(0, rows)
	}
	if len(fleet.Timeline) > 0 {
		p.heading("If no cluster is upgraded")
		p.table(1, lo.Map(fleet.Timeline, func(each api.SupportDeadline, _ int) []string {
			return []string{
				support.Day(each.At), fmt.Sprintf("%s support for %s ends%s", each.Ends, each.Version, lo.Ternary(each.AutoUpgrades, ", and AWS upgrades", "")),
				english.AtMost(each.Clusters, fewNames), "then " + support.Dollars(each.ExtraMonthlyUsd) + " a month",
			}
		}))
	}
	if isPartial {
		p.heading("Not counted")
		printByReason(p, lo.PickBy(map[string][]string{
			"Fitout has not read their dates. `fitout assess CLUSTER` tries again, and says why not.": fleet.Unknown,
			"The price in their partition is not known.":                                              fleet.Unpriced,
		}, func(_ string, names []string) bool { return len(names) > 0 }))
	}
}

// supportCells are the status, the day on which that ends, and what it adds to a month.
func supportCells(standing *api.Support) []string {
	if standing == nil {
		return []string{"unknown", "-", "unknown"}
	}
	until, cost := "-", "unknown"
	ends := map[api.SupportStatus]*time.Time{api.SupportStatusStandard: standing.StandardEndsAt, api.SupportStatusExtended: standing.ExtendedEndsAt}
	if end := ends[standing.Status]; end != nil {
		until = support.Day(*end)
	}
	if standing.ExtraMonthlyUsd != nil {
		cost = support.Dollars(*standing.ExtraMonthlyUsd)
	}
	return []string{string(standing.Status), until, cost}
}

func supportFields(cluster api.Cluster) [][2]string {
	standing := cluster.Support
	if standing == nil {
		return [][2]string{{"Support", lo.Ternary(cluster.GoneAt == nil, "unknown", "")}}
	}
	day := func(date *time.Time) string {
		if date == nil {
			return ""
		}
		return support.Day(*date)
	}
	cost := "not known in its partition"
	if standing.ExtraMonthlyUsd != nil {
		cost = support.Dollars(*standing.ExtraMonthlyUsd) + " a month"
	}
	return [][2]string{
		{"Support", string(standing.Status)}, {"Standard until", day(standing.StandardEndsAt)}, {"Extended until", day(standing.ExtendedEndsAt)}, {"Extra cost", cost},
		{"Upgrade policy", lo.Ternary(standing.AutoUpgrades, "STANDARD, so AWS upgrades it when standard support ends", "")},
	}
}
