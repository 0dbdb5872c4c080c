package executor

import (
	"context"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/plan"
)

// verify observes every resource, and holds all that is left to do against the approved plan.
func (p *pass) verify(ctx context.Context, graph plan.Graph) (done bool, err error) {
	live, err := graph.Observe(ctx)
	if err != nil {
		return false, &ReadError{err}
	}
	// Only the plan's own steps are waited for.
	done = !slices.ContainsFunc(live.Decisions, func(d plan.Decision) bool { return p.steps[d.Step.ID] != nil && !d.Converged() })
	// In a rollback, a step that cannot be taken does not hold up those before it.
	if !p.Aborting() {
		if err := p.stillCovers(ctx, live, done); err != nil {
			return false, err
		}
	}
	var entries []Entry
	for _, decision := range live.Decisions {
		switch step := p.steps[decision.Step.ID]; {
		case step == nil:
		case done && step.Status != plan.StepDone:
			entries = append(entries, step.finish(decision))
		case !decision.Converged() && step.Status == plan.StepDone:
			entries = append(entries, step.setStatus(plan.StepPending, ""))
		}
	}
	if len(entries) > 0 {
		if err := p.Journal.Record(entries...); err != nil {
			return false, err
		}
	}
	p.result.Verified = true
	if done {
		p.result.Live, p.result.Summary = live, p.summary()
	}
	return done, nil
}

// stillCovers returns a *plan.StaleError unless the approval covers what is left to do.
func (p *pass) stillCovers(ctx context.Context, live plan.LiveState, done bool) error {
	for _, decision := range live.Decisions {
		if err := p.Plan.Covers(decision, p.Begun(decision.Step.ID)); err != nil {
			return err
		}
	}
	if done {
		return nil
	}
	// Once it has written, its own work brings warnings, and a drain heeds by itself what has come since.
	hasWritten := p.anyStep(func(s *step) bool { return s.Begun })
	if !hasWritten {
		if err := p.Plan.CoversWarnings(live.Findings); err != nil {
			return err
		}
	}
	return p.World.VerifyLimits(ctx, live, hasWritten)
}

// summary joins what the steps have found.
func (p *pass) summary() string {
	var results []string
	for _, planned := range p.Plan.Changes() {
		if result := p.steps[planned.ID].Progress.Result; result != "" {
			results = append(results, result)
		}
	}
	return strings.Join(results, " ")
}
