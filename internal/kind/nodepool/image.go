package nodepool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

type family string

const (
	al2          family = "al2"
	al2023       family = "al2023"
	bottlerocket family = "bottlerocket"
	windows      family = "windows"
	custom       family = "custom"
)

const lastForAL2 kit.Version = "1.32"

const (
	latest     = "latest"
	releasePin = "release"
)

// image is what the name of an AMI type says.
type image struct {
	family                    family
	arm, nvidia, neuron, fips bool
}

func imageOf(amiType ekstypes.AMITypes) image {
	name := strings.ToLower(string(amiType))
	first, _, _ := strings.Cut(name, "_")
	return image{
		family: family(first), arm: strings.Contains(name, "arm_64"), neuron: strings.Contains(name, "neuron"), fips: strings.Contains(name, "fips"),
		nvidia: strings.Contains(name, "nvidia") || strings.HasSuffix(name, "_gpu"),
	}
}

// amiType is empty where EKS has no such image.
func (i image) amiType() ekstypes.AMITypes {
	for _, name := range stockTypes() {
		if imageOf(ekstypes.AMITypes(name)) == i {
			return ekstypes.AMITypes(name)
		}
	}
	return ""
}

// architecture is in EC2's spelling.
func (i image) architecture() string {
	if i.arm {
		return "arm64"
	}
	return "x86_64"
}

func stockTypes() []string {
	var names []string
	for _, amiType := range ekstypes.AMITypesCustom.Values() {
		if amiType != ekstypes.AMITypesCustom {
			names = append(names, string(amiType))
		}
	}
	return slices.Sorted(slices.Values(names))
}

// chooseAMIType keeps the architecture and the accelerator of a stock image. Without one, the instance types say.
func (d *design) chooseAMIType(ctx context.Context, old ekstypes.AMITypes) (ekstypes.AMITypes, error) {
	wanted := imageOf(old)
	isStock := old != "" && old != ekstypes.AMITypesCustom
	switch {
	case d.spec.AMIType != "":
		return d.spec.AMIType, nil
	case isStock && cmp.Or(d.spec.Family, wanted.family) == wanted.family:
		return old, nil
	}
	types, err := d.instanceTypes(ctx)
	if err != nil {
		return "", err
	}
	wanted.family = cmp.Or(d.spec.Family, al2023)
	if first, known := types[d.want.InstanceTypes[0]]; known {
		if !isStock {
			wanted.arm, wanted.nvidia = !runs(first, "x86_64"), gpusOf(first) > 0
		}
		// AL2's one accelerated image served both.
		if first.NeuronInfo != nil && wanted.family == al2023 && (wanted.nvidia || !isStock) {
			wanted.nvidia, wanted.neuron = false, true
		}
	}
	if wanted.amiType() == "" {
		d.Report(plan.Blocker("image_unavailable", "ami_family", "EKS has no image of %s that matches %s.", wanted.family, cmp.Or(string(old), d.want.InstanceTypes[0])).
			WithRemedy("Name one in ami_type."))
	}
	return wanted.amiType(), nil
}

// chooseRelease keeps the group's, unless the spec names one or the image is another.
func (d *design) chooseRelease(ctx context.Context, want *shape) (err error) {
	var kept string
	if d.base != nil && d.base.AmiType == want.AMIType && aws.ToString(d.base.Version) == want.Version {
		kept = aws.ToString(d.base.ReleaseVersion)
	}
	if want.Release = cmp.Or(d.spec.Release, kept, latest); want.Release != latest {
		return nil
	}
	newest, pinned := d.Pins[releasePin]
	if !pinned {
		if newest, err = d.newestRelease(ctx, want); newest == "" {
			return err
		}
	}
	if want.Release = d.Pin(releasePin, newest); kept != "" && isOlder(want.Release, kept) {
		want.Release = kept
	}
	return nil
}

// newestRelease is empty, with a blocker, where EKS publishes none.
func (d *design) newestRelease(ctx context.Context, want *shape) (string, error) {
	if imageOf(want.AMIType).family == al2 && lastForAL2.Before(kit.Version(want.Version)) {
		d.Report(plan.Blocker("image_unavailable", "ami_family", "EKS has no Amazon Linux 2 image past Kubernetes %s, and these nodes would have %s.", lastForAL2, want.Version).
			WithRemedy("Set ami_family to al2023 or bottlerocket."))
		return "", nil
	}
	name := releaseParameter(want.AMIType, want.Version)
	answer, err := d.AWS.SSM.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
	if cloud.IsAbsent(err) {
		d.Report(plan.Blocker("image_unavailable", "ami_type", "EKS publishes no image of the type %s for Kubernetes %s here.", want.AMIType, want.Version).
			WithRemedy("Choose another ami_family or ami_type."))
		return "", nil
	} else if err != nil {
		return "", err
	}
	value, err := d.settledValue(ctx, answer.Parameter)
	if err != nil {
		return "", err
	}
	if imageOf(want.AMIType).family != windows {
		return value, nil
	}
	var described struct {
		Release string `json:"release_version"`
	}
	if err := json.Unmarshal([]byte(value), &described); err != nil || described.Release == "" {
		return "", fmt.Errorf("the parameter %s names no release: %.200s", name, value)
	}
	return described.Release, nil
}

// releaseLag is how long after SSM names a release EKS may still refuse it. AWS gives no figure, and no list of what EKS takes.
const releaseLag = 24 * time.Hour

// settledValue is the release before a brand new one, unless the spec asks for the latest.
func (d *design) settledValue(ctx context.Context, newest *ssmtypes.Parameter) (string, error) {
	if time.Since(aws.ToTime(newest.LastModifiedDate)) > releaseLag {
		return aws.ToString(newest.Value), nil
	}
	if d.spec.Release != latest && newest.Version > 1 {
		name := fmt.Sprintf("%s:%d", aws.ToString(newest.Name), newest.Version-1)
		earlier, err := d.AWS.SSM.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
		if err == nil {
			d.Report(plan.Info("release_just_published", "release_version", "The newest image is under a day old, and EKS may not take it yet, so the nodes get the one before."))
			return aws.ToString(earlier.Parameter.Value), nil
		}
		if failure, _ := cloud.Classify(err); failure.Class != cloud.Final || !failure.Refused {
			return "", err
		}
	}
	d.Report(plan.Warning("release_just_published", "release_version", "The newest image is under a day old, and EKS may not take it yet.").
		WithRemedy("If EKS refuses it, the run fails before any node changes. Retry it later.").TransientIf(true))
	return aws.ToString(newest.Value), nil
}

func releaseParameter(amiType ekstypes.AMITypes, version string) string {
	i := imageOf(amiType)
	when := func(holds bool, text string) string {
		if holds {
			return text
		}
		return ""
	}
	switch i.family {
	case al2:
		return fmt.Sprintf("/aws/service/eks/optimized-ami/%s/amazon-linux-2%s/recommended/release_version", version, when(i.arm, "-arm64")+when(i.nvidia, "-gpu"))
	case bottlerocket:
		return fmt.Sprintf("/aws/service/bottlerocket/aws-k8s-%s/%s/latest/image_version", version+when(i.nvidia, "-nvidia")+when(i.fips, "-fips"), i.architecture())
	case windows:
		words := strings.Split(string(amiType), "_") // As in WINDOWS_CORE_2022_x86_64.
		return fmt.Sprintf("/aws/service/ami-windows-latest/Windows_Server-%s-English-%s-EKS_Optimized-%s", words[2], cmp.Or(when(words[1] == "CORE", "Core"), "Full"), version)
	}
	variant := cmp.Or(when(i.nvidia, "nvidia"), when(i.neuron, "neuron"), "standard")
	return fmt.Sprintf("/aws/service/eks/optimized-ami/%s/amazon-linux-2023/%s/%s/recommended/release_version", version, i.architecture(), variant)
}

// isOlder compares releases of one image. Each is a version and a date or, for Bottlerocket, a version and a commit.
func isOlder(release, than string) bool {
	version, date, _ := strings.Cut(release, "-")
	otherVersion, otherDate, _ := strings.Cut(than, "-")
	return kit.Version(version).Before(kit.Version(otherVersion)) || version == otherVersion && date < otherDate
}
