package rollout

import (
	"reflect"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// track is what a wave orders: requests that run one after another on a cluster, stage by stage.
// In a parent of one stage each request is a track by itself, which is not stored.
type track struct {
	store.ListTracksRow
	members []Member
	// stored is its row as it was read, or nil.
	stored *store.ListTracksRow
}

func tracksOf(rows []store.ListTracksRow, members []Member) []*track {
	if len(rows) == 0 {
		return lo.Map(members, func(member Member, _ int) *track {
			return &track{ListTracksRow: store.ListTracksRow{ClusterID: member.ClusterID, Wave: member.Wave}, members: []Member{member}}
		})
	}
	byCluster := lo.GroupBy(members, func(member Member) string { return member.ClusterID })
	return lo.Map(rows, func(row store.ListTracksRow, i int) *track {
		row.Progress.Stages = slices.Clone(row.Progress.Stages)
		return &track{ListTracksRow: row, members: byCluster[row.ClusterID], stored: &rows[i]}
	})
}

func (t *track) hasStages() bool { return t.stored != nil }

func (t *track) hasChanged() bool {
	return t.hasStages() && !reflect.DeepEqual(t.ListTracksRow, *t.stored)
}

func (t *track) isLeft() bool {
	if t.hasStages() {
		return !t.Progress.Done
	}
	return t.members[0].isUnfinished()
}

func (t *track) isUnderway() bool {
	if t.hasStages() {
		return t.Progress.Started
	}
	return t.members[0].Turn != store.TurnAwaited
}

// isBusy tells that one of its requests is being planned, runs, or needs a person.
func (t *track) isBusy() bool {
	next, found := t.next()
	return found && !next.Preview && (next.State != store.Queued || next.Turn.IsTaken() || next.RollsBack)
}

// next is the member whose turn it is: a request that is unfinished, or else a preview of the present stage.
func (t *track) next() (Member, bool) {
	if unfinished, found := lo.Find(t.members, func(member Member) bool { return !member.Preview && member.isUnfinished() }); found {
		return unfinished, true
	}
	if stage := t.stage(); stage != nil {
		return lo.Find(t.membersIn(stage), func(member Member) bool { return member.Preview })
	}
	return Member{}, false
}

// stage is the present one. It is nil once all have ended.
func (t *track) stage() *store.Stage {
	if i := t.stageIndex(); i < len(t.Progress.Stages) {
		return &t.Progress.Stages[i]
	}
	return nil
}

func (t *track) stageIndex() int {
	if i := slices.IndexFunc(t.Progress.Stages, func(stage store.Stage) bool { return !stage.Done && !stage.Skipped }); i >= 0 {
		return i
	}
	return len(t.Progress.Stages)
}

// membersIn are a stage's, in the order in which they run. A request stands in for its preview, until a retry has excused it.
func (t *track) membersIn(stage *store.Stage) []Member {
	requests, previews := lo.FilterReject(
		lo.Filter(t.members, func(member Member, _ int) bool {
			return member.Stage == stage.Number && member.Turn != store.TurnExcused
		}),
		func(member Member, _ int) bool { return !member.Preview })
	return append(requests, lo.Reject(previews, func(preview Member, _ int) bool {
		return slices.ContainsFunc(requests, func(request Member) bool { return request.PreviewID == preview.ID })
	})...)
}

// hasRequestLeft tells whether the present stage has one.
func (t *track) hasRequestLeft() bool {
	_, found := t.next()
	return found || t.stage() != nil && len(t.stage().Unmade) > 0
}

// isAbandoned tells a member whose stage an abort has cut short.
func (t *track) isAbandoned(member Member) bool {
	return slices.ContainsFunc(t.Progress.Stages, func(stage store.Stage) bool { return stage.Number == member.Stage && stage.Skipped })
}

// stuck lists the members that need a person. Of what an abort has cut short, that is only a rollback that has stopped.
func (t *track) stuck() []Member {
	return lo.Filter(t.members, func(member Member, _ int) bool {
		if t.isAbandoned(member) {
			return member.RollsBack && member.State.IsHalted()
		}
		return member.isStuck()
	})
}

// insert numbers some stages, and has them run next.
func (t *track) insert(stages []store.Stage) {
	for i := range stages {
		stages[i].Number = int32(len(t.Progress.Stages) + i + 1)
	}
	t.Progress.Stages = slices.Insert(t.Progress.Stages, t.stageIndex(), stages...)
}

// askAgain has the present stage make a request anew that a retry has excused. One with a preview is made from that.
func (t *track) askAgain(excused store.Request) {
	if stage := t.stage(); stage != nil && stage.Number == excused.Stage && excused.PreviewID == "" {
		stage.Unmade = append([]store.Unmade{unmadeOf(excused)}, stage.Unmade...)
	}
}

func (t *track) endStage() {
	if stage := t.stage(); stage != nil {
		stage.Done, stage.Waits = true, nil
	}
	t.Progress.SkipsGate = false
}

// position differs once anything has happened on it that a look at the cluster may have missed.
func (t *track) position() string {
	next, _ := t.next()
	return state.Fingerprint(t.Progress.Outlined, t.stageIndex(), len(t.members), next.ID, t.isBusy())
}

// object is what access to it is decided on. The teams that the rules name for one of its plans have a part in it.
func (t *track) object() state.Object {
	object := state.TeamObject(t.Team)
	for _, member := range t.members {
		object.Approvers = append(object.Approvers, member.ApproverTeams...)
	}
	return object
}

func clustersOf(tracks []*track) []string {
	return lo.Map(tracks, func(t *track, _ int) string { return t.ClusterID })
}

func tracksLeft(tracks []*track) []*track {
	return lo.Filter(tracks, func(t *track, _ int) bool { return t.isLeft() })
}
