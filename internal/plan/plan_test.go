package plan

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/internal/panics"
)

// fixed is a resource that always looks the same.
type fixed struct {
	key  Key
	seen Observation
}

func (f fixed) Key() Key                                            { return f.key }
func (f fixed) Observe(context.Context, Claim) (Observation, error) { return f.seen, nil }

func TestRemovalsComeLastAndInReverse(t *testing.T) {
	graph, err := NewGraph(
		DesiredState{Resources: []DesiredResource{{Resource: fixed{key: "association/a"}, Needs: []Key{"role/new"}}, {Resource: fixed{key: "role/new"}}}},
		Inventory{Records: []Record{{Key: "policy/old"}, {Key: "role/old", Needs: []Key{"policy/old"}}, {Key: "association/a", Needs: []Key{"role/old"}}}})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Key{"role/new", "association/a", "role/old", "policy/old"}, keysOf(graph.Tasks)); diff != "" {
		t.Error(diff)
	}
}

func TestANodeCanComeAfterARemoval(t *testing.T) {
	graph, err := NewGraph(
		DesiredState{Resources: []DesiredResource{
			{Resource: fixed{key: "check/a"}, Needs: []Key{"pods/a"}}, {Resource: fixed{key: "pods/a"}, After: []Key{"association/a"}},
			{Resource: fixed{key: "role/a"}},
		}},
		Inventory{Records: []Record{{Key: "association/a"}}})
	if diff := cmp.Diff([]Key{"role/a", "association/a", "pods/a", "check/a"}, keysOf(graph.Tasks)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAPanicInALookIsAnError(t *testing.T) {
	graph, _ := NewGraph(DesiredState{}, Inventory{Records: []Record{{Key: "role/a"}}, Locate: func(Key) (Removable, error) { panic("a fault") }})
	if _, err := graph.Observe(t.Context()); !errors.As(err, new(*panics.Error)) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnfinishedBlueprintRemovesNothing(t *testing.T) {
	if graph, err := NewGraph(DesiredState{Incomplete: true}, Inventory{Records: []Record{{Key: "role/a"}}}); err != nil || len(graph.Tasks) > 0 {
		t.Errorf("got %d tasks and the error %v", len(graph.Tasks), err)
	}
}

func TestACycleIsAnError(t *testing.T) {
	resources := []DesiredResource{{Resource: fixed{key: "role/a"}, Needs: []Key{"role/b"}}, {Resource: fixed{key: "role/b"}, Needs: []Key{"role/a"}}}
	if _, err := NewGraph(DesiredState{Resources: resources}, Inventory{}); err == nil {
		t.Error("got no error")
	}
}

func TestTheDigestCoversWhatIsWrittenAndNothingElse(t *testing.T) {
	digestOf := func(cluster, purpose, size, trustee string, findings ...Finding) string {
		role := fixed{"role/a", Observation{Want: Fields{"size": size}, Access: AccessChange{Read: func(context.Context) ([]RoleAccess, error) {
			return []RoleAccess{{Role: "a", TrustGained: []string{trustee}}}, nil
		}}}}
		graph, _ := NewGraph(DesiredState{Resources: []DesiredResource{{Resource: role, Purpose: purpose}}, Findings: findings},
			Inventory{Owner: Owner{Cluster: cluster}})
		live, _ := graph.Observe(t.Context())
		result, _ := live.Plan(t.Context())
		return result.Digest
	}
	base := digestOf("c", "role", "1", "ec2")
	got := []bool{
		digestOf("c", "reworded", "1", "ec2", Info("note", "", "A note.")) == base,
		digestOf("d", "role", "1", "ec2") == base, digestOf("c", "role", "2", "ec2") == base, digestOf("c", "role", "1", "everyone") == base,
	}
	if diff := cmp.Diff([]bool{true, false, false, false}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCovers(t *testing.T) {
	step := func(action Action, have, want Fields) Step {
		return Step{ID: "role/a", Action: action, Changes: Diff(have, want)}
	}
	update := step(ActionUpdate, Fields{"a": "1", "b": "1"}, Fields{"a": "2", "b": "2"})
	create := step(ActionCreate, nil, Fields{"a": "1", "b": "1"})
	for name, c := range map[string]struct {
		approved, fresh Step
		begun, covered  bool
	}{
		"the same":                        {update, update, false, true},
		"a part of it":                    {update, step(ActionUpdate, Fields{"b": "1"}, Fields{"b": "2"}), false, true},
		"nothing left":                    {update, step(ActionNone, nil, nil), false, true},
		"another field":                   {update, step(ActionUpdate, Fields{"c": "1"}, nil), true, false},
		"another start":                   {update, step(ActionUpdate, Fields{"a": "9"}, Fields{"a": "2"}), true, false},
		"another end":                     {update, step(ActionUpdate, Fields{"a": "1"}, Fields{"a": "9"}), true, false},
		"a create in place of an update":  {update, step(ActionCreate, nil, Fields{"a": "2"}), true, false},
		"the rest of its own create":      {create, step(ActionUpdate, nil, Fields{"b": "1"}), true, true},
		"a create that it had not begun":  {create, step(ActionUpdate, nil, Fields{"b": "1"}), false, false},
		"an edit to what it had made":     {create, step(ActionUpdate, Fields{"a": "9"}, Fields{"a": "1"}), true, false},
		"a delete in place of its create": {create, step(ActionDelete, nil, nil), true, false},
		"a step that was not planned":     {Step{ID: "role/b", Action: ActionCreate}, create, false, false},
	} {
		if err := (Plan{Steps: []Step{c.approved}}).Covers(Decision{Step: c.fresh}, c.begun); (err == nil) != c.covered {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
