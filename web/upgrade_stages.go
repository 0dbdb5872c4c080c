package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

var stageStyles = map[rollout.StageState]cellStyle{
	rollout.StagePending: {"·", tonePlain}, rollout.StageRunning: {"▸", toneInfo}, rollout.StageWaiting: {"…", toneWarn},
	rollout.StageHalted: {"✕", toneBad}, rollout.StageSucceeded: {"✓", toneGood}, rollout.StageSkipped: {"–", tonePlain},
}

func (v upgradeReview) stagesOn(clusterID string) []rollout.StageView {
	return lo.Filter(v.Stages, func(stage rollout.StageView, _ int) bool { return stage.ClusterID == clusterID })
}

func stageTitle(stage rollout.StageView) string {
	return lo.Ternary(stage.Aborts, "Abort: ", "") + stage.Title
}

func isStageOpen(stage rollout.StageView) bool {
	return stage.State == rollout.StageRunning || stage.State == rollout.StageWaiting || stage.State == rollout.StageHalted
}

func isSoaking(stage rollout.StageView) bool {
	return isStageOpen(stage) && stage.SoakEndsAt != nil && stage.SoakEndsAt.After(time.Now())
}

func (v upgradeReview) hasBlocker() bool {
	return lo.SomeBy(v.Findings, func(f rollout.StageFinding) bool { return f.Severity == plan.SeverityBlocker })
}

// standingOf is how a cluster's tile is drawn, and what it says.
func (v upgradeReview) standingOf(cluster rollout.UpgradeCluster) (cellStyle, string) {
	stages := v.stagesOn(cluster.ID)
	if v.isProposed() && lo.SomeBy(v.Findings, func(f rollout.StageFinding) bool {
		return f.ClusterID == cluster.ID && f.Severity == plan.SeverityBlocker
	}) {
		return styleOf(store.Blocked), "Blocked"
	} else if open, found := lo.Find(stages, isStageOpen); found {
		return stageStyles[open.State], stageTitle(open)
	}
	last := lo.LastOr(stages, rollout.StageView{State: rollout.StagePending})
	if last.State == rollout.StageSucceeded && last.Aborts {
		return styleOf(store.Aborted), "Aborted"
	}
	return stageStyles[last.State], label(last.State)
}

// mostPressingCluster is the first that needs a person, or else the first that is under way.
func (v upgradeReview) mostPressingCluster() rollout.UpgradeCluster {
	looks := lo.Map(v.Clusters, func(cluster rollout.UpgradeCluster, _ int) tone {
		style, _ := v.standingOf(cluster)
		return style.tone
	})
	for _, look := range []tone{toneBad, toneWarn, toneInfo} {
		if i := slices.Index(looks, look); i >= 0 {
			return v.Clusters[i]
		}
	}
	return lo.FirstOrEmpty(v.Clusters)
}

// alike groups the clusters whose stages have the same steps and risk.
func (v upgradeReview) alike() [][]rollout.UpgradeCluster {
	return lo.PartitionBy(v.Clusters, func(cluster rollout.UpgradeCluster) string {
		parts := []any{cluster.From}
		for _, stage := range v.stagesOn(cluster.ID) {
			parts = append(parts, stage.Name, stage.WaitsFor)
			for _, each := range stage.Requests {
				parts = append(parts, each.Kind, each.Name, each.Risk, each.Changes)
			}
		}
		return fmt.Sprint(parts)
	})
}

func (v upgradeReview) wave(number int) []rollout.UpgradeCluster {
	return lo.Filter(v.Clusters, func(cluster rollout.UpgradeCluster, _ int) bool { return cluster.Wave == number })
}

func (v upgradeReview) abortRequests() []rollout.ClusterProposal {
	return lo.Filter(v.Abort, func(each rollout.ClusterProposal, _ int) bool { return each.ClusterID == v.cluster.ID })
}

func (v upgradeReview) offersApproval(caller auth.Caller) bool {
	return !v.isOutdated() && v.current != "" && v.WhyNotApprove(caller) == nil
}

// whyNoApproval is for someone who may wonder where the button is.
func (v upgradeReview) whyNoApproval(caller auth.Caller) string {
	if refusal := v.WhyNotApprove(caller); refusal != nil && len(v.Requirements) > 0 && caller.Highest().Role.Includes(auth.Requester) {
		return refusal.Message
	}
	return ""
}

// mergedFinding is one that may have been found in several stages, or on several clusters.
type mergedFinding struct {
	rollout.StageFinding
	clusters []string
}

func mergeFindings(findings []rollout.StageFinding) []mergedFinding {
	groups := lo.PartitionBy(findings, func(f rollout.StageFinding) [4]string { return [4]string{f.Code, f.Message, f.Detail, f.Remedy} })
	return lo.Map(groups, func(same []rollout.StageFinding, _ int) mergedFinding {
		merged := mergedFinding{same[0], lo.UniqMap(same, func(f rollout.StageFinding, _ int) string { return f.ClusterName })}
		slices.Sort(merged.clusters)
		merged.Object = english.Some(lo.Compact(lo.UniqMap(same, func(f rollout.StageFinding, _ int) string { return f.Object })))
		return merged
	})
}

// requestFile is an offer as `fitout request create -f` takes it.
func requestFile(clusterID string, offer plan.Proposal) string {
	fields := map[string]any{"cluster": clusterID, "kind": offer.Kind, "name": cmp.Or(offer.Name, "default"), "action": cmp.Or(offer.Action, "apply")}
	if offer.Adopt {
		fields["adopt"] = true
	}
	if len(offer.Spec) > 0 {
		fields["spec"] = offer.Spec
	}
	return asYAML(fields)
}
