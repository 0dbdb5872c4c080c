package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestARequestThatKillsItsWorkersIsSetAsideAndNoOther(t *testing.T) {
	ctx, account := t.Context(), sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	pool := must(store.Open(ctx, pgtest.NewDatabase(t)))(t)
	defer pool.Close()
	must(store.Migrate(ctx, pool, nil))(t)
	aws := cloud.NewConnector(scene.Config(account.Sandbox.URL(), account.Region, "sandbox"))
	service := must(New(ctx, pool, aws, config.Default(), slog.New(slog.DiscardHandler)))(t)
	signIn := func(name string) auth.Caller {
		_, secret, err := service.CreateToken(ctx, auth.Operator, NewToken{Name: name, Role: auth.Admin, Team: "orders"})
		return must(service.Authenticate(ctx, must(secret, err)(t), "", "test"))(t)
	}
	requester, approver := signIn("requester"), signIn("approver")
	account.Cluster(t, "orders")
	must(service.RegisterCluster(ctx, requester, NewCluster{Name: "orders", Region: account.Region, Environment: "dev", Team: "orders", Access: Access{RoleARN: account.RoleARN}}))(t)
	submit := func(name string) string {
		spec := json.RawMessage(`{"namespace": "shop", "service_account": "` + name + `", "mode": "pod_identity", "manage_kubernetes": false}`)
		return must(service.Submit(ctx, requester, NewRequest{Cluster: "orders", Kind: "workload-identity", Spec: spec}, ""))(t).ID
	}
	wantState := func(id string, want store.State) RequestView {
		t.Helper()
		view := must(service.GetRequest(ctx, requester, id))(t)
		if view.State != want {
			t.Fatalf("%s is %s, want %s: %s", view.Name, view.State, want, view.StateDetail)
		}
		return view
	}
	// dieWith takes the requests in hand, does what comes before the death, and lets a sweep find the leases run out.
	dieWith := func(meanwhile func(), ids ...string) {
		t.Helper()
		for _, id := range ids {
			held, leave, err := service.admitPass(ctx, id, 1)
			must(held, err)(t).stopRenewing()
			defer leave()
		}
		meanwhile()
		must(pool.Exec(ctx, "UPDATE requests SET lease_expires_at = now() - interval '1s' WHERE held"))(t)
		must(0, service.Sweep(ctx))(t)
	}

	poison, innocent := submit("poison"), submit("innocent")
	dieWith(func() {}, poison, innocent)
	dieWith(func() {}, poison, innocent)
	dieWith(func() {
		waiting, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		if _, err := service.Advance(waiting, Job{RequestID: innocent}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a pass beside the third try ends with %v", err)
		}
	}, poison)
	wantState(poison, store.Failed)
	must(service.Advance(ctx, Job{RequestID: innocent}))(t)
	planned := wantState(innocent, store.AwaitingApproval)

	// A retry plans it, and a newer request takes its place.
	must(service.Act(ctx, requester, poison, Retry, ""))(t)
	for range deathsToSetAside {
		wantState(poison, store.Planning)
		dieWith(func() {}, poison)
	}
	wantState(poison, store.Failed)
	submit("poison")
	wantState(poison, store.Superseded)

	// The count starts again with each state. One that is set aside in its run keeps its approval.
	must(service.Approve(ctx, approver, innocent, planned.Plan.Digest, ""))(t)
	for range deathsToSetAside - 1 {
		dieWith(func() {}, innocent)
		wantState(innocent, store.Applying)
	}
	dieWith(func() {}, innocent)
	wantState(innocent, store.Failed)
	must(service.Act(ctx, requester, innocent, Retry, ""))(t)
	wantState(innocent, store.Queued)
}
