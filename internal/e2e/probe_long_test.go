//go:build long

package e2e

import (
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// holdAtProbe runs a plan until the probe's pod is on a node, where it stays for as long as the fault lasts.
func (w *world) holdAtProbe(planned api.Request) (api.Request, *sandbox.ActiveFault) {
	stuck := w.aws.Fault(w.t, sandbox.Fault{Effect: sandbox.PodFailure, Pod: "fitout-probe", Reason: "ContainerCreating"})
	return w.awaitWaiting(w.approve(planned), "its pod runs on"), stuck
}

func (w *world) demandNoProbe() {
	w.t.Helper()
	const selector = " --namespace kube-system --selector app.kubernetes.io/name=fitout-probe --output name"
	equal(w.t, "the probe's Jobs", w.kubectl("get jobs"+selector), "")
	eventually(w.t, "the probe's pod is gone", func() bool { return w.kubectl("get pods"+selector) == "" })
}

func TestLongKarpentersProbeLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{like: scene.Terraform, kubernetes: true, server: startProgram(t, pgtest.NewDatabase(t))})
	const spec = `{"install": {}}`

	request, stuck := w.holdAtProbe(w.plan(spec))
	request = w.await(w.act(request, "pause"), "paused")
	w.demandNoProbe()

	request = w.awaitWaiting(w.act(request, "resume"), "its pod runs on")
	w.await(w.act(request, "cancel"), "cancelled")
	w.demandNoProbe()
	stuck.Remove()

	t.Log("No run has proven a node yet, so the next one does.")
	request, stuck = w.holdAtProbe(w.plan(spec))
	w.server.crash(t)
	stuck.Remove()
	contains(t, asJSON(w.await(request, "succeeded").StateDetail), "The probe passed", "resolved")
	w.demandNoProbe()
	w.settled(spec)
}

func TestLongAnAbortDuringTheProbeLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{like: scene.TerraformUntagged, kubernetes: true})
	p := pool{w.named(scene.SystemGroup)}
	p.kind = "node-pool"
	nodes := p.kubectl("get nodes --output name")

	request, _ := p.holdAtProbe(p.plan(p.spec(`"instance_types": ["m5.xlarge"]`)))
	p.await(p.act(request, "abort"), "aborted")
	p.demandNoProbe()
	equal(t, "the groups", p.groups(), []string{scene.SystemGroup})
	equal(t, "the nodes", p.kubectl("get nodes --output name"), nodes)
	lacks(t, p.kubectl("get nodes"), "SchedulingDisabled")
}
