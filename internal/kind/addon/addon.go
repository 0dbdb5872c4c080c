// Package addon is the kind that manages one EKS add-on, whichever it is. known.yaml has what is particular to some.
//
// Start at Kind.Build. The facts files have every read. From the request and those facts, decide settles what the add-on
// should be and how it gets there. That is pinned in the plan, and build makes the resources from it.
package addon

import (
	"context"
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

const kindName = "addon"

// Kind implements kind.Kind, kind.Namer, kind.Assessor and kind.Upgrader.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: kindName, Title: "add-on", Spec: specSchema, Outputs: "AddonOutputs", Assesses: "add-ons",
		FreeForm: []string{"/configuration_values"}, VersionOutputs: []string{"version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return parseSpec(raw).validate() }

// DefaultName implements kind.Namer.
func (Kind) DefaultName(raw json.RawMessage) string { return kind.NameAfter(parseSpec(raw).Addon) }

// Assess implements kind.Assessor.
func (Kind) Assess(ctx context.Context, a *kind.Assessment) {
	assess(a, gatherAssessmentFacts(ctx, a.Input))
}

// PlanUpgrade implements kind.Upgrader.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	planUpgrade(u, gatherUpgradeFacts(ctx, u))
}

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	if in.Spec == nil {
		r := newRemoval(in)
		if err := r.gatherFacts(ctx); err != nil {
			return plan.DesiredState{}, err
		}
		return r.build()
	}
	r := newRequest(in)
	if err := r.gatherFacts(ctx); err != nil {
		return plan.DesiredState{}, err
	}
	if in.Run.Aborting() {
		return buildRollback(r)
	}
	return build(r)
}
