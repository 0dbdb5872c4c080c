package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	"golang.org/x/mod/semver"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// Support is where some clusters stand. Those that have gone are in none of its lists.
type Support struct {
	// ExtraMonthlyUSD leaves out the Unknown and the Unpriced.
	ExtraMonthlyUSD int
	// Versions has the oldest first, and Timeline the soonest.
	Versions []VersionSupport
	Timeline []Deadline
	// Unknown have no dates. Unpriced are in a partition whose price is not known, and pay for extended support now or on the timeline.
	Unknown, Unpriced []targets.Cluster
}

// VersionSupport is the clusters of one version. There is at least one, and each has its Support.
type VersionSupport struct {
	Version  string
	Clusters []targets.Cluster
}

// ExtraUSD is that of the clusters which have a price. It is not known if only others pay.
func (v VersionSupport) ExtraUSD() (usd int, known bool) {
	known = true
	for _, cluster := range v.Clusters {
		its, priced := cluster.Support.ExtraUSD()
		usd, known = usd+its, known && priced
	}
	return usd, known || usd > 0
}

// Deadline is a day on which a phase of support ends for some clusters.
type Deadline struct {
	At      time.Time
	Version string
	Ends    support.Status
	// AutoUpgrades says that AWS upgrades the clusters from then on.
	AutoUpgrades bool
	Clusters     []targets.Cluster
	// ExtraMonthlyUSD is the whole fleet's from then on.
	ExtraMonthlyUSD int
}

// GetSupport counts the clusters that the caller sees.
func (s *Service) GetSupport(ctx context.Context, caller auth.Caller) (Support, error) {
	visible, err := s.targets.Visible(ctx, caller)
	return SupportOf(lo.Map(visible, func(row store.Cluster, _ int) targets.Cluster { return targets.View(row).ShownTo(caller) })), err
}

// SupportOf sums up some clusters, and keeps their order.
func SupportOf(clusters []targets.Cluster) (fleet Support) {
	var known []targets.Cluster
	for _, cluster := range clusters {
		switch standing := cluster.Support; {
		case cluster.GoneAt != nil:
		case standing == nil:
			fleet.Unknown = append(fleet.Unknown, cluster)
		default:
			known = append(known, cluster)
			usd, _ := standing.ExtraUSD()
			fleet.ExtraMonthlyUSD += usd
			if !standing.Priced && !standing.AutoUpgrades {
				fleet.Unpriced = append(fleet.Unpriced, cluster)
			}
		}
	}
	byVersion := lo.GroupBy(known, func(cluster targets.Cluster) string { return cluster.KubernetesVersion })
	for _, version := range slices.SortedFunc(maps.Keys(byVersion), compareVersions) {
		fleet.Versions = append(fleet.Versions, VersionSupport{version, byVersion[version]})
	}
	fleet.Timeline = timelineOf(known)
	return fleet
}

func compareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }

func timelineOf(clusters []targets.Cluster) (timeline []Deadline) {
	add := func(cluster targets.Cluster, ends support.Status, at time.Time) {
		if !at.After(cluster.Support.At) {
			return
		}
		autoUpgrades := at.Equal(cluster.Support.UpgradedFrom())
		i := slices.IndexFunc(timeline, func(other Deadline) bool {
			return other.At.Equal(at) && other.Version == cluster.KubernetesVersion && other.Ends == ends && other.AutoUpgrades == autoUpgrades
		})
		if i < 0 {
			i, timeline = len(timeline), append(timeline, Deadline{At: at, Version: cluster.KubernetesVersion, Ends: ends, AutoUpgrades: autoUpgrades})
		}
		timeline[i].Clusters = append(timeline[i].Clusters, cluster)
	}
	for _, cluster := range clusters {
		add(cluster, support.Standard, cluster.Support.StandardEndsAt)
		if !cluster.Support.AutoUpgrades {
			add(cluster, support.Extended, cluster.Support.ExtendedEndsAt)
		}
	}
	slices.SortStableFunc(timeline, func(a, b Deadline) int { return cmp.Or(a.At.Compare(b.At), compareVersions(a.Version, b.Version)) })
	for i := range timeline {
		for _, cluster := range clusters {
			usd, _ := cluster.Support.Later(timeline[i].At).ExtraUSD()
			timeline[i].ExtraMonthlyUSD += usd
		}
	}
	return timeline
}
