package e2e

import (
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// The other two shapes are among the long tests.
func TestAWholeClusterAsTheConsoleBuildsIt(t *testing.T) {
	t.Parallel()
	fitOutAWholeCluster(t, scene.Console)
}

// fitOutAWholeCluster gives a cluster its baseline, and then moves a loaded node group onto Karpenter through a kill -9.
func fitOutAWholeCluster(t *testing.T, shape scene.Shape) {
	server := startProgram(t, pgtest.NewDatabase(t))
	w := newWorldWith(t, setting{server: server, like: shape, kubernetes: true})
	// It comes first, so that some of what is installed lands on it.
	legacy := w.loadedGroup()
	w.teamRole()

	var enablements []string
	enable := func(kind, name, spec string, adopt bool) {
		t.Helper()
		enablements = append(enablements, w.enable(kind, name, spec, adopt).EnablementID)
	}
	for _, addon := range []string{"vpc-cni", "kube-proxy", "coredns"} {
		enable("addon", addon, fmt.Sprintf(`{"addon": %q, "version": "latest"}`, addon), true)
	}
	enable("addon", "aws-ebs-csi-driver", `{"addon": "aws-ebs-csi-driver"}`, false)
	enable("karpenter", "default", `{"install": {"create_node_pool": false}}`, false)
	enable("karpenter-pool", "batch", `{"pool": "batch", "capacity_types": ["spot"], "architectures": ["arm64"], "taints": [{"key": "batch", "effect": "NoSchedule"}]}`, false)
	enable("karpenter-pool", "gpu", `{"pool": "gpu", "gpu": true, "cpu_limit": 32, "taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]}`, false)
	offer := w.offered(lo.Filter(w.assess().on("legacy"), func(found api.Advice, _ int) bool { return found.Optional }), "karpenter_pool_offered")
	enablements = append(enablements, w.run(w.planOffer(offer)).EnablementID)
	enable("adot", "default", `{"collectors": {"traces": {}}}`, false)
	enable(accessKind, "shop", accessFor("edit", "shop"), false)

	move := legacy.planMove()
	stopWatching := legacy.demandEveryDeploymentUp()
	evictions := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Service: "kubernetes", Operation: "create pods/eviction", Skip: 1, Times: 1})
	w.approve(move)
	w.awaitHit(evictions)
	server.crash(t)
	w.await(move, "succeeded")
	stopWatching()
	legacy.wantMoved()

	for _, id := range enablements {
		checked := decode[api.Enablement](w.requester.post("/v1/enablements/"+id+"/check", nil))
		if checked.Drift.State != api.DriftStateInSync {
			t.Errorf("%s/%s has drifted: %s", checked.Kind, checked.Name, asJSON(checked.Drift))
		}
	}
	// The group that the cluster came with is as its tool made it, and its version is in extended support.
	for _, found := range w.assess() {
		if !found.Optional && text(found.Object) != scene.SystemGroup && found.Code != "extended_support" {
			t.Errorf("the assessment finds %s", asJSON(found))
		}
	}
}

// enable takes a spec to success, by a plan in which every check has run.
func (w *world) enable(kind, name, spec string, adopt bool) api.Request {
	w.t.Helper()
	body := fmt.Sprintf(`{"cluster": %q, "kind": %q, "name": %q, "adopt": %t, "spec": %s}`, w.cluster.ID, kind, name, adopt, w.inAccount(spec))
	planned := w.await(decode[api.Request](w.requester.post("/v1/requests", body)), "awaiting_approval")
	lacks(w.t, asJSON(planned.Plan.Findings), "check_skipped")
	return w.run(planned)
}
