package workload

import (
	"cmp"
	"slices"
	"sync"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fitout-eks/fitout/internal/kube/karpenter"
)

// GroupLabel names a node's managed group.
const GroupLabel = "eks.amazonaws.com/nodegroup"

// Snapshot is a cluster's nodes and workloads at one time, each in the order of their names. It is safe for concurrent reads.
type Snapshot struct {
	Nodes NodeSet
	// Workloads include those that have no pod for now. Only ReadForPlan adds CronJobs.
	Workloads []*Workload
	// Namespaces has their labels, where a pod's affinity asks for those.
	Namespaces map[string]labels.Set
	// JobsDenied says that Fitout may not read Jobs, so that none is known to retry.
	JobsDenied bool

	guardBudgets []*Budget
	// byLabel has the pods by each of their labels. It is made on first use.
	byLabel map[label][]*Pod
	indexed sync.Once
}

type label struct{ key, value string }

// NodesOf picks the nodes of some managed groups.
func (s *Snapshot) NodesOf(groups ...string) NodeSet {
	return lo.Filter(s.Nodes, func(node *corev1.Node, _ int) bool { return slices.Contains(groups, node.Labels[GroupLabel]) })
}

// NodesOfPool picks the nodes of one of Karpenter's pools.
func (s *Snapshot) NodesOfPool(pool string) NodeSet {
	return lo.Filter(s.Nodes, func(node *corev1.Node, _ int) bool { return pool != "" && node.Labels[karpenter.PoolLabel] == pool })
}

// Select finds pods in every namespace. It tries only those with a label that the selector demands, so many selectors stay cheap.
func (s *Snapshot) Select(selector labels.Selector) []*Pod {
	s.indexed.Do(func() {
		s.byLabel = map[label][]*Pod{}
		for _, w := range s.Workloads {
			for _, pod := range w.Pods {
				s.byLabel[label{}] = append(s.byLabel[label{}], pod)
				for key, value := range pod.Labels {
					s.byLabel[label{key, value}] = append(s.byLabel[label{key, value}], pod)
				}
			}
		}
	})
	candidates := s.byLabel[label{}]
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		key := requirement.Key()
		if value, exact := selector.RequiresExactMatch(key); exact && len(s.byLabel[label{key, value}]) < len(candidates) {
			candidates = s.byLabel[label{key, value}]
		}
	}
	return lo.Filter(candidates, func(pod *Pod, _ int) bool { return selector.Matches(labels.Set(pod.Labels)) })
}

// NodeSet is some of a snapshot's nodes, in order.
type NodeSet []*corev1.Node

// Has tells whether a node of that name is one of them.
func (s NodeSet) Has(name string) bool {
	_, found := slices.BinarySearchFunc(s, name, func(node *corev1.Node, name string) int { return cmp.Compare(node.Name, name) })
	return found
}

// Runs tells whether a pod is on one of them.
func (s NodeSet) Runs(pod *Pod) bool { return s.Has(pod.Node) }

// Named picks those with one of the names.
func (s NodeSet) Named(names []string) NodeSet {
	return lo.Filter(s, func(node *corev1.Node, _ int) bool { return slices.Contains(names, node.Name) })
}

// With adds the nodes of another set.
func (s NodeSet) With(other NodeSet) NodeSet {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(s, other)), func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) }))
}

// Names lists them.
func (s NodeSet) Names() []string {
	names := make([]string, len(s))
	for i, node := range s {
		names[i] = node.Name
	}
	return names
}
