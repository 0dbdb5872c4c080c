package request

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestTheStateMachine(t *testing.T) {
	final := []store.State{store.Succeeded, store.Aborted, store.Rejected, store.Superseded, store.Cancelled, store.Previewed}
	for _, from := range store.States {
		t.Run(string(from), func(t *testing.T) {
			next := transitions[from]
			if isFinal := slices.Contains(final, from); isFinal != (len(next) == 0) {
				t.Fatalf("it leads to %v", next)
			} else if !isFinal && !slices.Contains(next, store.Cancelled) {
				t.Error("it cannot be cancelled")
			}
			// Only the start of a run verifies the approvals and takes the cluster.
			if slices.Contains(next, store.Applying) != (from == store.Queued) {
				t.Errorf("it leads to %v, and only the queue may lead to a run", next)
			}
			for _, action := range Actions {
				if action.AppliesIn(from) && !slices.Contains(next, action.to) {
					t.Errorf("%s is offered, and %s is no transition", action.verb, action.to)
				}
			}
			if from != store.Planning && !slices.Contains(lo.Flatten(lo.Values(transitions)), from) {
				t.Error("nothing leads to it")
			}
		})
	}
}

func TestWhichMovesMayLeaveWorkHalfDone(t *testing.T) {
	for _, c := range []struct {
		from, to store.State
		want     bool
	}{
		{store.Applying, store.Failed, true}, {store.Applying, store.Paused, true}, {store.Applying, store.Queued, true}, {store.Applying, store.Planning, true},
		{store.Failed, store.Cancelled, true}, {store.Aborting, store.Failed, true},
		{store.Applying, store.Succeeded, false}, {store.Aborting, store.Aborted, false}, {store.Queued, store.Applying, false},
		{store.Failed, store.Queued, false}, {store.AwaitingApproval, store.Cancelled, false},
	} {
		if got := stopsPartWay(c.from, c.to); got != c.want {
			t.Errorf("from %s to %s: %t", c.from, c.to, got)
		}
	}
}

func TestWhichRequestsANewerOneSupersedes(t *testing.T) {
	for name, c := range map[string]struct {
		request store.Request
		want    bool
	}{
		"awaiting approval":         {store.Request{State: store.AwaitingApproval, PlanID: 1}, true},
		"blocked":                   {store.Request{State: store.Blocked, PlanID: 1}, true},
		"set aside before any plan": {store.Request{State: store.Failed}, true},
		"waiting for its turn":      {store.Request{State: store.Queued, PlanID: 1, ParentID: "rol_1", Turn: store.TurnGiven}, true},
		"queued":                    {store.Request{State: store.Queued, PlanID: 1}, false},
		"retried after its turn":    {store.Request{State: store.Queued, PlanID: 1, ParentID: "rol_1", Turn: store.TurnTaken}, false},
		"failed in its run":         {store.Request{State: store.Failed, PlanID: 1}, false},
	} {
		if got := canBeSuperseded(c.request); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestWhatARequestWaitsFor(t *testing.T) {
	planning, queued := store.Request{Seq: 5, EnablementID: "same", State: store.Planning}, store.Request{Seq: 5, EnablementID: "same", State: store.Queued}
	preview := planning
	preview.Preview = true
	other := func(seq int64, enablement string, in store.State) store.Request {
		return store.Request{Seq: seq, EnablementID: enablement, State: in, PlanID: 1}
	}
	for name, c := range map[string]struct {
		request, other store.Request
		want           string
	}{
		"a plan, beside another's run":         {planning, other(1, "other", store.Applying), "goes"},
		"a plan, behind its enablement's run":  {planning, other(1, "same", store.Applying), "waits"},
		"a plan, behind a failed run":          {planning, other(1, "same", store.Failed), "is blocked"},
		"a plan, behind a paused run":          {planning, other(1, "same", store.Paused), "is blocked"},
		"a plan, before a newer request":       {planning, other(9, "same", store.Planning), "goes"},
		"a preview, beside a run":              {preview, other(1, "same", store.Applying), "goes"},
		"a preview, behind a failed run":       {preview, other(1, "same", store.Failed), "is blocked"},
		"a preview, behind one never planned":  {preview, store.Request{Seq: 1, EnablementID: "same", State: store.Failed}, "goes"},
		"a run, while its cluster has one":     {queued, other(9, "other", store.Applying), "waits"},
		"a run, while its cluster rolls back":  {queued, other(1, "other", store.Aborting), "waits"},
		"a run, beside another that is paused": {queued, other(1, "other", store.Paused), "goes"},
	} {
		t.Run(name, func(t *testing.T) {
			found, blocks := findBlocking(c.request, []store.Request{c.other, c.request})
			if got := lo.If(blocks, "is blocked").ElseIf(found != nil, "waits").Else("goes"); got != c.want {
				t.Errorf("it %s, want that it %s", got, c.want)
			}
		})
	}
}

func TestWhenARequestCanBeAborted(t *testing.T) {
	withRollback := &store.Plan{Body: plan.Plan{Rollback: &plan.Rollback{Until: []plan.Key{"eks.node-group/old"}}}}
	for name, c := range map[string]struct {
		stored snapshot
		want   string
	}{
		"in its run":       {stored: snapshot{Request: store.Request{State: store.Applying}, Plan: withRollback}},
		"with no rollback": {snapshot{Request: store.Request{State: store.Paused}, Plan: &store.Plan{}}, "has no rollback"},
		"past its deletion": {
			snapshot{Request: store.Request{State: store.Applying}, Plan: withRollback, Steps: map[plan.Key]plan.StepState{"eks.node-group/old": {Begun: true}}},
			"the deletion of old has begun",
		},
		"before its approval": {snapshot{Request: store.Request{State: store.AwaitingApproval}, Plan: withRollback}, "cannot be aborted"},
		"replanned part way": {
			stored: snapshot{Request: store.Request{ID: "req_1", State: store.Blocked}, Unfinished: &store.Unfinished{RequestID: "req_1", PlanID: 7}},
		},
		"after another's run": {
			snapshot{Request: store.Request{ID: "req_2", State: store.Blocked}, Unfinished: &store.Unfinished{RequestID: "req_1", PlanID: 7}}, "cannot be aborted",
		},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.stored.whyNotAbort(), c.want) })
	}
}

// wantRefusal takes a part of its message, or nothing for none.
func wantRefusal(t *testing.T, got *problem.Error, want string) {
	t.Helper()
	if (got == nil) != (want == "") || got != nil && !strings.Contains(got.Message, want) {
		t.Errorf("the refusal is %+v, want %q", got, want)
	}
}
