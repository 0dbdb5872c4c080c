package executor

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// ending says how a pass has ended.
func ending(result Result, err error) string {
	switch halt, halted := errors.AsType[*HaltError](err); {
	case halted:
		return string(halt.Halt) + ": " + halt.Message
	case err != nil:
		return err.Error()
	case result.Delay > 0:
		return "waits"
	}
	return "succeeded"
}

func TestAPass(t *testing.T) {
	const stopped = "the run was asked to stop"
	once := func(first func(apply func()) error) func(func()) error {
		var called bool
		return func(apply func()) error {
			if called {
				apply()
				return nil
			}
			called = true
			return first(apply)
		}
	}
	for name, c := range map[string]struct {
		// before comes before the plan, and after between the approval and the run. Both have the things a and b.
		before, after func(*account)
		endings       []string
		calls         string
		outcomes      string
	}{
		"writes in the plan's order": {endings: []string{"succeeded"}, calls: "a b", outcomes: "a succeeded, b succeeded"},
		"does less than was approved": {
			after: func(a *account) { a.values["a"] = "wanted" }, endings: []string{"succeeded"}, calls: "b", outcomes: "b succeeded",
		},
		"writes nothing once any write would differ": {
			after:   func(a *account) { a.things[1].want = "other" },
			endings: []string{"the plan is stale: value of test.thing/b has changed since the plan was made"},
		},
		"writes nothing after a new warning": {
			after: func(a *account) {
				a.things[1].edit = func(seen *plan.Observation) { seen.Findings = []plan.Finding{plan.Warning("new", "b", "It is new.")} }
			},
			endings: []string{"the plan is stale: a warning has appeared: It is new."},
		},
		"writes nothing past a limit": {
			after: func(a *account) { a.limitsErr = &plan.StaleError{Reason: "full"} }, endings: []string{"the plan is stale: full"},
		},
		"holds each step against the plan again": {
			after: func(a *account) {
				a.things[0].call = func(apply func()) error { apply(); a.things[1].want = "other"; return nil }
			},
			endings: []string{"the plan is stale: value of test.thing/b has changed since the plan was made"}, calls: "a", outcomes: "a succeeded",
		},
		"writes nothing to a later cluster of the name": {
			before:  func(a *account) { a.things[1].key = "eks.thing/b" },
			after:   func(a *account) { a.clusterErr = &plan.StaleError{Reason: "recreated"} },
			endings: []string{"the plan is stale: recreated"}, calls: "a", outcomes: "a succeeded",
		},
		"does not repeat a write whose answer was lost": {
			after:   func(a *account) { a.things[0].call = once(func(apply func()) error { apply(); return errNoAnswer }) },
			endings: []string{"waits", "succeeded"}, calls: "a b", outcomes: "a landed, b succeeded",
		},
		"repeats a write that was lost on its way": {
			after:   func(a *account) { a.things[0].call = once(func(func()) error { return errNoAnswer }) },
			endings: []string{"waits", "succeeded"}, calls: "a b", outcomes: "a repeated, a succeeded, b succeeded",
		},
		"waits for an accepted write to show": {
			after: func(a *account) { a.things[0].call = func(func()) error { return nil } }, endings: []string{"waits", "waits"}, outcomes: "a succeeded",
		},
		"fails on an error that will not pass": {
			after:    func(a *account) { a.things[0].call = func(func()) error { return errors.New("no") } },
			endings:  []string{"fail: The thing a failed: no. Fitout did not expect this; please report it."},
			outcomes: "a unknown",
		},
		"fails after its timeout": {
			after: func(a *account) {
				a.things[0].edit = func(seen *plan.Observation) {
					seen.Wait = plan.Wait{Reason: "it is starting", Timeout: 90 * time.Second}
				}
			},
			endings: []string{"waits", "waits", "fail: The thing a failed: after 2m0s, it is starting."}, calls: "a", outcomes: "a succeeded",
		},
		"pauses itself after its writes": {
			after: func(a *account) {
				a.things[0].edit = func(seen *plan.Observation) { seen.Wait = plan.Wait{Reason: "an alarm is on", Halt: plan.Pause} }
			},
			endings: []string{"pause: It paused itself: an alarm is on"}, calls: "a", outcomes: "a succeeded",
		},
		"waits for a lock": {
			after: func(a *account) { a.things[1].lock, a.lockHeld = "subnet", true }, endings: []string{"waits"}, calls: "a", outcomes: "a succeeded",
		},
		"stops between steps": {
			after:   func(a *account) { a.things[0].call = func(apply func()) error { apply(); a.stop = true; return nil } },
			endings: []string{stopped}, calls: "a", outcomes: "a succeeded",
		},
		"keeps only what disrupts to a window": {
			before: func(a *account) { a.things[1].effects = plan.Effects{plan.RestartsNodes} },
			after:  func(a *account) { a.windowClosed = true }, endings: []string{stopped}, calls: "a", outcomes: "a succeeded",
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount("a", "b")
			if c.before != nil {
				c.before(a)
			}
			approved := a.plan(t)
			if c.after != nil {
				c.after(a)
			}
			for i, want := range c.endings {
				if got := ending(a.pass(t, approved)); got != want {
					t.Fatalf("pass %d: %s\nwant:   %s", i+1, got, want)
				}
				a.now = a.now.Add(time.Minute)
			}
			if calls := strings.Join(a.calls, " "); calls != c.calls || a.outcomes() != c.outcomes {
				t.Errorf("the account got %q, and the journal has %q; want %q and %q", calls, a.outcomes(), c.calls, c.outcomes)
			}
		})
	}
}

func TestARunThatDiesAtAnyCommitEndsTheSame(t *testing.T) {
	const commits = 9 // An intent, an answer and an end for each step.
	for last := 1; last <= commits; last++ {
		t.Run(fmt.Sprint("commit ", last), func(t *testing.T) {
			a := newAccount("a", "b", "c")
			approved := a.plan(t)
			a.commitsLeft = last
			if _, err := a.pass(t, approved); !errors.Is(err, errDead) {
				t.Fatalf("the first pass ends with %v", err)
			}
			for _, name := range a.calls {
				if _, recorded := a.records[plan.NewKey("test.thing", name)]; !recorded {
					t.Errorf("%s is written, and not on record", name)
				}
			}
			a.dead = false
			if got := ending(a.pass(t, approved)); got != "succeeded" || strings.Join(a.calls, " ") != "a b c" || strings.Contains(a.outcomes(), "unknown") {
				t.Errorf("the next pass %s, after the writes %v, of which the journal has %s", got, a.calls, a.outcomes())
			}
			if left := a.plan(t).Changes(); len(left) > 0 {
				t.Errorf("the next plan has %v", left)
			}
		})
	}
}

func TestARefusedWriteOfAHelmReleaseQuotesNoValue(t *testing.T) {
	invalid := field.ErrorList{field.Invalid(field.NewPath("spec", "hostname"), "CANARY", "is no name")}
	refusal := apierrors.NewInvalid(schema.GroupKind{Kind: "Deployment"}, "server", invalid)
	said := explainWrite(plan.NewKey(helm.ReleaseType, "shop/shop"), plan.Write{Target: "Deployment shop/server"}, refusal).Describe()
	if strings.Contains(said, "CANARY") || !strings.Contains(said, "Deployment shop/server, for spec.hostname") {
		t.Errorf("got %q", said)
	}
}
