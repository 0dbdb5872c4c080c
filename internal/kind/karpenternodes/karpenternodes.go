// Package karpenternodes is the kind by which an upgrade holds Karpenter back, and later brings its nodes to a version.
//
// All I/O is in facts.go. upgrade.go says which requests a hop takes, checks.go what stands in their way, and build.go their steps.
package karpenternodes

import (
	"context"
	"encoding/json"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

const specSchema input.Schema = "KarpenterNodesSpec"

// The steps of a spec.
const (
	stepHold    = "hold"
	stepReplace = "replace"
	stepLift    = "lift"
)

// spec is KarpenterNodesSpec of api/openapi.yaml.
type spec struct {
	Step    string        `json:"step"`
	Version string        `json:"version"`
	Alarms  []string      `json:"alarms"`
	Waivers []plan.Waiver `json:"waivers"`
}

// Kind implements kind.Upgrader.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{Name: "karpenter-nodes", Title: "Karpenter's nodes", Spec: specSchema, UpgradeOnly: true}
}

// Validate implements kind.Kind. The schema says it all.
func (Kind) Validate(json.RawMessage) input.Errors { return nil }

// Build implements kind.Kind. A run heeds by itself what has changed since its plan, so only planning reads the cluster.
func (Kind) Build(ctx context.Context, in kind.Input) (_ plan.DesiredState, err error) {
	if in.Spec == nil {
		return plan.DesiredState{}, nil
	}
	var parsed spec
	specSchema.Fill(in.Spec, &parsed)
	var f facts
	if !in.Run.InProgress() {
		if f, err = gatherFacts(ctx, in, parsed.Step == stepReplace); err != nil {
			return plan.DesiredState{}, err
		}
	}
	return build(&kit.Builder{Input: in, Waivers: parsed.Waivers}, parsed, f)
}

// PlanUpgrade implements kind.Upgrader.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	if f, known := gatherUpgradeFacts(ctx, u); known {
		planUpgrade(u, f)
	}
}
