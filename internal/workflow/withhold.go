package workflow

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/store"
)

// Free-form text, such as a chart's values or user data, may hold secrets. Every view passes through here on its way to a caller.

// showsTextTo is for those who may request or approve a change to the object.
func (g guarded) showsTextTo(caller auth.Caller) bool {
	return g.allows(caller, auth.Requester) || g.allows(caller, auth.Approver)
}

func (v RequestView) shownTo(caller auth.Caller) RequestView {
	v.Cluster = clusterShownTo(caller, v.Cluster)
	if guardedRequest(v.Request).showsTextTo(caller) {
		return v
	}
	v.Spec, v.Outputs, v.Withheld = withholdSpecAndOutputs(v.Kind, v.Spec, v.Outputs)
	if v.Plan != nil {
		stored := *v.Plan
		stored.Body.Steps, stored.Body.Findings = withholdSteps(stored.Body.Steps), withholdFindings(stored.Body.Findings)
		v.Plan = &stored
	}
	return v
}

func (v EnablementView) shownTo(caller auth.Caller) EnablementView {
	if guardedEnablement(v.Enablement).showsTextTo(caller) {
		return v
	}
	v.Spec, v.Outputs, v.Withheld = withholdSpecAndOutputs(v.Kind, v.Spec, v.Outputs)
	if v.Drift != nil {
		drift := *v.Drift
		drift.Steps, drift.Findings = withholdSteps(drift.Steps), withholdFindings(drift.Findings)
		v.Drift = &drift
	}
	return v
}

// assessmentShownTo leaves out the whole of an offered request that has such text, since the rest would be sent as it is.
func assessmentShownTo(caller auth.Caller, view AssessmentView) AssessmentView {
	if guardedAssessment(view.Cluster).showsTextTo(caller) {
		return view
	}
	view.Assessment.Advice = slices.Clone(view.Assessment.Advice)
	for i, advice := range view.Assessment.Advice {
		if advice.Detail = ""; advice.Request != nil {
			if _, withheld := withholdSpec(advice.Request.Kind, "", advice.Request.Spec); withheld != nil {
				advice.Request, advice.RequestWithheld = nil, true
			}
		}
		view.Assessment.Advice[i] = advice
	}
	return view
}

// clusterShownTo gives a team with a grant no other team's.
func clusterShownTo(caller auth.Caller, cluster store.Cluster) store.Cluster {
	if !seesWhole(caller, cluster) {
		cluster.Grants = lo.Filter(cluster.Grants, func(grant store.Grant, _ int) bool { return slices.Contains(caller.Teams(), grant.Team) })
	}
	return cluster
}

// seesWhole is false for a team that has only a grant on the cluster.
func seesWhole(caller auth.Caller, cluster store.Cluster) bool {
	return guarded{subject: clusterSubject(cluster)}.isVisibleTo(caller)
}

// withholdSpecAndOutputs leaves out the charts that are handed over, which repeat the values. Masked, a pipeline would commit them.
func withholdSpecAndOutputs(kindName string, spec, outputs json.RawMessage) (_, _ json.RawMessage, withheld []string) {
	if spec, withheld = withholdSpec(kindName, "/spec", spec); withheld == nil {
		return spec, outputs, nil
	}
	outputs, had := without(outputs, "/charts")
	if had {
		withheld = append(withheld, "/outputs/charts")
	}
	return spec, outputs, withheld
}

// withholdSpec takes a spec, or a patch of one, and its own pointer.
func withholdSpec(kindName, at string, spec json.RawMessage) (_ json.RawMessage, withheld []string) {
	chosen := all.Named(kindName)
	if chosen == nil {
		return json.RawMessage("{}"), []string{at}
	}
	for _, pointer := range chosen.Describe().FreeForm {
		var had bool
		if spec, had = without(spec, pointer); had {
			withheld = append(withheld, at+pointer)
		}
	}
	return spec, withheld
}

func without(document json.RawMessage, pointer string) (_ json.RawMessage, had bool) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(document, &fields) // What is no object has no fields.
	name, below, isNested := strings.Cut(pointer[1:], "/")
	rest, had := fields[name]
	if had && isNested {
		rest, had = without(rest, "/"+below)
	}
	if !had {
		return document, false
	}
	if fields[name] = rest; !isNested {
		delete(fields, name)
	}
	document, _ = json.Marshal(fields) // They were decoded from JSON.
	return document, true
}

func withholdSteps(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		steps[i].Changes = slices.Clone(step.Changes)
		for j, change := range step.Changes {
			if resource.IsFreeForm(step.ID, change) {
				steps[i].Changes[j] = change.Withheld()
			}
		}
	}
	return steps
}

func withholdFindings(findings []plan.Finding) []plan.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Detail = ""
	}
	return findings
}
