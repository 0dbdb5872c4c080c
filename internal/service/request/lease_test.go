package request

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/executor"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestOnlyTheLatestHolderRenewsALease(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		since         func(*store.Request)
		err           error
		stopRequested bool
	}{
		"nothing has happened":   {since: func(*store.Request) {}},
		"a pause is asked for":   {since: func(r *store.Request) { r.StopIn = store.Paused }, stopRequested: true},
		"it has been taken over": {since: dropLease, err: errLeaseLost},
		"another holds it":       {since: func(r *store.Request) { r.Fence += 2 }, err: errLeaseLost},
	} {
		t.Run(name, func(t *testing.T) {
			request := store.Request{Held: true, Fence: 3}
			held := &lease{request: request}
			c.since(&request)
			if err := held.renewIn(&request, now); !errors.Is(err, c.err) || (err == nil) != (request.LeaseExpiresAt != nil) {
				t.Fatalf("got %v, and a lease until %v", err, request.LeaseExpiresAt)
			} else if err != nil {
				return
			}
			if left := request.LeaseExpiresAt.Sub(now); left < executor.WriteTimeout+heartbeat {
				t.Errorf("a write could outlast the lease's %s", left)
			}
			if ahead := (journal{held}).Now().Sub(now); ahead < 0 || ahead > time.Minute || (journal{held}).StopRequested() != c.stopRequested {
				t.Errorf("the journal is %s ahead of the database, and knows %+v", ahead, held.last.Load())
			}
		})
	}
}

func TestWhichRequestsAWorkerTakes(t *testing.T) {
	taken := []store.State{store.Planning, store.Queued, store.Applying, store.Aborting}
	for _, in := range store.States {
		if got := needsWorker(store.Request{State: in}); got != slices.Contains(taken, in) || needsWorker(store.Request{State: in, Held: true}) {
			t.Errorf("%s: %t, and one that is held must never be", in, got)
		}
	}
}

func TestWhereARequestsJobGoes(t *testing.T) {
	for want, request := range map[string]store.Request{
		"plan 0 15s":     {State: store.Planning},
		"run 0 15s":      {State: store.Queued},
		"rollout 2 1m0s": {State: store.Planning, ParentID: "rol_1", Turn: store.TurnAwaited},
		"rollout 0 15s":  {State: store.Queued, ParentID: "rol_1", Turn: store.TurnGiven},
	} {
		options, backlog := queueFor(request)
		if got := fmt.Sprint(options.Queue, " ", options.Priority, " ", backlog); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWorkIsRetriedWhileTheDatabaseIsDown(t *testing.T) {
	down, refused := &pgconn.PgError{Code: "57P03"}, errors.New("refused")
	for name, c := range map[string]struct {
		outage     time.Duration
		then, want error
		takes      time.Duration
	}{
		"no outage":        {},
		"another error":    {then: refused, want: refused},
		"a short outage":   {outage: 4 * time.Second, takes: 4 * time.Second},
		"beyond its lease": {outage: time.Hour, want: down, takes: leaseTime},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				err := retryWhileDBDown(t.Context(), func() error { return lo.Ternary[error](time.Since(began) < c.outage, down, c.then) })
				if took := time.Since(began); !errors.Is(err, c.want) || took.Truncate(time.Second) != c.takes {
					t.Errorf("got %v after %s", err, took)
				}
			})
		})
	}
}
