package rollout

import (
	"encoding/json"
	"maps"

	"github.com/samber/lo"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/validate"
)

// A request replaces a whole spec, and a stage's was written long before its turn. This file keeps it from undoing what others have changed since.

// specs are those of a cluster's enablements, by specKey.
type specs map[string]json.RawMessage

func specKey(request plan.Proposal) string { return request.Kind + "/" + request.Name }

// of keeps only those that some requests are for.
func (s specs) of(requests []plan.Proposal) specs {
	return lo.PickByKeys(s, lo.Map(requests, func(request plan.Proposal, _ int) string { return specKey(request) }))
}

// staged gives each of some requests, in the order in which they run, the spec that it expects to find.
func (s specs) staged(requests []plan.Proposal) []store.Unmade {
	expected := specs{}
	maps.Copy(expected, s)
	return lo.Map(requests, func(request plan.Proposal, _ int) store.Unmade {
		unmade := store.Unmade{Request: request, Staging: store.Staging{Base: expected[specKey(request)], Pins: request.Pins}}
		if !all.Describe(request.Kind).UpgradeOnly {
			expected[specKey(request)] = request.Spec
		}
		return unmade
	})
}

// rebased is a request's spec with the changes that lead from the spec that it expected to the current one. Those win.
// It is false where the enablement has gone, or the result is no valid spec.
func rebased(request plan.Proposal, expected, current json.RawMessage) (json.RawMessage, bool) {
	switch {
	case current == nil:
		return request.Spec, expected == nil
	case expected != nil && jsonpatch.Equal(expected, current):
		return request.Spec, true
	}
	parsed, err := input.Parse(withChanges(request.Spec, expected, current))
	if chosen := all.Named(request.Kind); err != nil || chosen == nil || len(validate.Spec(chosen, parsed)) > 0 {
		return nil, false
	}
	spec, err := json.Marshal(parsed)
	return spec, err == nil
}

// wayBack is an outline's list for its abort, with what others have changed since in the fields that the upgrade leaves alone.
func wayBack(outline store.Outline, current specs) []plan.Proposal {
	return lo.Map(outline.Abort, func(listed plan.Proposal, _ int) plan.Proposal {
		key, spec := specKey(listed), listed.Spec
		forward := lo.Filter(outline.Requests, func(request plan.StagedRequest, _ int) bool { return specKey(request.Proposal) == key })
		before := outline.Specs[key]
		if before == nil && len(forward) > 0 { // It was adopted.
			before = forward[0].Spec
		}
		if before == nil || current[key] == nil {
			return listed
		}
		spec = withChanges(spec, before, current[key])
		for _, request := range forward {
			spec = withChanges(spec, request.Spec, listed.Spec)
		}
		listed.Spec = spec
		return listed
	})
}

// withChanges makes in a spec the changes that lead from one other to a second. Each is an object, or nil for an empty one.
func withChanges(spec, from, to json.RawMessage) json.RawMessage {
	if from == nil {
		from = json.RawMessage("{}")
	}
	return lo.Must(jsonpatch.MergePatch(spec, lo.Must(jsonpatch.CreateMergePatch(from, to))))
}

func isSameRequest(a, b plan.Proposal) bool {
	return specKey(a) == specKey(b) && a.Action == b.Action && jsonpatch.Equal(a.Spec, b.Spec)
}
