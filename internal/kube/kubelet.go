package kube

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// KubeletMinor is such as "1.33". It is empty for a node that has not reported its version.
func KubeletMinor(node *corev1.Node) string {
	parsed, err := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", parsed.Major(), parsed.Minor())
}

// KubeletLead is how many minors a node's kubelet is ahead of a version. It is negative for one that is behind, and 0 where that is not known.
func KubeletLead(node *corev1.Node, of string) int {
	own, ownErr := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion)
	other, otherErr := version.ParseGeneric(of)
	if ownErr != nil || otherErr != nil {
		return 0
	}
	return int(own.Minor()) - int(other.Minor())
}

// IsFargate tells a node that Fargate has made for one pod.
func IsFargate(node *corev1.Node) bool {
	return node.Labels["eks.amazonaws.com/compute-type"] == "fargate"
}
