package rollout

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store"
)

// View is a rollout as one caller sees it. It belongs to no team: whoever sees one of its requests sees it.
type View struct {
	ID, URL string
	// Seq is higher for a newer rollout.
	Seq                        int64
	Spec                       waves.Rollout
	RequesterID, RequesterName string
	State                      store.RolloutState
	StateDetail                string
	// Wave is the one under way, from 1.
	Wave, WaveCount int
	SoakEndsAt      *time.Time
	// HaltedByCheck says that it was the drift check after a soak that halted it.
	HaltedByCheck        bool
	CreatedAt, UpdatedAt time.Time

	// Members are by wave. They and Skipped leave out other teams'. Hidden counts the members that are left out.
	Members []Member
	Skipped []store.Skipped
	Hidden  int
	// ShowsSelector is false where that could name another team's clusters. It and the waves are then left out of the spec.
	ShowsSelector bool
	// Withheld has the pointers of what is left out of its patch.
	Withheld []string
}

// Member is one of a rollout's requests.
type Member struct {
	ID, EnablementID, ClusterID, ClusterName string
	// Team, RequesterTeam and ApproverTeams say who has a part in it.
	Team, RequesterTeam string
	ApproverTeams       []string
	// These have asked for it, in one way or another, and so cannot approve it.
	RequesterID, PersonID string
	Joiners, Makers       []string
	// Name is the enablement's.
	Name        string
	State       store.State
	StateDetail string
	Wave        int32
	Turn        store.Turn
	Environment string
	// PlanDigest is empty, and Outline nil, until it is planned.
	PlanDigest string
	Outline    *waves.Outline
	// Unfinished is what its run has left half done, until a later request has finished or undone that.
	Unfinished *store.Unfinished
}

func (m Member) object() state.Object {
	return state.RequestObject(store.Request{ID: m.ID, ClusterID: m.ClusterID, Team: m.Team, RequesterTeam: m.RequesterTeam, ApproverTeams: m.ApproverTeams})
}

func (m Member) isUnfinished() bool {
	return m.State == store.Planning || awaitsPerson(m.State) || m.State.IsApproved()
}

// view leaves out what is other teams', and withholds free-form text as for a request.
func (s *Service) view(caller auth.Caller, snapshot Snapshot) View {
	v := s.wholeView(snapshot)
	v.Members = lo.Filter(snapshot.members, func(member Member, _ int) bool { return member.object().IsVisibleTo(caller) })
	v.Hidden = len(snapshot.members) - len(v.Members)
	// Its maker could see them all when they were skipped.
	isMaker := caller.ID == v.RequesterID
	v.Skipped = lo.Filter(v.Skipped, func(skipped store.Skipped, _ int) bool {
		return isMaker || state.TeamObject(skipped.Team).IsVisibleTo(caller)
	})
	v.ShowsSelector = v.Hidden == 0 && len(v.Skipped) == len(snapshot.row.Skipped) && (isMaker || caller.SeesAll() || v.selectsOnlyShown())
	if !v.ShowsSelector {
		v.Spec.Selector, v.Spec.Waves = waves.Selector{}, nil
	}
	if !slices.ContainsFunc(v.Members, func(member Member) bool { return member.object().ShowsTextTo(caller) }) {
		v.Spec.Patch, v.Withheld = withhold.Spec(v.Spec.Kind, "/patch", v.Spec.Patch)
	}
	return v
}

func (s *Service) wholeView(snapshot Snapshot) View {
	r := snapshot.row
	v := View{
		ID: r.ID, URL: s.db.Config.BaseURL + "/rollouts/" + r.ID, Seq: r.Seq, Spec: r.Spec, RequesterID: r.RequesterID, RequesterName: r.RequesterName,
		State: r.State, StateDetail: r.StateDetail, Wave: int(r.Wave), SoakEndsAt: r.SoakEndsAt, HaltedByCheck: r.State == store.RolloutHalted && r.ChecksAskedAt != nil,
		CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, Members: snapshot.members, Skipped: r.Skipped,
	}
	for _, member := range snapshot.members {
		v.WaveCount = max(v.WaveCount, int(member.Wave))
	}
	return v
}

// selectsOnlyShown tells whether each cluster and team that the selector names is one of the view's own.
func (v View) selectsOnlyShown() bool {
	var shown []waves.Cluster
	for _, member := range v.Members {
		shown = append(shown, waves.Cluster{Name: member.ClusterName, Team: member.Team})
	}
	for _, skipped := range v.Skipped {
		shown = append(shown, waves.Cluster{Name: skipped.ClusterName, Team: skipped.Team})
	}
	given := v.Spec.Selector
	return len(waves.Selector{Names: slices.Concat(given.Names, given.Except), Teams: given.Teams}.Unmatched(shown)) == 0
}

// Groups are the members' plans by likeness, the odd ones first.
func (v View) Groups() waves.Groups {
	var groups waves.Groups
	for _, member := range v.Members {
		if member.Outline != nil {
			groups.Add(member.ID, *member.Outline)
		}
	}
	return groups.OutliersFirst()
}

// Digest stands for the digests of all the members' plans, where a person has to type it.
func (v View) Digest() string {
	return "sha256:" + state.Fingerprint(lo.SliceToMap(v.Members, func(member Member) (string, string) { return member.ID, member.PlanDigest }))
}

// Approvable gives the digest of each plan that awaits approval, and that the caller has the role for, by its request's id.
// Its cluster's rules may still want someone else.
func (v View) Approvable(caller auth.Caller) map[string]string {
	digests := map[string]string{}
	for _, member := range v.Members {
		asked := store.Request{RequesterID: member.RequesterID, PersonID: member.PersonID, Joiners: member.Joiners, Makers: member.Makers}
		if member.State == store.AwaitingApproval && member.object().Allows(caller, auth.Approver) && request.WhySelfApproval(asked, caller) == nil {
			digests[member.ID] = member.PlanDigest
		}
	}
	return digests
}
