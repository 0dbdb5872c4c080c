package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// snapshot is a request with its current plan, if it has one, and how far that has come. Decisions on a request are its methods.
type snapshot struct {
	store.Request
	Cluster   store.Cluster
	Plan      *store.Plan
	Approvals []store.Approval
	// Steps and RollbackSteps have the progress of the plan, and of its rollback.
	Steps, RollbackSteps map[plan.Key]plan.StepState
	// Unfinished is its enablement's. It is read only for a request that is not approved, and has not succeeded.
	Unfinished *store.Unfinished
	// approvers are all who could approve anything. They are read only to be shown, while approvals are wanted.
	approvers []auth.Caller
}

func readSnapshot(ctx context.Context, q *store.Queries, request store.Request) (v snapshot, err error) {
	v.Request = request
	if v.Cluster, err = q.GetCluster(ctx, request.ClusterID); err != nil {
		return v, fmt.Errorf("reading the cluster: %w", err)
	}
	if !request.State.IsApproved() && request.State != store.Succeeded && !request.Preview {
		enablement, err := q.GetEnablement(ctx, request.EnablementID)
		if err != nil {
			return v, fmt.Errorf("reading the enablement: %w", err)
		}
		v.Unfinished = enablement.Unfinished
	}
	if request.PlanID == 0 {
		return v, nil
	}
	current, err := q.GetPlan(ctx, request.PlanID)
	if err != nil {
		return v, fmt.Errorf("reading the plan: %w", err)
	}
	v.Plan = &current
	if v.Approvals, err = q.ListApprovals(ctx, request.PlanID); err != nil {
		return v, fmt.Errorf("reading the approvals: %w", err)
	}
	if v.Steps, err = readSteps(ctx, q, request.PlanID); err != nil || request.RollbackPlanID == 0 {
		return v, err
	}
	v.RollbackSteps, err = readSteps(ctx, q, request.RollbackPlanID)
	return v, err
}

func readSteps(ctx context.Context, q *store.Queries, planID int64) (map[plan.Key]plan.StepState, error) {
	rows, err := q.ListSteps(ctx, planID)
	if err != nil {
		return nil, fmt.Errorf("reading the steps: %w", err)
	}
	return lo.SliceToMap(rows, func(row store.Step) (plan.Key, plan.StepState) {
		return row.Key, plan.StepState{
			Key: row.Key, Status: row.Status, Detail: row.Detail, Begun: row.Begun, Attempts: row.Attempts,
			WaitingSince: row.WaitingSince, Deadline: row.Deadline, Progress: row.Progress,
		}
	}), nil
}

func anyStep(steps map[plan.Key]plan.StepState, test func(plan.StepState) bool) bool {
	return slices.ContainsFunc(lo.Values(steps), test)
}
