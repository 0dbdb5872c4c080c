package request

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/engine/executor"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// journal implements executor.Journal on the database, under a worker's lease.
type journal struct{ *lease }

func (j journal) StopRequested() bool { return j.last.Load().stopRequested }

func (j journal) Now() time.Time {
	last := j.last.Load()
	return last.databaseTime.Add(time.Since(last.localTime))
}

func (j journal) Record(entries ...executor.Entry) error {
	return j.commit(func(tx *Tx, request *store.Request) error {
		for _, entry := range entries {
			if err := j.record(tx, *request, entry); err != nil {
				return err
			}
		}
		return nil
	})
}

func (j journal) RecordIntent(entry executor.Entry, intent executor.Intent) (id int64, err error) {
	err = j.commit(func(tx *Tx, request *store.Request) error {
		if intent.MayStop {
			if err := tx.askToQueue(j.ctx, request, intent.Disruptive); err != nil {
				return err
			}
			if request.StopIn == store.Aborting || request.StopIn != "" && !intent.FinishesBatch {
				return executor.ErrStopRequested
			}
		}
		if err := j.record(tx, *request, entry); err != nil {
			return err
		}
		write := intent.Write
		row, err := tx.OpenWrite(j.ctx, store.OpenWriteParams{PlanID: runningPlan(j.request), Key: write.Key, Operation: write.Operation, Target: write.Target})
		if err != nil {
			return fmt.Errorf("recording the intent to write: %w", err)
		}
		id = row.ID
		return nil
	})
	return id, err
}

func (j journal) record(tx *Tx, request store.Request, entry executor.Entry) error {
	ctx, step := j.ctx, entry.Step
	if len(entry.Landed) > 0 || step != nil && step.Status == plan.StepDone {
		j.progressed.Store(true)
	}
	for _, write := range entry.Landed {
		if err := tx.closeWrite(ctx, write); err != nil {
			return err
		}
		if err := tx.auditWrite(ctx, "resource.write_found", request, write, audit.Details{}); err != nil {
			return err
		}
	}
	if decision := entry.Decision; decision != nil {
		if err := tx.saveRecord(ctx, request.EnablementID, *decision); err != nil {
			return err
		}
		if err := tx.MarkEnablementPartial(ctx, request.RequesterTeam, request.EnablementID); err != nil {
			return fmt.Errorf("marking the enablement: %w", err)
		}
	}
	if entry.Unwritten {
		done := entry.Decision.Step
		details := audit.Details{"resource": string(done.ID), "action": string(done.Action), "note": done.Note}
		if err := tx.Audit(ctx, "resource.recorded", state.RequestSubject(request), details); err != nil {
			return err
		}
	}
	if step == nil {
		return nil
	}
	if err := tx.SaveStep(ctx, store.SaveStepParams{
		PlanID: runningPlan(j.request), Key: step.Key, Status: step.Status, Detail: audit.Storable(step.Detail), Begun: step.Begun, Attempts: step.Attempts,
		WaitingSince: step.WaitingSince, Deadline: step.Deadline, Progress: step.Progress,
	}); err != nil {
		return fmt.Errorf("saving the step %s: %w", step.Key, err)
	}
	return nil
}

// RecordAnswer outlasts an outage, since AWS's answer is nowhere else.
func (j journal) RecordAnswer(answer executor.Answer) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(j.ctx), leaseTime)
	defer cancel()
	write, details := answer.Write, audit.Details{answer.CallIDName: answer.CallID, "error": answer.Error}
	if write.Outcome == plan.WriteSucceeded {
		j.progressed.Store(true)
	}
	var mayBeStored bool
	return retryWhileDBDown(ctx, func() error {
		return j.edit(ctx, func(tx *Tx, request *store.Request) error {
			if mayBeStored {
				if stored, err := tx.GetWriteOutcome(ctx, write.ID); err != nil || stored == write.Outcome {
					return err
				}
			}
			mayBeStored = true
			// A worker that has lost its lease may change nothing, but its news belongs in the history.
			if request.Fence != j.request.Fence {
				details["late"] = "true"
				return tx.auditWrite(ctx, "resource.write", *request, write, details)
			}
			for _, closed := range append(slices.Clone(answer.Repeated), write) {
				if err := tx.closeWrite(ctx, closed); err != nil {
					return err
				}
			}
			return tx.auditWrite(ctx, "resource.write", *request, write, details)
		})
	})
}

func (j journal) TryLock(ctx context.Context, name string, lifetime time.Duration) (taken bool, err error) {
	err = j.service.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		rows, err := tx.TakeLock(ctx, name, j.request.ID, lifetime)
		taken = rows > 0
		return err
	})
	if err != nil {
		return false, fmt.Errorf("taking the lock %s: %w", name, err)
	}
	return taken, nil
}

func (j journal) Unlock(name string) {
	// After a failure, the lock runs out by itself.
	_ = j.service.db.Update(j.ctx, auth.System, func(tx *state.Tx) error { return tx.Unlock(j.ctx, name, j.request.ID) })
}

// abandonOpenWrites audits the writes that a dead worker may or may not have made.
func (tx *Tx) abandonOpenWrites(ctx context.Context, request store.Request) error {
	rows, err := tx.AbandonOpenWrites(ctx, runningPlan(request))
	if err != nil {
		return fmt.Errorf("closing a dead worker's writes: %w", err)
	}
	for _, row := range rows {
		if err := tx.auditWrite(ctx, "resource.write", request, writeOf(row), audit.Details{"error": "the worker stopped before it recorded an answer"}); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) closeWrite(ctx context.Context, write executor.Write) error {
	if err := tx.CloseWrite(ctx, write.ID, write.Outcome); err != nil {
		return fmt.Errorf("recording the outcome of %s: %w", write.Operation, err)
	}
	return nil
}

func (tx *Tx) auditWrite(ctx context.Context, eventType string, request store.Request, write executor.Write, details audit.Details) error {
	details["resource"], details["operation"], details["target"], details["outcome"] = string(write.Key), write.Operation, write.Target, string(write.Outcome)
	return tx.Audit(ctx, eventType, state.RequestSubject(request), details)
}

func writeOf(row store.Write) executor.Write {
	return executor.Write{ID: row.ID, Key: row.Key, Operation: row.Operation, Target: row.Target, Outcome: row.Outcome, FinishedAt: lo.FromPtr(row.FinishedAt)}
}
