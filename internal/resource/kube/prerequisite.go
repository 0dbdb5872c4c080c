package kube

import (
	"context"
	"time"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// PrerequisiteType is the type in a Prerequisite's key.
const PrerequisiteType = "kube.prerequisite"

// Prerequisite is software that a kind has found in the cluster, and only relies on. It is plan.Permanent, and never written.
type Prerequisite struct {
	Name string
	// Ready says what it waits for, if anything.
	Ready   func(ctx context.Context) (waiting string, err error)
	Timeout time.Duration
}

// Key implements plan.Resource.
func (p Prerequisite) Key() plan.Key { return plan.NewKey(PrerequisiteType, p.Name) }

// Observe implements plan.Resource.
func (p Prerequisite) Observe(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	waiting, err := p.Ready(ctx)
	seen := plan.Observation{Exists: true, Wait: plan.Wait{Reason: waiting, Timeout: p.Timeout}}
	if waiting != "" {
		seen.Findings = []plan.Finding{manifest.NotReady(p.Key(), waiting)}
	}
	return seen, err
}
