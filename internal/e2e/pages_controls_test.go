package e2e

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/fitout-eks/fitout/api"
)

// shows wants each of some controls to be visible, or not.
func (b browser) shows(when string, visible map[string]bool) {
	b.t.Helper()
	for name, want := range visible {
		equal(b.t, "whether "+name+" is visible "+when, evaluate[bool](b, `document.querySelector(%s).checkVisibility()`, control(name)), want)
	}
}

func TestPagesRevealFieldsAndNeedNoYAML(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, nil)
	b := w.requester.browser()
	useScripts := func(on bool) {
		must(chromedp.Call(b.tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on}))(t)
	}

	useScripts(false)
	b.open("/requests/new?cluster=orders&kind=workload-identity")
	b.shows("at first", map[string]bool{"spec.s3.buckets": false, "spec.ebs_csi.kms_key_arns": false, "spec.statements.0": true, "spec.statements.1": false})
	b.fill(control("spec.preset"), "ebs-csi")
	b.shows("for ebs-csi", map[string]bool{"spec.s3.buckets": false, "spec.ebs_csi.kms_key_arns": true})
	b.fill(control("spec.ebs_csi.kms_key_arns"), "left behind")
	b.fill(control("spec.preset"), "s3")
	b.shows("for s3", map[string]bool{"spec.s3.buckets": true, "spec.ebs_csi.kms_key_arns": false})
	b.tick(control("spec.statements.0"))
	b.tick(control("spec.statements.0.conditions.0"))
	b.shows("in an item", map[string]bool{"spec.statements.0.conditions.0.test": true, "spec.statements.1": true, "spec.statements.1.actions": false})
	b.fillAll(map[string]string{
		"spec.namespace": "shop", "spec.service_account": "app", "spec.mode": "pod_identity", "spec.tags": "Old=1\nKept=1", "spec.ready_timeout": "9m",
		"spec.statements.0.actions": "sqs:SendMessage", "spec.statements.0.resources": "*", "spec.statements.0.conditions.0.test": "Bool",
		"spec.statements.0.conditions.0.variable": "aws:SecureTransport", "spec.statements.0.conditions.0.values": "true",
	})
	b.tryPress("Submit request")
	contains(t, b.fieldError("spec.s3.buckets"), "is required")
	b.fill(control("spec.s3.buckets"), "shop-uploads")
	request := w.submitRequest(b, "Submit request")
	const untouched = `namespace: shop, service_account: app, mode: pod_identity, preset: s3,
		statements: [{actions: ["sqs:SendMessage"], resources: ["*"], conditions: [{test: Bool, variable: "aws:SecureTransport", values: ["true"]}]}]`
	equal(t, "the spec", parsed(t, asJSON(request.Spec)), parsed(t, `{`+untouched+`, s3: {buckets: [shop-uploads]}, tags: {Old: "1", Kept: "1"}, ready_timeout: 9m}`))
	w.run(w.await(request, "awaiting_approval"))

	useScripts(true)
	b.open("/requests/new?cluster=orders&kind=karpenter")
	b.shows("at first", map[string]bool{"spec.install.values": false})
	b.tick(control("spec.install"))
	b.tick(control("spec.install.scheduling"))
	b.shows("once they are added", map[string]bool{"spec.install.values": true, "spec.install.scheduling.node_selector": true})
	b.fill(control("spec.install.values"), "settings.featureGates.spotToSpotConsolidation=true")
	b.awaitText("#request-yaml", "featureGates: spotToSpotConsolidation: true")

	b.open("/requests/new?action=remove&enablement=" + request.EnablementID)
	b.click("A spec for the removal")
	b.shows("in a removal", map[string]bool{"spec.manage_kubernetes": true, "spec.namespace": true, "spec.tags": false})
	b.inspect("form-removal-spec")

	b.open("/rollouts/new")
	const patch = "patch.workload-identity."
	b.shows("before a kind is chosen", map[string]bool{patch + "restart_workloads": false})
	b.fill(control("kind"), "workload-identity")
	b.shows("for the kind", map[string]bool{patch + "restart_workloads": true, "patch.karpenter.tags": false, "patch": false})
	b.fillAll(map[string]string{
		"name": "app", "selector.names": "orders", patch + "restart_workloads": "false", patch + "tags": "New=1.10\nOld-", patch + "s3.access": "write",
	})
	b.tick(control(patch + "ready_timeout:unset"))
	b.tick(control("waves.0"))
	b.fill(control("waves.0.size"), "1")
	b.inspect("rollout-patch")
	b.press("Plan the rollout")
	rollout := w.requester.awaitRollout(decode[api.Rollout](w.requester.get("/v1"+b.path())), "awaiting_approval")
	equal(t, "the patched spec", parsed(t, asJSON(w.reread(requestOn(rollout, "orders")).Spec)),
		parsed(t, `{`+untouched+`, s3: {buckets: [shop-uploads], access: write}, tags: {Kept: "1", New: "1.10"}, restart_workloads: false}`))
}
