package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// upgradeView prints an upgrade for someone who has to review it.
type upgradeView struct {
	*planView
	// cluster narrows it to one, by its name or id.
	cluster string
}

func upgradeViewFlags(cmd *cobra.Command) *upgradeView {
	view := &upgradeView{planView: viewFlags(cmd)}
	view.updates = true
	cmd.Flag("full").Usage = "show every cluster's plans, with every field, document and policy statement"
	return view
}

// print ends with the command that approves the upgrade.
func (v *upgradeView) print(ctx context.Context, client *api.Client, p *printer, upgrade api.Upgrade) error {
	err := v.review(ctx, client, p, upgrade)
	if err == nil && awaitsApproval(upgrade) && v.cluster == "" {
		p.blank()
		p.line(0, plain, "Someone other than %s can approve it:", upgrade.Requester.Name)
		p.line(1, plain, "fitout upgrade approve %s --digest %s", upgrade.ID, upgrade.Digest)
	}
	return err
}

// review takes a call for each plan that it shows. The notes of a stage are left to its plans.
func (v *upgradeView) review(ctx context.Context, client *api.Client, p *printer, upgrade api.Upgrade) error {
	clusters := lo.Filter(upgrade.Clusters, func(cluster api.UpgradeCluster, _ int) bool {
		return v.cluster == "" || v.cluster == cluster.Name || v.cluster == cluster.ID
	})
	if len(clusters) == 0 && v.cluster != "" {
		return fmt.Errorf("the upgrade has no cluster %s, but %s", v.cluster, english.Some(clusterNames(upgrade.Clusters)))
	}
	printUpgradeHead(p, upgrade)
	names := clusterNames(clusters)
	printUpgradeFindings(p, upgrade, lo.Filter(upgrade.Findings, func(finding api.UpgradeFinding, _ int) bool {
		return slices.Contains(names, finding.ClusterName) && (finding.Severity != api.SeverityInfo || finding.Stage == nil)
	}), v.full)
	for _, alike := range lo.PartitionBy(clusters, func(cluster api.UpgradeCluster) string { return v.likeness(upgrade, cluster) }) {
		if err := v.stages(ctx, client, p, upgrade, alike); err != nil {
			return err
		}
	}
	if len(upgrade.Stages) == 0 && (upgrade.State == api.UpgradeStateRunning || upgrade.State == api.UpgradeStateSucceeded) {
		p.heading("No stage has anything to do.")
	}
	printSkipped(p, upgrade.Skipped)
	printHoldsAndRollback(p, clusters)
	return nil
}

func clusterNames(clusters []api.UpgradeCluster) []string {
	return lo.Map(clusters, func(cluster api.UpgradeCluster, _ int) string { return cluster.Name })
}

func printUpgradeHead(p *printer, upgrade api.Upgrade) {
	subject := english.Count(len(upgrade.Clusters), "cluster")
	if len(upgrade.Clusters) == 1 {
		subject = upgrade.Clusters[0].Name + " from " + upgrade.Clusters[0].From
	}
	var waves, hidden string
	if upgrade.WaveCount > 1 {
		waves = fmt.Sprintf("%d of %d begun", upgrade.Wave, upgrade.WaveCount)
	}
	if others := lo.FromPtr(upgrade.Hidden); others > 0 {
		hidden = english.Count(others, "cluster") + " of other teams"
	}
	p.fields(slices.Concat([][2]string{
		{"Upgrade", upgrade.ID}, {"For", subject + lo.Ternary(upgrade.Rollback, " back to ", " to ") + upgrade.To},
		{"Selector", formatSelector(upgrade.Selector)}, {"Waves", waves},
		{"Soak", lo.Ternary(upgrade.Rollback, "", upgrade.Soak)}, {"Alarms", strings.Join(upgrade.Alarms, ", ")},
		{"Adopts", lo.Ternary(upgrade.Adopt, "what has to change and is not Fitout's", "")},
		{"By", upgrade.Requester.Name + ", " + formatTime(upgrade.CreatedAt)}, {"Page", upgrade.URL}, {"Reason", lo.FromPtr(upgrade.Reason)},
		{"State", words(upgrade.State)}, {"", lo.FromPtr(upgrade.StateDetail)}, {"Risk", string(lo.FromPtr(upgrade.Risk))}, {"Not shown", hidden},
	}, requirementFields(api.Request{Requirements: upgrade.Requirements}))...)
}

// printUpgradeFindings says once what is found in several stages or on several clusters. Notes have their remedies only in full.
func printUpgradeFindings(p *printer, upgrade api.Upgrade, findings []api.UpgradeFinding, full bool) {
	if len(findings) > 0 {
		p.heading("Findings")
	}
	for _, same := range lo.PartitionBy(findings, func(f api.UpgradeFinding) [3]string { return [3]string{f.Code, f.Message, lo.FromPtr(f.Remedy)} }) {
		finding := api.Finding{Code: same[0].Code, Severity: same[0].Severity, Message: same[0].Message, Remedy: same[0].Remedy}
		if finding.Severity == api.SeverityInfo && !full {
			finding.Remedy = nil
		}
		printFinding(p, finding)
		objects := lo.Compact(lo.UniqMap(same, func(f api.UpgradeFinding, _ int) string { return lo.FromPtr(f.Object) }))
		if slices.ContainsFunc(objects, func(object string) bool {
			return !strings.Contains(finding.Message, object) && !slices.Contains(clusterNames(upgrade.Clusters), object)
		}) {
			printWrapped(p, 3, faint, "For ", objects)
		}
		if len(upgrade.Clusters) > 1 {
			printWrapped(p, 3, faint, "On ", lo.UniqMap(same, func(f api.UpgradeFinding, _ int) string { return f.ClusterName }))
		}
		if request := same[0].Request; request != nil && finding.Severity == api.SeverityBlocker {
			p.line(3, faint, "-o json has a request for %s/%s that fixes it.", request.Kind, lo.FromPtr(request.Name))
		}
	}
}

func stagesOn(upgrade api.Upgrade, cluster api.UpgradeCluster) []api.UpgradeStage {
	return lo.Filter(upgrade.Stages, func(stage api.UpgradeStage, _ int) bool { return stage.ClusterID == cluster.ID })
}

// likeness is the same for clusters whose stages have the same steps and risk, and have come as far. One that needs a person is like no other.
func (v *upgradeView) likeness(upgrade api.Upgrade, cluster api.UpgradeCluster) string {
	parts := []any{cluster.From}
	for _, stage := range stagesOn(upgrade, cluster) {
		parts = append(parts, stage.Name, stage.State, stageNotes(stage))
		for _, request := range stage.Requests {
			if v.full || needsPerson(request) {
				return cluster.ID
			}
			parts = append(parts, request.Kind, request.Name, request.State, lo.FromPtr(request.Risk), request.Changes)
		}
	}
	return fmt.Sprint(parts)
}

func needsPerson(request api.StageRequest) bool {
	return cellOf(request.State) == needsPersonCell || cellOf(request.State) == unapprovedCell
}

var stageStyles = map[api.StageState]textStyle{api.StageStateSucceeded: green, api.StageStateWaiting: yellow, api.StageStateHalted: red, api.StageStateSkipped: faint}

// stages prints those of the first of some clusters that are alike. Once it has started, a plan is shown only if it awaits approval.
func (v *upgradeView) stages(ctx context.Context, client *api.Client, p *printer, upgrade api.Upgrade, alike []api.UpgradeCluster) error {
	stages := stagesOn(upgrade, alike[0])
	if len(stages) == 0 {
		return nil
	}
	printStagesHeading(p, upgrade, alike)
	isProposed := slices.Contains([]api.UpgradeState{api.UpgradeStateAwaitingApproval, api.UpgradeStateBlocked, api.UpgradeStatePreviewed}, upgrade.State)
	for i, stage := range stages {
		switch {
		case isProposed && stage.Name == api.StageNameSoak:
			p.line(0, bold, "%2d. %s, for %s with the old nodes", i+1, stageTitle(stage), upgrade.Soak)
		case isProposed:
			p.line(0, bold, "%2d. %s", i+1, stageTitle(stage))
		default:
			p.line(0, stageStyles[stage.State], "%2d. %s: %s", i+1, stageTitle(stage), stageState(stage))
		}
		for _, note := range stageNotes(stage) {
			p.line(2, plain, "%s", note)
		}
		for _, request := range stage.Requests {
			if !isProposed && !v.full && request.State != api.RequestStateAwaitingApproval {
				p.line(2, cellOf(request.State).style, "%s", describeStageRequest(request))
			} else if err := v.stagePlan(ctx, client, p, request); err != nil {
				return err
			}
		}
	}
	if isProposed || v.full {
		v.abort(p, upgrade, alike[0])
	}
	return nil
}

func printStagesHeading(p *printer, upgrade api.Upgrade, alike []api.UpgradeCluster) {
	if len(upgrade.Clusters) == 1 {
		p.heading("Stages")
		return
	}
	p.heading(fmt.Sprintf("=== Stages of %s, from %s ===", english.Count(len(alike), "cluster"), alike[0].From))
	for _, wave := range lo.PartitionBy(alike, func(cluster api.UpgradeCluster) int { return cluster.Wave }) {
		printWrapped(p, 2, plain, fmt.Sprintf("Wave %d: ", wave[0].Wave), clusterNames(wave))
	}
	if len(alike) > 1 {
		p.line(2, faint, "These are %s's. The others have the same steps and risk: `fitout upgrade show %s --cluster NAME` has each one's values.", alike[0].Name, upgrade.ID)
	}
}

func stageTitle(stage api.UpgradeStage) string {
	return lo.Ternary(stage.Aborts, "Abort: ", "") + stage.Title
}

func stageState(stage api.UpgradeStage) string {
	if stage.SoakEndsAt != nil && stage.SoakEndsAt.After(time.Now()) && (stage.State == api.StageStateRunning || stage.State == api.StageStateWaiting) {
		return "soaking until " + formatTime(*stage.SoakEndsAt)
	}
	return string(stage.State)
}

// stageNotes are sentences. All that a running soak's detail says is its end, which stageState has.
func stageNotes(stage api.UpgradeStage) []string {
	detail := lo.Ternary(stage.SoakEndsAt != nil && stage.State == api.StageStateRunning, "", lo.FromPtr(stage.StateDetail))
	waits := lo.FilterMap(stage.WaitsFor, func(wait string, _ int) (string, bool) {
		return "It waits for an owner: " + wait, !strings.Contains(detail, wait)
	})
	return lo.Compact(append([]string{detail}, waits...))
}

// stagePlan leaves a plan's blockers and warnings to the upgrade's findings, unless it is shown in full.
func (v *upgradeView) stagePlan(ctx context.Context, client *api.Client, p *printer, member api.StageRequest) error {
	if member.PlanDigest == nil {
		p.line(2, plain, "%s", describeStageRequest(member))
		return nil
	}
	request, err := read[api.Request](client.GetRequest(ctx, member.ID))
	if err != nil {
		return err
	}
	// The upgrade's digest must stand for what is printed.
	if request.Plan == nil || request.Plan.Digest != *member.PlanDigest {
		return fmt.Errorf("%s was planned again while the upgrade was being read; show it again", member.ID)
	}
	p.line(2, plain, "%s/%s, %s: %s", member.Kind, member.Name, member.ID, cmp.Or(outline(*request.Plan), "no change"))
	p.nested(2, func() {
		printDifferences(p, member)
		if v.full {
			v.plan(p, *request.Plan)
			return
		}
		if request.Plan.Risk != api.RiskLow && len(request.Plan.Effects) > 0 {
			p.line(1, plain, "Risk: %s", riskSummary(*request.Plan))
		}
		v.stepLines(p, request.Plan.Steps)
		for _, finding := range request.Plan.Findings {
			if finding.Severity == api.SeverityInfo {
				p.line(1, faint, "# %s", finding.Message)
			}
		}
		p.nested(1, func() { v.access(p, request.Plan.Access) })
	})
	return nil
}

func printDifferences(p *printer, request api.StageRequest) {
	for _, difference := range request.Differences {
		p.line(1, yellow, "Not as approved: %s", difference)
	}
}

// abort has each request's spec, since that is what is approved. A long one is cut, unless it is shown in full.
func (v *upgradeView) abort(p *printer, upgrade api.Upgrade, cluster api.UpgradeCluster) {
	requests := lo.Filter(upgrade.Abort, func(request api.NewRequest, _ int) bool { return request.Cluster == cluster.ID })
	if len(requests) == 0 {
		return
	}
	p.heading("An abort takes back the nodes, then the add-ons, then the control plane. The approval covers these requests for it:")
	for _, request := range requests {
		spec, _ := json.Marshal(request.Spec) // It was decoded from JSON.
		text := lo.Ternary(request.Spec == nil, "", string(spec))
		if !v.full && len(text) > 2*wrapWidth {
			text = lo.Ellipsis(text, 2*wrapWidth) + " (--full shows it all)"
		}
		p.line(1, plain, "%s/%s %s", request.Kind, lo.FromPtr(request.Name), text)
	}
}

func printHoldsAndRollback(p *printer, clusters []api.UpgradeCluster) {
	section := func(title string, style textStyle, sentences func(api.UpgradeCluster) []string) {
		names := map[string][]string{}
		for _, cluster := range clusters {
			for _, sentence := range lo.Compact(sentences(cluster)) {
				names[sentence] = append(names[sentence], cluster.Name)
			}
		}
		if len(names) > 0 {
			p.heading(title)
		}
		for _, sentence := range slices.Sorted(maps.Keys(names)) {
			if p.line(1, style, "%s", sentence); len(clusters) > 1 {
				printWrapped(p, 2, faint, "On ", names[sentence])
			}
		}
	}
	section("Held back", yellow, func(cluster api.UpgradeCluster) []string { return cluster.Holds })
	section("Rollback", plain, func(cluster api.UpgradeCluster) []string { return []string{describeRollback(cluster)} })
}

func describeRollback(cluster api.UpgradeCluster) string {
	switch until := cluster.RollbackUntil; {
	case until == nil:
		return lo.FromPtr(cluster.RollbackDetail)
	case until.Before(time.Now()):
		return "It closed at " + formatTime(*until) + "."
	default:
		return strings.TrimSpace("It is open until " + formatTime(*until) + ". " + lo.FromPtr(cluster.RollbackDetail))
	}
}
