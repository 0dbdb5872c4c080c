package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/internal/panics"
)

// Action is what a step does.
type Action string

// The actions. See StepAction in api/openapi.yaml.
const (
	ActionNone      Action = "none"
	ActionCreate    Action = "create"
	ActionUpdate    Action = "update"
	ActionReplace   Action = "replace"
	ActionDelete    Action = "delete"
	ActionReference Action = "reference"
	ActionAdopt     Action = "adopt"
	ActionRelease   Action = "release"
	ActionAwait     Action = "await"
)

// Ownership says whether a resource is Fitout's to change.
type Ownership string

// The ways in which an enablement holds a resource.
const (
	Created    Ownership = "created"
	Adopted    Ownership = "adopted"
	Referenced Ownership = "referenced"
)

// Step is what a plan does to one resource.
type Step struct {
	ID        Key       `json:"id"`
	Purpose   string    `json:"purpose"`
	Action    Action    `json:"action"`
	Ownership Ownership `json:"ownership"`
	Note      string    `json:"note,omitempty"`
	DependsOn []Key     `json:"depends_on,omitempty"`
	Changes   []Change  `json:"changes,omitempty"`
	Effects   Effects   `json:"effects,omitempty"`
}

// Writes tells whether the step changes the world, and not only Fitout's records. An adoption or a release may do either.
func (s Step) Writes() bool {
	return len(s.Changes) > 0 || slices.Contains([]Action{ActionCreate, ActionUpdate, ActionReplace, ActionDelete}, s.Action)
}

// Plan is what an approver approves. It is stored as JSON, so its field names are a format.
type Plan struct {
	Digest   string       `json:"digest"`
	Steps    []Step       `json:"steps,omitempty"`
	Findings []Finding    `json:"findings,omitempty"`
	Access   []RoleAccess `json:"access,omitempty"`
	Pins     Pins         `json:"pins,omitempty"`
	Rollback *Rollback    `json:"way_back,omitempty"`
	// IsRollback marks the plan that Reversed gives.
	IsRollback bool `json:"is_way_back,omitempty"`
}

// Blocked is the plan of a request that could not be planned.
func Blocked(findings ...Finding) Plan {
	return Plan{Digest: digestOfWrites(Owner{}, Plan{}), Findings: findings}
}

// With adds findings. Final then puts them into the digest.
func (p Plan) With(findings ...Finding) Plan {
	p.Findings = sortFindings(slices.Concat(p.Findings, findings))
	return p
}

// Changes lists the steps that do something.
func (p Plan) Changes() []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(step Step) bool { return step.Action == ActionNone })
}

// OnlyAwaits tells whether the plan has steps, and all of them only wait.
func (p Plan) OnlyAwaits() bool {
	changes := p.Changes()
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(step Step) bool { return step.Action != ActionAwait })
}

// LiveState is one look at every task of a graph.
type LiveState struct {
	Decisions []Decision
	Findings  []Finding
	graph     Graph
}

// Enough to look at all of an ordinary enablement at once, and few enough not to flood an account.
const concurrentObservations = 24

// Observe observes every task, concurrently.
func (g Graph) Observe(ctx context.Context) (LiveState, error) {
	survey := LiveState{Decisions: make([]Decision, len(g.Tasks)), Findings: slices.Clone(g.Findings), graph: g}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentObservations)
	for i, task := range g.Tasks {
		group.Go(func() (err error) {
			survey.Decisions[i], err = task.Decide(ctx)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return LiveState{}, err
	}
	for _, decision := range survey.Decisions {
		survey.Findings = append(survey.Findings, decision.Findings...)
	}
	survey.Findings = sortFindings(append(survey.Findings, survey.warnOfAdopted()...))
	return survey, nil
}

// Outputs are the kind's outputs as JSON, or nil if it has none.
func (s LiveState) Outputs() (json.RawMessage, error) {
	if s.graph.Outputs == nil {
		return nil, nil
	}
	values := map[Key]Fields{}
	for _, decision := range s.Decisions {
		values[decision.Step.ID] = decision.Values
	}
	outputs, err := json.Marshal(s.graph.Outputs(values))
	if err != nil {
		return nil, fmt.Errorf("encoding the outputs: %w", err)
	}
	return outputs, nil
}

// Plan completes the survey with the access that it changes, and the digest of its writes.
func (s LiveState) Plan(ctx context.Context) (Plan, error) {
	result := Plan{Findings: s.Findings, Pins: s.graph.Pins, Rollback: s.graph.Rollback}
	writing := map[Key]bool{}
	for _, decision := range s.Decisions {
		result.Steps = append(result.Steps, decision.Step)
		writing[decision.Step.ID] = decision.Step.Writes()
	}

	access, warnings := make([][]RoleAccess, len(s.Decisions)), make([][]Finding, len(s.Decisions))
	group, ctx := errgroup.WithContext(ctx)
	for i, decision := range s.Decisions {
		// A role's access also changes with a policy that it needs.
		changing := decision.Step.Action != ActionNone || slices.ContainsFunc(decision.Record.Needs, func(key Key) bool { return writing[key] })
		if changing && decision.Access.Read != nil {
			group.Go(func() (err error) {
				defer panics.Recover(&err)
				if access[i], err = decision.Access.Read(ctx); err == nil && decision.Access.Check != nil {
					warnings[i], err = decision.Access.Check(ctx)
				}
				if err != nil {
					return fmt.Errorf("working out the access that %s gives: %w", decision.Step.ID, err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return Plan{}, err
	}
	for i, decision := range s.Decisions {
		result.declareAccess(decision, effectsOn(access[i]))
	}
	result.Access = mergeAccess(slices.Concat(access...))
	if blocker, tooLarge := checkSize(result.Access); tooLarge {
		result.Access, result.Findings = nil, append(result.Findings, blocker)
	}
	result.Digest = digestOfWrites(s.graph.owner, result)
	return result.With(slices.Concat(warnings...)...), nil
}

// declareAccess gives the effects on a role's access to its step, and to those that change a policy which it needs.
func (p Plan) declareAccess(of Decision, effects Effects) {
	for i, step := range p.Steps {
		if step.ID == of.Step.ID && step.Action != ActionNone || step.Action == ActionUpdate && len(step.Effects) == 0 && slices.Contains(of.Record.Needs, step.ID) {
			p.Steps[i].Effects = step.Effects.With(effects...)
		}
	}
}
