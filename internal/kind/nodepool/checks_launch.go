package nodepool

import (
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

func checkAMI(c *change, f *facts) []plan.Finding {
	if id := c.want.template.ImageId; id != nil {
		if ami, isRead := f.customAMIs[*id]; !isRead || ami != nil && ami.State == ec2types.ImageStateAvailable {
			return nil
		}
		return one(plan.Blocker("image_unavailable", "image_id", "The image %s is not available to this account in %s.", *id, c.AWS.Region).
			WithRemedy("Give another in image_id."))
	}
	if rollsToUnsupportedVersion(c) && !rollsBack(c) {
		return one(plan.Blocker("version_unsupported", "kubernetes_version",
			"EKS updates a group only to its own Kubernetes %s, or to the cluster's %s.", aws.ToString(c.pool.base.Version), c.KubernetesVersion()).
			WithRemedy("Give one of those."))
	}
	if rollsBack(c) {
		return checkRollBack(c, f)
	}
	if !comparesWithNewestAMIRelease(c) {
		return nil
	}
	newest, findings := newestAMIRelease(c.want.shape, f)
	if newest == "" {
		return findings
	}
	// A release that the spec names is never passed over.
	if published := f.amiReleases[amiReleaseParameter(c.want.AMIType, c.want.Version)]; c.spec.AMIRelease == c.want.AMIRelease {
		newest, findings = published.newest, nil
		if published.justPublished && newest == c.want.AMIRelease {
			findings = one(justPublished())
		}
	}
	return append(findings, checkAMIRelease(c.spec, c.want.shape, newest)...)
}

func rollsToUnsupportedVersion(c *change) bool {
	return c.class == rolling && c.want.Version != c.KubernetesVersion() && c.want.Version != aws.ToString(c.pool.base.Version)
}

// rollsBack tells that the group goes from the cluster's version to the one before, which EKS allows for a while after an upgrade.
func rollsBack(c *change) bool {
	cluster := c.KubernetesVersion()
	return rollsToUnsupportedVersion(c) && aws.ToString(c.pool.base.Version) == cluster && kit.MinorsBetween(c.want.Version, cluster) == 1
}

func checkRollBack(c *change, f *facts) (findings []plan.Finding) {
	from, to := c.KubernetesVersion(), c.want.Version
	if f.wayBack == nil || len(f.wayBack.Refusals) > 0 {
		why := append([]string{"EKS takes a group back to Kubernetes " + to + " only while it would take the cluster back."}, lo.FromPtr(f.wayBack).Refusals...)
		return one(plan.Blocker("version_unsupported", "kubernetes_version", "%s", strings.Join(why, " ")).WithRemedy("Stay on %s.", from))
	}
	if c.upgrade == nil {
		findings = one(plan.Warning("version_lowered", "kubernetes_version", "The nodes go back from Kubernetes %s to %s.", from, to).
			WithRemedy("If the spec is only out of date, give it %s.", from))
	}
	// The release that the group had is known to work, however new it is.
	if newest := f.amiReleases[amiReleaseParameter(c.want.AMIType, to)].newest; newest != "" {
		findings = append(findings, checkAMIRelease(c.spec, c.want.shape, newest)...)
	}
	return findings
}

// comparesWithNewestAMIRelease is false for a custom AMI, and for a release that Fitout chose and that has been approved.
func comparesWithNewestAMIRelease(c *change) bool {
	isApprovedChoice := c.spec.AMIRelease == "" && c.Pins[amiReleasePin] != ""
	return c.want.template.ImageId == nil && !rollsToUnsupportedVersion(c) && !isApprovedChoice
}

func checkAMIRelease(s spec, want shape, newest string) []plan.Finding {
	// A release starts with the version of Kubernetes, except for Bottlerocket's, which has that of the operating system.
	releaseVersion, _, _ := strings.Cut(want.AMIRelease, "-")
	isForOtherVersion := want.family() != bottlerocket && kit.Version(releaseVersion).Minor() != kit.Version(want.Version)
	switch {
	case s.AMIRelease == want.AMIRelease && (isForOtherVersion || isOlder(newest, want.AMIRelease)):
		return one(plan.Blocker("image_unavailable", "release_version",
			"%s is no release of %s for Kubernetes %s, whose newest is %s.", want.AMIRelease, want.AMIType, want.Version, newest).
			WithRemedy("Give that, an earlier one, or latest."))
	case want.family() == al2:
		return one(plan.Warning("image_unsupported", "ami_family", "Amazon Linux 2 gets no more security updates.").
			WithRemedy("Set ami_family to al2023 or bottlerocket."))
	}
	return nil
}

func checkInstanceTypes(c *change, f *facts) (findings []plan.Finding) {
	if f.instanceTypes == nil {
		return nil
	}
	architecture := traitsOf(c.want.AMIType).architecture()
	if c.want.template.ImageId != nil { // It is empty for a custom AMI that cannot be read.
		architecture = string(lo.FromPtr(f.customAMIOf(c.want.shape)).Architecture)
	}
	for _, name := range c.want.InstanceTypes {
		switch info, known := f.instanceTypes[name]; {
		case !known:
			findings = append(findings, plan.Blocker("instance_type_unavailable", name, "%s has no instance type %s.", c.AWS.Region, name).
				WithRemedy("Correct instance_types."))
		case architecture != "" && !supportsArchitecture(info, architecture):
			findings = append(findings, plan.Blocker("architecture_mismatch", name, "The image is for %s, which %s does not run.", architecture, name).
				WithRemedy("Choose types of that architecture. To change it, make sure that every container image has the other, and name it in ami_type."))
		}
	}
	return findings
}

// checkUserData finds user data that EKS accepts, and with which the group fails a quarter of an hour later.
func checkUserData(c *change, _ *facts) []plan.Finding {
	script, os, base := c.want.template.Script(), c.want.family(), c.pool.base
	invalid := func(why, remedy string) []plan.Finding {
		return one(plan.Blocker("user_data_invalid", "user_data", "The nodes would not join: %s.", why).WithRemedy("%s", remedy))
	}
	switch {
	case os == custom && script == "" && (base == nil || base.AmiType != ekstypes.AMITypesCustom):
		return invalid("EKS adds no bootstrap data to a custom image, and there is no user data",
			"Give user_data that joins the cluster, such as a NodeConfig on al2023.")
	case script == "" || os == custom || os == windows:
	case os == bottlerocket:
		if _, err := toml.Decode(script, new(struct{})); err != nil {
			return invalid("Bottlerocket's user data is TOML, and this is not", "Give its settings as TOML, such as a [settings.kubernetes] table.")
		}
	case !isMultipart(script):
		return invalid("EKS merges its own user data with a MIME multipart document, and this is none",
			"Start it with the header `Content-Type: multipart/mixed; boundary=\"//\"`, and put each script or NodeConfig into a part.")
	case os == al2023 && strings.Contains(script, "/etc/eks/bootstrap.sh"):
		return invalid("al2023 has no bootstrap.sh", "Put kubelet settings into a part of the type application/node.eks.aws.")
	}
	return nil
}

func isMultipart(script string) bool {
	message, err := mail.ReadMessage(strings.NewReader(strings.TrimSpace(script)))
	if err != nil {
		return false
	}
	mediaType, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	return strings.HasPrefix(mediaType, "multipart/") && strings.Contains(script, "\n--"+parameters["boundary"])
}

var groupLabelInScript = regexp.MustCompile(regexp.QuoteMeta(workload.GroupLabel) + `["']?\s*[=:]\s*["']?([\w-]+)`)

// checkGroupLabel finds user data that would have the new nodes pass for another group's. A drain tells them apart by that label.
func checkGroupLabel(c *change, _ *facts) []plan.Finding {
	named := groupLabelInScript.FindStringSubmatch(c.want.template.Script())
	if named == nil || named[1] == c.target {
		return nil
	}
	return one(c.Waivable(plan.Blocker("user_data_names_group", named[1],
		"The user data labels its nodes %s=%s, and the new group has another name.", workload.GroupLabel, named[1]).
		WithRemedy("Give user_data without that label.")))
}

// checkNetwork always has its facts, since the package launch reports what it may not read by itself.
func checkNetwork(c *change, f *facts) []plan.Finding {
	settings := launchSettings(c.Input, c.want.shape)
	settings.Count = c.extraNodes(f.network)
	return slices.Concat(f.network.Check(settings), f.network.CheckDefaults(c.want.subnets, c.want.securityGroups))
}

// checkOfferings finds the zones that offer none of the instance types.
func checkOfferings(c *change, f *facts) (findings []plan.Finding) {
	if len(f.offeredZones) == 0 { // The types are unknown, which another check says.
		return nil
	}
	for _, zone := range lo.Without(f.network.Zones(c.want.Subnets), f.offeredZones...) {
		findings = append(findings, plan.Blocker("instance_type_unavailable", zone,
			"The zone %s offers none of %s.", zone, strings.Join(c.want.InstanceTypes, ", ")).
			WithRemedy("Add another type to instance_types, or leave that zone out of subnet_ids."))
	}
	return findings
}

const defaultGroupQuota = 30

func checkQuota(c *change, f *facts) []plan.Finding {
	if f.groupCount != defaultGroupQuota { // More than that shows that the quota has been raised.
		return nil
	}
	return one(plan.Warning("quota_reached", c.AWS.Cluster,
		"The cluster has %d node groups, which is EKS's default quota, and this needs one more.", defaultGroupQuota).
		WithRemedy("Delete one, or make sure that the quota has been raised."))
}
