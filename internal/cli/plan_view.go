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
	"github.com/fitout-eks/fitout/internal/plan"
)

// planView prints a request for someone who has to review it.
type planView struct {
	// full also prints the long documents of what is created or deleted whole.
	full bool
	// public withholds free-form text, where others than the caller will read the output.
	public bool
}

func viewFlags(cmd *cobra.Command) *planView {
	view := &planView{}
	cmd.Flags().BoolVar(&view.full, "full", false, "leave nothing out of the plan")
	return view
}

func (v *planView) request(p *printer, request api.Request) {
	fields := [][2]string{
		{"Request", request.ID},
		{"For", fmt.Sprintf("%s %s/%s on %s", actionOf(request), request.Kind, request.Name, request.ClusterName)},
		{"Rollout", lo.FromPtr(request.RolloutID)},
		{"By", fmt.Sprintf("%s, %s", request.Requester.Name, formatTime(request.CreatedAt))},
		{"On behalf of", personOf(request)},
		{"From", describeSource(request.Source)},
		{"Run", lo.FromPtr(request.Source.RunURL)},
		{"Page", request.URL},
		{"Reason", lo.FromPtr(request.Reason)},
		{"State", string(request.State)},
		{"", lo.FromPtr(request.StateDetail)},
	}
	fields = append(fields, requirementFields(request)...)
	for _, approval := range request.Approvals {
		fields = append(fields, [2]string{"Approved", fmt.Sprintf("by %s, %s", approval.Approver.Name, formatTime(approval.CreatedAt))},
			[2]string{"", lo.FromPtr(approval.Comment)})
	}
	p.fields(fields...)
	if request.Plan != nil {
		v.plan(p, *request.Plan)
	}
	v.outputs(p, request.Outputs, request.Withheld)
	if request.State == api.RequestStateAwaitingApproval {
		p.line(0, plain, "Someone other than %s can approve it until %s:", cmp.Or(personOf(request), request.Requester.Name), formatTime(*request.ExpiresAt))
		p.line(1, plain, "fitout request approve %s --digest %s", request.ID, request.Plan.Digest)
	}
}

func (v *planView) plan(p *printer, plan api.Plan) {
	v.steps(p, "Steps", plan.Steps)
	v.steps(p, "The rollback, if it is aborted", plan.WayBack)
	printAccess(p, plan.Access)
	v.findings(p, plan.Findings)
	if len(plan.Steps) > 0 {
		p.heading("Plan: " + summary(plan.Steps))
	}
	if len(plan.Effects) > 0 {
		p.line(0, plain, "Risk: %s", riskSummary(plan))
	}
}

// riskSummary is such as "medium (takes access away, changes what a controller runs)".
func riskSummary(shown api.Plan) string {
	var words []string
	for _, effect := range shown.Effects {
		words = append(words, plan.Effect(effect).Description())
	}
	return fmt.Sprintf("%s (%s)", shown.Risk, strings.Join(words, ", "))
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
	return strings.Join(parts, ", ") + "."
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
	steps = changingSteps(steps)
	if len(steps) > 0 {
		p.heading(heading)
	}
	for _, step := range steps {
		sym, writes := actionSymbols[step.Action]
		if !writes {
			sym = kept
		}
		var status string
		if step.Status != nil && *step.Status != api.StepStatusPending {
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
		v.changes(p, step.Changes)
	}
}

func drainSummary(drain api.Drain) string {
	var drained int
	for _, node := range drain.Nodes {
		if node.State == api.NodeStateDrained {
			drained++
		}
	}
	return fmt.Sprintf("%d of %d nodes drained, %d of %d pods moved", drained, len(drain.Nodes), drain.PodsMoved, drain.PodsMoved+drain.PodsLeft)
}

func printAccess(p *printer, roles []api.RoleAccess) {
	if len(roles) > 0 {
		p.heading("Access")
	}
	for _, role := range roles {
		p.line(1, plain, "%s", role.Role)
		if role.BoundaryBefore != nil {
			p.line(2, removed.style, "- limited by the boundary %s", *role.BoundaryBefore)
		}
		if role.BoundaryAfter != nil {
			p.line(2, added.style, "+ limited by the boundary %s", *role.BoundaryAfter)
		}
		if role.PassedOrAdopted != nil && *role.PassedOrAdopted && len(role.TrustGained) == 0 {
			p.line(2, added.style, "+ is passed on, or taken over")
		}
		printGrants(p, added, role.TrustGained, role.Gained)
		printGrants(p, removed, role.TrustLost, role.Lost)
		if len(role.Held) > 0 {
			p.line(2, faint, "and it already has:")
			printGrants(p, kept, nil, role.Held)
		}
	}
}

func printGrants(p *printer, sym symbol, trusted []string, grants []api.Grant) {
	for _, principal := range trusted {
		p.line(2, sym.style, "%s can be assumed by %s", sym.sign, principal)
	}
	for _, grant := range grants {
		printWrapped(p, sym.style, fmt.Sprintf("%s %-5s ", sym.sign, grant.Effect), grant.Actions)
		printWrapped(p, plain, "     on ", grant.Resources)
		for _, condition := range grant.Conditions {
			p.line(2, plain, "     if %s", condition)
		}
	}
}

const wrapWidth = 110

func printWrapped(p *printer, style textStyle, label string, items []string) {
	line := label
	for i, item := range items {
		if i < len(items)-1 {
			item += ", "
		}
		if len(line) > len(label) && len(line)+len(item) > wrapWidth {
			p.line(2, style, "%s", line)
			line = strings.Repeat(" ", len(label))
		}
		line += item
	}
	p.line(2, style, "%s", line)
}

var severityStyles = map[api.Severity]textStyle{api.SeverityBlocker: red, api.SeverityWarning: yellow}

func (v *planView) findings(p *printer, findings []api.Finding) {
	if len(findings) > 0 {
		p.heading("Findings")
	}
	for _, finding := range findings {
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
