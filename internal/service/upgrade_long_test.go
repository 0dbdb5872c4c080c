//go:build long

package service_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/service"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/identity"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
	"github.com/fitout-eks/fitout/internal/telemetry"
	"github.com/fitout-eks/fitout/internal/worker"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(func() int { return sandboxtest.Main(m) })) }

// replicas are two sets of services and workers on one database.
type replicas struct {
	*service.Services
	t   *testing.T
	aws *sandboxtest.Account
}

func startReplicas(t *testing.T, settings string) replicas {
	r, url := replicas{t: t, aws: sandboxtest.NewAccount(t, sandbox.DefaultRegion)}, pgtest.NewDatabase(t)
	for range 2 {
		pool := lo.Must(store.Open(t.Context(), url))
		lo.Must(store.Migrate(t.Context(), pool, nil))
		services := lo.Must(service.New(t.Context(), pool, service.Options{
			AWS: cloud.NewConnector(scene.Config(r.aws.Sandbox.URL(), r.aws.Region, "sandbox")), Config: lo.Must(config.Parse([]byte(settings))), Log: slog.New(slog.DiscardHandler),
		}))
		var running sync.WaitGroup
		running.Go(func() {
			if err := worker.Run(t.Context(), pool, services, telemetry.New(telemetry.Options{Pool: pool, Log: slog.Default()}), slog.Default()); err != nil {
				t.Error(err)
			}
		})
		t.Cleanup(func() { running.Wait(); pool.Close() })
		r.Services = services
	}
	return r
}

func (r replicas) person(name string, role auth.Role) auth.Caller {
	_, secret := lo.Must2(r.Identity.CreateToken(r.t.Context(), auth.Operator, identity.NewToken{Name: name, Role: role, Team: "shop"}))
	return lo.Must(r.Identity.Authenticate(r.t.Context(), secret, "", "test"))
}

func (r replicas) cluster(name string) *ekstypes.Cluster {
	cluster := r.aws.Cluster(r.t, name, sandboxtest.OnVersion("1.33"))
	r.aws.StartKubernetes(r.t, cluster)
	lo.Must(r.Fleet.RegisterCluster(r.t.Context(), auth.Operator, fleet.NewCluster{
		Name: name, Region: r.aws.Region, Environment: "dev", Team: "shop", Access: fleet.Access{RoleARN: r.aws.RoleARN},
	}))
	return cluster
}

// await waits until an upgrade is in a state and says something. It must not come to rest in another.
func (r replicas) await(id string, state store.RolloutState, says string) (view rollout.UpgradeView) {
	r.t.Helper()
	var text []byte
	if err := wait.PollUntilContextTimeout(r.t.Context(), 200*time.Millisecond, 2*time.Minute, true, func(context.Context) (_ bool, err error) {
		view, err = r.Upgrades.Get(r.t.Context(), auth.Operator, id)
		text = lo.Must(json.Marshal(view))
		if err == nil && view.State != state && view.State != store.RolloutPlanning && !view.State.IsMoving() {
			err = fmt.Errorf("it is %s", view.State)
		}
		return view.State == state && strings.Contains(string(text), says), err
	}); err != nil {
		r.t.Fatalf("waiting for %s with %q: %v\n%s", state, says, err, text)
	}
	return view
}

func TestLongAFleetKeepsToItsRulesAndWindowsAndIsAbortedInAFreeze(t *testing.T) {
	ctx, r := t.Context(), startReplicas(t, `
approvals:
  - {name: routine, when: "true", automatic: true}
  - {name: others-nodes, when: 'plan.findings.exists(f, f.object == "theirs")', approvals: 2}
environments:
  prod: {time_zone: UTC, freezes: [{from: "2020-01-01 00:00", until: "2999-01-01 00:00", reason: The long sale}]}`)
	asker, first, second := r.person("asker", auth.Approver), r.person("first", auth.Approver), r.person("second", auth.Approver)
	r.cluster("shop-1")
	r.aws.NodeGroup(t, r.cluster("shop-2"), "theirs")
	moveTo := func(environment string, names ...string) {
		for _, name := range names {
			lo.Must(r.Fleet.UpdateCluster(ctx, auth.Operator, name, fleet.ClusterUpdate{Environment: &environment}))
		}
	}
	id := lo.Must(r.Upgrades.Create(ctx, asker, rollout.NewUpgrade{Upgrade: store.Upgrade{To: "1.34", Soak: "0s", Selector: &waves.Selector{Names: []string{"shop-*"}}}})).ID

	// Only the preflight warns of the node group.
	for i, approver := range []auth.Caller{first, second} {
		view := r.await(id, store.RolloutAwaitingApproval, "others-nodes")
		if got, want := view.Requirements[0].Candidates, []string{"first", "second"}[i:]; !slices.Equal(got, want) {
			t.Errorf("it would ask %q, want %q", got, want)
		}
		moveTo("prod", "shop-1")
		lo.Must(r.Upgrades.Approve(ctx, approver, id, view.Digest, ""))
	}
	r.await(id, store.RolloutRunning, "The long sale")
	moveTo("dev", "shop-1")
	r.await(id, store.RolloutRunning, "not Fitout's to make")

	moveTo("prod", "shop-1", "shop-2")
	lo.Must(r.Upgrades.Act(ctx, asker, id, rollout.Abort, "", false))
	back := lo.Filter(r.await(id, store.RolloutAborted, "It is taken back.").Stages, func(stage rollout.StageView, _ int) bool { return stage.Aborts })
	times := lo.Map(back, func(stage rollout.StageView, _ int) time.Time {
		return lo.Must(r.Requests.Get(ctx, asker, stage.Requests[0].ID)).CreatedAt
	})
	if len(back) != 2 || back[1].ClusterName != "shop-2" || !times[1].Before(times[0]) {
		t.Errorf("the last wave has not gone back first: %+v", back)
	}
}

func TestLongAnAbortTakesBackANodeGroupThatIsBeingUpdated(t *testing.T) {
	ctx, r := t.Context(), startReplicas(t, "")
	asker, approver := r.person("asker", auth.Requester), r.person("approver", auth.Approver)
	cluster := r.cluster("shop")
	r.aws.NodeGroup(t, cluster, "web")
	asked := rollout.NewUpgrade{Cluster: "shop", Upgrade: store.Upgrade{To: "1.34", Soak: "0s"}}
	asked.Options.Adopt = true
	id := lo.Must(r.Upgrades.Create(ctx, asker, asked)).ID
	pending := r.aws.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupPending})
	lo.Must(r.Upgrades.Approve(ctx, approver, id, r.await(id, store.RolloutAwaitingApproval, "").Digest, ""))
	lo.Must0(wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		r.await(id, store.RolloutRunning, "")
		return slices.ContainsFunc(r.aws.Writes(), func(call sandbox.Call) bool { return call.Operation == "UpdateNodegroupVersion" }), nil
	}))

	// EKS cannot stop the update, so the abort takes the pause back and lets the request end.
	lo.Must(r.Upgrades.Act(ctx, asker, id, rollout.Pause, "", false))
	lo.Must(r.Upgrades.Act(ctx, asker, id, rollout.Abort, "", false))
	r.await(id, store.RolloutAborting, "It goes back once the request")
	pending.Remove()
	r.await(id, store.RolloutAborted, "It is taken back.")
	group := lo.Must(r.aws.EKS.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: cluster.Name, NodegroupName: new("web")})).Nodegroup
	if *group.Version != "1.33" {
		t.Errorf("the group is on %s", *group.Version)
	}
}
