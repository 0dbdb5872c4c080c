package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// How long a run waits for a write to spread, or for AWS to answer again, unless a resource asks for longer.
const runTimeout = 3 * time.Minute

// run is one pass over an approved plan.
type run struct {
	*lease
	site     *site
	approved plan.Plan
	// steps has an entry for each step of the plan that does something. Each is touched by one goroutine at a time.
	steps map[plan.Key]*step
	// failing is set once a step has a refusal.
	failing atomic.Bool
	// disturbing is set once a step has come to a write that keeps to the change windows.
	disturbing atomic.Bool
}

// accountError is a failure to read the account, as against the database.
type accountError struct{ error }

func (e accountError) Unwrap() error { return e.error }

// runRequest checks the plan against the account, does the steps that it can, and then checks again.
// The request has succeeded when that check finds nothing left to do.
func (s *Service) runRequest(ctx context.Context, held *lease) (time.Duration, error) {
	r, err := s.loadRun(ctx, held)
	if err != nil {
		return 0, err
	}
	snooze, err := r.pass(ctx)
	if err != nil && ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if errors.Is(err, errStopAsked) {
		return snooze, r.commit(func(t *txn, request *store.Request) error {
			// The transaction in which a step found the run held back has been undone.
			if err := t.askToQueue(r.ctx, request, r.isDraining() || r.disturbing.Load()); err != nil {
				return err
			}
			return t.rest(r.ctx, request, snooze)
		})
	}
	if stale, ok := errors.AsType[*plan.StaleError](err); ok {
		return 0, r.sendBack(stale.Reason)
	}
	if failed, ok := errors.AsType[*stepFailure](err); ok {
		return 0, r.commit(func(t *txn, request *store.Request) error { return t.fail(r.ctx, request, failed.Error()) })
	}
	if paused, ok := errors.AsType[stepPause](err); ok {
		return 0, r.commit(func(t *txn, request *store.Request) error {
			return t.halt(r.ctx, request, store.Paused, paused.Error())
		})
	}
	if unread, ok := errors.AsType[accountError](err); ok {
		failure := explain(unread)
		return r.retryLater(failure.Message, timeoutFor(failure, runTimeout), func(t *txn, request *store.Request) error {
			return t.fail(r.ctx, request, describeFailure(failure))
		})
	}
	if err != nil || snooze == 0 {
		return 0, err
	}
	return snooze, r.snooze(snooze, func(request *store.Request) {
		request.FailingSince = nil
		note(request, "")
	})
}

func (s *Service) loadRun(ctx context.Context, held *lease) (*run, error) {
	view, err := viewRequest(ctx, s.queries, held.request)
	if err != nil {
		return nil, err
	}
	r := &run{lease: held, approved: view.Plan.Body, steps: map[plan.Key]*step{}}
	planID, stored := runningPlan(view.Request), view.Steps
	if r.Aborting() {
		r.approved, stored = r.approved.RollbackPlan(), view.StepsBack
	}
	for _, planned := range r.approved.Changes() {
		progress, found := stored[planned.ID]
		if !found {
			progress = store.Step{PlanID: planID, Key: planned.ID, Status: store.StepPending}
		}
		r.steps[planned.ID] = &step{run: r, Step: progress}
	}
	writes, err := s.queries.ListWritesToMind(ctx, planID, settlingTime)
	if err != nil {
		return nil, fmt.Errorf("reading the run's writes: %w", err)
	}
	for _, write := range writes {
		r.steps[write.Key].writes = append(r.steps[write.Key].writes, write)
	}
	if r.site, err = s.loadSiteOf(ctx, view.Request); err != nil {
		return nil, err
	}
	r.site.brief.Pins, r.site.brief.Run = r.approved.Pins, r
	return r, nil
}

// pass returns 0 once the request has succeeded.
func (r *run) pass(ctx context.Context) (snooze time.Duration, err error) {
	before := cloud.WithReadCache(ctx)
	graph, err := r.site.graph(before, wantedSpec(r.request))
	if err != nil {
		return 0, accountError{err}
	}
	if err := r.approved.CoversGraph(graph); err != nil {
		return 0, err
	}
	// A run that only wakes from a wait need not look at everything again: each step looks before it writes.
	if !r.request.Checked {
		if succeeded, err := r.check(before, graph); err != nil || succeeded {
			return 0, err
		}
	}
	if snooze, err := r.execute(ctx, graph); err != nil || snooze > 0 {
		return snooze, err
	}

	if err := r.service.loadRecords(ctx, r.site, r.request.EnablementID); err != nil {
		return 0, err
	}
	if graph, err = plan.NewGraph(graph.DesiredState, r.site.inventory); err != nil {
		return 0, accountError{err}
	}
	if succeeded, err := r.check(cloud.WithReadCache(ctx), graph); err != nil || succeeded {
		return 0, err
	}
	return shortestSnooze, nil
}

// check looks at every resource, and holds all that is left to do against the approved plan.
func (r *run) check(ctx context.Context, graph plan.Graph) (succeeded bool, err error) {
	survey, err := graph.Observe(ctx)
	if err != nil {
		return false, accountError{err}
	}
	for _, decision := range survey.Decisions {
		step, planned := r.steps[decision.Step.ID]
		// In a rollback, a step that cannot be taken does not hold up those before it.
		if err := r.approved.Covers(decision, planned && step.Begun); err != nil && !r.Aborting() {
			return false, err
		}
	}
	// Only the plan's own steps are waited for.
	succeeded = !slices.ContainsFunc(survey.Decisions, func(d plan.Decision) bool { return r.steps[d.Step.ID] != nil && !d.Converged() })
	if !succeeded && !r.Aborting() && !r.hasBegun() {
		// Once it has written, its own work brings warnings, and a drain minds by itself what has come since.
		if err := r.approved.CoversWarnings(survey.Findings); err != nil {
			return false, err
		}
	}
	if !succeeded && !r.Aborting() {
		if err := cloud.Together(func() error { return r.checkAccess(ctx, survey) }, func() error { return r.checkQuotas(ctx, survey) }); err != nil {
			return false, err
		}
	}

	return succeeded, r.commit(func(t *txn, request *store.Request) error {
		for _, decision := range survey.Decisions {
			var err error
			switch step := r.steps[decision.Step.ID]; {
			case step != nil && succeeded && step.Status != store.StepDone:
				err = step.finish(t, decision)
			case step != nil && !decision.Converged() && step.Status == store.StepDone:
				err = step.save(t, store.StepPending, "")
			}
			if err != nil {
				return err
			}
		}
		switch {
		case succeeded && r.Aborting():
			return t.finishAbort(r.ctx, request, r.results())
		case succeeded:
			return t.succeed(r.ctx, request, survey, r.results())
		}
		request.Checked = true
		return nil
	})
}

// results joins what the steps have found.
func (r *run) results() string {
	var results []string
	for _, planned := range r.approved.Changes() {
		if result := r.steps[planned.ID].Progress.Result; result != "" {
			results = append(results, result)
		}
	}
	return strings.Join(results, " ")
}

const stalePrefix = "The approved plan went stale: "

// sendBack has the request planned and approved again, unless it is no longer wanted.
func (r *run) sendBack(reason string) error {
	detail := stalePrefix + sentence(reason)
	return r.commit(func(t *txn, request *store.Request) error {
		newer, err := t.successor(r.ctx, *request)
		if err != nil {
			return err
		}
		view, err := viewRequest(r.ctx, t.Queries, *request)
		switch {
		case err != nil:
			return err
		case outranksPause(request.StopIn):
			return t.move(r.ctx, request, request.StopIn, request.StateDetail, nil)
		case r.Aborting():
			return t.fail(r.ctx, request, "The rollback cannot go on: "+sentence(reason)+" Fix that.")
		case view.needsItsWayBack():
			return t.move(r.ctx, request, store.Paused, detail+" Undo that, and it can be resumed. "+waysOn, nil)
		case newer != "":
			return t.move(r.ctx, request, store.Superseded, detail+" A newer request, "+newer+", takes its place.", nil)
		}
		return t.move(r.ctx, request, store.Planning, detail, nil)
	})
}

// staleNotice is why a run sent the request back, if one did.
func staleNotice(request store.Request) string {
	if strings.HasPrefix(request.StateDetail, stalePrefix) {
		return request.StateDetail
	}
	return ""
}

func (t *txn) fail(ctx context.Context, request *store.Request, detail string) error {
	return t.halt(ctx, request, store.Failed, detail+" Then retry the request or, if its spec must change, cancel it and make another.")
}

// halt stops a run by itself, unless a person has asked for more than a pause.
func (t *txn) halt(ctx context.Context, request *store.Request, in store.State, detail string) error {
	if outranksPause(request.StopIn) {
		in, detail = request.StopIn, request.StateDetail
	}
	return t.move(ctx, request, in, detail, nil)
}
