// Package karpenterpool is the kind that makes one NodePool with its EC2NodeClass, for whichever Karpenter a cluster has.
//
// All I/O is in facts*.go. The rest decides from those facts: design.go the two objects, build.go the steps and findings of a
// request, removal.go those of a removal, assess.go an assessment, and upgrade.go the pools' images in an upgrade.
package karpenterpool

import (
	"context"
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Kind implements kind.Kind, kind.Namer, kind.Assessor, kind.Upgrader and kind.ReleaseChecker.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "karpenter-pool", Title: "Karpenter pool", Spec: specSchema, Outputs: "KarpenterPoolOutputs", Assesses: "Karpenter's pools and nodes",
		FreeForm: []string{"/user_data"}, FreeFormOutputs: []string{"/manifests"},
		VersionOutputs: []string{"image"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return parseSpec(raw).validate() }

// DefaultName implements kind.Namer.
func (Kind) DefaultName(raw json.RawMessage) string { return parseSpec(raw).Pool }

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	p := newParams(in)
	if in.Spec == nil {
		facts, err := gatherRemovalFacts(ctx, p)
		if err != nil {
			return plan.DesiredState{}, err
		}
		return buildRemoval(p, facts)
	}
	facts, err := gatherFacts(ctx, p)
	if err != nil {
		return plan.DesiredState{}, err
	}
	return build(p, facts)
}

// Assess implements kind.Assessor.
func (Kind) Assess(ctx context.Context, a *kind.Assessment) {
	assess(a, gatherAssessmentFacts(ctx, a.Input))
}

// PlanUpgrade implements kind.Upgrader.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	if f, err := gatherUpgradeFacts(ctx, u); u.CheckRan("", "Karpenter's pools and nodes", err) {
		planUpgrade(u, f)
	}
}

// CheckRelease implements kind.ReleaseChecker.
func (Kind) CheckRelease(ctx context.Context, in kind.Input) ([]plan.Finding, error) {
	pool, err := readOwnPool(ctx, newParams(in))
	return checkRelease(pool), err
}
