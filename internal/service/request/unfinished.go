package request

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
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
		written, err := tx.ListWrittenKeys(ctx, request.PlanID)
		if err != nil {
			return "", fmt.Errorf("reading the run's writes: %w", err)
		}
		unfinished = stored.unfinished(unfinished, written)
		if unfinished != nil {
			unfinished.Undo = stored.undo(enablement)
		}
	}
	if unfinished == nil && enablement.Unfinished == nil {
		return "", nil
	}
	if unfinished != nil && unfinished.RequestID == request.ID {
		unfinished.State, unfinished.RollingBack = to, to == store.Aborting || request.RollbackPlanID != 0 && to.IsApproved()
		if !to.IsRunning() && (to != store.Queued || request.State.IsRunning()) {
			left = unfinished.Describe()
		}
	}
	if err := tx.SaveUnfinished(ctx, enablement.ID, unfinished); err != nil {
		return "", fmt.Errorf("recording what is left unfinished: %w", err)
	}
	return left, nil
}

// undo is empty where either request could delete what was there before Fitout, or could not bring back what is gone.
func (s snapshot) undo(enablement store.Enablement) store.Undo {
	body, isFirst := s.Plan.Body, enablement.Spec == nil
	takesOver := slices.ContainsFunc(body.Steps, func(step plan.Step) bool {
		return step.Action == plan.ActionAdopt || isFirst && step.Ownership == plan.Adopted
	})
	switch earlier := enablement.Unfinished; {
	case takesOver, enablement.OneShot, s.Action == kind.ActionRelease, body.Rollback != nil, earlier != nil && earlier.Undo == "":
		return ""
	case isFirst:
		return store.UndoByRemoval
	case body.Effects().Has(plan.Irreversible):
		return ""
	}
	return store.UndoByLastSpec
}

func (s snapshot) hasBegun() bool {
	return anyStep(s.Steps, func(step plan.StepState) bool { return step.Begun })
}

// unfinished adds what the request's run has left to what earlier ones have. It is nil where that is nothing.
func (s snapshot) unfinished(earlier *store.Unfinished, written []store.ListWrittenKeysRow) *store.Unfinished {
	changed, before := s.changedBy(written), lo.FromPtr(earlier)
	found := store.Unfinished{RequestID: s.ID, Left: s.leftovers()}
	switch {
	case found.Left != "" || before.Left == "" && len(changed) > 0:
		found.Changed = before.Changed
		if s.whyNotAbort() == nil {
			found.PlanID, found.RollbackSpec = s.PlanID, s.Plan.Body.Rollback.Spec
		}
	case earlier == nil:
		return nil
	default:
		found = before
		if s.hasBegun() {
			found.PlanID = 0 // It may not describe the world after this run.
		}
	}
	found.AddChanged(changed...)
	return &found
}

// changedBy keeps to the plan's order, and leaves out the steps that only try something out.
func (s snapshot) changedBy(written []store.ListWrittenKeysRow) []store.Written {
	isSure := lo.SliceToMap(written, func(row store.ListWrittenKeysRow) (plan.Key, bool) { return row.Key, row.Sure })
	return lo.FilterMap(s.Plan.Body.Steps, func(step plan.Step, _ int) (store.Written, bool) {
		sure, wasWritten := isSure[step.ID]
		return store.Written{Key: step.ID, Purpose: step.Purpose, Unsure: !sure}, wasWritten && !step.Effects.Has(plan.Tests)
	})
}

// withSentences adds some to a text that lacks them.
func withSentences(text, more string) string {
	if text == "" || strings.Contains(text, more) {
		return cmp.Or(text, more)
	}
	return english.Sentence(text) + " " + more
}
