// Package controlplane is the kind that moves a cluster's control plane by one minor, up or back. Only an upgrade asks for it.
// It also answers for the nodes that no other kind does.
package controlplane

import (
	"context"
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const specSchema input.Schema = "ControlPlaneSpec"

type spec struct {
	Version  string        `json:"version"`
	Rollback bool          `json:"rollback"`
	Force    bool          `json:"force"`
	Waivers  []plan.Waiver `json:"waivers"`
}

func (s spec) hop() plan.Hop {
	if s.Rollback {
		return plan.Hop{From: eks.MinorAfter(s.Version, 1), To: s.Version, Rollback: true}
	}
	return plan.Hop{From: eks.MinorAfter(s.Version, -1), To: s.Version}
}

// Kind implements kind.Upgrader.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{Name: "control-plane", Title: "control plane", Spec: specSchema, UpgradeOnly: true}
}

// Validate implements kind.Kind. The schema says it all.
func (Kind) Validate(json.RawMessage) input.Errors { return nil }

// Build implements kind.Kind. A run reads nothing here: its step checks just before the call, and from then on only follows EKS.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	if in.Spec == nil {
		return plan.DesiredState{}, nil
	}
	var parsed spec
	specSchema.Fill(in.Spec, &parsed)
	step := eks.ClusterVersion{
		AWS: in.AWS, Run: in.Run, Version: parsed.Version, Rollback: parsed.Rollback, Force: parsed.Force,
		Check: func(ctx context.Context, memo json.RawMessage) (plan.Observation, error) {
			return checkBeforeCall(ctx, in, parsed, memo)
		},
	}
	if in.Run.InProgress() {
		return build(in, parsed, step, nil)
	}
	found, err := gatherFacts(ctx, in, parsed)
	if err != nil {
		return plan.DesiredState{}, err
	}
	return build(in, parsed, step, found)
}

// PlanUpgrade implements kind.Upgrader.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	if found, ok := gatherForUpgrade(ctx, u); ok {
		planUpgrade(u, found)
	}
}
