package launch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/english"
)

// isHealthy tells whether EKS has seen a group's nodes join. One that is degraded for lack of capacity still has them.
func isHealthy(group *ekstypes.Nodegroup) bool {
	if group == nil || !slices.Contains([]ekstypes.NodegroupStatus{"ACTIVE", "UPDATING", "DEGRADED"}, group.Status) {
		return false
	}
	return group.Health == nil || !slices.ContainsFunc(group.Health.Issues, func(issue ekstypes.Issue) bool {
		return slices.Contains([]ekstypes.NodegroupIssueCode{"NodeCreationFailure", "ClusterUnreachable", "AccessDenied"}, issue.Code)
	})
}

// dropPoolsWithoutDNS leaves out Fitout's own groups that have the cluster security group alone, where that reaches DNS on no other node.
// Such nodes join, so EKS calls them healthy, and their pods do not work.
func (f *Facts) dropPoolsWithoutDNS() {
	others := &Facts{Groups: f.Groups, Subnets: f.Subnets, Working: lo.Filter(f.Working, func(node Node, _ int) bool {
		return !node.OwnedByFitout || !slices.Equal(node.Groups, []string{f.Cluster.Group})
	})}
	own := f.hosts("", []string{f.Cluster.Group}, f.workingSubnets())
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

// nodeSets groups the working nodes by their security groups, the largest set first.
func (f *Facts) nodeSets() []nodeSet {
	byGroups := map[string]nodeSet{}
	for _, node := range f.Working {
		key := strings.Join(node.Groups, " ")
		set := byGroups[key]
		byGroups[key] = nodeSet{
			groups: node.Groups, size: set.size + 1,
			subnets: sets.List(sets.New(append(set.subnets, node.Subnet)...)),
			names:   sets.List(sets.New(append(set.names, cmp.Or(node.NodeGroup, "no managed group"))...)),
		}
	}
	return slices.SortedFunc(maps.Values(byGroups), func(a, b nodeSet) int {
		return cmp.Or(b.size-a.size, slices.Compare(a.names, b.names), slices.Compare(a.groups, b.groups))
	})
}
