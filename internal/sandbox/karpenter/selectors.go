package karpenter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

func filter(name string, values ...string) ec2types.Filter {
	return ec2types.Filter{Name: &name, Values: values}
}

// filterSets returns the filters of each call that the terms need. Any term may match, and all of one term's tags must.
// As upstream, nothing limits them to the cluster's VPC.
func filterSets(terms []selectorTerm, idFilter, nameFilter string) (sets [][]ec2types.Filter) {
	var ids []string
	for _, term := range terms {
		if term.ID != "" {
			ids = append(ids, term.ID)
			continue
		}
		var set []ec2types.Filter
		if term.Name != "" && nameFilter != "" {
			set = append(set, filter(nameFilter, term.Name))
		}
		for key, value := range term.Tags {
			if value == "*" {
				set = append(set, filter("tag-key", key))
			} else {
				set = append(set, filter("tag:"+key, value))
			}
		}
		if set != nil {
			sets = append(sets, set)
		}
	}
	if ids != nil {
		sets = append(sets, []ec2types.Filter{filter(idFilter, ids...)})
	}
	return sets
}

// resolveSubnets puts those with the most free addresses first.
func (p *pass) resolveSubnets(ctx context.Context, class *nodeClass) (metav1.Condition, error) {
	var subnets []subnet
	free := map[string]int32{}
	for _, filters := range filterSets(class.Spec.Subnets, "subnet-id", "") {
		found, err := p.aws().ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: filters})
		if err != nil {
			return metav1.Condition{}, fmt.Errorf("describe subnets: %w", err)
		}
		for _, s := range found.Subnets {
			subnets = append(subnets, subnet{aws.ToString(s.SubnetId), aws.ToString(s.AvailabilityZone), aws.ToString(s.AvailabilityZoneId)})
			free[aws.ToString(s.SubnetId)] = aws.ToInt32(s.AvailableIpAddressCount)
		}
	}
	slices.SortFunc(subnets, func(a, b subnet) int { return cmp.Or(cmp.Compare(free[b.ID], free[a.ID]), cmp.Compare(a.ID, b.ID)) })
	class.Status.Subnets = slices.Compact(subnets)
	if len(subnets) == 0 {
		return failed(subnetsReady, "SubnetsNotFound", "SubnetSelector did not match any Subnets"), nil
	}
	return met(subnetsReady), nil
}

func (p *pass) resolveSecurityGroups(ctx context.Context, class *nodeClass) (metav1.Condition, error) {
	var groups []securityGroup
	for _, filters := range filterSets(class.Spec.SecurityGroups, "group-id", "group-name") {
		found, err := p.aws().ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: filters})
		if err != nil {
			return metav1.Condition{}, fmt.Errorf("describe security groups: %w", err)
		}
		for _, group := range found.SecurityGroups {
			groups = append(groups, securityGroup{aws.ToString(group.GroupId), aws.ToString(group.GroupName)})
		}
	}
	slices.SortFunc(groups, func(a, b securityGroup) int { return cmp.Compare(a.ID, b.ID) })
	class.Status.SecurityGroups = slices.Compact(groups)
	if len(groups) == 0 {
		return failed(securityGroupsReady, "SecurityGroupsNotFound", "SecurityGroupSelector did not match any SecurityGroups"), nil
	}
	return met(securityGroupsReady), nil
}

// alias returns the family of a class's images in lower case, and their release unless terms select them.
func (class *nodeClass) alias() (family, release string) {
	family = strings.ToLower(class.Spec.AMIFamily)
	switch terms := class.Spec.AMIs; {
	case len(terms) == 0: // As before v1.
		return family, "latest"
	case terms[0].Alias != "":
		family, release, _ = strings.Cut(terms[0].Alias, "@")
	}
	return family, release
}

// imageParameters returns the public SSM names of a family's standard images, and of those for NVIDIA's GPUs.
func imageParameters(family, release, kubernetes string) (names []string) {
	amazonLinux := func(folder, name string) {
		if name += "-" + kubernetes + "-" + release; release == "latest" {
			name = "recommended"
		}
		names = append(names, fmt.Sprintf("/aws/service/eks/optimized-ami/%s/%s/%s/image_id", kubernetes, folder, name))
	}
	switch year, isWindows := strings.CutPrefix(family, "windows"); {
	case family == "al2023":
		for _, variant := range []string{"x86_64/standard", "arm64/standard", "x86_64/nvidia", "arm64/nvidia"} {
			amazonLinux("amazon-linux-2023/"+variant, "amazon-eks-node-al2023-"+strings.ReplaceAll(variant, "/", "-"))
		}
	case family == "al2":
		amazonLinux("amazon-linux-2", "amazon-eks-node")
		amazonLinux("amazon-linux-2-arm64", "amazon-eks-arm64-node")
		amazonLinux("amazon-linux-2-gpu", "amazon-eks-gpu-node")
	case family == "bottlerocket":
		for _, variant := range []string{"/x86_64", "/arm64", "-nvidia/x86_64", "-nvidia/arm64"} {
			names = append(names, fmt.Sprintf("/aws/service/bottlerocket/aws-k8s-%s%s/%s/image_id", kubernetes, variant, strings.TrimPrefix(release, "v")))
		}
	case isWindows:
		names = append(names, fmt.Sprintf("/aws/service/ami-windows-latest/Windows_Server-%s-English-Core-EKS_Optimized-%s/image_id", year, kubernetes))
	}
	return names
}

// resolveAMIs keeps the newest image for each set of instance types. Only an alias tells images for GPUs from the others.
func (p *pass) resolveAMIs(ctx context.Context, class *nodeClass) (metav1.Condition, error) {
	terms := class.Spec.AMIs
	family, release := class.alias()
	if release != "" {
		if family == "al2" && p.since("1.6") && version.MustParseGeneric(p.process.kubernetes).Minor() > 32 {
			return failed(amisReady, "UnsupportedAlias", "AL2 aliases are no longer supported on EKS "+p.process.kubernetes), nil
		}
		var errs []error
		terms = nil
		for _, name := range imageParameters(family, release, p.process.kubernetes) {
			found, err := p.aws().ssm.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
			if errs = append(errs, err); err == nil {
				terms = append(terms, selectorTerm{ID: aws.ToString(found.Parameter.Value)})
			}
		}
		if terms == nil {
			return metav1.Condition{}, errors.Join(append(errs, fmt.Errorf("failed to discover any AMIs for alias %s@%s", family, release))...)
		}
	}
	var images []ec2types.Image
	for _, filters := range filterSets(terms, "image-id", "name") {
		found, err := p.aws().ec2.DescribeImages(ctx, &ec2.DescribeImagesInput{Filters: filters})
		if err != nil {
			return metav1.Condition{}, fmt.Errorf("describe images: %w", err)
		}
		images = append(images, found.Images...)
	}
	slices.SortFunc(images, func(a, b ec2types.Image) int {
		return cmp.Or(cmp.Compare(a.Architecture, b.Architecture), cmp.Compare(aws.ToString(b.CreationDate), aws.ToString(a.CreationDate)))
	})
	class.Status.AMIs = nil
	for _, image := range images {
		name, suited := aws.ToString(image.Name), requirements{oneOf(corev1.LabelArchStable, archOf(string(image.Architecture)))}
		p.process.imageNames[aws.ToString(image.ImageId)] = name
		if release != "" {
			gpus := corev1.NodeSelectorRequirement{Key: gpuCountLabel, Operator: corev1.NodeSelectorOpDoesNotExist}
			if strings.Contains(name, "nvidia") || strings.Contains(name, "gpu") {
				gpus.Operator = corev1.NodeSelectorOpExists
			}
			suited = append(suited, gpus)
		}
		if !slices.ContainsFunc(class.Status.AMIs, func(newer ami) bool { return asJSON(newer.Requirements) == asJSON(suited) }) {
			class.Status.AMIs = append(class.Status.AMIs, ami{aws.ToString(image.ImageId), name, suited})
		}
	}
	if len(images) == 0 {
		return failed(amisReady, "AMINotFound", "AMISelector did not match any AMIs"), nil
	}
	return met(amisReady), nil
}
