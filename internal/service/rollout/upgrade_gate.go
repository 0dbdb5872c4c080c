package rollout

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	// settlingTime is how long work must seem to be left before it is asked for. A node that has just gone may still be listed.
	settlingTime = 10 * time.Second
	// abortPatience is short, since someone is watching an abort.
	abortPatience = 30 * time.Second
)

// gate stands before each request of an upgrade, through its soak and its waits, and at its end. It decides from one look, with no I/O.
type gate struct {
	*track
	seen   sight
	now    time.Time
	soak   time.Duration
	aborts bool
}

// obstacle is why a gate is closed.
type obstacle struct {
	why string
	// halts says that it halts the upgrade once it has lasted for the patience, and maySkip that a person can then let it past.
	halts, maySkip bool
	patience       time.Duration
}

// judge ends the stages that are over. With no obstacle, either the track is done or its next request may start.
func (g gate) judge() *obstacle {
	if closed := g.outlineAbort(); closed != nil {
		return closed
	}
	for {
		stage, hasRequest := g.stage(), g.hasRequestLeft()
		isLast := g.stageIndex() >= len(g.Progress.Stages)-1
		if stage != nil && !hasRequest && !isLast && len(stage.Waits) == 0 && stage.Name != plan.StageSoak {
			g.endStage()
			continue
		}
		if stage != nil {
			if closed := g.inStage(stage, hasRequest); closed != nil {
				return closed
			}
		}
		switch {
		case hasRequest:
			return g.beforeRequest(stage)
		case isLast:
			if closed := g.atEnd(); closed != nil || g.Progress.Done {
				return closed
			}
		default:
			g.endStage()
		}
	}
}

// outlineAbort gives an abort its stages, once nothing is under way that would change them.
func (g gate) outlineAbort() *obstacle {
	if g.Progress.Outlined {
		return nil
	}
	if closed := lo.CoalesceOrEmpty(g.othersUpdate(), g.unread(true)); closed != nil {
		return closed
	}
	g.insert(g.stagesOf(g.seen.left))
	g.Progress.Outlined, g.Progress.SkipsGate = true, false
	return nil
}

func (g gate) inStage(stage *store.Stage, hasRequest bool) *obstacle {
	if stage.Name == plan.StageSoak && stage.SoakEndsAt == nil {
		stage.SoakEndsAt = new(g.now.Add(g.soak))
	}
	if closed := lo.CoalesceOrEmpty(g.illHealth(), g.othersUpdate()); closed != nil {
		return closed
	}
	// An abort goes on through a cluster that cannot be read, unless that hides whether a wait is over.
	if closed := g.unread(true); closed != nil && (!g.aborts || len(stage.Waits) > 0) {
		return closed
	}
	left := g.seen.left
	stage.Waits = messagesOf(left.Waits, func(wait plan.StageWait) bool { return left.Compare(wait.Stage, stage.Name) <= 0 })
	// Its own waits do not hold up its requests.
	if due := messagesOf(left.Waits, func(wait plan.StageWait) bool {
		order := left.Compare(wait.Stage, stage.Name)
		return order < 0 || order == 0 && !hasRequest
	}); len(due) > 0 {
		return waitingFor(due)
	}
	if stage.SoakEndsAt != nil && g.now.Before(*stage.SoakEndsAt) {
		return &obstacle{why: "It soaks until " + timeText(*stage.SoakEndsAt) + "."}
	}
	return nil
}

// beforeRequest keeps the control plane from moving ahead of what has turned up for the stages before it.
func (g gate) beforeRequest(stage *store.Stage) *obstacle {
	if next, found := g.next(); stage.Name != plan.StageControlPlane || found && !next.Preview {
		return nil
	}
	left := g.seen.left
	// Whether a rollback takes force may have changed while the nodes went back.
	due := lo.Filter(left.Requests, func(request plan.StagedRequest, _ int) bool { return request.Stage == stage.Name })
	if len(stage.Unmade) > 0 && len(due) > 0 && g.seen.whyIncomplete() == "" {
		stage.Unmade = g.stagesFor(due)[0].Unmade
	}
	return g.addTurnedUp(lo.Filter(left.Requests, func(request plan.StagedRequest, _ int) bool { return left.Compare(request.Stage, stage.Name) < 0 }), func() {})
}

// atEnd lets a track be done only on a whole look that finds nothing left. No person can skip that.
func (g gate) atEnd() *obstacle {
	left := g.seen.left
	if closed := lo.CoalesceOrEmpty(g.othersUpdate(), g.unread(false)); closed != nil {
		return closed
	}
	switch {
	case len(left.Requests) > 0:
		return g.addTurnedUp(left.Requests, g.endStage)
	case len(left.Waits) > 0:
		return waitingFor(messagesOf(left.Waits, func(plan.StageWait) bool { return true }))
	case len(left.Holds) > 0:
		return &obstacle{why: "A hold is still on. " + sentences(left.Holds), halts: true, patience: g.patience()}
	}
	g.endStage()
	g.Progress.Done = true
	return nil
}

// addTurnedUp has some requests that the outline had not run next. Each awaits a person, unless an abort has it on its list.
func (g gate) addTurnedUp(requests []plan.StagedRequest, first func()) *obstacle {
	if len(requests) == 0 {
		return nil
	}
	names := english.Some(lo.Map(requests, func(request plan.StagedRequest, _ int) string { return request.Kind + " " + request.Name }))
	fingerprint, since := state.Fingerprint(requests), g.Progress.Gate.TroubledSince
	switch {
	case fingerprint == g.Progress.Added:
		return &obstacle{why: "Work is still left after it was asked for again: " + names + ".", halts: true, patience: g.patience()}
	case since == nil || g.now.Sub(*since) < settlingTime:
		return &obstacle{why: "Work seems to be left: " + names + ".", halts: true, patience: planner.GatePatience}
	}
	first()
	g.insert(g.stagesFor(requests))
	g.Progress.Added = fingerprint
	return nil
}

func (g gate) stagesFor(requests []plan.StagedRequest) []store.Stage {
	return g.stagesOf(plan.Upgrade{Hop: g.seen.left.Hop, Requests: requests})
}

// stagesOf gives those of an outline that has no previews.
func (g gate) stagesOf(left plan.Upgrade) []store.Stage {
	stages := stagesOf(left, g.seen.specs, false)
	for i, stage := range stages {
		stages[i].Aborts = g.aborts
		for j, unmade := range stage.Unmade {
			stage.Unmade[j].Staging.Aborts = g.aborts
			stage.Unmade[j].Staging.Listed = g.aborts && slices.ContainsFunc(g.seen.approved, func(listed plan.Proposal) bool { return isSameRequest(listed, unmade.Request) })
		}
	}
	return stages
}

// illHealth holds up no abort.
func (g gate) illHealth() *obstacle {
	health := g.seen.health
	if g.aborts || g.Progress.SkipsGate {
		return nil
	}
	switch health.Verdict() {
	case planner.GateHalt:
		return &obstacle{why: health.Detail(), halts: true, maySkip: true}
	case planner.GateUnhealthy, planner.GateUnread:
		return &obstacle{why: health.Detail(), halts: true, maySkip: true, patience: health.Patience()}
	}
	return nil
}

func (g gate) othersUpdate() *obstacle {
	if updates := g.seen.health.Updates; len(updates) > 0 {
		return &obstacle{why: "It waits for an update of the cluster to end. " + sentences(updates)}
	}
	return nil
}

// unread is for a look that may have missed work that is left.
func (g gate) unread(maySkip bool) *obstacle {
	why := g.seen.whyIncomplete()
	if why == "" || maySkip && g.Progress.SkipsGate {
		return nil
	}
	return &obstacle{why: why, halts: true, maySkip: maySkip, patience: g.patience()}
}

func (s sight) whyIncomplete() string {
	found, _ := lo.Find(s.left.Findings, func(advice plan.Advice) bool { return advice.Severity == plan.SeverityBlocker || advice.Skipped != "" })
	return found.Message
}

func (g gate) patience() time.Duration {
	return lo.Ternary(g.aborts, abortPatience, planner.GatePatience)
}

func waitingFor(changes []string) *obstacle {
	return &obstacle{why: "It waits for a change that is not Fitout's to make. " + sentences(changes)}
}

// record keeps what the gate has found. Nil is an open gate.
func (g gate) record(closed *obstacle) {
	before, found := g.Progress.Gate, store.Gate{LookedAt: &g.now}
	if closed != nil {
		found.Why, found.ClosedSince = audit.Storable(closed.why), lo.CoalesceOrEmpty(before.ClosedSince, &g.now)
	}
	if closed != nil && closed.halts {
		if before.TroubledSince == nil { // So that the next look comes soon, also late in a soak.
			found.ClosedSince = &g.now
		}
		found.TroubledSince = lo.CoalesceOrEmpty(before.TroubledSince, &g.now)
		found.Halts = g.now.Sub(*found.TroubledSince) >= closed.patience
		found.MaySkip = found.Halts && closed.maySkip
	}
	g.Progress.Gate = found
}

// note keeps what a look has found of holds and of the way back. One that is incomplete takes nothing back.
func (t *track) note(seen sight) {
	standing, left, isWhole := &t.Standing, seen.left, seen.whyIncomplete() == ""
	standing.Holds = lo.Ternary(isWhole || len(left.Holds) > 0, left.Holds, t.holds())
	if isWhole || len(left.RollbackNeeds) > 0 {
		standing.RollbackNeeds = left.RollbackNeeds
	}
	hop, version := standing.Hop, seen.sighting.KubernetesVersion
	if hop.Rollback || hop.From == hop.To || version == "" {
		return
	}
	if refusal, found := lo.Find(left.Findings, func(advice plan.Advice) bool { return advice.Code == eks.NoRollback }); found || isWhole {
		standing.NoRollback = refusal.Message
	}
	standing.Moved = version == hop.To
	if !standing.Moved || standing.NoRollback != "" {
		standing.RollbackUntil = nil
	} else if at := seen.health.UpgradedAt; !at.IsZero() {
		standing.RollbackUntil = new(at.Add(eks.RollbackWindow))
	}
}

// sentences joins as many as a detail can bear.
func sentences(all []string) string {
	const most = 5
	if len(all) > most {
		return strings.Join(all[:most], " ") + " There are more."
	}
	return strings.Join(all, " ")
}

func timeText(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 MST") }
