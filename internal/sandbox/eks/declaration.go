package eks

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

var taintEffects = map[string]corev1.TaintEffect{
	"NO_SCHEDULE":        corev1.TaintEffectNoSchedule,
	"PREFER_NO_SCHEDULE": corev1.TaintEffectPreferNoSchedule,
	"NO_EXECUTE":         corev1.TaintEffectNoExecute,
}

// declaration is what the cluster's Kubernetes side needs to know of its records.
func (cl *cluster) declaration() kube.Declaration {
	d := kube.Declaration{
		Version:      cl.Version,
		Entries:      map[string]kube.AccessEntry{},
		UsesAWSAuth:  cl.Access.AuthenticationMode != modeAPI,
		Associations: map[kube.ServiceAccount]string{},
	}
	if cl.Access.AuthenticationMode == modeConfigMap { // The creator's rights are then on no record.
		d.Entries[cl.creator.WithoutPath().ARN()] = kube.AccessEntry{Username: "kubernetes-admin", Groups: []string{"system:masters"}}
	}
	for arn, entry := range cl.accessEntries {
		d.Entries[withoutPath(arn)] = entry.declaration()
	}
	for _, a := range cl.associations {
		d.Associations[kube.ServiceAccount{Namespace: a.Namespace, Name: a.ServiceAccount}] = a.RoleARN
	}
	for _, group := range cl.nodeGroups {
		d.NodeGroups = append(d.NodeGroups, group.declaration())
	}
	for _, name := range slices.Sorted(maps.Keys(cl.fargateProfiles)) { // The first by name gets a pod that several select.
		p := cl.fargateProfiles[name]
		d.FargateProfiles = append(d.FargateProfiles, kube.FargateProfile{
			Name: name, RoleARN: withoutPath(p.PodExecutionRoleARN), Zones: p.zones, Selectors: p.Selectors,
		})
	}
	return d
}

func (e *accessEntry) declaration() kube.AccessEntry {
	declared := kube.AccessEntry{RoleID: e.roleID, Username: e.Username, Groups: slices.Clone(e.Groups)}
	for arn, policy := range e.policies {
		declared.Policies = append(declared.Policies, kube.PolicyGrant{Policy: path.Base(arn), Namespaces: policy.Scope.Namespaces})
	}
	return declared
}

func (g *nodeGroup) declaration() kube.NodeGroup {
	declared := kube.NodeGroup{ID: g.id, Name: g.Name, RoleARN: withoutPath(g.NodeRole), OS: g.launch.os()}
	for _, i := range g.instances {
		if i.joined {
			declared.Nodes = append(declared.Nodes, g.node(i))
		}
	}
	return declared
}

func (g *nodeGroup) node(i *instance) kube.Node {
	l, size := i.launch, i.launch.instanceType
	node := kube.Node{
		Name: i.HostName, InstanceID: i.ID, InstanceType: i.Type, Zone: i.Zone, Cordoned: i.cordoned, NotReady: i.notReady,
		Version: l.kubelet, OS: l.os(), OSImage: l.osImage(), Arch: strings.Replace(i.Architecture, "x86_64", "amd64", 1),
		CPUs: size.CPUs, MemoryMiB: size.MemoryMiB, Pods: maxPods(size),
		Labels: labels.Merge(g.Labels, labels.Set{
			kube.NodeGroupLabel: g.Name, "eks.amazonaws.com/nodegroup-image": i.Image, "eks.amazonaws.com/capacityType": g.CapacityType,
		}),
	}
	if l.template != nil {
		node.Labels["eks.amazonaws.com/sourceLaunchTemplateId"] = l.template.ID
		node.Labels["eks.amazonaws.com/sourceLaunchTemplateVersion"] = l.template.Version
	}
	for _, t := range g.Taints {
		node.Taints = append(node.Taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: taintEffects[t.Effect]})
	}
	return node
}

// maxPods is one pod for each secondary address and two on the host's network, up to EKS's ceiling for the size.
func maxPods(t moto.InstanceType) int64 {
	ceiling := int64(110)
	if t.CPUs > 30 {
		ceiling = 250
	}
	return min(t.Interfaces*(t.AddressesPerInterface-1)+2, ceiling)
}

const amazonLinux2 = "Amazon Linux 2"

func (l *launch) osImage() string {
	switch {
	case l.os() == "windows":
		return "Windows Server"
	case l.isAL2023():
		return "Amazon Linux 2023"
	case strings.HasPrefix(l.image.Name, "bottlerocket"):
		return "Bottlerocket OS"
	case strings.HasPrefix(l.image.Name, "amazon-eks-"):
		return amazonLinux2
	}
	return "Linux"
}

// withoutPath takes an ARN that has been checked.
func withoutPath(arn string) string {
	principal, _ := wire.ParsePrincipal(arn)
	return principal.WithoutPath().ARN()
}

func zonesOf(subnets []moto.Subnet) []string {
	var zones []string
	for _, subnet := range subnets {
		zones = append(zones, subnet.Zone)
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}
