package e2e

import (
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func (w *world) checkUpgrade(body string) answer {
	w.t.Helper()
	return w.requester.post("/v1/clusters/"+w.cluster.ID+"/upgrade-check", body)
}

// The cluster is as Terraform builds it, and Fitout has only the shipped read role. The cases share its control plane.
func TestAPreflightWhereFitoutOwnsNothing(t *testing.T) {
	t.Parallel()
	w := newConfined(t, setting{like: scene.Terraform, kubernetes: true, edit: sandboxtest.OnVersion("1.33")}).world
	w.kubectl("wait pdb/coredns -n kube-system --for=jsonpath={.status.disruptionsAllowed}=1 --timeout 2m")
	w.kubectl("apply --validate=false -f ../../deploy/rbac/read.yaml -f ../../deploy/rbac/opt-in")

	w.subtest("a healthy one does not look alarming", func(t *testing.T, w *world) {
		w.aws.ForgetCalls()
		checked := decode[api.UpgradeCheck](w.checkUpgrade(""))
		equal(t, "the hop and the state", []string{checked.From, checked.To, string(checked.State)}, []string{"1.33", "1.34", "ready"})
		contains(t, asJSON(checked.Findings), "upgrade_needs_adopt", "In the stage control_plane")
		equal(t, "the writes", len(w.aws.Writes()), 0)
		contains(t, asJSON(w.aws.Calls()), "StartInsightsRefresh")
		contains(t, asJSON(w.admin.audit("")), "cluster.upgrade_checked")
	})
	w.subtest("what is refused", func(t *testing.T, w *world) {
		contains(t, w.checkUpgrade(`{"to": "1.35"}`).refused(422, "invalid").Detail, "use 1.34")
		contains(t, w.checkUpgrade(`{"to": "1.32"}`).refused(422, "invalid").Detail, "`rollback`")
		w.checkUpgrade(`{"to": "latest"}`).refused(422, "invalid")
		w.server.newUser(t, "orders-reader", "viewer", "orders").post("/v1/clusters/orders/upgrade-check", nil).refused(403, "forbidden")
		w.server.newUser(t, "billing-developer", "requester", "billing").post("/v1/clusters/orders/upgrade-check", nil).refused(404, "not-found")
	})
	w.subtest("a cluster that has gone holds up no other", func(t *testing.T, w *world) {
		w.withCluster(setting{name: "billing", noNodes: true}).deleteCluster()
		ran := w.requester.command("upgrade", "check", "--all").exited(t, 1)
		contains(t, ran.out, "orders (dev), 1.33 to 1.34")
		contains(t, ran.err, "Could not check billing", "no longer exists")
	})
}
