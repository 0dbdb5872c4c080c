package request

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// leftovers says what the request's run leaves changed if it stops now, in whole sentences.
func (s snapshot) leftovers() string {
	steps := s.Steps
	if s.RollbackPlanID != 0 {
		steps = s.RollbackSteps
	} else if back := s.Plan.Body.Rollback; back != nil && len(back.Until) > 0 && !slices.ContainsFunc(back.Until, func(key plan.Key) bool { return s.Steps[key].Status != plan.StepDone }) {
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
func (tx *Tx) trackUnfinished(ctx context.Context, request store.Request, to store.State) (left string, err error) {
	enablement, err := tx.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return "", fmt.Errorf("reading the enablement: %w", err)
	}
	unfinished := enablement.Unfinished
	switch isDone := to == store.Succeeded || to == store.Aborted; {
	case isDone:
		unfinished = nil
	case hasApprovedPlan(request) && (to == store.Aborting || stopsPartWay(request.State, to)):
		stored, err := readSnapshot(ctx, tx.Queries, request)
		if err != nil {
			return "", err
		}
		if found := stored.unfinished(); found != nil {
			unfinished = found
		} else if unfinished != nil && stored.hasBegun() {
			unfinished.PlanID = 0 // It may not describe the world after this run.
		}
	}
	if unfinished == nil && enablement.Unfinished == nil {
		return "", nil
	}
	if unfinished != nil && unfinished.RequestID == request.ID {
		unfinished.State, unfinished.RollingBack = to, to == store.Aborting || request.RollbackPlanID != 0 && to.IsApproved()
		if !to.IsRunning() && (to != store.Queued || request.State.IsRunning()) {
			left = unfinished.Left
		}
	}
	if err := tx.SaveUnfinished(ctx, enablement.ID, unfinished); err != nil {
		return "", fmt.Errorf("recording what is left unfinished: %w", err)
	}
	return left, nil
}

func (s snapshot) hasBegun() bool {
	return anyStep(s.Steps, func(step plan.StepState) bool { return step.Begun })
}

// unfinished is nil where the request's run has left nothing.
func (s snapshot) unfinished() *store.Unfinished {
	found := &store.Unfinished{RequestID: s.ID, Left: s.leftovers()}
	if found.Left == "" {
		return nil
	}
	if s.whyNotAbort() == nil {
		found.PlanID, found.RollbackSpec = s.PlanID, s.Plan.Body.Rollback.Spec
	}
	return found
}

// withSentences adds some to a text that lacks them.
func withSentences(text, more string) string {
	if text == "" || strings.Contains(text, more) {
		return cmp.Or(text, more)
	}
	return english.Sentence(text) + " " + more
}
