package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// How long planning outlasts throttling or an outage. Someone is usually waiting for the answer.
const planningTimeout = 30 * time.Second

func (s *Service) planRequest(ctx context.Context, held *lease) (snooze time.Duration, err error) {
	// A look so soon might miss what was made, and a removal would then forget it.
	if unseen, err := s.queries.HasUnseenWrites(ctx, held.request.EnablementID, settlingTime); err != nil {
		return 0, fmt.Errorf("looking for recent writes: %w", err)
	} else if unseen {
		return time.Second, held.snooze(time.Second, func(*store.Request) {})
	}
	site, err := s.loadSiteOf(ctx, held.request)
	if err != nil {
		return 0, err
	}
	result, survey, err := site.plan(ctx, wantedSpec(held.request))
	if err == nil && len(result.Changes()) > 0 {
		err = s.learnOwnRole(ctx, site.cluster.Region)
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if err := s.notePresence(ctx, site.cluster, site.presence); err != nil {
		return 0, err
	}
	if err != nil {
		failure := explain(err)
		return held.retryLater(failure.Message, timeoutFor(failure, planningTimeout), func(t *txn, request *store.Request) error {
			return t.block(held.ctx, request, checkFailed(failure))
		})
	}
	if _, blocked := plan.FirstBlocker(result.Findings); result.OnlyAwaits() && !blocked {
		// There is nothing to approve, and yet the request cannot be said to work.
		step := result.Changes()[0]
		return held.retryLater(step.Note, planningTimeout, func(t *txn, request *store.Request) error {
			return t.block(held.ctx, request, plan.Blocker("not_ready", string(step.ID), "There is nothing to change, but the %s is not ready: %s", step.Purpose, sentence(step.Note)).
				WithRemedy("Fix that, then replan."))
		})
	}
	if held.request.Action != kind.ActionApply && len(site.inventory.Records) == 0 {
		result.Findings = append(result.Findings,
			plan.Warning("nothing_to_remove", held.request.Name, "The cluster has no %s enablement named %s.", held.request.Kind, held.request.Name).
				WithRemedy("If you expected one, check the name."))
	}

	return 0, held.commit(func(t *txn, request *store.Request) error { return t.settlePlan(held.ctx, request, result, survey) })
}

// settlePlan stores a plan with what the rules make of it, and moves the request on.
func (t *txn) settlePlan(ctx context.Context, request *store.Request, result plan.Plan, survey plan.LiveState) (err error) {
	var verdict rules.Verdict
	if len(result.Changes()) > 0 {
		var warnings []plan.Finding
		if warnings, err = t.sourceWarnings(ctx, *request); err != nil {
			return err
		}
		result = result.With(warnings...)
		if verdict, err = t.judge(ctx, request, result); err != nil {
			return err
		}
		if err := t.limitAutomatic(ctx, *request, &verdict); err != nil {
			return err
		}
	}
	result = result.With(slices.Concat(verdict.Denials, verdict.Warnings)...).WithDigest()
	if err := t.attachPlan(ctx, request, result); err != nil {
		return err
	}
	if err := t.SaveVerdict(ctx, request.PlanID, verdict); err != nil {
		return fmt.Errorf("storing the rules' verdict: %w", err)
	}
	digest := audit.Details{"plan_digest": result.Digest}
	if blocker, blocked := plan.FirstBlocker(result.Findings); blocked {
		return t.move(ctx, request, whenBlocked(*request), blocker.Message, digest)
	}
	if request.Preview {
		return t.move(ctx, request, store.Previewed, "", digest)
	}
	if len(result.Changes()) == 0 {
		return t.succeed(ctx, request, survey, "There was nothing to change.")
	}
	// What sent the request back to planning is worth an approver's knowing.
	if err := t.move(ctx, request, store.AwaitingApproval, staleNotice(*request), digest); err != nil || len(verdict.Requirements) > 0 {
		return err
	}
	return t.approveAutomatically(ctx, request, result.Digest, verdict.Automatic)
}

func timeoutFor(failure cloud.Failure, timeout time.Duration) time.Duration {
	if failure.Class == cloud.Final {
		return 0
	}
	return timeout
}

func (t *txn) attachPlan(ctx context.Context, request *store.Request, result plan.Plan) (err error) {
	if request.PlanID, err = t.CreatePlan(ctx, request.ID, result.Digest, result); err != nil {
		return fmt.Errorf("storing the plan: %w", err)
	}
	return t.attachOutline(ctx, *request, result)
}

// block ends a request's planning with nothing but a blocker.
func (t *txn) block(ctx context.Context, request *store.Request, blocker plan.Finding) error {
	blocker.Message = audit.Storable(blocker.Message)
	if err := t.attachPlan(ctx, request, plan.Blocked(blocker)); err != nil {
		return err
	}
	return t.move(ctx, request, whenBlocked(*request), blocker.Message, nil)
}

// whenBlocked is the state to go to. A preview ends, whatever its plan says.
func whenBlocked(request store.Request) store.State {
	if request.Preview {
		return store.Previewed
	}
	return store.Blocked
}

func (t *txn) blockBehind(ctx context.Context, request *store.Request, earlier store.Request) error {
	return t.block(ctx, request,
		plan.Blocker("earlier_request_unfinished", earlier.ID, "The earlier request %s for this enablement has %s part way.", earlier.ID, earlier.State).
			WithRemedy("Finish or cancel it. This request is then planned by itself."))
}
