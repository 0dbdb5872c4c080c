package executor

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
)

// account is a world of things that each have one value, and a journal in memory.
type account struct {
	mutex sync.Mutex
	// values are by the things' names, and calls are the writes that have reached them.
	values map[string]string
	calls  []string
	// things are wanted in this order, each after the one before.
	things []*thing

	steps   map[plan.Key]plan.StepState
	writes  []Write
	records map[plan.Key]plan.Record
	now     time.Time

	stop, windowClosed, lockHeld bool
	clusterErr, limitsErr        error
	// commitsLeft, if it is positive, counts down to the worker's death.
	commitsLeft int
	dead        bool
}

var (
	owner   = plan.Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: "test/one"}
	errDead = errors.New("the worker has died")
	// errNoAnswer may pass, and leaves open whether the call had its effect.
	errNoAnswer = &smithy.OperationError{ServiceID: "IAM", OperationName: "Set", Err: &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}}
)

// thing is a resource.
type thing struct {
	account *account
	key     plan.Key
	want    string
	lock    string
	effects plan.Effects
	// call stands in for the write, whose effect is to call apply.
	call func(apply func()) error
	// edit changes each observation.
	edit func(*plan.Observation)
}

func newAccount(names ...string) *account {
	a := &account{values: map[string]string{}, steps: map[plan.Key]plan.StepState{}, records: map[plan.Key]plan.Record{}, now: time.Now()}
	for _, name := range names {
		a.things = append(a.things, &thing{account: a, key: plan.NewKey("test.thing", name), want: "wanted", effects: plan.Effects{plan.Adds}})
	}
	return a
}

func (t *thing) Key() plan.Key                  { return t.key }
func (t *thing) Effects(plan.Step) plan.Effects { return t.effects }

func (t *thing) Observe(context.Context, plan.Claim) (plan.Observation, error) {
	a, name := t.account, t.key.Name()
	a.mutex.Lock()
	value, exists := a.values[name]
	a.mutex.Unlock()
	seen := plan.Observation{Exists: exists, Owner: owner, Want: plan.Fields{"value": t.want}}
	if exists {
		seen.Have = plan.Fields{"value": value}
	}
	apply := func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.values[name], a.calls = t.want, append(a.calls, name)
	}
	if value != t.want {
		seen.Writes = []plan.Write{{Operation: "test:Set", Target: name, Do: func(context.Context) (string, error) {
			if t.call != nil {
				return "id", t.call(apply)
			}
			apply()
			return "id", nil
		}}}
	}
	if t.edit != nil {
		t.edit(&seen)
	}
	return seen, nil
}

func (a *account) Graph(ctx context.Context, _ plan.Run) (plan.Graph, error) {
	var desired plan.DesiredState
	var needs []plan.Key
	for _, t := range a.things {
		desired.Resources = append(desired.Resources, plan.DesiredResource{Resource: t, Purpose: "thing", Sharing: plan.Exclusive, Needs: needs, Lock: t.lock})
		needs = []plan.Key{t.key}
	}
	return a.Reorder(ctx, desired)
}

func (a *account) Reorder(_ context.Context, desired plan.DesiredState) (plan.Graph, error) {
	return plan.NewGraph(desired, plan.Inventory{Owner: owner, Records: lo.Values(a.records)})
}

func (a *account) VerifyLimits(context.Context, plan.LiveState, bool) error { return a.limitsErr }
func (a *account) VerifyCluster(context.Context) error                      { return a.clusterErr }
func (a *account) StopRequested() bool                                      { return a.stop }
func (a *account) Now() time.Time                                           { return a.now }
func (a *account) Unlock(string)                                            {}

func (a *account) TryLock(context.Context, string, time.Duration) (bool, error) {
	return !a.lockHeld, nil
}

func (a *account) commit(change func()) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.commitsLeft--
	a.dead = a.dead || a.commitsLeft == 0
	if a.dead {
		return errDead
	}
	change()
	return nil
}

func (a *account) store(entry Entry) {
	for _, write := range entry.Landed {
		a.writes[write.ID] = write
	}
	if entry.Decision != nil {
		a.records[entry.Decision.Record.Key] = entry.Decision.Record
	}
	if entry.Step != nil {
		a.steps[entry.Step.Key] = *entry.Step
	}
}

func (a *account) Record(entries ...Entry) error {
	return a.commit(func() {
		for _, entry := range entries {
			a.store(entry)
		}
	})
}

// RecordIntent stores a write as unknown, which is what a takeover makes of one that is left open.
func (a *account) RecordIntent(entry Entry, intent Intent) (id int64, err error) {
	if intent.MayStop && (a.stop || a.windowClosed && intent.Disruptive) && !intent.FinishesBatch {
		return 0, ErrStopRequested
	}
	err = a.commit(func() {
		a.store(entry)
		id = int64(len(a.writes))
		intent.Write.ID, intent.Write.Outcome = id, plan.WriteUnknown
		a.writes = append(a.writes, intent.Write)
	})
	return id, err
}

func (a *account) RecordAnswer(answer Answer) error {
	return a.commit(func() { a.store(Entry{Landed: append(answer.Repeated, answer.Write)}) })
}

func (a *account) plan(t *testing.T) plan.Plan {
	t.Helper()
	live := lo.Must(lo.Must(a.Graph(t.Context(), plan.NoRun{})).Observe(t.Context()))
	return lo.Must(live.Plan(t.Context()))
}

func (a *account) pass(t *testing.T, approved plan.Plan) (Result, error) {
	return Run{Plan: approved, Steps: maps.Clone(a.steps), Writes: slices.Clone(a.writes), Journal: a, World: a}.Pass(t.Context())
}

func (a *account) outcomes() string {
	return strings.Join(lo.Map(a.writes, func(write Write, _ int) string { return write.Target + " " + string(write.Outcome) }), ", ")
}
