package plan

import (
	"fmt"
	"slices"
)

// Task is one resource to write, keep or remove.
type Task struct {
	// DesiredResource has no Resource where the task is a removal.
	DesiredResource
	Key       Key
	Remove    bool
	DependsOn []Key
	inventory *Inventory
	guard     DeletionGuard
	keepRule  KeepRule
	// deletion is set where the kind has placed the removal itself.
	deletion *Deletion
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

// NewGraph orders the desired resources, and adds the removal of whatever is on record and no longer wanted.
func NewGraph(desired DesiredState, inventory Inventory) (Graph, error) {
	if desired.Incomplete {
		return Graph{DesiredState: desired, owner: inventory.Owner}, nil
	}
	var tasks []Task
	for _, resource := range desired.Resources {
		key := resource.Resource.Key()
		if slices.Contains(keysOf(tasks), key) {
			return Graph{}, fmt.Errorf("%s is wanted twice", key)
		}
		dependsOn := predecessors(resource, desired.Resources, &inventory)
		tasks = append(tasks, Task{DesiredResource: resource, Key: key, DependsOn: dependsOn, inventory: &inventory, guard: desired.DeletionGuard})
	}
	for _, deletion := range desired.Deletions {
		tasks = append(tasks, Task{
			DesiredResource: DesiredResource{Purpose: deletion.Purpose, Sharing: Exclusive, Adopt: true},
			Key:             deletion.Key, Remove: true, DependsOn: deletion.After, inventory: &inventory, deletion: &deletion,
		})
	}
	if !desired.Partial {
		tasks = withRemovals(tasks, desired, &inventory)
	}
	ordered, err := inDependencyOrder(tasks)
	return Graph{DesiredState: desired, Tasks: ordered, owner: inventory.Owner}, err
}

// withRemovals adds a task for each record that has none.
// Nothing is deleted until everything that replaces it works, and everything that needed it is gone.
func withRemovals(tasks []Task, desired DesiredState, inventory *Inventory) []Task {
	wanted := keysOf(tasks)
	unwanted := slices.DeleteFunc(slices.Clone(inventory.Records), func(record Record) bool { return slices.Contains(wanted, record.Key) })
	for _, record := range unwanted {
		later := dependents(record.Key, tasks)
		dependsOn := slices.DeleteFunc(slices.Clone(wanted), func(key Key) bool { return later[key] })
		for _, other := range unwanted {
			if slices.Contains(other.Needs, record.Key) {
				dependsOn = append(dependsOn, other.Key)
			}
		}
		tasks = append(tasks, Task{
			DesiredResource: DesiredResource{Purpose: record.Purpose, Sharing: record.Sharing, Needs: record.Needs, Lock: record.Lock},
			Key:             record.Key, Remove: true, DependsOn: dependsOn, inventory: inventory, guard: desired.DeletionGuard, keepRule: desired.KeepRule,
		})
	}
	return tasks
}

func keysOf(tasks []Task) (keys []Key) {
	for _, task := range tasks {
		keys = append(keys, task.Key)
	}
	return keys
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

// predecessors are what a resource needs or comes after. Another's After overrides its Needs.
func predecessors(resource DesiredResource, resources []DesiredResource, inventory *Inventory) []Key {
	needs := slices.Clone(resource.Needs)
	for _, other := range resources {
		if slices.Contains(other.After, resource.Resource.Key()) {
			needs = slices.DeleteFunc(needs, func(key Key) bool { return key == other.Resource.Key() })
		}
	}
	for _, key := range resource.After {
		// A resource that was to be deleted first may be gone by now.
		_, recorded := inventory.record(key)
		if recorded || slices.ContainsFunc(resources, func(other DesiredResource) bool { return other.Resource.Key() == key }) {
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
