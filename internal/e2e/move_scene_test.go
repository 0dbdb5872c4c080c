package e2e

import (
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

// loadedPods is how many pods a loadedGroup runs.
const loadedPods = 7

// loadedGroup is a legacyGroup that Fitout has taken over as it is. From then on the test fails if a workload is ever short of pods.
func (w *world) loadedGroup() pool {
	w.t.Helper()
	p := w.legacyGroup()
	p.demandReady(map[string]int{"web": 3, "pair": 1, "single": 1})
	p.run(p.plan(p.spec(`"keep_launch_template": true`)))
	return p
}

// legacyGroup makes the group "legacy", of two nodes with workloads, in the network of the group "system".
// They select the label pool=legacy, which a NodePool needs to take them.
func (w *world) legacyGroup() pool {
	w.t.Helper()
	system := pool{w}.group(scene.SystemGroup)
	p := w.pool("legacy", func(in *eks.CreateNodegroupInput) {
		in.AmiType, in.InstanceTypes, in.ScalingConfig.DesiredSize = ekstypes.AMITypesAl2023X8664Standard, []string{"m5.large"}, new(int32(2))
		in.Subnets = system.Subnets
		if template := system.LaunchTemplate; template != nil {
			in.LaunchTemplate, in.DiskSize = &ekstypes.LaunchTemplateSpecification{Id: template.Id, Version: template.Version}, nil
		}
	})
	const requests = "resources: {requests: {cpu: 300m, memory: 256Mi}}"
	p.deploy(
		app{name: "web", replicas: 4, budget: "minAvailable: 3", container: requests},
		app{name: "pair", replicas: 2, budget: "maxUnavailable: 1", container: requests, pod: onePerNode("pair")},
		app{name: "single", replicas: 1, container: requests},
	)
	for _, workload := range []string{"web-", "pair-", "single-"} { // It gives a gap the time to show.
		p.aws.Fault(p.t, sandbox.Fault{Effect: sandbox.PodDelay, Pod: workload, Delay: 300 * time.Millisecond})
	}
	return p
}

// handMadeNodePool has the group's name and label, and the EC2NodeClass of Karpenter's install. It ends an empty node at once.
// Its texts are more of its spec, and of its template's.
func (p pool) handMadeNodePool(spec, template string) {
	p.t.Helper()
	p.create(strings.ReplaceAll(fmt.Sprintf(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {template: {metadata: {labels: {pool: %[1]s}},
	  spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default},
	  requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6g]}], %[3]s}}, disruption: {consolidateAfter: 0s}, %[2]s}}`,
		p.name, spec, template), "\t", " "))
	p.kubectl("wait --for=condition=Ready nodepool/" + p.name)
}

// submitRemoval lays some fields over the pool's last spec.
func (p pool) submitRemoval(fields ...string) api.Request {
	p.t.Helper()
	p.awaitBudgets()
	body := fmt.Sprintf(`{"cluster": %q, "kind": "node-pool", "name": %q, "action": "remove", "spec": %s}`, p.cluster.ID, p.name, p.spec(fields...))
	return decode[api.Request](p.requester.post("/v1/requests", body))
}

// planMove plans the removal of the group, which must have Karpenter launch nodes.
func (p pool) planMove(fields ...string) api.Request {
	p.t.Helper()
	planned := p.await(p.submitRemoval(fields...), "awaiting_approval")
	p.finding(planned, "info", "nodes_launched")
	return planned
}

// podsOnKarpenter counts the ready ones.
func (p pool) podsOnKarpenter() (count int) {
	nodes := strings.Fields(p.kubectl("get nodes -l karpenter.sh/nodepool -o jsonpath={.items[*].metadata.name}"))
	for _, pod := range p.readyPods() {
		for _, node := range nodes {
			if pod.Spec.NodeName == node {
				count++
			}
		}
	}
	return count
}

// wantMoved is for a loadedGroup whose removal has succeeded.
func (p pool) wantMoved() {
	p.t.Helper()
	equal(p.t, "the groups", len(p.groups()), 0)
	equal(p.t, "the pods on Karpenter's nodes", p.podsOnKarpenter(), loadedPods)
	p.wantNoTraceOfAMove()
}

// wantMovedBack is for a loadedGroup whose removal has been aborted.
func (p pool) wantMovedBack() {
	p.t.Helper()
	eventually(p.t, "the launched nodes are gone", func() bool { return p.nodes()[""]+p.nodes()[" cordoned"] == 0 })
	equal(p.t, "the nodes", p.nodes(), map[string]int{p.name: 2})
	equal(p.t, "the ready pods", len(p.readyPods()), loadedPods)
	contains(p.t, p.scalingTags(p.name), "cluster-autoscaler/enabled=true")
	p.wantNoTraceOfAMove()
}

// wantNoTraceOfAMove also wants that no pod ever waited for a node, which the cluster autoscaler would have answered.
func (p pool) wantNoTraceOfAMove() {
	p.t.Helper()
	eventually(p.t, "Karpenter's nodes are its own again", func() bool {
		left := p.kubectl("get nodes,nodeclaims -o yaml")
		return !strings.Contains(left, "fitout/") && !strings.Contains(left, "do-not-disrupt")
	})
	lacks(p.t, p.kubectl("get jobs -n kube-system"), "fitout-probe")
	equal(p.t, "the single Deployment's replicas", p.kubectl("get deployment single -o jsonpath={.spec.replicas} -n "+p.name), "1")
	for _, event := range must(p.client().CoreV1().Events(p.name).List(p.t.Context(), metav1.ListOptions{FieldSelector: "reason=FailedScheduling"}))(p.t).Items {
		p.t.Errorf("%s waited for a node: %s", event.InvolvedObject.Name, event.Message)
	}
}
