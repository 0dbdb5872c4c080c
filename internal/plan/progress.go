package plan

import "encoding/json"

// Progress is what a step of many writes keeps from one observation to the next. It is stored as JSON, before the observation's writes.
type Progress struct {
	// Stage names what the step is at. Its timeout starts again with each. A run that stops forgets it.
	Stage string `json:"stage,omitempty"`
	// Uninterruptible puts off a pause or a cancellation.
	Uninterruptible bool `json:"mid_way,omitempty"`
	// Leftovers says what stays changed if the run stops now, in whole sentences.
	Leftovers string `json:"leaves,omitempty"`
	// Result says what a step that is done has found, in whole sentences. It stays as the step's detail, and goes into the request's.
	Result string `json:"result,omitempty"`
	// Disruptive says that the step disturbs workloads for as long as it lasts, so each of its writes keeps to the change windows.
	Disruptive bool `json:"disruptive,omitempty"`
	// Report is for pages and the API, in a form that the resource's package defines.
	Report json.RawMessage `json:"report,omitempty"`
	// Memo is the resource's own.
	Memo json.RawMessage `json:"memo,omitempty"`
}

// Run is what a kind and its resources may know of the run that they are part of.
type Run interface {
	// InProgress is false in planning and in a drift check.
	InProgress() bool
	// AfterWait tells that the run has checked its whole plan, and only goes on after a wait.
	AfterWait() bool
	// Stopping tells that a person has asked it to pause or cancel, or that a write has failed for good in an Uninterruptible step.
	Stopping() bool
	// Aborting tells that it is rolling back.
	Aborting() bool
	// Begun tells whether a step has sent a write.
	Begun(Key) bool
	Progress(Key) Progress
}

// NoRun is the Run of a plan or a drift check.
type NoRun struct{}

// InProgress implements Run.
func (NoRun) InProgress() bool { return false }

// AfterWait implements Run.
func (NoRun) AfterWait() bool { return false }

// Stopping implements Run.
func (NoRun) Stopping() bool { return false }

// Aborting implements Run.
func (NoRun) Aborting() bool { return false }

// Begun implements Run.
func (NoRun) Begun(Key) bool { return false }

// Progress implements Run.
func (NoRun) Progress(Key) Progress { return Progress{} }

// ReadMemo reads a step's memo. It is the zero Memo before the step's first observation.
func ReadMemo[Memo any](run Run, key Key) Memo {
	var memo Memo
	_ = json.Unmarshal(run.Progress(key).Memo, &memo) // Only WithMemo writes it.
	return memo
}

// WithMemo adds a memo.
func (p Progress) WithMemo(memo any) *Progress {
	p.Memo, _ = json.Marshal(memo) // Plain data always encodes.
	return &p
}
