// Package plan holds the contract that every resource keeps, and turns observations of resources into a plan.
// It does no I/O of its own.
package plan

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Key identifies a resource within a cluster's account and region, as "type/name".
// The name is all that it takes to find the resource again and delete it.
type Key string

// NewKey joins a resource's type and name.
func NewKey(resourceType, name string) Key { return Key(resourceType + "/" + name) }

// Type is the sort of resource, such as "iam.role".
func (k Key) Type() string {
	resourceType, _, _ := strings.Cut(string(k), "/")
	return resourceType
}

// Name tells the resource from others of its type.
func (k Key) Name() string {
	_, name, _ := strings.Cut(string(k), "/")
	return name
}

// Resource is one thing in the world, with the form in which it is wanted.
// Observing changes nothing and never waits. Planning, applying, verifying and drift checks all use it.
type Resource interface {
	Key() Key
	// Observe says what it would take to give the resource its wanted form.
	Observe(ctx context.Context, claim Claim) (Observation, error)
}

// Removable is a resource that Fitout may delete.
type Removable interface {
	// ObserveRemoval says what it would take to delete the resource. It relies on nothing but the key.
	ObserveRemoval(ctx context.Context, claim Claim) (Observation, error)
}

// Claim is an enablement's hold on a resource.
type Claim struct {
	// Owner goes into the tags of the create call.
	Owner Owner
	// Written lists the fields that the enablement has set, or begun to remove. It tells a tag that is no longer wanted
	// from a tag that someone else added.
	Written []string
	// MayAdopt lets it take a resource that is no other enablement's. See Takes.
	MayAdopt bool
}

// Wrote tells whether the enablement has set a field before.
func (c Claim) Wrote(field string) bool { return slices.Contains(c.Written, field) }

// Observation is what one look at a resource found. The resource need not check who owns it:
// Decide drops the writes to anything that is someone else's.
type Observation struct {
	Exists bool
	Owner  Owner
	// Have and Want are what an approver sees. Every write must show as a difference between them.
	Have, Want Fields
	// Writes lead from Have to Want, in order.
	Writes []Write
	// Replace marks writes that delete the resource and make it again.
	Replace bool
	// Broken says that it does not work as it is, so nothing can be relying on it during a replacement.
	Broken bool
	// Note explains a replacement, or a removal that Keep turns down.
	Note string
	// Keep answers a removal: the resource has users that Fitout did not give it, and stays.
	Keep bool
	// Waiting says why the resource is not ready yet.
	Waiting string
	// Foreseen says that the wait is only for an earlier step, and that Have and Want are as they will be after it.
	Foreseen bool
	// Patience is how long that may last, in place of the engine's own limit.
	Patience time.Duration
	// Failure says why writes that were accepted have not worked. It fails the step once they have been made
	// Retries more times than the first.
	Failure string
	Retries int
	// Halt stops the run after the writes, for the reason in Waiting. What would stop it again belongs in the memo.
	Halt Halt
	// Progress, if set, replaces the step's.
	Progress *Progress
	// Unfit says why the resource will not do as it is, for when Fitout may not change it.
	Unfit string
	// Taken, if set, is the blocker to show where the resource is someone else's, in place of the general one.
	Taken    *Finding
	Findings []Finding
	// Values are facts that AWS assigned, for the outputs.
	Values Fields
	// Access works out how the resource changes the access of roles. It is a function since it costs more reads,
	// which only a plan that changes something needs.
	Access func(ctx context.Context) ([]RoleAccess, error)
	// CheckAccess warns of access that would not take effect. It is called after Access.
	CheckAccess func(ctx context.Context) ([]Finding, error)
}

// Write is one call that changes the world.
type Write struct {
	// Operation is the action as IAM names it, such as "iam:AttachRolePolicy".
	Operation string
	// Target tells the write from a resource's others of the same operation.
	Target string
	// Timeout replaces the engine's deadline for a write that is made of many calls.
	Timeout time.Duration
	// Independent lets the writes after it go ahead if it is refused for the time being.
	Independent bool
	// Disrupts marks a write that begins a disturbance late in its step. It keeps to the change windows, as a step's first does.
	Disrupts bool
	// IDName is what the history calls the id that Do returns.
	IDName string
	// Do makes the call once, with no retry, and returns the id that the service gave it, also when it fails.
	Do func(ctx context.Context) (requestID string, err error)
}
