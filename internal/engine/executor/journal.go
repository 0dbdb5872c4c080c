package executor

import (
	"context"
	"time"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Journal makes a run's progress durable, so that a run which is stopped anywhere can go on. Steps call it concurrently.
// Once another worker has taken the run over, only RecordAnswer still succeeds.
type Journal interface {
	// Record commits entries together.
	Record(entries ...Entry) error
	// RecordIntent commits an entry with the intent to make a write, and returns the write's id.
	// It commits nothing, and returns ErrStopRequested, if the run has to stop first.
	RecordIntent(entry Entry, intent Intent) (id int64, err error)
	// RecordAnswer commits what came of a write.
	RecordAnswer(answer Answer) error
	// StopRequested tells whether, as of the last commit, the run was to pause, cancel, abort or wait for its window.
	StopRequested() bool
	// Now is the time on the clock that all workers share.
	Now() time.Time
	// TryLock takes a lock that spans clusters, until Unlock or the end of its lifetime.
	TryLock(ctx context.Context, name string, lifetime time.Duration) (taken bool, err error)
	Unlock(name string)
}

// Entry is news of one step. Any part may be missing.
type Entry struct {
	// Landed are writes that got no answer, and that an observation now shows.
	Landed []Write
	// Decision has what the enablement holds from now on.
	Decision *plan.Decision
	// Unwritten says that the decision took no write, as a change of ownership does, and so needs an audit event of its own.
	Unwritten bool
	Step      *plan.StepState
}

// Intent is a write that is about to be sent.
type Intent struct {
	Write Write
	// MayStop says that the run can be left before this write.
	MayStop bool
	// FinishesBatch has it go ahead all the same, unless the run is to abort.
	FinishesBatch bool
	// Disruptive has a closed change window stop the run too.
	Disruptive bool
}

// Answer is what came of a write.
type Answer struct {
	Write Write
	// CallID is the id that the service gave the call, and CallIDName what the history calls that.
	CallID, CallIDName string
	// Error is empty for a write that has succeeded.
	Error string
	// Repeated are earlier tries of the same write, which got no answer.
	Repeated []Write
}

// Write is one call that changes the world, as the journal has it.
type Write struct {
	ID                int64
	Key               plan.Key
	Operation, Target string
	Outcome           plan.WriteOutcome
	FinishedAt        time.Time
}

func (w Write) is(call plan.Write) bool {
	return w.Operation == call.Operation && w.Target == call.Target
}
