package rollout

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

var upward = plan.Hop{From: "1.33", To: "1.34"}

// trackOf reads stages such as "prepare:done addons:previewed", each with the state of its one request, or "waits".
func trackOf(text string) *track {
	row := store.ListTracksRow{ClusterID: "clu_1", ClusterName: "orders", Team: "orders", Wave: 1, Standing: store.Standing{Hop: upward, Digest: "outline"}}
	row.Progress = store.Progress{Outlined: true, Started: true}
	var members []Member
	for i, word := range strings.Fields(text) {
		name, in, _ := strings.Cut(word, ":")
		stage := store.Stage{Number: int32(i + 1), Name: plan.Stage(name), Done: in == "done"}
		member := Member{ID: name, ClusterID: row.ClusterID, Team: row.Team, Stage: stage.Number, State: store.State(in), Turn: store.TurnTaken}
		switch in {
		case "waits":
			stage.Waits = []string{"Its owner has to."}
		case "previewed":
			member.Preview, member.Turn = true, store.TurnAwaited
			members = append(members, member)
		case "", "done":
		default:
			members = append(members, member)
		}
		row.Progress.Stages = append(row.Progress.Stages, stage)
	}
	return tracksOf([]store.ListTracksRow{row}, members)[0]
}

func requestsIn(stages ...plan.Stage) []plan.StagedRequest {
	return lo.Map(stages, func(stage plan.Stage, _ int) plan.StagedRequest {
		return plan.StagedRequest{Stage: stage, Proposal: plan.Proposal{Kind: "node-pool", Name: string(stage), Spec: json.RawMessage(`{}`)}}
	})
}

// outcome judges a gate at each of some times from now, and says where that leaves its track.
func outcome(g gate, after ...time.Duration) string {
	for _, passed := range append([]time.Duration{0}, after...) {
		g.now = now.Add(passed)
		g.record(g.judge())
	}
	found, at := g.Progress.Gate, lo.FromPtr(g.stage()).Name
	switch {
	case g.Progress.Done:
		return "done"
	case found.Halts:
		return fmt.Sprintf("%s halts, skip %t", at, found.MaySkip)
	case found.Why != "":
		return fmt.Sprint(at, " waits")
	}
	return fmt.Sprint(at, " goes")
}

func TestWhatAGateDecides(t *testing.T) {
	var (
		alarm   = planner.Health{Halts: []string{"An alarm fires."}}
		worse   = planner.Health{Worse: []string{"A node is not ready."}}
		busy    = planner.Health{Updates: []string{"EKS is at work."}}
		skipped = plan.Upgrade{Findings: []plan.Advice{{Finding: plan.Skipped("", "the nodes", "access was denied")}}}
		waitIn  = func(stage plan.Stage) plan.Upgrade { return plan.Upgrade{Waits: []plan.StageWait{{Stage: stage}}} }
		long    = []time.Duration{planner.GatePatience}
		settled = []time.Duration{settlingTime}
	)
	for name, c := range map[string]struct {
		stages        string
		health        planner.Health
		left          plan.Upgrade
		soak          time.Duration
		skips, aborts bool
		after         []time.Duration
		want          string
	}{
		"all is well":                   {stages: "prepare:succeeded control_plane:previewed", want: "control_plane goes"},
		"an alarm":                      {stages: "prepare:succeeded control_plane:previewed", health: alarm, want: "control_plane halts, skip true"},
		"an alarm that is skipped":      {stages: "control_plane:previewed", health: alarm, skips: true, want: "control_plane goes"},
		"a skip is for one stage":       {stages: "control_plane:succeeded addons:previewed", health: alarm, skips: true, want: "addons halts, skip true"},
		"ill health at first":           {stages: "addons:previewed", health: worse, want: "addons waits"},
		"ill health that lasts":         {stages: "addons:previewed", health: worse, after: long, want: "addons halts, skip true"},
		"another's update":              {stages: "control_plane:previewed", health: busy, skips: true, after: long, want: "control_plane waits"},
		"a check that could not run":    {stages: "addons:previewed", left: skipped, after: long, want: "addons halts, skip true"},
		"a soak":                        {stages: "soak addons:previewed", soak: time.Hour, after: long, want: "soak waits"},
		"an alarm in the soak":          {stages: "soak addons:previewed", soak: time.Hour, health: alarm, want: "soak halts, skip true"},
		"a soak that is over":           {stages: "soak addons:previewed", soak: time.Minute, after: long, want: "addons goes"},
		"no soak":                       {stages: "control_plane:succeeded soak addons:previewed", want: "addons goes"},
		"a wait":                        {stages: "addons:waits fargate:previewed", left: waitIn(plan.StageAddons), after: long, want: "addons waits"},
		"a wait that is over":           {stages: "addons:waits fargate:previewed", want: "fargate goes"},
		"a wait beside a request":       {stages: "addons:previewed", left: waitIn(plan.StageAddons), want: "addons goes"},
		"a new wait of an earlier one":  {stages: "control_plane:previewed", left: waitIn(plan.StagePrepare), want: "control_plane waits"},
		"a wait of a later one":         {stages: "addons:previewed", left: waitIn(plan.StageFargate), want: "addons goes"},
		"new work before the move":      {stages: "control_plane:previewed", left: plan.Upgrade{Requests: requestsIn(plan.StageCatchUp, plan.StageControlPlane)}, after: settled, want: "catch_up goes"},
		"the end":                       {stages: "fargate:succeeded", want: "done"},
		"nothing to do":                 {want: "done"},
		"an end that cannot be read":    {stages: "fargate:succeeded", left: skipped, skips: true, after: long, want: "fargate halts, skip false"},
		"a hold at the end":             {stages: "fargate:succeeded", left: plan.Upgrade{Holds: []string{"Held."}}, after: long, want: "fargate halts, skip false"},
		"a new wait at the end":         {stages: "soak", left: waitIn(plan.StageNodeGroups), after: long, want: "soak waits"},
		"work that may be just ending":  {stages: "fargate:succeeded", left: plan.Upgrade{Requests: requestsIn(plan.StageNodeGroups)}, want: "fargate waits"},
		"work that has turned up":       {stages: "fargate:succeeded", left: plan.Upgrade{Requests: requestsIn(plan.StageNodeGroups)}, after: settled, want: "node_groups goes"},
		"an alarm in an abort":          {stages: "addons:previewed", aborts: true, health: alarm, left: skipped, want: "addons goes"},
		"an update before an abort":     {stages: "addons:previewed", aborts: true, health: busy, want: "addons waits"},
		"an abort's end cannot be read": {stages: "addons:succeeded", aborts: true, left: skipped, after: []time.Duration{abortPatience}, want: "addons halts, skip false"},
	} {
		t.Run(name, func(t *testing.T) {
			g := gate{track: trackOf(c.stages), seen: sight{health: c.health, left: c.left}, soak: c.soak, aborts: c.aborts}
			g.seen.left.Hop, g.Progress.SkipsGate = lo.Ternary(c.aborts, upward.Back(), upward), c.skips
			if got := outcome(g, c.after...); got != c.want {
				t.Errorf("got %q, want %q: %s", got, c.want, g.Progress.Gate.Why)
			}
		})
	}
}

func TestWorkThatTurnsUpIsAskedForOnce(t *testing.T) {
	g := gate{track: trackOf("fargate:succeeded"), seen: sight{left: plan.Upgrade{Hop: upward, Requests: requestsIn(plan.StageFargate)}}}
	outcome(g, settlingTime)
	g.stage().Unmade = nil
	if got := outcome(g, planner.GatePatience); got != "fargate halts, skip false" || len(g.Progress.Stages) != 2 {
		t.Errorf("got %q with the stages %v", got, g.Progress.Stages)
	}
}

func TestAnAbortRunsTheWayBackAndKnowsWhatWasListed(t *testing.T) {
	g := gate{track: trackOf("control_plane:done soak addons:previewed"), aborts: true}
	g.seen.left = plan.Upgrade{Hop: upward.Back(), Requests: requestsIn(plan.StageAddons, plan.StageControlPlane)}
	g.seen.approved = proposalsOf(g.seen.left.Requests)
	g.seen.approved[1].Spec = json.RawMessage(`{"force": false}`)
	g.turnRound(now)
	if got := outcome(g); got != "addons goes" {
		t.Errorf("got %q", got)
	}
	got := lo.Map(g.Progress.Stages, func(stage store.Stage, _ int) string {
		return fmt.Sprint(stage.Number, stage.Skipped, stage.Aborts, len(stage.Unmade) > 0 && stage.Unmade[0].Staging.Listed)
	})
	if want := "1 false false false, 2 true false false, 3 true false false, 4 false true true, 5 false true false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhenAnAbortIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		stages   string
		standing store.Standing
		isDone   bool
		want     string
	}{
		"before the control plane": {stages: "prepare:applying control_plane:previewed", standing: store.Standing{NoRollback: "1.32 is unsupported."}},
		"as it moves for good":     {stages: "control_plane:applying", standing: store.Standing{NoRollback: "1.32 is unsupported."}, want: "1.32 is unsupported."},
		"once that has failed":     {stages: "control_plane:failed", standing: store.Standing{NoRollback: "1.32 is unsupported."}},
		"within the window":        {stages: "soak", standing: store.Standing{Moved: true, RollbackUntil: new(now.Add(time.Hour))}},
		"after it":                 {stages: "soak", standing: store.Standing{Moved: true, RollbackUntil: &now}, want: "ended at 2026-03-01 09:00 UTC"},
		"a cluster that is done":   {stages: "soak:done", standing: store.Standing{Moved: true, RollbackUntil: &now}, isDone: true},
	} {
		t.Run(name, func(t *testing.T) {
			only := trackOf(c.stages)
			only.Standing, only.Progress.Done = c.standing, c.isDone
			var err error
			if refusal := whyNotAbort(store.Rollout{Upgrade: &store.Upgrade{}}, []*track{only}, now); refusal != nil {
				err = refusal
			}
			wantError(t, err, c.want)
		})
	}
}

func TestWhenATrackIsLookedAt(t *testing.T) {
	ago := func(passed time.Duration) *time.Time { return new(now.Add(-passed)) }
	for name, c := range map[string]struct {
		gate              store.Gate
		expires, soakEnds *time.Time
		hasTurn, want     bool
	}{
		"at first":                     {want: true},
		"while a worker looks":         {expires: ago(-time.Second)},
		"once that has died":           {expires: ago(time.Second), want: true},
		"at once after a request":      {gate: store.Gate{LookedAt: &now}, want: true},
		"as a request starts":          {gate: store.Gate{LookedAt: &now}, hasTurn: true},
		"as that waits for its window": {gate: store.Gate{LookedAt: ago(time.Minute)}, hasTurn: true, want: true},
		"a gate that has just closed":  {gate: store.Gate{LookedAt: ago(time.Second), ClosedSince: ago(time.Second)}, want: true},
		"one that has long been":       {gate: store.Gate{LookedAt: ago(10 * time.Second), ClosedSince: ago(time.Hour)}},
		"the end of a soak":            {gate: store.Gate{LookedAt: ago(time.Second), ClosedSince: ago(time.Hour)}, soakEnds: &now, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			only := trackOf("addons:queued")
			only.members[0].Turn = lo.Ternary(c.hasTurn, store.TurnGiven, store.TurnAwaited)
			only.Progress.Gate, only.LookExpiresAt, only.stage().SoakEndsAt = c.gate, c.expires, c.soakEnds
			if got := only.needsLook(now); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestAStageAsksAgainForARequestThatARetryHasExcused(t *testing.T) {
	only := trackOf("addons:previewed")
	only.members = append(only.members, Member{ID: "req_1", PreviewID: "addons", Stage: 1, State: store.Rejected, Turn: store.TurnGiven})
	if _, found := only.next(); found || ids(only.stuck()) != "req_1" {
		t.Errorf("a rejected request does not hold up its stage: %v", only.stuck())
	}
	only.members[1].Turn = store.TurnExcused
	if next, _ := only.next(); next.ID != "addons" || len(only.stuck()) > 0 {
		t.Errorf("got %v next, and %v stuck", next, only.stuck())
	}
}

func TestAStageAsksAgainForARequestWithNoPreview(t *testing.T) {
	g := gate{track: trackOf("karpenter_nodes:cancelled lift_hold:previewed"), aborts: true}
	g.members[0].Turn = store.TurnExcused
	g.askAgain(store.Request{Stage: 1, Name: "replace", Staging: &store.Staging{Listed: true}})
	if got, unmade := outcome(g), g.stage().Unmade; got != "karpenter_nodes goes" || len(unmade) != 1 || !unmade[0].Staging.Listed {
		t.Errorf("got %q with %v", got, unmade)
	}
}

func TestARollbackHasForceOnlyIfItNeedsThatAtItsTurn(t *testing.T) {
	const plain, forced = `{"rollback":true}`, `{"force":true,"rollback":true}`
	rollback := func(spec string) plan.Upgrade {
		left := plan.Upgrade{Hop: upward.Back(), Requests: requestsIn(plan.StageControlPlane)}
		left.Requests[0].Spec = json.RawMessage(spec)
		return left
	}
	for atFirst, atItsTurn := range map[string]string{plain: forced, forced: plain} {
		g := gate{track: trackOf("soak"), aborts: true, seen: sight{left: rollback(atFirst), approved: proposalsOf(rollback(plain).Requests)}}
		g.turnRound(now)
		outcome(g)
		g.seen.left = rollback(atItsTurn)
		outcome(g)
		if got := g.stage().Unmade[0]; string(got.Request.Spec) != atItsTurn || got.Staging.Listed != (atItsTurn == plain) || !got.Staging.Aborts {
			t.Errorf("after %s it asks for %s with %+v", atFirst, got.Request.Spec, got.Staging)
		}
	}
}

func TestAHoldIsToldOfThoughNoLookHasSeenIt(t *testing.T) {
	g := gate{track: trackOf("hold:succeeded control_plane:previewed")}
	g.seen.left = plan.Upgrade{Hop: upward, Findings: []plan.Advice{{Finding: plan.Skipped("", "Karpenter", "access was denied")}}}
	g.note(g.seen)
	if got := outcome(g); got != "control_plane waits" || len(g.holds()) == 0 {
		t.Errorf("got %q with the holds %q", got, g.holds())
	}
	if g.note(sight{}); len(g.holds()) > 0 {
		t.Errorf("a whole look that finds none leaves %q", g.holds())
	}
}

func TestACancelledUpgradeSaysWhatItLeaves(t *testing.T) {
	parent := store.Rollout{Upgrade: &store.Upgrade{To: "1.34"}}
	for stages, want := range map[string]string{
		"hold:previewed":    "",
		"prepare:succeeded": "It leaves the cluster half way. To finish, ask for an upgrade to 1.34 again.",
		"hold:applying": "It leaves the cluster half way. Karpenter may be held, since the request that holds it has begun. " +
			"To finish, ask for an upgrade to 1.34 again. An upgrade to the version that a cluster has now also ends its hold.",
	} {
		if got := leftBehind(parent, []*track{trackOf(stages)}); got != want {
			t.Errorf("with %s got %q", stages, got)
		}
	}
}
