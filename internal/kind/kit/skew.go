package kit

import (
	"strconv"
	"strings"
)

// MinorsBetween is how many minors one version of Kubernetes is after another. It is 0 unless both are versions.
func MinorsBetween(from, to string) int {
	first, firstErr := strconv.Atoi(strings.TrimPrefix(string(Version(from).Minor()), "1."))
	second, secondErr := strconv.Atoi(strings.TrimPrefix(string(Version(to).Minor()), "1."))
	if firstErr != nil || secondErr != nil {
		return 0
	}
	return second - first
}

// MaxSkew is how many minors a kubelet or kube-proxy may trail a control plane of a version. Neither may be ahead.
func MaxSkew(version string) int {
	if Version(version).Before("1.28") {
		return 2
	}
	return 3
}
