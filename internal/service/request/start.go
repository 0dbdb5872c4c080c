package request

import (
	"context"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// tryStart starts a queued request, and lets one that is planning or running go on. It parks or blocks one that may not. wakeOthers brings that back.
func (tx *Tx) tryStart(ctx context.Context, request *store.Request) (started bool, err error) {
	if request.State.IsRunning() {
		stopped, err := tx.queueIfHeld(ctx, request)
		return !stopped, err
	}
	if request.State == store.Queued {
		if parked, err := tx.parkIfHeld(ctx, request); err != nil || parked {
			return false, err
		}
	}
	unfinished, err := tx.UnfinishedRequests(ctx, request.ClusterID)
	if err != nil {
		return false, err
	}
	switch other, blocks := findBlocking(*request, unfinished); {
	case blocks:
		return false, tx.block(ctx, request,
			plan.Blocker("earlier_request_unfinished", other.ID, "The earlier request %s for this enablement has %s part way.", other.ID, other.State).
				WithRemedy("Finish or cancel it. This request is then planned by itself."))
	case other != nil:
		request.StateDetail, request.LeaseExpiresAt = "It waits for "+other.ID+" to finish.", nil
		return false, tx.Save(ctx, request)
	case request.State == store.Planning:
		return true, nil
	case request.RollbackPlanID != 0:
		return true, tx.Move(ctx, request, store.Aborting, "", nil)
	}
	if approved, err := tx.isStillApproved(ctx, request); err != nil || !approved {
		return false, err
	}
	return true, tx.Move(ctx, request, store.Applying, "", nil)
}

// findBlocking finds the unfinished request of its cluster that a planning or queued one has to wait for, if any. A run waits for the cluster's
// present run, and a plan for an earlier request of its enablement. One of those that has failed or is paused blocks the plan instead.
func findBlocking(request store.Request, unfinished []store.Request) (_ *store.Request, blocks bool) {
	for _, other := range unfinished {
		earlier := request.State == store.Planning && other.EnablementID == request.EnablementID && other.Seq < request.Seq
		if earlier && other.State.IsHalted() && (!request.Preview || !failedUnplanned(other)) {
			return &other, true
		}
		if earlier && !request.Preview || request.State == store.Queued && other.State.IsRunning() {
			return &other, false
		}
	}
	return nil, false
}
