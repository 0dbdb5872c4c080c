package request

import (
	"context"
	"fmt"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Evidence is all that is on record of a request, as of one moment.
type Evidence struct {
	View
	// Plans has the request as it was with each of its plans, the oldest first. A rollback is part of its plan.
	Plans  []View
	Events []audit.Event
}

// GetEvidence is for anyone who can read the request.
func (s *Service) GetEvidence(ctx context.Context, caller auth.Caller, id string) (evidence Evidence, err error) {
	if _, err := s.open(ctx, caller, id, "read the evidence of", auth.Viewer); err != nil {
		return evidence, err
	}
	err = s.db.ReadSnapshot(ctx, func(q *store.Queries) error {
		request, err := q.GetRequest(ctx, id)
		if err != nil {
			return state.LookupError("request "+id, err)
		}
		current, err := readSnapshot(ctx, q, request)
		if err != nil {
			return err
		}
		if evidence.Events, err = audit.Events(q.ListRequestEvents(ctx, id)); err != nil {
			return fmt.Errorf("reading the request's events: %w", err)
		}
		plans, err := readEachPlan(ctx, q, request)
		evidence.View, evidence.Plans = s.view(caller, current), lo.Map(plans, func(then snapshot, _ int) View { return s.view(caller, then) })
		return err
	})
	return evidence, err
}

// readEachPlan gives the request as it was with each of its plans.
func readEachPlan(ctx context.Context, q *store.Queries, request store.Request) (each []snapshot, _ error) {
	plans, err := q.ListPlans(ctx, request.ID)
	if err != nil {
		return nil, fmt.Errorf("reading the request's plans: %w", err)
	}
	for _, row := range plans {
		if !row.Body.IsRollback {
			request.PlanID, request.RollbackPlanID = row.ID, 0
			then, err := readSnapshot(ctx, q, request)
			if err != nil {
				return nil, err
			}
			each = append(each, then)
			continue
		}
		// A rollback is that of the last plan with its digest that has run, whatever has been planned since.
		_, i, found := lo.FindLastIndexOf(each, func(forward snapshot) bool {
			return forward.Plan.Digest == row.Digest && (len(forward.Steps) > 0 || len(forward.Approvals) > 0)
		})
		if found {
			each[i].RollbackPlanID = row.ID
			if each[i].RollbackSteps, err = readSteps(ctx, q, row.ID); err != nil {
				return nil, err
			}
		}
	}
	return each, nil
}

// History gives the latest of what has happened to a request itself, the newest first. The audit has its writes too.
func (s *Service) History(ctx context.Context, caller auth.Caller, id string, limit int32) ([]audit.Event, error) {
	if _, err := s.open(ctx, caller, id, "read", auth.Viewer); err != nil {
		return nil, err
	}
	events, err := audit.Events(s.db.Queries.ListRequestHistory(ctx, id, limit))
	if err != nil {
		return nil, fmt.Errorf("reading the request's history: %w", err)
	}
	return events, nil
}
