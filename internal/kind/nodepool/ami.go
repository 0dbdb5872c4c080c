package nodepool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
)

// family is the operating system of an AMI, as in the spec's ami_family.
type family string

const (
	al2          family = "al2"
	al2023       family = "al2023"
	bottlerocket family = "bottlerocket"
	windows      family = "windows"
	custom       family = "custom"
)

// amiTraits are what the name of an AMI type says.
type amiTraits struct {
	family                    family
	arm, nvidia, neuron, fips bool
}

func traitsOf(amiType ekstypes.AMITypes) amiTraits {
	name := strings.ToLower(string(amiType))
	first, _, _ := strings.Cut(name, "_")
	return amiTraits{
		family: family(first), arm: strings.Contains(name, "arm_64"), neuron: strings.Contains(name, "neuron"), fips: strings.Contains(name, "fips"),
		nvidia: strings.Contains(name, "nvidia") || strings.HasSuffix(name, "_gpu"),
	}
}

// amiType is empty where EKS has no such AMI.
func (t amiTraits) amiType() ekstypes.AMITypes {
	name, _ := lo.Find(eksAMITypes(), func(name string) bool { return traitsOf(ekstypes.AMITypes(name)) == t })
	return ekstypes.AMITypes(name)
}

// architecture is in EC2's spelling.
func (t amiTraits) architecture() string {
	if t.arm {
		return "arm64"
	}
	return "x86_64"
}

// eksAMITypes lists the types of EKS's own AMIs.
func eksAMITypes() []string {
	var names []string
	for _, amiType := range ekstypes.AMITypesCustom.Values() {
		if amiType != ekstypes.AMITypesCustom {
			names = append(names, string(amiType))
		}
	}
	return slices.Sorted(slices.Values(names))
}

// chooseAMI sets a custom AMI, or else an AMI type and a Kubernetes version. chooseAMIRelease comes later.
func chooseAMI(r *request, old shape, want *shape, instanceTypes map[string]ec2types.InstanceTypeInfo) {
	s := r.spec
	if s.ImageID != nil {
		want.template.ImageId = lo.EmptyableToPtr(*s.ImageID)
	}
	if wantsCustomAMI(s, old) {
		want.AMIType, want.Version, want.AMIRelease = ekstypes.AMITypesCustom, "", ""
		if s.namesEKSAMI() || want.template.ImageId == nil {
			r.Report(plan.Blocker("custom_image", "image_id", "The group has a custom image, for which EKS takes no family, release or version.").
				WithRemedy(`Name a newer image in image_id. To go to one of EKS's, set image_id to "" and give user_data that suits it.`))
		}
		return
	}
	want.AMIType = cmp.Or(s.AMIType, old.AMIType)
	want.Version = cmp.Or(s.Version, old.Version, r.KubernetesVersion())
	if derivesAMIType(s, old) {
		want.AMIType = deriveAMIType(r, old.AMIType, want.InstanceTypes[0], instanceTypes)
	}
}

func wantsCustomAMI(s spec, old shape) bool {
	if s.ImageID != nil {
		return *s.ImageID != ""
	}
	return old.template.ImageId != nil || old.hasCustomAMI()
}

func isEKSAMI(amiType ekstypes.AMITypes) bool {
	return amiType != "" && amiType != ekstypes.AMITypesCustom
}

// derivesAMIType tells that neither the spec nor the old group gives the AMI type.
func derivesAMIType(s spec, old shape) bool {
	keepsOld := isEKSAMI(old.AMIType) && (s.Family == "" || s.Family == old.family())
	return !wantsCustomAMI(s, old) && s.AMIType == "" && !keepsOld
}

// deriveAMIType keeps the architecture and the accelerator of an old AMI of EKS's. Without one, it goes by the instance type.
func deriveAMIType(r *request, old ekstypes.AMITypes, instanceType string, instanceTypes map[string]ec2types.InstanceTypeInfo) ekstypes.AMITypes {
	wanted := traitsOf(old)
	wanted.family = cmp.Or(r.spec.Family, al2023)
	if info, known := instanceTypes[instanceType]; known {
		if !isEKSAMI(old) {
			wanted.arm, wanted.nvidia = !supportsArchitecture(info, "x86_64"), gpusOf(info) > 0
		}
		// AL2's one accelerated AMI served both NVIDIA and Neuron.
		if info.NeuronInfo != nil && wanted.family == al2023 && (wanted.nvidia || !isEKSAMI(old)) {
			wanted.nvidia, wanted.neuron = false, true
		}
	}
	if wanted.amiType() == "" {
		r.Report(plan.Blocker("image_unavailable", "ami_family", "EKS has no image of %s that matches %s.", wanted.family, cmp.Or(string(old), instanceType)).
			WithRemedy("Name one in ami_type."))
	}
	return wanted.amiType()
}

func supportsArchitecture(info ec2types.InstanceTypeInfo, architecture string) bool {
	return slices.Contains(info.ProcessorInfo.SupportedArchitectures, ec2types.ArchitectureType(architecture))
}

// gpusOf counts the NVIDIA GPUs of an instance type.
func gpusOf(info ec2types.InstanceTypeInfo) (count int64) {
	for _, gpu := range lo.FromPtr(info.GpuInfo).Gpus {
		if aws.ToString(gpu.Manufacturer) == "NVIDIA" {
			count += int64(aws.ToInt32(gpu.Count))
		}
	}
	return count
}
