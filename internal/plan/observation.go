package plan

import (
	"context"
	"time"
)

// Observation is a resource as it is, as it is wanted, and the writes in between. The resource need not check who owns it:
// Decide drops the writes to anything that is someone else's.
type Observation struct {
	Exists bool
	Owner  Owner
	// Have and Want are what an approver sees. Every write must show as a difference between them.
	Have, Want Fields
	// Writes lead from Have to Want, in order.
	Writes []Write
	// Note explains the step, such as why it is a replacement.
	Note     string
	Findings []Finding
	// Values are what AWS has assigned, for the outputs.
	Values Fields

	Replace Replacement
	// Keep turns a removal down, for a resource with users that Fitout did not give it. It completes "it stays, since".
	Keep    string
	Wait    Wait
	Failure Failure
	Foreign Foreign
	Access  AccessChange
	// Progress, if set, replaces the step's.
	Progress *Progress
}

// Replacement says whether the writes delete the resource and make it again.
type Replacement int

const (
	// InPlace is no replacement.
	InPlace Replacement = iota
	// ReplaceWorking needs the same guards as a deletion.
	ReplaceWorking
	// ReplaceBroken is for a resource that does not work, so that nothing can be relying on it.
	ReplaceBroken
)

// Wait says that a resource is not ready yet. It has no Reason where the resource is.
type Wait struct {
	Reason string
	// Timeout replaces the executor's own limit, also for writes that fail for the time being.
	Timeout time.Duration
	// Foreseen says that the wait is only for an earlier step, and that Have and Want are as they will be after it.
	Foreseen bool
	// Halt stops the run after the writes, in place of waiting. What would stop it again belongs in the memo.
	Halt Halt
}

// Halt is how a resource stops a run that needs a person's attention.
type Halt string

// The ways to halt.
const (
	Pause Halt = "pause"
	Fail  Halt = "fail"
)

// Failure says that writes which were accepted have not worked. It has no Reason where they have.
type Failure struct {
	Reason string
	// Retries is how many more times than the first they are made, before the step fails.
	Retries int
}

// Foreign is what to say if the resource turns out to be someone else's.
type Foreign struct {
	// Unfit says why a shared resource will not do as it is.
	Unfit string
	// Blocker, if set, replaces the general one for an exclusive resource whose name is taken.
	Blocker *Finding
}

// AccessChange is how a resource changes the access of roles. It is worked out on demand, since that costs more reads,
// which only a plan that changes something needs.
type AccessChange struct {
	Read func(ctx context.Context) ([]RoleAccess, error)
	// Check, if set, warns of access that would not take effect. It is called after Read.
	Check func(ctx context.Context) ([]Finding, error)
}

// Write is one call that changes the world.
type Write struct {
	// Operation is the action as IAM names it, such as "iam:AttachRolePolicy".
	Operation string
	// Target tells the write from a resource's others of the same operation.
	Target string
	// Independent lets the writes after it go ahead if it is refused for the time being.
	Independent bool
	// Disrupts marks a write that begins a disruption late in its step. It keeps to the change windows, as a step's first does.
	Disrupts bool
	// IDName is what the history calls the id that Do returns.
	IDName string
	// Do makes the call once, with no retry, and returns the id that the service gave it, also when it fails.
	Do func(ctx context.Context) (requestID string, err error)
}
