package web

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
)

// approvedBy are the members that wait or run with the caller's approval.
func (v rolloutReview) approvedBy(caller auth.Caller) []rollout.Member {
	return lo.Filter(v.Members, func(member rollout.Member, _ int) bool {
		return (member.State == store.AwaitingApproval || member.State.IsApproved()) && v.Tally(member).IsApprovedBy(caller)
	})
}

// stillNeeded are the approvals that are lacking, in order, and the names of the members that wait for each.
func (v rolloutReview) stillNeeded() ([]string, map[string][]string) {
	names := map[string][]string{}
	for _, member := range inState(v.Members, store.AwaitingApproval) {
		for _, requirement := range v.Tally(member).Requirements() {
			if !requirement.IsMet() {
				requirement.Approvals -= len(requirement.Given)
				names[ruleText(requirement)] = append(names[ruleText(requirement)], v.nameOf(member))
			}
		}
	}
	return slices.Sorted(maps.Keys(names)), names
}
