package karpenter

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube"
)

// hardwareOf lists the kinds of image that a class's pools may ask for.
func (s State) hardwareOf(class *NodeClass) []Hardware {
	alias, pools := class.Spec.Alias(), s.PoolsOf(class.Name)
	if IsWindows(alias.Family()) { // It has one image for every instance type.
		return []Hardware{Standard}
	}
	all := lo.Filter([]Hardware{Standard, NVIDIA, Neuron}, func(hardware Hardware, _ int) bool {
		return slices.ContainsFunc(pools, func(pool *NodePool) bool { return pool.mayLaunch(hardware) })
	})
	// Karpenter launches an accelerator only for a pod that needs one, and with no device plugin no such pod can run. Bottlerocket has its own.
	if s.NoDevicePlugin && alias.Family() != "bottlerocket" && slices.Contains(all, Standard) {
		all = lo.Filter(all, func(hardware Hardware, _ int) bool {
			return hardware == Standard || slices.ContainsFunc(s.Claims, func(claim *NodeClaim) bool {
				return claim.Spec.NodeClassRef.Name == class.Name && VariantFor(claim.Labels).Hardware == hardware
			})
		})
	}
	// In some families one image serves two kinds.
	return lo.UniqBy(all, func(hardware Hardware) string { return alias.Parameter(Variant{"amd64", hardware}, "") })
}

// isMixed tells a class whose alias may give images of several kinds.
func (s State) isMixed(class *NodeClass) bool {
	return class.FollowsCluster() && len(s.hardwareOf(class)) > 1
}

// acceleratedCategories are those of the instance types that need an image with drivers.
var acceleratedCategories = map[string]Hardware{"g": NVIDIA, "gr": NVIDIA, "p": NVIDIA, "inf": Neuron, "trn": Neuron}

// mayLaunch goes by the pool's requirements alone, and is true where they leave it open.
func (p *NodePool) mayLaunch(hardware Hardware) bool {
	const category, family = InstanceLabel + "category", InstanceLabel + "family"
	all := p.requirements()
	for prefix, needs := range map[string]Hardware{InstanceLabel + "gpu-": NVIDIA, InstanceLabel + "accelerator-": Neuron} {
		for _, r := range all {
			demands, forbids := !r.Matches(nil), r.Operator == "DoesNotExist"
			if strings.HasPrefix(r.Key, prefix) && lo.Ternary(hardware == needs, forbids, demands) {
				return false
			}
		}
	}
	suits := func(category string) bool { return lo.ValueOr(acceleratedCategories, category, Standard) == hardware }
	for _, r := range all.On(category, family, corev1.LabelInstanceTypeStable) {
		if r.Operator == "In" && !slices.ContainsFunc(r.Values, func(value string) bool { return suits(lo.CoalesceOrEmpty(LabelsInName(value)[category], value)) }) {
			return false
		}
	}
	return hardware == Standard || lo.SomeBy(lo.Keys(acceleratedCategories), func(name string) bool { return suits(name) && all.Admit(category, name) })
}

// readNoDevicePlugin tells a cluster in which nothing would offer a node's accelerators to pods.
func readNoDevicePlugin(ctx context.Context, cluster *kube.Cluster) (bool, error) {
	sets, err := kube.List[appsv1.DaemonSet](ctx, cluster, kube.Kind("apps/v1", "DaemonSet"), kube.Query{})
	if err != nil || slices.ContainsFunc(sets, offersDevices) {
		return false, err
	}
	// NVIDIA's operator makes its plugin only once there is a GPU.
	operator, err := cluster.Get(ctx, kube.Ref{Kind: kube.Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Name: "clusterpolicies.nvidia.com"})
	return operator == nil, err
}

// offersDevices tells a device plugin by the kubelet's directory for those, and a DRA driver by the runtime's.
func offersDevices(set *appsv1.DaemonSet) bool {
	return slices.ContainsFunc(set.Spec.Template.Spec.Volumes, func(volume corev1.Volume) bool {
		path := lo.FromPtr(volume.HostPath).Path
		return strings.Contains(path, "/device-plugins") || strings.Contains(path, "/run/cdi")
	})
}
