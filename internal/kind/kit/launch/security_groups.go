package launch

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
)

type port struct {
	protocol string
	number   int32
}

var (
	httpsPort   = port{"tcp", 443}
	kubeletPort = port{"tcp", 10250}
	dnsPort     = port{"udp", 53}
	// podPort stands for those that applications listen on.
	podPort = port{"tcp", 8080}
)

// hosts is one end of a connection.
type hosts struct {
	name   string
	groups []string
	ranges []netip.Prefix
}

func (f *Facts) hosts(name string, groups, subnets []string) hosts {
	made := hosts{name: name, groups: groups}
	for _, id := range subnets {
		if addresses := f.Subnets[id].Range; addresses.IsValid() {
			made.ranges = append(made.ranges, addresses)
		}
	}
	return made
}

func (f *Facts) hasGroup(id string) bool {
	_, found := f.Groups[id]
	return found || f.Groups == nil
}

// ClusterTagged picks the groups that have the cluster's tag.
func (f *Facts) ClusterTagged(ids []string) []string {
	return lo.Filter(ids, func(id string, _ int) bool {
		_, tagged := f.Groups[id].Tags["kubernetes.io/cluster/"+f.Cluster.Name]
		return tagged
	})
}

func (f *Facts) checkGroups(s Settings) (findings []plan.Finding) {
	var used []string
	if nodeSets := f.nodeSets(); len(nodeSets) > 0 && !slices.Equal(nodeSets[0].groups, s.Groups) {
		used = nodeSets[0].groups
	}
	code := "network_not_found"
	if s.Managed {
		code = "security_group_not_found"
	}
	for _, id := range s.Groups {
		if !f.hasGroup(id) {
			findings = append(findings, plan.Blocker(code, id, "The cluster's VPC %s has no security group %s.", f.Cluster.VPC, id).
				WithRemedy("%s", suggestWorking("Correct security_group_ids.", used)))
		}
	}
	if f.Groups == nil || len(findings) > 0 {
		return findings
	}

	object := strings.Join(s.Groups, ", ")
	if tagged := f.ClusterTagged(s.Groups); len(tagged) > 1 {
		inUse := slices.ContainsFunc(f.Working, func(node Node) bool { return len(lo.Without(tagged, node.Groups...)) == 0 })
		findings = append(findings, f.block(
			plan.Blocker("security_groups_ambiguous", object,
				"The security groups %s each have the cluster's tag, and the load balancer controller refuses a node with more than one.",
				strings.Join(tagged, " and ")).
				WithRemedy("%s", suggestWorking("Give only one of them in security_group_ids.", used)), inUse))
	}

	// Security groups only allow, so more than a working node has can do no worse.
	inUse := slices.ContainsFunc(f.Working, func(node Node) bool { return len(lo.Without(node.Groups, s.Groups...)) == 0 })
	closed, unverified := f.closedPaths(s)
	if len(closed) > 0 {
		findings = append(findings, f.block(
			plan.Blocker("security_group_blocks", object, "With the security groups %s, no rule allows %s.", object, strings.Join(closed, ", or ")).
				WithRemedy("%s", suggestWorking("Add the rules, or give other groups in security_group_ids.", used)), inUse))
	} else if len(unverified) > 0 && !inUse {
		findings = append(findings,
			plan.Warning("security_group_unverified", object,
				"With the security groups %s, Fitout found no rule that surely allows %s.", object, strings.Join(unverified, ", or ")).
				WithRemedy("%s", suggestWorking("Make sure that the nodes can do without it, or add the rules.", used)))
	}
	return findings
}

// closedPaths lists the required traffic that is surely blocked, and then the other traffic that is blocked or may be.
func (f *Facts) closedPaths(s Settings) (closed, unverified []string) {
	own := f.hosts("the new nodes", s.Groups, s.Subnets)
	controlPlane := f.hosts("the control plane", f.Cluster.ControlPlaneGroups, f.Cluster.Subnets)
	try := func(required bool, from, to hosts, p port, use string) {
		path := fmt.Sprintf("%s %d from %s to %s, for %s", strings.ToUpper(p.protocol), p.number, from.name, to.name, use)
		if outcome := f.connect(from, to, p); outcome == fails && required {
			closed = append(closed, path)
		} else if outcome != works {
			unverified = append(unverified, path)
		}
	}
	try(true, own, controlPlane, httpsPort, "the API server")
	try(true, controlPlane, own, kubeletPort, "logs and exec")

	peers := f.peers()
	hasNoDNS := f.hasNoDNS(own, peers)
	for _, peer := range peers {
		try(hasNoDNS, own, peer, dnsPort, "DNS")
		try(false, peer, own, dnsPort, "DNS")
		try(false, own, peer, podPort, "pods")
		try(false, peer, own, podPort, "pods")
	}
	try(false, own, hosts{"each other", own.groups, own.ranges}, dnsPort, "DNS")
	internet := hosts{ranges: prefixes("0.0.0.0/0")}
	if f.allows(own.groups, egressOf, internet, httpsPort) != works && len(lo.Without([]string{"ec2", "ecr.dkr"}, f.Endpoints...)) > 0 {
		unverified = append(unverified, "TCP 443 from the new nodes to AWS's services")
	}
	return closed, unverified
}

// peers are the working nodes.
func (f *Facts) peers() (peers []hosts) {
	for _, set := range f.nodeSets() {
		peers = append(peers, f.hosts(set.String(), set.groups, set.subnets))
	}
	return peers
}

// hasNoDNS tells whether nodes reach DNS on none of the peers, on any of which CoreDNS may run. Where the peers admit no DNS
// even from each other, it travels in an overlay or to a group of its own.
func (f *Facts) hasNoDNS(own hosts, peers []hosts) bool {
	return !slices.ContainsFunc(peers, func(peer hosts) bool {
		return f.connect(own, peer, dnsPort) != fails || f.connect(peer, peer, dnsPort) == fails
	})
}

func egressOf(group Group) []Rule  { return group.Egress }
func ingressOf(group Group) []Rule { return group.Ingress }

func (f *Facts) connect(from, to hosts, p port) verdict {
	return min(f.allows(from.groups, egressOf, to, p), f.allows(to.groups, ingressOf, from, p))
}

// allows tells whether the ingress or the egress rules of some groups allow a peer.
// A peer is allowed by one of its groups, or by ranges that hold all its subnets.
func (f *Facts) allows(ids []string, rulesOf func(Group) []Rule, peer hosts, p port) verdict {
	var ranges []netip.Prefix
	outcome := fails
	for _, id := range ids {
		group, known := f.Groups[id]
		if !known {
			outcome = undecided
		}
		for _, rule := range rulesOf(group) {
			if rule.Protocol != "-1" && (rule.Protocol != p.protocol || p.number < rule.From || p.number > rule.To) {
				continue
			}
			if slices.ContainsFunc(rule.Groups, func(group string) bool { return slices.Contains(peer.groups, group) }) {
				return works
			}
			ranges = append(ranges, rule.Ranges...)
			if rule.UnresolvedPeers {
				outcome = undecided
			}
		}
	}
	covered := lo.Filter(peer.ranges, func(subnet netip.Prefix, _ int) bool {
		return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Bits() <= subnet.Bits() && r.Overlaps(subnet) })
	})
	switch {
	case len(ranges) == 0:
		return outcome
	case len(covered) > 0 && len(covered) == len(peer.ranges):
		return works
	case len(peer.ranges) == 0, slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return slices.ContainsFunc(peer.ranges, r.Overlaps) }):
		return undecided
	}
	return outcome
}

// prefixes parses CIDR ranges, and drops those that are not valid.
func prefixes(texts ...string) (parsed []netip.Prefix) {
	for _, text := range texts {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			parsed = append(parsed, prefix)
		}
	}
	return parsed
}
