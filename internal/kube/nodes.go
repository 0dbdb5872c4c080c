package kube

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// MayRunOn tells whether a pod may be placed on a node. It judges labels and taints, and not whether there is room.
func MayRunOn(pod corev1.PodSpec, node *corev1.Node) bool {
	selected, _ := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity).Match(node)
	return selected && !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		// Kubernetes' own taints are for transient states, such as a node that is starting.
		lasting := taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		return lasting && !slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(logr.Discard(), &taint, false) })
	})
}

// IsNodeReady tells whether a node's kubelet reports it ready.
func IsNodeReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	})
}

var startupTaint = regexp.MustCompile(`(?i)not-?ready|startup|uninitialized|unregistered|network-unavailable`)

// IsStartupTaint goes by the key of a taint that Kubernetes, a CNI or a storage driver takes off a node once its own part is ready.
func IsStartupTaint(key string) bool { return startupTaint.MatchString(key) }

// StartupTaintOf is the key of one that a node still has, if it has any.
func StartupTaintOf(node *corev1.Node) string {
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && IsStartupTaint(taint.Key) {
			return taint.Key
		}
	}
	return ""
}

// HasStarted tells whether a node and its agents are ready.
func HasStarted(node *corev1.Node) bool {
	return IsNodeReady(node) && StartupTaintOf(node) == "" && node.DeletionTimestamp == nil
}
