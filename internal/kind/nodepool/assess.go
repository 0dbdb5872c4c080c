package nodepool

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// assessor turns the facts about a cluster's node groups into advice.
type assessor struct {
	*kind.Assessment
	facts assessmentFacts
	// seenParameters are those whose failed read, if any, is in the advice already.
	seenParameters sets.Set[string]
}

func assess(assessment *kind.Assessment, f assessmentFacts) {
	if !assessment.CheckRan("", "the node groups", f.listErr) {
		return
	}
	a := assessor{Assessment: assessment, facts: f, seenParameters: sets.New[string]()}
	a.CheckRan("", "the metadata options of the running nodes", f.instances.err)
	for _, name := range f.groupNames {
		if group := f.groups[name]; a.CheckRan(name, "the node group "+name, group.err) && group.value != nil {
			a.assessGroup(group.value)
		}
	}
}

func (a assessor) assessGroup(group *nodeGroup) {
	offer := a.OfferFor(plan.OwnerOf(group.Tags), group.name)
	if offer.Adopt {
		// A pool takes over the group that it names in any case, and `adopt` would forbid the new group that a refresh may need.
		offer.Adopt = false
		offer.Set("node_group", group.name)
	}
	findings := slices.Concat(assessTemplate(group), a.assessMetadata(group, offer))
	if len(findings) > 0 || traitsOf(group.AmiType).family == al2 {
		offer.Set("keep_launch_template", nil)
	}
	findings = append(findings, a.assessAMI(group, offer)...)
	a.Advise(offer, findings...)
}

func assessTemplate(group *nodeGroup) []plan.Finding {
	switch {
	case group.LaunchTemplate == nil:
		return one(plan.Warning("no_launch_template", group.name,
			"The node group %s has no launch template, so its metadata options, disk encryption and instance tags cannot be set.", group.name).
			WithRemedy("Replace it with a group that has one."))
	case group.template == nil:
		return one(plan.Warning("no_launch_template", group.name,
			"The launch template of the node group %s has been deleted, so EKS cannot update the group.", group.name).
			WithRemedy("Replace it with a group that has one. The plan says what the spec must give in place of the old template."))
	}
	return nil
}

func (a assessor) assessMetadata(group *nodeGroup, offer kind.Offer) []plan.Finding {
	running := a.facts.instances.value[group.name]
	if next := nextInstance(group, running); isMetadataOpen(next) {
		offer.Set("imds_hop_limit", nil)
		return one(plan.Warning("imds_open", group.name, "Pods on the nodes of %s can take the node's credentials: %s.", group.name, whyMetadataIsOpen(next)).
			WithRemedy("Require IMDSv2 with a hop limit of 1. The plan names the workloads that need a role of their own first."))
	}
	if open, found := lo.Find(running, isMetadataOpen); found {
		// No request would replace these nodes, since their template is right.
		const command = "aws ec2 modify-instance-metadata-options --instance-id %s --http-tokens required --http-put-response-hop-limit 1"
		id := aws.ToString(open.InstanceId)
		a.Advise(kind.Offer{}, plan.Warning("imds_open", id,
			"Pods on the node %s of %s can take its credentials, though the launch template forbids that: %s.", id, group.name, whyMetadataIsOpen(open)).
			WithRemedy("Replace the node, or run `"+command+"`.", id))
	}
	return nil
}

func (a assessor) assessAMI(group *nodeGroup, offer kind.Offer) (findings []plan.Finding) {
	if group.AmiType == ekstypes.AMITypesCustom {
		a.Advise(kind.Offer{}, plan.Info("image_unchecked", group.name,
			"The node group %s has a custom image, so Fitout cannot tell its operating system or its age.", group.name))
		return nil
	}
	if isBehindCluster(a.Input, group) {
		offer.Set("kubernetes_version", a.KubernetesVersion())
		findings = append(findings, behindCluster(group, a.KubernetesVersion()).WithRemedy("Bring it to the cluster's version."))
	}
	if traitsOf(group.AmiType).family == al2 {
		offer.Set("ami_type", nil)
		offer.Set("ami_family", al2023)
		findings = append(findings, amazonLinux2(group))
	}
	if isJudgedByAMIRelease(a.Input, group) {
		if running, newest := aws.ToString(group.ReleaseVersion), a.newestAMIRelease(group); newest != "" && isOlder(running, newest) {
			findings = append(findings, plan.Warning("release_outdated", group.name,
				"The node group %s runs the release %s, and the newest is %s.", group.name, running, newest).WithRemedy("Update it to the newest."))
		}
	}
	if len(findings) > 0 {
		offer.Set("release_version", latest)
	}
	return findings
}

func isBehindCluster(in kind.Input, group *nodeGroup) bool {
	return kit.Version(aws.ToString(group.Version)).Before(kit.Version(in.KubernetesVersion()))
}

// isJudgedByAMIRelease is false for a custom AMI, and for a group that needs another AMI anyway.
func isJudgedByAMIRelease(in kind.Input, group *nodeGroup) bool {
	family := traitsOf(group.AmiType).family
	return family != custom && family != al2 && !isBehindCluster(in, group)
}

func amazonLinux2(group *nodeGroup) plan.Finding {
	finding := plan.Warning("amazon_linux_2", group.name,
		"The node group %s runs Amazon Linux 2, of which EKS has no image past Kubernetes %s.", group.name, lastForAL2)
	if group.template != nil && group.template.Content.Script() != "" {
		return finding.WithRemedy("Move it to AL2023. Its user data was written for the old image, so give the request user_data for the new one.")
	}
	return finding.WithRemedy("Move it to AL2023.")
}

// newestAMIRelease is that of a group's AMI. It is empty where it is not known, which the advice then says once.
func (a assessor) newestAMIRelease(group *nodeGroup) string {
	const about = "whether there is a newer release"
	version := aws.ToString(group.Version)
	parameter := amiReleaseParameter(group.AmiType, version)
	release, isFirst := a.facts.amiReleases[parameter], !a.seenParameters.Has(parameter)
	a.seenParameters.Insert(parameter)
	if isFirst && a.CheckRan(parameter, about, release.err) && release.value.newest == "" {
		why := fmt.Sprintf("EKS publishes no image of the type %s for Kubernetes %s here", group.AmiType, version)
		a.Skip(parameter, about, why, "Choose another ami_family or ami_type.")
	}
	if release.err != nil {
		return ""
	}
	return cmp.Or(release.value.previous, release.value.newest)
}
