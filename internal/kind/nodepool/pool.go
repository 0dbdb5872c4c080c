package nodepool

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingsdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// member is one of the pool's groups.
type member struct {
	*ekstypes.Nodegroup
	name string
	// template is nil where it has none, or that is gone. scaling is nil until EKS has made it.
	template *ec2.TemplateVersion
	scaling  *scalingtypes.AutoScalingGroup
}

func (m *member) size() int32     { return aws.ToInt32(m.ScalingConfig.DesiredSize) }
func (m *member) isUnowned() bool { return plan.OwnerOf(m.Tags) == plan.Owner{} }

// balancers are the target groups and load balancers that its Auto Scaling group is attached to.
func (m *member) balancers() []string {
	if m.scaling == nil {
		return nil
	}
	return slices.Concat(m.scaling.TargetGroupARNs, m.scaling.LoadBalancerNames)
}

func namesOf(members []*member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return names
}

func (d *design) member(name string) *member {
	if i := slices.IndexFunc(d.members, func(m *member) bool { return m.name == name }); i >= 0 {
		return d.members[i]
	}
	return nil
}

func (d *design) recordedGroups() []string {
	var names []string
	for _, record := range d.Records {
		if record.Key.Type() == eks.NodeGroupType {
			names = append(names, record.Key.Name())
		}
	}
	return names
}

// readPool finds the groups on record, and the one that the spec names.
func (d *design) readPool(ctx context.Context) error {
	names := d.recordedGroups()
	if d.Spec != nil && !slices.Contains(names, d.spec.NodeGroup) {
		names = append(names, d.spec.NodeGroup)
	}
	d.members = make([]*member, len(names))
	if err := cloud.Each(names, func(i int, name string) (err error) {
		d.members[i], err = d.readMember(ctx, name)
		return err
	}); err != nil {
		return err
	}
	d.members = slices.DeleteFunc(d.members, func(m *member) bool { return m == nil })
	slices.SortStableFunc(d.members, func(a, b *member) int { return a.CreatedAt.Compare(*b.CreatedAt) })
	d.leaveOutStrangers()
	if i := slices.IndexFunc(d.members, func(m *member) bool { return !eks.IsGoing(m.Nodegroup) }); i >= 0 {
		d.base = d.members[i]
	}
	if d.Spec == nil || d.Blocked() {
		return nil
	}
	if err := d.recall(ctx); err != nil {
		return err
	}
	return d.checkPool(ctx)
}

func (d *design) readMember(ctx context.Context, name string) (*member, error) {
	live, err := eks.ReadNodeGroup(ctx, d.AWS, name)
	if live == nil {
		return nil, err
	}
	m := &member{Nodegroup: live, name: name}
	return m, cloud.Together(
		func() (err error) {
			if used := live.LaunchTemplate; used != nil {
				m.template, err = ec2.ReadTemplateVersion(ctx, d.AWS, aws.ToString(used.Id), aws.ToString(used.Version))
			}
			return err
		},
		func() (err error) {
			m.scaling, err = autoscaling.ReadGroup(ctx, d.AWS, eks.AutoScalingGroupOf(live))
			return err
		})
}

// leaveOutStrangers drops a group that only has the name of one of the pool's.
func (d *design) leaveOutStrangers() {
	var kept []*member
	for _, m := range d.members {
		key := eks.NodeGroup{Name: m.name}.Key()
		switch owner := plan.OwnerOf(m.Tags); {
		case owner == d.Owner, !m.isUnowned() && d.Adopts(key, owner):
			kept = append(kept, m)
		case d.Guest && d.Spec != nil && len(kept) == 0 && !d.Recorded(key):
			d.Report(plan.Blocker("name_taken", m.name, "The cluster has a node group %s, and a team with a grant cannot take one over.", m.name).
				WithRemedy("Name a new group, or ask the cluster's team to make the request."))
		case m.isUnowned() && d.HeldByOthers[key] != "":
			d.Report(plan.Blocker("name_taken", m.name, "The node group %s is on record as belonging to %s.", m.name, d.HeldByOthers[key]).
				WithRemedy("Give the request the name of that enablement, or release it first."))
		case m.isUnowned() && len(kept) > 0 && !slices.Contains(d.recordedGroups(), m.name):
			d.Report(plan.Warning("name_reused", m.name, "Someone has made a new node group %s since the pool moved to %s. Fitout leaves it alone.", m.name, kept[0].name).
				WithRemedy("If Terraform or eksctl made it again, have that let go of it, and delete it."))
		case m.isUnowned() && d.Spec != nil:
			kept = append(kept, m)
		case m.name == d.spec.NodeGroup && d.Spec != nil && len(kept) == 0:
			remedy := "Have its owner release or remove it, or name another group."
			if owner.IsAdoptableBy(d.Owner) && !d.Adopt {
				remedy = "If it is this pool's, set `adopt: true` on the request, which puts its tags back."
			} else if pool, isPool := strings.CutPrefix(owner.Enablement, "node-pool/"); isPool && owner.Within(d.Owner) {
				remedy = "To change that pool, give the request the name " + pool + "."
			}
			d.Report(plan.Blocker("name_taken", m.name, "The node group %s %s.", m.name, owner.Describe(d.Owner, d.Guest)).WithRemedy("%s", remedy))
		}
	}
	d.members = kept
}

func (d *design) checkPool(ctx context.Context) error {
	name := d.spec.NodeGroup
	switch {
	case len(d.recordedGroups()) > 0 && d.last.NodeGroup != "" && name != d.last.NodeGroup && !slices.Contains(d.recordedGroups(), name):
		d.Report(plan.Blocker("immutable_field", "node_group", "The enablement %s is the pool %s, and cannot become %s.", d.Name, d.last.NodeGroup, name).
			WithRemedy("Leave the request's name out, or give another."))
	case d.base == nil && len(d.members) > 0 && !d.Run.InProgress():
		d.Report(plan.Blocker("not_ready", d.members[0].name, "The node group %s is %s.", d.members[0].name, d.members[0].Status).WithRemedy("Replan once it is gone."))
	case d.base == nil:
		return d.checkNotManagedOtherwise(ctx)
	case d.base.LaunchTemplate != nil && d.base.template == nil && d.memory == nil:
		d.reportWaivable(plan.Blocker("launch_template_missing", d.base.name, "The launch template of %s is gone, so what it said cannot be kept.", d.base.name).
			WithRemedy("Put its user data, disk and image into the spec."))
	}
	return nil
}

// checkNotManagedOtherwise keeps a request for nodes of another sort from making a group beside them.
func (d *design) checkNotManagedOtherwise(ctx context.Context) error {
	name := d.spec.NodeGroup
	if auto := d.Cluster.ComputeConfig; auto != nil && aws.ToBool(auto.Enabled) {
		if slices.Contains(auto.NodePools, name) {
			d.Report(plan.Blocker("auto_mode", name, "%s is a node pool of EKS Auto Mode, whose nodes AWS refreshes, with IMDSv2 and a hop limit of 1.", name).
				WithRemedy("It needs no request. For a managed group beside it, give another name."))
			return nil
		}
		d.Report(plan.Warning("auto_mode", name, "The cluster is in Auto Mode, whose networking and DNS serve only its own nodes.").
			WithRemedy("Make sure that it has the vpc-cni, kube-proxy and coredns add-ons, or the group's nodes will not become ready."))
	}
	groups, err := autoscaling.ReadGroups(ctx, d.AWS, &scalingsdk.DescribeAutoScalingGroupsInput{
		Filters: []scalingtypes.Filter{{Name: aws.String("tag-key"), Values: []string{"kubernetes.io/cluster/" + d.AWS.Cluster}}},
	})
	for _, group := range groups {
		tags := autoscaling.TagsOf(&group)
		if tags["eks:nodegroup-name"] == "" && slices.Contains([]string{aws.ToString(group.AutoScalingGroupName), tags["alpha.eksctl.io/nodegroup-name"], tags["Name"]}, name) {
			d.Report(plan.Blocker("self_managed", name, "%s is the self-managed Auto Scaling group %s, and Fitout takes over only managed node groups.", name, aws.ToString(group.AutoScalingGroupName)).
				WithRemedy("Request a pool of another name, then drain and delete the old group with what made it."))
		}
	}
	return err
}
