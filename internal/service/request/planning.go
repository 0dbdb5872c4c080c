package request

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/engine/executor"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// planningTimeout is how long planning outlasts throttling or an outage. Someone is usually waiting for the answer.
const planningTimeout = 30 * time.Second

// planPass has the planner make a request's plan, and stores that.
func planPass(ctx context.Context, held *lease) (snooze time.Duration, err error) {
	s, asked := held.service, held.request
	// A look so soon might miss what was made, and a removal would then forget it.
	if unseen, err := s.db.Queries.HasUnseenWrites(ctx, asked.EnablementID, executor.SettlingTime); err != nil {
		return 0, fmt.Errorf("looking for recent writes: %w", err)
	} else if unseen {
		return time.Second, held.snooze(time.Second, func(*store.Request) {})
	}
	enablement, err := s.targets.LoadFor(ctx, asked, sessionOf(asked))
	if err != nil {
		return 0, err
	}
	result, live, readErr := enablement.Plan(ctx)
	if readErr == nil && len(result.Changes()) > 0 {
		readErr = s.targets.ReadOwnRole(ctx, enablement.Cluster.Region)
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if err := s.targets.RecordSighting(ctx, enablement.Cluster, enablement.Sighting()); err != nil {
		return 0, err
	}
	if asked.Action != kind.ActionApply && len(enablement.Input.Records) == 0 {
		result = result.With(plan.Warning("nothing_to_remove", asked.Name, "The cluster has no %s enablement named %s.", asked.Kind, asked.Name).
			WithRemedy("If you expected one, check the name."))
	}
	err = held.commit(func(tx *Tx, request *store.Request) (err error) {
		switch _, blocked := plan.FirstBlocker(result.Findings); {
		case readErr != nil:
			snooze, err = tx.retryOrGiveUp(held.ctx, request, resource.Explain(readErr), planningTimeout)
		case result.OnlyAwaits() && !blocked:
			snooze, err = tx.awaitReady(held.ctx, request, result.Changes()[0])
		default:
			err = tx.storePlan(held.ctx, request, result, live)
		}
		return err
	})
	return snooze, err
}

func sessionOf(request store.Request) targets.Session {
	return targets.Session{Name: request.ID, Writes: request.State.IsRunning(), Background: hasParent(request)}
}

// awaitReady is for a plan whose steps only wait. There is nothing to approve, and yet the request cannot be said to work.
func (tx *Tx) awaitReady(ctx context.Context, request *store.Request, step plan.Step) (time.Duration, error) {
	if delay, err := tx.retryLater(ctx, request, step.Note, planningTimeout); err != nil || delay > 0 {
		return delay, err
	}
	return 0, tx.block(ctx, request,
		plan.Blocker("not_ready", string(step.ID), "There is nothing to change, but the %s is not ready: %s", step.Purpose, english.Sentence(step.Note)).
			WithRemedy("Replan once it is ready."))
}

// storePlan stores a plan with what the rules make of it, and moves the request on.
func (tx *Tx) storePlan(ctx context.Context, request *store.Request, result plan.Plan, live plan.LiveState) error {
	var verdict rules.Verdict
	if len(result.Changes()) > 0 {
		warnings, err := tx.sourceWarnings(ctx, *request)
		if err != nil {
			return err
		}
		result = result.With(warnings...)
		if verdict, err = tx.applyRules(ctx, request, result); err != nil {
			return err
		}
		if isStaged(*request) && !request.Preview {
			err = tx.holdAgainstPreview(ctx, request, result.With(verdict.Warnings...), &verdict)
		} else {
			err = tx.limitAutomatic(ctx, *request, &verdict)
		}
		if err != nil {
			return err
		}
	}
	result = result.With(slices.Concat(verdict.Denials, verdict.Warnings)...).WithDigest()
	if err := tx.attachPlan(ctx, request, result); err != nil {
		return err
	}
	if err := tx.SaveVerdict(ctx, request.PlanID, verdict); err != nil {
		return fmt.Errorf("storing the rules' verdict: %w", err)
	}
	digest := audit.Details{"plan_digest": result.Digest}
	switch blocker, blocked := plan.FirstBlocker(result.Findings); {
	case blocked:
		return tx.Move(ctx, request, whenBlocked(*request), blocker.Message, digest)
	case request.Preview:
		request.Preapproved = isStaged(*request) && len(verdict.Requirements) == 0
		return tx.Move(ctx, request, store.Previewed, "", digest)
	case len(result.Changes()) == 0:
		return tx.succeed(ctx, request, live, "There was nothing to change.")
	case isStaged(*request):
		return tx.awaitOrCarryOver(ctx, request, result.Digest, verdict)
	}
	// What sent the request back to planning is worth an approver's knowing.
	if err := tx.Move(ctx, request, store.AwaitingApproval, request.StaleNotice, digest); err != nil || len(verdict.Requirements) > 0 {
		return err
	}
	return tx.approveAutomatically(ctx, request, result.Digest, verdict.Automatic)
}

func (tx *Tx) attachPlan(ctx context.Context, request *store.Request, result plan.Plan) (err error) {
	if request.PlanID, err = tx.CreatePlan(ctx, request.ID, result.Digest, result); err != nil {
		return fmt.Errorf("storing the plan: %w", err)
	}
	return tx.storeOutline(ctx, *request, result)
}

// block ends a request's planning with nothing but a blocker.
func (tx *Tx) block(ctx context.Context, request *store.Request, blocker plan.Finding) error {
	blocker.Message = audit.Storable(blocker.Message)
	if err := tx.attachPlan(ctx, request, plan.Blocked(blocker)); err != nil {
		return err
	}
	return tx.Move(ctx, request, whenBlocked(*request), blocker.Message, nil)
}

// whenBlocked is the state to go to. A preview ends, whatever its plan says.
func whenBlocked(request store.Request) store.State {
	if request.Preview {
		return store.Previewed
	}
	return store.Blocked
}
