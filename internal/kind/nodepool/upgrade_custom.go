package nodepool

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// outlineCustomAMI goes by the kubelets. What EKS says of such a group's version is not what its image runs.
func (o *upgradeOutline) outlineCustomAMI(p *poolUpgrade) {
	now := imageStep{stage: plan.StageNodeGroups, image: p.base.image()}
	wanted, isApproved := o.givenImage(p), p.approved != nil && p.approved.ImageID != nil
	if isApproved {
		wanted = *p.approved.ImageID
	} else if o.Rollback && wanted == now.image { // An abort has the images of the way up.
		wanted = ""
	}
	// Without nodes there is only the image's name to go by.
	isBehind, named := len(p.strays) > 0, o.versionInName(now.image)
	if len(p.nodes) == 0 {
		isBehind = o.leaves(named) || named == "" && wanted != "" && (!o.Rollback || len(o.Approved) == 0)
	}
	o.checkCustomSkew(p)

	switch {
	case wanted != "" && wanted != now.image && (isBehind || p.isOwn() && (isApproved || !o.Rollback)):
		if isApproved || o.checkGivenImage(p, wanted) {
			p.steps = append(p.steps, imageStep{stage: plan.StageNodeGroups, image: wanted})
			p.back = lo.Ternary(o.Rollback || o.From == o.To, nil, []imageStep{now})
		}
	case isBehind && wanted == "":
		o.reportNoImage(p)
	case isBehind && !isApproved && len(p.strays) == len(p.nodes) && p.base.Status != ekstypes.NodegroupStatusUpdating:
		o.block(kind.Offer{}, plan.Blocker("image_unavailable", p.base.name,
			"The node group %s has the image %s already, and that does not run Kubernetes %s.", p.base.name, wanted, o.To).
			WithRemedy("Give it one that does."))
	case len(p.nodes) == 0 && named == "" && wanted == "" && !o.Underway:
		o.reportNoImage(p)
	default:
		o.outlineRest(p, now, !o.Rollback && cmp.Or(aws.ToString(p.spec.ImageID), now.image) != now.image)
	}
}

// givenImage is the upgrade's for the pool, under any of its names.
func (o *upgradeOutline) givenImage(p *poolUpgrade) string {
	images := o.Options.Images
	return cmp.Or(images[p.base.name], images[p.spec.NodeGroup], images[p.offer.Name])
}

// reportNoImage blocks the upgrade. With a waiver it waits for the group's owner to see to the image.
func (o *upgradeOutline) reportNoImage(p *poolUpgrade) {
	name := p.base.name
	finding := plan.Blocker("custom_image", name,
		"The node group %s has the custom image %s, for which EKS takes no version, and no image is given for Kubernetes %s.", name, p.base.image(), o.To).
		WithRemedy("Add to images: {%s: AMI}.", name)
	isUnknown := len(p.nodes) == 0 && o.versionInName(p.base.image()) == ""
	if isUnknown && (o.Rollback || o.From == o.To) { // It may well have the right one.
		o.Skip(name, "the Kubernetes version of the node group "+name, "it has a custom image, and no node shows what that runs", finding.Remedy)
		return
	}
	switch finding = finding.Waivable(o.Options.Waivers); {
	case finding.Severity == plan.SeverityBlocker:
		o.block(kind.Offer{}, finding)
	case isUnknown:
		o.Advise(kind.Offer{}, finding)
	default:
		o.Await(plan.StageNodeGroups, kind.Offer{}, finding)
	}
}

// checkCustomSkew finds kubelets that lag. No image is known that would catch them up, so they skip a version if they may.
func (o *upgradeOutline) checkCustomSkew(p *poolUpgrade) {
	if o.Rollback || o.KubernetesVersion() == o.To || len(p.strays) == 0 {
		return
	}
	name := p.base.name
	oldest := kubeletOf(slices.MinFunc(p.strays, func(a, b *corev1.Node) int { return kit.MinorsBetween(kubeletOf(b), kubeletOf(a)) }))
	finding := plan.Warning("nodes_behind_cluster", name, "The node group %s runs Kubernetes %s, and the cluster %s.", name, oldest, o.From)
	switch behind := kit.MinorsBetween(oldest, o.To); {
	case behind > kit.MaxSkew(o.To):
		finding.Severity, finding.Message = plan.SeverityBlocker, finding.Message+" A control plane of "+o.To+" would be too far ahead of it."
		o.Advise(kind.Offer{}, finding.WithRemedy("Give it an image for %s first.", o.From))
	case behind > 1:
		o.Advise(kind.Offer{}, finding.WithRemedy("It goes straight to %s. To take one minor at a time, give it an image for %s first.", o.To, o.From))
	}
}

// checkGivenImage holds the image's name against the hop. Its state and its architecture are among the checks of a refresh.
func (o *upgradeOutline) checkGivenImage(p *poolUpgrade, id string) (isUsable bool) {
	name := p.base.name
	switch image, named := o.facts.images[id], o.versionInName(id); {
	case named != "" && named != o.To:
		finding := plan.Blocker("image_unavailable", name,
			"The image %s for the node group %s is, by its name, for Kubernetes %s, and not %s.", id, name, named, o.To).
			WithRemedy("Give one for %s in images.", o.To).Waivable(o.Options.Waivers)
		if finding.Severity == plan.SeverityBlocker {
			o.block(kind.Offer{}, finding)
			return false
		}
		o.Advise(kind.Offer{}, finding)
	case named == "" && image.value != nil && !o.Underway:
		o.Advise(kind.Offer{}, plan.Warning("image_unchecked", name, "Fitout cannot tell which Kubernetes the image %s for the node group %s runs.", id, name).
			WithRemedy("Make sure that it is %s. The stage ends only once the kubelets are.", o.To))
	}
	return true
}

// versionInImageName matches the names of EKS's, Bottlerocket's and Ubuntu's images, and of those that are built like them.
var versionInImageName = regexp.MustCompile(`(?i)(?:eks|k8s|kubernetes|node|standard|nvidia|neuron|optimized)[-_]v?(1\.[2-9]\d)(?:\D|$)`)

// versionInName is empty where the image's name tells none, or cannot be read.
func (o *upgradeOutline) versionInName(id string) string {
	return lo.NthOr(versionInImageName.FindStringSubmatch(aws.ToString(lo.FromPtr(o.facts.images[id].value).Name)), 1, "")
}

// hopLimitToKeep is the imds_hop_limit with which the pods of a group whose template is copied keep what they have. It is nil for the default.
func (o *upgradeOutline) hopLimitToKeep(g *nodeGroup) any {
	next := nextInstance(g, o.facts.instances.value[g.name])
	if !isMetadataOpen(next) {
		return nil
	}
	return max(2, aws.ToInt32(next.MetadataOptions.HttpPutResponseHopLimit))
}
