package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
)

// The rollout wakes a request when its turn comes, so it need hardly look by itself.
const turnInterval = time.Hour

func hasTakenTurn(turn store.Turn) bool { return turn == store.TurnTaken || turn == store.TurnExcused }

// givesWay tells whether a newer request takes this one's place. One that waits for its turn in a rollout has written
// nothing, and may wait for days.
func givesWay(request store.Request) bool {
	return !hasApprovedPlan(request) || request.State == store.Queued && request.RolloutID != "" && !hasTakenTurn(request.Turn)
}

// rolloutHold keeps a request from starting until its rollout lets it. One that outlives its rollout is a request like any other.
func (t *txn) rolloutHold(ctx context.Context, request store.Request) (hold, error) {
	if request.RolloutID == "" || hasTakenTurn(request.Turn) {
		return hold{}, nil
	}
	state, err := t.GetRolloutState(ctx, request.RolloutID)
	if err != nil {
		return hold{}, fmt.Errorf("reading the request's rollout: %w", err)
	}
	if !slices.Contains(unfinishedRollouts, state) || request.Turn == store.TurnGiven && state == store.RolloutRunning {
		return hold{}, nil
	}
	return hold{why: "It waits for its turn in the rollout " + request.RolloutID + ".", until: t.now.Add(turnInterval)}, nil
}

func (t *txn) attachOutline(ctx context.Context, request store.Request, body plan.Plan) error {
	if request.RolloutID == "" {
		return nil
	}
	cluster, err := t.GetCluster(ctx, request.ClusterID)
	if err == nil {
		err = t.SaveOutline(ctx, request.PlanID, new(waves.OutlineOf(body, selectable(cluster))))
	}
	if err != nil {
		return fmt.Errorf("storing the plan's outline: %w", err)
	}
	return nil
}
