package request

import (
	"context"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// A request that is held back looks again this often, since a cluster's environment or the config may change meanwhile.
const holdInterval = time.Minute

// Hold is why a run may not go on just now, and when to look again. The zero Hold is none.
type Hold struct {
	Why   string
	Until time.Time
}

// holdFor says why a run may not go on. It heeds the admins' switch always, and a window only if asked. No window holds up an abort.
func (tx *Tx) holdFor(ctx context.Context, request store.Request, heedWindow bool) (Hold, error) {
	held := Hold{Until: tx.Now.Add(holdInterval)}
	if pause, err := tx.pauseInForce(ctx); err != nil {
		return held, fmt.Errorf("reading whether runs are paused: %w", err)
	} else if pause.PausedAt != nil {
		held.Why = fmt.Sprintf("It waits, since %s has paused every run: %s", pause.PausedBy, english.Sentence(pause.PauseReason))
		return held, nil
	}
	if !heedWindow || request.WindowOverridden || request.RollbackPlanID != 0 || isStaged(request) && request.Staging.Aborts {
		return held, nil
	}
	cluster, err := tx.GetCluster(ctx, request.ClusterID)
	if err != nil {
		return held, fmt.Errorf("reading the cluster: %w", err)
	}
	window := tx.Config.Rules.Window(cluster.Environment, tx.Now)
	if window.Open {
		return held, nil
	}
	held.Why = "It waits, since " + english.Sentence(window.Why)
	if !window.Opens.IsZero() {
		held.Why += " It goes on at " + window.Opens.UTC().Format("2006-01-02 15:04 MST") + "."
		if window.Opens.Before(held.Until) {
			held.Until = window.Opens
		}
	}
	return held, nil
}

// pauseInForce locks a switch that is on, so that whoever turns it off finds this request parked, and wakes it.
func (tx *Tx) pauseInForce(ctx context.Context) (store.GetPauseRow, error) {
	pause, err := tx.GetPause(ctx)
	if err != nil || pause.PausedAt == nil {
		return pause, err
	}
	locked, err := tx.LockPause(ctx)
	return store.GetPauseRow(locked), err
}

// parkIfHeld parks a request that may not start. A sweep brings it back.
func (tx *Tx) parkIfHeld(ctx context.Context, request *store.Request) (bool, error) {
	held, err := tx.parentHold(ctx, *request)
	if err == nil && held.Why == "" {
		held, err = tx.holdFor(ctx, *request, true)
	}
	if err != nil || held.Why == "" {
		return false, err
	}
	stored, err := readSnapshot(ctx, tx.Queries, *request)
	if err != nil {
		return false, err
	}
	request.StateDetail, request.LeaseExpiresAt = withSentences(held.Why, stored.leftovers()), &held.Until
	if err := tx.Save(ctx, request); err != nil {
		return false, err
	}
	return true, tx.wakeOthers(ctx, *request, store.Queued) // Another may have been let past the window.
}

// askToQueue has a run that may not go on stop as for a pause, and wait in the queue. A window that closes
// stops only what would disturb.
func (tx *Tx) askToQueue(ctx context.Context, request *store.Request, disruptive bool) error {
	if request.StopIn != "" {
		return nil
	}
	held, err := tx.holdFor(ctx, *request, disruptive)
	if held.Why != "" {
		request.StopIn, request.StateDetail = store.Queued, held.Why
	}
	return err
}

// queueIfHeld comes before each pass of a run.
func (tx *Tx) queueIfHeld(ctx context.Context, request *store.Request) (stopped bool, err error) {
	steps, err := readSteps(ctx, tx.Queries, runningPlan(*request))
	if err != nil {
		return false, err
	}
	disruptive := anyStep(steps, plan.StepState.IsDisrupting)
	if err := tx.askToQueue(ctx, request, disruptive); err != nil || request.StopIn != store.Queued {
		return false, err
	}
	return tx.stopIfAsked(ctx, request)
}

// OverrideWindow lets the request's present plan run outside its environment's windows, and in a freeze.
// The digest, if there is one, is that of the plan which the caller has read.
func (s *Service) OverrideWindow(ctx context.Context, caller auth.Caller, id, digest, reason string) (View, error) {
	if _, err := s.open(ctx, caller, id, "override the window of", auth.Admin); err != nil {
		return View{}, err
	}
	return s.editAndView(ctx, caller, id, func(tx *Tx, request *store.Request) error {
		if !takesOverride(*request) {
			return wrongState(*request, "let past its window")
		}
		if stored, err := readSnapshot(ctx, tx.Queries, *request); err != nil {
			return err
		} else if digest != "" && digest != stored.Plan.Digest {
			return errPlanChanged
		}
		request.WindowOverridden = true
		if request.State == store.Queued {
			if err := tx.enqueue(ctx, request); err != nil {
				return err
			}
		}
		if err := tx.Save(ctx, request); err != nil {
			return err
		}
		return tx.Audit(ctx, "request.window_overridden", state.RequestSubject(*request), audit.Details{"reason": reason})
	})
}

func takesOverride(request store.Request) bool {
	return request.State == store.AwaitingApproval || hasApprovedPlan(request)
}
