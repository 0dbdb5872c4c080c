package request

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/store"
)

func TestARequestThatCrashesItsWorkersIsSetAsideAndNoOther(t *testing.T) {
	ctx := t.Context()
	s := newScene(t)
	submit := func(name string) string {
		spec := json.RawMessage(`{"namespace": "shop", "service_account": "` + name + `", "mode": "pod_identity", "manage_kubernetes": false}`)
		return must(s.Submit(ctx, s.requester, NewRequest{Cluster: "orders", Kind: "workload-identity", Spec: spec}, ""))(t).ID
	}
	wantState := func(id string, want store.State) View {
		t.Helper()
		view := must(s.Get(ctx, s.requester, id))(t)
		if view.State != want {
			t.Fatalf("%s is %s, want %s: %s", view.Name, view.State, want, view.StateDetail)
		}
		return view
	}
	// crashWith takes the requests in hand, does what comes before the crash, and lets a sweep find the leases run out.
	crashWith := func(meanwhile func(), ids ...string) {
		t.Helper()
		for _, id := range ids {
			held, leave, err := s.worker.beginPass(ctx, id, 1)
			must(held, err)(t).stopRenewing()
			defer leave()
		}
		meanwhile()
		must(s.pool.Exec(ctx, "UPDATE requests SET lease_expires_at = now() - interval '1s' WHERE held"))(t)
		must(0, s.worker.Sweep(ctx))(t)
	}

	poison, innocent := submit("poison"), submit("innocent")
	crashWith(func() {}, poison, innocent)
	crashWith(func() {}, poison, innocent)
	crashWith(func() {
		waiting, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		if _, err := s.worker.Advance(waiting, Job{RequestID: innocent}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a pass beside the third try ends with %v", err)
		}
	}, poison)
	wantState(poison, store.Failed)
	must(s.worker.Advance(ctx, Job{RequestID: innocent}))(t)
	planned := wantState(innocent, store.AwaitingApproval)

	// A retry plans it, and a newer request takes its place.
	must(s.Act(ctx, s.requester, poison, Retry, ""))(t)
	for range crashesToSetAside {
		wantState(poison, store.Planning)
		crashWith(func() {}, poison)
	}
	wantState(poison, store.Failed)
	submit("poison")
	wantState(poison, store.Superseded)

	// The count starts again with each state. One that is set aside in its run keeps its approval.
	must(s.Approve(ctx, s.approver, innocent, planned.Plan.Digest, ""))(t)
	for range crashesToSetAside - 1 {
		crashWith(func() {}, innocent)
		wantState(innocent, store.Applying)
	}
	crashWith(func() {}, innocent)
	wantState(innocent, store.Failed)
	must(s.Act(ctx, s.requester, innocent, Retry, ""))(t)
	wantState(innocent, store.Queued)
}
