package nodepool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	// latest is the release_version that asks for the newest AMI release.
	latest        = "latest"
	amiReleasePin = "release"
	// lastForAL2 is the last Kubernetes version for which EKS has an AMI of Amazon Linux 2.
	lastForAL2 kit.Version = "1.32"
	// releaseLag is how long after SSM names an AMI release EKS may still refuse it. AWS gives no figure, and no list of what EKS takes.
	releaseLag = 24 * time.Hour
)

// amiRelease is what SSM says of one AMI type and Kubernetes version.
type amiRelease struct {
	// newest is empty where EKS publishes none.
	newest string
	// justPublished says that the newest is younger than releaseLag.
	justPublished bool
	// previous is read only in place of one that has just been published, and not for a spec that asks for the latest.
	previous string
}

func (s shape) isPastAL2() bool {
	return s.family() == al2 && lastForAL2.Before(kit.Version(s.Version))
}

// currentAMIRelease is the base's AMI release, or is empty where the wanted AMI type or Kubernetes version is another.
func currentAMIRelease(p *pool, want shape) string {
	if p.base == nil || p.base.AmiType != want.AMIType || aws.ToString(p.base.Version) != want.Version {
		return ""
	}
	return aws.ToString(p.base.ReleaseVersion)
}

// requestedAMIRelease is the spec's AMI release, or else the current one, or else latest.
func requestedAMIRelease(r *request, p *pool, want shape) string {
	return cmp.Or(r.spec.AMIRelease, currentAMIRelease(p, want), latest)
}

func needsNewestAMIRelease(r *request, p *pool, want shape) bool {
	_, isPinned := r.Pins[amiReleasePin]
	return !want.hasCustomAMI() && requestedAMIRelease(r, p, want) == latest && !isPinned
}

// chooseAMIRelease sets the AMI release. One that is the latest is pinned, and never takes the group back to an older one.
func chooseAMIRelease(r *request, p *pool, want *shape, f *facts) {
	if want.hasCustomAMI() {
		return
	}
	want.AMIRelease = requestedAMIRelease(r, p, *want)
	if want.AMIRelease != latest {
		return
	}
	var newest string
	if needsNewestAMIRelease(r, p, *want) {
		var findings []plan.Finding
		newest, findings = newestAMIRelease(*want, f)
		r.Report(findings...)
		if newest == "" {
			return
		}
	}
	want.AMIRelease = r.Pin(amiReleasePin, newest)
	if current := currentAMIRelease(p, *want); current != "" && isOlder(want.AMIRelease, current) {
		want.AMIRelease = current
	}
}

// newestAMIRelease is the newest AMI release that the nodes should get. It is empty, with a blocker, where EKS publishes none.
func newestAMIRelease(want shape, f *facts) (string, []plan.Finding) {
	release, isRead := f.amiReleases[amiReleaseParameter(want.AMIType, want.Version)]
	switch {
	case want.isPastAL2():
		return "", one(plan.Blocker("image_unavailable", "ami_family",
			"EKS has no Amazon Linux 2 image past Kubernetes %s, and these nodes would have %s.", lastForAL2, want.Version).
			WithRemedy("Set ami_family to al2023 or bottlerocket."))
	case !isRead: // The check is skipped.
		return "", nil
	case release.newest == "":
		return "", one(plan.Blocker("image_unavailable", "ami_type",
			"EKS publishes no image of the type %s for Kubernetes %s here.", want.AMIType, want.Version).
			WithRemedy("Choose another ami_family or ami_type."))
	case release.previous != "":
		return release.previous, one(plan.Info("release_just_published", "release_version",
			"The newest image is under a day old, and EKS may not take it yet, so the nodes get the one before."))
	case release.justPublished:
		return release.newest, one(justPublished())
	}
	return release.newest, nil
}

func justPublished() plan.Finding {
	return plan.Warning("release_just_published", "release_version", "The newest image is under a day old, and EKS may not take it yet.").
		WithRemedy("If EKS refuses it, the run fails before any node changes. Retry it later.").TransientIf(true)
}

// amiReleaseParameter names the public SSM parameter that has the newest release of an AMI type.
func amiReleaseParameter(amiType ekstypes.AMITypes, version string) string {
	t := traitsOf(amiType)
	when := func(holds bool, text string) string { return lo.Ternary(holds, text, "") }
	switch t.family {
	case al2:
		variant := when(t.arm, "-arm64") + when(t.nvidia, "-gpu")
		return fmt.Sprintf("/aws/service/eks/optimized-ami/%s/amazon-linux-2%s/recommended/release_version", version, variant)
	case bottlerocket:
		variant := when(t.nvidia, "-nvidia") + when(t.fips, "-fips")
		return fmt.Sprintf("/aws/service/bottlerocket/aws-k8s-%s%s/%s/latest/image_version", version, variant, t.architecture())
	case windows:
		words := strings.Split(string(amiType), "_") // As in WINDOWS_CORE_2022_x86_64.
		edition := lo.Ternary(words[1] == "CORE", "Core", "Full")
		return fmt.Sprintf("/aws/service/ami-windows-latest/Windows_Server-%s-English-%s-EKS_Optimized-%s", words[2], edition, version)
	}
	variant := cmp.Or(when(t.nvidia, "nvidia"), when(t.neuron, "neuron"), "standard")
	return fmt.Sprintf("/aws/service/eks/optimized-ami/%s/amazon-linux-2023/%s/%s/recommended/release_version", version, t.architecture(), variant)
}

// amiReleaseInParameter is the AMI release in the value of such a parameter. For Windows that is a JSON object.
func amiReleaseInParameter(amiType ekstypes.AMITypes, name, value string) (string, error) {
	if traitsOf(amiType).family != windows {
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

// isOlder compares releases of one AMI. Each is a version and a date or, for Bottlerocket, a version and a commit.
func isOlder(release, than string) bool {
	version, date, _ := strings.Cut(release, "-")
	otherVersion, otherDate, _ := strings.Cut(than, "-")
	return kit.Version(version).Before(kit.Version(otherVersion)) || version == otherVersion && date < otherDate
}
