package nodepool

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// nodeModel simulates a group's new nodes as they will be once their agents have started.
type nodeModel struct {
	shape
	group, region string
	types         []ec2types.InstanceTypeInfo
	zones         []string
	// size is how many nodes the group starts with. It is 0 for one that is only ever scaled up for a pod.
	size int
	// old are the nodes that they replace, and oldShape is their group's.
	old      []*corev1.Node
	oldShape shape
	cluster  *workload.Snapshot
}

// nodes are spread over the zones. Each has the least of every resource that any of the instance types has.
func (m nodeModel) nodes(count int) []*corev1.Node {
	allocatable := m.allocatable(m.types[0])
	for _, info := range m.types[1:] {
		other := m.allocatable(info)
		for name, quantity := range allocatable {
			if less := other[name]; less.Cmp(quantity) < 0 {
				allocatable[name] = less
			}
		}
	}
	recurring, nodes := m.recurringLabels(), make([]*corev1.Node, count)
	for i := range nodes {
		node := &corev1.Node{}
		zone := m.zones[i%len(m.zones)]
		if i < m.size && m.size < len(m.zones) { // With fewer nodes than zones, nobody knows which zones get one.
			zone = fmt.Sprint("unknown-", i)
		}
		node.Name = fmt.Sprint("new-", i)
		node.Labels, node.Status.Allocatable = m.labels(node.Name, zone, recurring), allocatable
		nodes[i] = node
	}
	if count > 0 {
		taints := m.taints(nodes[0])
		for _, node := range nodes {
			node.Spec.Taints = taints
		}
	}
	return nodes
}

// The platform and well-known agents put labels with these prefixes on every node.
var agentLabelPrefixes = []string{
	"topology.", "eks.amazonaws.com/", "k8s.io/cloud-provider-aws", "vpc.amazonaws.com/", corev1.LabelWindowsBuild, "feature.node.kubernetes.io/",
}

// recurringLabels are the keys that all the old nodes have, and that new ones will get too. One that a person put on will not.
func (m nodeModel) recurringLabels() (keys []string) {
	if len(m.old) == 0 {
		return nil
	}
	for key := range m.old[0].Labels {
		_, isGroups := m.oldShape.Labels.Set[key]
		byAgent := slices.ContainsFunc(agentLabelPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) ||
			strings.HasPrefix(key, "nvidia.com/") && gpusOf(m.types[0]) > 0
		byUserData := regexp.MustCompile(`(^|[^\w./-])` + regexp.QuoteMeta(key) + `["']?\s*=`).MatchString(m.template.Script())
		isOnAll := lo.EveryBy(m.old, func(node *corev1.Node) bool { return lo.HasKey(node.Labels, key) })
		if (byAgent && !isGroups || byUserData) && isOnAll {
			keys = append(keys, key)
		}
	}
	return keys
}

func (m nodeModel) labels(name, zone string, recurring []string) map[string]string {
	set := map[string]string{}
	for _, key := range recurring {
		if value, known := m.valueOf(key, name, zone); known {
			set[key] = value
		}
	}
	maps.Copy(set, m.Labels.Set)
	system, architecture, instanceType := "linux", "amd64", string(m.types[0].InstanceType)
	if m.isWindows() || len(m.old) > 0 && m.AMIType == m.oldShape.AMIType && m.old[0].Labels[corev1.LabelOSStable] == "windows" {
		system = "windows"
	}
	if !supportsArchitecture(m.types[0], "x86_64") {
		architecture = "arm64"
	}
	maps.Copy(set, map[string]string{
		corev1.LabelHostname: name, workload.GroupLabel: m.group, "eks.amazonaws.com/capacityType": string(m.CapacityType),
		corev1.LabelOSStable: system, "beta.kubernetes.io/os": system, corev1.LabelArchStable: architecture, "beta.kubernetes.io/arch": architecture,
		corev1.LabelInstanceTypeStable: instanceType, corev1.LabelInstanceType: instanceType,
		corev1.LabelTopologyRegion: m.region, corev1.LabelFailureDomainBetaRegion: m.region,
		corev1.LabelTopologyZone: zone, corev1.LabelFailureDomainBetaZone: zone, "topology.ebs.csi.aws.com/zone": zone,
	})
	return set
}

// valueOf gives a recurring label the value of an old node, which may be its name or its zone, or depend on its zone.
func (m nodeModel) valueOf(key, name, zone string) (_ string, known bool) {
	first := m.old[0]
	switch value := first.Labels[key]; {
	case value == first.Name:
		return name, true
	case value == first.Labels[corev1.LabelTopologyZone]:
		return zone, true
	case !strings.Contains(key, "zone"):
		return value, true
	}
	for _, node := range m.cluster.Nodes {
		if value, known := node.Labels[key]; known && node.Labels[corev1.LabelTopologyZone] == zone {
			return value, true
		}
	}
	return "", false
}

// taints are the group's, without those that an agent removes once it has started.
func (m nodeModel) taints(node *corev1.Node) (taints []corev1.Taint) {
	for _, name := range slices.Sorted(maps.Keys(m.Taints.Set)) {
		key, effect, _ := strings.Cut(name, ":")
		taint := corev1.Taint{Key: key, Value: m.Taints.Set[name], Effect: corev1.TaintEffect(effect)}
		var isRemoved bool
		if _, had := m.oldShape.Taints.Set[name]; had && len(m.old) > 0 {
			isRemoved = slices.ContainsFunc(m.old, func(old *corev1.Node) bool {
				return !slices.ContainsFunc(old.Spec.Taints, func(kept corev1.Taint) bool { return kept.MatchTaint(&taint) })
			})
		} else {
			isRemoved = kube.IsStartupTaint(key) && slices.ContainsFunc(m.cluster.Workloads, func(w *workload.Workload) bool {
				return w.Kind == workload.DaemonSet && w.Tolerates(taint) && w.MayRunOn(node)
			})
		}
		if !isRemoved {
			taints = append(taints, taint)
		}
	}
	return taints
}
