package request

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// buggy is a kind and its one resource. It panics at the place that its enablement is named after.
type buggy struct {
	karpenter.Kind
	in kind.Input
}

func (b buggy) reach(place string) {
	if b.in.Name == place {
		panic("a secret at " + place)
	}
}

func (b buggy) Build(_ context.Context, in kind.Input) (plan.DesiredState, error) {
	b.in = in
	b.reach("build")
	if in.Run.InProgress() {
		b.reach("build-of-a-run")
	}
	desired := plan.DesiredState{Resources: []plan.DesiredResource{{Resource: b, Purpose: "bug", Sharing: plan.OneShot}}}
	desired.PlanChecks = func(context.Context) ([]plan.Finding, error) { b.reach("plan-check"); return nil, nil }
	return desired, cloud.Each([]string{"check", "other"}, func(_ int, place string) error { b.reach(place); return nil })
}

func (buggy) Key() plan.Key { return "test.bug/one" }

func (b buggy) Observe(context.Context, plan.Claim) (plan.Observation, error) {
	b.reach("observation")
	if b.in.Run.InProgress() {
		b.reach("observation-of-a-run")
	}
	return plan.Observation{
		Exists: true, Have: plan.Fields{"is": "due"}, Want: plan.Fields{"is": "done"},
		Access: plan.AccessChange{Read: func(context.Context) ([]plan.RoleAccess, error) { b.reach("access"); return nil, nil }},
		Writes: []plan.Write{{Operation: "test:Write", Do: func(context.Context) (string, error) { b.reach("write"); return "", nil }}},
	}, nil
}

func TestAPanicEndsItsRequestAndNothingElse(t *testing.T) {
	ctx, logPath := t.Context(), filepath.Join(t.TempDir(), "log")
	logFile := must(os.Create(logPath))(t)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(logFile, nil)))
	defer func(kinds []kind.Kind) { all.Kinds = kinds }(all.Kinds)
	all.Kinds = []kind.Kind{buggy{}}

	s := newScene(t)

	for place, want := range map[string]store.State{
		"build": store.Blocked, "check": store.Blocked, "plan-check": store.Blocked, "observation": store.Blocked, "access": store.Blocked,
		"build-of-a-run": store.Failed, "observation-of-a-run": store.Failed, "write": store.Failed,
	} {
		t.Run(place, func(t *testing.T) {
			request := must(s.Submit(ctx, s.requester, NewRequest{Cluster: "orders", Kind: "karpenter", Name: place, Spec: json.RawMessage("{}")}, ""))(t)
			advance := func() {
				must(s.worker.Advance(ctx, Job{RequestID: request.ID}))(t)
				request = must(s.Get(ctx, s.requester, request.ID))(t)
			}
			if advance(); request.State == store.AwaitingApproval {
				must(s.Approve(ctx, s.approver, request.ID, request.Plan.Digest, ""))(t)
				advance()
			}
			id := regexp.MustCompile(`under the id (\w+)`).FindStringSubmatch(request.StateDetail)
			if request.State != want || id == nil || strings.Contains(request.StateDetail, "secret") {
				t.Fatalf("it is %s with %q, want %s with an id and no more", request.State, request.StateDetail, want)
			}
			trace := regexp.MustCompile(`id=` + id[1] + ` cause="a secret at ` + place + `" stack=.*panic_test.go`)
			if log := must(os.ReadFile(logPath))(t); !trace.Match(log) {
				t.Errorf("the log lacks the trace:\n%s", log)
			}
		})
	}
}
