package eks

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

const (
	customAMI           = "CUSTOM"
	defaultInstanceType = "t3.medium"
	// firstWithAL2023 is the Kubernetes version from which AL2023 is the default.
	firstWithAL2023 = "1.30"
)

// launch is what an instance is made from. It never changes: an update makes another.
type launch struct {
	amiType, version string
	kubelet          string // The version in the image, which for a custom one need not be the group's.
	image            moto.Image
	instanceType     moto.InstanceType // The first of the group's.
	template         *launchTemplate   // Nil for a group without one.
	data             moto.TemplateData
}

// planLaunch looks up what a spec names, fills in what it leaves out, and refuses what does not go together.
func (c *call) planLaunch(ctx context.Context, spec nodeGroupSpec) (*launch, error) {
	l := &launch{version: cmp.Or(spec.Version, c.cluster.Version)}
	if spec.LaunchTemplate != nil {
		if err := c.readTemplate(ctx, l, *spec.LaunchTemplate); err != nil {
			return nil, err
		}
	}
	chooseImage := c.choosePublishedImage
	if l.data.Image != "" {
		chooseImage = c.chooseCustomImage
	}
	if err := chooseImage(ctx, l, spec); err != nil {
		return nil, err
	}
	return l, c.chooseInstanceType(ctx, l, spec.InstanceTypes)
}

func (c *call) readTemplate(ctx context.Context, l *launch, named launchTemplate) error {
	if (named.ID == "") == (named.Name == "") {
		return invalidParameter("Either provide launch template ID or launch template name in the request.")
	}
	found, err := c.moto.TemplateVersion(ctx, c.Scope, named.ID, named.Name, cmp.Or(named.Version, "$Default"))
	if refusal, ok := errors.AsType[*wire.Error](err); ok && strings.Contains(refusal.Code, "NotFound") {
		return invalidParameter("Launch template could not be found : %s", refusal.Message)
	} else if err != nil {
		return refusedByEC2(err)
	}
	l.template, l.data = &launchTemplate{ID: found.ID, Name: found.Name, Version: found.Version}, found.Data
	switch data := l.data; {
	case data.Profile != nil:
		return invalidParameter("Launch template %s should not specify an instance profile. The noderole in your request will be used to construct an instance profile.", found.Name)
	case len(data.InterfaceSubnets) > 0:
		return invalidParameter("Launch template %s should not specify a subnet. The subnets in your request will be used.", found.Name)
	case data.MarketType == "spot" || data.SpotOptions != nil:
		return invalidParameter("Launch template %s should not specify spot market options. Use the capacityType instead.", found.Name)
	case data.Hibernates || data.ShutdownBehavior != "":
		return invalidParameter("Launch template %s should not specify hibernation or a shutdown behavior.", found.Name)
	case len(data.SecurityGroups) > 0 && len(data.InterfaceGroups) > 0:
		return invalidParameter("Network interfaces and an instance-level security groups may not be specified on the same request")
	}
	return refusedByEC2(c.moto.CheckAccess(ctx, c.Scope, l.data.KeyName, l.securityGroups()))
}

func (c *call) chooseCustomImage(ctx context.Context, l *launch, spec nodeGroupSpec) (err error) {
	switch {
	case spec.AMIType != "" && spec.AMIType != customAMI:
		return invalidParameter("You cannot specify an AMI Type other than CUSTOM, when specifying an image id in your Launch template.")
	case spec.Version != "" || spec.ReleaseVersion != "":
		return invalidParameter("You cannot specify the field kubernetesVersion or releaseVersion when using custom AMIs.")
	}
	if l.image, err = c.moto.Image(ctx, c.Scope, l.data.Image); err != nil {
		return refusedByEC2(err)
	}
	if l.image.ID == "" {
		return invalidParameter("The image id '[%s]' does not exist", l.data.Image)
	}
	l.amiType, l.image.Release = customAMI, l.image.ID
	// An image whose name does not tell is taken to be for the version that the cluster had when it first used it.
	l.kubelet = cmp.Or(kube.VersionInImageName(l.image.Name), c.cluster.imageVersions[l.image.ID], l.version)
	c.cluster.imageVersions[l.image.ID] = l.kubelet
	return nil
}

func (c *call) choosePublishedImage(ctx context.Context, l *launch, spec nodeGroupSpec) error {
	if spec.AMIType == customAMI {
		return invalidParameter("The AMI type CUSTOM needs a launch template with an image id.")
	}
	l.amiType = cmp.Or(spec.AMIType, "AL2023_x86_64_STANDARD")
	if spec.AMIType == "" && minor(l.version) < minor(firstWithAL2023) {
		l.amiType = "AL2_x86_64"
	}
	images, err := c.moto.Releases(ctx, c.Scope, l.amiType, l.version)
	switch {
	case err != nil:
		return err
	case len(images) == 0:
		return invalidParameter("AMI Type %s is not valid or not supported for Kubernetes version %s", l.amiType, l.version)
	}
	if len(images) > 1 && c.faults.NewestReleaseIsRefused() {
		images = images[:len(images)-1]
	}
	release := cmp.Or(spec.ReleaseVersion, images[len(images)-1].Release)
	i := slices.IndexFunc(images, func(image moto.Image) bool { return image.Release == release })
	if i < 0 {
		return invalidParameter("Requested release version %s is not valid for kubernetes version %s.", release, l.version)
	}
	l.image, l.kubelet = images[i], l.version
	return nil
}

func (c *call) chooseInstanceType(ctx context.Context, l *launch, names []string) error {
	switch {
	case len(names) == 0:
		names = []string{cmp.Or(l.data.InstanceType, defaultInstanceType)}
	case l.data.InstanceType != "":
		return invalidParameter("Cannot specify instance types in both the launch template and the request.")
	}
	types, err := c.moto.InstanceTypes(ctx, c.Scope, names)
	if err != nil {
		return refusedByEC2(err)
	}
	for _, t := range types {
		if !slices.Contains(t.Architectures, l.image.Architecture) {
			return invalidParameter("[%s] is not a valid instance type for requested amiType %s, whose architecture is %s", t.Name, l.amiType, l.image.Architecture)
		}
		if t.Name == names[0] {
			l.instanceType = t
		}
	}
	return nil
}

// refusedByEC2 words a refusal of EC2's as one of EKS's.
func refusedByEC2(err error) error {
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Status < http.StatusInternalServerError {
		return invalidParameter("%s", refusal.Message)
	}
	return err
}

func (l *launch) sameAs(other *launch) bool {
	return l.image.ID == other.image.ID && (l.template == nil || *l.template == *other.template)
}

func (l *launch) securityGroups() []string {
	return slices.Concat(l.data.SecurityGroups, l.data.InterfaceGroups)
}

// isAL2023 can tell a custom image only by its name.
func (l *launch) isAL2023() bool { return strings.Contains(strings.ToLower(l.image.Name), "al2023") }

func (l *launch) os() string {
	if strings.HasPrefix(l.amiType, "WINDOWS") || l.image.Platform == "windows" {
		return "windows"
	}
	return "linux"
}

// metadataOptions are the template's, and for what that leaves out the image's.
func (l *launch) metadataOptions() moto.MetadataOptions {
	tokens, hops := "optional", 2
	switch {
	case strings.HasPrefix(l.amiType, "AL2023"):
		tokens, hops = "required", 1
	case l.image.IMDSSupport == "v2.0":
		tokens = "required"
	}
	set := l.data.MetadataOptions
	return moto.MetadataOptions{
		Endpoint: cmp.Or(set.Endpoint, "enabled"), Tokens: cmp.Or(set.Tokens, tokens), HopLimit: cmp.Or(set.HopLimit, hops),
		IPv6: cmp.Or(set.IPv6, "disabled"), Tags: cmp.Or(set.Tags, "disabled"),
	}
}
