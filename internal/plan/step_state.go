package plan

import "time"

// StepState is how far a step of an approved plan has come. It is stored.
type StepState struct {
	Key    Key
	Status StepStatus
	// Detail says what it waits for, why it has failed, or what it has found.
	Detail string
	// Begun is set before its first write is sent.
	Begun    bool
	Attempts int32
	// WaitingSince and Deadline are those of its present wait.
	WaitingSince, Deadline *time.Time
	Progress               Progress
}

// IsDisrupting tells an unfinished step that disturbs workloads for as long as it lasts.
func (s StepState) IsDisrupting() bool { return s.Progress.Disruptive && s.Status != StepDone }

// StepStatus says where a step is in its run.
type StepStatus string

// The statuses of a step.
const (
	StepPending StepStatus = "pending"
	StepRunning StepStatus = "running"
	StepWaiting StepStatus = "waiting"
	StepDone    StepStatus = "done"
	StepFailed  StepStatus = "failed"
)

// WriteOutcome is what came of a write.
type WriteOutcome string

// The outcomes of a write that is no longer open.
const (
	WriteSucceeded WriteOutcome = "succeeded"
	WriteRefused   WriteOutcome = "refused"
	// WriteUnknown got no answer. It becomes WriteLanded once its effect is seen, or WriteRepeated once it is made again.
	WriteUnknown  WriteOutcome = "unknown"
	WriteLanded   WriteOutcome = "landed"
	WriteRepeated WriteOutcome = "repeated"
)
