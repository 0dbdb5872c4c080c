package e2e

import (
	"testing"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestPagesShowALargeFleetAPageAtATime(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	server.sql(t, `INSERT INTO clusters (id, name, arn, eks_created_at, account_id, region, environment, team, role_arn, external_id, proxy_url, labels, kubernetes_version, grants)
		SELECT 'clu_' || n, 'shop-' || n, 'arn:aws:eks:us-west-2:123456789012:cluster/shop-' || n, now(), '123456789012', 'us-west-2',
			CASE WHEN n % 10 = 0 THEN 'prod' ELSE 'dev' END, 'orders', '', '', '', '{}', CASE WHEN n % 20 = 10 THEN '1.33' ELSE '1.34' END,
			CASE WHEN n = 110 THEN '[{"team": "payments", "kinds": ["workload-identity"], "namespaces": ["*"]}]' ELSE '[]' END::jsonb
		FROM generate_series(101, 220) n`)
	// EKS has none of them, which a read of their support dates would find.
	server.sql(t, `INSERT INTO schedules SELECT 'support', id, 'infinity' FROM clusters`)
	server.sql(t, `INSERT INTO enablements (id, cluster_id, cluster_name, team, kind, name, holder, state)
		SELECT 'enb_' || n, 'clu_110', 'shop-110', 'orders', 'workload-identity', repeat('uploader', 7) || n,
			CASE WHEN n = 20 THEN 'payments' ELSE 'orders' END, CASE WHEN n > 34 THEN 'partial' ELSE 'active' END
		FROM generate_series(10, 39) n`)

	b := server.newUser(t, "orders-viewer", "viewer", "orders").browser()
	b.press("Fleet")
	equal(t, "the clusters on the first page", b.count("tbody tr"), 100)
	equal(t, "what a viewer may add", b.count(".add"), 0)
	b.press("Next page")
	equal(t, "the first cluster of the second page", b.text("tbody tr:first-child th a"), "shop-201")
	b.fill(control("environment"), "prod")
	b.fill(control("kubernetes"), "1.33")
	b.press("Filter")
	equal(t, "the clusters on the older version", b.count("tbody tr"), 6)
	b.fill(control("q"), "SHOP-11")
	b.press("Filter")
	equal(t, "the clusters that pass", b.text("tbody th a"), "shop-110")
	equal(t, "the states in a full cell", b.text(".attention .entry .badge"), "Partial Partial Partial")
	contains(t, b.text("tbody tr"), "1.33", "Not assessed", "Workload identity × 30")
	b.inspect("fleet-crowded")
	b.press("and 2 more")
	equal(t, "the enablements on the cluster's page", b.count("tbody tr"), 30)

	guest := server.newUser(t, "payments-viewer", "viewer", "payments").browser()
	guest.press("Fleet")
	equal(t, "what a team with a grant sees", []int{guest.count("tbody tr"), guest.count(".totals a")}, []int{1, 1})
}

func TestPagesShowWhatChecksHaveFoundAndOfferTheRequests(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Session: "fitout-checks", Service: "kubernetes"}) // No control plane is started.
	shops := w.addClusters(2)
	drifted, left := shops[0].run(shops[0].plan(identityIn("shop"))), shops[1].run(shops[1].plan(identityIn("shop")))
	w.tamperWithRole(drifted)
	shops[1].deleteCluster()
	w.server.sql(t, `INSERT INTO assessments (cluster_id, state, checked_at, advice) VALUES ('`+w.cluster.ID+`', 'findings', now(), '[{
		"code": "no_launch_template", "severity": "warning", "message": "The group <b>system</b> has no launch template.",
		"request": {"kind": "node-pool", "name": "system", "adopt": true, "spec": {"node_group": "system"}}}]')`)

	b := w.admin.browser()
	b.open("/fleet/drift")
	b.press("Check every enablement")
	contains(t, b.text("main"), "queued 2 checks")
	eventually(t, "both are checked", func() bool { return w.enablement(drifted).Drift != nil && w.enablement(left).Drift != nil })
	b.open("/clusters/" + shops[1].cluster.ID)
	b.press("Assess now")
	contains(t, b.text("main"), "This cluster is gone", "has outlasted its cluster")
	b.press("Fleet")
	contains(t, b.text("main"), "2 Clusters with findings", "1 Drifted enablements", "1 Failed drift checks", "shop-02 Gone", "Check failed",
		"The group <b>system</b> has no launch template.", *w.eks.Version)
	b.inspect("fleet-checked")

	b.press("Findings")
	b.inspect("fleet-findings")
	b.press("Remove workload identity app")
	equal(t, "the offered removal", w.submitRequest(b, "Request removal").EnablementID, left.EnablementID)
	b.open("/fleet/findings?code=no_launch_template")
	lacks(t, b.text("main"), "shop-02")
	b.press("Adopt node pool system")
	contains(t, b.text("#request-yaml"), "adopt: true", "name: system", "node_group: system")

	b.open("/fleet/drift?state=drifted")
	b.press("Workload identity app")
	contains(t, b.text("#drift"), "First found drifted at", "by-hand")
	b.inspect("enablement-drifted")
	b.press("Repair")
	w.run(w.await(w.submitRequest(b, "Submit request"), "awaiting_approval"))
	b.open("/enablements/" + drifted.EnablementID)
	b.press("Release")
	equal(t, "the action", w.submitRequest(b, "Request release").Action, api.RequestActionRelease)

	w.aws.Cluster(t, "billing")
	b.open("/admin/discovery")
	for name, value := range map[string]string{
		"accounts": "- {role_arn: '" + w.aws.RoleARN + "', read_role_arn: '" + w.aws.RoleARN + "'}\n- role_arn: " + w.aws.RoleARN + "-missing",
		"regions":  w.aws.Region, "team": "billing", "environment": "prod",
	} {
		b.fill(control(name), value)
	}
	b.press("Only look")
	contains(t, b.text("#discovered"), "nothing was registered", "-missing in "+w.aws.Region, "New")
	equal(t, "whether the new cluster has a page", b.offers("billing"), false)
	b.inspect("discovery")
	b.press("Register what is found")
	b.press("billing")
	contains(t, b.text("main"), "Read as")
	b.press("Settings")
	b.fill(control("read_role_arn"), "")
	b.press("Save")
	lacks(t, b.text("main"), "Read as")
}

func (w *world) enablement(request api.Request) api.Enablement {
	w.t.Helper()
	return decode[api.Enablement](w.requester.get("/v1/enablements/" + request.EnablementID))
}
