package karpenterpool

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// design is the pool and the class that a request asks for.
type design struct {
	class, pool *unstructured.Unstructured
	// Pair is the two as they will be, with what others have set, and with what the class's selectors will match.
	karpenter.Pair
	subnets, groups launch.Choice
}

// newDesign pins and reports its choices of the network.
func newDesign(b *kit.Builder, p params, f facts) (d design, err error) {
	d.subnets, d.groups = chooseNetwork(b, p, f)
	d.class, d.pool = settingsOf(p, f, d).Manifests()
	if d.Pool, err = merge[karpenter.NodePool](d.pool, f.livePool, poolSections, f.kept); err != nil {
		return d, err
	}
	if d.Class, err = merge[karpenter.NodeClass](d.class, f.liveClass, classSections, f.kept); err != nil {
		return d, err
	}
	d.Pool.Spec.Template.Spec.NodeClassRef.Name = f.className
	if f.isHeld() { // The request ends the hold.
		delete(d.Pool.Spec.Limits, corev1.ResourcePods)
	}

	status := &d.Class.Status
	// An upgrade's pins stand for the alias that the class had, whatever that resolves to by now.
	isPinned := f.base != nil && f.state.PinnedTo(f.base) != "" && string(f.base.Spec.Alias()) == f.image.name
	if !f.keeps(imageSection) && !isPinned {
		status.AMIs = f.image.images
	}
	if !f.keeps(groupsSection) {
		status.SecurityGroups = termsOf(d.groups.IDs)
	}
	if !f.keeps(subnetsSection) {
		status.Subnets = lo.Map(d.subnets.IDs, func(id string, _ int) karpenter.Subnet {
			subnet := lo.FromPtr(f.network).Subnets[id]
			return karpenter.Subnet{ID: id, Zone: subnet.Zone, ZoneID: subnet.ZoneID}
		})
	}
	return d, nil
}

// merge gives a manifest the kept sections of the live object, if there is one. It returns the object as an apply will leave it.
func merge[Object any](wanted, live *unstructured.Unstructured, sections []section, kept []string) (*Object, error) {
	if live == nil {
		return kube.As[Object](wanted)
	}
	stay, _ := split(sections, kept)
	copySections(wanted, live, stay)
	if live.GetName() != wanted.GetName() { // A class of its own starts from the one that the pool has shared.
		class := wanted.DeepCopy()
		class.Object["status"] = live.Object["status"]
		return kube.As[Object](class)
	}
	after := live.DeepCopy()
	copySections(after, wanted, sections)
	return kube.As[Object](after)
}

// settingsOf gives every section a value, also those that are then kept as they are.
func settingsOf(p params, f facts, d design) pools.Settings {
	s := p.spec
	settings := pools.Settings{Name: s.Pool, ClassName: f.className, Limits: map[corev1.ResourceName]string{corev1.ResourceCPU: fmt.Sprint(s.CPULimit)}}
	if s.MemoryLimitGiB != nil {
		settings.Limits[corev1.ResourceMemory] = fmt.Sprint(*s.MemoryLimitGiB, "Gi")
	}
	if s.GPULimit != nil {
		settings.Limits[gpuResource] = fmt.Sprint(*s.GPULimit)
	}
	pool, template := &settings.Pool, &settings.Pool.Template.Spec
	pool.Weight, pool.Template.Metadata.Labels = s.Weight, s.Labels
	pool.Disruption = karpenter.Disruption{ConsolidationPolicy: s.ConsolidationPolicy, ConsolidateAfter: s.ConsolidateAfter, Budgets: s.Budgets}
	pool.Disruption.Budgets = (&karpenter.NodePool{Spec: *pool}).Budgets()
	template.Requirements, template.Taints, template.StartupTaints = s.requirements(f.family), s.Taints, s.StartupTaints
	template.ExpireAfter, template.TerminationGracePeriod = s.ExpireAfter, s.TerminationGracePeriod

	// The network goes by id. With a tag, whoever tags a subnet or a group could have Karpenter replace the nodes.
	settings.Class = karpenter.ClassSpec{
		SubnetSelectorTerms: termsOf(d.subnets.IDs), SecurityGroupSelectorTerms: termsOf(d.groups.IDs),
		InstanceProfile: f.role.profile, BlockDeviceMappings: volumesOf(p, f), Tags: s.Tags, UserData: s.UserData,
		MetadataOptions: karpenter.MetadataOptions{HTTPPutResponseHopLimit: s.HopLimit}.WithDefaults(),
	}
	class := &settings.Class
	if f.role.profile == "" {
		class.Role = iam.NameInARN(f.role.arn)
	}
	class.AMISelectorTerms = []karpenter.Term{{Alias: f.image.name}}
	if f.image.isID() {
		class.AMISelectorTerms = termsOf([]string{f.image.name})
	}
	if f.image.isID() || lo.FromPtr(f.base).Spec.AMIFamily != "" { // An adopted class that names its family has to go on doing so.
		class.AMIFamily = karpenter.AMIFamily(f.family)
	}
	if s.MaxPods > 0 {
		class.Kubelet = map[string]any{"maxPods": s.MaxPods}
	}
	return settings
}

func termsOf(ids []string) []karpenter.Term {
	return lo.Map(ids, func(id string, _ int) karpenter.Term { return karpenter.Term{ID: id} })
}

// Sizes in GiB.
const (
	defaultDiskSize, windowsDiskSize = 20, 50
	bottlerocketRootSize             = 6
)

// diskOf is the volume for pods' data, with its device and the least that the image needs there.
func diskOf(p params, f facts) (disk launch.Disk, device string, smallest int64) {
	device, smallest = karpenter.DataDevice(f.family), defaultDiskSize
	if karpenter.IsWindows(f.family) {
		smallest = windowsDiskSize
	} else if f.family == "bottlerocket" {
		smallest = 1
	}
	if own := f.image.own; own != nil {
		if f.family != "bottlerocket" {
			device = cmp.Or(aws.ToString(own.RootDeviceName), device)
		}
		for _, volume := range own.BlockDeviceMappings {
			if aws.ToString(volume.DeviceName) == device && volume.Ebs != nil {
				smallest = int64(aws.ToInt32(volume.Ebs.VolumeSize))
			}
		}
	}
	disk = p.spec.Disk
	disk.SizeGiB = cmp.Or(disk.SizeGiB, max(smallest, defaultDiskSize))
	return disk, device, smallest
}

func volumesOf(p params, f facts) []karpenter.BlockDevice {
	volume := func(device string, disk launch.Disk) karpenter.BlockDevice {
		return karpenter.BlockDevice{DeviceName: device, EBS: karpenter.EBS{
			VolumeSize: fmt.Sprint(disk.SizeGiB, "Gi"), VolumeType: "gp3", IOPS: disk.IOPS, Throughput: disk.Throughput,
			Encrypted: new(true), KMSKeyID: disk.KeyARN, DeleteOnTermination: new(true),
		}}
	}
	disk, device, _ := diskOf(p, f)
	if f.family == "bottlerocket" {
		return []karpenter.BlockDevice{volume("/dev/xvda", launch.Disk{SizeGiB: bottlerocketRootSize, KeyARN: disk.KeyARN}), volume(device, disk)}
	}
	return []karpenter.BlockDevice{volume(device, disk)}
}
