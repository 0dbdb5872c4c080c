package web

import (
	"net/http"
	"net/url"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/targets"
)

const supportPath = "/fleet/support"

func (s *server) showSupport(w http.ResponseWriter, r *http.Request) error {
	standing, err := s.services.Fleet.GetSupport(r.Context(), callerOf(r.Context()))
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "Support", supportPage(standing))
}

// supportBadgeOf is plain for standard support, until its end is near.
func supportBadgeOf(standing support.Standing) (string, tone) {
	switch {
	case standing.Status == support.Unsupported:
		return "Unsupported", toneBad
	case standing.Status == support.Extended:
		return "Extended", lo.Ternary(standing.IsNear(standing.UpgradedFrom()), toneBad, toneWarn)
	case standing.IsNear(standing.StandardEndsAt):
		return "Standard, ending", toneWarn
	}
	return "Standard", tonePlain
}

// phaseEnd is when the present phase ends. It is zero where there is no such date.
func phaseEnd(standing support.Standing) time.Time {
	return map[support.Status]time.Time{support.Standard: standing.StandardEndsAt, support.Extended: standing.ExtendedEndsAt}[standing.Status]
}

func costText(usd int, known bool) string {
	switch {
	case !known:
		return "Price not known"
	case usd == 0:
		return "None"
	}
	return support.Dollars(usd) + " a month"
}

// totalText does not pass a sum that leaves clusters out for the whole.
func totalText(standing fleet.Support) string {
	return support.Dollars(standing.ExtraMonthlyUSD) + lo.Ternary(len(standing.Unknown)+len(standing.Unpriced) > 0, "+", "")
}

func deadlineText(deadline fleet.Deadline) string {
	switch {
	case deadline.AutoUpgrades:
		return "AWS upgrades these control planes unannounced, and leaves their node groups and add-ons behind."
	case len(deadline.Clusters) == 1:
		return "This cluster starts to pay for extended support."
	}
	return "These clusters start to pay for extended support."
}

// mayUpgrade tells whether a caller could ask for a cluster's upgrade.
func mayUpgrade(caller auth.Caller, cluster targets.Cluster) bool {
	return cluster.GoneAt == nil && cluster.MayAssess(caller)
}

// upgradeAddress is the form for those of some clusters of one version that the caller could upgrade. It is empty if there is none.
func upgradeAddress(caller auth.Caller, clusters ...targets.Cluster) string {
	switch own := lo.Filter(clusters, func(cluster targets.Cluster, _ int) bool { return mayUpgrade(caller, cluster) }); len(own) {
	case 0:
		return ""
	case 1:
		return newUpgradePath + "?cluster=" + own[0].ID
	default:
		return newUpgradePath + "?" + url.Values{"kubernetes": {own[0].KubernetesVersion}}.Encode()
	}
}
