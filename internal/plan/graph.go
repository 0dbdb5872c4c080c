package plan

import (
	"context"
	"fmt"
	"slices"
)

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
	// Purpose says in a few words what the resource is for. It is stored, and a Guard may branch on it.
	Purpose string
	Sharing Sharing
	// Needs are written before the node, and deleted after it.
	Needs []Key
	// After are written before the node even if they need it or, if they are no longer wanted, are deleted before it.
	After []Key
	// Lock, if set, is held while the node is written. It is for resources that span clusters.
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

// Record is what an enablement remembers of a resource.
type Record struct {
	Key       Key
	Purpose   string
	Ownership Ownership
	Sharing   Sharing
	Needs     []Key
	Lock      string
	Written   []string
}

// DeletionGuard finds the reasons against deleting a resource, also to replace it. It runs in planning, and again just before the deletion.
type DeletionGuard func(ctx context.Context, record Record) ([]Finding, error)

// KeepRule says why a resource that is no longer wanted stays all the same, if it does. It completes "it stays, since".
// It is asked before the resource is looked at, in planning and again in the run.
type KeepRule func(ctx context.Context, record Record) (why string, err error)

// Pins are choices that a spec leaves open, such as the newest version of a chart, by name.
type Pins map[string]string

// DesiredState is what a kind wants for one enablement.
type DesiredState struct {
	Resources []DesiredResource
	Deletions []Deletion
	// Partial leaves alone what is on record and not among those.
	Partial  bool
	Rollback *Rollback
	Findings []Finding
	// PlanChecks, if set, finds warnings on which nothing depends. Planning runs it beside the survey, and a run leaves it out.
	PlanChecks    func(context.Context) ([]Finding, error)
	DeletionGuard DeletionGuard
	KeepRule      KeepRule
	// Pins go into the plan, so that its run makes the same choices.
	Pins Pins
	// Incomplete is set where a blocker stopped the design, so that missing nodes do not mean removals.
	Incomplete bool
	// Outputs builds the kind's outputs, for JSON, from the values of its resources.
	Outputs func(values map[Key]Fields) any
}

// Task is one resource to write, keep or remove.
type Task struct {
	// Node has no Resource where the task is a removal.
	DesiredResource
	Key       Key
	Remove    bool
	DependsOn []Key
	inventory *Inventory
	guard     DeletionGuard
	keepRule  KeepRule
	// retired and replaced are a Retirement's.
	retired  Removable
	replaced bool
}

// Graph is all the work of one request.
type Graph struct {
	DesiredState
	// Tasks are in an order that has each after those it depends on.
	Tasks []Task
	owner Owner
}

// DependsOnAny tells whether a task depends on any of some others, directly or through tasks between them.
func (g Graph) DependsOnAny(task Task, others map[Key]bool) bool {
	reaches := map[Key]bool{}
	for _, earlier := range g.Tasks {
		reaches[earlier.Key] = slices.ContainsFunc(earlier.DependsOn, func(key Key) bool { return others[key] || reaches[key] })
		if earlier.Key == task.Key {
			break
		}
	}
	return reaches[task.Key]
}

// Inventory is what is on record when a graph is made.
type Inventory struct {
	Owner   Owner
	Records []Record
	// UsedByOthers are the resources that other enablements have on record.
	UsedByOthers []Key
	// HeldByOthers names the enablement that owns a resource by the records, which count even where its tags are gone.
	HeldByOthers map[Key]string
	// Adopt takes over the exclusive resources that are there and are nobody's.
	Adopt bool
	// Guest says that the team has only a grant on the cluster. It takes nothing over, and is not told whose something is.
	Guest bool
	// Release takes the marks off all that is on record, and deletes nothing.
	Release bool
	// WentWithCluster, if set, tells which resources cannot be looked for, since their cluster is gone.
	WentWithCluster func(Key) bool
	// Locate finds a resource that is no longer wanted.
	Locate func(Key) (Removable, error)
	// LocateTagged finds a resource that is to be released. It gives nil for a type that carries no marks.
	LocateTagged func(Key) Tagged
}

func (i *Inventory) record(key Key) (Record, bool) {
	for _, record := range i.Records {
		if record.Key == key {
			return record, true
		}
	}
	return Record{}, false
}

// NewGraph orders the wanted nodes, and adds the removal of whatever is recorded and no longer wanted.
func NewGraph(desired DesiredState, inventory Inventory) (Graph, error) {
	if desired.Incomplete {
		return Graph{DesiredState: desired, owner: inventory.Owner}, nil
	}
	var tasks []Task
	var wanted []Key
	for _, node := range desired.Resources {
		key := node.Resource.Key()
		if slices.Contains(wanted, key) {
			return Graph{}, fmt.Errorf("%s is wanted twice", key)
		}
		wanted = append(wanted, key)
		tasks = append(tasks, Task{DesiredResource: node, Key: key, DependsOn: predecessors(node, desired.Resources, &inventory), inventory: &inventory, guard: desired.DeletionGuard})
	}

	for _, retired := range desired.Deletions {
		wanted = append(wanted, retired.Key)
		node := DesiredResource{Purpose: retired.Purpose, Sharing: Exclusive, Adopt: true}
		tasks = append(tasks, Task{
			DesiredResource: node, Key: retired.Key, Remove: true, DependsOn: retired.After, inventory: &inventory, retired: retired.Resource, replaced: retired.Replaced,
		})
	}

	unwanted := slices.DeleteFunc(slices.Clone(inventory.Records), func(r Record) bool { return desired.Partial || slices.Contains(wanted, r.Key) })
	for _, record := range unwanted {
		// Nothing is deleted until everything that replaces it works, and everything that needed it is gone.
		later := dependents(record.Key, tasks)
		dependsOn := slices.DeleteFunc(slices.Clone(wanted), func(key Key) bool { return later[key] })
		for _, other := range unwanted {
			if slices.Contains(other.Needs, record.Key) {
				dependsOn = append(dependsOn, other.Key)
			}
		}
		node := DesiredResource{Purpose: record.Purpose, Sharing: record.Sharing, Needs: record.Needs, Lock: record.Lock}
		tasks = append(tasks, Task{
			DesiredResource: node, Key: record.Key, Remove: true, DependsOn: dependsOn, inventory: &inventory, guard: desired.DeletionGuard, keepRule: desired.KeepRule,
		})
	}

	ordered, err := inDependencyOrder(tasks)
	return Graph{DesiredState: desired, Tasks: ordered, owner: inventory.Owner}, err
}

// dependents finds the tasks that depend on a key, directly or not.
func dependents(key Key, tasks []Task) map[Key]bool {
	found := map[Key]bool{}
	for queue := []Key{key}; len(queue) > 0; queue = queue[1:] {
		for _, task := range tasks {
			if !found[task.Key] && slices.Contains(task.DependsOn, queue[0]) {
				found[task.Key], queue = true, append(queue, task.Key)
			}
		}
	}
	return found
}

func predecessors(node DesiredResource, nodes []DesiredResource, inventory *Inventory) []Key {
	needs := slices.Clone(node.Needs)
	for _, other := range nodes {
		if slices.Contains(other.After, node.Resource.Key()) {
			needs = slices.DeleteFunc(needs, func(key Key) bool { return key == other.Resource.Key() })
		}
	}
	for _, key := range node.After {
		// One that was to be deleted first may be by now.
		if _, recorded := inventory.record(key); recorded || slices.ContainsFunc(nodes, func(other DesiredResource) bool { return other.Resource.Key() == key }) {
			needs = append(needs, key)
		}
	}
	return needs
}

// inDependencyOrder keeps the given order wherever the dependencies allow it.
func inDependencyOrder(tasks []Task) ([]Task, error) {
	var ordered []Task
	placed := map[Key]bool{}
	for len(tasks) > 0 {
		next := slices.IndexFunc(tasks, func(task Task) bool {
			return !slices.ContainsFunc(task.DependsOn, func(key Key) bool { return !placed[key] })
		})
		if next < 0 {
			return nil, fmt.Errorf("%s depends on itself or on something that is not in the plan", tasks[0].Key)
		}
		ordered = append(ordered, tasks[next])
		placed[tasks[next].Key] = true
		tasks = slices.Delete(tasks, next, next+1)
	}
	return ordered, nil
}
