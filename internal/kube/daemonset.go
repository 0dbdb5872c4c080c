package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/english"
)

// unavailableNodes has, by name, the nodes that cannot run a DaemonSet's pod, each with why: it is not ready, or has no room.
// Most large clusters have such a node at any time, and it says nothing about the DaemonSet.
type unavailableNodes map[string]string

// String is for messages.
func (u unavailableNodes) String() string {
	var nodes []string
	for _, name := range slices.Sorted(maps.Keys(u)) {
		nodes = append(nodes, fmt.Sprintf("%s (%s)", name, u[name]))
	}
	return english.Some(nodes)
}

func (c *Cluster) unavailableNodesOf(ctx context.Context, set *appsv1.DaemonSet, pods []*corev1.Pod) (unavailableNodes, error) {
	nodes, err := List[corev1.Node](ctx, c, Kind("v1", "Node"), Query{})
	if err != nil && !apierrors.IsForbidden(err) { // With permissions in one namespace alone, every node is taken to be ready.
		return nil, err
	}
	return findUnavailableNodes(set, pods, nodes), nil
}

func findUnavailableNodes(set *appsv1.DaemonSet, pods []*corev1.Pod, nodes []*corev1.Node) unavailableNodes {
	notReady := map[string]bool{}
	for _, node := range nodes {
		notReady[node.Name] = !IsNodeReady(node)
	}
	unavailable := unavailableNodes{}
	for _, pod := range pods {
		scheduled, node := podCondition(pod, corev1.PodScheduled), daemonNode(pod)
		switch {
		case !metav1.IsControlledBy(pod, set):
		case notReady[node]:
			unavailable[node] = "not ready"
		case scheduled.Reason == corev1.PodReasonUnschedulable && pod.Status.NominatedNodeName == "": // A nominated node is making room.
			reason, _, _ := strings.Cut(scheduled.Message, " preemption:")
			unavailable[node] = strings.TrimSuffix(reason, ".")
		}
	}
	return unavailable
}

// runsWhereItCan tells whether a DaemonSet has an up-to-date, ready pod on every node but the unavailable ones.
// If most of its nodes are unavailable, the cause is more likely its own, such as a request that is too large.
func runsWhereItCan(set *appsv1.DaemonSet, pods []*corev1.Pod, unavailable unavailableNodes) bool {
	status, isCurrent := set.Status, currentPods(set, pods)
	var running int32
	for _, pod := range pods {
		if !metav1.IsControlledBy(pod, set) || unavailable[daemonNode(pod)] != "" {
			continue
		}
		if pod.DeletionTimestamp != nil || !isCurrent(pod) || podCondition(pod, corev1.PodReady).Status != corev1.ConditionTrue {
			return false
		}
		running++
	}
	everyNodeHasPod := min(status.CurrentNumberScheduled, running+int32(len(unavailable))) >= status.DesiredNumberScheduled
	return everyNodeHasPod && status.NumberAvailable >= running && int(running) >= max(len(unavailable), 1)
}

// currentPods tells which pods are of a DaemonSet's present template, without the permission to read its ControllerRevisions.
func currentPods(set *appsv1.DaemonSet, pods []*corev1.Pod) func(*corev1.Pod) bool {
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType || set.Status.UpdatedNumberScheduled >= set.Status.CurrentNumberScheduled {
		return func(*corev1.Pod) bool { return true }
	}
	// After a rollback, pods of an earlier generation have the same hash.
	hashes := map[string]bool{}
	for _, pod := range pods {
		if pod.Labels["pod-template-generation"] == set.Annotations[appsv1.DeprecatedTemplateGeneration] {
			hashes[pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]] = true
		}
	}
	return func(pod *corev1.Pod) bool { return hashes[pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]] }
}

// daemonNode names the node that a DaemonSet's pod is on or, by its affinity, is for.
func daemonNode(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil ||
		affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// podCondition is empty where the pod has none of the type.
func podCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}
