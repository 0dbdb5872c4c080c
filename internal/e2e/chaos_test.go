package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

var chaosSeeds = flag.String("seeds", "", "make the full run of TestChaos once for each of these numbers")

// chaosShape is how much a run does. docs/contribute/chaos.md describes the run.
type chaosShape struct {
	requests int
	// Each cluster is given as the enablements that are at work on it.
	clusters [][]chaosKind
	// The replicas that a round takes out come back once their runs have been taken over.
	rounds [][]strikeKind
	// upgrades adds a cluster that is upgraded and rolled back.
	upgrades bool
}

var shortChaos = chaosShape{
	requests: 25,
	clusters: [][]chaosKind{{chaosIdentity, chaosKarpenter, chaosAddon, chaosADOTRoles}, {chaosPool, chaosIdentity, chaosAccess}},
	rounds:   [][]strikeKind{{fastRestart, immediateRestart, freezeInTransaction, kill}},
}

func fullChaos(random *rand.Rand) chaosShape {
	shape := chaosShape{
		requests: 200, upgrades: true,
		clusters: slices.Concat(
			slices.Repeat([][]chaosKind{{chaosKarpenter, chaosAddon, chaosIdentity, chaosIdentity}}, 5), [][]chaosKind{{chaosKarpenterPool}},
			slices.Repeat([][]chaosKind{{chaosADOT, chaosPool, chaosIdentity, chaosAccess}}, 2)),
		rounds: [][]strikeKind{
			{freezeInTransaction, kill}, {freeze, kill, fastRestart}, {kill, kill, immediateRestart}, {freeze, immediateRestart, fastRestart}, {longOutage},
		},
	}
	shuffle(random, shape.rounds)
	for _, round := range shape.rounds {
		shuffle(random, round)
	}
	return shape
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func TestChaos(t *testing.T) {
	if *chaosSeeds == "" {
		t.Parallel()
		newChaos(t, 1).run(shortChaos)
	}
	for word := range strings.FieldsSeq(*chaosSeeds) {
		t.Run("seed "+word, func(t *testing.T) {
			c := newChaos(t, must(strconv.ParseUint(word, 10, 64))(t))
			c.run(fullChaos(c.random))
		})
	}
}

// chaos is one run: three replicas on one database, their clusters, and the people who use them.
type chaos struct {
	t    *testing.T
	seed uint64
	// random is for the test's own goroutine.
	random *rand.Rand
	// ctx ends when a lane fails.
	ctx    context.Context
	cancel context.CancelFunc
	lanes  sync.WaitGroup
	// A lane takes a turn for each request, so that there is work left for every fault.
	turns chan struct{}

	database *chaosDatabase
	// replicas has every one that was started, by name.
	replicas map[string]replica
	// front is the server as the worlds reach it, before the faults and after them.
	front  *fitout
	worlds []*world
	// upgraded is one of the worlds, if any. Its nodes are replaced.
	upgraded *world
	client   *chaosClient
	evidence chaosEvidence
}

func newChaos(t *testing.T, seed uint64) *chaos {
	c := &chaos{
		t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), turns: make(chan struct{}),
		database: startChaosDatabase(t), replicas: map[string]replica{}, client: &chaosClient{urls: map[string]string{}},
	}
	c.ctx, c.cancel = context.WithCancel(t.Context())
	for range 3 {
		c.addReplica()
	}
	c.front = &fitout{url: c.client.anyURL(), databaseURL: c.database.url}
	c.front.sql(t, keepJournal)
	t.Cleanup(func() {
		c.lanes.Wait()
		if t.Failed() {
			c.keepEvidence()
		}
	})
	return c
}

func (c *chaos) run(shape chaosShape) {
	for i, kinds := range shape.clusters {
		inCluster := slices.ContainsFunc(kinds, func(kind chaosKind) bool { return kind.needsKubernetes })
		c.worlds = append(c.worlds, newWorldWith(c.t, setting{server: c.front, name: fmt.Sprint("shop-", i), kubernetes: inCluster}))
		c.worlds[i].teamRole()
	}
	var upgraded pool
	if shape.upgrades {
		c.upgraded = newWorldWith(c.t, setting{server: c.front, name: "shop-old", like: scene.Eksctl, kubernetes: true, edit: sandboxtest.OnVersion("1.33")})
		c.worlds, upgraded = append(c.worlds, c.upgraded), c.upgraded.legacyGroup()
		upgraded.demandEveryDeploymentUp()
	}
	c.evidence.Before = c.contents()
	rollout := c.worlds[0].requester.rollOut(identityRollout(identityIn("fleet"), `"create": true, "soak": "0s"`))

	c.injectAWSFaults()
	c.goLane(func() error { return c.followRollout(rollout) })
	if shape.upgrades {
		c.goLane(func() error { return c.upgradeToAndFro(c.upgraded) })
	}
	var lanes int
	for i, kinds := range shape.clusters {
		for _, kind := range kinds {
			lanes++
			c.goLane(c.newLane(c.worlds[i], kind, lanes).work)
		}
	}
	for i, round := range shape.rounds {
		c.strikeRound(round, (shape.requests-lanes)*(i+1)/len(shape.rounds)) // Each lane ends with one more.
	}
	close(c.turns)
	if c.lanes.Wait(); c.t.Failed() {
		return
	}

	c.gather()
	if shape.upgrades {
		equal(c.t, "the kubelets after the last rollback", lo.Keys(upgraded.kubelets("")), []string{"1.33"})
	}
	c.judge()
	c.t.Log(c.evidence.summary())
	if made := len(c.evidence.Accepted); made < shape.requests {
		c.t.Errorf("the run made %d requests, want %d", made, shape.requests)
	}
}

func (c *chaos) goLane(work func() error) {
	c.lanes.Go(func() {
		if err := work(); err != nil && c.ctx.Err() == nil {
			c.t.Error(err)
			c.cancel()
		}
	})
}

// await is eventually, cut short if a lane fails.
func (c *chaos) await(what string, holds func() bool) {
	c.t.Helper()
	eventually(c.t, what, func() bool {
		if c.ctx.Err() != nil {
			c.t.FailNow()
		}
		return holds()
	})
}

// offerTurns has up to so many idle lanes make a request.
func (c *chaos) offerTurns(count int) {
	for range count {
		select {
		case c.turns <- struct{}{}:
		default:
		}
	}
}

// contents lists what is in every account and cluster, with none of Fitout's code.
func (c *chaos) contents() (lines []string) {
	for _, w := range c.worlds {
		found := w.inventory()
		for _, name := range (pool{w.named("")}).groups() {
			found = append(found, "group "+name)
		}
		if w.started() {
			found = append(found, w.objects()...)
			for node := range strings.Lines(w.kubectl("get nodes --no-headers -o custom-columns=N:.metadata.name,C:.spec.unschedulable")) {
				if columns := strings.Fields(node); w != c.upgraded || columns[1] == "true" {
					found = append(found, "Node "+strings.Join(columns, " "))
				}
			}
		}
		for _, line := range found {
			if w == c.upgraded { // An upgrade adopts add-ons, which get tags. Their versions have to be back.
				line, _, _ = strings.Cut(line, " values=")
			}
			lines = append(lines, w.cluster.Name+": "+line)
		}
	}
	return lines
}

func (c *chaos) calls() (calls []sandbox.Call) {
	for _, w := range c.worlds {
		calls = append(calls, w.aws.Calls()...)
	}
	return calls
}

func (c *chaos) gather() {
	// Those that were frozen, or lost their database, must serve again.
	for _, name := range c.client.names() {
		c.replicas[name].awaitReady(c.t)
	}
	c.front.url = c.client.anyURL()
	admin, e := c.worlds[0].admin, &c.evidence
	e.Accepted, e.After, e.Calls, e.Events = c.client.ledger(), c.contents(), c.calls(), admin.audit("")
	e.Requests, e.Journal = everyItem[api.Request](admin, "/v1/requests"), c.journal()
}

func everyItem[T any](u user, path string) (items []T) {
	u.t.Helper()
	for token := ""; ; {
		page := decode[struct {
			Items []T
			Next  string `json:"next_page_token"`
		}](u.get(path + "?page_size=500&page_token=" + token))
		if items, token = append(items, page.Items...), page.Next; token == "" {
			return items
		}
	}
}

// keepEvidence leaves files that outlast the test.
func (c *chaos) keepEvidence() {
	c.evidence.Accepted, c.evidence.Calls = c.client.ledger(), c.calls()
	files := map[string][]byte{"evidence.json": must(json.MarshalIndent(c.evidence, "", " "))(c.t), "postgres.log": c.database.log()}
	for name, r := range c.replicas {
		files[name+".log"] = []byte(r.log.String())
	}
	dir := must(os.MkdirTemp("", "fitout-chaos-"))(c.t)
	for name, content := range files {
		check(c.t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	c.t.Logf("the run with seed %d failed at %s; its logs, calls and requests are in %s", c.seed, time.Now().Format(time.TimeOnly), dir)
}
