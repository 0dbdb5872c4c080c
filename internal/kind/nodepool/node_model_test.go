package nodepool

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

func instanceType(name, more string) ec2types.InstanceTypeInfo {
	return *wt.Parse(ec2types.InstanceTypeInfo{}, "InstanceType: "+name+`, VCpuInfo: {DefaultVCpus: 2}, MemoryInfo: {SizeInMiB: 8192},
		ProcessorInfo: {SupportedArchitectures: [x86_64]}, NetworkInfo: {MaximumNetworkInterfaces: 3, Ipv4AddressesPerInterface: 10}, `+more)
}

func TestHowANewNodeIsSimulated(t *testing.T) {
	const cilium = "node.cilium.io/agent-not-ready"
	withGPU := instanceType("g5.xlarge", "GpuInfo: {Gpus: [{Manufacturer: NVIDIA, Count: 1}]}")
	script := func(text string) *string { return new(base64.StdEncoding.EncodeToString([]byte(text))) }
	for name, c := range map[string]struct {
		// labels and fields are the old node's.
		labels, fields string
		edit           func(*nodeModel)
		has, lacks     string
	}{
		"a person's labels go": {labels: "node-role.kubernetes.io/gateway: 'yes', team: orders", lacks: "gateway team"},
		"the user data's stay": {
			labels: "team: orders, tea: green", edit: func(m *nodeModel) { m.template.UserData = script("--node-labels=team=orders") }, has: "team:orders",
			lacks: "tea:",
		},
		"an agent's follow the node": {
			labels: "topology.topolvm.io/node: old-1, topology.example.com/zone: a, topology.k8s.aws/zone-id: use1-az1, feature.node.kubernetes.io/cpu-avx: 'true'",
			has:    "topolvm.io/node:new-1 example.com/zone:b cpu-avx:true", lacks: "use1-az1",
		},
		"a taint that the old nodes have lost is removed": {
			edit: func(m *nodeModel) { m.Taints.Set["mesh:NoExecute"], m.oldShape.Taints.Set["mesh:NoExecute"] = "", "" }, lacks: "mesh",
		},
		"one that they have kept is not": {
			fields: "spec: {taints: [{key: gpu, effect: NoSchedule}]}", has: "gpu:NoSchedule",
			edit: func(m *nodeModel) { m.Taints.Set["gpu:NoSchedule"], m.oldShape.Taints.Set["gpu:NoSchedule"] = "", "" },
		},
		"a new startup taint with no agent stays": {edit: func(m *nodeModel) { m.Taints.Set[cilium+":NoExecute"] = "" }, has: cilium},
		"one with an agent is removed": {
			edit: func(m *nodeModel) {
				m.Taints.Set[cilium+":NoExecute"] = ""
				m.cluster = wt.Snapshot(wt.App{Kind: workload.DaemonSet, Name: "cilium", Pod: "tolerations: [{operator: Exists}]"})
			},
			lacks: cilium,
		},
		"GPUs go with the hardware": {
			labels: "nvidia.com/gpu.present: 'true'", fields: "status: {allocatable: {nvidia.com/gpu: 8, example.com/fuse: 5}}", has: "example.com/fuse=5",
			lacks: "nvidia",
		},
		"and return with it": {
			labels: "nvidia.com/gpu.present: 'true'", edit: func(m *nodeModel) { m.types = []ec2types.InstanceTypeInfo{withGPU} },
			has: "nvidia.com/gpu=1 gpu.present:true",
		},
		"shared GPUs stay shared": {
			labels: corev1.LabelInstanceTypeStable + ": g5.xlarge", fields: "status: {allocatable: {nvidia.com/gpu: 4}}",
			edit: func(m *nodeModel) { m.types = []ec2types.InstanceTypeInfo{withGPU} }, has: "nvidia.com/gpu=4",
		},
		"of several types, the least":   {edit: func(m *nodeModel) { m.types = []ec2types.InstanceTypeInfo{withGPU, m.types[0]} }, has: "nvidia.com/gpu=0"},
		"the interfaces limit the pods": {fields: "status: {allocatable: {pods: 17}}", has: "pods=29"},
		"unless the nodes use prefixes": {has: "pods=110"},
		"or the user data says":         {edit: func(m *nodeModel) { m.template.UserData = script("kubelet:\n  config:\n    maxPods: 20\n") }, has: "pods=20"},
	} {
		t.Run(name, func(t *testing.T) {
			s := wt.Snapshot(wt.Parse(*wt.Node("old-1", "a", "metadata: {labels: {"+c.labels+"}}"), c.fields))
			m := nodeModel{group: "new", types: []ec2types.InstanceTypeInfo{instanceType("m5.large", "")}, zones: []string{"a", "b"}, size: 2, old: s.Nodes, cluster: s}
			m.Taints.Set, m.oldShape.Taints.Set = map[string]string{}, map[string]string{}
			if c.edit != nil {
				c.edit(&m)
			}
			node := m.nodes(2)[1]
			got := fmt.Sprint(node.Labels)
			for _, taint := range node.Spec.Taints {
				got += " " + taint.ToString()
			}
			for resource, quantity := range node.Status.Allocatable {
				got += fmt.Sprintf(" %s=%d", resource, quantity.Value())
			}
			for want, parts := range map[bool]string{true: c.has, false: c.lacks} {
				for part := range strings.FieldsSeq(parts) {
					if strings.Contains(got, part) != want {
						t.Errorf("whether it has %s is not %t: %s", part, want, got)
					}
				}
			}
		})
	}
}
