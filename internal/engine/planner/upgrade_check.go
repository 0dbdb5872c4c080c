package planner

import (
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Preflight is an upgrade as a check shows it, on a cluster with the live version. What the upgrade would do by itself, if need be
// with `adopt`, is only information. A request is offered only if it can be made now.
func Preflight(upgrade plan.Upgrade, live string) []plan.Advice {
	advice := slices.Clone(upgrade.Findings)
	var adoptable []string
	for i, item := range advice {
		wait, isAwaited := lo.Find(upgrade.Waits, func(wait plan.StageWait) bool { return wait.Object == item.Object && wait.Message == item.Message })
		if !isAwaited || item.Request == nil {
			continue
		}
		if item.Request.Adopt {
			adoptable = append(adoptable, item.Object)
		}
		// What lags is worth a warning, whoever will catch it up.
		if item.Request.Adopt && item.Severity == plan.SeverityWarning && wait.Stage != plan.StageCatchUp {
			advice[i].Severity = plan.SeverityInfo
		}
		if upgrade.VersionAt(wait.Stage) != live {
			advice[i].Request = nil
		}
	}
	var outline []plan.Advice
	if adoptable = lo.Uniq(adoptable); len(adoptable) > 0 {
		outline = append(outline, plan.Advice{Finding: plan.Info("upgrade_needs_adopt", "", "The upgrade has to change what Fitout does not own: %s.", english.Some(adoptable)).
			WithRemedy("With `adopt` it takes them over unchanged, and then changes them. Without, it waits for their owners.")})
	}
	for _, stage := range upgrade.Stages() {
		names := lo.FilterMap(upgrade.Requests, func(request plan.StagedRequest, _ int) (string, bool) {
			return request.Kind + "/" + request.Name, request.Stage == stage
		})
		if len(names) > 0 {
			outline = append(outline, plan.Advice{Finding: plan.Info("upgrade_stage", string(stage), "In the stage %s, the upgrade changes %s.", stage, english.Some(lo.Uniq(names))).
				WithRemedy("An upgrade with `preview` shows the plans.")})
		}
	}
	return bySeverity(append(advice, outline...))
}
