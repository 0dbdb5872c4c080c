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
	HaltedByCheck bool
	// SkippedChecks are the waves after whose failed check a person has let it go on.
	SkippedChecks        []int32
	CreatedAt, UpdatedAt time.Time

	// Members are by wave. They and Skipped leave out other teams'. Hidden counts the members that are left out.
	Members []Member
	Skipped []store.Skipped
	Hidden  int
	// ShowsSelector is false where that could name another team's clusters. It and the waves are then left out of the spec.
	ShowsSelector bool
	// Withheld has the pointers of what is left out of its patch.
	Withheld []string

	snapshot Snapshot
}

// Member is one of a parent's requests.
type Member struct {
	ID, EnablementID, ClusterID, ClusterName string
	// Team, RequesterTeam and ApproverTeams say who has a part in it.
	Team, RequesterTeam string
	ApproverTeams       []string
	// These have asked for it, in one way or another, and so cannot approve it.
	RequesterID, PersonID string
	Joiners, Makers       []string
	// Kind and Name are the enablement's.
	Kind, Name  string
	State       store.State
	StateDetail string
	Wave        int32
	Turn        store.Turn
	// Stage is the number of its stage on its track, or 0. The next four are as in the table requests.
	Stage                int32
	Preview, Preapproved bool
	PreviewID            string
	Differences          []string
	// RollsBack says that it has been asked to abort.
	RollsBack   bool
	Environment string
	// PlanDigest is empty, and Outline nil, until it is planned.
	PlanDigest string
	Outline    *waves.Outline
	// Unfinished is what its run has left half done, until a later request has finished or undone that.
	Unfinished *store.Unfinished
}

// request has as much of its row as access and approvals are decided on.
func (m Member) request() store.Request {
	return store.Request{
		ID: m.ID, ClusterID: m.ClusterID, State: m.State, Team: m.Team, RequesterTeam: m.RequesterTeam, ApproverTeams: m.ApproverTeams,
		RequesterID: m.RequesterID, PersonID: m.PersonID, Joiners: m.Joiners, Makers: m.Makers,
	}
}

func (m Member) object() state.Object { return state.RequestObject(m.request()) }

func (m Member) isUnfinished() bool {
	return m.State == store.Planning || awaitsPerson(m.State) || m.State.IsApproved()
}

// isStuck tells that it needs a person. A rollout goes on without a request that ends before its run, and a stage does not.
func (m Member) isStuck() bool {
	return !m.Preview && (m.State.IsHalted() || awaitsPerson(m.State) || hasFailed(m.State, m.Turn, m.Stage))
}

// view leaves out what is other teams', and withholds free-form text as for a request.
func (s *Service) view(caller auth.Caller, snapshot Snapshot) View {
	v := s.wholeView(snapshot)
	v.Members = lo.Filter(snapshot.members, func(member Member, _ int) bool { return member.object().IsVisibleTo(caller) })
	v.Hidden = len(snapshot.members) - len(v.Members)
	shown := lo.Map(v.Members, func(member Member, _ int) waves.Cluster {
		return waves.Cluster{Name: member.ClusterName, Team: member.Team}
	})
	v.Skipped, v.ShowsSelector = skippedShownTo(caller, snapshot.row, shown, v.Hidden)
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
		State: r.State, StateDetail: presentDetail(r, snapshot.members), SkippedChecks: r.SkippedChecks, snapshot: snapshot,
		Wave: int(r.Wave), SoakEndsAt: r.SoakEndsAt, HaltedByCheck: r.State == store.RolloutHalted && r.ChecksAskedAt != nil,
		CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, Members: snapshot.members, Skipped: r.Skipped,
	}
	for _, member := range snapshot.members {
		v.WaveCount = max(v.WaveCount, int(member.Wave))
	}
	return v
}

// skippedShownTo gives the skipped clusters that a caller sees, beside some of a parent's own. The selector is for those to whom it names no other.
func skippedShownTo(caller auth.Caller, r store.Rollout, shown []waves.Cluster, hidden int) (skipped []store.Skipped, showsSelector bool) {
	// Its maker could see them all when they were skipped.
	isMaker := caller.ID == r.RequesterID
	skipped = lo.Filter(r.Skipped, func(skipped store.Skipped, _ int) bool {
		return isMaker || state.TeamObject(skipped.Team).IsVisibleTo(caller)
	})
	for _, each := range skipped {
		shown = append(shown, waves.Cluster{Name: each.ClusterName, Team: each.Team})
	}
	given := r.Spec.Selector
	namesOthers := len(waves.Selector{Names: slices.Concat(given.Names, given.Except), Teams: given.Teams}.Unmatched(shown)) > 0
	return skipped, hidden == 0 && len(skipped) == len(r.Skipped) && (isMaker || caller.SeesAll() || !namesOthers)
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
func (v View) Digest() string { return digestOf(v.Members) }

// WholeDigest also covers the members that are hidden. It is the one that the rollout's maker hands to each team's approvers.
func (v View) WholeDigest() string { return digestOf(v.snapshot.members) }

func digestOf(members []Member) string {
	return "sha256:" + state.Fingerprint(lo.SliceToMap(members, func(member Member) (string, string) { return member.ID, member.PlanDigest }))
}

// HiddenAwaiting counts the hidden members that await approval.
func (v View) HiddenAwaiting() int {
	awaits := func(member Member) bool { return member.State == store.AwaitingApproval }
	return lo.CountBy(v.snapshot.members, awaits) - lo.CountBy(v.Members, awaits)
}

// Tally says how far a member's approval has come.
func (v View) Tally(m Member) request.Tally { return v.snapshot.tally(m) }

// Approvable gives the digest of each plan that the caller's approval would bring nearer to its run, by its request's id.
func (v View) Approvable(caller auth.Caller) map[string]string {
	digests := map[string]string{}
	for _, member := range v.Members {
		if member.State == store.AwaitingApproval && v.Tally(member).WhyNotApprove(caller) == nil {
			digests[member.ID] = member.PlanDigest
		}
	}
	return digests
}
