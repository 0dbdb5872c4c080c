package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
)

// amounts has one number for each of a cluster's resources.
type amounts []int64

// The places of the resources that every cluster has.
const (
	cpu = iota
	memory
	podSlots
)

func resourcesOf(s *workload.Snapshot) []corev1.ResourceName {
	names := []corev1.ResourceName{cpu: corev1.ResourceCPU, memory: corev1.ResourceMemory, podSlots: corev1.ResourcePods}
	add := func(requests corev1.ResourceList) {
		for name := range requests {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, w := range s.Workloads {
		add(workload.RequestsOf(w.Sample))
		for _, pod := range w.Pods {
			add(pod.Requests)
		}
	}
	slices.Sort(names[podSlots+1:])
	return names
}

func (c *Cluster) amountsOf(list corev1.ResourceList) amounts {
	all := make(amounts, len(c.resources))
	for i, name := range c.resources {
		quantity := list[name]
		all[i] = quantity.Value()
	}
	all[cpu] = list.Cpu().MilliValue()
	return all
}

func (c *Cluster) requestsOf(list corev1.ResourceList) amounts {
	requests := c.amountsOf(list)
	requests[podSlots] = 1
	return requests
}

// holds lets a pod that asks for none of a resource onto a node that is short of it, as the scheduler does.
func (a amounts) holds(requests amounts) bool {
	for i, amount := range requests {
		if amount > 0 && amount > a[i] {
			return false
		}
	}
	return true
}

// roomAfter is the share of the host's CPU and memory that a pod would leave free. The scheduler prefers a high one.
func (h *host) roomAfter(p *pod) (share float64) {
	for _, i := range []int{cpu, memory} {
		share += float64(h.free[i]-p.requests[i]) / float64(max(h.allocatable[i], 1))
	}
	return share
}

// port is one of a host's. Its address is empty for all of them.
type port struct {
	address  string
	protocol corev1.Protocol
	number   int32
}

func portsOf(pod *corev1.Pod) (ports []port) {
	running := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return !workload.IsSidecar(c) })
	for _, container := range append(running, pod.Spec.Containers...) {
		for _, given := range container.Ports {
			held := port{address: given.HostIP, protocol: cmp.Or(given.Protocol, corev1.ProtocolTCP), number: given.HostPort}
			if pod.Spec.HostNetwork {
				held.number = given.ContainerPort
			}
			if held.address == "0.0.0.0" {
				held.address = ""
			}
			if held.number > 0 {
				ports = append(ports, held)
			}
		}
	}
	return ports
}

func (p port) clashesWith(other port) bool {
	return p.number == other.number && p.protocol == other.protocol && (p.address == other.address || p.address == "" || other.address == "")
}
