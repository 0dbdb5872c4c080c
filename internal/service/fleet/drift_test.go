package fleet

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

var monday, tuesday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)

func TestTheStateOfDrift(t *testing.T) {
	with := plan.Plan{}.With
	quotas, keys := plan.Skipped("", "the quotas", "it was denied"), plan.Skipped("", "the keys", "it was denied")
	blocker, update := plan.Blocker("access_denied", "", "It was denied."), []plan.Step{{Action: plan.ActionUpdate}}
	for name, c := range map[string]struct {
		found, applied plan.Plan
		want           store.DriftState
	}{
		"nothing to do":                   {found: plan.Plan{Steps: []plan.Step{{Action: plan.ActionNone}}}, want: store.InSync},
		"a warning":                       {found: with(plan.Warning("role_shared", "", "It is shared.")), want: store.InSync},
		"a change":                        {found: plan.Plan{Steps: update}, want: store.Drifted},
		"a change that is blocked":        {found: plan.Plan{Steps: update}.With(blocker), want: store.Drifted},
		"a change of the outputs alone":   {found: with(plan.Finding{ChangesOutputs: true}), want: store.Drifted},
		"a blocker":                       {found: with(blocker), want: store.DriftUnknown},
		"a check that is newly skipped":   {found: with(keys), applied: with(quotas), want: store.DriftUnknown},
		"a check that was skipped before": {found: with(keys), applied: with(keys, quotas), want: store.InSync},
	} {
		t.Run(name, func(t *testing.T) {
			if got := driftState(c.found, c.applied); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestDriftIsAnnouncedOnceAndOnceMoreWhenItEnds(t *testing.T) {
	for name, c := range map[string]struct {
		before store.Drift
		latest store.DriftState
		since  *time.Time
		event  api.EventType
	}{
		"it stays in sync":               {store.Drift{State: store.InSync}, store.InSync, nil, ""},
		"a check fails":                  {store.Drift{State: store.InSync}, store.DriftUnknown, nil, ""},
		"checks work again":              {store.Drift{State: store.DriftUnknown}, store.InSync, nil, ""},
		"it drifts":                      {store.Drift{State: store.InSync}, store.Drifted, &tuesday, "enablement.drifted"},
		"it stays drifted":               {store.Drift{State: store.Drifted, Since: &monday}, store.Drifted, &monday, ""},
		"a check fails meanwhile":        {store.Drift{State: store.Drifted, Since: &monday}, store.DriftUnknown, &monday, ""},
		"it is still drifted after that": {store.Drift{State: store.DriftUnknown, Since: &monday}, store.Drifted, &monday, ""},
		"it is repaired":                 {store.Drift{State: store.DriftUnknown, Since: &monday}, store.InSync, nil, "enablement.in_sync"},
	} {
		t.Run(name, func(t *testing.T) {
			if since, event := driftSince(c.before, store.Drift{State: c.latest, CheckedAt: tuesday}); !reflect.DeepEqual(since, c.since) || event != c.event {
				t.Errorf("got %v and %q, want %v and %q", since, event, c.since, c.event)
			}
		})
	}
}

func TestTheRepairOfDrift(t *testing.T) {
	const spec = `{"tags":{}}`
	drifted := func(code string) *store.Drift {
		return &store.Drift{State: store.Drifted, Findings: []plan.Finding{{Code: code}}}
	}
	repair := func(adopt bool, spec string) *plan.Proposal {
		return &plan.Proposal{Kind: "adot", Name: "main", Adopt: adopt, Spec: json.RawMessage(spec)}
	}
	for name, c := range map[string]struct {
		drift *store.Drift
		want  *plan.Proposal
	}{
		"before any check":                  {},
		"in sync":                           {drift: &store.Drift{State: store.InSync}},
		"unknown":                           {drift: &store.Drift{State: store.DriftUnknown}},
		"drifted":                           {drifted("role_shared"), repair(false, spec)},
		"a resource has lost its tags":      {drifted("name_taken"), repair(true, spec)},
		"an association has lost its tags":  {drifted("identity_taken"), repair(true, spec)},
		"a field was edited in the cluster": {drifted("field_conflict"), repair(false, `{"force_conflicts":true,"tags":{}}`)},
	} {
		t.Run(name, func(t *testing.T) {
			if got := (Enablement{Kind: "adot", Name: "main", Spec: json.RawMessage(spec), Drift: c.drift}).Repair(); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestTheRemedyForWhatARunHasLeft(t *testing.T) {
	for name, c := range map[string]struct {
		left store.Unfinished
		want string
	}{
		"queued":               {store.Unfinished{State: store.Queued, PlanID: 1}, "The request req_1 is going on with it."},
		"paused":               {store.Unfinished{State: store.Paused}, "To finish, resume the request req_1."},
		"failed":               {store.Unfinished{State: store.Failed, PlanID: 1}, "To finish, retry the request req_1. To go back, abort it."},
		"failed in a rollback": {store.Unfinished{State: store.Failed, PlanID: 1, RollingBack: true}, "To finish the rollback, retry the request req_1."},
		"planned again":        {store.Unfinished{State: store.AwaitingApproval}, "To finish, have the new plan of the request req_1 approved."},
		"blocked":              {store.Unfinished{State: store.Blocked}, "To finish, replan the request req_1."},
		"cancelled":            {store.Unfinished{State: store.Cancelled, PlanID: 1}, "To finish, make a new request like req_1."},
		"a change": {
			store.Unfinished{State: store.Failed, Undo: store.UndoByLastSpec},
			"To finish, retry the request req_1. To go back, cancel it, and ask for the spec last applied again.",
		},
		"a first run": {store.Unfinished{State: store.Cancelled, Undo: store.UndoByRemoval}, "To finish, make a new request like req_1. To go back, remove the enablement."},
		"cancelled, with a spec": {
			store.Unfinished{State: store.Cancelled, RollbackSpec: json.RawMessage(`{}`)},
			"To finish, make a new request like req_1. To go back, ask for this spec: {}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.left.RequestID = "req_1"
			if got := RemedyFor(c.left); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAReadLeavesItsCallerTimeForTheAnswer(t *testing.T) {
	for callerHas, want := range map[time.Duration]time.Duration{30 * time.Second: 25 * time.Second, time.Hour: 2 * time.Minute} {
		t.Run(callerHas.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				call, endCall := context.WithTimeout(t.Context(), callerHas)
				defer endCall()
				began := time.Now()
				read, endRead := withReadTimeout(call)
				defer endRead()
				<-read.Done()
				if finding := readFailed(read, read.Err()); time.Since(began) != want || !strings.HasPrefix(finding.Remedy, "It took too long.") {
					t.Errorf("got %+v after %s", finding, time.Since(began))
				}
			})
		})
	}
}
