package planner

import (
	"context"
	"slices"
	"sync"

	"github.com/fitout-eks/fitout/internal/cloud"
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

// Run says what is left to do for the hop, and what stands in its way. A check that cannot run says so, and the others go on.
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
	workloads := sync.OnceValues(func() (*workload.Snapshot, error) { return workload.ReadForPlan(ctx, u.Input.Kube) })
	var (
		parts []*kind.Upgrade
		group sync.WaitGroup
	)
	for _, each := range kinds {
		if upgrader, upgrades := each.(kind.Upgrader); upgrades {
			described := upgrader.Describe()
			part := &kind.Upgrade{
				Assessment: &kind.Assessment{Input: u.Input, Kind: upgrader, KindName: described.Name, Specs: u.Specs[described.Name]},
				Hop:        u.Hop, Options: u.Options, Underway: u.Underway, Approved: u.Approved, Workloads: workloads,
			}
			parts = append(parts, part)
			group.Go(func() {
				collect(ctx, part.Assessment, described.Title, func(ctx context.Context, _ *kind.Assessment) { upgrader.PlanUpgrade(ctx, part) })
			})
		}
	}
	group.Wait()
	for _, part := range parts {
		result.Findings, result.Requests = append(result.Findings, part.Advice...), append(result.Requests, part.Requests...)
		result.Waits, result.Abort = append(result.Waits, part.Waits...), append(result.Abort, part.Abort...)
		result.Holds, result.RollbackNeeds = append(result.Holds, part.Holds...), append(result.RollbackNeeds, part.RollbackNeeds...)
	}
	result.Findings = mergeSkipped(result.Findings)
	slices.SortStableFunc(result.Requests, func(a, b plan.StagedRequest) int { return u.Hop.Compare(a.Stage, b.Stage) })
	return result, sighting, nil
}
