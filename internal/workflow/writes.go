package workflow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// For this long after AWS has accepted a write, a look that does not show it is taken to lag.
const settlingTime = 10 * time.Second

// write records the intent, makes the call, and records what came of it. It returns the call's failure apart
// from an error of Fitout's own. A run that has been asked to stop does so only between steps.
func (s *step) write(ctx context.Context, decision plan.Decision, write plan.Write, betweenSteps bool) (*cloud.Failure, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The clock starts before the lease is renewed, so a worker that freezes in between wakes to a deadline that has passed.
	deadline := time.Now().Add(writeTimeout)
	callCtx, cancel := context.WithDeadline(sendBy(s.run.ctx, deadline), deadline)
	defer cancel()
	intent, err := s.recordIntent(decision, write, betweenSteps)
	if err != nil {
		return nil, err
	}

	requestID, err := panics.Try(func() (string, error) { return write.Do(callCtx) })
	details := audit.Details{write.IDName: requestID}
	intent.Outcome, intent.FinishedAt = store.WriteSucceeded, new(time.Now())
	var failure *cloud.Failure
	if err != nil {
		failure = new(explainWrite(s.Key, write, err))
		intent.Outcome, details["error"] = store.WriteUnknown, failure.Message
		if failure.Refused {
			intent.Outcome = store.WriteRefused
		}
	} else {
		s.run.progressed.Store(true)
	}
	return failure, s.recordOutcome(intent, details)
}

func (s *step) recordIntent(decision plan.Decision, write plan.Write, betweenSteps bool) (intent store.Write, err error) {
	ctx := s.run.ctx
	err = s.run.commit(func(t *txn, request *store.Request) error {
		if betweenSteps || write.Disrupts {
			if err := t.askToQueue(ctx, request, s.heedsWindow(write)); err != nil {
				return err
			}
			finishesBatch := s.Progress.Uninterruptible && s.wasMidWay && s.knewOfStop
			if request.StopIn == store.Aborting || request.StopIn != "" && !finishesBatch {
				return errStopAsked
			}
		}
		if err := s.settleUnknownWrites(t, decision); err != nil {
			return err
		}
		if s.Status != store.StepRunning || betweenSteps {
			if err := t.remember(ctx, request.EnablementID, decision); err != nil {
				return err
			}
			if err := t.MarkEnablementPartial(ctx, request.RequesterTeam, request.EnablementID); err != nil {
				return fmt.Errorf("marking the enablement: %w", err)
			}
			s.Begun = true
			if err := s.save(t, store.StepRunning, ""); err != nil {
				return err
			}
		}
		if intent, err = t.OpenWrite(ctx, store.OpenWriteParams{PlanID: s.PlanID, Key: s.Key, Operation: write.Operation, Target: write.Target}); err != nil {
			return fmt.Errorf("recording the intent to write: %w", err)
		}
		return nil
	})
	return intent, err
}

// heedsWindow tells whether a closed window stops the step before a write. One that has begun is better whole, unless it is a drain.
func (s *step) heedsWindow(write plan.Write) bool {
	heeds := write.Disrupts || s.Progress.Disruptive || !s.Begun && s.run.approved.IsDisruptive(s.Key)
	if heeds {
		s.run.disturbing.Store(true)
	}
	return heeds
}

// recordOutcome outlasts an outage, since AWS's answer is nowhere else.
func (s *step) recordOutcome(write store.Write, details audit.Details) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.run.ctx), leaseTime)
	defer cancel()
	var repeated []store.Write
	for i, earlier := range s.writes {
		if write.Outcome == store.WriteSucceeded && earlier.Outcome == store.WriteUnknown && isSameWrite(earlier, write.Operation, write.Target) {
			s.writes[i].Outcome = store.WriteRepeated
			repeated = append(repeated, s.writes[i])
		}
	}
	s.writes = append(s.writes, write)

	var mayBeStored bool
	return outlastOutage(ctx, func() error {
		return s.run.edit(ctx, func(t *txn, request *store.Request) error {
			if mayBeStored {
				if stored, err := t.GetWriteOutcome(ctx, write.ID); err != nil || stored == write.Outcome {
					return err
				}
			}
			mayBeStored = true
			// A worker that has lost its lease may change nothing, but its news belongs in the history.
			if request.Fence != s.run.request.Fence {
				details["late"] = "true"
				return t.auditWrite(ctx, "resource.write", *request, write, details)
			}
			for _, closed := range slices.Concat(repeated, []store.Write{write}) {
				if err := t.closeWrite(ctx, closed); err != nil {
					return err
				}
			}
			return t.auditWrite(ctx, "resource.write", *request, write, details)
		})
	})
}

// settleUnknownWrites puts on record each write that got no answer, and that a look shows to have landed.
func (s *step) settleUnknownWrites(t *txn, decision plan.Decision) error {
	for i, write := range s.writes {
		stillNeeded := slices.ContainsFunc(decision.Writes, func(w plan.Write) bool { return isSameWrite(write, w.Operation, w.Target) })
		if write.Outcome != store.WriteUnknown || stillNeeded {
			continue
		}
		s.writes[i].Outcome = store.WriteLanded
		s.run.progressed.Store(true)
		s.WaitingSince, s.Deadline = nil, nil // That is progress, so a step of many writes is not given up for their sum of delays.
		if err := t.closeWrite(s.run.ctx, s.writes[i]); err != nil {
			return err
		}
		if err := t.auditWrite(s.run.ctx, "resource.write_found", s.run.request, s.writes[i], audit.Details{}); err != nil {
			return err
		}
	}
	return nil
}

// abandonOpenWrites audits the writes that a dead worker may or may not have made.
func (t *txn) abandonOpenWrites(ctx context.Context, request store.Request) error {
	writes, err := t.AbandonOpenWrites(ctx, runningPlan(request))
	if err != nil {
		return fmt.Errorf("closing a dead worker's writes: %w", err)
	}
	for _, write := range writes {
		if err := t.auditWrite(ctx, "resource.write", request, write, audit.Details{"error": "the worker stopped before it recorded an answer"}); err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) closeWrite(ctx context.Context, write store.Write) error {
	if err := t.CloseWrite(ctx, write.ID, write.Outcome); err != nil {
		return fmt.Errorf("recording the outcome of %s: %w", write.Operation, err)
	}
	return nil
}

func (t *txn) auditWrite(ctx context.Context, eventType string, request store.Request, write store.Write, details audit.Details) error {
	details["resource"], details["operation"], details["target"], details["outcome"] = string(write.Key), write.Operation, write.Target, string(write.Outcome)
	return t.audit(ctx, eventType, requestSubject(request), details)
}

func (s *step) justMadeAny(wanted []plan.Write) bool {
	return slices.ContainsFunc(s.writes, func(made store.Write) bool {
		return made.Outcome == store.WriteSucceeded && time.Since(*made.FinishedAt) < settlingTime &&
			slices.ContainsFunc(wanted, func(w plan.Write) bool { return isSameWrite(made, w.Operation, w.Target) })
	})
}

func (s *step) hasUnknownWrite() bool {
	return slices.ContainsFunc(s.writes, func(write store.Write) bool { return write.Outcome == store.WriteUnknown })
}

func isSameWrite(write store.Write, operation, target string) bool {
	return write.Operation == operation && write.Target == target
}
