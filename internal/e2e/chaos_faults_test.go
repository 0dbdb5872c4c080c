package e2e

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg"
)

type strikeKind string

const (
	kill                strikeKind = "kill -9"
	freeze              strikeKind = "freeze"
	freezeInTransaction strikeKind = "freeze in a transaction"
	fastRestart         strikeKind = "fast restart of PostgreSQL"
	immediateRestart    strikeKind = "immediate restart of PostgreSQL"
	longOutage          strikeKind = "outage of PostgreSQL that outlasts every lease"
)

func (k strikeKind) freezes() bool       { return k == freeze || k == freezeInTransaction }
func (k strikeKind) stopsAReplica() bool { return k == kill || k.freezes() }

// strike is a fault that was dealt while a replica was making a write for a request.
type strike struct {
	Kind             strikeKind
	Replica, Request string
	At               time.Time
	// Outage is how long the database was down for it.
	Outage time.Duration
	world  *world
}

// chaosDatabase syncs, as one in production does.
type chaosDatabase struct {
	t        *testing.T
	dir, url string
	server   *localpg.Server
}

func startChaosDatabase(t *testing.T) *chaosDatabase {
	// The path is short whatever TMPDIR is, so that the socket is in it, and the same after a restart.
	d := &chaosDatabase{t: t, dir: must(os.MkdirTemp("/tmp", "fitout-pg-"))(t)}
	check(t, os.Chmod(d.dir, 0o711)) // Under root, PostgreSQL runs as another user.
	d.start()
	d.url = d.server.URL()
	t.Cleanup(func() {
		check(t, d.server.Stop())
		check(t, os.RemoveAll(d.dir))
	})
	return d
}

func (d *chaosDatabase) start() {
	d.server = must(localpg.Start(d.t.Context(), d.dir, slog.New(slog.DiscardHandler)))(d.t)
}

// stop makes no checkpoint if it is immediate, so the next start has to recover.
func (d *chaosDatabase) stop(immediate bool) {
	if immediate {
		pid, _, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(d.dir, "postgres", "data", "postmaster.pid")))(d.t)), "\n")
		check(d.t, syscall.Kill(must(strconv.Atoi(pid))(d.t), syscall.SIGQUIT))
	}
	check(d.t, d.server.Stop())
}

func (d *chaosDatabase) log() []byte {
	return must(os.ReadFile(filepath.Join(d.dir, "postgres.log")))(d.t)
}

// addReplica gives the new one a name that its calls carry, to AWS and to the database.
func (c *chaos) addReplica() {
	name := fmt.Sprint("replica-", len(c.replicas)+1)
	added := startReplica(c.t, c.database.url, []string{"AWS_SDK_UA_APP_ID=" + name, "PGAPPNAME=" + name, "GOGC=400"})
	c.replicas[name] = added
	c.client.route(name, added.url)
	// The others would cover for one that crashed.
	go func() {
		if end := fmt.Sprint(added.ended()); end != "signal: killed" && c.ctx.Err() == nil {
			c.t.Errorf("%s ended unasked: %s", name, end)
			c.cancel()
		}
	}()
}

// injectAWSFaults spreads throttling and lost responses over the calls to come.
func (c *chaos) injectAWSFaults() {
	for _, w := range c.worlds {
		for i := range 20 {
			oneIn := func(calls int) int { return i*calls + c.random.IntN(calls) }
			w.aws.Fault(c.t, sandbox.Fault{Effect: sandbox.Throttle, Skip: oneIn(300), Times: 1 + c.random.IntN(3)})
			w.aws.Fault(c.t, sandbox.Fault{Effect: sandbox.Throttle, WritesOnly: true, Skip: oneIn(25), Times: 1})
			w.aws.Fault(c.t, sandbox.Fault{Effect: sandbox.LoseResponse, WritesOnly: true, Skip: oneIn(15), Times: 1})
		}
	}
}

// strikeRound deals its faults, and lasts until so many requests have been made and every run has been taken over.
func (c *chaos) strikeRound(round []strikeKind, requests int) {
	var stopped []strike
	for _, kind := range round {
		if dealt := c.strike(kind); kind.stopsAReplica() {
			stopped = append(stopped, dealt)
		}
	}
	c.await("the round's runs are taken over, and its requests made", func() bool {
		missing := requests - len(c.client.ledger())
		c.offerTurns(missing)
		stopped = slices.DeleteFunc(stopped, c.restoreIfTakenOver)
		return missing <= 0 && len(stopped) == 0
	})
}

func (c *chaos) restoreIfTakenOver(s strike) bool {
	var page api.AuditPage
	check(c.t, c.client.call(c.ctx, s.world.admin, "GET", "/v1/audit?type=request.cancelled&request="+s.Request, "", "", &page))
	if _, taken := s.takenOver(s.world.aws.Calls(), page.Items); !taken {
		return false
	}
	if s.Kind == kill {
		c.addReplica()
	} else {
		check(c.t, c.replicas[s.Replica].process.Process.Signal(syscall.SIGCONT))
		c.client.route(s.Replica, c.replicas[s.Replica].url)
	}
	return true
}

func (c *chaos) strike(kind strikeKind) strike {
	s, release := c.catchAWrite()
	defer release()
	victim := c.replicas[s.Replica].process.Process
	if kind.stopsAReplica() {
		c.client.route(s.Replica, "")
	}
	if kind == freezeInTransaction {
		defer c.queueForLock(s, release)()
	}
	s.Kind, s.At = kind, time.Now()
	c.t.Logf("%s %s, while %s writes for %s", s.At.Format(time.TimeOnly), kind, s.Replica, s.Request)
	switch kind {
	case kill:
		check(c.t, victim.Kill())
	case freeze, freezeInTransaction:
		check(c.t, victim.Signal(syscall.SIGSTOP))
	default:
		down := time.Duration(c.random.IntN(1500)) * time.Millisecond
		if kind == longOutage {
			down += 16 * time.Second
		}
		c.database.stop(kind == immediateRestart)
		release() // The write's answer comes while it cannot be recorded.
		time.Sleep(down)
		c.database.start()
		s.Outage = time.Since(s.At)
	}
	c.evidence.Strikes = append(c.evidence.Strikes, s)
	return s
}

// catchAWrite holds back the answer to one of the next writes, and says whose it is.
func (c *chaos) catchAWrite() (caught strike, release func()) {
	var holds []*sandbox.ActiveFault
	for _, w := range c.worlds {
		holds = append(holds, w.aws.Fault(c.t, sandbox.Fault{Effect: sandbox.HoldResponse, WritesOnly: true, Skip: c.random.IntN(4), Times: 1}))
	}
	release = func() {
		for _, hold := range holds {
			hold.Remove()
		}
	}
	var hit int
	c.await("a run writes", func() bool {
		if hit = slices.IndexFunc(holds, func(hold *sandbox.ActiveFault) bool { return hold.Hits() > 0 }); hit < 0 {
			c.offerTurns(1)
		}
		return hit >= 0
	})
	caught.world = c.worlds[hit]
	// A call to Kubernetes does not name its replica, but the run's last call to AWS does.
	for _, call := range slices.Backward(caught.world.aws.Calls()) {
		if caught.Request == "" && call.Fault == sandbox.HoldResponse {
			caught.Request = requestOf(call)
		}
		if caught.Request != "" && caught.Replica == "" && requestOf(call) == caught.Request {
			caught.Replica = call.App
		}
	}
	if !slices.Contains(c.client.names(), caught.Replica) { // It was the last of a replica that has just been stopped.
		release()
		return c.catchAWrite()
	}
	return caught, release
}

// queueForLock has the replica wait for its cluster's lock, which it gets on unlock, whether it is frozen or not.
func (c *chaos) queueForLock(s strike, release func()) (unlock func()) {
	holder, watcher := must(pgx.Connect(c.ctx, c.database.url))(c.t), must(pgx.Connect(c.ctx, c.database.url))(c.t)
	defer func() { _ = watcher.Close(c.ctx) }()
	must(must(holder.Begin(c.ctx))(c.t).Exec(c.ctx, "SELECT FROM clusters WHERE id = $1 FOR NO KEY UPDATE", s.world.cluster.ID))(c.t)
	release()
	c.await("the replica waits for the lock", func() (waits bool) {
		check(c.t, watcher.QueryRow(c.ctx, "SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = $1 AND wait_event_type = 'Lock'", s.Replica).Scan(&waits))
		return waits
	})
	return func() { _ = holder.Close(c.ctx) }
}
