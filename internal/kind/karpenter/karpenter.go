// Package karpenter is the kind that gives Karpenter what it needs in AWS and, if asked, installs it.
//
// All I/O is in facts*.go. The rest decides from those facts: build.go for a request, assess.go for an assessment, and upgrade.go for an upgrade.
package karpenter

import (
	"context"
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Kind implements kind.Kind.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "karpenter", Title: "Karpenter", Spec: specSchema, Outputs: "KarpenterOutputs", Assesses: "Karpenter's controller",
		FreeForm:       []string{"/install/values"},
		VersionOutputs: []string{"karpenter_version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return readSpec(raw).validate() }

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	p := newParams(in)
	facts, err := gatherFacts(ctx, p)
	if err != nil {
		return plan.DesiredState{}, err
	}
	return build(p, facts)
}

// Assess implements kind.Assessor. A cluster with no controller has no finding.
func (Kind) Assess(ctx context.Context, a *kind.Assessment) {
	assess(a, gatherAssessmentFacts(ctx, a))
}

// PlanUpgrade implements kind.Upgrader. Auto Mode's Karpenter is no Deployment, and EKS moves it.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	planUpgrade(u, gatherUpgradeFacts(ctx, u))
}
