package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// A step that holds a lock has half of its lifetime for observing, which leaves time for a write.
const lockLifetime = time.Minute

// step is one step's state during a pass.
type step struct {
	plan.StepState
	pass *pass
	// writes are those of the step whose fate is unknown, or that are too recent to be sure to show.
	writes []Write
	// wasUninterruptible is as of the observation before the present one, whose writes may only be the first of a batch.
	wasUninterruptible bool
	// knewOfStop is as of the present observation. One that did not know may have gone from the end of a batch straight to the next.
	knewOfStop bool
	// fatal is set once a write has failed for good, while the step puts back what it should not leave.
	fatal *cloud.Failure
}

// converge observes, writes and observes again until the resource is as wanted, or must be waited for.
// It returns how long to wait, or 0 if the step is done.
func (s *step) converge(ctx context.Context, task plan.Task) (delay time.Duration, err error) {
	if task.Lock == "" {
		return s.convergeLocked(ctx, task)
	}
	if taken, err := s.pass.Journal.TryLock(ctx, task.Lock, lockLifetime); err != nil {
		return 0, err
	} else if !taken {
		return s.wait(cloud.Failure{Message: "another cluster's run is changing it"}, DefaultTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, lockLifetime/2)
	defer cancel()
	delay, err = s.convergeLocked(ctx, task)
	// A write that may still land keeps the lock until it runs out.
	if !slices.ContainsFunc(s.writes, func(write Write) bool { return write.Outcome == plan.WriteUnknown }) {
		s.pass.Journal.Unlock(task.Lock)
	}
	return delay, err
}

func (s *step) convergeLocked(ctx context.Context, task plan.Task) (time.Duration, error) {
	for first := true; ; first = false {
		s.knewOfStop = s.pass.Stopping()
		decision, err := task.Decide(cloud.WithReadCache(ctx))
		if err != nil {
			return s.retryOrFail(ctx, resource.Explain(err), 0)
		}
		if err := s.pass.Plan.Covers(decision, s.Begun); err != nil {
			return 0, err
		}
		// Once it has its ownership tags it looks like any other, and this pass has the records from before.
		if s.pass.Plan.Step(s.Key).Ownership == plan.Adopted && decision.Record.Ownership == plan.Created {
			decision.Record.Ownership = plan.Adopted
		}
		s.takeProgress(decision)
		switch halt := decision.Wait.Halt; {
		case s.fatal != nil && (len(decision.Writes) == 0 || s.justMadeAny(decision.Writes)):
			return 0, s.fail(s.fatal.Describe())
		case decision.Converged():
			return 0, s.pass.Journal.Record(s.finish(decision))
		case decision.Failure.Reason != "" && int(s.Attempts) > decision.Failure.Retries:
			return 0, s.fail(english.Sentence(decision.Failure.Reason))
		case len(decision.Writes) == 0 && halt == "":
			// The resource's present state may have a shorter timeout than an earlier one.
			s.Deadline = nil
			return s.wait(cloud.Failure{Message: decision.Wait.Reason}, cmp.Or(decision.Wait.Timeout, DefaultTimeout))
		case s.justMadeAny(decision.Writes):
			return s.wait(cloud.Failure{Message: "the write was accepted, and does not show yet", Remedy: "Check whether something undoes it."}, DefaultTimeout)
		}
		s.Attempts++
		// A step that reports its progress says itself when it should not be left.
		failure, err := s.writeAll(ctx, decision, first || decision.Progress != nil)
		switch {
		case err != nil:
			return 0, err
		case failure != nil && failure.Class == cloud.Final && s.Progress.Uninterruptible && s.fatal == nil && ctx.Err() == nil:
			s.fatal = failure
			s.pass.failing.Store(true) // The step's next observations find the run stopping.
		case failure != nil:
			return s.retryOrFail(ctx, *cmp.Or(s.fatal, failure), decision.Wait.Timeout)
		case decision.Wait.Halt == plan.Fail:
			return 0, s.fail(decision.Wait.Reason)
		case decision.Wait.Halt == plan.Pause:
			return 0, s.pause(decision.Wait.Reason)
		}
	}
}

// takeProgress keeps a decision's progress, if it has any, for the next entry.
func (s *step) takeProgress(decision plan.Decision) {
	if decision.Progress == nil {
		return
	}
	if decision.Progress.Stage != s.Progress.Stage {
		s.WaitingSince, s.Deadline = nil, nil
	}
	s.wasUninterruptible, s.Progress = s.Progress.Uninterruptible, *decision.Progress
}

// retryOrFail waits out a failure that may pass, and fails the step for one that will not.
func (s *step) retryOrFail(ctx context.Context, failure cloud.Failure, timeout time.Duration) (time.Duration, error) {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return 0, ctx.Err()
	case failure.Class == cloud.Final:
		return 0, s.fail(failure.Describe())
	}
	return s.wait(failure, max(timeout, DefaultTimeout))
}

// wait records what the step waits for, and fails it once its deadline has passed. It never brings that deadline forward,
// so a transient error late in a long wait does not end it.
func (s *step) wait(cause cloud.Failure, timeout time.Duration) (delay time.Duration, err error) {
	now := s.pass.Journal.Now()
	s.WaitingSince = cmp.Or(s.WaitingSince, &now)
	if deadline := s.WaitingSince.Add(timeout); s.Deadline == nil || deadline.After(*s.Deadline) {
		s.Deadline = &deadline
	}
	waited := now.Sub(*s.WaitingSince)
	if now.After(*s.Deadline) {
		return 0, s.fail(fmt.Sprintf("after %s, %s", waited.Round(time.Second), cause.Describe()))
	}
	if err := s.pass.Journal.Record(s.setStatus(plan.StepWaiting, cause.Message)); err != nil {
		return 0, err
	}
	return Backoff(waited), nil
}

// fail returns a *HaltError once the failure is on record.
func (s *step) fail(detail string) error {
	if err := s.pass.Journal.Record(s.setStatus(plan.StepFailed, detail)); err != nil {
		return err
	}
	return &HaltError{plan.Fail, fmt.Sprintf("The %s %s failed: %s", s.pass.Plan.Step(s.Key).Purpose, s.Key.Name(), detail)}
}

// pause returns a *HaltError once the reason is on record.
func (s *step) pause(reason string) error {
	if err := s.pass.Journal.Record(s.setStatus(plan.StepWaiting, reason)); err != nil {
		return err
	}
	return &HaltError{plan.Pause, "It paused itself: " + reason}
}

// finish marks the step done, and returns the entry that says so.
func (s *step) finish(decision plan.Decision) Entry {
	landed := s.takeLanded(decision)
	s.takeProgress(decision)
	entry := s.setStatus(plan.StepDone, s.Progress.Result)
	entry.Landed, entry.Decision, entry.Unwritten = landed, &decision, !s.pass.Plan.Step(s.Key).Writes() || !s.Begun
	return entry
}

// setStatus returns the entry that records the change.
func (s *step) setStatus(status plan.StepStatus, detail string) Entry {
	s.Status, s.Detail = status, detail
	return Entry{Step: new(s.StepState)}
}
