package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// leftovers says what the request's run leaves changed if it stops now, in whole sentences.
func (v RequestView) leftovers() string {
	steps := v.Steps
	if v.WayBackID != 0 {
		steps = v.StepsBack
	} else if back := v.Plan.Body.Rollback; back != nil && len(back.Until) > 0 && !slices.ContainsFunc(back.Until, func(key plan.Key) bool { return v.Steps[key].Status != store.StepDone }) {
		return "" // All that an abort would have put back is gone.
	}
	var sentences []string
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(steps))) {
		if leaves := steps[key].Progress.Leftovers; leaves != "" {
			sentences = append(sentences, leaves)
		}
	}
	return strings.Join(sentences, " ")
}

// trackUnfinished keeps what a run has left on its enablement, whatever becomes of its request, until a request succeeds or is aborted.
// It comes before a move, and returns what the move's detail has to add.
func (t *txn) trackUnfinished(ctx context.Context, request store.Request, to store.State) (left string, err error) {
	enablement, err := t.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return "", fmt.Errorf("reading the enablement: %w", err)
	}
	unfinished := enablement.Unfinished
	switch isDone := to == store.Succeeded || to == store.Aborted; {
	case isDone:
		unfinished = nil
	case hasApprovedPlan(request) && (to == store.Aborting || stopsPartWay(request.State, to)):
		view, err := viewRequest(ctx, t.Queries, request)
		if err != nil {
			return "", err
		}
		if found := view.unfinished(); found != nil {
			unfinished = found
		} else if unfinished != nil && view.hasBegun() {
			unfinished.PlanID = 0 // It may not describe the world after this run.
		}
	}
	if unfinished == nil && enablement.Unfinished == nil {
		return "", nil
	}
	if unfinished != nil && unfinished.RequestID == request.ID {
		unfinished.State, unfinished.GoesBack = to, to == store.Aborting || request.WayBackID != 0 && isApproved(to)
		if !isRunning(to) && (to != store.Queued || isRunning(request.State)) {
			left = unfinished.Left
		}
	}
	if err := t.SaveUnfinished(ctx, enablement.ID, unfinished); err != nil {
		return "", fmt.Errorf("recording what is left unfinished: %w", err)
	}
	return left, nil
}

func (v RequestView) hasBegun() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(v.Steps)), func(step store.Step) bool { return step.Begun })
}

// unfinished is nil where the request's run has left nothing.
func (v RequestView) unfinished() *store.Unfinished {
	found := &store.Unfinished{RequestID: v.ID, Left: v.leftovers()}
	if found.Left == "" {
		return nil
	}
	if v.whyNotAbort() == nil {
		found.PlanID, found.SpecBack = v.PlanID, v.Plan.Body.Rollback.Spec
	}
	return found
}

// RemedyFor says how to finish what a run has left, and how to go back.
func RemedyFor(unfinished store.Unfinished) string {
	id, finish, back := unfinished.RequestID, "To finish, ", ""
	if unfinished.GoesBack {
		finish = "To finish the rollback, "
	} else if unfinished.PlanID != 0 {
		back = " To go back, abort it."
	}
	switch unfinished.State {
	case store.Queued, store.Applying, store.Aborting:
		return "The request " + id + " is going on with it."
	case store.Paused:
		return finish + "resume the request " + id + "." + back
	case store.Failed:
		return finish + "retry the request " + id + "." + back
	case store.Planning, store.AwaitingApproval:
		return finish + "have the new plan of the request " + id + " approved." + back
	case store.Blocked, store.Expired:
		return finish + "replan the request " + id + "." + back
	default:
		if back = ""; unfinished.SpecBack != nil {
			back = " To go back, make one with this spec: " + string(unfinished.SpecBack)
		}
		return finish + "make a new request like " + id + "." + back
	}
}

// ListUnfinished gives the enablements that a run has left half done and that the caller could change, the oldest first.
func (s *Service) ListUnfinished(ctx context.Context, caller auth.Caller) ([]store.Enablement, error) {
	all, err := s.queries.ListUnfinishedEnablements(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing what is left unfinished: %w", err)
	}
	return lo.Filter(all, func(e store.Enablement, _ int) bool {
		return MayChange(caller, e) && e.Unfinished.State != store.Applying && e.Unfinished.State != store.Aborting
	}), nil
}
