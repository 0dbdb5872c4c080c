package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestARefreshOfAwkwardWorkloads(t *testing.T) {
	inOneCluster(t, map[string]func(*testing.T, *world, string){
		"scaled": keepsThePodOfASurgeThatIsScaledUp, "even": movesASpreadByHostAndBack, "meshed": waitsForAStartupTaint, "late": waitsForWhatAppearsAfterThePlan,
		"losses": tellsWhichJobsHaveARetry, "tight": addsANodeForAPodWithNoRoom, "gpu": waitsForAnAgentsDevices,
	})
}

func ofSize(nodes int32) func(*eks.CreateNodegroupInput) {
	return func(in *eks.CreateNodegroupInput) { in.ScalingConfig.DesiredSize = aws.Int32(nodes) }
}

func (p pool) replicas(deployment string) string {
	return p.kubectl("get deployment -n " + p.name + " " + deployment + " -o jsonpath={.spec.replicas}")
}

func keepsThePodOfASurgeThatIsScaledUp(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(1))
	p.deploy(app{name: "shop", replicas: 1}, app{name: "twice", replicas: 1, budget: "minAvailable: 1"})
	p.create(strings.Replace("---\n"+p.budget("twice", "minAvailable: 1"), "name: twice", "name: again", 1))
	p.awaitBudgets()
	p.demandReady(map[string]int{"shop": 1, "twice": 1})
	slow := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodDelay, NodeGroup: name + "-", Pod: "shop", Delay: time.Hour})
	request := p.awaitWaiting(p.approve(p.plan(p.spec())), "has yet to get a second pod ready")

	p.kubectl("scale deployment -n " + name + " shop --replicas=3")
	p.awaitWaiting(request, "Deployment/scaled/shop cannot spare a pod, with 1 of 3 ready")
	slow.Remove()
	p.await(request, "succeeded")
	equal(t, "the replicas", []string{p.replicas("shop"), p.replicas("twice")}, []string{"3", "1"})
}

func spreadByHost(app string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: " + app + "}}}]"
}

func movesASpreadByHostAndBack(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "till", replicas: 6, pod: spreadByHost("till")})
	p.demandReady(map[string]int{"till": 5})
	const metadata = " -o jsonpath={.items[*].metadata.labels}{.items[*].metadata.annotations}"
	asFound := p.kubectl("get nodes -l pool=" + name + metadata)
	soaking := p.approve(p.plan(p.spec(`"soak": "1h"`)))
	p.until(&soaking, "has moved every pod", func() bool {
		// This ends the minute's watch of the first node.
		p.server.sql(t, `UPDATE steps SET progress = jsonb_set(progress, '{memo,watched}', 'true') WHERE progress ->> 'stage' = 'watch'`)
		drain := p.step(soaking, "move of the pods").Drain
		return drain != nil && drain.PodsMoved == 6
	})

	p.await(p.act(soaking, "abort"), "aborted")
	equal(t, "the ready pods", len(p.readyPods()), 6)
	equal(t, "the old nodes' labels and annotations", p.kubectl("get nodes -l pool="+name+metadata), asFound)
}

// The test plays the agent. Its taint has no name by which to know it.
func waitsForAStartupTaint(t *testing.T, w *world, name string) {
	const taint = "example.com/mesh"
	p := w.pool(name, func(in *eks.CreateNodegroupInput) {
		in.Taints = []ekstypes.Taint{{Key: new(taint), Value: new("true"), Effect: ekstypes.TaintEffectNoExecute}}
	})
	eventually(t, "the nodes have joined", func() bool { return p.nodes()[name] == 3 })
	p.kubectl("taint nodes -l pool=" + name + " " + taint + "-")
	p.deploy(app{name: "till", replicas: 2})
	planned := p.plan(p.spec())

	request := p.awaitWaiting(p.approve(planned), "does not tolerate the taint "+taint)
	equal(t, "the old nodes that are untouched", p.nodes()[name], 3)
	p.kubectl("taint nodes -l eks.amazonaws.com/nodegroup=" + p.successor(planned) + " " + taint + "-")
	p.await(request, "succeeded")
}

func waitsForAnAgentsDevices(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(1))
	offer := func(group string) {
		eventually(t, "the node has joined", func() bool { return p.kubectl("get nodes -o name -l eks.amazonaws.com/nodegroup="+group) != "" })
		node := strings.TrimSpace(p.kubectl("get nodes -o name -l eks.amazonaws.com/nodegroup=" + group))
		p.kubectl("patch " + node + ` --subresource status -p {"status":{"capacity":{"example.com/fuse":"2"},"allocatable":{"example.com/fuse":"2"}}}`)
	}
	offer(name)
	p.deploy(app{name: "mounter", replicas: 1, container: "resources: {limits: {example.com/fuse: 1}}"})
	p.demandReady(map[string]int{"mounter": 1})
	planned := p.plan(p.spec())
	request := p.awaitWaiting(p.approve(planned), "it asks for example.com/fuse, which no node offers")
	offer(p.successor(planned))
	p.await(request, "succeeded")
}

func waitsForWhatAppearsAfterThePlan(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(1))
	p.deploy(app{name: "web", replicas: 2})
	planned := p.plan(p.spec(`"drain_timeout": "1s"`))
	p.deploy(app{name: "db", kind: "StatefulSet", replicas: 1})
	again := p.await(p.approve(planned), "awaiting_approval")
	contains(t, text(again.StateDetail), "went stale", "StatefulSet/late/db cannot move without a gap")
	equal(t, "the writes", p.writesOf(again), nil)
	contains(t, asJSON(p.step(again, "move of the pods").Changes), "StatefulSet/late/db")

	p.kubectl(`run -n late bare --image app --overrides={"spec":{"serviceAccountName":"web","nodeSelector":{"pool":"late"}}}`)
	eventually(t, "the bare pod is ready", func() bool { return len(p.readyPods()) == 4 })
	paused := p.await(p.approve(again), "paused")
	contains(t, text(paused.StateDetail), "the pod late/bare has yet to end", "with 1 pod yet to move")
	p.kubectl("delete pod -n late bare")
	p.await(p.act(paused, "resume"), "succeeded")
}

func tellsWhichJobsHaveARetry(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(1))
	p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, Reason: "ContainerCreating", NodeGroup: name, Pod: "job"}) // Or it would complete at once.
	p.deploy(app{name: "door", replicas: 2})
	const pod = "restartPolicy: Never, serviceAccountName: door, containers: [{name: main, image: app}]"
	p.create(fmt.Sprintf(`---
{apiVersion: batch/v1, kind: Job, metadata: {name: job-once, namespace: losses}, spec: {backoffLimit: 0, template: {spec: {nodeSelector: {pool: losses}, %[1]s}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: job-again, namespace: losses}, spec: {template: {
  metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}}, spec: {nodeSelector: {pool: losses}, %[1]s}}}}`, pod))
	eventually(t, "the Jobs have their nodes", func() bool {
		return len(strings.Fields(p.kubectl("get pods -n losses -l job-name -o jsonpath={.items[*].spec.nodeName}"))) == 2
	})

	planned := p.plan(p.spec())
	contains(t, p.finding(planned, "warning", "unfinished_work"), "Job/losses/job-once is not evicted", "pauses after 15m")
	contains(t, p.finding(planned, "warning", "moves_with_gap"), "Job/losses/job-again", "starts again")
	contains(t, p.finding(planned, "warning", "do_not_evict"), "Job/losses/job-again", "after all others")
	lacks(t, asJSON(p.step(planned, "move of the pods").Changes), "job-once", "job-again")
}

// The scheduler spreads the small pods over both new nodes, and the large one moves last.
func addsANodeForAPodWithNoRoom(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(2))
	p.deploy(app{name: "large", replicas: 1, container: "resources: {requests: {cpu: 1500m}}", podMetadata: `annotations: {karpenter.sh/do-not-disrupt: "true"}`})
	p.deploy(app{name: "small", replicas: 2, container: "resources: {requests: {cpu: 700m}}"})
	p.demandReady(map[string]int{"large": 1, "small": 1})
	planned := p.plan(p.spec(`"drain_timeout": "6s"`))
	contains(t, p.finding(planned, "warning", "no_room"), "only if the scheduler places them well", "Deployment/tight/large", "adds nodes")
	p.run(planned)
	equal(t, "the nodes", p.nodes(), map[string]int{p.successor(planned): 3})
}
