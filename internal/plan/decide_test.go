package plan

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/panics"
)

// outcome is what is expected of the decision on one resource.
type outcome struct {
	action    Action
	ownership Ownership
	writes    bool
	findings  []string
	// says is part of the step's note, or of a finding's message or remedy.
	says string
}

func (want outcome) verify(t *testing.T, live LiveState) {
	t.Helper()
	got := live.Decisions[0]
	equal(t, "the action", got.Step.Action, want.action)
	equal(t, "the ownership", got.Step.Ownership, cmp.Or(want.ownership, Created))
	equal(t, "whether it writes", len(got.Writes) > 0, want.writes)
	equal(t, "the findings", codesOf(live.Findings), want.findings)
	text := got.Step.Note
	for _, finding := range live.Findings {
		text += " " + finding.Message + " " + finding.Remedy
	}
	if !strings.Contains(text, want.says) {
		t.Errorf("%q is not in %q", want.says, text)
	}
}

func recorded(ownership Ownership, sharing Sharing) []Record {
	return []Record{{Key: testKey, Purpose: "thing", Ownership: ownership, Sharing: sharing}}
}

func refuseDeletion(context.Context, Record) ([]Finding, error) {
	return []Finding{Blocker("guarded", "", "It must stay.")}, nil
}

func TestDecidingAWantedResource(t *testing.T) {
	ours, used := recorded(Created, Exclusive), []Key{testKey}
	nameTaken := func(says string) outcome {
		return outcome{action: ActionCreate, findings: []string{"blocker name_taken"}, says: says}
	}
	for name, c := range map[string]struct {
		resource   fake
		sharing    Sharing
		kindAdopts bool
		inventory  Inventory
		want       outcome
	}{
		"missing":       {want: outcome{action: ActionCreate, writes: true}},
		"as wanted":     {resource: fake{have: large, owner: us}, inventory: Inventory{Records: ours}, want: outcome{action: ActionNone}},
		"different":     {resource: fake{have: small, owner: us}, inventory: Inventory{Records: ours}, want: outcome{action: ActionUpdate, writes: true}},
		"not on record": {resource: fake{have: large, owner: us}, want: outcome{action: ActionAdopt}},
		"not ready": {
			resource: fake{have: large, owner: us, extra: Observation{Wait: Wait{Reason: "it starts"}}}, inventory: Inventory{Records: ours},
			want: outcome{action: ActionAwait, says: "it starts"},
		},
		"replacing what works is guarded": {
			resource: fake{have: small, owner: us, extra: Observation{Replace: ReplaceWorking}}, inventory: Inventory{UsedByOthers: used},
			want: outcome{action: ActionReplace, writes: true, findings: []string{"blocker guarded", "blocker in_use"}},
		},
		"replacing what is broken is not": {
			resource: fake{have: small, owner: us, extra: Observation{Replace: ReplaceBroken}}, want: outcome{action: ActionReplace, writes: true},
		},

		"not made by Fitout":     {resource: fake{have: small}, want: nameTaken("was not made by Fitout. Set `adopt: true`")},
		"another enablement's":   {resource: fake{have: small, owner: neighbour}, inventory: Inventory{Adopt: true}, want: nameTaken("enablement test/other")},
		"a guest is not told":    {resource: fake{have: small, owner: neighbour}, inventory: Inventory{Guest: true}, want: nameTaken("another enablement on")},
		"another installation's": {resource: fake{have: small, owner: Owner{"ins_2", "clu_1", "test/ours"}}, want: nameTaken("another Fitout installation")},
		"an earlier cluster's":   {resource: fake{have: small, owner: Owner{"ins_1", "clu_0", "test/ours"}}, want: nameTaken("If that cluster is gone")},
		"ours with no tags":      {resource: fake{have: small}, inventory: Inventory{Records: ours}, want: nameTaken("has lost the tags")},
		"with only some tags":    {resource: fake{have: small, owner: Owner{Installation: "ins_1"}}, want: nameTaken("has lost its tag")},
		"with its own blocker": {
			resource: fake{have: small, extra: Observation{Foreign: Foreign{Blocker: new(Blocker("own", "", ""))}}},
			want:     outcome{action: ActionCreate, findings: []string{"blocker own"}},
		},

		"adopted by the request": {
			resource: fake{have: small}, inventory: Inventory{Adopt: true}, want: outcome{action: ActionAdopt, ownership: Adopted, writes: true},
		},
		"adopted by the kind": {resource: fake{have: large}, kindAdopts: true, want: outcome{action: ActionAdopt, ownership: Adopted, writes: true}},
		"adopted earlier": {
			resource: fake{have: large, owner: us}, inventory: Inventory{Records: recorded(Adopted, Exclusive)},
			want: outcome{action: ActionNone, ownership: Adopted},
		},
		"not adopted by a guest": {resource: fake{have: small}, inventory: Inventory{Adopt: true, Guest: true}, want: nameTaken("was not made by Fitout")},
		"not adopted from another's records": {
			resource: fake{have: small}, inventory: Inventory{Adopt: true, HeldByOthers: map[Key]string{testKey: "test/other"}},
			want: nameTaken("on record as belonging to test/other"),
		},
		"an adoption may not replace": {
			resource: fake{have: small, extra: Observation{Replace: ReplaceWorking}}, inventory: Inventory{Adopt: true},
			want: outcome{action: ActionAdopt, ownership: Adopted, writes: true, findings: []string{"blocker adoption_would_replace"}},
		},
		"nor take anything away": {
			resource: fake{have: small, extra: Observation{Findings: WouldLose(testKey, []string{"its key"}, "Keep it.")}}, inventory: Inventory{Adopt: true},
			want: outcome{action: ActionAdopt, ownership: Adopted, writes: true, findings: []string{"blocker adoption_would_lose"}, says: "take away its key"},
		},

		"shared, and someone else's": {
			resource: fake{have: small}, sharing: Shared, inventory: Inventory{Adopt: true}, want: outcome{action: ActionReference, ownership: Referenced},
		},
		"shared, and unfit": {
			resource: fake{have: small, extra: Observation{Foreign: Foreign{Unfit: "it is small"}}}, sharing: Shared,
			want: outcome{action: ActionReference, ownership: Referenced, findings: []string{"blocker prerequisite_unfit"}, says: "it is small"},
		},
		"shared, with no other user": {resource: fake{have: small, owner: us.Shared()}, sharing: Shared, want: outcome{action: ActionUpdate, writes: true}},
		"shared, with another user": {
			resource: fake{have: small, owner: us.Shared()}, sharing: Shared, inventory: Inventory{Records: recorded(Created, Shared), UsedByOthers: used},
			want: outcome{action: ActionNone, ownership: Referenced},
		},
		"permanent, and there": {resource: fake{have: large, owner: us.Shared()}, sharing: Permanent, want: outcome{action: ActionReference}},
		"one-shot, to do":      {resource: fake{have: small}, sharing: OneShot, want: outcome{action: ActionUpdate, writes: true}},
		"one-shot, done":       {resource: fake{have: large}, sharing: OneShot, want: outcome{action: ActionNone}},
	} {
		t.Run(name, func(t *testing.T) {
			c.resource.want = large
			resource := DesiredResource{Resource: c.resource, Purpose: "thing", Sharing: cmp.Or(c.sharing, Exclusive), Adopt: c.kindAdopts}
			c.want.verify(t, observe(t, DesiredState{Resources: []DesiredResource{resource}, DeletionGuard: refuseDeletion}, c.inventory))
		})
	}
}

func TestDecidingARemoval(t *testing.T) {
	ours, used := fake{have: small, owner: us}, []Key{testKey}
	stays := func(says string) outcome { return outcome{action: ActionRelease, says: says} }
	deleted := func(ownership Ownership, findings ...string) outcome {
		return outcome{action: ActionDelete, ownership: ownership, writes: true, findings: findings}
	}
	for name, c := range map[string]struct {
		resource  fake
		ownership Ownership
		sharing   Sharing
		desired   DesiredState
		inventory Inventory
		want      outcome
	}{
		"ours":                     {resource: ours, want: deleted(Created)},
		"guarded":                  {resource: ours, desired: DesiredState{DeletionGuard: refuseDeletion}, want: deleted(Created, "blocker guarded")},
		"relied on by another":     {resource: ours, inventory: Inventory{UsedByOthers: used}, want: deleted(Created, "blocker in_use")},
		"adopted":                  {resource: ours, ownership: Adopted, want: deleted(Adopted, "warning deletes_adopted")},
		"already gone":             {want: stays("already gone")},
		"now someone else's":       {resource: fake{have: small, owner: neighbour}, want: stays("belongs to this cluster's enablement")},
		"kept by the resource":     {resource: fake{have: small, owner: us, extra: Observation{Keep: "nodes use it"}}, want: stays("since nodes use it")},
		"permanent":                {resource: ours, sharing: Permanent, want: stays("others may rely on it")},
		"shared with another":      {resource: ours, sharing: Shared, inventory: Inventory{UsedByOthers: used}, want: stays("for another enablement")},
		"shared, by its last user": {resource: fake{have: small, owner: us.Shared()}, sharing: Shared, want: deleted(Created)},
		"gone with the cluster":    {resource: ours, inventory: Inventory{WentWithCluster: func(Key) bool { return true }}, want: stays("with the cluster")},
		"kept by the kind": {
			resource: ours, desired: DesiredState{KeepRule: func(context.Context, Record) (string, error) { return "pods use it", nil }},
			want: stays("since pods use it"),
		},
		"adopted, and left out of an adoption": {
			resource: ours, ownership: Adopted, inventory: Inventory{Adopt: true},
			want: deleted(Adopted, "blocker adoption_would_lose", "warning deletes_adopted"),
		},
		"nobody's, and replaced by the kind": {
			desired: DesiredState{Deletions: []Deletion{{Key: testKey, Resource: fake{have: small}, Replaced: true}}}, want: deleted(Adopted),
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.inventory.Records = recorded(cmp.Or(c.ownership, Created), cmp.Or(c.sharing, Exclusive))
			c.inventory.Locate = func(Key) (Removable, error) { return c.resource, nil }
			c.want.verify(t, observe(t, c.desired, c.inventory))
		})
	}
}

func TestDecidingARelease(t *testing.T) {
	for name, c := range map[string]struct {
		resource  Tagged
		sharing   Sharing
		inventory Inventory
		want      outcome
	}{
		"ours":                   {resource: fake{owner: us}, want: outcome{writes: true, says: "import it"}},
		"ours, half untagged":    {resource: fake{owner: Owner{Cluster: us.Cluster}}, want: outcome{writes: true}},
		"already untagged":       {resource: fake{}, want: outcome{says: "import it"}},
		"someone else's":         {resource: fake{owner: neighbour}, want: outcome{says: "it belongs to"}},
		"of a type with no tags": {},
		"gone with the cluster": {
			resource: fake{owner: us}, inventory: Inventory{WentWithCluster: func(Key) bool { return true }}, want: outcome{says: "with the cluster"},
		},
		"shared with another": {
			resource: fake{owner: us.Shared()}, sharing: Shared, inventory: Inventory{UsedByOthers: []Key{testKey}},
			want: outcome{findings: []string{"warning still_shared"}, says: "it stays Fitout's"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.inventory.Release, c.inventory.Records = true, recorded(Created, cmp.Or(c.sharing, Exclusive))
			c.inventory.LocateTagged = func(Key) Tagged { return c.resource }
			c.want.action = ActionRelease
			c.want.verify(t, observe(t, DesiredState{}, c.inventory))
		})
	}
}

func TestARecordKeepsAFieldUntilItIsRemoved(t *testing.T) {
	for name, c := range map[string]struct {
		have Fields
		want []string
	}{
		"before the write": {Fields{"size": "large", "tags.new": "x"}, []string{"size", "tags.new", "tags.old"}},
		"after it":         {large, []string{"size"}},
	} {
		t.Run(name, func(t *testing.T) {
			desired := DesiredState{Resources: []DesiredResource{exclusive(fake{have: c.have, want: large, owner: us})}}
			live := observe(t, desired, Inventory{Records: []Record{{Key: testKey, Written: []string{"tags.old"}}}})
			equal(t, "the written fields", live.Decisions[0].Record.Written, c.want)
		})
	}
}

func TestAFailedReadFailsTheObservation(t *testing.T) {
	failure := errors.New("denied")
	graph, _ := NewGraph(DesiredState{Resources: []DesiredResource{exclusive(fake{err: failure})}}, Inventory{})
	if _, err := graph.Observe(t.Context()); !errors.Is(err, failure) || !strings.Contains(err.Error(), string(testKey)) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicInAnObservationIsAnError(t *testing.T) {
	graph, _ := NewGraph(DesiredState{}, Inventory{Records: []Record{{Key: "role/a"}}, Locate: func(Key) (Removable, error) { panic("a bug") }})
	if _, err := graph.Observe(t.Context()); !errors.As(err, new(*panics.Error)) {
		t.Errorf("got %v", err)
	}
}

func TestOutputsAreMadeOfTheObservedValues(t *testing.T) {
	outputs, err := observe(t, DesiredState{
		Resources: []DesiredResource{exclusive(fake{extra: Observation{Values: Fields{"id": "42"}}})},
		Outputs:   func(values map[Key]Fields) any { return values[testKey] },
	}, Inventory{}).Outputs()
	if err != nil || string(outputs) != `{"id":"42"}` {
		t.Errorf("got %s and %v", outputs, err)
	}
}
