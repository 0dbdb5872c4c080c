package controlplane

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

const (
	computeTypeLabel = "eks.amazonaws.com/compute-type"
	versionSkew      = "version_skew"
)

// source is what gives a node its version. It is the object of the findings about such nodes.
type source string

const (
	managedGroup source = "managed"
	karpenterRun source = "karpenter"
	fargate      source = "fargate"
	autoMode     source = "auto-mode"
	hybrid       source = "hybrid"
	selfManaged  source = "self-managed"
)

// nodes are a cluster's, with what tells whose they are.
type nodes struct {
	all    workload.NodeSet
	groups []*ekstypes.Nodegroup
	// pools are the names of Karpenter's. cannotGoFirst names those of their nodes that can only follow a rollback.
	pools, cannotGoFirst []string
}

// sourceOf takes a node whose group or pool is gone, or going, for self-managed, since nothing else would answer for it.
func (n nodes) sourceOf(node *corev1.Node) source {
	isItsGroup := func(group *ekstypes.Nodegroup) bool {
		return aws.ToString(group.NodegroupName) == node.Labels[workload.GroupLabel] && !eks.IsDeleting(group)
	}
	switch computeType := node.Labels[computeTypeLabel]; {
	case kube.IsFargate(node):
		return fargate
	case computeType == "auto":
		return autoMode
	case computeType == "hybrid":
		return hybrid
	case slices.ContainsFunc(n.groups, isItsGroup):
		return managedGroup
	case slices.Contains(n.pools, node.Labels[karpenter.PoolLabel]):
		return karpenterRun
	}
	return selfManaged
}

// where picks by source and kubelet. It leaves out a node that a stage has drained and ended, which Kubernetes takes a while to forget.
func (n nodes) where(keep func(from source, kubelet string) bool) workload.NodeSet {
	return lo.Filter(n.all, func(node *corev1.Node, _ int) bool {
		from := n.sourceOf(node)
		hasGone := from != selfManaged && from != hybrid && !kube.IsNodeReady(node) && (node.DeletionTimestamp != nil || node.Spec.Unschedulable)
		return !hasGone && kube.KubeletMinor(node) != "" && keep(from, kube.KubeletMinor(node))
	})
}

// groupVersions leaves out a group with a custom image, whose version says nothing of its kubelets.
func (n nodes) groupVersions() map[string]string {
	versions := map[string]string{}
	for _, group := range n.groups {
		if group.AmiType != ekstypes.AMITypesCustom && !eks.IsDeleting(group) {
			versions[aws.ToString(group.NodegroupName)] = aws.ToString(group.Version)
		}
	}
	return versions
}

func (n nodes) versions() []string {
	return append(lo.Map(n.all, func(node *corev1.Node, _ int) string { return kube.KubeletMinor(node) }), lo.Values(n.groupVersions())...)
}

// needingForce are the nodes that are too new for a rollback, and can only follow the control plane.
func (n nodes) needingForce(back plan.Hop) workload.NodeSet {
	newer := n.where(func(_ source, kubelet string) bool { return isNewer(kubelet, back.To) })
	return lo.Filter(newer, func(node *corev1.Node, _ int) bool {
		return n.sourceOf(node) == fargate || slices.Contains(n.cannotGoFirst, node.Name)
	})
}

func isNewer(version, than string) bool { return kit.MinorsBetween(than, version) > 0 }

func isPastSkew(version, controlPlane string) bool {
	return isNewer(version, controlPlane) || kit.MinorsBetween(version, controlPlane) > kit.MaxSkew(controlPlane)
}

// checkSkew holds every kubelet, group and kube-proxy against the version that the control plane is about to have.
// EKS takes Auto Mode's nodes back itself, and force is for those that can only follow.
func (f *facts) checkSkew(spec spec) (findings []plan.Finding) {
	if f.isPreview {
		return nil
	}
	report := func(object, what string) {
		findings = append(findings, plan.Blocker(versionSkew, object, "%s. A control plane on %s takes %s to %s.",
			what, spec.Version, eks.MinorAfter(spec.Version, -kit.MaxSkew(spec.Version)), spec.Version).
			WithRemedy("Bring that to %s and retry, or ask anew, which plans for it.", lo.Ternary(spec.Rollback, spec.Version, spec.hop().From)))
	}
	for _, each := range []source{managedGroup, karpenterRun, fargate, autoMode, hybrid, selfManaged} {
		isExcused := spec.Rollback && (each == autoMode || spec.Force && (each == fargate || each == karpenterRun))
		if off := f.nodes.where(func(from source, kubelet string) bool { return from == each && isPastSkew(kubelet, spec.Version) }); len(off) > 0 && !isExcused {
			report(string(each), "The cluster has "+describeNodes(each, off))
		}
	}
	groups := f.nodes.groupVersions()
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if isPastSkew(groups[name], spec.Version) {
			report(name, "The node group "+name+" has Kubernetes "+groups[name])
		}
	}
	if version, found := lo.Find(f.kubeProxies, func(version string) bool { return isPastSkew(version, spec.Version) }); found {
		report("kube-proxy", "kube-proxy has the version "+version)
	}
	return findings
}

// describeNodes is such as "2 hybrid nodes with another kubelet: a (1.32), b (1.33)".
func describeNodes(from source, set workload.NodeSet) string {
	noun := map[source]string{karpenterRun: "Karpenter", fargate: "Fargate", autoMode: "Auto Mode"}[from]
	names := lo.Map(set, func(node *corev1.Node, _ int) string { return node.Name + " (" + kube.KubeletMinor(node) + ")" })
	return english.Count(len(set), lo.CoalesceOrEmpty(noun, string(from))+" node") + " with another kubelet: " + english.AtMost(names, 5)
}
