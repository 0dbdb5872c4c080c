package e2e

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

func TestARunOutlastsWhatPasses(t *testing.T) {
	t.Parallel()
	const spec = `{"enable_irsa": true, "create_instance_profile": true}`
	reference := newWorld(t)
	reference.apply(spec)
	want := reference.inventory()

	for name, fault := range map[string]sandbox.Fault{
		"throttled reads":      {Effect: sandbox.Throttle, Service: "iam", Skip: 2, Times: 3},
		"throttled writes":     {Effect: sandbox.Throttle, WritesOnly: true, Times: 12},
		"failed writes":        {Effect: sandbox.ServerError, WritesOnly: true, Skip: 3, Times: 8},
		"an outage of STS":     {Effect: sandbox.ServerError, Service: "sts", Times: 6},
		"eventual consistency": {Effect: sandbox.Lag, Delay: 700 * time.Millisecond},
		"short pages":          {Effect: sandbox.ShortPages},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			before := w.inventory()
			active := w.aws.Fault(t, fault)
			request := w.apply(spec)
			if active.Hits() == 0 {
				t.Error("the fault was never hit")
			}
			equal(t, "the account", w.inventory(), want)
			equal(t, "the states", w.states(request), []string{"planning", "awaiting_approval", "queued", "applying", "succeeded"})
			w.apply(removal)
			equal(t, "what a removal leaves", w.leftBehind(before), []string{permanent[0], "oidc provider", permanent[1]})
		})
	}
}

func TestAWaitHasADeadline(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	degraded := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.AddonDegraded})
	request := w.outwait(w.awaitWaiting(w.approve(w.plan(`{}`)), "InsufficientNumberOfReplicas"))
	contains(t, text(request.StateDetail), "Pod Identity agent", "InsufficientNumberOfReplicas")
	degraded.Remove()
	w.await(w.act(request, "retry"), "succeeded")
}

func TestDriftIsUnknownWhereAnotherCheckIsSkippedThanWasAtFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetAccountSummary"}) // Only a plan that makes something asks.
	applied := w.run(w.plan(`{}`))
	contains(t, w.finding(applied, "warning", "check_skipped"), "IAM quotas")
	w.checkFor(applied, "in_sync")

	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetEbsDefaultKmsKeyId"})
	contains(t, asJSON(w.checkFor(applied, "unknown").Findings), "check_skipped", "ec2:GetEbsDefaultKmsKeyId")

	// Once a request has succeeded without that check, no less is known than then.
	w.checkFor(w.await(w.submit(`{}`), "succeeded"), "in_sync")
}

func TestADeniedReadNeverPassesSilently(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.subtest("for a check", func(t *testing.T, w *world) {
		w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetEbsDefaultKmsKeyId"})
		contains(t, w.finding(w.plan(`{}`), "warning", "check_skipped"), "ec2:GetEbsDefaultKmsKeyId")
	})

	w.subtest("for a resource", func(t *testing.T, w *world) {
		denial := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetRole"})
		request := w.await(w.submit(`{}`), "blocked")
		contains(t, w.finding(request, "blocker", "access_denied"), "iam:GetRole")
		denial.Remove()
		w.await(w.act(request, "replan"), "awaiting_approval")
	})
}

func TestWithoutItsDatabaseTheAPIAnswers503AndRecovers(t *testing.T) {
	t.Parallel()
	proxy := newDatabaseProxy(t, pgtest.NewDatabase(t))
	w := newWorldWith(t, setting{server: startServerOn(t, proxy.url)})
	hold := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "CreateQueue", Times: 1})
	running := w.approve(w.plan(`{}`))
	w.awaitHit(hold)
	accepted := w.named("batch").submit(`{"service_account": "karpenter-batch"}`)

	proxy.setCut(true)
	hold.Remove()
	for _, call := range []answer{w.requester.get("/readyz"), w.requester.get("/v1/requests"), w.requester.post("/v1/requests", w.body(`{}`))} {
		call.refused(503, "unavailable")
		equal(t, "Retry-After", call.header.Get("Retry-After"), "2")
	}
	equal(t, "liveness", w.requester.get("/healthz").status, http.StatusOK)

	proxy.setCut(false)
	eventually(t, "every connection works again", func() bool {
		return w.requester.get("/v1/requests").status == http.StatusOK && w.requester.get("/readyz").status == http.StatusOK
	})
	w.await(running, "succeeded")
	w.await(accepted, "awaiting_approval")
	w.settled(`{}`)
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	t.Parallel()
	database := &fitout{databaseURL: pgtest.NewDatabase(t)}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			migrated := database.command(t, "", "", "migrate")
			equal(t, "a migration", []any{migrated.code, migrated.err}, []any{0, ""})
		})
	}
	all.Wait()

	database.sql(t, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	contains(t, database.command(t, "", "", "migrate").err, "from a newer Fitout")
}

// databaseProxy relays to a database, until it is cut.
type databaseProxy struct {
	url         string
	mutex       sync.Mutex
	cut         bool
	connections []net.Conn
}

func newDatabaseProxy(t *testing.T, databaseURL string) *databaseProxy {
	address := must(url.Parse(databaseURL))(t)
	socket := filepath.Join(address.Query().Get("host"), ".s.PGSQL."+address.Query().Get("port"))
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	proxy := &databaseProxy{url: address.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			proxy.relay(client, socket)
		}
	}()
	return proxy
}

func (p *databaseProxy) relay(client net.Conn, socket string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	database, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		_ = client.Close()
		return
	}
	p.connections = append(p.connections, client)
	for from, to := range map[net.Conn]net.Conn{client: database, database: client} {
		go func() {
			_, _ = io.Copy(to, from)
			_ = to.Close()
		}()
	}
	if p.cut {
		_ = client.Close()
	}
}

func (p *databaseProxy) setCut(cut bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.cut = cut
	for _, connection := range p.connections {
		_ = connection.Close()
	}
}
