package kit

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
)

// UpgradeDrainTimeout is for how long an upgrade's drain of Karpenter's or Fargate's nodes may make no progress, before it pauses.
const UpgradeDrainTimeout = "20m"

// UpgradeDrain has the settings of such a drain. It pins the workloads whose gap the plan names.
func (b *Builder) UpgradeDrain(name, version string, alarms, disrupted []string) drain.Settings {
	return drain.Settings{
		Pool: name, Version: version, Alarms: alarms, ReadyTimeout: 10 * time.Minute, DrainTimeout: lo.Must(time.ParseDuration(UpgradeDrainTimeout)),
		Disrupts: strings.Fields(b.Pin("disrupts", strings.Join(disrupted, " "))),
	}
}

// drainWaivers are the codes that the checks of such a drain let a requester waive.
var drainWaivers = []string{"budget_allows_no_eviction", "cannot_schedule", "ignores_cordon", "karpenter_not_running", "unfinished_work"}

// UpgradeDrainOffer is a request for such a drain, with the upgrade's waivers for it. On the way back no alarm stops it, since that may be why it goes back.
func UpgradeDrainOffer(name, version string, options kind.UpgradeOptions, back bool) kind.Offer {
	offer := kind.Offer{Name: name, Spec: map[string]any{"version": version}}
	if len(options.Alarms) > 0 && !back {
		offer.Set("alarms", options.Alarms)
	}
	if waivers := lo.Filter(options.Waivers, func(given plan.Waiver, _ int) bool { return slices.Contains(drainWaivers, given.Code) }); len(waivers) > 0 {
		offer.Set("waivers", waivers)
	}
	return offer
}
