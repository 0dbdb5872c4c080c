package e2e

import (
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestPagesTakeAnUpgradeFromItsFormToItsAbort(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{noNodes: true, kubernetes: true, edit: sandboxtest.OnVersion("1.33")}).pool("legacy")
	p.deploy(app{name: "web", replicas: 3, pod: onePerNode("web")})

	requester := p.requester.browser()
	requester.press("Fleet")
	contains(t, requester.text("main"), "$365 Extended support, a month", "1.33 Extended Until ")
	requester.press("orders")
	contains(t, requester.text("main"), "Extra cost $365 a month")
	requester.press("Upgrade")
	requester.fill(control("to"), "1.35")
	equal(t, "the answer to a jump", requester.tryPress("Run the preflight"), http.StatusUnprocessableEntity)
	contains(t, requester.text(".form-problems"), "1.34")
	for name, value := range map[string]string{"to": "1.34", "adopt": "true", "reason": "<i>Support</i> has ended"} {
		requester.fill(control(name), value)
	}
	requester.fill(control("soak"), "1h")
	equal(t, "the answer to Enter in a field", requester.navigate(chromedp.KeyEvent(kb.Enter)), http.StatusOK)
	contains(t, requester.text("#preflight"), "Preflight, from 1.33 to 1.34")
	requester.inspect("upgrade-form")
	requester.press("Plan the upgrade")
	id := path.Base(requester.path())
	requester.awaitText("#upgrade-state", "Awaiting approval")
	contains(t, requester.text("main"), "<i>Support</i>", "Node pool legacy", "If it is aborted")
	equal(t, "the requester's buttons to approve", requester.count("#approve"), 0)
	shown := p.approver.command("upgrade", "show", id).exited(t, 0).out
	contains(t, shown, "Control plane", "1.33 -> 1.34", "node-pool/legacy", "An abort takes back", "--digest sha256:")

	approver := p.approver.browser()
	equal(t, "the rows of the inbox", approver.count("#to-approve tbody tr"), 1)
	approver.press("Upgrade orders to 1.34")
	contains(t, approver.text("#planned-stages h3"), "Adopt", "Control plane Soak Node groups")
	approver.inspect("upgrade-plans")
	approver.click("Open all")
	contains(t, approver.text(`[data-stage="node_groups"]`), "Nodes restarted", "Steps")
	approver.press("Approve")

	requester.awaitText(`[data-stage="soak"]`, "Soaking until")
	requester.awaitText("#rollback", "It stays open until")
	requester.press("Pause")
	requester.press("Resume")
	requester.inspect("upgrade-soak")
	approver.open("/clusters/" + p.cluster.ID)
	contains(t, approver.text("#its-upgrade"), "Upgrade orders to 1.34: Running.", "Rollback is open until")

	// A workload that would have a gap was in no preview.
	p.deploy(app{kind: "StatefulSet", name: "ledger", replicas: 1})
	p.server.sql(t, `UPDATE tracks SET progress = regexp_replace(progress::text, '"soak_ends_at": "[^"]+"', '"soak_ends_at": "2020-01-01T00:00:00Z"')::jsonb`)
	requester.awaitText("#upgrade-state", "Halted")
	contains(t, p.requester.command("upgrade", "watch", id).exited(t, 5).out, "Not as approved", "ledger")
	approver.press("Inbox")
	equal(t, "the rows of the inbox", approver.count("#to-approve tbody tr"), 1)
	approver.press("Upgrade orders to 1.34")
	contains(t, approver.text(".uncovered .failures"), "ledger")
	approver.inspect("upgrade-differs")
	p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodDelay, Delay: time.Hour}) // No pod that moves becomes ready, so the drain lasts.
	approver.press("Approve")

	requester.awaitText(".drain", "of 3 nodes drained")
	requester.press("Pause")
	requester.inspect("upgrade-drain")
	requester.click("Abort…")
	requester.press("Abort the upgrade")
	contains(t, requester.text("#upgrade-state"), "Aborting")
	approver.navigate(chromedp.Click(`[data-stage="control_plane"] .members a`))
	contains(t, approver.text("#request-head"), "in an upgrade at the stage Control plane")
	requester.press("Inbox")
	equal(t, "the rows of the requester's inbox", requester.count("tbody tr"), 1)
	requester.press("Upgrades")
	contains(t, requester.text("tbody"), "Upgrade orders to 1.34")
}

func TestPagesLeadFromTheTimelineToTheUpgradeOfAFleet(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Service: "kubernetes"}) // No control plane is started.
	w.withCluster(setting{name: "newer", noNodes: true, edit: sandboxtest.OnVersion("1.35")})
	sick := w.withCluster(setting{name: "sick", noNodes: true})
	w.aws.Fault(t, sandbox.Fault{Effect: sandbox.ClusterIssue, Cluster: "sick", Reason: "KmsKeyDisabled", Message: "The key is disabled"})

	b := w.requester.browser()
	b.open("/fleet/support")
	contains(t, b.text("main"), "costs $730 a month", "Standard support for 1.35 ends", "Then $1,095 a month in all")
	b.inspect("fleet-support")
	b.press("Upgrade from 1.34")
	equal(t, "the selector", evaluate[string](b, `document.querySelector(%s).value`, control("selector.names")), "orders\nsick")
	b.press("Preview")
	b.awaitText("#upgrade-state", "Previewed")
	contains(t, b.text("main"), "Upgrade 2 clusters to 1.35", "This is a preview", "KmsKeyDisabled", "Wave 2")
	b.open(b.path() + "?cluster=" + sick.cluster.ID)
	contains(t, b.text("#planned-stages"), "Stages of sick")
	b.inspect("upgrade-fleet")

	b.press("Ask for this")
	b.press("Plan the upgrade")
	b.awaitText("#upgrade-state", "Blocked")
	b.click("Cancel…")
	b.press("Cancel the upgrade")
	equal(t, "whether it can be asked for again", b.offers("Edit and ask again"), true)
}
