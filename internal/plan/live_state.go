package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/internal/panics"
)

// LiveState is one observation of every task of a graph.
type LiveState struct {
	Decisions []Decision
	Findings  []Finding
	graph     Graph
}

// Enough to observe all of an ordinary enablement at once, and few enough not to flood an account.
const concurrentObservations = 24

// Observe decides every task, concurrently.
func (g Graph) Observe(ctx context.Context) (LiveState, error) {
	live := LiveState{Decisions: make([]Decision, len(g.Tasks)), Findings: slices.Clone(g.Findings), graph: g}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentObservations)
	for i, task := range g.Tasks {
		group.Go(func() (err error) {
			live.Decisions[i], err = task.Decide(ctx)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return LiveState{}, err
	}
	for _, decision := range live.Decisions {
		live.Findings = append(live.Findings, decision.Findings...)
	}
	live.Findings = sortFindings(append(live.Findings, live.adoptedDeletionWarnings()...))
	return live, nil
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

// Plan turns the decisions into a plan, with the access that it changes and the digest of its writes.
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
	if blocker, tooLarge := accessSizeBlocker(result.Access); tooLarge {
		result.Access, result.Findings = nil, append(result.Findings, blocker)
	}
	result.Digest = digestOfWrites(s.graph.owner, result)
	return result.With(slices.Concat(warnings...)...), nil
}

// declareAccess gives the effects on a role's access to its step, and to those that change a policy which it needs.
func (p Plan) declareAccess(of Decision, effects Effects) {
	for i, step := range p.Steps {
		isOwnStep := step.ID == of.Step.ID && step.Action != ActionNone
		updatesItsPolicy := step.Action == ActionUpdate && len(step.Effects) == 0 && slices.Contains(of.Record.Needs, step.ID)
		if isOwnStep || updatesItsPolicy {
			p.Steps[i].Effects = step.Effects.With(effects...)
		}
	}
}
