package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/api"
)

// deadLinks are those of the page's own links that do not lead to a page.
func (b browser) deadLinks() []string {
	b.t.Helper()
	return evaluate[[]string](b, `Promise.all([...document.querySelectorAll('main a[href^="/"]')].map(link => fetch(link.href)))
		.then(answers => answers.filter(answer => !answer.ok).map(answer => answer.status + " " + answer.url))`)
}

func (w *world) awaitAssessment(what string, holds func(advice) bool) {
	w.t.Helper()
	eventually(w.t, "the last assessment "+what, func() bool {
		last := w.requester.get("/v1/clusters/" + w.cluster.ID + "/assessment")
		return last.status == http.StatusOK && holds(decode[api.Assessment](last).Findings)
	})
}

func TestAFindingFollowsTheRunsOnItsCluster(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{kubernetes: true})
	w.kind, w.name = "node-pool", "batch"
	const pool = `{"node_group": "batch", "min_size": 0, "desired_size": 0, "imds_hop_limit": 2, "labels": {"edit": $1}}`
	w.run(w.plan(pool, "first"))
	contains(t, asJSON(w.offered(w.assess().on("batch"), "imds_open")), "first")

	w.run(w.plan(pool, "second"))
	w.awaitAssessment("offers today's spec", func(found advice) bool { return strings.Contains(asJSON(found.on("batch")), `"edit":"second"`) })
	b := w.requester.browser()
	b.open("/clusters/" + w.cluster.ID)
	b.press("Request: Node pool batch")
	contains(t, b.text("#request-yaml"), "edit: second")
	w.run(w.await(w.submitRequest(b, "Submit request"), "awaiting_approval"))
	w.awaitAssessment("has lost the finding", func(found advice) bool { return !slices.Contains(found.codes(), "imds_open") })
}

func TestAClusterThatADriftCheckFindsGoneIsAssessed(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil).addClusters(1)[0]
	made := w.run(w.plan(identityIn("shop")))
	w.deleteCluster()
	decode[api.Enablement](w.requester.post("/v1/enablements/"+made.EnablementID+"/check", nil))
	w.awaitAssessment("knows that it is gone", func(found advice) bool { return strings.Contains(asJSON(found), "has outlasted its cluster") })
}

func TestAnOpenPageFollowsThePauseOfEveryRun(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.addClusters(1)
	request, rollout := w.plan(identityIn("shop")), w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true`))
	b := w.requester.browser()
	for _, path := range []string{"/requests/" + request.ID, "/rollouts/" + rollout.ID} {
		b.open(path)
		w.admin.command("runs", "pause", "--reason", "Incident 4711").exited(t, 0)
		b.awaitText("#runs-paused", "Every run is paused. Incident 4711")
		w.admin.command("runs", "resume").exited(t, 0)
		eventually(t, "the banner goes", func() bool { return b.text("#runs-paused") == "" })
	}
}

func TestASucceededRolloutSaysThatItsCheckWasSkipped(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.addClusters(2)
	rollout := w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true, "soak": "1h", "waves": [{"size": 1}]`))
	w.soakFirstWave(rollout)
	w.tamperWithRole(w.reread(requestOn(rollout, "shop-01")))
	w.endSoak(rollout)
	b := w.requester.browser()
	b.open("/rollouts/" + rollout.ID)
	b.click("Skip…")
	b.press("Skip the check")
	b.awaitText("#rollout-state", "Succeeded Check skipped")
	contains(t, b.text("#state-detail"), "The drift check after wave 1 failed, and was skipped.")
	contains(t, b.text("#wave-1"), "failed, and was skipped")
	b.inspect("rollout-check-skipped")
	b.press("Rollouts")
	contains(t, b.text("tbody"), "Succeeded Check skipped")
	equal(t, "the skipped checks", w.requester.awaitRollout(rollout, "succeeded").SkippedChecks, []int{1})
}

func TestAFormSaysThatARuleMayApproveAndOffersAPreview(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, someRules))
	b := w.requester.browser()
	b.open("/requests/new?cluster=orders&kind=karpenter")
	contains(t, b.text(".form-actions"), "Someone else has to approve it.")

	b.open("/requests/new?cluster=orders&kind=workload-identity")
	contains(t, b.text("#automatic"), "The rule identities can approve this without a person.")
	lacks(t, b.text("main"), "You see the plan next")
	for name, value := range map[string]string{"spec.namespace": "shop", "spec.service_account": "app", "spec.mode": "pod_identity"} {
		b.fill(control(name), value)
	}
	b.inspect("form-automatic")
	preview := w.await(w.submitRequest(b, "Preview"), "previewed")
	b.awaitText("#decision", "identities")
	equal(t, "the writes of the preview", w.writesOf(preview), nil)
	b.inspect("request-previewed")
	b.press("Ask for this")
	equal(t, "the warnings of a later change", b.count("#overtaken"), 0)
	equal(t, "the spec that ran", asJSON(w.await(w.submitRequest(b, "Submit request"), "succeeded").Spec), asJSON(preview.Spec))

	w.await(w.submit(identityIn("shop", `"tags": {"Later": "yes"}`)), "succeeded")
	b.open("/requests/new?from=" + preview.ID)
	contains(t, b.text("#overtaken"), "older than the enablement's last change")

	w.setEnvironment("prod")
	b.open("/requests/new?cluster=orders&kind=workload-identity")
	equal(t, "the notices where another rule asks for a person", b.count("#automatic"), 0)
}

func TestAGuestIsToldWhatIsNotShownAndHasNoDeadButton(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	w.run(w.plan(identityIn("shop")))
	w.admin.command("cluster", "update", "orders", "--grant", "billing:workload-identity:billing").exited(t, 0)
	guest := w.named("invoices")
	guest.requester = w.server.newUser(t, "billing-developer", "requester", "billing")
	b := guest.requester.browser()
	b.open("/clusters/orders")
	contains(t, b.text("main"), "Your team has nothing here", "Other teams' enablements, requests and grants are not shown.")
	lacks(t, b.text("main"), "Nothing is enabled")
	b.inspect("cluster-guest")

	made := guest.run(guest.plan(identityIn("billing")))
	w.tamperWithRole(made)
	decode[api.Enablement](guest.requester.post("/v1/enablements/"+made.EnablementID+"/check", nil))
	cancelled := guest.act(guest.plan(identityIn("billing", `"tags": {"A": "b"}`)), "cancel")
	pages := []string{"/", "/fleet", "/fleet/drift", "/fleet/findings", "/requests", "/audit", "/requests/" + made.ID, "/requests/" + cancelled.ID, "/enablements/" + made.EnablementID}
	wantNoDeadLinks := func(when string) {
		for _, path := range pages {
			b.open(path)
			equal(t, "the dead links of "+path+" "+when, b.deadLinks(), nil)
		}
	}
	wantNoDeadLinks("with the grant")
	equal(t, "whether the guest may change it", b.offers("Change"), true)

	decode[api.Cluster](w.admin.send("PATCH", "/v1/clusters/orders", `{"grants": []}`))
	equal(t, "the cluster's page", b.tryOpen("/clusters/orders"), http.StatusNotFound)
	wantNoDeadLinks("without it")
	contains(t, b.text("#no-grant"), "no longer grants this to your team", "ask the team orders")
	b.inspect("enablement-no-grant")
}

func TestAReleasedEnablementIsAskedForAgainWithTheSpecThatRan(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	made := w.run(w.plan(identityIn("shop", `"tags": {"Spec": "ran"}`)))
	w.act(w.plan(identityIn("shop", `"tags": {"Spec": "cancelled"}`)), "cancel")
	w.run(w.planRelease())

	b := w.requester.browser()
	b.open("/enablements/" + made.EnablementID)
	b.press("Edit and ask again")
	contains(t, b.text("#request-yaml"), "Spec: ran", "adopt: true")
	b.inspect("form-released")
	again := w.run(w.await(w.submitRequest(b, "Submit request"), "awaiting_approval"))
	equal(t, "the role", w.roleOf(again), w.roleOf(made))
}
