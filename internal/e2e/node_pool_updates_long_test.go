//go:build long

package e2e

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/localpg/pgtest"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

const guardedUpdate = toNewerRelease + `, "keep_launch_template": true`

func TestLongAGuardedUpdateIsKilledAfterEveryWrite(t *testing.T) {
	t.Parallel()
	server := startProgram(t, pgtest.NewDatabase(t))
	p := newWorldWith(t, setting{server: server, noNodes: true}).pool("kept", ofSize(2), withOlderRelease)
	p.deployFragile("")
	request := p.plan(p.spec(guardedUpdate))
	p.disturb(request, p.approve, sandbox.HoldResponse, func() { server.crash(t) })
	p.await(request, "succeeded")
	p.demandNoGuard()
	equal(t, "the release", *p.group("kept").ReleaseVersion, newerRelease)
	p.settled(p.spec(guardedUpdate))
}

// An old node with none of the pods would cap each new one at a single pod.
func TestLongAGuardedUpdateMovesASpreadByHost(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{noNodes: true}).pool("kept", ofSize(1), withOlderRelease)
	p.deploy(app{name: "till", replicas: 10, pod: spreadByHost("till")})
	p.resize("kept", 1, 2, 6)
	p.demandReady(map[string]int{"till": 8})
	p.apply(p.spec(guardedUpdate))
	equal(t, "the ready pods", len(p.readyPods()), 10)
}
