package plan

import "context"

// Sharing says who else may rely on a resource.
type Sharing string

const (
	// Exclusive resources are one enablement's. Someone else's under the same name is a blocker.
	Exclusive Sharing = "exclusive"
	// Shared resources are referenced if they are there. One that Fitout made goes with its last user.
	Shared Sharing = "shared"
	// Permanent resources are made if they are missing, and never changed or deleted, since Fitout cannot
	// know everything that has come to rely on them.
	Permanent Sharing = "permanent"
	// OneShot steps do something, such as a drain or a restart, and leave nothing that the enablement holds.
	OneShot Sharing = "one_shot"
)

// DesiredResource is a resource that a kind wants.
type DesiredResource struct {
	Resource Resource
	// Purpose says in a few words what the resource is for. It is stored, and some go into derived names, so it never changes.
	Purpose string
	Sharing Sharing
	// Needs are written before the resource, and deleted after it.
	Needs []Key
	// After are written before the resource even if they need it or, if they are no longer wanted, are deleted before it.
	After []Key
	// Lock, if set, is held while the resource is written. It is for resources that span clusters.
	Lock string
	// Adopt takes the resource over if it is no enablement's, whether or not the request asks for that.
	Adopt bool
}

// Deletion is a deletion that a kind places itself. The resource may be one that no enablement owns.
type Deletion struct {
	Key      Key
	Resource Removable
	Purpose  string
	After    []Key
	// Replaced says that the plan has a successor for it.
	Replaced bool
}

// DeletionGuard finds the reasons against deleting a resource, also to replace it. It runs in planning, and again just before the deletion.
type DeletionGuard func(ctx context.Context, record Record) ([]Finding, error)

// KeepRule says why a resource that is no longer wanted stays all the same, if it does. It completes "it stays, since".
// It is asked before the resource is observed, in planning and again in the run.
type KeepRule func(ctx context.Context, record Record) (why string, err error)

// Pins are choices that a spec leaves open, such as the newest version of a chart, by name.
type Pins map[string]string

// DesiredState is what a kind wants for one enablement.
type DesiredState struct {
	Resources []DesiredResource
	Deletions []Deletion
	// Partial keeps what is on record and not among those, which would otherwise be removed.
	Partial  bool
	Rollback *Rollback
	Findings []Finding
	// PlanChecks, if set, finds warnings on which nothing depends. Planning runs it while it observes, and a run leaves it out.
	PlanChecks    func(context.Context) ([]Finding, error)
	DeletionGuard DeletionGuard
	KeepRule      KeepRule
	// Pins go into the plan, so that its run makes the same choices.
	Pins Pins
	// Incomplete is set where a blocker stopped the kind's Build, so that missing resources do not mean removals.
	Incomplete bool
	// Outputs builds the kind's outputs, for JSON, from the values of its resources.
	Outputs func(values map[Key]Fields) any
}
