package request

import (
	"encoding/json"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestWhatARequestUndoes(t *testing.T) {
	for name, c := range map[string]struct{ stored, action, asked, want string }{
		"the same spec":         {`{"a":1}`, kind.ActionApply, `{"a":1}`, ""},
		"other fields":          {`{"a":1,"b":1}`, kind.ActionApply, `{"a":2,"c":1}`, "undo what was set there for a, b, c"},
		"a removal":             {`{}`, kind.ActionRemove, `{}`, "remove it"},
		"a release":             {`{}`, kind.ActionRelease, `{}`, "release it"},
		"after a removal":       {"", kind.ActionApply, `{}`, "undo its removal"},
		"a removal of the same": {"", kind.ActionRemove, `{}`, ""},
	} {
		enablement := store.Enablement{Spec: lo.Ternary(c.stored == "", nil, json.RawMessage(c.stored))}
		if got := whatIsUndone(enablement, store.Request{Action: c.action, Spec: json.RawMessage(c.asked)}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhichOpenRequestABatchJoins(t *testing.T) {
	asked := admission{NewRequest: NewRequest{Action: kind.ActionApply, Spec: json.RawMessage(`{"a":1}`)}, team: "orders"}
	for name, c := range map[string]struct {
		edit func(*store.Request)
		want bool
	}{
		"the same":            {func(*store.Request) {}, true},
		"the same, running":   {func(r *store.Request) { r.State = store.Applying }, true},
		"none":                {func(r *store.Request) { r.ID = "" }, false},
		"another spec":        {func(r *store.Request) { r.Spec = json.RawMessage(`{"a":2}`) }, false},
		"another team's":      {func(r *store.Request) { r.RequesterTeam = "billing" }, false},
		"an adoption":         {func(r *store.Request) { r.Adopt = true }, false},
		"blocked":             {func(r *store.Request) { r.State = store.Blocked }, false},
		"being cancelled":     {func(r *store.Request) { r.State, r.StopIn = store.Applying, store.Cancelled }, false},
		"being rolled back":   {func(r *store.Request) { r.State, r.RollbackPlanID = store.Paused, 2 }, false},
		"set aside unplanned": {func(r *store.Request) { r.State, r.PlanID = store.Failed, 0 }, false},
	} {
		open := store.Request{ID: "req_1", State: store.AwaitingApproval, PlanID: 1, Action: kind.ActionApply, RequesterTeam: "orders", Spec: asked.Spec}
		c.edit(&open)
		if got := asked.joins(open); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}
