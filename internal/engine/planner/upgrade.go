package planner

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/planner/preflight"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Upgrade is a hop to plan on a cluster. Its other fields are as in kind.Upgrade.
type Upgrade struct {
	Assessment
	Hop      plan.Hop
	Options  kind.UpgradeOptions
	Underway bool
	Approved []plan.Proposal
}

// Run says what is left to do for the hop, and what stands in its way, the most severe first. A check that cannot run says so, and the others go on.
func (u Upgrade) Run(ctx context.Context, kinds []kind.Kind) (_ plan.Upgrade, sighting Sighting, err error) {
	ctx = cloud.WithReadCache(ctx)
	result := plan.Upgrade{Hop: u.Hop}
	if u.Input.Cluster, sighting, err = u.Cluster.Find(ctx, u.Input.AWS.Clients); err != nil {
		return result, sighting, err
	}
	if blocker, unusable := whyUnusable(u.Cluster.Name, u.Input.Cluster, sighting.Presence); unusable {
		result.Findings = []plan.Advice{{Finding: blocker}}
		return result, sighting, nil
	}
	for _, part := range u.ask(workload.WithSharedRead(ctx, u.Input.Kube), kinds) {
		// The hold goes on before the other requests of its stage, which are there for its protection.
		holds, others := lo.FilterReject(part.Requests, func(request plan.StagedRequest, _ int) bool {
			return request.Stage == plan.StageHold && part.Kind.Describe().UpgradeOnly
		})
		result.Findings, result.Requests = append(result.Findings, part.Advice...), slices.Concat(holds, result.Requests, others)
		result.Waits, result.Abort = append(result.Waits, part.Waits...), append(result.Abort, part.Abort...)
		result.Holds, result.RollbackNeeds = append(result.Holds, part.Holds...), append(result.RollbackNeeds, part.RollbackNeeds...)
	}
	if !u.Underway {
		result.Findings = append(result.Findings, unusedWaivers(u.Options.Waivers, result)...)
	}
	result.Findings = bySeverity(mergeSkipped(withoutRepeats(result.Findings)))
	slices.SortStableFunc(result.Requests, func(a, b plan.StagedRequest) int { return u.Hop.Compare(a.Stage, b.Stage) })
	return result, sighting, nil
}

// ask has each kind, and each check that belongs to none, fill in its part.
func (u Upgrade) ask(ctx context.Context, kinds []kind.Kind) (parts []*kind.Upgrade) {
	var group sync.WaitGroup
	start := func(assessment *kind.Assessment, subject string, fill func(context.Context, *kind.Upgrade)) {
		part := &kind.Upgrade{
			Assessment: assessment, Hop: u.Hop, Options: u.Options, Underway: u.Underway, Approved: u.Approved, LastPinsOf: u.Pins[assessment.KindName],
			Workloads: func() (*workload.Snapshot, error) { return workload.ReadForPlan(ctx, u.Input.Kube) },
		}
		parts = append(parts, part)
		group.Go(func() {
			collect(ctx, assessment, subject, func(ctx context.Context, _ *kind.Assessment) { fill(ctx, part) })
		})
	}
	for _, each := range kinds {
		if upgrader, upgrades := each.(kind.Upgrader); upgrades {
			described := upgrader.Describe()
			start(&kind.Assessment{Input: u.Input, Kind: upgrader, KindName: described.Name, Specs: u.Specs[described.Name]}, described.Title, upgrader.PlanUpgrade)
		}
	}
	for _, check := range preflight.Checks {
		start(&kind.Assessment{Input: u.Input}, check.Subject, check.Run)
	}
	group.Wait()
	return parts
}

// unusedWaivers leaves one that is in a request's spec to that request's plan.
func unusedWaivers(waivers []plan.Waiver, upgrade plan.Upgrade) (advice []plan.Advice) {
	used := lo.Map(upgrade.Findings, func(found plan.Advice, _ int) plan.Finding { return found.Finding })
	for _, request := range upgrade.Requests {
		var spec struct{ Waivers []plan.Waiver }
		_ = json.Unmarshal(request.Spec, &spec) // It has passed its schema.
		for _, passed := range spec.Waivers {
			used = append(used, plan.Finding{Code: passed.Code, Object: passed.Object})
		}
	}
	for _, given := range waivers {
		if !slices.ContainsFunc(used, given.Matches) {
			advice = append(advice, plan.Advice{Finding: plan.Info("waiver_unused", given.Object, "No finding matches the waiver of %s for %s.", given.Code, given.Object).
				WithRemedy("Leave it out, or give it the code and the object of the finding that it is for.")})
		}
	}
	return advice
}

// withoutRepeats keeps one of the findings that say the same, as of a workload that runs on two groups: the most severe, and with a request if any has one.
func withoutRepeats(advice []plan.Advice) (kept []plan.Advice) {
	places := map[[3]string]int{}
	for _, item := range bySeverity(advice) {
		key := [3]string{item.Code, item.Object, item.Message}
		if i, repeats := places[key]; !repeats {
			places[key], kept = len(kept), append(kept, item)
		} else if kept[i].Request == nil && item.Request != nil && kept[i].Severity == item.Severity {
			kept[i] = item
		}
	}
	return kept
}

// bySeverity otherwise keeps the order, in which one kind's findings are together.
func bySeverity(advice []plan.Advice) []plan.Advice {
	order := []plan.Severity{plan.SeverityBlocker, plan.SeverityWarning, plan.SeverityInfo}
	return slices.SortedStableFunc(slices.Values(advice), func(a, b plan.Advice) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
}
