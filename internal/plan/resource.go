// Package plan holds the contract that every resource keeps, and turns observations of resources into a plan.
// It does no I/O of its own.
package plan

import (
	"context"
	"slices"
	"strings"
)

// Key identifies a resource within a cluster's account and region, as "type/name".
// The name is all that it takes to find the resource again and delete it.
type Key string

// NewKey joins a resource's type and name.
func NewKey(resourceType, name string) Key { return Key(resourceType + "/" + name) }

// Type is the type of resource, such as "iam.role".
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
	// MayAdopt lets it take a resource that is no other enablement's. See Adopts.
	MayAdopt bool
}

// Wrote tells whether the enablement has set a field before.
func (c Claim) Wrote(field string) bool { return slices.Contains(c.Written, field) }
