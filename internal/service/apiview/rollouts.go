package apiview

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

// RolloutSummary leaves out its requests, for a list.
func RolloutSummary(view rollout.View) api.Rollout {
	spec := view.Spec
	summary := api.Rollout{
		ID: view.ID, URL: view.URL, Kind: api.Kind(spec.Kind), Name: spec.Name, Patch: spec.Patch, Withheld: view.Withheld,
		Concurrency: spec.Concurrency, Soak: spec.Soak, Reason: lo.EmptyableToPtr(spec.Reason),
		State: api.RolloutState(view.State), StateDetail: lo.EmptyableToPtr(view.StateDetail), Wave: view.Wave, WaveCount: view.WaveCount, SoakEndsAt: view.SoakEndsAt,
		Counts: lo.CountValuesBy(view.Members, func(member rollout.Member) string { return string(member.State) }), Hidden: &view.Hidden,
		SkippedChecks: lo.Map(view.SkippedChecks, func(wave int32, _ int) int { return int(wave) }),
		Requester:     api.Principal{ID: view.RequesterID, Name: view.RequesterName}, CreatedAt: view.CreatedAt, UpdatedAt: view.UpdatedAt,
	}
	if view.ShowsSelector {
		summary.Selector = selectorView(spec.Selector)
	}
	return summary
}

// Rollout has its requests, their plans by likeness, and the clusters that were skipped.
func Rollout(view rollout.View) api.Rollout {
	shown := RolloutSummary(view)
	shown.Digest = new(view.Digest())
	if view.Hidden > 0 {
		shown.WholeDigest = new(view.WholeDigest())
	}
	shown.Requests = Each(view.Members, func(member rollout.Member) api.RolloutRequest {
		return api.RolloutRequest{
			ID: member.ID, ClusterID: member.ClusterID, ClusterName: member.ClusterName, Environment: member.Environment, Name: member.Name, Wave: int(member.Wave),
			State: api.RequestState(member.State), StateDetail: lo.EmptyableToPtr(member.StateDetail), PlanDigest: lo.EmptyableToPtr(member.PlanDigest),
			Requirements: Each(view.Tally(member).Requirements(), requirementView), Unfinished: unfinishedView(member.Unfinished),
		}
	})
	shown.Groups = Each(view.Groups(), func(group waves.Group) api.PlanGroup {
		return api.PlanGroup{RequestIDs: group.RequestIDs, Risk: api.Risk(group.Risk), Blocked: group.Blocked, Changes: Strings(group.Changes), Findings: Strings(group.Findings)}
	})
	shown.Skipped = Each(view.Skipped, skippedView)
	return shown
}

func skippedView(skipped store.Skipped) api.SkippedCluster {
	return api.SkippedCluster{ClusterID: skipped.ClusterID, ClusterName: skipped.ClusterName, Reason: skipped.Why}
}

// SelectorOf takes one that has passed its schema.
func SelectorOf(given api.Selector) waves.Selector {
	return waves.Selector{
		Names: lo.FromPtr(given.Names), Except: lo.FromPtr(given.Except), Environments: lo.FromPtr(given.Environments), Teams: lo.FromPtr(given.Teams),
		Regions: lo.FromPtr(given.Regions), Accounts: lo.FromPtr(given.Accounts), Labels: given.Labels,
	}
}

// WavesOf keeps no waves, which asks for the default, apart from an empty list.
func WavesOf(given []api.Wave) []waves.Wave {
	if given == nil {
		return nil
	}
	return Each(given, func(given api.Wave) waves.Wave {
		wave := waves.Wave{Size: lo.FromPtr(given.Size), Percent: lo.FromPtr(given.Percent)}
		if given.Selector != nil {
			wave.Selector = new(SelectorOf(*given.Selector))
		}
		return wave
	})
}

func selectorView(selector waves.Selector) *api.Selector {
	unlessEmpty := func(patterns []string) *api.Patterns {
		if len(patterns) == 0 {
			return nil
		}
		return &patterns
	}
	return &api.Selector{
		Names: unlessEmpty(selector.Names), Except: unlessEmpty(selector.Except), Environments: unlessEmpty(selector.Environments), Teams: unlessEmpty(selector.Teams),
		Regions: unlessEmpty(selector.Regions), Accounts: unlessEmpty(selector.Accounts), Labels: selector.Labels,
	}
}
