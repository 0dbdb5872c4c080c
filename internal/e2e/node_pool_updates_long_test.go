//go:build long

package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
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

func TestLongAGuardThatCannotBeRemovedIsNeverHidden(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{noNodes: true}).pool("kept", ofSize(2), withOlderRelease)
	p.deployFragile("")
	p.create(`---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: kept}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [policy], apiVersions: [v1], operations: [DELETE], resources: [poddisruptionbudgets]}]},
  validations: [{expression: "false", message: budgets stay}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: kept}, spec: {policyName: kept, validationActions: [Deny]}}`)
	isDenied := func() bool {
		err := p.client().PolicyV1().PodDisruptionBudgets("kept").Delete(t.Context(), "charted", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
		return strings.Contains(fmt.Sprint(err), "budgets stay")
	}
	eventually(t, "budgets cannot be deleted", isDenied)

	planned := p.plan(p.spec(guardedUpdate))
	p.faultFor(planned, sandbox.Deny, "UpdateNodegroupVersion")
	cancelled := p.await(p.act(p.await(p.approve(planned), "failed"), "cancel"), "cancelled")
	contains(t, asJSON(p.enablement(cancelled).Unfinished), "Deployment/kept/lone is left with a second replica", "the label fitout/guard=")
	contains(t, p.blocked("replacement_unfinished", p.spec(toNewerRelease, `"strategy": "rolling"`, `"keep_launch_template": true`)),
		"would leave its guard in place")

	p.kubectl("delete validatingadmissionpolicybinding kept")
	eventually(t, "budgets can be deleted", func() bool { return !isDenied() })
	done := p.apply(p.spec(guardedUpdate))
	p.demandNoGuard()
	equal(t, "what is left", p.enablement(done).Unfinished, nil)
}
