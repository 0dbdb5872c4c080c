package launch

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/plan"
)

// With fewer free addresses than this, a node that starts leaves next to none for its pods.
const fewAddresses = 8

// nodeServices are what a node calls to join, and to pull its first images. S3 has their layers.
var nodeServices = []string{"ec2", "ecr.api", "ecr.dkr", "s3"}

func (s Subnet) usesNAT() bool { return strings.HasPrefix(s.Default, "nat-") }

func (s Subnet) isPublic() bool {
	return strings.HasPrefix(s.Default, "igw-") || s.Table == "" && s.AssignsPublic
}

// hasSubnet is true where the subnets could not be read, as is hasGroup.
func (f *Facts) hasSubnet(id string) bool {
	_, found := f.Subnets[id]
	return found || f.Subnets == nil
}

// Zones lists those of some subnets.
func (f *Facts) Zones(ids []string) (zones []string) {
	for _, id := range ids {
		if subnet, found := f.Subnets[id]; found {
			zones = append(zones, subnet.Zone)
		}
	}
	return sets.List(sets.New(zones...))
}

func (f *Facts) checkSubnets(s Settings) (findings []plan.Finding) {
	for _, id := range s.Subnets {
		findings = append(findings, f.checkSubnet(s, id)...)
	}
	if f.Subnets == nil || slices.ContainsFunc(s.Subnets, func(id string) bool { return !f.hasSubnet(id) }) {
		return findings
	}
	if len(s.Subnets) == 0 {
		return []plan.Finding{plan.Blocker("network_not_found", "subnet_ids", "The cluster has no subnet left to use.").WithRemedy("Set subnet_ids.")}
	}
	return append(findings, f.checkRoom(s)...)
}

func (f *Facts) checkSubnet(s Settings, id string) []plan.Finding {
	subnet, remedy := f.Subnets[id], func(text string) string { return offer(text, lo.Without(f.workingSubnets(), []string{id}...)) }
	switch {
	case !f.hasSubnet(id):
		code := "network_not_found"
		if s.Managed {
			code = "subnet_unusable"
		}
		return []plan.Finding{plan.Blocker(code, id, "The cluster's VPC %s has no subnet %s.", f.Cluster.VPC, id).WithRemedy("%s", remedy("Correct subnet_ids."))}
	case f.Subnets == nil || subnet.Table == "" && !f.knows(PartRoutes):
		return nil // The check is reported as skipped.
	case s.Managed && subnet.isPublic() && !subnet.AssignsPublic && !s.getsPublicAddress(subnet):
		return []plan.Finding{f.blockUnlessUsed(id,
			plan.Blocker("subnet_unusable", id, "The subnet %s is public and assigns no public addresses, so EKS would fail the group.", id).
				WithRemedy("%s", remedy("Give private subnets in subnet_ids, or turn on its MapPublicIpOnLaunch.")))}
	}
	switch outcome, why := f.wayOut(s, subnet); {
	case outcome == fails:
		return []plan.Finding{f.block(
			plan.Blocker("no_route_out", id, "Nodes in the subnet %s would not join the cluster: %s.", id, why).
				WithRemedy("%s", remedy("Fix that, or give other subnets in subnet_ids.")), f.isProven(id))}
	case outcome == undecided && !f.isProven(id):
		return []plan.Finding{plan.Warning("route_unverified", id, "Fitout cannot tell whether nodes in the subnet %s would join the cluster: %s.", id, why).
			WithRemedy("%s", remedy(probeSettlesIt))}
	}
	return nil
}

func (f *Facts) blockUnlessUsed(subnet string, finding plan.Finding) plan.Finding {
	if f.isProven(subnet) {
		return f.block(finding, true)
	}
	return finding
}

func (s Settings) getsPublicAddress(subnet Subnet) bool {
	if s.PublicAddress != nil {
		return *s.PublicAddress
	}
	return subnet.AssignsPublic
}

// isProven tells whether a node has joined from a subnet, or from a private one with the same routes.
func (f *Facts) isProven(id string) bool {
	subnet := f.Subnets[id]
	joined := append(lo.Filter(f.Karpenter, func(node Node, _ int) bool { return node.Joined }), f.Working...)
	return slices.ContainsFunc(joined, func(node Node) bool {
		return node.Subnet == id || subnet.Table != "" && subnet.Table == f.Subnets[node.Subnet].Table && !node.HasPublic
	})
}

// wayOut judges whether a node reaches AWS's services and the cluster's endpoint, by the internet or else by VPC endpoints.
func (f *Facts) wayOut(s Settings, subnet Subnet) (_ verdict, why string) {
	outcome, why := f.internet(s, subnet)
	if outcome == works {
		return f.publicEndpointAdmits(subnet)
	}
	lacking := lo.Without(nodeServices, f.Endpoints...)
	if slices.Contains(f.S3Tables, subnet.Table) {
		lacking = lo.Without(lacking, []string{"s3"}...)
	}
	switch {
	case len(lacking) == 0 && f.Cluster.PrivateAccess:
		return works, ""
	case outcome == undecided || !f.knows(PartEndpoints):
		return undecided, why
	case len(lacking) == 0:
		why += ", and the cluster's endpoint has no private access"
	default:
		why += ", and the VPC has no endpoint for " + strings.Join(lacking, ", ")
	}
	switch {
	case subnet.Beyond:
		return undecided, why + ", but other routes leave the VPC"
	case s.MayUseProxy:
		return undecided, why + ", but the nodes may use a proxy"
	}
	return fails, why
}

func (f *Facts) internet(s Settings, subnet Subnet) (_ verdict, why string) {
	switch {
	case subnet.Table == "":
		return undecided, "the account cannot see its route table"
	case subnet.Blackhole != "":
		return fails, "its default route leads to " + subnet.Blackhole + ", which is gone"
	case subnet.Default == "":
		return fails, "it has no default route"
	case subnet.isPublic() && !s.getsPublicAddress(subnet):
		return fails, "its default route is an internet gateway's, and the nodes get no public address"
	case subnet.isPublic():
		return works, ""
	case subnet.usesNAT():
		return f.natLeadsOut(subnet.Default)
	}
	return undecided, "its default route leads to " + subnet.Default + ", which Fitout cannot see beyond"
}

// natLeadsOut trusts a gateway that the account cannot see, as in a shared VPC, and one that is in no subnet.
func (f *Facts) natLeadsOut(id string) (_ verdict, why string) {
	home := f.Subnets[f.NATs[id].Subnet]
	switch {
	case home.Table == "" || home.isPublic() && len(f.NATs[id].Addresses) > 0:
		return works, ""
	case home.Default == "" && !home.Beyond || home.Default == id:
		return fails, fmt.Sprintf("its NAT gateway %s is in %s, which has no way out", id, f.NATs[id].Subnet)
	}
	return undecided, fmt.Sprintf("its NAT gateway %s does not lead straight to the internet", id)
}

// publicEndpointAdmits is for nodes that have no private access, and so call the cluster from their public address.
func (f *Facts) publicEndpointAdmits(subnet Subnet) (_ verdict, why string) {
	ranges := f.Cluster.PublicRanges
	if f.Cluster.PrivateAccess || len(ranges) == 0 || slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Bits() == 0 }) {
		return works, ""
	}
	const limited = "the cluster's endpoint has no private access, and its publicAccessCidrs "
	addresses := f.NATs[subnet.Default].Addresses
	if len(addresses) == 0 {
		return undecided, limited + "may not hold the nodes' public addresses"
	}
	for _, address := range addresses {
		if slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) }) {
			return works, ""
		}
	}
	return fails, fmt.Sprintf("%slack %s, the address of its NAT gateway", limited, addresses[0])
}

func (f *Facts) checkRoom(s Settings) (findings []plan.Finding) {
	var free int32
	for _, id := range s.Subnets {
		free += f.Subnets[id].Free
	}
	const remedy = "Add a subnet to subnet_ids."
	if free < s.Count {
		return []plan.Finding{
			plan.Blocker("no_free_addresses", "subnet_ids", "The subnets have %d free addresses, and %d more nodes have to run at once, with their pods.", free, s.Count).WithRemedy(remedy),
		}
	}
	for _, id := range s.Subnets {
		switch own := f.Subnets[id].Free; {
		case free == 0:
			findings = append(findings, f.block(plan.Blocker("subnet_full", id, "The subnet %s has no free address for a node.", id).WithRemedy(remedy), f.isProven(id)))
		case own < fewAddresses:
			findings = append(findings, plan.Warning("subnet_full", id, "The subnet %s has %d free addresses, for new nodes and all their pods.", id, own).WithRemedy(remedy))
		}
	}
	return findings
}
