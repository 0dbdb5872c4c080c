package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
)

func (a *app) upgrades() parent[api.Upgrade] {
	return parent[api.Upgrade]{
		app: a, noun: "upgrade", create: (*api.Client).CreateUpgradeWithBody, get: (*api.Client).GetUpgrade,
		status: upgradeStatus, logProgress: logUpgrade, printEnd: printUpgradeEnd, printLeft: printUpgradeLeft,
	}
}

var upgradeExitCodes = map[api.UpgradeState]int{
	api.UpgradeStateSucceeded: 0, api.UpgradeStatePreviewed: 0, api.UpgradeStateBlocked: exitBlocked,
	api.UpgradeStateCancelled: exitDeclined, api.UpgradeStateAborted: exitDeclined, api.UpgradeStateHalted: exitFailed,
}

func upgradeStatus(upgrade api.Upgrade) parentStatus {
	code, ended := upgradeExitCodes[upgrade.State]
	// A preview ends as previewed whatever it has found.
	if upgrade.State == api.UpgradeStatePreviewed && slices.ContainsFunc(upgrade.Findings, isBlocker) {
		code = exitBlocked
	}
	var brief string
	if upgrade.State == api.UpgradeStateRunning && upgrade.Selector == nil && !lo.EveryBy(upgrade.Stages, hasStageEnded) && !awaitsApproval(upgrade) {
		brief = upgrade.ID + ": running."
	}
	return parentStatus{
		id: upgrade.ID, url: upgrade.URL, sentence: describeUpgrade(upgrade), brief: brief, ended: ended, exitCode: code,
		counts:   lo.CountValuesBy(requestsOf(upgrade.Stages), func(request api.StageRequest) string { return string(request.State) }),
		planning: upgrade.State == api.UpgradeStatePlanning, awaitsApproval: awaitsApproval(upgrade),
	}
}

func isBlocker(finding api.UpgradeFinding) bool { return finding.Severity == api.SeverityBlocker }

func requestsOf(stages []api.UpgradeStage) []api.StageRequest {
	return lo.FlatMap(stages, func(stage api.UpgradeStage, _ int) []api.StageRequest { return stage.Requests })
}

// awaitsApproval also holds for an upgrade that a plan has halted, because its preview does not cover it.
func awaitsApproval(upgrade api.Upgrade) bool {
	return upgrade.State == api.UpgradeStateAwaitingApproval ||
		slices.ContainsFunc(requestsOf(upgrade.Stages), func(request api.StageRequest) bool { return request.State == api.RequestStateAwaitingApproval })
}

func describeUpgrade(upgrade api.Upgrade) string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s. %s", upgrade.ID, words(upgrade.State), lo.FromPtr(upgrade.StateDetail)))
}

// logUpgrade prints the stages that have begun, and the steps and drains of the requests that run.
func logUpgrade(ctx context.Context, client *api.Client, log *progressLog, upgrade api.Upgrade) {
	isFleet := len(upgrade.Clusters) > 1
	for _, stage := range upgrade.Stages {
		if stage.State == api.StageStatePending || stage.State == api.StageStateSkipped {
			continue
		}
		cluster := lo.Ternary(isFleet, stage.ClusterName+"  ", "")
		logStage := func() {
			text := strings.Join(slices.Concat([]string{stageTitle(stage) + ": " + stageState(stage) + "."}, stageNotes(stage)), " ")
			log.printIfChanged(fmt.Sprint(stage.ClusterID, stage.Aborts, stage.Name), stageStyles[stage.State], "  "+cluster, text)
		}
		if !hasStageEnded(stage) {
			logStage()
		}
		for _, request := range stage.Requests {
			// A cluster runs one request at a time, so only among several do steps need its id.
			logStageRequest(ctx, client, log, "  "+cluster+"  ", cluster+"    "+lo.Ternary(isFleet, request.ID+" ", ""), request)
		}
		logStage()
	}
}

func hasStageEnded(stage api.UpgradeStage) bool {
	return stage.State == api.StageStateSucceeded || stage.State == api.StageStateHalted
}

func logStageRequest(ctx context.Context, client *api.Client, log *progressLog, prefix, stepLabel string, request api.StageRequest) {
	if request.State == api.RequestStatePreviewed || request.State == api.RequestStatePlanning {
		return
	}
	cell := cellOf(request.State)
	log.printIfChanged(request.ID, cell.style, prefix, describeStageRequest(request))
	if cell != runningCell {
		return
	}
	// If it cannot be read just now, the next look has its steps.
	if running, err := read[api.Request](client.GetRequest(ctx, request.ID)); err == nil && running.Plan != nil {
		log.steps(stepLabel, changingSteps(running.Plan.Steps))
	}
}

func describeStageRequest(request api.StageRequest) string {
	return strings.TrimSpace(fmt.Sprintf("%s/%s, %s: %s. %s", request.Kind, request.Name, request.ID, words(request.State), lo.FromPtr(request.StateDetail)))
}

// printUpgradeEnd says what keeps it from going on, and what it leaves.
func printUpgradeEnd(p *printer, upgrade api.Upgrade) {
	printUpgradeFindings(p, upgrade, lo.Filter(upgrade.Findings, func(finding api.UpgradeFinding, _ int) bool { return isBlocker(finding) }), false)
	for _, request := range requestsOf(upgrade.Stages) {
		if len(request.Differences) > 0 && request.State == api.RequestStateAwaitingApproval {
			p.heading(fmt.Sprintf("%s/%s, %s", request.Kind, request.Name, request.ID))
			printDifferences(p, request)
			p.line(1, plain, "`fitout upgrade approve %s` shows the plan, and asks.", upgrade.ID)
		}
	}
	printUpgradeLeft(p, upgrade)
}

// printUpgradeLeft has the approvals that it lacks, its holds, and how long rollback stays open.
func printUpgradeLeft(p *printer, upgrade api.Upgrade) {
	p.fields(requirementFields(api.Request{Requirements: upgrade.Requirements})...)
	printHoldsAndRollback(p, upgrade.Clusters)
}
