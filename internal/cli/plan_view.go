package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// planView prints a request for someone who has to review it.
type planView struct {
	// full also prints every field, document and statement.
	full bool
	// diffs prints the fields of each step even without full, though not its long documents.
	diffs bool
	// updates is diffs for the steps that change something which is there.
	updates bool
	// public withholds free-form text, where others than the caller will read the output.
	public bool
}

func viewFlags(cmd *cobra.Command) *planView {
	view := &planView{}
	cmd.Flags().BoolVar(&view.full, "full", false, "also show every field, document and policy statement")
	return view
}

// request ends with the command that approves it.
func (v *planView) request(p *printer, request api.Request) {
	v.review(p, request)
	if request.State == api.RequestStateAwaitingApproval {
		p.blank()
		p.line(0, plain, "Someone other than %s can approve it until %s:", cmp.Or(personOf(request), request.Requester.Name), formatTime(*request.ExpiresAt))
		p.line(1, plain, "fitout request approve %s --digest %s", request.ID, request.Plan.Digest)
	}
}

func (v *planView) review(p *printer, request api.Request) {
	fields := [][2]string{
		{"Request", request.ID},
		{"For", fmt.Sprintf("%s %s/%s on %s", actionOf(request), request.Kind, request.Name, request.ClusterName)},
		{"Rollout", lo.FromPtr(request.RolloutID)},
		{"Upgrade", lo.FromPtr(request.UpgradeID)},
		{"By", fmt.Sprintf("%s, %s", request.Requester.Name, formatTime(request.CreatedAt))},
		{"On behalf of", personOf(request)},
		{"From", describeSource(request.Source)},
		{"Run", lo.FromPtr(request.Source.RunURL)},
		{"Page", request.URL},
		{"Reason", lo.FromPtr(request.Reason)},
		{"State", words(request.State)},
		{"", lo.FromPtr(request.StateDetail)},
		{"Superseded by", lo.FromPtr(request.SupersededBy)},
	}
	fields = append(fields, requirementFields(request)...)
	for _, approval := range request.Approvals {
		fields = append(fields, [2]string{"Approved", fmt.Sprintf("by %s, %s", approval.Approver.Name, formatTime(approval.CreatedAt))},
			[2]string{"", lo.FromPtr(approval.Comment)})
	}
	p.fields(fields...)
	v.outputs(p, request.Outputs, request.Withheld)
	if request.Plan != nil {
		v.plan(p, *request.Plan)
	}
}

// plan has first what is decided on.
func (v *planView) plan(p *printer, plan api.Plan) {
	if len(plan.Steps) > 0 {
		p.heading("Plan: " + summary(plan.Steps) + ".")
	}
	if len(plan.Effects) > 0 {
		p.line(0, plain, "Risk: %s", riskSummary(plan))
	}
	v.findings(p, plan.Findings)
	v.access(p, plan.Access)
	v.steps(p, "Steps", plan.Steps)
	v.rollback(p, plan.WayBack)
	hasFields := slices.ContainsFunc(plan.Steps, func(step api.Step) bool { return len(step.Changes) > 0 })
	if !v.full && (hasFields || len(plan.Access) > 0) {
		p.line(1, faint, "--full shows every field, document and policy statement.")
	}
}

// rollback only counts the steps of one that has not begun.
func (v *planView) rollback(p *printer, steps []api.Step) {
	const unused = "The rollback, if it is aborted"
	switch {
	case slices.ContainsFunc(steps, hasBegun):
		v.steps(p, "The rollback", steps)
	case v.full:
		v.steps(p, unused, steps)
	case len(changingSteps(steps)) > 0:
		p.heading(unused + ": " + summary(changingSteps(steps)) + ".")
	}
}

func hasBegun(step api.Step) bool { return step.Status != nil && *step.Status != api.StepStatusPending }

// outline is a plan in a table's cell, such as "3 to create; low risk; 1 warning".
func outline(plan api.Plan) string {
	parts := []string{summary(plan.Steps)}
	if len(plan.Effects) > 0 {
		parts = append(parts, string(plan.Risk)+" risk")
	}
	for _, severity := range []api.Severity{api.SeverityBlocker, api.SeverityWarning} {
		if n := lo.CountBy(plan.Findings, func(finding api.Finding) bool { return finding.Severity == severity }); n > 0 {
			parts = append(parts, english.Count(n, string(severity)))
		}
	}
	return strings.Join(lo.Compact(parts), "; ")
}

// riskSummary is such as "medium (takes access away, changes what a controller runs)".
func riskSummary(shown api.Plan) string {
	effects := lo.Map(shown.Effects, func(effect api.Effect, _ int) string { return plan.Effect(effect).Description() })
	return fmt.Sprintf("%s (%s)", shown.Risk, strings.Join(effects, ", "))
}

// actionOf is "adopt" for a request that may take over what it finds.
func actionOf(request api.Request) string {
	if request.Adopt != nil && *request.Adopt {
		return "adopt"
	}
	return string(request.Action)
}

// personOf is empty unless a machine has asked for someone whom Fitout knows.
func personOf(request api.Request) string {
	if request.OnBehalfOf == nil {
		return ""
	}
	return request.OnBehalfOf.Name
}

// describeSource is empty for the UI, the command line and the API.
func describeSource(source api.Source) string {
	if source.Type == api.SourceTypeDirect {
		return ""
	}
	parts := []string{strings.TrimSpace(string(source.Type) + " " + lo.FromPtr(source.Name))}
	for _, part := range [][2]string{
		{"", lo.FromPtr(source.Repository)}, {"", lo.FromPtr(source.Ref)},
		{"commit ", lo.FromPtr(source.Commit)}, {"started by ", lo.FromPtr(source.TriggeredBy)},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	if !source.Verified {
		parts[0] += " (not verified)"
	}
	return strings.Join(parts, ", ")
}

func changingSteps(steps []api.Step) []api.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step api.Step) bool { return step.Action == api.StepActionNone })
}

func summary(steps []api.Step) string {
	counts := map[api.StepAction]int{}
	for _, step := range changingSteps(steps) {
		counts[step.Action]++
	}
	var parts []string
	for _, action := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d to %s", counts[action], action))
	}
	if unchanged := len(steps) - len(changingSteps(steps)); unchanged > 0 {
		parts = append(parts, fmt.Sprintf("%d unchanged", unchanged))
	}
	return strings.Join(parts, ", ")
}

type symbol struct {
	sign  string
	style textStyle
}

var (
	added   = symbol{"+", green}
	removed = symbol{"-", red}
	changed = symbol{"~", yellow}
	kept    = symbol{"=", plain}

	actionSymbols = map[api.StepAction]symbol{
		api.StepActionCreate: added, api.StepActionDelete: removed, api.StepActionUpdate: changed, api.StepActionReplace: {"!", red},
		api.StepActionAdopt: {"<", yellow}, api.StepActionRelease: {">", yellow},
	}
)

func (v *planView) steps(p *printer, heading string, steps []api.Step) {
	if len(changingSteps(steps)) > 0 {
		p.heading(heading)
	}
	v.stepLines(p, steps)
}

func (v *planView) stepLines(p *printer, steps []api.Step) {
	for _, step := range changingSteps(steps) {
		sym, writes := actionSymbols[step.Action]
		if !writes {
			sym = kept
		}
		var status string
		if hasBegun(step) {
			status = fmt.Sprintf(" [%s]", *step.Status)
		}
		p.line(1, sym.style, "%s %s %s (%s)%s", sym.sign, step.Action, step.ID, step.Purpose, status)
		for _, note := range []*string{step.Note, step.StatusDetail} {
			if note != nil {
				p.line(3, faint, "# %s", *note)
			}
		}
		if step.Drain != nil {
			p.line(3, faint, "# %s", drainSummary(*step.Drain))
		}
		isThere := step.Action != api.StepActionCreate && step.Action != api.StepActionDelete
		if v.full || v.diffs || v.updates && isThere {
			v.changes(p, step.Changes)
		} else if isThere {
			printFieldNames(p, step.Changes)
		}
	}
}

// drainSummary says of a rollback where the pods are now.
func drainSummary(drain api.Drain) string {
	if len(drain.ReturnedTo) > 0 {
		pods := lo.SumBy(drain.ReturnedTo, func(node api.DrainedNode) int { return node.PodsLeft })
		return fmt.Sprintf("%s on %s, %d left on the new ones", english.Count(pods, "pod"), english.Count(len(drain.ReturnedTo), "old node"), drain.PodsLeft)
	}
	var drained int
	for _, node := range drain.Nodes {
		if node.State == api.NodeStateDrained {
			drained++
		}
	}
	return fmt.Sprintf("%d of %d nodes drained, %d of %d pods moved", drained, len(drain.Nodes), drain.PodsMoved, drain.PodsMoved+drain.PodsLeft)
}

const wrapWidth = 110

func printWrapped(p *printer, depth int, style textStyle, label string, items []string) {
	line := label
	for i, item := range items {
		if i < len(items)-1 {
			item += ", "
		}
		if len(line) > len(label) && len(line)+len(item) > wrapWidth {
			p.line(depth, style, "%s", line)
			line = strings.Repeat(" ", len(label))
		}
		line += item
	}
	p.line(depth, style, "%s", line)
}

var (
	severityStyles = map[api.Severity]textStyle{api.SeverityBlocker: red, api.SeverityWarning: yellow}
	severityRanks  = map[api.Severity]int{api.SeverityBlocker: 2, api.SeverityWarning: 1}
)

func (v *planView) findings(p *printer, findings []api.Finding) {
	if len(findings) > 0 {
		p.heading("Findings")
	}
	gravestFirst := func(a, b api.Finding) int { return severityRanks[b.Severity] - severityRanks[a.Severity] }
	for _, finding := range slices.SortedStableFunc(slices.Values(findings), gravestFirst) {
		if v.public {
			finding.Detail = nil
		}
		printFinding(p, finding)
	}
}

func printFinding(p *printer, finding api.Finding) {
	p.line(1, severityStyles[finding.Severity], "%s %s: %s", finding.Severity, finding.Code, finding.Message)
	for line := range strings.Lines(strings.TrimSpace(lo.FromPtr(finding.Detail) + "\n" + lo.FromPtr(finding.Remedy))) {
		p.line(3, plain, "%s", strings.TrimSuffix(line, "\n"))
	}
}

// outputs leaves to -o json what does not fit a line, and in public all but plain strings.
func (v *planView) outputs(p *printer, outputs *api.Outputs, withheld []string) {
	if len(withheld) > 0 {
		p.heading("Withheld")
		p.line(1, plain, "%s: free-form text is for those who may request or approve the change.", strings.Join(withheld, ", "))
	}
	var fields map[string]json.RawMessage
	if text, err := json.Marshal(outputs); err != nil || json.Unmarshal(text, &fields) != nil || len(fields) == 0 {
		return
	}
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[name])
		if json.Unmarshal(fields[name], &value) != nil && (v.public || len(value) > wrapWidth) || strings.Contains(value, "\n") {
			value = "(see -o json)"
		}
		rows = append(rows, []string{name, value})
	}
	p.heading("Outputs")
	p.table(1, rows)
}
