package planner

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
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
	// Pins are their last ones. Only an upgrade reads them.
	Pins map[string]map[string]plan.Pins
}

// Run says what needs attention on the cluster, whoever set it up. A check that cannot run says so, and the others go on.
func (a Assessment) Run(ctx context.Context, kinds []kind.Kind) (_ []plan.Advice, sighting Sighting, err error) {
	ctx = cloud.WithReadCache(ctx)
	if a.Input.Cluster, sighting, err = a.Cluster.Find(ctx, a.Input.AWS.Clients); err != nil {
		return nil, sighting, err
	}
	if blocker, unusable := whyUnusable(a.Cluster.Name, a.Input.Cluster, sighting.Presence); sighting.Presence != Present {
		return append([]plan.Advice{{Finding: blocker}}, a.leftovers()...), sighting, nil
	} else if unusable {
		return []plan.Advice{{Finding: blocker}}, sighting, nil
	}
	advice := make([][]plan.Advice, len(kinds)+2)
	var group sync.WaitGroup
	for i, each := range kinds {
		if assessor, assesses := each.(kind.Assessor); assesses {
			group.Go(func() { advice[i] = a.runFor(ctx, assessor) })
		}
	}
	group.Go(func() {
		advice[len(kinds)] = collect(ctx, &kind.Assessment{Input: a.Input}, otherNodesSubject, assessOtherNodes)
	})
	group.Go(func() { advice[len(kinds)+1], sighting.Support = a.assessSupport(ctx) })
	group.Wait()
	return mergeSkipped(slices.Concat(advice...)), sighting, nil
}

// mergeSkipped makes one finding of the checks that one cause has stopped, such as a cluster that is out of reach.
func mergeSkipped(advice []plan.Advice) (merged []plan.Advice) {
	byCause := lo.GroupBy(advice, func(item plan.Advice) string { return item.WhySkipped })
	for _, item := range advice {
		alike := byCause[item.WhySkipped]
		if item.WhySkipped == "" || len(alike) == 1 {
			merged = append(merged, item)
		} else if len(alike) > 1 {
			checks := lo.Map(alike, func(other plan.Advice, _ int) string { return other.Skipped })
			finding := plan.Skipped("", english.Count(len(checks), "thing"), item.WhySkipped).WithRemedy("%s", item.Remedy)
			finding.Message += " It did not check " + strings.Join(checks, "; ") + "."
			merged = append(merged, plan.Advice{Finding: finding})
			delete(byCause, item.WhySkipped)
		}
	}
	return merged
}

// Subjects says what an assessment looks at, such as "managed node groups".
func Subjects(kinds []kind.Kind) []string {
	subjects := lo.Map(kinds, func(each kind.Kind, _ int) string { return each.Describe().Assesses })
	return append(lo.Compact(subjects), otherNodesSubject, supportSubject)
}

func (a Assessment) runFor(ctx context.Context, assessor kind.Assessor) []plan.Advice {
	described := assessor.Describe()
	assessment := &kind.Assessment{Input: a.Input, Kind: assessor, KindName: described.Name, Specs: a.Specs[described.Name]}
	return collect(ctx, assessment, described.Assesses, assessor.Assess)
}

// collect turns a panic into a skipped check, so that one odd cluster does not end a whole sweep.
func collect(ctx context.Context, assessment *kind.Assessment, subject string, assess func(context.Context, *kind.Assessment)) []plan.Advice {
	_, err := panics.Try(func() (any, error) {
		assess(ctx, assessment)
		return nil, nil
	})
	assessment.CheckRan("", subject, err)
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
