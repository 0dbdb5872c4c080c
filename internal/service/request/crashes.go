package request

import (
	"context"
	"errors"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// A request that crashes its worker would crash each one that takes it over. So one that has been in hand at two crashes in a row
// gets its next pass with no other on the replica, and is set aside if that ends in a third. Those that ran beside it go on.
const (
	crashesToRunAlone = 2
	crashesToSetAside = 3
	// allPasses is more than a replica has workers.
	allPasses = 1 << 20
)

var errMustRunAlone = errors.New("the request must run alone")

// beginPass takes a request's lease and some places among the replica's passes, which leave gives back.
func (w *Worker) beginPass(ctx context.Context, requestID string, places int64) (held *lease, leave func(), err error) {
	if err := w.passes.Acquire(ctx, places); err != nil {
		return nil, func() {}, err
	}
	leave = func() { w.passes.Release(places) }
	err = retryWhileDBDown(ctx, func() (err error) {
		held, err = w.service.takeLease(ctx, requestID, places == allPasses)
		return err
	})
	if errors.Is(err, errMustRunAlone) {
		leave()
		return w.beginPass(ctx, requestID, allPasses)
	}
	return held, leave, err
}

// takeOver fences off a worker whose lease has run out, and queues another. River rescues a job only after its timeout.
func (tx *Tx) takeOver(ctx context.Context, request *store.Request) error {
	if request.Held {
		request.Crashes++
		tx.service.db.Observer.TookOver(ctx, *request)
	}
	if request.Held && request.State.IsRunning() {
		if err := tx.Audit(ctx, "request.interrupted", state.RequestSubject(*request), nil); err != nil {
			return err
		}
		if err := tx.abandonOpenWrites(ctx, *request); err != nil {
			return err
		}
	}
	if stopped, err := tx.stopIfAsked(ctx, request); err != nil || stopped {
		return err
	}
	if request.Crashes >= crashesToSetAside {
		return tx.setAside(ctx, request)
	}
	dropLease(request)
	request.Verified = false
	return tx.Wake(ctx, request)
}

func (tx *Tx) setAside(ctx context.Context, request *store.Request) error {
	const detail = "It is set aside, since three workers in a row have died with it in hand, the last with no other request. " +
		"Have the operator look at the server's log and its memory."
	if request.Preview {
		return tx.block(ctx, request, plan.Blocker("check_failed", "", detail))
	}
	return tx.fail(ctx, request, detail)
}
