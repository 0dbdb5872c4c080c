package workflow

import (
	"context"
	"errors"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// A request that kills its worker would kill each one that takes it over. So one that has been in hand at two deaths in a row
// gets its next pass with no other on the replica, and is set aside if that ends in a third. Those that ran beside it go on.
const (
	deathsToRunAlone = 2
	deathsToSetAside = 3
	// allPasses is more than a replica has workers.
	allPasses = 1 << 20
)

var errMustRunAlone = errors.New("the request must run alone")

// admitPass takes a request's lease and a place among the replica's passes, which leave gives back.
func (s *Service) admitPass(ctx context.Context, requestID string, places int64) (held *lease, leave func(), err error) {
	if err := s.passes.Acquire(ctx, places); err != nil {
		return nil, func() {}, err
	}
	leave = func() { s.passes.Release(places) }
	err = outlastOutage(ctx, func() (err error) {
		held, err = s.takeLease(ctx, requestID, places == allPasses)
		return err
	})
	if errors.Is(err, errMustRunAlone) {
		leave()
		return s.admitPass(ctx, requestID, allPasses)
	}
	return held, leave, err
}

func (t *txn) setAside(ctx context.Context, request *store.Request) error {
	const detail = "It is set aside, since three workers in a row have died with it in hand, the last with no other request. " +
		"Have the operator look at the server's log and its memory."
	if request.Preview {
		return t.block(ctx, request, plan.Blocker("check_failed", "", detail))
	}
	return t.fail(ctx, request, detail)
}

// failedUnplanned is a request that was set aside before it had a plan. It has written nothing, and a retry plans it.
func failedUnplanned(request store.Request) bool {
	return request.State == store.Failed && request.PlanID == 0
}

// hasApprovedPlan leaves out a request that has failed before it had any.
func hasApprovedPlan(request store.Request) bool {
	return isApproved(request.State) && !failedUnplanned(request)
}
