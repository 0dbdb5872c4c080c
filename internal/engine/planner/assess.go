package planner

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Assessment is a cluster to assess, and what Fitout has on it.
type Assessment struct {
	Cluster Registration
	// Input has only the ways to the cluster, and an Owner with no enablement.
	Input kind.Input
	// Specs are those of the enablements that hold something, by kind and name. One is nil until a run has succeeded.
	Specs map[string]map[string]json.RawMessage
}

// Run says what needs attention on the cluster, whoever set it up. A kind's check that cannot run says so, and the others go on.
func (a Assessment) Run(ctx context.Context, kinds []kind.Kind) (_ []plan.Advice, presence Presence, err error) {
	ctx = cloud.WithReadCache(ctx)
	if a.Input.Cluster, presence, err = a.Cluster.Find(ctx, a.Input.AWS.Clients); err != nil {
		return nil, "", err
	}
	if blocker, unusable := whyUnusable(a.Cluster.Name, a.Input.Cluster, presence); presence != Present {
		return append([]plan.Advice{{Finding: blocker}}, a.leftovers()...), presence, nil
	} else if unusable {
		return []plan.Advice{{Finding: blocker}}, presence, nil
	}
	advice := make([][]plan.Advice, len(kinds))
	var group sync.WaitGroup
	for i, each := range kinds {
		if assessor, assesses := each.(kind.Assessor); assesses {
			group.Go(func() { advice[i] = a.runFor(ctx, assessor) })
		}
	}
	group.Wait()
	return slices.Concat(advice...), presence, nil
}

func (a Assessment) runFor(ctx context.Context, assessor kind.Assessor) []plan.Advice {
	name := assessor.Describe().Name
	assessment := &kind.Assessment{Input: a.Input, Kind: assessor, KindName: name, Specs: a.Specs[name]}
	// One odd cluster must not bring a panic on the whole sweep.
	_, err := panics.Try(func() (any, error) {
		assessor.Assess(ctx, assessment)
		return nil, nil
	})
	assessment.CheckRan("", "all that concerns "+name, err)
	return assessment.Advice
}

// leftovers offers the removal of each enablement of a cluster that has gone.
func (a Assessment) leftovers() (advice []plan.Advice) {
	for _, kindName := range slices.Sorted(maps.Keys(a.Specs)) {
		for _, name := range slices.Sorted(maps.Keys(a.Specs[kindName])) {
			advice = append(advice, plan.Advice{
				Finding: plan.Warning("leftovers", kindName+"/"+name, "The %s enablement %s has outlasted its cluster.", kindName, name).
					WithRemedy("Remove it, which deletes what it has left in the account."),
				Request: &plan.Proposal{Kind: kindName, Name: name, Action: kind.ActionRemove},
			})
		}
	}
	return advice
}
