package workflow

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(func() int { return sandboxtest.Main(m) })) }

// buggy is a kind and its one resource. It panics at the place that its enablement is named after.
type buggy struct {
	karpenter.Kind
	brief kind.Input
}

func (b buggy) reach(place string) {
	if b.brief.Name == place {
		panic("a secret at " + place)
	}
}

func (b buggy) Build(_ context.Context, brief kind.Input) (plan.DesiredState, error) {
	b.brief = brief
	b.reach("design")
	if brief.Run.InProgress() {
		b.reach("design-of-a-run")
	}
	desired := plan.DesiredState{Resources: []plan.DesiredResource{{Resource: b, Purpose: "bug", Sharing: plan.OneShot}}}
	desired.PlanChecks = func(context.Context) ([]plan.Finding, error) { b.reach("aside"); return nil, nil }
	return desired, cloud.Each([]string{"check", "other"}, func(_ int, place string) error { b.reach(place); return nil })
}

func (buggy) Key() plan.Key { return "test.bug/one" }

func (b buggy) Observe(context.Context, plan.Claim) (plan.Observation, error) {
	b.reach("look")
	if b.brief.Run.InProgress() {
		b.reach("look-of-a-run")
	}
	return plan.Observation{
		Exists: true, Have: plan.Fields{"is": "due"}, Want: plan.Fields{"is": "done"},
		Access: plan.AccessChange{Read: func(context.Context) ([]plan.RoleAccess, error) { b.reach("access"); return nil, nil }},
		Writes: []plan.Write{{Operation: "test:Write", Do: func(context.Context) (string, error) { b.reach("write"); return "", nil }}},
	}, nil
}

func TestAPanicEndsItsRequestAndNothingElse(t *testing.T) {
	ctx, account, logPath := t.Context(), sandboxtest.NewAccount(t, sandbox.DefaultRegion), filepath.Join(t.TempDir(), "log")
	logFile := must(os.Create(logPath))(t)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(logFile, nil)))
	defer func(kinds []kind.Kind) { all.Kinds = kinds }(all.Kinds)
	all.Kinds = []kind.Kind{buggy{}}

	pool := must(store.Open(ctx, pgtest.NewDatabase(t)))(t)
	defer pool.Close()
	must(store.Migrate(ctx, pool, nil))(t)
	service := must(New(ctx, pool, cloud.NewConnector(scene.Config(account.Sandbox.URL(), account.Region, "sandbox")), config.Default(), slog.Default()))(t)
	signIn := func(name string) auth.Caller {
		_, secret, err := service.CreateToken(ctx, auth.Operator, NewToken{Name: name, Role: auth.Admin, Team: "orders"})
		return must(service.Authenticate(ctx, must(secret, err)(t), "", "test"))(t)
	}
	requester, approver := signIn("requester"), signIn("approver")
	account.Cluster(t, "orders")
	must(service.RegisterCluster(ctx, requester, NewCluster{Name: "orders", Region: account.Region, Environment: "dev", Team: "orders", Access: Access{RoleARN: account.RoleARN}}))(t)

	for place, want := range map[string]store.State{
		"design": store.Blocked, "check": store.Blocked, "aside": store.Blocked, "look": store.Blocked, "access": store.Blocked,
		"design-of-a-run": store.Failed, "look-of-a-run": store.Failed, "write": store.Failed,
	} {
		t.Run(place, func(t *testing.T) {
			request := must(service.Submit(ctx, requester, NewRequest{Cluster: "orders", Kind: "karpenter", Name: place, Spec: json.RawMessage("{}")}, ""))(t)
			advance := func() {
				must(service.Advance(ctx, Job{RequestID: request.ID}))(t)
				request = must(service.GetRequest(ctx, requester, request.ID))(t)
			}
			if advance(); request.State == store.AwaitingApproval {
				must(service.Approve(ctx, approver, request.ID, request.Plan.Digest, ""))(t)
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

func must[Value any](value Value, err error) func(*testing.T) Value {
	return func(t *testing.T) Value {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
