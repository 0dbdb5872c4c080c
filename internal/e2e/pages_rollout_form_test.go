package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fitout-eks/fitout/api"
)

func TestTheRolloutFormSaysWhenARuleMayApprove(t *testing.T) {
	t.Parallel()
	w := identityWorld(t, startServer(t, `
		approvals: [{name: sandbox-identities, when: 'cluster.environment == "sandbox" && request.kind == "workload-identity"', automatic: true}]`))
	b := w.requester.browser()
	b.open("/rollouts/new")
	equal(t, "the warning while the rule fits no cluster", b.text("#automatic"), "")
	contains(t, b.text(".form-actions"), "You see the plans next")

	w.setEnvironment("sandbox")
	stranger := w.server.newUser(t, "payments-dev", "requester", "payments").browser()
	stranger.open("/rollouts/new")
	equal(t, "the warning for a team that has no such cluster", stranger.text("#automatic"), "")

	b.open("/rollouts/new")
	contains(t, b.text("#automatic"), "sandbox-identities", "without a person")
	lacks(t, b.text("main"), "You see the plans next")
	b.inspect("rollout-form-automatic")
	const patch = "patch.workload-identity."
	b.fillAll(map[string]string{
		"kind": "workload-identity", "selector.names": "orders", "create": "true",
		patch + "namespace": "shop", patch + "service_account": "app", patch + "mode": "pod_identity",
	})
	b.fill(control("name"), "app")
	evaluate[chromedp.Void](b, `addEventListener("submit", () => window.submitted = true)`)
	b.do(chromedp.KeyEvent(kb.Enter))
	equal(t, "whether Enter in a field sent the form", evaluate[bool](b, `"submitted" in window || location.pathname !== "/rollouts/new"`), false)
	b.press("Submit the rollout")
	w.requester.awaitRollout(decode[api.Rollout](w.requester.get("/v1"+b.path())), "succeeded")
}
