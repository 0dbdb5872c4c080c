package e2e

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

func (p pool) resize(group string, minSize, desired, maxSize int32) {
	p.t.Helper()
	must(p.aws.EKS.UpdateNodegroupConfig(p.t.Context(), &eks.UpdateNodegroupConfigInput{
		ClusterName: p.eks.Name, NodegroupName: &group, ScalingConfig: &ekstypes.NodegroupScalingConfig{MinSize: &minSize, DesiredSize: &desired, MaxSize: &maxSize},
	}))(p.t)
	eventually(p.t, "the group is resized", func() bool { return p.group(group).Status == ekstypes.NodegroupStatusActive })
}

func pausesForACrashDuringTheSoak(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(1))
	p.deploy(app{name: "web", replicas: 2})
	planned := p.plan(p.spec(`"soak": "1h"`))
	soaking := p.awaitWaiting(p.approve(planned), "it watches the moved pods")

	// A pod dies, and comes back.
	crashed := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, NodeGroup: name + "-", Pod: p.readyPods()[0].Name, Reason: "OOMKilled"})
	p.awaitWaiting(soaking, "has 1 of 2 pods ready")
	crashed.Remove()
	contains(t, text(p.await(soaking, "paused").StateDetail), "was restarted after exit code 137 (OOMKilled)")

	// The plan goes stale, and keeps its rollback.
	p.resize(p.successor(planned), 1, 1, 9)
	contains(t, text(p.await(p.act(soaking, "resume"), "paused").StateDetail), "went stale", "max_size", "abort to go back")

	// The rollback finds no node to go to, and adds one.
	p.resize(name, 0, 0, 6)
	eventually(t, "the old node is gone", func() bool { return len(p.nodes()) == 1 })
	p.await(p.act(soaking, "abort"), "aborted")
	equal(t, "the nodes", p.nodes(), map[string]int{name: 1})
}

func waitsForDaemonSets(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "web", replicas: 3, budget: "minAvailable: 2"})
	for daemon, selector := range map[string]string{"agent": "pool", "by-group": "eks.amazonaws.com/nodegroup"} {
		p.create(fmt.Sprintf(`---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: %s, namespace: %s}, spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {nodeSelector: {%[3]s: %[2]s}, containers: [{name: main, image: app}]}}}}`, daemon, name, selector))
	}
	eventually(t, "the DaemonSets are ready", func() bool { return len(p.readyPods()) == 9 })
	crashing := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, NodeGroup: name + "-", Pod: "agent"})
	planned := p.plan(p.spec(`"soak": "1h", "batch_size": 3`))
	contains(t, p.finding(planned, "warning", "daemon_left_behind"), "DaemonSet/daemon/by-group")
	request := p.awaitWaiting(p.approve(planned), "DaemonSet/daemon/agent has no ready pod on the new nodes")
	equal(t, "the old nodes that are untouched", p.nodes()[name], 3)
	crashing.Remove()
	p.await(p.act(p.awaitWaiting(request, "it watches"), "abort"), "aborted")
}

// The last ready pod is on the first node to be drained, and can go only once a broken one on another node has.
func passesADeadNode(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(2))
	p.deploy(app{name: "web", replicas: 2, pod: "terminationGracePeriodSeconds: 1, " + onePerNode("web")})
	pods := p.readyPods()
	if pods[0].Spec.NodeName > pods[1].Spec.NodeName {
		pods[0], pods[1] = pods[1], pods[0]
	}
	// The finalizer stands for the kubelet that never confirms the pod's end.
	p.kubectl(`patch pod -n dead ` + pods[1].Name + ` -p {"metadata":{"finalizers":["example.com/kubelet"]}}`)
	p.kubectl(`patch node ` + pods[1].Spec.NodeName + ` --subresource status -p {"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`)
	p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, NodeGroup: name, Pod: pods[1].Name})
	eventually(t, "one pod is ready", func() bool { return len(p.readyPods()) == 1 })
	p.demandReady(map[string]int{"web": 1})

	planned := p.plan(p.spec())
	contains(t, p.finding(planned, "warning", "short_of_pods"), "Deployment/dead/web")
	p.run(planned)
}
