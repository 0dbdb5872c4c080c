package fleet

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/service/targets"
)

func TestTheFleetsTotalAndTimeline(t *testing.T) {
	day := func(text string) time.Time { return lo.Must(time.Parse(time.DateOnly, text)) }
	now := day("2027-01-01")
	dates := map[string]support.Dates{
		"1.9":  {Ended: true},
		"1.34": {StandardEndsAt: day("2026-12-02"), ExtendedEndsAt: day("2027-12-02")},
		"1.35": {StandardEndsAt: day("2027-03-27"), ExtendedEndsAt: day("2028-03-27")},
	}
	cluster := func(name, version, partition string, autoUpgrades bool) targets.Cluster {
		terms := support.Terms{Partition: partition, AutoUpgrades: autoUpgrades, Dates: dates}
		return targets.Cluster{Name: name, KubernetesVersion: version, Support: terms.Standing(version, now)}
	}
	fleet := SupportOf([]targets.Cluster{
		cluster("current", "1.35", "aws", false), cluster("automatic", "1.35", "aws", true), cluster("late", "1.34", "aws", false),
		cluster("china", "1.34", "aws-cn", false), cluster("ancient", "1.9", "aws", false), {Name: "unread"}, {Name: "gone", GoneAt: &now},
	})
	names := func(clusters []targets.Cluster) []string {
		return lo.Map(clusters, func(cluster targets.Cluster, _ int) string { return cluster.Name })
	}
	got := []string{fmt.Sprint(fleet.ExtraMonthlyUSD, names(fleet.Unknown), names(fleet.Unpriced))}
	for _, version := range fleet.Versions {
		usd, _ := version.ExtraUSD()
		got = append(got, fmt.Sprint(version.Version, " ", names(version.Clusters), usd))
	}
	for _, each := range fleet.Timeline {
		got = append(got, fmt.Sprint(support.Day(each.At), " ", each.Ends, " ", names(each.Clusters), each.AutoUpgrades, each.ExtraMonthlyUSD))
	}
	want := []string{
		"730 [unread] [china]",
		"1.9 [ancient] 365", "1.34 [late china] 365", "1.35 [current automatic] 0",
		"2027-03-27 standard [current] false 1095", "2027-03-27 standard [automatic] true 1095",
		"2027-12-02 extended [late china] true 1095", "2028-03-27 extended [current] true 1095",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
