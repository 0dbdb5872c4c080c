package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// rollout prints each group of plans as one of its members has it, which takes a call for each group.
func (v *planView) rollout(ctx context.Context, client *api.Client, p *printer, rollout api.Rollout) error {
	var hidden string
	if rollout.Hidden != nil && *rollout.Hidden > 0 {
		hidden = english.Count(*rollout.Hidden, "request") + " of other teams"
	}
	p.fields([][2]string{
		{"Rollout", rollout.ID}, {"For", string(rollout.Kind) + "/" + rollout.Name},
		{"Patch", compactPatch(rollout.Patch)}, {"Selector", formatSelector(rollout.Selector)},
		{"Pace", fmt.Sprintf("%d at a time, with a soak of %s", rollout.Concurrency, rollout.Soak)},
		{"By", rollout.Requester.Name + ", " + formatTime(rollout.CreatedAt)}, {"Page", rollout.URL}, {"Reason", lo.FromPtr(rollout.Reason)},
		{"State", words(rollout.State)}, {"", lo.FromPtr(rollout.StateDetail)}, {"Not shown", hidden},
	}...)
	for i, group := range rollout.Groups {
		members := lo.Filter(rollout.Requests, func(member api.RolloutRequest, _ int) bool { return slices.Contains(group.RequestIDs, member.ID) })
		p.heading(fmt.Sprintf("=== Group %d of %d: %s, %s ===", i+1, len(rollout.Groups), english.Count(len(members), "plan"), groupSummary(group)))
		printWrapped(p, 2, plain, "On ", memberNames(rollout, members))
		if err := v.example(ctx, client, p, members); err != nil {
			return err
		}
	}
	printSkipped(p, rollout.Skipped)
	printWaves(p, rollout)
	printApprovers(p, rollout)
	if plans := len(digestsToApprove(rollout)); plans > 0 && rollout.State != api.RolloutStatePlanning {
		p.blank()
		p.line(0, plain, "Someone other than %s can approve %s:", rollout.Requester.Name, english.Count(plans, "plan"))
		p.line(1, plain, "fitout rollout approve %s --digest %s", rollout.ID, lo.FromPtr(rollout.Digest))
	}
	return nil
}

func printSkipped(p *printer, skipped []api.SkippedCluster) {
	if len(skipped) > 0 {
		p.heading("Skipped")
		printByReason(p, lo.GroupByMap(skipped, func(cluster api.SkippedCluster) (string, string) { return cluster.Reason, cluster.ClusterName }))
	}
}

func compactPatch(patch api.Patch) string {
	text, _ := json.Marshal(patch) // It was decoded from JSON.
	return string(text)
}

func groupSummary(group api.PlanGroup) string {
	switch {
	case group.Blocked:
		return "blocked"
	case len(group.Changes) == 0:
		return "no change"
	}
	return string(group.Risk) + " risk"
}

// example prefers a member that awaits approval.
func (v *planView) example(ctx context.Context, client *api.Client, p *printer, members []api.RolloutRequest) error {
	member := members[max(0, slices.IndexFunc(members, func(member api.RolloutRequest) bool { return member.State == api.RequestStateAwaitingApproval }))]
	request, err := read[api.Request](client.GetRequest(ctx, member.ID))
	if err != nil {
		return err
	}
	// The rollout's digest must stand for what is printed.
	if request.Plan == nil || request.Plan.Digest != lo.FromPtr(member.PlanDigest) {
		return fmt.Errorf("%s was planned again while the rollout was being read; show it again", member.ID)
	}
	p.line(2, faint, "The plan for %s, in %s:", member.ClusterName, member.ID)
	v.plan(p, *request.Plan)
	return nil
}

// memberNames has the enablement's name too, where a cluster may have several in the rollout.
func memberNames(rollout api.Rollout, members []api.RolloutRequest) (names []string) {
	for _, member := range members {
		if member.Name == rollout.Name {
			names = append(names, member.ClusterName)
		} else {
			names = append(names, member.ClusterName+"/"+member.Name)
		}
	}
	return names
}

func describeMember(member api.RolloutRequest) string {
	return strings.TrimSpace(fmt.Sprintf("%s/%s, %s: %s. %s", member.ClusterName, member.Name, member.ID, words(member.State), lo.FromPtr(member.StateDetail)))
}

func printByReason(p *printer, clusters map[string][]string) {
	for _, reason := range slices.Sorted(maps.Keys(clusters)) {
		p.line(1, plain, "%s", reason)
		printWrapped(p, 2, plain, "", clusters[reason])
	}
}

func printApproval(p *printer, approval api.RolloutApproval) {
	p.line(0, plain, "Approved %s.", english.Count(len(approval.Approved), "plan"))
	clusters := map[string][]string{}
	for i, name := range memberNames(approval.Rollout, approval.Rollout.Requests) {
		if why, refused := approval.Refused[approval.Rollout.Requests[i].ID]; refused {
			clusters[why] = append(clusters[why], name)
		}
	}
	if len(clusters) > 0 {
		p.heading("Refused")
		printByReason(p, clusters)
	}
	printApprovers(p, approval.Rollout)
	p.blank()
	p.line(0, plain, "%s", describeRollout(approval.Rollout))
}

// printApprovers says of the plans that still await approval whose has counted, and whose is needed.
func printApprovers(p *printer, rollout api.Rollout) {
	members := lo.Filter(rollout.Requests, func(member api.RolloutRequest, _ int) bool { return member.State == api.RequestStateAwaitingApproval })
	clusters := map[string][]string{}
	for i, name := range memberNames(rollout, members) {
		var lines []string
		for _, requirement := range members[i].Requirements {
			for _, approver := range requirement.ApprovedBy {
				lines = append(lines, "Approved by "+approver)
			}
			if !requirement.Met {
				lacking := describeRequirement(lo.FromPtr(requirement.Rule), requirement.Approvals-len(requirement.ApprovedBy), requirement.Teams)
				lines = append(lines, "Still needs "+lacking+whomToAsk(requirement))
			}
		}
		for _, line := range lo.Uniq(lines) {
			clusters[line] = append(clusters[line], name)
		}
	}
	if len(clusters) > 0 {
		p.heading("Awaiting approval")
		printByReason(p, clusters)
	}
}

// printUnfinished says what each run that has stopped has changed, and how to finish or undo that.
func printUnfinished(p *printer, rollout api.Rollout) {
	members := lo.Filter(rollout.Requests, func(member api.RolloutRequest, _ int) bool {
		return member.Unfinished != nil && member.State != api.RequestStateQueued && cellOf(member.State) != runningCell
	})
	if len(members) > 0 {
		p.heading("Left half changed")
	}
	for i, name := range memberNames(rollout, members) {
		p.line(1, yellow, "%s: %s", name, members[i].Unfinished.Left)
		p.line(2, plain, "%s", members[i].Unfinished.Remedy)
	}
}

// The cells of the diagram of the waves.
var (
	succeededCell   = symbol{"#", green}
	runningCell     = symbol{">", plain}
	waitingCell     = symbol{".", plain}
	unapprovedCell  = symbol{"?", plain}
	needsPersonCell = symbol{"!", red}
	leftOutCell     = symbol{"-", faint}
)

const (
	cellsInLine = 50
	cellLegend  = "# succeeded   > running   . waiting   ? awaiting approval   ! needs a person   - left out"
)

func cellOf(state api.RequestState) symbol {
	return cmp.Or(map[api.RequestState]symbol{
		api.RequestStateSucceeded: succeededCell, api.RequestStateApplying: runningCell, api.RequestStateAborting: runningCell,
		api.RequestStatePlanning: waitingCell, api.RequestStateQueued: waitingCell, api.RequestStateAwaitingApproval: unapprovedCell,
		api.RequestStateBlocked: needsPersonCell, api.RequestStateFailed: needsPersonCell,
		api.RequestStatePaused: needsPersonCell, api.RequestStateExpired: needsPersonCell,
	}[state], leftOutCell)
}

func printWaves(p *printer, rollout api.Rollout) {
	if rollout.WaveCount == 0 {
		return
	}
	var rows [][]string
	for wave := 1; wave <= rollout.WaveCount; wave++ {
		rows = append(rows, waveRows(rollout, wave)...)
	}
	p.heading("Waves")
	p.table(1, rows)
	p.line(1, faint, "%s", cellLegend)
	for _, member := range rollout.Requests {
		if cellOf(member.State) == needsPersonCell {
			p.line(1, needsPersonCell.style, "%s %s", needsPersonCell.sign, describeMember(member))
		}
	}
	printUnfinished(p, rollout)
}

// waveRows is empty for a wave of other teams' requests.
func waveRows(rollout api.Rollout, wave int) (rows [][]string) {
	var cells []string
	counts := map[api.RequestState]int{}
	for _, member := range rollout.Requests {
		if member.Wave == wave {
			cells = append(cells, cellOf(member.State).sign)
			counts[member.State]++
		}
	}
	label, note := fmt.Sprint(wave), formatCounts(counts)
	if wave == rollout.Wave && isSoaking(rollout) {
		note += "; soaking until " + formatTime(*rollout.SoakEndsAt)
	}
	if slices.Contains(rollout.SkippedChecks, wave) {
		note += "; its drift check failed, and was skipped"
	}
	for line := range slices.Chunk(cells, cellsInLine) {
		rows, label, note = append(rows, []string{label, strings.Join(line, ""), note}), "", ""
	}
	return rows
}
