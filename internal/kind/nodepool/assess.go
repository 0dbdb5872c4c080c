package nodepool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// assessment reads once what the groups have in common.
type assessment struct {
	*kind.Assessment
	// instances are by group. They are nil where they could not be read.
	instances map[string][]ec2types.Instance
	// newest has the release that each parameter names, or nothing where that could not be read.
	newest map[string]string
}

// Assess implements kind.Assessor.
func (Kind) Assess(ctx context.Context, of *kind.Assessment) {
	a := assessment{Assessment: of, newest: map[string]string{}}
	names, err := eks.NodeGroupNames(ctx, a.AWS)
	if !a.Ran("", "the node groups", err) || len(names) == 0 {
		return
	}
	a.readInstances(ctx)
	slices.Sort(names)
	groups, errs := make([]*member, len(names)), make([]error, len(names))
	err = cloud.Each(names, func(i int, name string) error {
		groups[i], errs[i] = a.readGroup(ctx, name)
		return nil
	})
	for i, group := range groups {
		if a.Ran(names[i], "the node group "+names[i], cmp.Or(errs[i], err)) && group != nil {
			a.assessGroup(ctx, group)
		}
	}
}

func (a *assessment) design() *design { return &design{Builder: kit.Builder{Input: a.Input}} }

func (a *assessment) readInstances(ctx context.Context) {
	const groupTag = "eks:nodegroup-name"
	instances, err := ec2.ReadInstances(ctx, a.AWS, ec2.Filter("instance-state-name", "pending", "running"), ec2.Filter("tag:eks:cluster-name", a.AWS.Cluster), ec2.Filter("tag-key", groupTag))
	if !a.Ran("", "the metadata options of the running nodes", err) {
		return
	}
	a.instances = map[string][]ec2types.Instance{}
	for _, instance := range instances {
		group := ec2.TagsOf(instance.Tags)[groupTag]
		a.instances[group] = append(a.instances[group], instance)
	}
}

// readGroup returns nil for a group that is going or gone.
func (a *assessment) readGroup(ctx context.Context, name string) (*member, error) {
	live, err := eks.ReadNodeGroup(ctx, a.AWS, name)
	if live == nil || eks.IsGoing(live) {
		return nil, err
	}
	group := &member{Nodegroup: live, name: name}
	if used := live.LaunchTemplate; used != nil {
		group.template, err = ec2.ReadTemplateVersion(ctx, a.AWS, aws.ToString(used.Id), aws.ToString(used.Version))
	}
	return group, err
}

func (a *assessment) assessGroup(ctx context.Context, group *member) {
	offer := a.OfferFor(plan.OwnerOf(group.Tags), group.name)
	if offer.Adopt {
		// A pool takes over the group that it names in any case, and `adopt` would forbid the new group that a refresh may need.
		offer.Adopt = false
		offer.Set("node_group", group.name)
	}
	findings := slices.Concat(assessTemplate(group), a.assessMetadata(group, offer))
	if len(findings) > 0 || imageOf(group.AmiType).family == al2 {
		offer.Set("keep_launch_template", nil)
	}
	a.Advise(offer, append(findings, a.assessImage(ctx, group, offer)...)...)
}

func assessTemplate(group *member) []plan.Finding {
	switch {
	case group.LaunchTemplate == nil:
		return []plan.Finding{
			plan.Warning("no_launch_template", group.name, "The node group %s has no launch template, so its metadata options, disk encryption and instance tags cannot be set.", group.name).
				WithRemedy("Replace it with a group that has one."),
		}
	case group.template == nil:
		return []plan.Finding{
			plan.Warning("no_launch_template", group.name, "The launch template of the node group %s has been deleted, so EKS cannot update the group.", group.name).
				WithRemedy("Replace it with a group that has one. The plan says what the spec must give in place of the old template."),
		}
	}
	return nil
}

func (a *assessment) assessMetadata(group *member, offer kind.Offer) []plan.Finding {
	running := a.instances[group.name]
	next := nextInstance(group, running)
	if isOpenToPods(next) {
		offer.Set("imds_hop_limit", nil)
		return []plan.Finding{
			plan.Warning("imds_open", group.name, "Pods on the nodes of %s can take the node's credentials: %s.", group.name, whyOpen(next)).
				WithRemedy("Require IMDSv2 with a hop limit of 1. The plan names the workloads that need a role of their own first."),
		}
	}
	if i := slices.IndexFunc(running, isOpenToPods); i >= 0 {
		// No request would replace these nodes, since their template is right.
		id := aws.ToString(running[i].InstanceId)
		a.Advise(kind.Offer{}, plan.Warning("imds_open", id, "Pods on the node %s of %s can take its credentials, though the launch template forbids that: %s.", id, group.name, whyOpen(running[i])).
			WithRemedy("Replace the node, or run `aws ec2 modify-instance-metadata-options --instance-id %s --http-tokens required --http-put-response-hop-limit 1`.", id))
	}
	return nil
}

// nextInstance has the metadata options that the group would launch with. Where its template is silent, running nodes show
// what the defaults of the image and the account come to. Without any, only AL2023 is known to be closed.
func nextInstance(group *member, running []ec2types.Instance) ec2types.Instance {
	options := ec2types.InstanceMetadataOptionsResponse{HttpTokens: ec2types.HttpTokensStateOptional, HttpPutResponseHopLimit: aws.Int32(2)}
	switch {
	case len(running) > 0:
		options = *cmp.Or(running[max(0, slices.IndexFunc(running, isOpenToPods))].MetadataOptions, &options)
	case imageOf(group.AmiType).family == al2023:
		options.HttpTokens, options.HttpPutResponseHopLimit = ec2types.HttpTokensStateRequired, aws.Int32(1)
	}
	if group.template != nil && group.template.Content.MetadataOptions != nil {
		set := group.template.Content.MetadataOptions
		options.HttpEndpoint = cmp.Or(ec2types.InstanceMetadataEndpointState(set.HttpEndpoint), options.HttpEndpoint)
		options.HttpTokens = cmp.Or(ec2types.HttpTokensState(set.HttpTokens), options.HttpTokens)
		options.HttpPutResponseHopLimit = cmp.Or(set.HttpPutResponseHopLimit, options.HttpPutResponseHopLimit)
	}
	return ec2types.Instance{MetadataOptions: &options}
}

func whyOpen(instance ec2types.Instance) string {
	options := cmp.Or(instance.MetadataOptions, &ec2types.InstanceMetadataOptionsResponse{})
	var reasons []string
	if options.HttpTokens != ec2types.HttpTokensStateRequired {
		reasons = append(reasons, "IMDSv1 is allowed")
	}
	if hops := aws.ToInt32(options.HttpPutResponseHopLimit); hops > 1 {
		reasons = append(reasons, fmt.Sprintf("the hop limit is %d", hops))
	}
	return strings.Join(reasons, ", and ")
}

func (a *assessment) assessImage(ctx context.Context, group *member, offer kind.Offer) (findings []plan.Finding) {
	if group.AmiType == ekstypes.AMITypesCustom {
		a.Advise(kind.Offer{}, plan.Info("image_unchecked", group.name, "The node group %s has a custom image, so Fitout cannot tell its operating system or its age.", group.name))
		return nil
	}
	version, release := aws.ToString(group.Version), aws.ToString(group.ReleaseVersion)
	if kit.Version(version).Before(kit.Version(a.KubernetesVersion())) {
		offer.Set("kubernetes_version", a.KubernetesVersion())
		findings = append(findings,
			plan.Warning("nodes_behind_cluster", group.name, "The node group %s runs Kubernetes %s, and the cluster %s.", group.name, version, a.KubernetesVersion()).
				WithRemedy("Bring it to the cluster's version."))
	}
	if imageOf(group.AmiType).family == al2 {
		offer.Set("ami_type", nil)
		offer.Set("ami_family", al2023)
		findings = append(findings, amazonLinux2(group))
	} else if len(findings) == 0 {
		if newest := a.newestRelease(ctx, group); newest != "" && isOlder(release, newest) {
			findings = append(findings,
				plan.Warning("release_outdated", group.name, "The node group %s runs the release %s, and the newest is %s.", group.name, release, newest).WithRemedy("Update it to the newest."))
		}
	}
	if len(findings) > 0 {
		offer.Set("release_version", latest)
	}
	return findings
}

func amazonLinux2(group *member) plan.Finding {
	finding := plan.Warning("amazon_linux_2", group.name, "The node group %s runs Amazon Linux 2, of which EKS has no image past Kubernetes %s.", group.name, lastForAL2)
	if group.template != nil && group.template.Content.Script() != "" {
		return finding.WithRemedy("Move it to AL2023. Its user data was written for the old image, so give the request user_data for the new one.")
	}
	return finding.WithRemedy("Move it to AL2023.")
}

// newestRelease is empty where it is not known, which the advice then says.
func (a *assessment) newestRelease(ctx context.Context, group *member) string {
	const about = "whether there is a newer release"
	image := shape{GroupSettings: eks.SettingsOf(group.Nodegroup)}
	parameter := releaseParameter(image.AMIType, image.Version)
	if newest, read := a.newest[parameter]; read {
		return newest
	}
	newest, err := a.design().newestRelease(ctx, &image)
	if a.Ran(parameter, about, err) && newest == "" {
		a.Skip(parameter, about, fmt.Sprintf("EKS publishes no image of the type %s for Kubernetes %s here", image.AMIType, image.Version), "Choose another ami_family or ami_type.")
	}
	a.newest[parameter] = newest
	return newest
}
