package request

import (
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

func TestWhatRunsHaveChangedIsToldFromTheirWrites(t *testing.T) {
	stopped := snapshot{Request: store.Request{ID: "req_2"}, Plan: &store.Plan{Body: plan.Plan{Steps: []plan.Step{
		{ID: "iam.role/nodes", Purpose: "node role"}, {ID: "sqs.queue/events", Purpose: "queue"}, {ID: "probe/nodes", Purpose: "probe", Effects: plan.Effects{plan.Tests}},
	}}}}
	type writes = []store.ListWrittenKeysRow
	earlier := func() *store.Unfinished {
		return &store.Unfinished{RequestID: "req_1", Changed: []store.Written{{Key: "sqs.queue/events", Purpose: "queue", Unsure: true}}}
	}
	for name, c := range map[string]struct {
		earlier  *store.Unfinished
		written  writes
		by, want string
	}{
		"no write":     {},
		"only a probe": {written: writes{{Key: "probe/nodes", Sure: true}}},
		"two writes": {written: writes{{Key: "sqs.queue/events", Sure: true}, {Key: "iam.role/nodes", Sure: true}},
			by: "req_2", want: "Already changed: node role nodes, queue events."},
		"an answer is lost":             {written: writes{{Key: "iam.role/nodes"}}, by: "req_2", want: "Perhaps changed: node role nodes."},
		"no write after an earlier run": {earlier: earlier(), by: "req_1", want: "Perhaps changed: queue events."},
		"another write after one": {earlier: earlier(), written: writes{{Key: "iam.role/nodes", Sure: true}},
			by: "req_2", want: "Already changed: node role nodes. Perhaps changed: queue events."},
		"the same write again": {earlier: earlier(), written: writes{{Key: "sqs.queue/events", Sure: true}}, by: "req_2", want: "Already changed: queue events."},
	} {
		t.Run(name, func(t *testing.T) {
			if got := lo.FromPtr(stopped.unfinished(c.earlier, c.written)); got.RequestID != c.by || got.Describe() != c.want {
				t.Errorf("got %q, by %q", got.Describe(), got.RequestID)
			}
		})
	}
}

func TestWhichRequestUndoesARunThatStopped(t *testing.T) {
	applied := store.Enablement{Spec: []byte(`{}`)}
	of := func(step plan.Step) plan.Plan { return plan.Plan{Steps: []plan.Step{step}} }
	update, adoption := plan.Step{Action: plan.ActionUpdate, Ownership: plan.Adopted}, plan.Step{Action: plan.ActionAdopt, Ownership: plan.Adopted}
	for name, c := range map[string]struct {
		enablement store.Enablement
		action     string
		plan       plan.Plan
		want       store.Undo
	}{
		"a first run":                   {plan: of(plan.Step{Action: plan.ActionCreate}), want: store.UndoByRemoval},
		"a first run that takes over":   {plan: of(update)},
		"a change":                      {enablement: applied, plan: of(update), want: store.UndoByLastSpec},
		"a change that adopts":          {enablement: applied, plan: of(adoption)},
		"one that is irreversible":      {enablement: applied, plan: of(plan.Step{Action: plan.ActionUpdate, Effects: plan.Effects{plan.Irreversible}})},
		"one that has its own rollback": {enablement: applied, plan: plan.Plan{Rollback: &plan.Rollback{}}},
		"a release":                     {enablement: applied, action: kind.ActionRelease},
		"after one that had no undo":    {enablement: store.Enablement{Spec: applied.Spec, Unfinished: &store.Unfinished{}}, plan: of(update)},
	} {
		t.Run(name, func(t *testing.T) {
			if got := (snapshot{Request: store.Request{Action: c.action}, Plan: &store.Plan{Body: c.plan}}).undo(c.enablement); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
