package launch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func (r *reader) readNodes(ctx context.Context) error {
	instances, err := ec2.ReadInstances(ctx, r.AWS, ec2.Filter("tag-key", "kubernetes.io/cluster/"+r.AWS.Cluster), ec2.Filter("instance-state-name", "pending", "running"))
	if err != nil {
		return err
	}
	var selfManaged []Node
	byGroup := map[string][]Node{}
	for _, instance := range instances {
		node, tags := nodeOf(instance), ec2.TagsOf(instance.Tags)
		switch group := tags["eks:nodegroup-name"]; {
		case aws.ToString(instance.VpcId) != r.facts.Cluster.VPC, slices.Contains(r.LeaveOut, group):
		case group != "":
			byGroup[group] = append(byGroup[group], node)
		case tags["karpenter.sh/nodepool"] != "" && !ec2.IsAutoMode(instance):
			node.Joined = tags["karpenter.sh/nodeclaim"] != "" // Karpenter adds it once the node has registered.
			r.facts.Karpenter = append(r.facts.Karpenter, node)
		case instance.IamInstanceProfile != nil:
			selfManaged = append(selfManaged, node)
		}
	}
	if r.facts.Working, err = r.nodesOfHealthyGroups(ctx, byGroup); err != nil {
		return err
	}
	if len(r.facts.Working) == 0 {
		r.facts.Working = selfManaged
	}
	if len(r.facts.Working) == 0 {
		return r.readIdleSubnets(ctx)
	}
	return nil
}

func nodeOf(instance types.Instance) Node {
	node := Node{ID: aws.ToString(instance.InstanceId), Subnet: aws.ToString(instance.SubnetId), HasPublic: aws.ToString(instance.PublicIpAddress) != ""}
	for _, group := range instance.SecurityGroups {
		node.Groups = append(node.Groups, aws.ToString(group.GroupId))
	}
	node.Groups = sets.List(sets.New(node.Groups...))
	return node
}

func (r *reader) nodesOfHealthyGroups(ctx context.Context, byGroup map[string][]Node) (nodes []Node, _ error) {
	groups, err := r.readHealthyGroups(ctx, slices.Sorted(maps.Keys(byGroup)))
	for _, group := range groups {
		name := aws.ToString(group.NodegroupName)
		for _, node := range byGroup[name] {
			node.NodeGroup, node.GroupSubnets, node.RoleARN = name, group.Subnets, aws.ToString(group.NodeRole)
			if r.Guest { // Findings name it.
				node.NodeGroup = "a managed group"
			}
			node.IsFitouts = plan.OwnerOf(group.Tags) != plan.Owner{}
			if group.Resources != nil { // The group for SSH is EKS's, and goes with the node group.
				node.Groups = lo.Without(node.Groups, []string{aws.ToString(group.Resources.RemoteAccessSecurityGroup)}...)
			}
			nodes = append(nodes, node)
		}
	}
	return nodes, err
}

func (r *reader) readHealthyGroups(ctx context.Context, names []string) ([]*ekstypes.Nodegroup, error) {
	groups := make([]*ekstypes.Nodegroup, len(names))
	err := cloud.Each(names, func(i int, name string) (err error) {
		groups[i], err = eks.ReadNodeGroup(ctx, r.AWS, name)
		return err
	})
	return lo.Filter(groups, func(group *ekstypes.Nodegroup, _ int) bool { return isHealthy(group) }), err
}

// isHealthy tells whether EKS has seen a group's nodes join. One that is degraded for want of capacity still has them.
func isHealthy(group *ekstypes.Nodegroup) bool {
	if group == nil || !slices.Contains([]ekstypes.NodegroupStatus{"ACTIVE", "UPDATING", "DEGRADED"}, group.Status) {
		return false
	}
	return group.Health == nil || !slices.ContainsFunc(group.Health.Issues, func(issue ekstypes.Issue) bool {
		return slices.Contains([]ekstypes.NodegroupIssueCode{"NodeCreationFailure", "ClusterUnreachable", "AccessDenied"}, issue.Code)
	})
}

func (r *reader) readIdleSubnets(ctx context.Context) error {
	compute, err := kit.ReadCompute(ctx, r.Input)
	if err != nil {
		return err
	}
	for _, profile := range compute.FargateProfiles {
		r.facts.IdleSubnets = append(r.facts.IdleSubnets, profile.Subnets...)
	}
	groups, err := r.readHealthyGroups(ctx, lo.Without(compute.NodeGroups, r.LeaveOut...))
	for _, group := range groups {
		r.facts.IdleSubnets = append(r.facts.IdleSubnets, group.Subnets...)
	}
	return err
}

// dropCutOffPools leaves out Fitout's own groups that have the cluster security group alone, where that reaches DNS on no other node.
// Such nodes join, so EKS calls them healthy, and their pods do not work.
func (f *Facts) dropCutOffPools() {
	others := &Facts{Groups: f.Groups, Subnets: f.Subnets, Working: lo.Filter(f.Working, func(node Node, _ int) bool {
		return !node.IsFitouts || !slices.Equal(node.Groups, []string{f.Cluster.Group})
	})}
	own := f.party("", []string{f.Cluster.Group}, f.workingSubnets())
	if peers := others.peers(); len(peers) > 0 && f.hasNoDNS(own, peers) {
		f.Working = others.Working
	}
}

func (f *Facts) workingSubnets() (ids []string) {
	for _, node := range f.Working {
		ids = append(append(ids, node.Subnet), node.GroupSubnets...)
	}
	return sets.List(sets.New(ids...))
}

func (f *Facts) workingGroups() (ids []string) {
	for _, node := range f.Working {
		ids = append(ids, node.Groups...)
	}
	return sets.List(sets.New(ids...))
}

// nodeSet is the working nodes that have the same security groups.
type nodeSet struct {
	groups, subnets, names []string
	size                   int
}

func (s nodeSet) String() string { return "the nodes of " + english.Some(s.names) }

// nodeSets puts the largest first.
func (f *Facts) nodeSets() []nodeSet {
	byGroups := map[string]nodeSet{}
	for _, node := range f.Working {
		key := strings.Join(node.Groups, " ")
		set := byGroups[key]
		byGroups[key] = nodeSet{
			groups: node.Groups, size: set.size + 1,
			subnets: sets.List(sets.New(append(set.subnets, node.Subnet)...)), names: sets.List(sets.New(append(set.names, cmp.Or(node.NodeGroup, "no managed group"))...)),
		}
	}
	return slices.SortedFunc(maps.Values(byGroups), func(a, b nodeSet) int {
		return cmp.Or(b.size-a.size, slices.Compare(a.names, b.names), slices.Compare(a.groups, b.groups))
	})
}
