package workflow

import (
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/adot"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	"github.com/fitout-eks/fitout/internal/kind/workloadidentity"
)

var kinds = map[string]kind.Kind{
	"adot":              adot.Kind{},
	"karpenter":         karpenter.Kind{},
	"node-pool":         nodepool.Kind{},
	"workload-identity": workloadidentity.Kind{},
}

// RequestSchema is the schema of a request's body.
const RequestSchema input.Schema = "NewRequest"

// ValidateRequest lists what is wrong with a parsed body, its spec included. It needs no database and no cluster.
// It normalises the body in place, which leaves the spec in the one form in which it is stored.
func ValidateRequest(body any) input.Errors {
	// The spec is set aside, since only the request's kind says which of its schemas applies.
	fields, _ := body.(map[string]any)
	spec := fields["spec"]
	delete(fields, "spec")
	faults := RequestSchema.Validate(body)
	if spec == nil || spec == "" {
		spec = map[string]any{}
	}
	if fields != nil {
		fields["spec"] = spec
	}
	kindName, _ := fields["kind"].(string)
	chosen, known := kinds[kindName]
	if !known {
		return faults
	}
	applies := fields["action"] == nil || fields["action"] == ActionApply
	if fields["adopt"] == true && !applies {
		faults.Add("/adopt", "goes only with the action apply")
	}
	// A removal or a release that names its enablement needs no spec.
	if given, isObject := spec.(map[string]any); isObject && len(given) == 0 && !applies && fields["name"] != nil {
		return faults
	}
	faults.Merge("/spec", validateSpec(chosen, spec))
	return faults
}

func validateSpec(chosen kind.Kind, spec any) input.Errors {
	faults := chosen.Schema().Validate(spec)
	text, _ := json.Marshal(spec) // What was parsed from JSON encodes.
	faults.Merge("", chosen.Validate(text))
	return faults
}

func defaultName(wish NewRequest) string {
	if namer, names := kinds[wish.Kind].(kind.Namer); names {
		return namer.DefaultName(wish.Spec)
	}
	return "default"
}
