package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/targets"
)

func supportView(standing *support.Standing) *api.Support {
	if standing == nil {
		return nil
	}
	return &api.Support{
		Status: api.SupportStatus(standing.Status), AutoUpgrades: standing.AutoUpgrades, ExtraMonthlyUsd: ifKnown(standing.ExtraUSD()),
		StandardEndsAt: lo.EmptyableToPtr(standing.StandardEndsAt), ExtendedEndsAt: lo.EmptyableToPtr(standing.ExtendedEndsAt),
	}
}

func ifKnown(usd int, known bool) *int { return lo.Ternary(known, &usd, nil) }

// FleetSupport names the clusters.
func FleetSupport(view fleet.Support) api.FleetSupport {
	names := func(clusters []targets.Cluster) []string {
		return Each(clusters, func(cluster targets.Cluster) string { return cluster.Name })
	}
	return api.FleetSupport{
		ExtraMonthlyUsd: view.ExtraMonthlyUSD, Unknown: names(view.Unknown), Unpriced: names(view.Unpriced),
		Versions: Each(view.Versions, func(version fleet.VersionSupport) api.VersionSupport {
			ofAll := *supportView(version.Clusters[0].Support)
			ofAll.ExtraMonthlyUsd = ifKnown(version.ExtraUSD())
			ofAll.AutoUpgrades = lo.EveryBy(version.Clusters, func(cluster targets.Cluster) bool { return cluster.Support.AutoUpgrades })
			return api.VersionSupport{Version: version.Version, Clusters: names(version.Clusters), Support: ofAll}
		}),
		Timeline: Each(view.Timeline, func(deadline fleet.Deadline) api.SupportDeadline {
			return api.SupportDeadline{
				At: deadline.At, Version: deadline.Version, Ends: api.SupportStatus(deadline.Ends), AutoUpgrades: deadline.AutoUpgrades,
				Clusters: names(deadline.Clusters), ExtraMonthlyUsd: deadline.ExtraMonthlyUSD,
			}
		}),
	}
}
