// Package validate finds what is wrong with a request, a batch, a rollout or an upgrade, by its schema and by its kind. It needs no server.
package validate

import (
	"strconv"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/rules/waves"
)

// RequestSchema is the schema of a request's body.
const RequestSchema input.Schema = "NewRequest"

// Request lists what is wrong with a parsed body, its spec included. It needs no database and no cluster.
// It normalises the body in place, which leaves the spec in the one form in which it is stored.
func Request(body any) input.Errors {
	// The spec is set aside, since only the request's kind says which of its schemas applies.
	fields, _ := body.(map[string]any)
	spec := fields["spec"]
	delete(fields, "spec")
	errs := withoutUpgradeOnly(RequestSchema.Validate(body))
	errs.Merge("", Kind("/kind", fields["kind"]))
	if spec == nil || spec == "" {
		spec = map[string]any{}
	}
	if fields != nil {
		fields["spec"] = spec
	}
	kindName, _ := fields["kind"].(string)
	chosen := all.Named(kindName)
	if chosen == nil || chosen.Describe().UpgradeOnly {
		return errs
	}
	applies := fields["action"] == nil || fields["action"] == kind.ActionApply
	if fields["adopt"] == true && !applies {
		errs.Add("/adopt", "goes only with the action apply")
	}
	// A removal or a release that names its enablement needs no spec.
	if given, isObject := spec.(map[string]any); isObject && len(given) == 0 && !applies && fields["name"] != nil {
		return errs
	}
	errs.Merge("/spec", Spec(chosen, spec))
	return errs
}

// Spec lists what is wrong with a parsed spec, which it normalises in place.
func Spec(chosen kind.Kind, spec any) input.Errors {
	return chosen.Describe().Spec.ValidateWith(spec, chosen.Validate)
}

// BatchSchema is the schema of a batch's body.
const BatchSchema input.Schema = "NewBatch"

// MaxBatch is how many requests one can hold.
const MaxBatch = 500

// Batch validates a batch as Request does one request.
func Batch(body any) input.Errors {
	fields, _ := body.(map[string]any)
	requests, isList := fields["requests"].([]any)
	if !isList {
		return BatchSchema.Validate(body)
	}
	fields["requests"] = []any{}
	errs := BatchSchema.Validate(body)
	fields["requests"] = requests
	if len(requests) > MaxBatch {
		errs.Add("/requests", "may hold up to %d requests", MaxBatch)
		return errs
	}
	for i, request := range requests {
		errs.Merge(PointerInBatch(i), Request(request))
	}
	return errs
}

// PointerInBatch is the JSON pointer of one of a batch's requests.
func PointerInBatch(i int) string { return input.Pointer("requests", strconv.Itoa(i)) }

// RolloutSchema is the schema of a rollout's body.
const RolloutSchema input.Schema = "NewRollout"

// Rollout validates a rollout as Request does a request. Its patch can be validated only against each spec that it is for.
func Rollout(body any) input.Errors {
	fields, _ := body.(map[string]any)
	patch, isObject := fields["patch"].(map[string]any)
	if isObject {
		fields["patch"] = map[string]any{}
	}
	errs := withoutUpgradeOnly(forMany(RolloutSchema, body))
	errs.Merge("", Kind("/kind", fields["kind"]))
	if fields["name"] == waves.EveryName && fields["create"] == true {
		errs.Add("/create", "needs one name, and not *")
	}
	kindName, _ := fields["kind"].(string)
	if chosen := all.Named(kindName); chosen != nil && isObject {
		errs.Merge("/patch", chosen.Describe().Spec.NormalisePatch(patch))
		fields["patch"] = patch
	}
	return errs
}

// forMany validates a body that may have a selector and a soak.
func forMany(schema input.Schema, body any) (errs input.Errors) {
	fields, _ := body.(map[string]any)
	// A null in a selector is refused, since to drop it would select more.
	if selector, given := fields["selector"].(map[string]any); given {
		errs.Merge("/selector", input.Schema("Selector").ValidateStrictly(selector))
	}
	errs.Merge("", schema.Validate(body))
	if soak, given := fields["soak"].(string); given {
		if _, err := (waves.Rollout{Soak: soak}).SoakTime(); err != nil {
			errs.Add("/soak", "%v, or 0s", err)
		}
	}
	return errs
}

// Body validates a parsed body of any schema, with the specs within it.
func Body(schema input.Schema, body any) input.Errors {
	switch schema {
	case RequestSchema:
		return Request(body)
	case BatchSchema:
		return Batch(body)
	case RolloutSchema:
		return Rollout(body)
	case UpgradeSchema:
		return Upgrade(body)
	}
	return withoutUpgradeOnly(schema.Validate(body))
}
