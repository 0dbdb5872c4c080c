package e2e

import (
	"net/url"
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestTheAPITakesAClusterOrAnEnablementByItsName(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	made := w.run(w.plan(identityIn("shop")))
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Service: "kubernetes"}) // No control plane is started.

	for _, cluster := range []string{"orders", w.cluster.ARN, w.cluster.ID} {
		path := "/v1/clusters/" + url.PathEscape(cluster)
		equal(t, "the cluster "+cluster, decode[api.Cluster](w.requester.get(path)).ID, w.cluster.ID)
		decode[api.Cluster](w.admin.send("PATCH", path, `{"labels": {"tier": "gold"}}`))
		decode[api.Assessment](w.requester.post(path+"/assess", nil))
		decode[api.Assessment](w.requester.get(path + "/assessment"))
		contains(t, w.admin.post(path+"/unregister", nil).refused(409, "conflict").Detail, "still has")
		equal(t, "the chain's cluster", text(decode[api.AuditPage](w.requester.get("/v1/audit/chains/" + url.PathEscape(cluster))).Items[0].ClusterName), "orders")

		name := cluster + "/workload-identity/app"
		equal(t, "the enablement "+name, decode[api.Enablement](w.requester.get("/v1/enablements/"+url.PathEscape(name))).ID, made.EnablementID)
		decode[api.Enablement](w.requester.post("/v1/enablements/"+url.PathEscape(name)+"/check", nil))
		equal(t, "its requests", len(decode[api.RequestPage](w.requester.get("/v1/requests?enablement="+url.QueryEscape(name))).Items), 1)
	}
	byDefault := w.named("default").submit(identityIn("other"))
	equal(t, "the enablement with no name", decode[api.Enablement](w.requester.get("/v1/enablements/orders%2Fworkload-identity")).ID, byDefault.EnablementID)
	equal(t, "the requests of one that is not there", decode[api.RequestPage](w.requester.get("/v1/requests?enablement=orders/adot")).Items, nil)

	// A name that is another team's is answered as one that nobody has.
	stranger := w.server.newUser(t, "billing-lead", "approver", "billing")
	for _, name := range []string{"orders/workload-identity/app", "orders/workload-identity/none"} {
		equal(t, "the refusal", stranger.get("/v1/enablements/"+url.PathEscape(name)).refused(404, "not-found").Detail, "There is no enablement "+name+".")
	}
	viewer := w.server.newUser(t, "orders-viewer", "viewer", "orders")
	contains(t, viewer.post("/v1/enablements/"+made.EnablementID+"/check", nil).refused(403, "forbidden").Detail, "orders/workload-identity/app", "requester in the team orders")

	// In another account there is a second cluster of that name.
	twin := identityWorld(t, w.server)
	twin.plan(identityIn("shop"))
	contains(t, w.requester.get("/v1/clusters/orders").refused(422, "invalid").Detail, w.cluster.ARN, twin.cluster.ARN)
	contains(t, w.requester.get("/v1/enablements/orders%2Fworkload-identity%2Fapp").refused(422, "invalid").Detail, "Give the cluster's ARN")
}
