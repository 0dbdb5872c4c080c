// Package nodepool is the kind that makes a managed node group, or takes one over and refreshes it without downtime.
//
// gatherFacts does all the reading, and build decides from those facts: the pool that is there, the shape that it should have,
// the change that leads to that shape, the steps of that change, and the checks.
package nodepool

import (
	"context"
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

const kindName = "node-pool"

// Kind implements kind.Kind, kind.Namer, kind.Assessor, kind.Upgrader and kind.ReleaseChecker.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: kindName, Title: "node pool", Spec: specSchema, Outputs: "NodePoolOutputs", Assesses: "managed node groups",
		FreeForm:       []string{"/user_data"},
		VersionOutputs: []string{"release_version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return parseSpec(raw).validate() }

// DefaultName implements kind.Namer.
func (Kind) DefaultName(raw json.RawMessage) string { return parseSpec(raw).NodeGroup }

// Build implements kind.Kind. It runs again in each pass of a run, and has to want the same while the groups come and go.
// So whatever is decided from facts that only planning reads is pinned, and a run goes by the pins.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	spec := specOf(in)
	switch {
	case in.Cluster == nil:
		return plan.DesiredState{}, nil
	case in.Run.Aborting():
		return buildRollback(in, spec), nil
	}
	facts, err := gatherFacts(ctx, in, spec)
	if err != nil {
		return plan.DesiredState{}, err
	}
	return build(in, spec, facts)
}

// Assess implements kind.Assessor.
func (Kind) Assess(ctx context.Context, assessment *kind.Assessment) {
	assess(assessment, gatherAssessmentFacts(ctx, assessment.Input))
}

// PlanUpgrade implements kind.Upgrader.
func (Kind) PlanUpgrade(ctx context.Context, upgrade *kind.Upgrade) {
	o := outline(upgrade, gatherUpgradeFacts(ctx, upgrade))
	if !upgrade.Underway {
		o.check(gatherTrials(ctx, o))
	}
	o.request()
}

// CheckRelease implements kind.ReleaseChecker.
func (Kind) CheckRelease(ctx context.Context, in kind.Input) ([]plan.Finding, error) {
	groups, err := readGroups(ctx, in.AWS, groupsThatMayBeHeld(in))
	if err != nil {
		return nil, err
	}
	return checkRelease(in, groups), nil
}
