package rollout

import (
	"encoding/json"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

func specOrNone(text string) json.RawMessage {
	return lo.Ternary(text == "", nil, json.RawMessage(text))
}

func coreDNS(spec string) plan.Proposal {
	return plan.Proposal{Kind: "addon", Name: "coredns", Spec: json.RawMessage(spec)}
}

func TestAStageKeepsWhatOthersHaveChangedInASpec(t *testing.T) {
	const before, asked = `{"addon":"coredns","version":"v1.11.3-eksbuild.1"}`, `{"addon":"coredns","version":"v1.12.1-eksbuild.2"}`
	for name, c := range map[string]struct{ expected, current, want string }{
		"nothing has changed": {before, `{"version": "v1.11.3-eksbuild.1", "addon": "coredns"}`, asked},
		"an adoption":         {"", "", asked},
		"another field": {before, `{"addon":"coredns","version":"v1.11.3-eksbuild.1","configuration_values":{"replicaCount":3}}`,
			`{"addon":"coredns","configuration_values":{"replicaCount":3},"version":"v1.12.1-eksbuild.2"}`},
		"the same field":          {before, `{"addon":"coredns","version":"latest"}`, `{"addon":"coredns","version":"latest"}`},
		"it has been removed":     {before, "", ""},
		"the result is not valid": {before, `{"version":"latest"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, made := rebased(coreDNS(asked), specOrNone(c.expected), specOrNone(c.current))
			if made != (c.want != "") || made && string(got) != c.want {
				t.Errorf("got %s, %t", got, made)
			}
		})
	}
}

func TestEachStageExpectsTheSpecOfTheOneBefore(t *testing.T) {
	staged := specs{"addon/coredns": json.RawMessage(`{"v":1}`)}.staged([]plan.Proposal{coreDNS(`{"v":2}`), {Kind: "addon", Name: "new"}, coreDNS(`{"v":3}`)})
	if got := string(staged[0].Staging.Base) + string(staged[1].Staging.Base) + string(staged[2].Staging.Base); got != `{"v":1}{"v":2}` {
		t.Errorf("got %s", got)
	}
}

func TestTheWayBackUndoesOnlyTheUpgradesChanges(t *testing.T) {
	outline := store.Outline{Specs: specs{"addon/coredns": json.RawMessage(`{"version":"latest","size":1}`)}, Upgrade: plan.Upgrade{
		Requests: []plan.StagedRequest{{Proposal: coreDNS(`{"version":"2","size":1,"step":true}`)}, {Proposal: coreDNS(`{"version":"3","size":1}`)}},
		Abort:    []plan.Proposal{coreDNS(`{"version":"1","size":1}`)},
	}}
	for current, want := range map[string]string{
		`{"version":"latest","size":1}`:        `{"version":"1","size":1}`,
		`{"version":"2","size":1,"step":true}`: `{"version":"1","size":1}`,
		`{"version":"3","size":5,"new":"x"}`:   `{"version":"1","size":5,"new":"x"}`,
	} {
		if got := wayBack(outline, specs{"addon/coredns": json.RawMessage(current)})[0]; !isSameRequest(got, coreDNS(want)) {
			t.Errorf("from %s got %s, want %s", current, got.Spec, want)
		}
	}
}
