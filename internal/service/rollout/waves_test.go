package rollout

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// wantError wants an error that has a text, or none for an empty text.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

var now = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// inSecondWave is a transaction with no database, for what is decided before the first query.
func inSecondWave(members ...Member) *transaction {
	return &transaction{Tx: &state.Tx{Now: now}, Rollout: store.Rollout{Wave: 2}, members: members, tracks: tracksOf(nil, members)}
}

// membersOf reads members such as "queued:given", which is a state and a turn. Their ids count from 1.
func membersOf(text string) []Member {
	return lo.Map(strings.Fields(text), func(word string, i int) Member {
		in, turn, _ := strings.Cut(word, ":")
		return Member{ID: fmt.Sprint(i + 1), State: store.State(in), Turn: store.Turn(turn), Wave: 2}
	})
}

func TestWhichMembersAreStuck(t *testing.T) {
	for name, c := range map[string]struct {
		wave int32
		turn store.Turn
		want string
	}{
		"before their runs":  {2, store.TurnGiven, "blocked awaiting_approval paused failed expired"},
		"in an earlier wave": {1, store.TurnGiven, "blocked awaiting_approval paused failed expired"},
		"once they have run": {2, store.TurnTaken, "blocked awaiting_approval paused failed aborting aborted rejected superseded cancelled expired"},
		"after a retry":      {2, store.TurnExcused, "blocked awaiting_approval paused failed expired"},
		"in a later wave":    {3, store.TurnAwaited, ""},
	} {
		t.Run(name, func(t *testing.T) {
			members := lo.Map(store.States, func(in store.State, _ int) Member {
				return Member{ID: string(in), State: in, Wave: c.wave, Turn: c.turn}
			})
			if got := ids(inSecondWave(members...).stuck()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatARolloutWaitsForBeforeItStarts(t *testing.T) {
	for name, c := range map[string]struct {
		members []Member
		want    string
	}{
		"nothing":               {membersOf("queued succeeded rejected cancelled superseded"), ""},
		"one approval":          {membersOf("queued awaiting_approval"), "1 is awaiting approval"},
		"several things":        {membersOf("blocked awaiting_approval expired awaiting_approval"), "2 are awaiting approval and 1 is blocked and 1 has expired"},
		"failures with no plan": {membersOf("failed failed"), "2 have failed"},
		"a failure with a plan": {[]Member{{State: store.Failed, PlanDigest: "sha256:1"}}, ""},
		"a new plan":            {membersOf("planning"), "1 is planning"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := countStates(inSecondWave(c.members...).unapproved()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhoseTurnIsNext(t *testing.T) {
	for name, c := range map[string]struct{ members, want string }{
		"as many as may run at once": {"queued:awaited queued:awaited queued:awaited", "1 2"},
		"beside one that runs":       {"applying:taken queued:awaited queued:awaited", "2"},
		"beside one that is held":    {"queued:given queued:awaited queued:awaited", "2"},
		"with no room":               {"applying:taken queued:given applying:taken queued:awaited", ""},
		"past one that is replanned": {"planning:awaited queued:awaited", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			starting := lo.FilterMap(inTurn(tracksOf(nil, membersOf(c.members)), 2), func(t *track, _ int) (Member, bool) { return t.members[0], !t.isUnderway() })
			if got := ids(starting); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestHowARolloutEnds(t *testing.T) {
	for name, c := range map[string]struct {
		members string
		want    store.RolloutState
		detail  string
	}{
		"all have run":           {"succeeded:taken succeeded:taken", store.RolloutSucceeded, ""},
		"none needed a change":   {"succeeded:awaited", store.RolloutSucceeded, ""},
		"one was left out":       {"succeeded:taken superseded:awaited", store.RolloutSucceeded, "It went on without some of its requests: 1 is superseded."},
		"each change is refused": {"succeeded:awaited rejected rejected", store.RolloutCancelled, "It changed nothing. Of its requests, 2 are rejected."},
		"each run was given up":  {"cancelled:excused cancelled:awaited", store.RolloutCancelled, "None of its runs succeeded. Of its requests, 2 are cancelled."},
	} {
		t.Run(name, func(t *testing.T) {
			if got, detail := finalState(membersOf(c.members)); got != c.want || detail != c.detail {
				t.Errorf("got %s: %q", got, detail)
			}
		})
	}
}

func TestAWaveSoaksOnlyIfItHasChangedSomething(t *testing.T) {
	for name, c := range map[string]struct {
		soak, changed string
		endsAt, want  *time.Time
	}{
		"no soak":   {soak: "0s", changed: "succeeded"},
		"no change": {soak: "1h"},
		"its start": {soak: "1h", changed: "succeeded", want: new(now.Add(time.Hour))},
		"under way": {soak: "1h", changed: "succeeded", endsAt: new(now.Add(time.Second)), want: new(now.Add(time.Second))},
	} {
		t.Run(name, func(t *testing.T) {
			r := inSecondWave()
			r.Spec.Soak, r.SoakEndsAt = c.soak, c.endsAt
			passed, err := r.soak(t.Context(), membersOf(c.changed))
			if err != nil || passed != (c.want == nil) || !reflect.DeepEqual(r.SoakEndsAt, c.want) || (r.StateDetail == "Wave 2 is soaking.") == passed {
				t.Errorf("got %t, %v, the end %v and the detail %q", passed, err, r.SoakEndsAt, r.StateDetail)
			}
		})
	}
}

func TestRetryingARollout(t *testing.T) {
	for name, c := range map[string]struct {
		members                  string
		haltedByCheck, skipCheck bool
		wave                     int32
		soakEndsAt               *time.Time
		refusal                  string
	}{
		"checks again":                    {haltedByCheck: true, wave: 2, soakEndsAt: &now},
		"skips the check":                 {haltedByCheck: true, skipCheck: true, wave: 3},
		"has no check to skip":            {skipCheck: true, wave: 2, refusal: "there is none to skip"},
		"has a plan that awaits a person": {members: "failed awaiting_approval", wave: 2, refusal: "is awaiting approval. Have it approved"},
	} {
		t.Run(name, func(t *testing.T) {
			r, details := inSecondWave(membersOf(c.members)...), audit.Details{}
			if c.haltedByCheck {
				r.SoakEndsAt, r.ChecksAskedAt = new(now.Add(-time.Hour)), new(now.Add(-time.Minute))
			}
			wantError(t, r.retry(t.Context(), "It was retried.", c.skipCheck, details), c.refusal)
			if r.Wave != c.wave || !reflect.DeepEqual(r.SoakEndsAt, c.soakEndsAt) || r.ChecksAskedAt != nil || (details["skipped_check"] == "true") != (c.wave == 3) {
				t.Errorf("got the wave %d, a soak until %v, checks since %v, and the details %v", r.Wave, r.SoakEndsAt, r.ChecksAskedAt, details)
			}
		})
	}
}

func TestARolloutsDetailIsOfThePresent(t *testing.T) {
	halted := store.Rollout{State: store.RolloutHalted, Wave: 2, StateDetail: "It has halted in wave 2, where 2 have failed."}
	halfDone := func(text string) []Member {
		members := membersOf(text)
		members[0].Unfinished = &store.Unfinished{}
		return members
	}
	for name, c := range map[string]struct {
		rollout store.Rollout
		members []Member
		want    string
	}{
		"one failure is cancelled": {halted, membersOf("failed:taken cancelled:taken"),
			"It has halted in wave 2, where 1 is cancelled and 1 has failed. Fix the cause, or cancel those requests, and then retry it."},
		"both are": {halted, membersOf("cancelled:taken cancelled:taken"),
			"It has halted in wave 2, where 2 are cancelled. Retry it to go on without those requests."},
		"both were retried singly": {halted, membersOf("succeeded:taken succeeded:taken"),
			"It halted in wave 2, and nothing holds it up any more. Retry it to go on."},
		"a check has halted it": {store.Rollout{State: store.RolloutHalted, StateDetail: "The check failed.", ChecksAskedAt: &now}, nil, "The check failed."},
		"a check was skipped": {store.Rollout{State: store.RolloutSucceeded, SkippedChecks: []int32{1}}, nil,
			"The drift check after wave 1 failed, and was skipped."},
		"a run has stopped half way": {store.Rollout{State: store.RolloutCancelled, StateDetail: "It was cancelled: not now"}, halfDone("cancelled:taken"),
			"It was cancelled: not now. It has left 1 enablement half changed."},
		"that run goes on": {store.Rollout{State: store.RolloutRunning}, halfDone("applying:taken"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := presentDetail(c.rollout, c.members); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
