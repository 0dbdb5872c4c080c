package request

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/executor"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	// leaseTime is 15 s. It outlasts a write, which renews the lease just before it is sent.
	leaseTime = executor.WriteTimeout + 5*time.Second
	heartbeat = 3 * time.Second
)

var errLeaseLost = errors.New("the lease on the request is lost")

// lease is a worker's hold on a request. Its fence is the request's as of when it was taken: any later holder has a higher one.
type lease struct {
	service *Service
	// request is as it was when the lease was taken.
	request store.Request
	// ctx ends when the lease is lost or cannot be renewed, and not at shutdown: commits outlast that.
	ctx          context.Context
	stopRenewing context.CancelFunc
	// endPass tells the observer.
	endPass func(error)
	// last is as of the last commit.
	last atomic.Pointer[renewal]
	// progressed is set once a write of the pass is known to have landed, or a step is done.
	progressed atomic.Bool
	// editing has the pass's transactions wait for each other here, and not each on a connection for the cluster's lock.
	editing sync.Mutex
}

// renewal is what a worker learns each time that it renews its lease.
type renewal struct {
	stopRequested bool
	// databaseTime is the database's, and localTime the worker's own at that moment.
	databaseTime, localTime time.Time
}

// takeLease returns nil if there is nothing for a worker to do just now.
func (s *Service) takeLease(ctx context.Context, requestID string, alone bool) (*lease, error) {
	var held *lease
	err := s.edit(ctx, auth.System, requestID, func(tx *Tx, request *store.Request) error {
		if !needsWorker(*request) {
			return nil
		}
		if started, err := tx.tryStart(ctx, request); err != nil || !started {
			return err
		}
		if request.Crashes >= crashesToRunAlone && !alone {
			return errMustRunAlone
		}
		request.Held, request.Fence = true, request.Fence+1
		held = &lease{service: s, request: *request}
		if err := held.renewIn(request, tx.Now); err != nil {
			return err
		}
		return tx.Save(ctx, request)
	})
	if err != nil || held == nil {
		return nil, err
	}
	ctx, held.endPass = s.db.Observer.Pass(ctx, held.request)
	held.ctx, held.stopRenewing = context.WithCancel(context.WithoutCancel(ctx))
	go held.keepRenewing()
	return held, nil
}

func needsWorker(request store.Request) bool {
	return !request.Held && (request.State == store.Planning || request.State == store.Queued || request.State.IsRunning())
}

// renewIn extends the lease in the request's row, unless that has passed to another holder.
func (l *lease) renewIn(request *store.Request, now time.Time) error {
	if request.Fence != l.request.Fence {
		return errLeaseLost
	}
	request.LeaseExpiresAt = new(now.Add(leaseTime))
	l.last.Store(&renewal{stopRequested: request.StopIn != "", databaseTime: now, localTime: time.Now()})
	return nil
}

// dropLease fences off the holder, if there is one.
func dropLease(request *store.Request) {
	request.Held, request.Fence, request.LeaseExpiresAt = false, request.Fence+1, nil
}

// keepRenewing renews the lease at every heartbeat. It gives it up when the database has been out of reach for so long that it is about to run out.
func (l *lease) keepRenewing() {
	defer l.stopRenewing()
	defer panics.Recover(new(error))
	const safeFor = leaseTime - heartbeat
	giveUp := time.AfterFunc(safeFor, l.stopRenewing)
	defer giveUp.Stop()
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-ticker.C:
		}
		began := time.Now()
		if err := l.commit(func(*Tx, *store.Request) error { return nil }); errors.Is(err, errLeaseLost) {
			l.stopRenewing()
		} else if err == nil {
			giveUp.Reset(safeFor - time.Since(began))
		}
	}
}

// edit does not ask whether the lease is still held.
func (l *lease) edit(ctx context.Context, work func(*Tx, *store.Request) error) error {
	l.editing.Lock()
	defer l.editing.Unlock()
	return l.service.edit(ctx, auth.System, l.request.ID, work)
}

// commit makes a change only if the lease is still held, and renews it.
func (l *lease) commit(work func(*Tx, *store.Request) error) error {
	return l.edit(l.ctx, func(tx *Tx, request *store.Request) error {
		if err := l.renewIn(request, tx.Now); err != nil {
			return err
		}
		if err := work(tx, request); err != nil {
			return err
		}
		if l.progressed.Load() {
			request.Crashes = 0
		}
		return tx.Save(l.ctx, request)
	})
}

// expire ends the lease of a pass that an outage has cut short, so that the next sweep need not wait for it to run out.
func (l *lease) expire(ctx context.Context) error {
	return retryWhileDBDown(ctx, func() error {
		return l.commit(func(tx *Tx, request *store.Request) error {
			request.LeaseExpiresAt, request.Crashes = &tx.Now, 0
			return nil
		})
	})
}

// snooze hands the lease back until the job wakes. A running request keeps its cluster meanwhile.
func (l *lease) snooze(delay time.Duration, edit func(*store.Request)) error {
	return l.commit(func(tx *Tx, request *store.Request) error {
		edit(request)
		return tx.requeue(l.ctx, request, delay)
	})
}

// requeue ends a pass that has more to do, unless the run has been asked to stop.
func (tx *Tx) requeue(ctx context.Context, request *store.Request, delay time.Duration) error {
	if stopped, err := tx.stopIfAsked(ctx, request); err != nil || stopped {
		return err
	}
	dropLease(request)
	request.LeaseExpiresAt, request.Crashes = new(tx.Now.Add(delay+leaseTime)), 0
	return nil
}

// retryLater hands back a request that cannot go on just now. It returns 0 once that has lasted for the timeout.
func (tx *Tx) retryLater(ctx context.Context, request *store.Request, why string, timeout time.Duration) (delay time.Duration, err error) {
	request.FailingSince = cmp.Or(request.FailingSince, &tx.Now)
	waited := tx.Now.Sub(*request.FailingSince)
	if waited >= timeout {
		return 0, nil
	}
	delay = executor.Backoff(waited)
	setDetail(request, "It will try again: "+english.Sentence(why))
	return delay, tx.requeue(ctx, request, delay)
}

// retryOrGiveUp is for an account that cannot be read. A failure that needs a person is not retried.
func (tx *Tx) retryOrGiveUp(ctx context.Context, request *store.Request, failure cloud.Failure, timeout time.Duration) (time.Duration, error) {
	if failure.Class != cloud.Final {
		if delay, err := tx.retryLater(ctx, request, failure.Message, timeout); err != nil || delay > 0 {
			return delay, err
		}
	}
	return 0, tx.giveUp(ctx, request, failure)
}

// setDetail says what a request is doing, unless it already says who asked it to stop.
func setDetail(request *store.Request, detail string) {
	if request.StopIn == "" {
		request.StateDetail = audit.Storable(detail)
	}
}

// retryWhileDBDown repeats work while the database is unavailable, for at most as long as a lease lasts.
// A commit that got no answer may have been made, so work must be safe to repeat.
func retryWhileDBDown(ctx context.Context, work func() error) error {
	for deadline := time.Now().Add(leaseTime); ; {
		err := work()
		if err == nil || !store.IsUnavailable(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(250 * time.Millisecond):
		}
	}
}
