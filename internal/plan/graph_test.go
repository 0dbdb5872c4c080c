package plan

import (
	"strings"
	"testing"
)

func thing(key Key, needs ...Key) DesiredResource { return exclusive(fake{key: key}, needs...) }

func after(resource DesiredResource, keys ...Key) DesiredResource {
	resource.After = keys
	return resource
}

func wanting(resources ...DesiredResource) DesiredState { return DesiredState{Resources: resources} }

func TestTheOrderOfTasks(t *testing.T) {
	for name, c := range map[string]struct {
		desired DesiredState
		records []Record
		want    []Key
		wantErr string
	}{
		"the given order, as far as needs allow": {desired: wanting(thing("a", "c"), thing("b"), thing("c")), want: []Key{"b", "c", "a"}},
		"removals come last, and in reverse": {
			desired: wanting(thing("association/a", "role/new"), thing("role/new")),
			records: []Record{{Key: "policy/old"}, {Key: "role/old", Needs: []Key{"policy/old"}}, {Key: "association/a", Needs: []Key{"role/old"}}},
			want:    []Key{"role/new", "association/a", "role/old", "policy/old"},
		},
		"a resource can come after a removal": {
			desired: wanting(thing("check/a", "pods/a"), after(thing("pods/a"), "association/a"), thing("role/a")),
			records: []Record{{Key: "association/a"}}, want: []Key{"role/a", "association/a", "pods/a", "check/a"},
		},
		"also once that is done": {desired: wanting(after(thing("a"), "gone")), want: []Key{"a"}},
		"After overrides a need": {desired: wanting(after(thing("policy"), "role"), thing("role", "policy")), want: []Key{"role", "policy"}},
		"a kind places a deletion": {
			desired: DesiredState{Resources: []DesiredResource{thing("new"), thing("last", "old")}, Deletions: []Deletion{{Key: "old", After: []Key{"new"}}}},
			records: []Record{{Key: "old"}}, want: []Key{"new", "old", "last"},
		},
		"a partial state removes nothing": {
			desired: DesiredState{Resources: []DesiredResource{thing("a")}, Partial: true}, records: []Record{{Key: "b"}}, want: []Key{"a"},
		},
		"an incomplete state does nothing": {
			desired: DesiredState{Resources: []DesiredResource{thing("a")}, Incomplete: true}, records: []Record{{Key: "b"}},
		},
		"a cycle":        {desired: wanting(thing("a", "b"), thing("b", "a")), wantErr: "depends on itself"},
		"a missing need": {desired: wanting(thing("a", "b")), wantErr: "not in the plan"},
		"a duplicate":    {desired: wanting(thing("a"), thing("a")), wantErr: "wanted twice"},
	} {
		t.Run(name, func(t *testing.T) {
			graph, err := NewGraph(c.desired, Inventory{Records: c.records})
			if (err != nil) != (c.wantErr != "") || err != nil && !strings.Contains(err.Error(), c.wantErr) {
				t.Fatalf("got the error %v, want %q", err, c.wantErr)
			}
			equal(t, "the tasks", keysOf(graph.Tasks), c.want)
		})
	}
}

func TestDependsOnAny(t *testing.T) {
	graph, _ := NewGraph(wanting(thing("indirect"), thing("direct", "indirect"), thing("unrelated"), thing("task", "direct")), Inventory{})
	for other, want := range map[Key]bool{"direct": true, "indirect": true, "unrelated": false, "task": false} {
		t.Run(string(other), func(t *testing.T) {
			equal(t, "the dependency", graph.DependsOnAny(graph.Tasks[3], map[Key]bool{other: true}), want)
		})
	}
}

func TestARollbackListsItsStepsInOrder(t *testing.T) {
	undo := DesiredState{Resources: []DesiredResource{thing("drain")}, Deletions: []Deletion{{Key: "group", After: []Key{"drain"}}, {Key: "probe"}}}
	var steps []string
	for _, step := range (Plan{Rollback: NewRollback(undo, nil)}).RollbackPlan().Steps {
		steps = append(steps, string(step.Action)+" "+string(step.ID))
	}
	equal(t, "the steps", steps, []string{"delete probe", "update drain", "delete group"})
}
