package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Member is one of a rollout's requests.
type Member = store.ListRolloutMembersRow

// RolloutView is a rollout as one caller sees it. It belongs to no team: whoever sees one of its requests sees it.
type RolloutView struct {
	store.Rollout
	// Members are by wave. They and Skipped leave out other teams'.
	Members []Member
	// Hidden counts the members that are left out.
	Hidden    int
	WaveCount int
	// ShowsSelector is false where that could name another team's clusters. It and the waves are then left out of the wish.
	ShowsSelector bool
	// Withheld has the pointers of what is left out of its patch.
	Withheld []string
}

func guardedMember(member Member) guarded {
	return guardedRequest(store.Request{
		ID: member.ID, ClusterID: member.ClusterID, Team: member.Team, RequesterTeam: member.RequesterTeam, ApproverTeams: member.ApproverTeams,
	})
}

// RolloutURL is a rollout's page in the UI.
func (s *Service) RolloutURL(id string) string { return s.config.BaseURL + "/rollouts/" + id }

// GetRollout reads a rollout by its id.
func (s *Service) GetRollout(ctx context.Context, caller auth.Caller, id string) (RolloutView, error) {
	return s.openRollout(ctx, caller, id, "read")
}

func (s *Service) openRollout(ctx context.Context, caller auth.Caller, id, verb string) (RolloutView, error) {
	object := "rollout " + id
	stored, err := s.queries.GetRollout(ctx, id)
	if err != nil {
		return RolloutView{}, lookupError(object, err)
	}
	view, err := s.viewRollout(ctx, caller, stored)
	if err == nil && len(view.Members) == 0 {
		return RolloutView{}, s.deny(ctx, caller, verb, guarded{name: object, subject: audit.Subject{}}, "it is another team's", notFound(object))
	}
	return view, err
}

func (s *Service) viewRollout(ctx context.Context, caller auth.Caller, stored store.Rollout) (RolloutView, error) {
	all, err := listMembers(ctx, s.queries, stored.ID)
	if err != nil {
		return RolloutView{}, err
	}
	view := RolloutView{Rollout: stored, WaveCount: int(lastWave(all))}
	view.Members = lo.Filter(all, func(member Member, _ int) bool { return guardedMember(member).isVisibleTo(caller) })
	view.Hidden = len(all) - len(view.Members)
	// Its maker could see them all when they were skipped.
	isMaker := caller.ID == stored.RequesterID
	view.Skipped = lo.Filter(stored.Skipped, func(skipped store.Skipped, _ int) bool {
		return isMaker || guarded{subject: audit.Subject{Team: skipped.Team}}.isVisibleTo(caller)
	})
	view.ShowsSelector = view.Hidden == 0 && len(view.Skipped) == len(stored.Skipped) && (isMaker || caller.SeesAll() || view.selectsOnlyShown())
	if !view.ShowsSelector {
		view.Wish.Selector, view.Wish.Waves = waves.Selector{}, nil
	}
	if !slices.ContainsFunc(view.Members, func(member Member) bool { return guardedMember(member).showsTextTo(caller) }) {
		view.Wish.Patch, view.Withheld = withholdSpec(view.Wish.Kind, "/patch", view.Wish.Patch)
	}
	return view, nil
}

// selectsOnlyShown tells whether each cluster and team that the selector names is one of the view's own.
func (v RolloutView) selectsOnlyShown() bool {
	var shown []waves.Cluster
	for _, member := range v.Members {
		shown = append(shown, waves.Cluster{Name: member.ClusterName, Team: member.Team})
	}
	for _, skipped := range v.Skipped {
		shown = append(shown, waves.Cluster{Name: skipped.ClusterName, Team: skipped.Team})
	}
	given := v.Wish.Selector
	return len(waves.Selector{Names: slices.Concat(given.Names, given.Except), Teams: given.Teams}.Unmatched(shown)) == 0
}

func listMembers(ctx context.Context, q *store.Queries, rolloutID string) ([]Member, error) {
	members, err := q.ListRolloutMembers(ctx, rolloutID)
	if err != nil {
		return nil, fmt.Errorf("listing the rollout's requests: %w", err)
	}
	return members, nil
}

func lastWave(members []Member) (last int32) {
	for _, member := range members {
		last = max(last, member.Wave)
	}
	return last
}

// RolloutFilter narrows ListRollouts. An empty field passes everything.
type RolloutFilter struct{ State, Kind string }

// ListRollouts gives the newest first.
func (s *Service) ListRollouts(ctx context.Context, caller auth.Caller, filter RolloutFilter, paging Paging) (Page[RolloutView], error) {
	return listPage(paging, filter, func(view RolloutView) int64 { return view.Seq }, func(after int64, limit int32) ([]RolloutView, error) {
		stored, err := s.queries.ListRollouts(ctx, store.ListRolloutsParams{
			After: after, RowLimit: limit, Teams: visibleTeams(caller), State: filter.State, Kind: filter.Kind,
		})
		views := make([]RolloutView, len(stored))
		for i := 0; i < len(stored) && err == nil; i++ {
			views[i], err = s.viewRollout(ctx, caller, stored[i])
		}
		return views, err
	})
}

// Groups are the members' plans by likeness, the odd ones first.
func (v RolloutView) Groups() waves.Groups {
	var groups waves.Groups
	for _, member := range v.Members {
		if member.Outline != nil {
			groups.Add(member.ID, *member.Outline)
		}
	}
	return groups.OddFirst()
}

// Digest stands for the digests of all the members' plans, where a person has to type it.
func (v RolloutView) Digest() string {
	digests := map[string]string{}
	for _, member := range v.Members {
		digests[member.ID] = member.PlanDigest
	}
	return "sha256:" + fingerprint(digests)
}

// Approvable gives the digest of each plan that awaits approval, and that the caller has the role for, by its request's id.
// Its cluster's rules may still want someone else.
func (v RolloutView) Approvable(caller auth.Caller) map[string]string {
	digests := map[string]string{}
	for _, member := range v.Members {
		asked := store.Request{RequesterID: member.RequesterID, PersonID: member.PersonID, Joiners: member.Joiners, Makers: member.Makers}
		isOwn := askerBar(asked, caller) != nil
		if member.State == store.AwaitingApproval && guardedMember(member).allows(caller, auth.Approver) && !isOwn {
			digests[member.ID] = member.PlanDigest
		}
	}
	return digests
}
