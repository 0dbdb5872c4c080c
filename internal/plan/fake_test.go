package plan

import (
	"cmp"
	"context"
	"maps"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var (
	us        = Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "test/ours"}
	neighbour = Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "test/other"}

	small, large = Fields{"size": "small"}, Fields{"size": "large"}
)

const testKey Key = "test.thing/a"

// fake is a resource in memory. Like a real one, it offers its writes whoever owns it.
type fake struct {
	// key is testKey if it is empty.
	key Key
	// have is nil for one that does not exist.
	have, want Fields
	owner      Owner
	effects    Effects
	// extra has whatever else its observations say.
	extra Observation
	err   error
}

func (f fake) Key() Key             { return cmp.Or(f.key, testKey) }
func (f fake) Effects(Step) Effects { return f.effects }

func (f fake) Observe(_ context.Context, claim Claim) (Observation, error) {
	seen := f.extra
	seen.Exists, seen.Owner, seen.Have, seen.Want = f.have != nil, f.owner, maps.Clone(f.have), maps.Clone(f.want)
	if !maps.Equal(f.have, f.want) || seen.Exists && claim.Adopts(f.owner) {
		seen.Writes = []Write{{Operation: "test:Put"}}
	}
	return seen, f.err
}

func (f fake) ObserveRemoval(context.Context, Claim) (Observation, error) {
	seen := f.extra
	seen.Exists, seen.Owner, seen.Have, seen.Writes = f.have != nil, f.owner, f.have, []Write{{Operation: "test:Delete"}}
	return seen, f.err
}

func (f fake) ObserveOwnerTags(context.Context, Claim) (OwnerTags, error) {
	return OwnerTags{Owner: f.owner, Removal: []Write{{Operation: "test:Untag"}}, ImportHint: "import it"}, f.err
}

func exclusive(resource fake, needs ...Key) DesiredResource {
	return DesiredResource{Resource: resource, Purpose: "thing", Sharing: Exclusive, Needs: needs}
}

// observe is for an enablement of ours.
func observe(t *testing.T, desired DesiredState, inventory Inventory) LiveState {
	t.Helper()
	inventory.Owner = cmp.Or(inventory.Owner, us)
	graph, err := NewGraph(desired, inventory)
	if err != nil {
		t.Fatal(err)
	}
	live, err := graph.Observe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return live
}

func planOf(t *testing.T, desired DesiredState, inventory Inventory) Plan {
	t.Helper()
	planned, err := observe(t, desired, inventory).Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return planned
}

// codesOf lists findings as "severity code".
func codesOf(findings []Finding) (codes []string) {
	for _, finding := range findings {
		codes = append(codes, string(finding.Severity)+" "+finding.Code)
	}
	return codes
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
