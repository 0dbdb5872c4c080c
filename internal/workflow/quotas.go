package workflow

import (
	"context"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkQuotas keeps a run from starting in an account that has filled up since the approval. Once it has written, the
// account's counts may hold what a look does not show yet, so IAM's own refusal is left to stop it.
func (r *run) checkQuotas(ctx context.Context, survey plan.LiveState) error {
	if r.hasBegun() {
		return nil
	}
	findings, err := planner.CheckQuotas(ctx, r.site.brief, survey.Decisions)
	if err != nil {
		return accountError{err}
	}
	if blocker, blocked := plan.FirstBlocker(findings); blocked {
		return &plan.StaleError{Reason: blocker.Message}
	}
	return nil
}
