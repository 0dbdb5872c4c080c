package rollout

import (
	"cmp"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// StageState says how far a stage has come.
type StageState string

// The states. A stage waits for a gate, a window or an owner, and is skipped where its parent ended or turned round before it did.
const (
	StagePending   StageState = "pending"
	StageRunning   StageState = "running"
	StageWaiting   StageState = "waiting"
	StageHalted    StageState = "halted"
	StageSucceeded StageState = "succeeded"
	StageSkipped   StageState = "skipped"
)

// StageView is one stage on one cluster.
type StageView struct {
	Name                          plan.Stage
	Title, ClusterID, ClusterName string
	// Aborts says that it is a stage of the abort.
	Aborts      bool
	State       StageState
	StateDetail string
	SoakEndsAt  *time.Time
	Requests    []StageRequest
	WaitsFor    []string
}

// StageRequest is a preview until its turn has come, and then the request that has that as its PreviewID.
type StageRequest struct {
	ID, PreviewID, Kind, Name string
	State                     store.State
	StateDetail, PlanDigest   string
	Risk                      plan.Risk
	Changes, Differences      []string
}

func (t *track) stageViews(parent store.RolloutState) []StageView {
	return lo.Map(t.Progress.Stages, func(stage store.Stage, _ int) StageView {
		view := StageView{
			Name: stage.Name, Title: stage.Name.Title(), ClusterID: t.ClusterID, ClusterName: t.ClusterName, Aborts: stage.Aborts, SoakEndsAt: stage.SoakEndsAt, WaitsFor: stage.Waits,
			Requests: lo.Map(t.membersIn(&stage), func(m Member, _ int) StageRequest {
				outline := lo.FromPtr(m.Outline)
				return StageRequest{
					ID: m.ID, PreviewID: m.PreviewID, Kind: m.Kind, Name: m.Name, State: m.State, StateDetail: m.StateDetail, PlanDigest: m.PlanDigest,
					Risk: outline.Risk, Changes: outline.Changes, Differences: m.Differences,
				}
			}),
		}
		view.State, view.StateDetail = t.stateOf(stage, parent)
		return view
	})
}

func (t *track) stateOf(stage store.Stage, parent store.RolloutState) (_ StageState, detail string) {
	next, hasNext := t.next()
	hasRequest := hasNext && !next.Preview && next.Stage == stage.Number
	stuck, isStuck := lo.Find(t.stuck(), func(member Member) bool { return member.Stage == stage.Number })
	isPresent := t.stage() != nil && t.stage().Number == stage.Number && t.Progress.Started
	switch gate := t.Progress.Gate; {
	case stage.Done:
		return StageSucceeded, ""
	case hasRequest && next.State.IsRunning():
		return StageRunning, ""
	case parent == store.RolloutPreviewed:
		return StagePending, ""
	case parent.IsFinished(), stage.Skipped && !hasRequest:
		return StageSkipped, ""
	case !isPresent && !hasRequest:
		return StagePending, ""
	case parent == store.RolloutPaused:
		return StageWaiting, "The upgrade is paused."
	case isStuck:
		return StageHalted, stuck.describe()
	case gate.Halts:
		return StageHalted, gate.Why
	case stage.Name == plan.StageSoak && gate.TroubledSince == nil && len(stage.Waits) == 0:
		return StageRunning, gate.Why
	case gate.Why != "" || hasRequest && next.State == store.Queued && next.StateDetail != "":
		return StageWaiting, cmp.Or(gate.Why, next.StateDetail)
	}
	return StageRunning, ""
}
