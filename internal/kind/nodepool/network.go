package nodepool

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
)

// networkCheckedPin is in each request since Fitout began to check a pool's network.
const networkCheckedPin = "network judged"

// networkChooser settles the subnets and security groups that the spec leaves open. A group that works keeps its own.
type networkChooser struct {
	*request
	pool *pool
	want *wantedShape
	// network is nil unless choosesFromNetwork.
	network *launch.Facts
}

// choosesFromNetwork tells whether choose needs to know the network. A run has its choices pinned, and mostly does not.
func choosesFromNetwork(r *request, p *pool) bool {
	switch {
	case reconsidersSubnets(r, p):
		return true
	case !choosesSecurityGroups(r):
		return false
	case p.neverWorked:
		return true
	case len(r.spec.SecurityGroups) > 0:
		had := securityGroupsOf(p.old.template)
		return hadClusterGroup(r, had) && (!hadGivenAndClusterGroups(r, had) || p.isNetworkUnproven)
	}
	return p.isNetworkUnproven
}

// reconsidersSubnets holds for subnets that Fitout chose, where no node has joined from them to show that they work.
func reconsidersSubnets(r *request, p *pool) bool {
	isOpen := !r.Run.InProgress() && !r.spec.KeepTemplate && len(r.spec.Subnets) == 0
	return isOpen && p.isNetworkUnproven && !p.neverWorked && p.base.size() == 0
}

func choosesSecurityGroups(r *request) bool {
	return !r.spec.KeepTemplate && len(launch.ApprovedChoice(r.Input, launch.SecurityGroups).IDs) == 0
}

// hadClusterGroup tells whether a template with some security groups gives the cluster's. One that lists none does.
func hadClusterGroup(r *request, had []string) bool {
	return len(had) == 0 || slices.Contains(had, clusterSecurityGroup(r.Input))
}

func hadGivenAndClusterGroups(r *request, had []string) bool {
	return slices.Equal(givenAndClusterGroups(r), sortedSet(had))
}

func givenAndClusterGroups(r *request) []string {
	return sortedSet(r.spec.SecurityGroups, []string{clusterSecurityGroup(r.Input)})
}

func (n networkChooser) choose() {
	want := n.want
	want.subnets, want.securityGroups = launch.ApprovedChoice(n.Input, launch.Subnets), launch.ApprovedChoice(n.Input, launch.SecurityGroups)
	n.SetPin(networkCheckedPin, "true")
	if reconsidersSubnets(n.request, n.pool) {
		n.reconsiderSubnets()
	}
	switch {
	case !choosesSecurityGroups(n.request):
	case n.pool.neverWorked:
		n.chooseForFirstGroup()
	case len(n.spec.SecurityGroups) > 0:
		n.useGivenGroups(securityGroupsOf(n.pool.old.template))
	case n.pool.isNetworkUnproven:
		n.reconsiderGroups()
	}
	if len(want.subnets.IDs) > 0 {
		want.Subnets = launch.PinChoice(&n.Builder, launch.Subnets, want.subnets).IDs
	}
	groups := launch.PinChoice(&n.Builder, launch.SecurityGroups, want.securityGroups).IDs
	if len(groups) > 0 && (want.securityGroups.Source == launch.FromSpec || !slices.Equal(groups, n.settings().Groups)) {
		setSecurityGroups(&want.template, groups)
	}
}

func (n networkChooser) settings() launch.Settings { return launchSettings(n.Input, n.want.shape) }

func (n networkChooser) chooseForFirstGroup() {
	settings := n.settings()
	n.want.subnets = n.network.ChooseSubnets(settings, n.spec.Subnets, launch.Choice{})
	settings.Subnets = n.want.subnets.IDs
	n.want.securityGroups = n.network.ChooseGroups(settings, nil, launch.Choice{})
	if len(n.spec.SecurityGroups) > 0 {
		n.useGivenGroups(n.want.securityGroups.IDs)
	}
}

// useGivenGroups takes the spec's security groups. A template that lists any loses the cluster's, so that is added if the nodes
// would have had it. It is left out where it would give new nodes a second group with the cluster's tag.
func (n networkChooser) useGivenGroups(had []string) {
	given, both := sortedSet(n.spec.SecurityGroups), givenAndClusterGroups(n.request)
	n.want.securityGroups = launch.Choice{Source: launch.FromSpec, IDs: given}
	hadBoth := hadGivenAndClusterGroups(n.request, had)
	switch {
	case !hadClusterGroup(n.request, had):
	case hadBoth && !n.pool.isNetworkUnproven, len(n.network.ClusterTagged(given)) == 0:
		n.want.securityGroups.IDs = both
	case hadBoth && len(both) > len(given):
		n.Report(launch.ChoiceChanged(launch.SecurityGroups, n.network.Check(launch.Settings{Subnets: n.want.Subnets, Groups: both, Managed: true})))
	}
}

// reconsiderSubnets replaces subnets that Fitout chose, if they fail a check.
func (n networkChooser) reconsiderSubnets() {
	settings := n.settings()
	current := launch.Choice{Source: launch.FromCluster, IDs: sortedSet(settings.Subnets)}
	if chosen := n.network.ChooseSubnets(settings, nil, current); !slices.Equal(chosen.IDs, current.IDs) {
		n.Report(launch.ChoiceChanged(launch.Subnets, n.network.Check(settings)))
		n.want.subnets, n.want.Subnets = chosen, chosen.IDs
	}
}

// reconsiderGroups replaces security groups that Fitout chose, if they fail a check.
func (n networkChooser) reconsiderGroups() {
	settings := n.settings()
	current := launch.Choice{Source: launch.FromCluster, IDs: settings.Groups}
	if !slices.Equal(current.IDs, []string{clusterSecurityGroup(n.Input)}) {
		current.Source = launch.FromNodes
	}
	n.want.securityGroups = n.network.ChooseGroups(settings, nil, current)
	if !slices.Equal(n.want.securityGroups.IDs, current.IDs) {
		n.Report(launch.ChoiceChanged(launch.SecurityGroups, n.network.Check(settings)))
	}
}

func launchSettings(in kind.Input, s shape) launch.Settings {
	template := s.template
	settings := launch.Settings{
		Subnets: s.Subnets, Groups: sortedSet(securityGroupsOf(template)), Managed: true,
		MayUseProxy: template.ImageId != nil || strings.Contains(strings.ToLower(template.Script()), "proxy"),
	}
	if len(settings.Groups) == 0 { // A template that lists no group has the cluster's.
		settings.Groups = []string{clusterSecurityGroup(in)}
	}
	if len(template.NetworkInterfaces) > 0 {
		settings.PublicAddress = template.NetworkInterfaces[0].AssociatePublicIpAddress
	}
	return settings
}
