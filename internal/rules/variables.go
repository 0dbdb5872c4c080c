package rules

import (
	"encoding/json"
	"maps"
	"slices"

	exactjson "sigs.k8s.io/json"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// variables are the facts as an expression sees them. Operators' rules rely on the names of the views' fields.
type variables map[string]any

type requestView struct {
	Kind   string         `json:"kind"`
	Name   string         `json:"name"`
	Action string         `json:"action"`
	Adopt  bool           `json:"adopt"`
	Reason string         `json:"reason"`
	Team   string         `json:"team"`
	Spec   map[string]any `json:"spec"`
	Source Source         `json:"source"`
}

type planView struct {
	Risk          string        `json:"risk"`
	RestartsNodes bool          `json:"restarts_nodes"`
	Irreversible  bool          `json:"irreversible"`
	WidensAccess  bool          `json:"widens_access"`
	Effects       []string      `json:"effects"`
	Steps         []stepView    `json:"steps"`
	Findings      []findingView `json:"findings"`
	Access        []accessView  `json:"access"`
}

type stepView struct {
	Action  string   `json:"action"`
	Type    string   `json:"type"`
	Name    string   `json:"name"`
	Purpose string   `json:"purpose"`
	Effects []string `json:"effects"`
}

type findingView struct {
	Code     string `json:"code"`
	Severity string `json:"severity"`
	Object   string `json:"object"`
	Waived   bool   `json:"waived"`
}

type accessView struct {
	Role          string   `json:"role"`
	ActionsGained []string `json:"actions_gained"`
	TrustGained   []string `json:"trust_gained"`
	// NamespacesGained has "*" for the whole cluster.
	NamespacesGained []string `json:"namespaces_gained"`
	gained           *policydoc.Index
}

func (v accessView) gains(action string) bool { return v.gained.AllowsAction(action) }

func variablesOf(facts Facts) variables {
	r := facts.Request
	request := requestView{Kind: r.Kind, Name: r.Name, Action: r.Action, Adopt: r.Adopt, Reason: r.Reason, Team: r.Team, Source: r.Source}
	_ = exactjson.UnmarshalCaseSensitivePreserveInts(r.Spec, &request.Spec) // A removal may have none.
	waivers := append(waiversIn(r.Spec), facts.Waivers...)
	return variables{"request": request, "cluster": facts.Cluster, "requester": facts.Requester, "plan": viewOf(facts.Plan, waivers)}
}

func (v variables) withRole(arn string) variables {
	extended := maps.Clone(v)
	extended["role"] = arn
	return extended
}

func waiversIn(spec json.RawMessage) []plan.Waiver {
	var fields struct{ Waivers []plan.Waiver }
	_ = json.Unmarshal(spec, &fields) // As above.
	return fields.Waivers
}

func viewOf(p plan.Plan, waivers []plan.Waiver) planView {
	effects := p.Effects()
	view := planView{
		Risk: string(effects.Risk()), Effects: namesOf(effects), RestartsNodes: effects.Has(plan.RestartsNodes),
		Irreversible: effects.Has(plan.Irreversible), WidensAccess: effects.Has(plan.WidensAccess, plan.RunsOwnCode),
	}
	for _, step := range p.Changes() {
		view.Steps = append(view.Steps, stepView{
			Action: string(step.Action), Type: step.ID.Type(), Name: step.ID.Name(), Purpose: step.Purpose, Effects: namesOf(step.AllEffects()),
		})
	}
	for _, f := range p.Findings {
		waived := f.Severity == plan.SeverityWarning && slices.ContainsFunc(waivers, func(given plan.Waiver) bool { return given.Matches(f) })
		view.Findings = append(view.Findings, findingView{Code: f.Code, Severity: string(f.Severity), Object: f.Object, Waived: waived})
	}
	for _, role := range p.Access {
		var actions []string
		gained := slices.Concat(role.Gained, role.Held) // What comes within new reach is gained too.
		for _, grant := range gained {
			if grant.Effect == policydoc.Allow {
				actions = append(actions, grant.Actions...)
			}
		}
		slices.Sort(actions)
		view.Access = append(view.Access, accessView{
			Role: role.Role, ActionsGained: slices.Compact(actions), TrustGained: role.TrustGained, NamespacesGained: role.NamespacesGained(),
			gained: policydoc.NewIndex(policydoc.DocumentOf(gained)),
		})
	}
	return view
}

func namesOf(effects plan.Effects) (names []string) {
	for _, effect := range effects {
		names = append(names, string(effect))
	}
	return names
}
