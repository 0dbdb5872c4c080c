package nodepool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// groupTag is the tag by which EKS names the node group of an instance, or of an Auto Scaling group.
const groupTag = "eks:nodegroup-name"

// nodeGroup is a managed node group as it is now.
type nodeGroup struct {
	*ekstypes.Nodegroup
	name string
	// template is nil where it has none, or that is gone.
	template *ec2.TemplateVersion
	// asg is nil until EKS has made it.
	asg *scalingtypes.AutoScalingGroup
}

func (g *nodeGroup) size() int32     { return aws.ToInt32(g.ScalingConfig.DesiredSize) }
func (g *nodeGroup) roleARN() string { return aws.ToString(g.NodeRole) }
func (g *nodeGroup) isUnowned() bool { return plan.OwnerOf(g.Tags) == plan.Owner{} }

// isHeld tells that a run has begun to empty the group, and has hidden it from the cluster autoscaler.
func (g *nodeGroup) isHeld() bool { return autoscaling.IsHeld(g.asg) }

func (g *nodeGroup) hasLostTemplate() bool { return g.LaunchTemplate != nil && g.template == nil }

func (g *nodeGroup) hasCustomAMI() bool { return g.AmiType == ekstypes.AMITypesCustom }

// image is the id of its custom AMI, which EKS also gives as its release.
func (g *nodeGroup) image() string {
	return aws.ToString(cmp.Or(lo.FromPtr(g.template).Content.ImageId, g.ReleaseVersion))
}

func oldestFirst(groups []*nodeGroup) []*nodeGroup {
	return slices.SortedStableFunc(slices.Values(groups), func(a, b *nodeGroup) int { return a.CreatedAt.Compare(*b.CreatedAt) })
}

// loadBalancers are the target groups and classic load balancers that its Auto Scaling group is attached to.
func (g *nodeGroup) loadBalancers() []string {
	if g.asg == nil {
		return nil
	}
	return slices.Concat(g.asg.TargetGroupARNs, g.asg.LoadBalancerNames)
}

func groupKey(name string) plan.Key { return eks.NodeGroup{Name: name}.Key() }

// pool is the enablement's node groups as they are now. For a removal, only groups and base are set.
type pool struct {
	// groups are oldest first. There are several during a replacement, and after one that was given up.
	groups []*nodeGroup
	// base is the group whose settings stay where the spec is silent. It is nil where a first group has to be made.
	base *nodeGroup
	// saved stands in for the base, or for its template, where someone has deleted that.
	saved *savedShape
	// old is the base's shape, or else the saved one, or else EKS's defaults.
	old shape

	// hasOwnTemplate says that the base has the launch template that Fitout made for it.
	hasOwnTemplate bool
	// firstGroupFailed says that the only group is one that Fitout made, and that failed to start.
	firstGroupFailed bool
	// neverWorked says that the pool has never had a group that worked.
	neverWorked bool
	// isNetworkUnproven says that Fitout made the base as a first group, and no request that checked its network has succeeded since.
	isNetworkUnproven bool
}

// group is nil where the pool has none of that name.
func (p *pool) group(name string) *nodeGroup {
	found, _ := lo.Find(p.groups, func(g *nodeGroup) bool { return g.name == name })
	return found
}

func (p *pool) groupNames() []string {
	return lo.Map(p.groups, func(g *nodeGroup, _ int) string { return g.name })
}

// isHalfReplaced tells that a run which was leaving the base has been given up.
func (p *pool) isHalfReplaced() bool { return len(p.groups) > 1 || p.base.isHeld() }

func recordedGroups(in kind.Input) (names []string) {
	for _, record := range in.Records {
		if record.Key.Type() == eks.NodeGroupType {
			names = append(names, record.Key.Name())
		}
	}
	return names
}

// groupsToRead names the groups on record, and the one that the spec names.
func groupsToRead(r *request) []string {
	names := recordedGroups(r.Input)
	if !r.isRemoval() && !slices.Contains(names, r.spec.NodeGroup) {
		names = append(names, r.spec.NodeGroup)
	}
	return names
}

// findPool picks the pool's groups, and reports what keeps the request from applying to them.
func findPool(r *request, f *facts) *pool {
	p := &pool{groups: ownGroups(r, f.groups)}
	p.base, _ = lo.Find(p.groups, func(g *nodeGroup) bool { return !eks.IsDeleting(g.Nodegroup) })
	if r.isRemoval() || r.Blocked() {
		return p
	}
	p.saved = loadShape(r, p.base, f.savedTemplate)
	p.old = oldShape(r.spec, p.base, p.saved)
	if base := p.base; base != nil {
		p.hasOwnTemplate = base.template != nil && aws.ToString(base.LaunchTemplate.Name) == templateName(r.Input, base.name)
		p.firstGroupFailed = base.Status == ekstypes.NodegroupStatusCreateFailed && p.hasOwnTemplate && len(p.groups) == 1
		p.isNetworkUnproven = base.name == r.spec.NodeGroup && r.HoldsAs(groupKey(base.name), plan.Created) && r.LastPins[networkCheckedPin] == ""
	}
	p.neverWorked = p.base == nil && p.saved == nil || p.firstGroupFailed && r.LastSpec == nil
	checkPool(r, p, f.clusterASGs)
	return p
}

// ownGroups sorts groups by age, and leaves out any that only has the name of one of the pool's.
func ownGroups(r *request, found []*nodeGroup) (own []*nodeGroup) {
	for _, g := range oldestFirst(found) {
		key, owner := groupKey(g.name), plan.OwnerOf(g.Tags)
		switch {
		case owner == r.Owner, !g.isUnowned() && r.Adopts(key, owner):
			own = append(own, g)
		case r.Guest && !r.isRemoval() && len(own) == 0 && !r.Recorded(key):
			r.Report(plan.Blocker("name_taken", g.name, "The cluster has a node group %s, and a team with a grant cannot take one over.", g.name).
				WithRemedy("Name a new group, or ask the cluster's team to make the request."))
		case g.isUnowned() && r.HeldByOthers[key] != "":
			r.Report(plan.Blocker("name_taken", g.name, "The node group %s is on record as belonging to %s.", g.name, r.HeldByOthers[key]).
				WithRemedy("Give the request the name of that enablement, or release it first."))
		case g.isUnowned() && len(own) > 0 && !r.Recorded(key):
			r.Report(plan.Warning("name_reused", g.name,
				"Someone has made a new node group %s since the pool moved to %s. Fitout leaves it alone.", g.name, own[0].name).
				WithRemedy("If Terraform or eksctl made it again, have that let go of it, and delete it."))
		case g.isUnowned() && !r.isRemoval():
			own = append(own, g)
		case g.name == r.spec.NodeGroup && !r.isRemoval() && len(own) == 0:
			r.Report(ownedByAnother(r, g.name, owner))
		}
	}
	return own
}

func ownedByAnother(r *request, group string, owner plan.Owner) plan.Finding {
	remedy := "Have its owner release or remove it, or name another group."
	if owner.IsAdoptableBy(r.Owner) && !r.Adopt {
		remedy = "If it is this pool's, set `adopt: true` on the request, which puts its tags back."
	} else if name, isPool := strings.CutPrefix(owner.Enablement, "node-pool/"); isPool && owner.Within(r.Owner) {
		remedy = "To change that pool, give the request the name " + name + "."
	}
	return plan.Blocker("name_taken", group, "The node group %s %s.", group, owner.Describe(r.Owner, r.Guest)).WithRemedy("%s", remedy)
}

func checkPool(r *request, p *pool, clusterASGs []scalingtypes.AutoScalingGroup) {
	name, recorded := r.spec.NodeGroup, recordedGroups(r.Input)
	switch {
	case len(recorded) > 0 && r.last.NodeGroup != "" && name != r.last.NodeGroup && !slices.Contains(recorded, name):
		r.Report(plan.Blocker("immutable_field", "node_group", "The enablement %s is the pool %s, and cannot become %s.", r.Name, r.last.NodeGroup, name).
			WithRemedy("Leave the request's name out, or give another."))
	case p.base == nil && len(p.groups) > 0 && !r.Run.InProgress():
		going := p.groups[0]
		r.Report(plan.Blocker("not_ready", going.name, "The node group %s is %s.", going.name, going.Status).WithRemedy("Replan once it is gone."))
	case p.base == nil:
		checkNotManagedOtherwise(r, clusterASGs)
	case p.base.hasLostTemplate() && p.saved == nil:
		r.reportWaivable(plan.Blocker("launch_template_missing", p.base.name,
			"The launch template of %s is gone, so what it said cannot be kept.", p.base.name).
			WithRemedy("Put its user data, disk and image into the spec."))
	}
}

// checkNotManagedOtherwise keeps a request that means Auto Mode's or self-managed nodes from making a group beside them.
func checkNotManagedOtherwise(r *request, clusterASGs []scalingtypes.AutoScalingGroup) {
	name := r.spec.NodeGroup
	if auto := r.Cluster.ComputeConfig; auto != nil && aws.ToBool(auto.Enabled) {
		if slices.Contains(auto.NodePools, name) {
			r.Report(plan.Blocker("auto_mode", name, "%s is a node pool of EKS Auto Mode, whose nodes AWS refreshes, with IMDSv2 and a hop limit of 1.", name).
				WithRemedy("It needs no request. For a managed group beside it, give another name."))
			return
		}
		r.Report(plan.Warning("auto_mode", name, "The cluster is in Auto Mode, whose networking and DNS serve only its own nodes.").
			WithRemedy("Make sure that it has the vpc-cni, kube-proxy and coredns add-ons, or the group's nodes will not become ready."))
	}
	for _, asg := range clusterASGs {
		asgName, tags := aws.ToString(asg.AutoScalingGroupName), autoscaling.TagsOf(&asg)
		if tags[groupTag] == "" && slices.Contains([]string{asgName, tags[eksctlGroupTag], tags["Name"]}, name) {
			r.Report(plan.Blocker("self_managed", name,
				"%s is the self-managed Auto Scaling group %s, and Fitout takes over only managed node groups.", name, asgName).
				WithRemedy("Request a pool of another name, then drain and delete the old group with what made it."))
		}
	}
}
