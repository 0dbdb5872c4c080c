package nodepool

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// network reads the facts on first use.
func (d *design) network(ctx context.Context) (_ *launch.Facts, err error) {
	if d.facts.network == nil {
		query := launch.Query{Groups: slices.Concat(d.spec.SecurityGroups, securityGroupsOf(d.want.template))}
		if d.isUnproven() {
			query.LeaveOut = []string{d.base.name}
		}
		d.facts.network, err = launch.Read(ctx, &d.Builder, query)
	}
	return d.facts.network, err
}

// judgedPin marks each request since Fitout began to judge a pool's network.
const judgedPin = "network judged"

// isUnproven tells whether Fitout made the base as a first group, and no request that judged its network has succeeded since.
func (d *design) isUnproven() bool {
	return d.base != nil && d.base.name == d.spec.NodeGroup && d.HoldsAs(eks.NodeGroup{Name: d.base.name}.Key(), plan.Created) && d.LastPins[judgedPin] == ""
}

func (d *design) launchSettings() launch.Settings {
	template := d.want.template
	settings := launch.Settings{
		Subnets: d.want.Subnets, Groups: sets.List(sets.New(securityGroupsOf(template)...)), Managed: true,
		MayUseProxy: template.ImageId != nil || strings.Contains(strings.ToLower(template.Script()), "proxy"),
	}
	if len(settings.Groups) == 0 {
		settings.Groups = []string{d.clusterSecurityGroup()}
	}
	if len(template.NetworkInterfaces) > 0 {
		settings.PublicAddress = template.NetworkInterfaces[0].AssociatePublicIpAddress
	}
	return settings
}

// chooseNetwork settles the subnets and security groups that the spec leaves open. A group that works keeps its own.
func (d *design) chooseNetwork(ctx context.Context, old shape) (err error) {
	d.subnets, d.groups = launch.Approved(d.Input, launch.Subnets), launch.Approved(d.Input, launch.SecurityGroups)
	d.SetPin(judgedPin, "true")
	if err := d.reconsiderSubnets(ctx); err != nil {
		return err
	}
	switch {
	case d.spec.KeepTemplate, len(d.groups.IDs) > 0:
	case d.startsAfresh():
		err = d.chooseFirstNetwork(ctx)
	case len(d.spec.SecurityGroups) > 0:
		err = d.chooseGivenGroups(ctx, securityGroupsOf(old.template))
	case d.isUnproven():
		err = d.reconsiderGroups(ctx)
	}
	if len(d.subnets.IDs) > 0 {
		d.want.Subnets = launch.Settle(&d.Builder, launch.Subnets, d.subnets).IDs
	}
	// A template that lists no group has the cluster's.
	if ids := launch.Settle(&d.Builder, launch.SecurityGroups, d.groups).IDs; len(ids) > 0 && (d.groups.Source == launch.FromSpec || !slices.Equal(ids, d.launchSettings().Groups)) {
		setSecurityGroups(&d.want.template, ids)
	}
	return err
}

func (d *design) chooseFirstNetwork(ctx context.Context) error {
	facts, err := d.network(ctx)
	if err != nil {
		return err
	}
	settings := d.launchSettings()
	d.subnets = facts.ChooseSubnets(settings, d.spec.Subnets, launch.Choice{})
	settings.Subnets = d.subnets.IDs
	d.groups = facts.ChooseGroups(settings, nil, launch.Choice{})
	if len(d.spec.SecurityGroups) > 0 {
		return d.chooseGivenGroups(ctx, d.groups.IDs)
	}
	return nil
}

// chooseGivenGroups adds the cluster's group, which a template that lists any loses, if the nodes would have had it.
// It is left out where that would give new nodes a second group with the cluster's tag.
func (d *design) chooseGivenGroups(ctx context.Context, had []string) error {
	given, own := sets.List(sets.New(d.spec.SecurityGroups...)), d.clusterSecurityGroup()
	d.groups = launch.Choice{Source: launch.FromSpec, IDs: given}
	if len(had) > 0 && !slices.Contains(had, own) {
		return nil
	}
	both := sets.List(sets.New(append(slices.Clone(given), own)...))
	if hasBoth := slices.Equal(both, sets.List(sets.New(had...))); !hasBoth || d.isUnproven() {
		facts, err := d.network(ctx)
		if err != nil {
			return err
		}
		if len(facts.ClusterTagged(given)) > 0 {
			if hasBoth && len(both) > len(given) {
				d.Report(launch.Changed(launch.SecurityGroups, facts.Check(launch.Settings{Subnets: d.want.Subnets, Groups: both, Managed: true})))
			}
			return nil
		}
	}
	d.groups.IDs = both
	return nil
}

// reconsiderSubnets replaces subnets that Fitout chose, if they fail a check and no node has joined from them to show otherwise.
func (d *design) reconsiderSubnets(ctx context.Context) error {
	if d.Run.InProgress() || d.spec.KeepTemplate || len(d.spec.Subnets) > 0 || !d.isUnproven() || d.startsAfresh() || d.base.size() > 0 {
		return nil
	}
	facts, err := d.network(ctx)
	if err != nil {
		return err
	}
	settings := d.launchSettings()
	kept := launch.Choice{Source: launch.FromCluster, IDs: sets.List(sets.New(settings.Subnets...))}
	if chosen := facts.ChooseSubnets(settings, nil, kept); !slices.Equal(chosen.IDs, kept.IDs) {
		d.Report(launch.Changed(launch.Subnets, facts.Check(settings)))
		d.subnets, d.want.Subnets = chosen, chosen.IDs
	}
	return nil
}

// reconsiderGroups replaces security groups that Fitout chose, if they fail a check.
func (d *design) reconsiderGroups(ctx context.Context) error {
	facts, err := d.network(ctx)
	if err != nil {
		return err
	}
	settings := d.launchSettings()
	kept := launch.Choice{Source: launch.FromCluster, IDs: settings.Groups}
	if !slices.Equal(kept.IDs, []string{d.clusterSecurityGroup()}) {
		kept.Source = launch.FromNodes
	}
	if d.groups = facts.ChooseGroups(settings, nil, kept); !slices.Equal(d.groups.IDs, kept.IDs) {
		d.Report(launch.Changed(launch.SecurityGroups, facts.Check(settings)))
	}
	return nil
}

func (d *design) checkNetwork(ctx context.Context) ([]plan.Finding, error) {
	facts, err := d.network(ctx)
	if err != nil {
		return nil, err
	}
	settings := d.launchSettings()
	settings.Count = d.extraNodes()
	return slices.Concat(facts.Check(settings), facts.CheckDefaults(d.subnets, d.groups)), nil
}

// zones are those of the wanted subnets that exist.
func (d *design) zones(ctx context.Context) ([]string, error) {
	facts, err := d.network(ctx)
	if err != nil {
		return nil, err
	}
	return facts.Zones(d.want.Subnets), nil
}

func (d *design) checkOfferings(ctx context.Context) ([]plan.Finding, error) {
	zones, err := d.zones(ctx)
	if err != nil {
		return nil, err
	}
	input := &ec2sdk.DescribeInstanceTypeOfferingsInput{
		LocationType: ec2types.LocationTypeAvailabilityZone, Filters: []ec2types.Filter{ec2.Filter("instance-type", d.want.InstanceTypes...)},
	}
	offerings, err := cloud.All(ctx, ec2sdk.NewDescribeInstanceTypeOfferingsPaginator(d.AWS.EC2, input),
		func(page *ec2sdk.DescribeInstanceTypeOfferingsOutput) []ec2types.InstanceTypeOffering {
			return page.InstanceTypeOfferings
		})
	if len(offerings) == 0 { // The types are unknown, which another check says.
		return nil, err
	}
	var findings []plan.Finding
	for _, zone := range zones {
		if !slices.ContainsFunc(offerings, func(offering ec2types.InstanceTypeOffering) bool { return aws.ToString(offering.Location) == zone }) {
			findings = append(findings, plan.Blocker("instance_type_unavailable", zone, "The zone %s offers none of %s.", zone, strings.Join(d.want.InstanceTypes, ", ")).
				WithRemedy("Add another type to instance_types, or leave that zone out of subnet_ids."))
		}
	}
	return findings, nil
}
