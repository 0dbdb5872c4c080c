package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

const (
	olderRelease, newerRelease = "1.47.0-6154605b", "1.50.0-80378023"
	toNewerRelease             = `"release_version": "latest"`
)

func TestAnUpdateToANewImage(t *testing.T) {
	inOneCluster(t, map[string]func(*testing.T, *world, string){
		"auto": replacesTheGroupByDefault, "named": guardsAGroupThatPodsSelectByName, "kept": guardsAnImportedGroup, "bare": rollsUnguardedOnlyWhenAsked,
	})
}

// heldPool is a pool of two nodes with the older release, whose group Fitout has made.
func (w *world) heldPool(name string) (_ pool, group string) {
	p := w.pool(name, ofSize(2), withOlderRelease)
	return p, *p.outputs(p.apply(p.spec(`"soak": "5m"`))).NodeGroup // No pod moves, so there is no soak.
}

func withOlderRelease(in *eks.CreateNodegroupInput) { in.ReleaseVersion = new(olderRelease) }

// deployFragile has what EKS's own roll takes down.
func (p pool) deployFragile(pod string) {
	p.deploy(app{name: "lone", replicas: 1, pod: pod}, app{name: "pair", replicas: 2, pod: pod},
		app{name: "charted", replicas: 1, pod: pod, budget: "maxUnavailable: 1"})
	p.demandReady(map[string]int{"lone": 1, "pair": 1, "charted": 1})
	p.aws.Fault(p.t, sandbox.Fault{Effect: sandbox.PodDelay, NodeGroup: p.name, Delay: time.Second})
}

func (p pool) demandNoGuard() {
	p.t.Helper()
	equal(p.t, "the budgets", strings.Fields(p.kubectl("get pdb -o name -n "+p.name)), []string{"poddisruptionbudget.policy/charted"})
	equal(p.t, "the replicas", []string{p.replicas("lone"), p.replicas("charted")}, []string{"1", "1"})
	lacks(p.t, p.kubectl("get deployments --show-managed-fields -o yaml -n "+p.name), "fitout")
}

func replacesTheGroupByDefault(t *testing.T, w *world, name string) {
	p, group := w.heldPool(name)
	p.deployFragile("")
	contains(t, p.blocked("needs_kubernetes", p.spec(toNewerRelease, `"manage_kubernetes": false`)), "set strategy to rolling")
	planned := p.plan(p.spec(toNewerRelease))
	contains(t, p.finding(planned, "info", "change_replace"), olderRelease+" to "+newerRelease, "an abort goes back")
	done := p.outputs(p.run(planned))
	equal(t, "the release, and whether the group is the same", []any{*done.ReleaseVersion, *done.NodeGroup == group}, []any{newerRelease, false})
	p.settled(p.spec(toNewerRelease))
}

func guardsAGroupThatPodsSelectByName(t *testing.T, w *world, name string) {
	p, group := w.heldPool(name)
	p.deployFragile("nodeSelector: {eks.amazonaws.com/nodegroup: " + group + "}")
	spec := p.spec(toNewerRelease, `"disk": {"size_gib": 80}`)
	planned := p.plan(spec)
	contains(t, p.finding(planned, "warning", "change_rolling"), "guarded rolling update", "Deployment/named/charted selects nodes by its name",
		"up to 4 more nodes")

	// EKS refuses the update, and then gives it up.
	refusal := p.faultFor(planned, sandbox.Deny, "UpdateNodegroupVersion")
	failed := p.await(p.approve(planned), "failed")
	contains(t, text(failed.StateDetail), "eks:UpdateNodegroupVersion")
	p.demandNoGuard()
	contains(t, p.enablement(failed).Unfinished.Left, "Already changed: launch template")
	lacks(t, p.enablement(failed).Unfinished.Left, "guard", "budget", "replica")
	refusal.Remove()
	failure := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupFailure, NodeGroup: group})
	contains(t, text(p.await(p.act(failed, "retry"), "failed").StateDetail), "NodeCreationFailure")
	p.demandNoGuard()
	contains(t, p.requester.post("/v1/requests/"+failed.ID+"/abort", nil).refused(409, "conflict").Detail, "no rollback")
	failure.Remove()

	done := p.outputs(p.await(p.act(failed, "retry"), "succeeded"))
	equal(t, "the outputs", []string{*done.NodeGroup, *done.ReleaseVersion, *done.LaunchTemplateVersion}, []string{group, newerRelease, "2"})
	p.demandNoGuard()
	p.settled(spec)
}

func guardsAnImportedGroup(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(2), withOlderRelease)
	p.deployFragile("")
	p.deploy(app{name: "uploads", replicas: 2, container: "env: [{name: UPLOADS_BUCKET, value: uploads}]"}) // The metadata service stays open to it.
	spec := p.spec(toNewerRelease, `"keep_launch_template": true`)
	planned := p.plan(spec)
	contains(t, p.finding(planned, "warning", "change_rolling"), "guarded rolling update", "it keeps its launch template")

	// EKS cannot be stopped, so a cancellation waits for it.
	updating := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupPending, NodeGroup: name, Status: "UPDATING"})
	request := p.awaitWaiting(p.approve(planned), "EKS is updating it")
	equal(t, "the state", p.act(request, "cancel").State, api.RequestStateApplying)
	equal(t, "the budgets", len(strings.Fields(p.kubectl("get pdb -o name -n "+name))), 4)
	updating.Remove()
	p.await(request, "cancelled")
	p.demandNoGuard()
	equal(t, "the release, and the template", []any{*p.group(name).ReleaseVersion, p.group(name).LaunchTemplate == nil}, []any{newerRelease, true})
}

func rollsUnguardedOnlyWhenAsked(t *testing.T, w *world, name string) {
	p, group := w.heldPool(name)
	p.deploy(app{name: "lone", replicas: 1}, app{name: "pair", replicas: 2})
	spec := p.spec(toNewerRelease, `"strategy": "rolling"`)
	planned := p.plan(spec)
	contains(t, p.finding(planned, "warning", "change_rolling"), "unguarded", "cannot be paused or undone")
	contains(t, p.finding(planned, "warning", "moves_with_gap"), "Deployment/bare/lone",
		"Deployment/bare/pair cannot move without a gap: it has no disruption budget")
	done := p.run(planned)
	equal(t, "the group", *p.outputs(done).NodeGroup, group)
	lacks(t, strings.Join(p.writesOf(done), " "), "deployments", "poddisruptionbudgets")
	p.settled(spec)
}
