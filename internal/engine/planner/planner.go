// Package planner makes a plan from a spec and the live account and cluster, and assesses a cluster. It only reads, and needs no database.
package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// Enablement is one kind on one cluster under one name, with all that it takes to plan it.
type Enablement struct {
	Kind    kind.Kind
	Cluster Registration
	// Input has all but the live cluster, which each Graph reads.
	Input kind.Input
	// Release asks to let go of all that is on record.
	Release bool
	// Ahead is set for the preview of a later stage.
	Ahead *kind.Ahead

	sighting Sighting
}

// Sighting is what the last Graph has found under the cluster's name.
func (e *Enablement) Sighting() Sighting { return e.sighting }

// Plan says what it would take to give the enablement its spec.
func (e *Enablement) Plan(ctx context.Context) (plan.Plan, plan.LiveState, error) {
	ctx = cloud.WithReadCache(ctx)
	graph, err := e.Graph(ctx)
	if err != nil {
		return plan.Plan{}, plan.LiveState{}, err
	}
	var (
		live                        plan.LiveState
		result                      plan.Plan
		kindFindings, quotaFindings []plan.Finding
	)
	err = cloud.Together(
		func() (err error) {
			if graph.PlanChecks != nil {
				kindFindings, err = graph.PlanChecks(ctx)
			}
			return err
		},
		func() (err error) {
			if live, err = graph.Observe(ctx); err != nil {
				return err
			}
			if e.Ahead != nil {
				AfterAdoption(live, e.Ahead, e.Kind.Describe().Name, e.Input.Name)
			}
			return cloud.Together(
				func() (err error) { result, err = live.Plan(ctx); return err },
				func() (err error) { quotaFindings, err = CheckQuotas(ctx, e.Input, live.Decisions); return err })
		})
	return result.With(slices.Concat(kindFindings, quotaFindings)...), live, err
}

// Graph asks the kind what the spec wants on the cluster as it is now. A nil spec wants nothing.
func (e *Enablement) Graph(ctx context.Context) (_ plan.Graph, err error) {
	defer panics.Recover(&err)
	in := e.Input
	if in.Cluster, e.sighting, err = e.Cluster.Find(ctx, in.AWS.Clients); err != nil {
		return plan.Graph{}, err
	}
	if e.Ahead != nil && in.Cluster != nil {
		in = in.Previewing(e.Kind.Describe().Name, *e.Ahead)
		e.Input.Adopt = in.Adopt
	}
	desired, err := e.desiredState(ctx, in)
	if err != nil {
		return plan.Graph{}, err
	}
	return e.Order(desired)
}

func (e *Enablement) desiredState(ctx context.Context, in kind.Input) (desired plan.DesiredState, err error) {
	if blocker, unusable := whyUnusable(e.Cluster.Name, in.Cluster, e.sighting.Presence); unusable && !e.outlivedCluster() {
		return plan.DesiredState{Findings: []plan.Finding{blocker}, Incomplete: true}, nil
	}
	if !e.Release {
		if desired, err = e.Kind.Build(ctx, in); err != nil {
			return desired, fmt.Errorf("reading facts about the cluster: %w", err)
		}
		return desired, nil
	}
	// A release deletes nothing, so the kind has nothing to guard.
	if checker, checks := e.Kind.(kind.ReleaseChecker); checks && e.sighting.Presence == Present {
		if desired.Findings, err = checker.CheckRelease(ctx, in); err != nil {
			return desired, fmt.Errorf("checking the release: %w", err)
		}
	}
	return desired, nil
}

// outlivedCluster tells a removal or a release whose cluster has gone. It still deals with what is left in the account.
func (e *Enablement) outlivedCluster() bool {
	return e.sighting.Presence != Present && e.Input.Spec == nil
}

// Order makes a graph of a desired state and the input's records. It reads nothing.
func (e *Enablement) Order(desired plan.DesiredState) (plan.Graph, error) {
	in := e.Input
	inventory := plan.Inventory{
		Owner: in.Owner, Records: in.Records, UsedByOthers: in.UsedByOthers, HeldByOthers: in.HeldByOthers,
		Adopt: in.Adopt, Guest: in.Guest, Release: e.Release,
		Locate:       func(key plan.Key) (plan.Removable, error) { return resource.Locate(in.AWS, in.Kube, key) },
		LocateTagged: func(key plan.Key) plan.Tagged { return resource.LocateTagged(in.AWS, in.Kube, key) },
	}
	if e.outlivedCluster() {
		inventory.WentWithCluster = resource.IsPartOfCluster
	}
	return plan.NewGraph(desired, inventory)
}

// PresenceNow looks again for a cluster that the last Graph has found.
func (e *Enablement) PresenceNow(ctx context.Context) (Presence, error) {
	if e.sighting.Presence != Present {
		return e.sighting.Presence, nil
	}
	_, sighting, err := e.Cluster.Find(ctx, e.Input.AWS.Clients)
	return sighting.Presence, err
}

// ReadFailed is the blocker for an account or a cluster that could not be read.
func ReadFailed(failure cloud.Failure) plan.Finding {
	code := "check_failed"
	if failure.Denied {
		code = "access_denied"
	}
	return plan.Blocker(code, "", "Fitout could not look at the cluster: %s", english.Sentence(failure.Message)).WithRemedy("%s", failure.Remedy)
}
