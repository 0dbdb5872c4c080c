package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// A request that is held back looks again this often, since a cluster's environment or the config may change meanwhile.
const holdInterval = time.Minute

// hold is why a run may not go on just now. The zero hold is none.
type hold struct {
	why   string
	until time.Time
}

// holdOn minds the admins' switch always, and a window only if asked. No window holds up an abort.
func (t *txn) holdOn(ctx context.Context, request store.Request, heedWindow bool) (hold, error) {
	held := hold{until: t.now.Add(holdInterval)}
	if pause, err := t.pauseInForce(ctx); err != nil {
		return held, fmt.Errorf("reading whether runs are paused: %w", err)
	} else if pause.PausedAt != nil {
		held.why = fmt.Sprintf("It waits, since %s has paused every run: %s", pause.PausedBy, sentence(pause.PauseReason))
		return held, nil
	}
	if !heedWindow || request.WindowOverridden || request.WayBackID != 0 {
		return held, nil
	}
	cluster, err := t.GetCluster(ctx, request.ClusterID)
	if err != nil {
		return held, fmt.Errorf("reading the cluster: %w", err)
	}
	window := t.service.config.Rules.Window(cluster.Environment, t.now)
	if window.Open {
		return held, nil
	}
	if held.why = "It waits, since " + sentence(window.Why); !window.Opens.IsZero() {
		held.why += " It goes on at " + window.Opens.UTC().Format("2006-01-02 15:04 MST") + "."
		if window.Opens.Before(held.until) {
			held.until = window.Opens
		}
	}
	return held, nil
}

// pauseInForce locks a switch that is on, so that whoever turns it off finds this request parked, and wakes it.
func (t *txn) pauseInForce(ctx context.Context) (RunsPause, error) {
	pause, err := t.GetPause(ctx)
	if err != nil || pause.PausedAt == nil {
		return pause, err
	}
	locked, err := t.LockPause(ctx)
	return RunsPause(locked), err
}

// staysQueued parks a request that may not start. A sweep brings it back.
func (t *txn) staysQueued(ctx context.Context, request *store.Request) (bool, error) {
	held, err := t.rolloutHold(ctx, *request)
	if err == nil && held.why == "" {
		held, err = t.holdOn(ctx, *request, true)
	}
	if err != nil || held.why == "" {
		return false, err
	}
	view, err := viewRequest(ctx, t.Queries, *request)
	if err != nil {
		return false, err
	}
	request.StateDetail, request.LeaseExpiresAt = withSentences(held.why, view.leftovers()), &held.until
	if err := t.save(ctx, request); err != nil {
		return false, err
	}
	return true, t.wakeOthers(ctx, *request, store.Queued) // Another may have been let past the window.
}

// askToQueue has a run that may not go on stop as for a pause, and wait in the queue. A window that closes
// stops only what would disturb.
func (t *txn) askToQueue(ctx context.Context, request *store.Request, disturbs bool) error {
	if request.StopIn != "" {
		return nil
	}
	held, err := t.holdOn(ctx, *request, disturbs)
	if held.why != "" {
		request.StopIn, request.StateDetail = store.Queued, held.why
	}
	return err
}

// queueIfHeld comes before each pass of a run.
func (t *txn) queueIfHeld(ctx context.Context, request *store.Request) (stopped bool, err error) {
	steps, err := t.runningSteps(ctx, *request)
	if err != nil {
		return false, err
	}
	draining := slices.ContainsFunc(steps, func(step store.Step) bool { return step.Progress.Disruptive && step.Status != store.StepDone })
	if err := t.askToQueue(ctx, request, draining); err != nil || request.StopIn != store.Queued {
		return false, err
	}
	return t.stopIfAsked(ctx, request)
}

// OverrideWindow lets the request's present plan run outside its environment's windows, and in a freeze.
// The digest, if there is one, is that of the plan which the caller has read.
func (s *Service) OverrideWindow(ctx context.Context, caller auth.Caller, id, digest, reason string) (RequestView, error) {
	if _, err := s.openRequest(ctx, caller, id, "override the window of", auth.Admin); err != nil {
		return RequestView{}, err
	}
	return s.editAndView(ctx, caller, id, func(t *txn, request *store.Request) error {
		if !takesOverride(*request) {
			return wrongState(*request, "let past its window")
		}
		if view, err := viewRequest(ctx, t.Queries, *request); err != nil {
			return err
		} else if digest != "" && digest != view.Plan.Digest {
			return errPlanChanged
		}
		request.WindowOverridden = true
		if request.State == store.Queued {
			if err := t.enqueue(ctx, request); err != nil {
				return err
			}
		}
		if err := t.save(ctx, request); err != nil {
			return err
		}
		return t.audit(ctx, "request.window_overridden", requestSubject(*request), audit.Details{"reason": reason})
	})
}

func takesOverride(request store.Request) bool {
	return request.State == store.AwaitingApproval || hasApprovedPlan(request)
}

// RunsPause is the admins' switch. PausedAt is nil while runs may go on.
type RunsPause = store.GetPauseRow

// GetPause is for anyone who is signed in, since it says why their request waits.
func (s *Service) GetPause(ctx context.Context) (RunsPause, error) {
	pause, err := s.queries.GetPause(ctx)
	if err != nil {
		return pause, fmt.Errorf("reading whether runs are paused: %w", err)
	}
	return pause, nil
}

// SetPause stops every run between steps and keeps any from starting, or lets them all go on.
func (s *Service) SetPause(ctx context.Context, caller auth.Caller, paused bool, reason string) (RunsPause, error) {
	if err := s.requireRole(ctx, caller, "pause or resume", guarded{name: "every run"}, auth.Admin); err != nil {
		return RunsPause{}, err
	}
	event := "runs.resumed"
	if paused {
		event = "runs.paused"
	}
	if err := s.inTxn(ctx, caller, func(t *txn) error {
		if err := t.SetPause(ctx, paused, caller.Name, reason); err != nil {
			return fmt.Errorf("storing the switch: %w", err)
		}
		if err := t.WakeQueuedRequests(ctx); err != nil {
			return fmt.Errorf("waking the queued requests: %w", err)
		}
		return t.audit(ctx, event, audit.Subject{}, audit.Details{"reason": reason})
	}); err != nil {
		return RunsPause{}, err
	}
	return s.GetPause(ctx)
}
