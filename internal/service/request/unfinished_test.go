package request

import (
	"testing"

	"github.com/samber/lo"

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
