package request

import (
	"log/slog"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/service/identity"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(func() int { return sandboxtest.Main(m) })) }

// workerScene is the service on PostgreSQL and the sandbox, with a worker that the test drives, and the cluster orders.
type workerScene struct {
	*Service
	worker              *Worker
	pool                *pgxpool.Pool
	requester, approver auth.Caller
}

func newScene(t *testing.T) workerScene {
	ctx, account := t.Context(), sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	s := workerScene{pool: must(store.Open(ctx, pgtest.NewDatabase(t)))(t)}
	t.Cleanup(s.pool.Close)
	must(store.Migrate(ctx, s.pool, nil))(t)
	db := must(state.Open(ctx, s.pool, config.Default(), slog.Default(), nil))(t)
	identities, aws := identity.New(db), cloud.NewConnector(scene.Config(account.Sandbox.URL(), account.Region, "sandbox"))
	s.Service = New(db, must(targets.New(db, aws, nil))(t), identities, nil, nil)
	s.worker = NewWorker(s.Service)
	signIn := func(name string) auth.Caller {
		_, secret, err := identities.CreateToken(ctx, auth.Operator, identity.NewToken{Name: name, Role: auth.Admin, Team: "orders"})
		return must(identities.Authenticate(ctx, must(secret, err)(t), "", "test"))(t)
	}
	s.requester, s.approver = signIn("requester"), signIn("approver")
	live := planner.RegistrationOf(account.Cluster(t, "orders"))
	must(store.New(s.pool).CreateCluster(ctx, store.CreateClusterParams{
		ID: "clu_1", Name: live.Name, ARN: live.ARN, EKSCreatedAt: live.CreatedAt, AccountID: account.ID, Region: account.Region,
		Environment: "dev", Team: "orders", RoleARN: account.RoleARN, Labels: store.StringMap{}, Grants: []store.Grant{},
	}))(t)
	return s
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
