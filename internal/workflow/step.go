package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// A step that holds a lock has half of its lifetime for looking, which leaves time for a write.
const lockLifetime = time.Minute

// step is one step's progress during a pass.
type step struct {
	store.Step
	run *run
	// wasMidWay is as of the look before the present one, whose writes may only be the first of a batch.
	wasMidWay bool
	// knewOfStop is as of the present look. One that did not know may have gone from the end of a batch straight to the next.
	knewOfStop bool
	// sawCluster is set once a look of this pass has found the cluster to be the registered one.
	sawCluster bool
	// refusal is set once a write has failed for good, while the step puts back what it should not leave.
	refusal *cloud.Failure
	// writes are those of the step whose fate is unknown, or that are too recent to be sure to show.
	writes []store.Write
}

// stepFailure ends a run.
type stepFailure struct {
	planned plan.Step
	detail  string
}

func (f *stepFailure) Error() string {
	return fmt.Sprintf("The %s %s failed: %s", f.planned.Purpose, f.planned.ID.Name(), f.detail)
}

// stepPause is why a step has paused its run.
type stepPause string

func (p stepPause) Error() string { return "It paused itself: " + string(p) }

// converge looks, writes and looks again until the resource is as wanted, or must be waited for.
// It returns how long to wait, or 0 if the step is done.
func (s *step) converge(ctx context.Context, task plan.Task) (wait time.Duration, err error) {
	if task.Lock == "" {
		return s.convergeLocked(ctx, task)
	}
	queries, requestID := s.run.service.queries, s.run.request.ID
	taken, err := queries.TakeLock(ctx, task.Lock, requestID, lockLifetime)
	if err != nil {
		return 0, fmt.Errorf("taking the lock %s: %w", task.Lock, err)
	}
	if taken == 0 {
		return s.wait(cloud.Failure{Message: "another cluster's run is changing it"}, runTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, lockLifetime/2)
	defer cancel()
	wait, err = s.convergeLocked(ctx, task)
	// A write that may still land keeps the lock until it runs out, as does a failure to release it.
	if !s.hasUnknownWrite() {
		_ = queries.ReleaseLock(s.run.ctx, task.Lock, requestID)
	}
	return wait, err
}

func (s *step) convergeLocked(ctx context.Context, task plan.Task) (time.Duration, error) {
	for betweenSteps := true; ; betweenSteps = false {
		s.knewOfStop = s.run.Stopping()
		decision, err := task.Decide(cloud.WithReadCache(ctx))
		if err != nil {
			return s.setBack(ctx, explain(err), 0)
		}
		if err := s.run.approved.Covers(decision, s.Begun); err != nil {
			return 0, err
		}
		// Once it has its marks it looks like any other, and this pass has the records from before.
		if s.run.approved.Step(s.Key).Ownership == plan.Adopted && decision.Record.Ownership == plan.Created {
			decision.Record.Ownership = plan.Adopted
		}
		if decision.Progress != nil {
			s.advance(*decision.Progress)
			betweenSteps = true // Such a step says itself when it should not be left.
		}
		switch {
		case s.refusal != nil && (len(decision.Writes) == 0 || s.justMadeAny(decision.Writes)):
			return 0, s.fail(describeFailure(*s.refusal))
		case decision.Converged():
			return 0, s.run.commit(func(t *txn, _ *store.Request) error { return s.finish(t, decision) })
		case decision.Failure.Reason != "" && int(s.Attempts) > decision.Failure.Retries:
			return 0, s.fail(sentence(decision.Failure.Reason) + " Fix that.")
		case len(decision.Writes) == 0 && decision.Wait.Halt == "":
			return s.waitFor(decision)
		case s.justMadeAny(decision.Writes):
			return s.wait(cloud.Failure{Message: "the write was accepted, and does not show yet", Remedy: "Check whether something undoes it."}, runTimeout)
		}
		s.Attempts++
		failure, err := s.writeAll(ctx, decision, betweenSteps)
		switch {
		case err != nil:
			return 0, err
		case failure != nil && failure.Class == cloud.Final && s.Progress.Uninterruptible && s.refusal == nil && ctx.Err() == nil:
			s.refusal = failure
			s.run.failing.Store(true) // The step's next looks find the run stopping.
			continue
		case failure != nil:
			return s.setBack(ctx, *cmp.Or(s.refusal, failure), decision.Wait.Timeout)
		}
		if decision.Wait.Halt != "" {
			return 0, s.halt(decision)
		}
	}
}

// writeAll stops at the first write that fails, unless that is independent and may pass later. It returns the last failure.
func (s *step) writeAll(ctx context.Context, decision plan.Decision, betweenSteps bool) (last *cloud.Failure, _ error) {
	for i, write := range decision.Writes {
		if failure, err := s.checkCluster(ctx); failure != nil || err != nil {
			return failure, err
		}
		failure, err := s.write(ctx, decision, write, betweenSteps && i == 0)
		if err != nil || failure != nil && (!write.Independent || !failure.Refused || failure.Class == cloud.Final) {
			return failure, err
		}
		last = cmp.Or(failure, last)
	}
	return last, nil
}

// checkCluster keeps a write from landing in a later cluster of the same name. EKS finds a cluster by its name in every call.
// A connection to Kubernetes stays with the cluster that it was made to, so one look after it was made will do.
func (s *step) checkCluster(ctx context.Context) (*cloud.Failure, error) {
	site := s.run.site
	if site.presence != present || !resource.GoesByClusterName(s.Key) || s.sawCluster && resource.IsInKubernetes(s.Key) {
		return nil, nil
	}
	_, found, err := findCluster(ctx, site.brief.AWS.Clients, site.cluster)
	if err != nil {
		return new(explain(err)), nil
	} else if found != present {
		return nil, &plan.StaleError{Reason: "the cluster has been " + string(found)}
	}
	s.sawCluster = true
	return nil, nil
}

// advance takes a look's progress, which the next commit stores.
func (s *step) advance(progress plan.Progress) {
	if progress.Stage != s.Progress.Stage {
		s.WaitingSince, s.Deadline = nil, nil
	}
	s.wasMidWay, s.Progress = s.Progress.Uninterruptible, progress
}

func (s *step) halt(decision plan.Decision) error {
	if decision.Wait.Halt == plan.Fail {
		return s.fail(decision.Wait.Reason)
	}
	if err := s.run.commit(func(t *txn, _ *store.Request) error { return s.save(t, store.StepWaiting, decision.Wait.Reason) }); err != nil {
		return err
	}
	return stepPause(decision.Wait.Reason)
}

// setBack waits out a failure that may pass, and fails the step for one that will not.
func (s *step) setBack(ctx context.Context, failure cloud.Failure, timeout time.Duration) (time.Duration, error) {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return 0, ctx.Err()
	case failure.Class == cloud.Final:
		return 0, s.fail(describeFailure(failure))
	}
	return s.wait(failure, max(timeout, runTimeout))
}

// waitFor gives a resource the time that it asks for in its present state, which may be less than in an earlier one.
func (s *step) waitFor(decision plan.Decision) (time.Duration, error) {
	s.Deadline = nil
	return s.wait(cloud.Failure{Message: decision.Wait.Reason}, cmp.Or(decision.Wait.Timeout, runTimeout))
}

// wait records what the step waits for, and fails it once its deadline has passed. It never brings that deadline forward,
// so a passing error late in a long wait does not end it.
func (s *step) wait(cause cloud.Failure, timeout time.Duration) (delay time.Duration, err error) {
	var waited time.Duration
	var overdue bool
	if err := s.run.commit(func(t *txn, _ *store.Request) error {
		s.WaitingSince = cmp.Or(s.WaitingSince, new(t.now))
		if deadline := s.WaitingSince.Add(timeout); s.Deadline == nil || deadline.After(*s.Deadline) {
			s.Deadline = &deadline
		}
		waited, overdue = t.now.Sub(*s.WaitingSince), t.now.After(*s.Deadline)
		return s.save(t, store.StepWaiting, cause.Message)
	}); err != nil {
		return 0, err
	}
	if overdue {
		return 0, s.fail(fmt.Sprintf("after %s, %s %s", waited.Round(time.Second), sentence(cause.Message), cmp.Or(cause.Remedy, "Fix that.")))
	}
	return backoff(waited), nil
}

// fail returns a *stepFailure once it is on record.
func (s *step) fail(detail string) error {
	if err := s.run.commit(func(t *txn, _ *store.Request) error { return s.save(t, store.StepFailed, detail) }); err != nil {
		return err
	}
	return &stepFailure{s.run.approved.Step(s.Key), detail}
}

func (s *step) finish(t *txn, decision plan.Decision) error {
	ctx, request := s.run.ctx, s.run.request
	if err := s.settleUnknownWrites(t, decision); err != nil {
		return err
	}
	if err := t.remember(ctx, request.EnablementID, decision); err != nil {
		return err
	}
	if err := t.MarkEnablementPartial(ctx, request.RequesterTeam, request.EnablementID); err != nil {
		return fmt.Errorf("marking the enablement: %w", err)
	}
	// A change of ownership makes no write, so it needs an event of its own.
	if planned := s.run.approved.Step(s.Key); !planned.Writes() || !s.Begun {
		details := audit.Details{"resource": string(s.Key), "action": string(decision.Step.Action), "note": decision.Step.Note}
		if err := t.audit(ctx, "resource.recorded", requestSubject(request), details); err != nil {
			return err
		}
	}
	if decision.Progress != nil {
		s.advance(*decision.Progress)
	}
	s.run.progressed.Store(true)
	return s.save(t, store.StepDone, s.Progress.Result)
}

func (s *step) save(t *txn, status store.StepStatus, detail string) error {
	s.Status, s.Detail = status, audit.Storable(detail)
	if err := t.SaveStep(s.run.ctx, store.SaveStepParams(s.Step)); err != nil {
		return fmt.Errorf("saving the step %s: %w", s.Key, err)
	}
	return nil
}
