package nodepool

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fitout-eks/fitout/internal/resource/ec2"
)

// maxPodsInScript matches the kubelet's flag, a NodeConfig's field and Bottlerocket's setting.
var maxPodsInScript = regexp.MustCompile(`(?:max-pods|maxPods)["']?\s*[=: ]\s*["']?(\d{1,4})`)

// allocatable is that of a running node of the type, or else follows the reservations of EKS's images.
func (m nodeModel) allocatable(info ec2types.InstanceTypeInfo) corev1.ResourceList {
	isAlike := func(node *corev1.Node) bool {
		return node.Labels[corev1.LabelInstanceTypeStable] == string(info.InstanceType)
	}
	all, pods := m.devices(info), m.podLimit(info)
	if i := slices.IndexFunc(m.old, isAlike); i >= 0 {
		maps.Copy(all, m.old[i].Status.Allocatable)
		if m.template.Script() == m.oldShape.template.Script() {
			pods = all.Pods().Value()
		}
	} else if i := slices.IndexFunc(m.cluster.Nodes, isAlike); i >= 0 {
		running := m.cluster.Nodes[i].Status.Allocatable
		all[corev1.ResourceCPU], all[corev1.ResourceMemory] = *running.Cpu(), *running.Memory()
	} else {
		cpus, mebibytes := int64(aws.ToInt32(info.VCpuInfo.DefaultVCpus)), aws.ToInt64(info.MemoryInfo.SizeInMiB)*95/100-(355+11*pods)
		all[corev1.ResourceCPU] = *resource.NewMilliQuantity(1000*cpus-70-3*cpus, resource.DecimalSI)
		all[corev1.ResourceMemory] = *resource.NewQuantity(mebibytes<<20, resource.BinarySI)
	}
	all[corev1.ResourcePods] = *resource.NewQuantity(pods, resource.DecimalSI)
	// The kubelet keeps a tenth of the disk free, and EKS's images reserve 1 GiB.
	if size, before := diskSizeOf(m.template), diskSizeOf(m.oldShape.template); len(m.old) == 0 || size != before && size > 0 {
		all[corev1.ResourceEphemeralStorage] = *resource.NewQuantity((cmp.Or(size, 20)*9<<30)/10-1<<30, resource.BinarySI)
	}
	return all
}

// diskSizeOf is that of the template's largest volume in GiB, or 0 where it gives none.
func diskSizeOf(template ec2.Content) (size int64) {
	for _, mapping := range template.BlockDeviceMappings {
		if mapping.Ebs != nil {
			size = max(size, int64(aws.ToInt32(mapping.Ebs.VolumeSize)))
		}
	}
	return size
}

// podLimit is the user data's, or else what the type's interfaces have addresses for, up to the limit of a managed node.
func (m nodeModel) podLimit(info ec2types.InstanceTypeInfo) int64 {
	if given := maxPodsInScript.FindStringSubmatch(m.template.Script()); given != nil {
		pods, _ := strconv.ParseInt(given[1], 10, 64) // They are a few digits.
		return pods
	}
	pods := int64(110)
	if aws.ToInt32(info.VCpuInfo.DefaultVCpus) >= 30 {
		pods = 250
	}
	// Nodes that have just that limit use prefix delegation, unless their user data gave it to them.
	usesPrefixes := len(m.old) > 0 && slices.Contains([]int64{110, 250}, m.old[0].Status.Allocatable.Pods().Value()) &&
		!maxPodsInScript.MatchString(m.oldShape.template.Script())
	if network := info.NetworkInfo; network != nil && !usesPrefixes {
		pods = min(pods, int64(aws.ToInt32(network.MaximumNetworkInterfaces)*(aws.ToInt32(network.Ipv4AddressesPerInterface)-1)+2))
	}
	return pods
}

// devices are what agents have given the old nodes, as far as the instance type has the hardware, and the type's GPUs.
func (m nodeModel) devices(info ec2types.InstanceTypeInfo) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, node := range m.old {
		for name, quantity := range node.Status.Allocatable {
			if hasHardwareFor(name, info) && !quantity.IsZero() {
				all[name] = quantity
			}
		}
	}
	if gpus := gpusOf(info); gpus > 0 {
		all["nvidia.com/gpu"] = *resource.NewQuantity(gpus, resource.DecimalSI)
	}
	return all
}

func hasHardwareFor(name corev1.ResourceName, info ec2types.InstanceTypeInfo) bool {
	switch domain, _, _ := strings.Cut(string(name), "/"); {
	case domain == "nvidia.com":
		return gpusOf(info) > 0
	case domain == "aws.amazon.com" && strings.Contains(string(name), "neuron"):
		return info.NeuronInfo != nil
	case name == "vpc.amazonaws.com/efa":
		return info.NetworkInfo != nil && aws.ToBool(info.NetworkInfo.EfaSupported)
	case name == "vpc.amazonaws.com/pod-eni": // No t family has trunk interfaces.
		return !aws.ToBool(info.BurstablePerformanceSupported)
	}
	return true
}
