package workflow

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// AWS cannot be fenced, so a write must be over before the lease can pass to another worker.
const (
	leaseTime    = 15 * time.Second
	writeTimeout = 10 * time.Second
	heartbeat    = 3 * time.Second
)

// River wakes a job that snoozes for up to 5 s without the help of its leader, which may have died.
const (
	shortestSnooze = 200 * time.Millisecond
	longestSnooze  = 5 * time.Second
)

// backoff looks again soon after a wait begins, and less often as it goes on.
func backoff(waited time.Duration) time.Duration {
	return min(max(waited/2, shortestSnooze), longestSnooze)
}

var errLeaseLost = errors.New("the lease on the request is lost")

// lease is a worker's hold on a request.
type lease struct {
	service *Service
	// request is as it was when the lease was taken.
	request store.Request
	// ctx ends when the lease is lost or cannot be renewed, and not at shutdown: writes and commits outlast that.
	ctx          context.Context
	stopRenewing context.CancelFunc
	// endPass tells the observer.
	endPass func(error)
	// stopAsked is as of the last commit.
	stopAsked atomic.Bool
	// progressed is set once a write of the pass is known to have landed, or a step is done.
	progressed atomic.Bool
	// editing has the pass's transactions wait for each other here, and not each on a connection for the cluster's lock.
	editing sync.Mutex
}

// takeLease returns nil if there is nothing for a worker to do just now.
func (s *Service) takeLease(ctx context.Context, requestID string, alone bool) (*lease, error) {
	var held *lease
	err := s.editRequest(ctx, auth.System, requestID, func(t *txn, request *store.Request) error {
		if request.Held || request.State != store.Planning && request.State != store.Queued && !isRunning(request.State) {
			return nil
		}
		if free, err := t.clearTheWay(ctx, request); err != nil || !free {
			return err
		}
		if request.Deaths >= deathsToRunAlone && !alone {
			return errMustRunAlone
		}
		request.Held, request.Fence, request.LeaseExpiresAt = true, request.Fence+1, new(t.now.Add(leaseTime))
		held = &lease{service: s, request: *request}
		held.stopAsked.Store(request.StopIn != "")
		return t.save(ctx, request)
	})
	if err != nil || held == nil {
		return nil, err
	}
	ctx, held.endPass = s.observer.Pass(ctx, held.request)
	held.ctx, held.stopRenewing = context.WithCancel(context.WithoutCancel(ctx))
	go held.renew()
	return held, nil
}

// clearTheWay starts a queued request, or parks or blocks one that another is in the way of. wakeOthers brings it back.
func (t *txn) clearTheWay(ctx context.Context, request *store.Request) (free bool, err error) {
	if isRunning(request.State) {
		stopped, err := t.queueIfHeld(ctx, request)
		return !stopped, err
	}
	if request.State == store.Queued {
		if held, err := t.staysQueued(ctx, request); err != nil || held {
			return false, err
		}
	}
	unfinished, err := t.unfinishedOn(ctx, request.ClusterID)
	if err != nil {
		return false, err
	}
	for _, other := range unfinished {
		earlier := request.State == store.Planning && other.EnablementID == request.EnablementID && other.Seq < request.Seq
		if earlier && isHalted(other.State) && (!request.Preview || !failedUnplanned(other)) {
			return false, t.blockBehind(ctx, request, other)
		}
		if earlier && !request.Preview || request.State == store.Queued && isRunning(other.State) {
			request.StateDetail, request.LeaseExpiresAt = "It waits for "+other.ID+" to finish.", nil
			return false, t.save(ctx, request)
		}
	}
	switch {
	case request.State == store.Queued && request.WayBackID != 0:
		return true, t.move(ctx, request, store.Aborting, "", nil)
	case request.State == store.Queued:
		if approved, err := t.isStillApproved(ctx, request); err != nil || !approved {
			return false, err
		}
		return true, t.move(ctx, request, store.Applying, "", nil)
	}
	return true, nil
}

// renew gives the lease up when the database has been out of reach for so long that it is about to run out.
func (l *lease) renew() {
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
		if err := l.commit(func(*txn, *store.Request) error { return nil }); errors.Is(err, errLeaseLost) {
			l.stopRenewing()
		} else if err == nil {
			giveUp.Reset(safeFor - time.Since(began))
		}
	}
}

func (l *lease) edit(ctx context.Context, work func(*txn, *store.Request) error) error {
	l.editing.Lock()
	defer l.editing.Unlock()
	return l.service.editRequest(ctx, auth.System, l.request.ID, work)
}

// commit makes a change only if the lease is still held, and renews it.
func (l *lease) commit(work func(*txn, *store.Request) error) error {
	return l.edit(l.ctx, func(t *txn, request *store.Request) error {
		if request.Fence != l.request.Fence {
			return errLeaseLost
		}
		request.LeaseExpiresAt = new(t.now.Add(leaseTime))
		l.stopAsked.Store(request.StopIn != "")
		if err := work(t, request); err != nil {
			return err
		}
		if l.progressed.Load() {
			request.Deaths = 0
		}
		return t.save(l.ctx, request)
	})
}

// forfeit ends the lease of a pass that an outage has cut short, so that the next sweep need not wait for it to run out.
func (l *lease) forfeit(ctx context.Context) error {
	return outlastOutage(ctx, func() error {
		return l.commit(func(t *txn, request *store.Request) error {
			request.LeaseExpiresAt, request.Deaths = &t.now, 0
			return nil
		})
	})
}

// snooze hands the lease back until the job wakes. An applying request keeps its cluster meanwhile.
func (l *lease) snooze(delay time.Duration, edit func(*store.Request)) error {
	return l.commit(func(t *txn, request *store.Request) error {
		edit(request)
		return t.rest(l.ctx, request, delay)
	})
}

// rest ends a pass that has more to do, unless a person has asked the run to stop.
func (t *txn) rest(ctx context.Context, request *store.Request, delay time.Duration) error {
	if stopped, err := t.stopIfAsked(ctx, request); err != nil || stopped {
		return err
	}
	dropLease(request)
	request.LeaseExpiresAt, request.Deaths = new(t.now.Add(delay+leaseTime)), 0
	return nil
}

// retryLater snoozes a request whose account cannot be read, until that has lasted longer than timeout.
func (l *lease) retryLater(why string, timeout time.Duration, giveUp func(*txn, *store.Request) error) (delay time.Duration, err error) {
	err = l.commit(func(t *txn, request *store.Request) error {
		if request.FailingSince == nil {
			request.FailingSince = &t.now
		}
		waited := t.now.Sub(*request.FailingSince)
		if waited >= timeout {
			return giveUp(t, request)
		}
		delay = backoff(waited)
		note(request, "It will try again: "+sentence(why))
		return t.rest(l.ctx, request, delay)
	})
	return delay, err
}

// note says what a request is doing, unless it already says who asked it to stop.
func note(request *store.Request, detail string) {
	if request.StopIn == "" {
		request.StateDetail = audit.Storable(detail)
	}
}

func dropLease(request *store.Request) {
	request.Held, request.Fence, request.LeaseExpiresAt = false, request.Fence+1, nil
}
